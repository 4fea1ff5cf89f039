//! The tables that are built in, one for each provider.

use std::sync::LazyLock;

use super::Table;

macro_rules! tables {
    ($($provider:ident)*) => {
        vec![$(Table::built_in(
            stringify!($provider),
            include_str!(concat!("../../tables/", stringify!($provider), ".txt")),
        )),*]
    };
}

pub(crate) static TABLES: LazyLock<Vec<Table>> = LazyLock::new(|| {
    tables! {
        archive aws azapi azuread azurerm cloudflare cloudinit consul datadog digitalocean dns
        docker external github gitlab google grafana helm heroku http keycloak kubectl kubernetes
        local null oci openstack pagerduty postgresql rancher2 random restapi template terraform
        time tls vault
    }
});

impl Table {
    /// The embedded table of a provider, by the last part of its source.
    pub fn embedded(provider: &str) -> Option<&'static Self> {
        TABLES.iter().find(|table| table.provider() == provider)
    }
}
