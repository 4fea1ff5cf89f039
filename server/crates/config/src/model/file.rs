//! What one file declares, without its text and without spans.

use std::path::Path;
use std::sync::Arc;

use hcl_deps_syntax::{FileFacts, FileId, Format, ProblemKind, SourceMap, anchored};

use super::item::{Item, items_of};
use super::{Block, UnitInputs};

/// What a file's name says about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileKind {
    pub format: Format,
    pub tofu_only: bool,
    pub overrides: bool,
}

impl FileKind {
    /// Terragrunt reads files of any name.
    pub const TERRAGRUNT: Self =
        Self { format: Format::Terragrunt, tofu_only: false, overrides: false };

    /// `None` for a file that no engine loads, which includes editors' lock and backup files.
    pub fn of(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_str().filter(|name| !name.starts_with('.'))?;
        let (name, format) =
            name.strip_suffix(".json").map_or((name, Format::Native), |name| (name, Format::Json));
        let (stem, extension) = name.rsplit_once('.')?;
        matches!(extension, "tf" | "tofu").then(|| Self {
            format,
            tofu_only: extension == "tofu",
            overrides: stem == "override" || stem.ends_with("_override"),
        })
    }
}

/// Equal for two texts that differ only in comments and layout.
#[derive(Debug, PartialEq)]
pub struct LoweredFile {
    pub id: FileId,
    pub path: Arc<Path>,
    pub kind: FileKind,
    pub items: Vec<Arc<Item>>,
    /// The top-level blocks that declare no item, such as `terraform` and `moved`.
    pub other_blocks: Vec<Block>,
    /// With their messages. `Anchor::of_problem` gives their places.
    pub problems: Vec<(ProblemKind, String)>,
    /// In the file that stands for all of a unit's Terragrunt configuration.
    pub(crate) unit: Option<UnitInputs>,
}

impl LoweredFile {
    pub(crate) fn new(
        id: FileId,
        path: Arc<Path>,
        kind: FileKind,
        facts: &FileFacts,
    ) -> (Self, SourceMap) {
        let (blocks, map) = anchored(id, facts);
        let (mut items, mut other_blocks) = (Vec::with_capacity(facts.blocks.len()), Vec::new());
        for block in blocks {
            // What a Terragrunt file declares depends on the unit that reads it.
            let is_plain = kind.format != Format::Terragrunt;
            match if is_plain { items_of(block) } else { Err(block.into()) } {
                Ok(declared) => items.extend(declared.into_iter().map(Arc::new)),
                Err(other) => other_blocks.push(*other),
            }
        }
        let problems = facts.problems.iter().map(|one| (one.kind, one.message.clone())).collect();
        (Self { id, path, kind, items, other_blocks, problems, unit: None }, map)
    }

    /// Whether all but the items is the same.
    pub(super) fn has_frame_of(&self, other: &Self) -> bool {
        (self.id, &self.other_blocks, &self.problems)
            == (other.id, &other.other_blocks, &other.problems)
    }
}
