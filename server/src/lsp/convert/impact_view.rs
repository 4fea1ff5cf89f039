//! The notices about the user's edits, as diagnostics and hints at their present lines.

use std::path::Path;

use tower_lsp::lsp_types::*;

use super::markdown::{self, Passage};
use super::positions;
use super::to_proto::{self, SOURCE};
use crate::lsp::client::encoding::BYTE_ORDER_MARK;
use crate::lsp::impact::{Level, Mark, Notice, Step, Texts};
use crate::lsp::state::snapshot::Snapshot;

const CODE: &str = "impact";

pub struct ImpactView<'a> {
    snapshot: &'a Snapshot,
    texts: Texts<'a>,
}

impl<'a> ImpactView<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        Self { snapshot, texts: Texts::new(&snapshot.analysis.project, &snapshot.places) }
    }

    /// The mark's line without its indentation.
    pub fn range(&self, mark: &'a Mark) -> Range {
        let (line, text) = self.texts.follow(mark);
        let line = line as u32;
        let Some(text) = text else {
            return Range::new(Position::new(line, 0), Position::new(line + 1, 0));
        };
        let encoding = self.snapshot.abilities.encoding;
        let open = self.snapshot.places.showing(&mark.real_path).next();
        let margin =
            open.filter(|open| line == 0 && open.has_byte_order_mark).map(|_| BYTE_ORDER_MARK);
        let after = |part: &str| {
            Position::new(line, part.chars().chain(margin).map(|c| encoding.width(c)).sum())
        };
        let text = text.trim_end();
        Range::new(after(&text[..text.len() - text.trim_start().len()]), after(text))
    }

    fn location(&self, mark: &'a Mark) -> Location {
        Location::new(self.snapshot.places.uri_at(&mark.path, &mark.real_path), self.range(mark))
    }

    pub fn diagnostic(&self, notice: &'a Notice) -> Option<Diagnostic> {
        let severity = match notice.level {
            Level::Reached | Level::Quiet => return None,
            Level::Information => DiagnosticSeverity::INFORMATION,
            Level::Warning => DiagnosticSeverity::WARNING,
        };
        let related = notice.steps.iter().map(|Step { at, message }| {
            DiagnosticRelatedInformation { location: self.location(at), message: message.clone() }
        });
        Some(Diagnostic {
            range: self.range(&notice.at),
            severity: Some(severity),
            code: Some(NumberOrString::String(CODE.into())),
            source: Some(SOURCE.into()),
            message: [std::slice::from_ref(&notice.label), &notice.details].concat().join("\n"),
            related_information: Some(related.collect()),
            ..Default::default()
        })
    }

    /// Each with its level. That of a block which an edit reaches stands before the opening brace,
    /// as the hint does that it replaces.
    pub fn hints(&self, real_path: &'a Path) -> impl Iterator<Item = (Level, InlayHint)> {
        self.snapshot.impact.notices_in(real_path).map(|notice| {
            let Range { start, end } = self.range(&notice.at);
            let header =
                || self.header_end(real_path, start).filter(|_| notice.level == Level::Reached);
            let tooltip = markdown::render_passages(self.snapshot, &self.passages(notice));
            let position = header().unwrap_or(end);
            (notice.level, to_proto::hint_at(position, notice.label.clone(), tooltip))
        })
    }

    fn header_end(&self, real_path: &Path, start: Position) -> Option<Position> {
        let file = self.snapshot.analysis.project.files_kept_at(real_path).next()?;
        let block = file.block_at(positions::offset(self.snapshot, file, start))?;
        let end = positions::position(self.snapshot, file, block.header.end);
        (end.line == start.line).then_some(end)
    }

    /// The diagnostic has the details already, where there is one.
    fn passages(&self, notice: &'a Notice) -> Vec<Passage> {
        let step = |Step { at, message }: &'a Step| {
            let Location { uri, range } = self.location(at);
            markdown::Step::new(self.snapshot, &at.path, uri, range.start.line as usize, message)
        };
        let chain =
            Passage { title: notice.label.clone(), steps: notice.steps.iter().map(step).collect() };
        let notes = notice.details.iter().filter(|_| notice.level == Level::Quiet);
        let notes = notes.filter_map(|line| line.strip_prefix("note: "));
        let notes = notes
            .filter(|&note| note != notice.label)
            .map(|note| Passage { title: note.to_owned(), steps: Vec::new() });
        std::iter::once(chain).chain(notes).collect()
    }
}
