//! Collects edits to several files, and turns them into a new project or into text edits.

mod align;
mod blocks;
mod diff;
pub(super) mod layout;
mod lines;
mod lists;
mod values;

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use hcl_deps_config::model::Item;
use hcl_deps_config::project::{Access, Place, Project, SourceFile};
use hcl_deps_syntax::{FileId, Format, Span};
use rustc_hash::FxHashSet;
use similar::DiffTag;

use super::{FileEdit, Refusal, TextEdit, refuse};
pub use diff::line_diff;

/// Edits to the texts of one project. Write line ends as `\n`; each file keeps its own. Making
/// the same edit twice is making it once.
#[derive(Clone)]
pub(super) struct Draft<'a> {
    pub project: &'a Project,
    /// By real path, so that symlinks to one file share their edits.
    files: BTreeMap<Arc<Path>, (FileId, Vec<Edit>)>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Edit {
    range: Range<usize>,
    text: String,
    /// Of the insertions at one offset, those that close something come last.
    closes: bool,
}

impl<'a> Draft<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self { project, files: BTreeMap::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.files.values().all(|(_, edits)| edits.is_empty())
    }

    pub fn files(&self) -> impl Iterator<Item = &SourceFile> {
        self.files.values().map(|(id, _)| &**self.project.file(*id))
    }

    pub fn span(&self, place: impl Place) -> Span {
        self.project.span(place)
    }

    fn range(&self, place: impl Place) -> Range<usize> {
        self.span(place).range()
    }

    pub fn replace(&mut self, place: impl Place, text: &str) {
        let span = self.span(place);
        self.push(span.file, span.range(), text);
    }

    /// `None` for a file whose layout cannot be trusted; `checked` then says why.
    fn editable(&mut self, id: FileId) -> Option<&'a SourceFile> {
        let file = self.project.file(id);
        if file.kind.format != Format::Json && file.written_at.is_none() && file.problems.is_empty()
        {
            return Some(file);
        }
        self.insert(id, 0, "");
        None
    }

    fn insert(&mut self, file: FileId, at: usize, text: &str) {
        self.push(file, at..at, text);
    }

    /// After all else that is inserted there.
    fn insert_last(&mut self, file: FileId, at: usize, text: &str) {
        self.edits_to(file).push(Edit { range: at..at, text: text.to_owned(), closes: true });
    }

    fn push(&mut self, file: FileId, range: Range<usize>, text: &str) {
        self.edits_to(file).push(Edit { range, text: text.replace("\r\n", "\n"), closes: false });
    }

    fn edits_to(&mut self, file: FileId) -> &mut Vec<Edit> {
        let path = self.project.file(file).real_path.clone();
        &mut self.files.entry(path).or_insert((file, Vec::new())).1
    }

    pub fn merge(&mut self, other: Self) {
        other.files.into_values().for_each(|(file, edits)| self.edits_to(file).extend(edits));
    }

    /// Itself, if every file that it touches may be edited.
    pub fn checked(self) -> Result<Self, Refusal> {
        for (id, edits) in self.files.values() {
            let file = self.project.file(*id);
            check_editable(self.project, file)?;
            check_not_overridden(self.project, file, edits)?;
        }
        Ok(self)
    }

    /// The project with the edits made, and with the groups that they touch aligned again.
    pub fn apply(&self) -> Result<Project, Refusal> {
        let mut project = self.project.clone();
        for (id, edits) in self.files.values() {
            let old = self.project.file(*id);
            project.set_text(&old.path, edited(old, edits)?);
        }
        Ok(project)
    }
}

fn edited(old: &SourceFile, edits: &[Edit]) -> Result<String, Refusal> {
    let name = file_name(&old.path);
    let Some(text) = spliced(&old.text, edits) else {
        refuse!("two of its edits to {name} overlap");
    };
    if old.kind.format == Format::Json || SourceFile::is_json(&old.text) {
        return Ok(text);
    }
    let new = SourceFile::parse(old.name(), text);
    if !new.problems.is_empty() {
        refuse!("{name} would no longer parse");
    }
    Ok(align::realigned(old, &new))
}

/// For a file that is in no project.
pub(super) fn replaced(old: &SourceFile, parts: &[(Span, String)]) -> Result<String, Refusal> {
    let edit =
        |(at, text): &(Span, String)| Edit { range: at.range(), text: text.clone(), closes: false };
    edited(old, &Vec::from_iter(parts.iter().map(edit)))
}

