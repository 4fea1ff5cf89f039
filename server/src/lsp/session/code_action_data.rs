//! Names a listed action, so that it can be built and reported on later.

use std::hash::BuildHasher;

use hcl_deps_check::Finding;
use hcl_deps_config::project::SourceFile;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};
use tower_lsp::lsp_types::Url;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CodeActionData {
    pub uri: Url,
    /// Of the document's text when the action was listed.
    pub text: Digest,
    pub task: Task,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Task {
    Fix { finding: Digest, title: String, form: Option<String> },
    FixAll,
}

/// Text, because JavaScript and Lua would round a 64-bit number.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Digest(String);

impl Digest {
    pub fn of_text(file: &SourceFile) -> Self {
        Self(format!("{:x}", FxBuildHasher.hash_one(&file.text)))
    }

    pub fn of_finding(finding: &Finding) -> Self {
        let identity = (finding.code, finding.at, &finding.root, &finding.address);
        Self(format!("{:x}", FxBuildHasher.hash_one(identity)))
    }
}
