//! A record of the findings that a repository has accepted for now. It holds no line numbers.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use hcl_deps_analysis::{Finding, Project, Severity};
use serde::{Deserialize, Serialize};

use super::Problem;
use super::disk::{Disk, portable, real_path, relative_path};
use super::files::Files;

const FORMAT_VERSION: u64 = 1;

/// What stays the same about a finding when lines move, a file is renamed or formatted, or its
/// module is reached from another root.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Fingerprint {
    /// The module's directory, from the folder that the fingerprint was taken for.
    pub module: String,
    /// The address within that module, or the file's name outside any block.
    pub block: String,
    /// Text, so that a record of a later release's rule does no harm.
    pub code: String,
    /// A hash of the words at the finding's range.
    pub hash: String,
}

impl Fingerprint {
    pub fn of(project: &Project, finding: &Finding, folder: &Path) -> Self {
        let file = project.file(finding.at.file);
        let item = file.item_around(file.span(finding.at));
        let file_name = || file.real_path.file_name().unwrap_or_default().to_string_lossy().into();
        Self {
            module: portable(&relative_path(file.real_path.parent().unwrap_or(folder), folder)),
            block: item.map_or_else(file_name, |item| item.key.to_string()),
            code: finding.code.to_string(),
            hash: format!("{:016x}", hash_of_words(project.text(finding.at))),
        }
    }
}

/// FNV-1a, spelt out because the result is stored and must never change.
fn hash_of_words(text: &str) -> u64 {
    let kept = text.bytes().filter(|byte| !byte.is_ascii() || byte.is_ascii_alphanumeric());
    kept.fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    })
}

#[derive(Deserialize)]
struct Stored {
    findings: Vec<Record>,
}

#[derive(Serialize, Deserialize)]
struct Record {
    #[serde(flatten)]
    fingerprint: Fingerprint,
    severity: Severity,
}

#[derive(Debug)]
pub(super) struct Baseline {
    folder: PathBuf,
    accepted: BTreeMap<Fingerprint, Severity>,
}

impl Baseline {
    fn empty(path: &Path) -> Self {
        Self { folder: path.parent().unwrap_or(path).to_owned(), accepted: BTreeMap::new() }
    }

    pub(super) fn read(files: &dyn Files, path: &Path) -> Result<Self, Problem> {
        let text = files.text(path).map_err(|error| match error.is_absence() {
            true => Problem::error(path, "no such baseline; `check --write-baseline` makes one"),
            false => Problem::error(path, format!("the baseline {error}")),
        })?;
        Self::parse(path, &text)
    }

    fn parse(path: &Path, text: &str) -> Result<Self, Problem> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u64,
        }

        let malformed = |error: serde_json::Error| {
            Problem::error(path, format!("is not a baseline: {error}")).at_line(error.line())
        };
        let Versioned { version } = serde_json::from_str(text).map_err(malformed)?;
        if version > FORMAT_VERSION {
            let message = format!(
                "this baseline has version {version}, and this hcl-deps reads up to version \
                 {FORMAT_VERSION}; upgrade hcl-deps"
            );
            return Err(Problem::error(path, message));
        }
        let mut baseline = Self::empty(path);
        for record in serde_json::from_str::<Stored>(text).map_err(malformed)?.findings {
            baseline.accept(record.fingerprint, record.severity);
        }
        Ok(baseline)
    }

    fn accept(&mut self, fingerprint: Fingerprint, severity: Severity) {
        let worst = self.accepted.entry(fingerprint).or_insert(severity);
        *worst = severity.max(*worst);
    }

    /// A finding that has grown worse is new.
    pub(super) fn holds(&self, project: &Project, finding: &Finding) -> bool {
        let fingerprint = Fingerprint::of(project, finding, &self.folder);
        self.accepted.get(&fingerprint).is_some_and(|&accepted| finding.severity <= accepted)
    }

    /// Records `findings` at `path`. Older records stay for the existing modules that were not
    /// `checked`. Any other kind of file is left alone.
    pub(super) fn write(
        path: &Path,
        project: &Project,
        findings: &[Finding],
        checked: impl Fn(&Path) -> bool,
    ) -> Result<(), Problem> {
        let path = real_path(path);
        let is_new = path.metadata().map_or(true, |old| old.is_file() && old.len() == 0);
        let mut baseline = if is_new { Self::empty(&path) } else { Self::read(&Disk, &path)? };
        let folder = baseline.folder.clone();
        baseline.accepted.retain(|old, _| {
            dunce::canonicalize(folder.join(&old.module)).is_ok_and(|module| !checked(&module))
        });
        for finding in findings {
            baseline.accept(Fingerprint::of(project, finding, &folder), finding.severity);
        }
        baseline
            .store(&path)
            .map_err(|error| Problem::error(&path, format!("cannot be written: {error}")))
    }

    /// One record a line, so that diffs and merges stay small.
    fn store(self, path: &Path) -> std::io::Result<()> {
        let mut text = Vec::new();
        write!(text, "{{\n  \"version\": {FORMAT_VERSION},\n  \"findings\": [")?;
        for (index, (fingerprint, severity)) in self.accepted.into_iter().enumerate() {
            write!(text, "{}\n    ", if index == 0 { "" } else { "," })?;
            serde_json::to_writer(&mut text, &Record { fingerprint, severity })?;
        }
        writeln!(text, "\n  ]\n}}")?;
        std::fs::write(path, text)
    }
}
