//! Lines that keep their place while the text around them is edited.

use std::cell::RefCell;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use hcl_deps_config::project::{Project, SourceFile};
use hcl_deps_fix::line_diff;
use ropey::Rope;
use rustc_hash::FxHashMap;
use similar::{DiffOp, DiffTag};

use crate::lsp::client::encoding::BYTE_ORDER_MARK;
use crate::lsp::client::places::Places;

#[derive(Clone, Debug)]
pub struct Mark {
    /// As `SourceFile::path`.
    pub path: PathBuf,
    pub real_path: PathBuf,
    /// Counted from 0 in `text`.
    pub line: usize,
    /// `None` for a closed file that is no configuration, whose lines are not followed.
    text: Option<Arc<Lines>>,
}

#[derive(Debug, PartialEq)]
struct Lines(Vec<String>);

impl Lines {
    fn of_file(file: &SourceFile) -> Self {
        Self((0..file.line_starts().len()).map(|line| file.line(line).to_owned()).collect())
    }

    fn of_document(text: &Rope) -> Self {
        let bare = |line: String| {
            line.trim_start_matches(BYTE_ORDER_MARK).trim_end_matches(['\r', '\n']).to_owned()
        };
        Self(text.lines().map(|line| bare(line.into())).collect())
    }

    fn diff(&self, new: &Self) -> Vec<DiffOp> {
        if self == new {
            return Vec::new();
        }
        let [old, new] =
            [self, new].map(|lines| Vec::from_iter(lines.0.iter().map(String::as_str)));
        line_diff(&old, &new)
    }
}

/// The texts of one snapshot. It splits and compares each of them once, and only when asked.
pub struct Texts<'a> {
    project: &'a Project,
    places: &'a Places,
    present: RefCell<FxHashMap<PathBuf, Option<Arc<Lines>>>>,
    /// By the address of the earlier text, which must outlive this.
    diffs: RefCell<FxHashMap<*const (), Rc<[DiffOp]>>>,
}

impl<'a> Texts<'a> {
    pub fn new(project: &'a Project, places: &'a Places) -> Self {
        Self { project, places, present: RefCell::default(), diffs: RefCell::default() }
    }

    fn lines(&self, real_path: &Path) -> Option<Arc<Lines>> {
        let read = || match self.project.files_kept_at(real_path).next() {
            Some(file) => Some(Lines::of_file(file)),
            None => self.places.showing(real_path).next().map(|open| match &open.held {
                Some(held) => Lines::of_file(&held.good),
                None => Lines::of_document(&open.text),
            }),
        };
        let mut present = self.present.borrow_mut();
        present.entry(real_path.to_owned()).or_insert_with(|| read().map(Arc::new)).clone()
    }

    pub fn mark(&self, path: &Path, real_path: &Path, line: usize) -> Mark {
        let text = self.lines(real_path);
        Mark { path: path.to_owned(), real_path: real_path.to_owned(), line, text }
    }

    /// The present line that is nearest to one of an earlier version. `None` if the file is gone.
    pub fn mark_from(&self, earlier: &'a SourceFile, line: usize) -> Option<Mark> {
        let file = self.project.file_at(&earlier.path)?;
        let present = self.lines(&file.real_path)?;
        let diff = self
            .diff(std::ptr::from_ref(earlier).cast(), || Lines::of_file(earlier).diff(&present));
        Some(self.mark(&file.path, &file.real_path, nearest(&diff, &present, line)))
    }

    /// The line that a mark is on now, and that line's text if it is known.
    pub fn follow(&self, mark: &'a Mark) -> (usize, Option<String>) {
        let Some(present) = self.lines(&mark.real_path) else { return (mark.line, None) };
        let diff = mark
            .text
            .as_ref()
            .map(|text| self.diff(Arc::as_ptr(text).cast(), || text.diff(&present)));
        let line = nearest(diff.as_deref().unwrap_or_default(), &present, mark.line);
        let Some(held) = self.places.held(&mark.real_path) else {
            return (line, present.0.get(line).cloned());
        };
        let start = held.good.line_starts().get(line).copied().unwrap_or_default();
        let line = held.typed.line_of(held.in_typed(start));
        (line, Some(held.typed.line(line).to_owned()))
    }

    fn diff(&self, earlier: *const (), compare: impl FnOnce() -> Vec<DiffOp>) -> Rc<[DiffOp]> {
        self.diffs.borrow_mut().entry(earlier).or_insert_with(|| compare().into()).clone()
    }
}

/// A deleted line maps to the gap that it left, or else to the line above, since the one below
/// often starts another block.
fn nearest(diff: &[DiffOp], present: &Lines, line: usize) -> usize {
    let run = diff.iter().find(|run| run.old_range().contains(&line));
    let found = run.map_or(line, |run| {
        let (offset, Range { start, end }) = (line - run.old_range().start, run.new_range());
        let is_blank = |line: usize| present.0.get(line).is_some_and(|text| text.trim().is_empty());
        match run.tag() {
            DiffTag::Equal => start + offset,
            _ if start < end => (start + offset).min(end - 1),
            _ if is_blank(start) => start,
            _ => start.saturating_sub(1),
        }
    });
    found.min(present.0.len().saturating_sub(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn moved(old: &str, new: &str, line: usize) -> usize {
        let [old, new] = [old, new].map(|text| Lines::of_document(&text.into()));
        nearest(&old.diff(&new), &new, line)
    }

    #[test]
    fn a_line_follows_its_text_and_a_changed_one_its_place() {
        assert_eq!(moved("a\nb\nc", "new\r\na\r\nb\r\nc", 1), 2);
        assert_eq!(moved("a\nb\nc", "new\na\nchanged\nc", 1), 2);
    }

    #[test]
    fn a_deleted_line_maps_to_the_gap_or_the_line_above() {
        assert_eq!(moved("a\n\nb {\n}\n\nc", "a\n\nc", 2), 1);
        assert_eq!(moved("a\nb\nc", "a\nc", 1), 0);
        assert_eq!(moved("a\nb\nc", "", 2), 0);
    }
}
