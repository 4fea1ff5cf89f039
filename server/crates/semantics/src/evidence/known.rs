//! The facts about types that a proof may rest on. Whatever is not listed here or in
//! `known_types.txt` is not known, and counts against a proof. `types` has the guesses.

use std::sync::LazyLock;

use super::types::{finds, provider, uses_files};

/// Data sources that describe the environment or compute from their arguments alone.
const FIND_NOTHING: &[&str] = &[
    "aws_arn",
    "aws_availability_zone",
    "aws_availability_zones",
    "aws_billing_service_account",
    "aws_caller_identity",
    "aws_canonical_user_id",
    "aws_cloudtrail_service_account",
    "aws_default_tags",
    "aws_ec2_instance_type",
    "aws_ec2_instance_type_offerings",
    "aws_ec2_instance_types",
    "aws_ecr_authorization_token",
    "aws_eks_addon_version",
    "aws_elb_hosted_zone_id",
    "aws_elb_service_account",
    "aws_iam_policy_document",
    "aws_iam_session_context",
    "aws_ip_ranges",
    "aws_lb_hosted_zone_id",
    "aws_partition",
    "aws_rds_engine_version",
    "aws_region",
    "aws_regions",
    "aws_service",
    "aws_service_principal",
    "azapi_client_config",
    "azuread_application_published_app_ids",
    "azuread_client_config",
    "azurecaf_environment_variable",
    "azurecaf_name",
    "azurerm_client_config",
    "azurerm_kubernetes_service_versions",
    "azurerm_location",
    "azurerm_platform_image",
    "azurerm_subscription",
    "cloudinit_config",
    "google_client_config",
    "google_client_openid_userinfo",
    "google_iam_policy",
    "google_netblock_ip_ranges",
    "null_data_source",
    "template_cloudinit_config",
    "template_file",
    "tls_public_key",
];

/// No resource of one of these makes anything in another.
const CLOUDS: &[&str] = &["aws", "azurerm", "google"];
/// Their resources write no file on the machine that runs the engine.
const OTHER_REMOTES: &[&str] = &["azapi", "azuread", "github", "helm", "kubernetes", "vault"];

/// How a lookup can take the id of what it finds, with the argument that does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Handle {
    Id(&'static str),
    /// The id is the name.
    Name(&'static str),
    /// The name is the last segment of the id.
    Tail(&'static str),
}

struct Row {
    type_name: &'static str,
    handle: Option<Handle>,
    /// `None` where it may make anything.
    also_makes: Option<Vec<&'static str>>,
    same: Vec<&'static str>,
}

static ROWS: LazyLock<Vec<Row>> = LazyLock::new(|| {
    let lines = include_str!("known_types.txt").lines().filter(|line| !line.starts_with('#'));
    lines.filter_map(Row::parse).collect()
});

impl Row {
    fn parse(line: &'static str) -> Option<Self> {
        let mut words = line.split(' ');
        let (type_name, handle, also) = (words.next()?, words.next()?, words.next()?);
        let handle = handle.split_once(':').map(|(kind, argument)| match kind {
            "id" => Handle::Id(argument),
            "name" => Handle::Name(argument),
            _ => Handle::Tail(argument),
        });
        let also_makes = (also != "?").then(|| also.split(',').collect());
        Some(Self { type_name, handle, also_makes, same: words.collect() })
    }

    fn of(type_name: &str) -> Option<&'static Self> {
        ROWS.iter().find(|row| row.type_name == type_name)
    }
}

pub fn finds_nothing(lookup: &str) -> bool {
    FIND_NOTHING.contains(&lookup)
}

pub fn handle(lookup: &str) -> Option<Handle> {
    Row::of(lookup)?.handle
}

/// The attributes for which a lookup returns what the resource of the same type has, if any.
pub fn same_attributes(type_name: &str) -> Option<&'static [&'static str]> {
    Row::of(type_name).map(|row| &row.same[..]).filter(|same| !same.is_empty())
}

pub fn returns_the_same(type_name: &str, attribute: &str) -> bool {
    same_attributes(type_name).is_some_and(|same| same.contains(&attribute))
}

/// Whether reading a data source may create something that a lookup finds.
pub fn may_write_for(read: &str, lookup: &str) -> bool {
    match read {
        "external" => !finds_nothing(lookup),
        "archive_file" => may_make(read, lookup),
        _ => false,
    }
}

/// Whether a resource, apart from its provisioners, may make or change what a lookup finds, or give
/// access to it. A pause may, since it stands for something that is out of sight.
pub fn may_make(resource: &str, lookup: &str) -> bool {
    let (theirs, ours) = (provider(resource), provider(lookup));
    let is_remote = |name| CLOUDS.contains(&name) || OTHER_REMOTES.contains(&name);
    match theirs {
        _ if finds_nothing(lookup) => false,
        "time" => resource == "time_sleep",
        // These exist only in the state.
        "terraform" | "null" | "random" | "tls" | "azurecaf" => false,
        _ if uses_files(resource) => !CLOUDS.contains(&ours),
        _ if uses_files(lookup) => !is_remote(theirs),
        _ if CLOUDS.contains(&theirs) && CLOUDS.contains(&ours) && theirs != ours => false,
        _ => {
            let also = Row::of(resource).and_then(|row| row.also_makes.as_ref());
            let sought = ROWS.iter().find(|row| finds(lookup, row.type_name));
            also.zip(sought).is_none_or(|(also, sought)| {
                sought.type_name == resource || also.contains(&sought.type_name)
            })
        }
    }
}

#[cfg(test)]
mod tests {
    use hcl_deps_knowledge::{data_source, resource};

    use super::*;

    #[test]
    fn every_row_agrees_with_the_providers_tables() {
        for Row { type_name, handle, same, .. } in ROWS.iter() {
            let managed = resource(type_name).expect(type_name);
            let data = || data_source(type_name).expect(type_name);
            for name in same {
                let both = managed.attribute(name).zip(data().attribute(name));
                assert!(both.is_some(), "{type_name}.{name}");
            }
            let Some(Handle::Id(name) | Handle::Name(name) | Handle::Tail(name)) = handle else {
                continue;
            };
            assert!(data().attribute(name).is_some_and(|it| it.configurable), "{type_name}.{name}");
            let id = managed.attribute("id").expect(type_name);
            assert!(id.unknown_until_created, "{type_name}");
        }
    }
}
