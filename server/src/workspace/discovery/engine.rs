//! What a lock file says about the engine, and about the versions of providers.

use std::collections::BTreeMap;

use hcl_deps_config::Engine;
use hcl_deps_knowledge::{Version, locked_providers};

pub(crate) const LOCK_FILE: &str = ".terraform.lock.hcl";

/// By the last part of each provider's source.
pub(super) fn versions_of_lock(text: &str) -> BTreeMap<String, Version> {
    let locked = locked_providers(text).into_iter();
    locked.filter_map(|one| Some((one.name.to_owned(), one.version.parse().ok()?))).collect()
}

/// Each engine signs its lock file, and records providers under its own registry.
pub(super) fn engine_of_lock(text: &str) -> Option<Engine> {
    let holds = |marks: [&str; 2]| marks.iter().any(|mark| text.contains(mark));
    if holds(["\"tofu init\"", "\"registry.opentofu.org/"]) {
        Some(Engine::Tofu)
    } else {
        holds(["\"terraform init\"", "\"registry.terraform.io/"]).then_some(Engine::Terraform)
    }
}
