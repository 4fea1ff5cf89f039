//! What it does to a block when one of its arguments is unknown.

use hcl_deps_config::model::{Item, Kind};
use hcl_deps_knowledge::type_names::is_connection;
use hcl_deps_knowledge::{Basis, TypeFacts};

use super::outcome::Harm;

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