/// `None` if two edits overlap other than by deleting the same text.
fn spliced(text: &str, edits: &[Edit]) -> Option<String> {
    let (line_end, mut seen) = (lines::line_end(text), FxHashSet::default());
    let mut edits: Vec<&Edit> = edits.iter().filter(|&edit| seen.insert(edit)).collect();
    edits.sort_by_key(|edit| (edit.range.start, edit.range.end, edit.closes));
    let (mut result, mut done, mut deleting) = (String::with_capacity(text.len()), 0, false);
    for Edit { range, text: replacement, .. } in edits {
        if range.start >= done {
            result.push_str(&text[done..range.start]);
        } else if !deleting || !(replacement.is_empty() || range.is_empty()) {
            return None;
        }
        result.push_str(&replacement.replace('\n', line_end));
        if range.end > done {
            (done, deleting) = (range.end, replacement.is_empty());
        }
    }
    Some(result + &text[done..])
}

pub(super) fn file_name(path: &Path) -> String {
    let mut names: Vec<_> = path.iter().rev().take(2).map(|n| n.to_string_lossy()).collect();
    names.reverse();
    names.join("/")
}

/// Why a directory may not be edited, as the end of a sentence about it.
pub(super) fn obstacle(access: Access) -> Option<&'static str> {
    match access {
        Access::Editable => None,
        Access::ReadOnly => Some("is read-only"),
        Access::Downloaded => Some("was downloaded"),
        Access::OutsideWorkspace => Some("is outside the workspace"),
    }
}

fn check_editable(project: &Project, file: &SourceFile) -> Result<(), Refusal> {
    let name = file_name(&file.path);
    if file.kind.format == Format::Json {
        refuse!("{name} is JSON, which fixes do not edit");
    }
    if file.written_at.is_some() {
        refuse!("that text is generated by {name}");
    }
    check_writable(project, file)
}

pub(super) fn check_writable(project: &Project, file: &SourceFile) -> Result<(), Refusal> {
    let name = file_name(&file.path);
    if let Some(obstacle) = file.storage.obstacle() {
        refuse!("{name} {obstacle}");
    }
    if !file.problems.is_empty() {
        refuse!("{name} has syntax errors");
    }
    if project.directory(file.real_path.parent().unwrap_or(Path::new(""))).is_none() {
        refuse!("{name} is a link to a file outside the analysed directories");
    }
    for link in project.files_kept_at(&file.real_path) {
        if let Some(obstacle) = obstacle(project.directory_of(link.id).setup.access) {
            refuse!("{} {obstacle}", file_name(&link.path));
        }
    }
    Ok(())
}

/// An override file may replace the very argument that an edit changes.
fn check_not_overridden(
    project: &Project,
    file: &SourceFile,
    edits: &[Edit],
) -> Result<(), Refusal> {
    let items = &file.lowered.items;
    let edited = || {
        edits.iter().flat_map(|Edit { range, .. }| {
            let span = |item: &Item| file.span(item.at()).range();
            let ended = items.partition_point(|item| span(item).end <= range.start);
            items[ended..].iter().take_while(move |item| span(item).start < range.end)
        })
    };
    let links = project.files_kept_at(&file.real_path);
    for other in links.flat_map(|link| &project.directory_of(link.id).files) {
        if other.real_path == file.real_path || !(other.kind.overrides || file.kind.overrides) {
            continue;
        }
        if let Some(item) =
            edited().find(|item| other.lowered.items.iter().any(|o| o.key == item.key))
        {
            let patch = if other.kind.overrides { other } else { file };
            refuse!("{} is overridden in {}", item.key, file_name(&patch.path));
        }
    }
    Ok(())
}

/// The files whose text differs, as they were and as they are: once each, sorted by real path.
pub fn changed_files<'a>(
    before: &'a Project,
    after: &'a Project,
) -> impl Iterator<Item = (&'a SourceFile, &'a SourceFile)> {
    let changed = after.files().filter_map(|new| {
        let old = before.file(new.id);
        (!Arc::ptr_eq(old, new) && old.text != new.text)
            .then_some((&new.real_path, (&**old, &**new)))
    });
    changed.collect::<BTreeMap<_, _>>().into_values()
}

/// The edits that turn the texts of `before` into those of `after`.
pub fn changes(before: &Project, after: &Project) -> Vec<FileEdit> {
    changed_files(before, after).map(|(old, new)| line_edits(old, &new.text)).collect()
}

pub fn line_edits(old: &SourceFile, new: &str) -> FileEdit {
    let bytes = |file: &SourceFile, lines: Range<usize>| {
        let start =
            |line: usize| file.line_starts().get(line).map_or(file.text.len(), |&at| at as usize);
        start(lines.start)..start(lines.end)
    };
    let [old_lines, new_lines] =
        [&*old.text, new].map(|it| Vec::from_iter(it.split_inclusive('\n')));
    let runs = line_diff(&old_lines, &new_lines).into_iter();
    let edits = runs.filter(|run| run.tag() != DiffTag::Equal).map(|run| TextEdit {
        range: bytes(old, run.old_range()),
        text: new_lines[run.new_range()].concat(),
    });
    FileEdit { path: old.real_path.clone(), edits: edits.collect() }
}
