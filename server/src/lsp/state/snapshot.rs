//! All that a request may read: the analysis of one revision, with the documents that it saw.

use std::sync::Arc;

use hcl_deps_check::{Analysis, Finding};
use hcl_deps_config::project::SourceFile;
use hcl_deps_impact::forecast::Remedy;
use hcl_deps_syntax::FileId;
use rustc_hash::FxHashSet;
use tower_lsp::lsp_types::Url;

use crate::lsp::client::capabilities::Abilities;
use crate::lsp::client::from_proto;
use crate::lsp::client::places::Places;
use crate::lsp::client::preferences::Features;
use crate::lsp::impact::{Impact, Notice};
use crate::workspace::{CallerSearch, PassedOver, ReportFilter};

#[derive(Clone, Default)]
pub struct Snapshot {
    pub analysis: Analysis,
    /// Another pointer for each analysis, which a new `impact` leaves alone.
    pub identity: Arc<()>,
    /// May be that of an earlier analysis.
    pub impact: Arc<Impact>,
    pub filter: Arc<ReportFilter>,
    pub caller_search: Arc<CallerSearch>,
    /// Trouble with settings and other inputs, to be shown as messages.
    pub complaints: Arc<[String]>,
    pub passed_over: PassedOver,
    pub places: Places,
    pub features: Features,
    pub abilities: Abilities,
}

impl Snapshot {
    /// The file at `uri`, then the same text as other modules see it through symlinks.
    pub fn files_at(&self, uri: &Url) -> Vec<&Arc<SourceFile>> {
        let Some(client_path) = from_proto::path(uri) else { return Vec::new() };
        let (path, real_path) = self.places.resolve(&client_path);
        let mut files: Vec<_> = self.analysis.project.files_kept_at(&real_path).collect();
        files.sort_by_key(|file| (*file.path != path, &file.path));
        files
    }

    /// Those whose anchors still lead somewhere.
    pub fn current_remedies<'a>(&'a self, notice: &'a Notice) -> impl Iterator<Item = &'a Remedy> {
        let is_current =
            |root| self.analysis.root(root).is_some_and(|it| self.impact.forecast_of(it).is_some());
        notice.remedies.iter().filter(move |it| is_current(&it.0)).map(|it| &it.1)
    }

    /// What the user is shown in a file and in the symlinks to it.
    pub fn findings_at(&self, file: &SourceFile) -> Vec<Finding> {
        let names = self.analysis.project.files_kept_at(&file.real_path);
        self.findings_in(&names.map(|name| name.id).collect())
    }

    pub fn findings_in(&self, files: &FxHashSet<FileId>) -> Vec<Finding> {
        self.filter.report(&self.analysis.project, self.analysis.findings_in(files)).findings
    }
}
