//! Paths and positions as the user is shown them.

use std::path::{Path, PathBuf};

use anyhow::Context;
use hcl_deps_config::project::{Project, SourceFile, portable, relative};
use hcl_deps_syntax::Anchor;
use serde::Serialize;

use crate::workspace::{Problem, resolved};

/// Shows paths so that they can be opened from the current directory.
pub struct Paths {
    current: PathBuf,
    /// The user typed only relative paths, so `..` suits them better than an absolute path.
    climbs: bool,
}

/// In JSON, the keys `file` and `range`.
#[derive(Clone, Serialize)]
pub struct Location {
    pub file: String,
    pub range: Range,
}

#[derive(Clone, Copy, Serialize)]
pub struct Range {
    pub start: Position,
    /// Just past the last character.
    pub end: Position,
}

/// Both count from 1, the column in characters.
#[derive(Clone, Copy, Serialize)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl Range {
    /// For a place of which only the line is known.
    pub fn start_of_line(line: usize) -> Self {
        let start = Position { line, column: 1 };
        Self { start, end: start }
    }
}

impl Position {
    fn of(file: &SourceFile, offset: u32) -> Self {
        let column = file.column_of(offset).characters as usize + 1;
        Self { line: file.line_of(offset) + 1, column }
    }
}

impl Paths {
    pub(super) fn new(given: &[PathBuf]) -> anyhow::Result<Self> {
        Ok(Self {
            current: resolved(Path::new(".")).context("cannot find the current directory")?,
            climbs: given.iter().all(|path| path.is_relative()),
        })
    }

    pub fn current(&self) -> &Path {
        &self.current
    }

    /// For a real, absolute path. Not yet cleaned for a terminal.
    pub fn show(&self, path: &Path) -> String {
        match self.climbs || path.starts_with(&self.current) {
            true => relative(&self.current, path),
            false => portable(path),
        }
    }

    pub fn location(&self, project: &Project, at: Anchor) -> Location {
        let span = project.span(at);
        let file = project.file(span.file);
        let range =
            Range { start: Position::of(file, span.start), end: Position::of(file, span.end) };
        Location { file: self.show(&file.path), range }
    }

    /// Behind any symlink, since that is where a code host shows the line.
    pub fn stored_location(&self, project: &Project, at: Anchor) -> Location {
        Location { file: self.show(&project.file(at.file).real_path), ..self.location(project, at) }
    }

    /// `main.tf:21`
    pub fn line(&self, project: &Project, at: Anchor) -> String {
        let span = project.span(at);
        let file = project.file(span.file);
        format!("{}:{}", self.show(&file.path), file.line_of(span.start) + 1)
    }

    pub fn problem(&self, problem: &Problem) -> String {
        problem.with_path_as(&self.show(&problem.path))
    }
}
