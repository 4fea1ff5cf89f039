//! All that a request may read: the analysis of one revision, with the documents that it saw.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::sync::Arc;

use hcl_deps_analysis::{Analysis, Finding, SourceFile, grouped};
use tower_lsp::lsp_types::{PublishDiagnosticsParams, Url};

use super::capabilities::Abilities;
use super::from_proto;
use super::places::Places;
use super::preferences::Features;

/// Keyed by strings, which compare far quicker than paths.
pub type ByDocument = BTreeMap<OsString, PublishDiagnosticsParams>;

#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    pub analysis: Analysis,
    /// Without those in the baseline.
    pub findings: Vec<Finding>,
    pub diagnostics: Arc<ByDocument>,
    /// Trouble with settings and other inputs, to be shown as messages.
    pub complaints: Vec<String>,
    pub places: Places,
    pub features: Features,
    pub abilities: Abilities,
}

impl Snapshot {
    /// The file at `uri`, then the same text as other modules see it through symlinks.
    pub fn files_at(&self, uri: &Url) -> Vec<&Arc<SourceFile>> {
        let Some(client_path) = from_proto::path(uri) else { return Vec::new() };
        let (path, real_path) = self.places.resolve(&client_path);
        let same_text = |file: &&Arc<SourceFile>| file.real_path.as_os_str() == real_path;
        let mut files: Vec<_> = self.analysis.project.files().filter(same_text).collect();
        files.sort_by_key(|file| (*file.path != path, &file.path));
        files
    }

    pub fn groups(&self) -> Vec<Vec<&Finding>> {
        grouped(&self.analysis.project, &self.findings)
    }

    pub fn file_of(&self, finding: &Finding) -> &SourceFile {
        self.analysis.project.file(finding.at.file)
    }
}
