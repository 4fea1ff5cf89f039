//! Which findings a run is about: those below the paths, narrowed by `--rule`, `--at` and `--form`.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use hcl_deps_check::{Analysis, Finding};
use hcl_deps_config::Code;
use hcl_deps_config::model::Key;
use hcl_deps_config::project::{Project, SourceFile};
use hcl_deps_fix::{Remedies, needs_rewrite};
use hcl_deps_semantics::wording::{counted, listed};
use hcl_deps_syntax::Span;
use rustc_hash::FxHashSet;

use super::Args;
use crate::cli::shared::Analysed;
use crate::workspace::real_path;

/// The value of `--at`.
#[derive(Clone)]
pub(super) struct FileLine {
    file: PathBuf,
    /// Counted from 1.
    line: usize,
}

impl FromStr for FileLine {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts = text.rsplit_once(':').filter(|(file, _)| !file.is_empty());
        let parsed = parts.and_then(|(file, line)| Some((file, line.parse().ok()?)));
        let (file, line) = parsed
            .filter(|&(_, line)| line > 0)
            .ok_or("expected a file and a line from 1, such as main.tf:21")?;
        Ok(Self { file: file.into(), line })
    }
}

/// Names a finding in a way that outlasts edits to the lines around it.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct FindingKey {
    code: Code,
    real_path: Arc<Path>,
    block: Option<Key>,
    text: String,
}

impl FindingKey {
    pub fn of(project: &Project, finding: &Finding) -> Self {
        let file = project.file(finding.at.file);
        let block = file.item_around(file.span(finding.at)).map(|item| item.key.clone());
        // A block has one deferred read, whose text a partial remedy may change. Of other rules it
        // may have several.
        let is_only_one = finding.code == Code::DeferredRead || finding.retold;
        let text = if is_only_one { "" } else { project.text(finding.at) }.to_owned();
        Self { code: finding.code, real_path: file.real_path.clone(), block, text }
    }
}

pub(super) struct Wanted<'a> {
    loaded: &'a Analysed,
    rules: &'a [Code],
    at: Option<FxHashSet<FindingKey>>,
    /// Only findings that a rewrite mends, since the other fixes have no form.
    only_rewrites: bool,
    pub verifies_all: bool,
}

impl<'a> Wanted<'a> {
    /// Fails if `at` leads to no finding.
    pub fn new(loaded: &'a Analysed, args: &'a Args) -> anyhow::Result<Self> {
        let (only_rewrites, verifies_all) = (args.form.is_some(), args.verify || args.at.is_some());
        let anywhere = Self { loaded, rules: &args.rules, at: None, only_rewrites, verifies_all };
        let at = args.at.as_ref().map(|at| anywhere.keys_at(at)).transpose()?;
        Ok(Self { at, ..anywhere })
    }

    pub fn includes(&self, project: &Project, finding: &Finding) -> bool {
        self.is_of_asked_kind(finding)
            && self.loaded.is_wanted(project, finding)
            && self.at.as_ref().is_none_or(|keys| keys.contains(&FindingKey::of(project, finding)))
    }

    pub fn remedies(&self, analysis: &Analysis) -> Vec<(Finding, Remedies)> {
        hcl_deps_fix::list(
            analysis,
            &|project, finding| self.includes(project, finding),
            self.verifies_all,
        )
    }

    fn is_of_asked_kind(&self, finding: &Finding) -> bool {
        (self.rules.is_empty() || self.rules.contains(&finding.code))
            && (!self.only_rewrites || needs_rewrite(finding))
    }

    fn keys_at(&self, at: &FileLine) -> anyhow::Result<FxHashSet<FindingKey>> {
        let (analysis, name, line) = (&self.loaded.analysis, at.file.display(), at.line);
        let project = &analysis.project;
        ensure!(at.file.is_file(), "--at names `{name}`, which is no file");
        let links = Vec::from_iter(project.files_kept_at(&real_path(&at.file)));
        let file = *links.first().with_context(|| {
            format!("--at names `{name}`, which is not among the files read; give its root as PATH")
        })?;
        let mut in_file = analysis.findings_in(&links.iter().map(|link| link.id).collect());
        in_file.retain(|finding| self.loaded.is_wanted(project, finding));
        let lines_of = |finding: &Finding| lines(file, project.span(finding.at));

        let mut here = Vec::from_iter(in_file.iter().filter(|f| lines_of(f).contains(&line)));
        if here.is_empty() {
            let blocks = file.blocks.iter().map(|block| lines(file, block.at));
            for block in blocks.filter(|block| block.contains(&line)) {
                here.extend(in_file.iter().filter(|f| block.contains(lines_of(f).start())));
            }
        }
        if here.is_empty() {
            let others = in_file.iter().map(|finding| lines_of(finding).start().to_string());
            ensure!(!in_file.is_empty(), "no finding at {name}:{line}, nor in that file");
            bail!("no finding at {name}:{line}; the lines with one are {}", listed(others, "and"));
        }
        ensure!(
            here.iter().any(|finding| self.is_of_asked_kind(finding)),
            "{} leaves out the {} at {name}:{line}: {}",
            if self.only_rewrites { "--form" } else { "--rule" },
            counted(here.len(), "finding"),
            listed(here.iter().map(|finding| finding.code.to_string()), "and"),
        );
        Ok(here.into_iter().map(|finding| FindingKey::of(project, finding)).collect())
    }
}

/// Counted from 1.
fn lines(file: &SourceFile, span: Span) -> RangeInclusive<usize> {
    file.line_of(span.start) + 1..=file.line_of(span.end) + 1
}
