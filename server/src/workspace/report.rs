//! Which findings the user gets to see, in the terminal and in an editor alike.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use hcl_deps_check::{Analysis, Finding};
use hcl_deps_config::project::Project;
use hcl_deps_semantics::wording::{counted, listed};
use hcl_deps_syntax::Anchor;
use rustc_hash::FxHashMap;

use super::discovery::survey::Survey;
use super::settings::baseline::{Baseline, naming_new_victims};
use super::settings::config::Config;
use super::{Problem, Workspace};

#[derive(Debug, Default)]
pub struct Report {
    pub findings: Vec<Finding>,
    /// Left out because a baseline holds them.
    pub baselined: Vec<Finding>,
}

/// Leaves out the findings in excluded files, in a baseline, or beyond the modules of the files
/// that were asked for. It holds no texts, so it outlasts edits.
#[derive(Debug, Default)]
pub struct ReportFilter {
    folders: FxHashMap<Arc<Path>, FolderFilter>,
}

#[derive(Debug)]
struct FolderFilter {
    config: Arc<Config>,
    walked: bool,
    has_named_file: bool,
}

impl ReportFilter {
    pub(super) fn new(survey: &Survey) -> Self {
        let named = survey.entries.iter().filter(|entry| entry.file.is_some());
        let named = BTreeSet::from_iter(named.map(|entry| &entry.directory));
        let folders = survey.folders.iter().map(|(path, folder)| {
            let (config, walked) = (folder.context.config.clone(), folder.walked);
            (path.clone(), FolderFilter { config, walked, has_named_file: named.contains(path) })
        });
        Self { folders: folders.collect() }
    }

    pub fn report(&self, project: &Project, findings: Vec<Finding>) -> Report {
        let mut report = Report::default();
        for finding in findings.into_iter().filter(|finding| self.is_wanted(project, finding)) {
            let baselines = self.configs_for(project, &finding).flat_map(|c| &c.baseline);
            let known = baselines.filter_map(|baseline| baseline.new_victims(project, &finding));
            match known.min_by_key(Vec::len) {
                None => report.findings.push(finding),
                Some(new) if new.is_empty() => report.baselined.push(finding),
                Some(new) => report.findings.push(naming_new_victims(finding, &new)),
            }
        }
        report
    }

    fn is_wanted(&self, project: &Project, finding: &Finding) -> bool {
        let path = &project.file(finding.at.file).path;
        !self.configs_for(project, finding).any(|config| config.excludes(path, false))
            && self.was_asked_for(project, finding)
    }

    /// A root that is only there for a named file reports what touches a named file's module.
    fn was_asked_for(&self, project: &Project, finding: &Finding) -> bool {
        let touches = |at: Anchor| {
            let folder = self.folders.get(&project.directory_of(at.file).path);
            folder.is_some_and(|folder| folder.has_named_file)
        };
        self.folders.get(&finding.root).is_none_or(|root| root.walked || !root.has_named_file)
            || touches(finding.at)
            || finding.related.iter().any(|note| touches(note.at))
    }

    /// The configuration of a finding's root, and of its file if that is another.
    fn configs_for(&self, project: &Project, finding: &Finding) -> impl Iterator<Item = &Config> {
        let config = |path: &Path| Some(&*self.folders.get(path)?.config);
        let of_root = config(&finding.root);
        let of_file = project.file(finding.at.file).path.parent().and_then(config);
        let other = of_file.filter(|&own| !of_root.is_some_and(|root| std::ptr::eq(root, own)));
        of_root.into_iter().chain(other)
    }
}

impl Workspace {
    pub fn report_filter(&self) -> &Arc<ReportFilter> {
        &self.report_filter
    }

    /// For an analysis of this workspace's project.
    pub fn report(&self, analysis: &Analysis) -> Report {
        self.report_filter.report(&analysis.project, analysis.findings())
    }

    /// Whether a finding lies within what was asked for, and outside what is excluded.
    pub fn is_wanted(&self, project: &Project, finding: &Finding) -> bool {
        self.report_filter.is_wanted(project, finding)
    }

    /// Accepts `findings` in the baseline at `path`.
    pub fn write_baseline(&self, path: &Path, findings: &[Finding]) -> Result<(), Problem> {
        // A module that is merely called from here may have other callers, and other findings.
        let checked = |module: &Path| {
            self.survey.starts.contains_key(module)
                || self.survey.folders.get(module).is_some_and(|folder| folder.walked)
        };
        Baseline::write(path, &self.project, findings, checked)
    }
}

/// For a group of findings at one place: names the root where the place alone does not, and says
/// where else the first finding holds.
pub fn reach(
    project: &Project,
    group: &[&Finding],
    show: impl Fn(&Path) -> String,
) -> Option<String> {
    let first = group[0];
    let (same_root, others): (Vec<&Finding>, Vec<_>) =
        group[1..].iter().partition(|finding| finding.root == first.root);
    let calls: BTreeSet<&str> =
        same_root.iter().map(|finding| &*finding.address).filter(|&a| a != first.address).collect();
    let roots: BTreeSet<&Path> = others.iter().map(|finding| &*finding.root).collect();

    let mut also = Vec::new();
    if !calls.is_empty() {
        let names = listed(calls.iter().map(|&address| address.to_owned()), "and");
        also.push(format!("{} ({names})", counted(calls.len(), "other call")));
    }
    if !roots.is_empty() {
        let names = listed(roots.iter().map(|root| show(root)), "and");
        also.push(format!("{} ({names})", counted(roots.len(), "other root")));
    }
    let is_at_home = project.directory_of(first.at.file).path == first.root;
    let root = (!is_at_home).then(|| format!("in the root `{}`", show(&first.root)));
    let also = (!also.is_empty()).then(|| format!("also in {}", also.join(" and ")));
    root.into_iter().chain(also).reduce(|root, also| format!("{root}; {also}"))
}
