//! One configuration file: its text, what it declares, and the map between the two.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use hcl_deps_syntax::{
    Anchor, Block, FileFacts, FileId, Name, Problem, ProblemKind, SourceMap, Span,
};

use super::lines::{LineIndex, Width};
use super::paths::local_source;
use super::storage::Storage;
use crate::model::{FileKind, Item, LoweredFile};

#[derive(Debug)]
pub struct SourceFile {
    pub id: FileId,
    /// Where its module sees it.
    pub path: Arc<Path>,
    /// Where its text is kept; differs from `path` for a symlink.
    pub real_path: Arc<Path>,
    pub kind: FileKind,
    /// Without a byte order mark.
    pub text: String,
    /// The default for a text that was not read from a file, such as an editor's.
    pub storage: Storage,
    /// These three are in source order.
    pub blocks: Box<[BlockSpans]>,
    pub comments: Vec<Span>,
    pub problems: Vec<Problem>,
    pub lowered: Arc<LoweredFile>,
    /// The directories that its module calls name by a local path.
    pub(super) local_calls: Vec<Arc<Path>>,
    /// For a file that Terragrunt would generate: where its text is written. It then has the path
    /// and the text of that file, and each of its anchors stands for that place.
    pub written_at: Option<(Anchor, Span)>,
    /// For such a file, its own text and what that declares.
    pub generated: Option<(Arc<str>, Arc<LoweredFile>)>,
    map: SourceMap,
    lines: OnceLock<LineIndex>,
}

/// Where a top-level block is. What it says is in `lowered`.
#[derive(Debug)]
pub struct BlockSpans {
    pub kind: Name,
    pub at: Span,
    pub header: Span,
    pub attributes: Box<[Span]>,
}

impl BlockSpans {
    fn of(block: &Block) -> Self {
        let attributes = block.body.attributes.iter().map(|it| it.at).collect();
        Self { kind: block.kind.clone(), at: block.at, header: block.header, attributes }
    }

    pub fn attribute_at(&self, offset: u32) -> Option<Span> {
        self.attributes.iter().copied().find(|it| it.touches(offset))
    }
}

/// Which file a text belongs to.
#[derive(Clone, Debug)]
pub struct FileName {
    pub id: FileId,
    pub path: Arc<Path>,
    pub real_path: Arc<Path>,
    pub kind: FileKind,
}

impl SourceFile {
    pub fn parse(name: FileName, text: String) -> Self {
        Self::parse_stored(name, text, Storage::default())
    }

    /// No native file starts as JSON does.
    pub fn is_json(text: &str) -> bool {
        text.trim_start().starts_with(['{', '['])
    }

    /// For a file that is in no project, such as a variable file or a test. Those have the syntax of a
    /// Terragrunt file. JSON is not parsed.
    pub fn beside(path: &Path, text: String) -> Self {
        let (path, kind) = (Arc::<Path>::from(path), FileKind::TERRAGRUNT);
        let name = FileName { id: FileId::default(), real_path: path.clone(), path, kind };
        match Self::is_json(&text) {
            true => Self::with_facts(name, text, FileFacts::default()),
            false => Self::parse(name, text),
        }
    }

    /// An encoding that the engines reject becomes a problem, and the blocks are still read.
    pub fn parse_stored(name: FileName, text: String, storage: Storage) -> Self {
        let mut facts = hcl_deps_syntax::parse(name.id, name.kind.format, &text);
        if let Some((range, cause)) = storage.encoding.fault(name.kind.format, &text, &facts) {
            let span = Span { file: name.id, start: range.start as u32, end: range.end as u32 };
            let (kind, message) = (ProblemKind::Unreadable, cause.to_owned());
            facts.problems.push(Problem { kind, span, message });
        }
        Self { storage, ..Self::with_facts(name, text, facts) }
    }

    /// For facts that come from an incremental reparse.
    pub fn with_facts(name: FileName, text: String, facts: FileFacts) -> Self {
        let FileName { id, path, real_path, kind } = name;
        let (lowered, map) = LoweredFile::new(id, path.clone(), kind, &facts);
        let sources = lowered.items.iter().filter_map(|item| item.source());
        let local_calls = sources
            .filter_map(|source| Some(local_source(path.parent()?, source)?.into()))
            .collect();
        let (storage, written_at, generated, lines) = Default::default();
        Self {
            id,
            path,
            real_path,
            kind,
            text,
            storage,
            blocks: facts.blocks.iter().map(|it| BlockSpans::of(it)).collect(),
            comments: facts.comments,
            problems: facts.problems,
            lowered: Arc::new(lowered),
            local_calls,
            written_at,
            generated,
            map,
            lines,
        }
    }

    /// The stand-in for a file that this one generates at `at`.
    pub(crate) fn generating(&self, at: Anchor, text: &str, lowered: Arc<LoweredFile>) -> Self {
        let (id, generated) = (lowered.id, Some((text.into(), lowered)));
        let empty = Self::with_facts(
            FileName { id, ..self.name() },
            self.text.clone(),
            FileFacts::default(),
        );
        Self { written_at: Some((at, Span { file: id, ..self.span(at) })), generated, ..empty }
    }

    /// A file whose text could not be had; `message` says why.
    pub fn refused(name: FileName, kind: ProblemKind, message: String) -> Self {
        let span = Span { file: name.id, start: 0, end: 0 };
        let problems = vec![Problem { kind, span, message }];
        Self::with_facts(name, String::new(), FileFacts { problems, ..FileFacts::default() })
    }

    pub fn name(&self) -> FileName {
        let (path, real_path) = (self.path.clone(), self.real_path.clone());
        FileName { id: self.id, path, real_path, kind: self.kind }
    }

    /// The start of the file for an anchor that this version does not have.
    pub fn span(&self, anchor: Anchor) -> Span {
        if let Some((_, span)) = self.written_at {
            return span;
        }
        self.map.span(anchor).unwrap_or(Span { file: self.id, start: 0, end: 0 })
    }

    pub fn slice(&self, span: Span) -> &str {
        &self.text[span.range()]
    }

    /// The innermost item around `span`.
    pub fn item_around(&self, span: Span) -> Option<&Arc<Item>> {
        // Items are in the order of their ends: a check's data sources come before it.
        let items = &self.lowered.items;
        let ended = items.partition_point(|item| self.span(item.at()).end < span.end);
        items[ended..].iter().find(|item| self.span(item.at()).contains(span))
    }

    /// The top-level block at `offset`.
    pub fn block_at(&self, offset: u32) -> Option<&BlockSpans> {
        let ended = self.blocks.partition_point(|block| block.at.end < offset);
        self.blocks.get(ended).filter(|block| block.at.touches(offset))
    }

    /// The offset of each line. A line ends at `\n`, `\r\n` or a lone `\r`, as in editors.
    pub fn line_starts(&self) -> &[u32] {
        &self.lines().starts
    }

    /// The line that holds `offset`, counted from 0.
    pub fn line_of(&self, offset: u32) -> usize {
        self.lines().line_of(offset)
    }

    /// The text of a line counted from 0, without its line end.
    pub fn line(&self, line: usize) -> &str {
        let starts = self.line_starts();
        let end = starts.get(line + 1).map_or(self.text.len(), |&end| end as usize);
        self.text[starts[line] as usize..end].trim_end_matches(['\r', '\n'])
    }

    /// The width of the text between the start of its line and `offset`.
    pub fn column_of(&self, offset: u32) -> Width {
        self.lines().column_of(&self.text, offset)
    }

    fn lines(&self) -> &LineIndex {
        self.lines.get_or_init(|| LineIndex::new(&self.text))
    }
}
