//! The JSON objects that the report and the list have in common.

use hcl_deps_check::Finding;
use hcl_deps_config::project::Project;
use hcl_deps_fix::{Fix, Safety};
use serde_json::{Value, json};

use crate::cli::paths::Paths;

pub(super) fn finding_entry(paths: &Paths, project: &Project, finding: &Finding) -> Value {
    let place = paths.location(project, finding.at);
    json!({
        "code": finding.code, "address": finding.address, "root": paths.show(&finding.root),
        "file": place.file, "line": place.range.start.line,
    })
}

pub(super) fn with_reason(mut entry: Value, reason: &str) -> Value {
    entry["reason"] = reason.into();
    entry
}

pub(super) fn with_fix(mut entry: Value, fix: &Fix) -> Value {
    entry["form"] = json!(fix.form);
    entry["proven"] = fix.is_proven().into();
    entry["title"] = json!(fix.title);
    entry["assumes"] = json!(fix.assumes);
    entry["relies_on"] = json!(fix.relies_on);
    entry["leaves"] = json!(fix.leaves);
    entry["unsafe"] = (fix.safety == Safety::Unsafe).into();
    entry["effects"] = json!(fix.effects);
    entry
}
