//! What it does to a block when one of its arguments is unknown.

use hcl_deps_config::model::{Item, Kind};
use hcl_deps_knowledge::{Basis, TypeFacts};

use super::outcome::Harm;

/// Words in the names of provider arguments that say where to connect, or as whom.
const CONNECTION_WORDS: &[&str] = &[
    "account",
    "address",
    "arn",
    "auth",
    "cert",
    "certificate",
    "client",
    "config",
    "credentials",
    "database",
    "endpoint",
    "endpoints",
    "exec",
    "host",
    "hostname",
    "key",
    "kubeconfig",
    "kubernetes",
    "organization",
    "owner",
    "password",
    "port",
    "profile",
    "project",
    "region",
    "role",
    "secret",
    "server",
    "servers",
    "subscription",
    "tenant",
    "token",
    "uri",
    "url",
    "user",
    "username",
    "zone",
];

/// `None` where `ignore_changes` covers the argument at this dotted path.
pub(super) fn harm(item: &Item, facts: &TypeFacts, argument: &str) -> Option<(Harm, Basis)> {
    Some(match item.key.kind {
        Kind::Data => (Harm::ReadDeferred, Basis::Measured),
        Kind::Provider if is_connection(argument) => (Harm::ProviderUnknown, Basis::Measured),
        Kind::Resource if item.ignores_changes_to(argument) => return None,
        Kind::Resource => {
            let replaces =
                facts.forces_replacement(argument) || facts.is_guessed_to_replace(argument);
            (if replaces { Harm::Replaced } else { Harm::BecomesUnknown }, facts.basis_of(argument))
        }
        _ => (Harm::BecomesUnknown, Basis::Measured),
    })
}

pub fn is_connection(argument: &str) -> bool {
    let words = || argument.split(['_', '.']);
    words().any(|word| CONNECTION_WORDS.contains(&word))
        && !words().any(|word| matches!(word, "tags" | "labels" | "features" | "skip"))
}
