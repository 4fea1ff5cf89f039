//! The Terragrunt files that one unit reads, and what each of them holds at its top.

use std::path::Path;

use hcl_deps_syntax::{ExprKind, Name};

use super::lowering::{File, FileIndex, Include, Lowering, object};
use crate::model::{Block, Body, Expr};
use crate::project::{joined, relative};

/// Ends files that keep reading further ones.
const MAX_FILES: usize = 256;

/// The kind of a block, or the name of an attribute at the top.
pub(super) fn name_of(block: &Block) -> &Name {
    if block.kind.is_empty() { &block.labels[0] } else { &block.kind }
}

/// A nested block lies under its kind and its label, as in `hook.lint`.
pub(super) fn as_value(block: &Block) -> Expr {
    let Body { attributes, blocks } = &block.body;
    if block.kind.is_empty() {
        return attributes[0].value.clone();
    }
    let name = |it: &Block| {
        Name::from_iter(
            it.labels
                .iter()
                .flat_map(|label| [&*it.kind, ".", label])
                .take(3)
                .chain(it.labels.is_empty().then_some(&*it.kind)),
        )
    };
    let own = attributes.iter().map(|it| (it.name.clone(), it.value.clone()));
    object(block.braces, own.chain(blocks.iter().map(|it| (name(it), as_value(it)))))
}

impl Lowering<'_> {
    /// The file at a path, which is read only once. `included_by` is `None` for one that stands alone.
    pub fn open(
        &mut self,
        path: &Path,
        included_by: Option<FileIndex>,
        values: Option<Expr>,
    ) -> Option<FileIndex> {
        let source = self.tree.configuration(&self.on_disk(path, ""))?;
        if let Some(known) = self.files.iter().position(|it| it.source.id == source.id) {
            return Some(known);
        }
        let (index, name) = (self.files.len(), path.file_name()?.to_string_lossy());
        let is_name_taken =
            self.files.iter().any(|it| it.source.path.file_name() == path.file_name());
        let prefix = match path.parent()? {
            _ if index == MAX_FILES => return None,
            home if home == self.unit && name == super::UNIT_FILE => String::new(),
            _ if is_name_taken || name == super::UNIT_FILE => {
                format!("{}:", relative(&self.unit, path))
            }
            _ => format!("{name}:"),
        };
        let locals = source.lowered.other_blocks.iter().filter(|it| it.kind == "locals");
        for local in locals.flat_map(|it| &it.body.attributes) {
            self.define(
                &format!("{prefix}local.{}", local.name),
                local.at,
                local.value.clone(),
                Some(index),
            );
        }
        let (home, head) = (path.parent()?.to_owned(), included_by.unwrap_or(index));
        self.files.push(File {
            source: source.clone(),
            home,
            prefix,
            head,
            includes: Vec::new(),
            lacks_include: false,
            values,
        });
        for block in source.lowered.other_blocks.iter().filter(|it| it.kind == "include") {
            match included_by {
                Some(_) => self.faults.push((
                    block.header,
                    "an included file cannot have includes of its own".into(),
                )),
                None => self.include(index, block),
            }
        }
        Some(index)
    }

    fn include(&mut self, head: FileIndex, block: &Block) {
        let (home, at) = (
            self.folder(head).to_owned(),
            block.body.attribute("path").map_or(block.header, |it| it.at),
        );
        let path = block.body.value("path").map(|it| self.lower(head, it));
        let path = path.and_then(|it| self.path(&it)).map(|it| joined(&home, Path::new(&it)));
        let file = path.as_ref().and_then(|it| self.open(it, Some(head), None));
        let fault = match (path, file) {
            (_, Some(file)) if file != head => {
                let strategy = self.setting(head, block, "merge_strategy").unwrap_or_default();
                let label = block.labels.first().cloned().unwrap_or_default();
                return self.files[head].includes.push(Include { label, file, strategy });
            }
            (_, Some(_)) => Some("this file includes itself".to_owned()),
            (Some(path), None) => {
                Some(format!("the included file {} does not exist", relative(&home, &path)))
            }
            (None, None) => None,
        };
        self.faults.extend(fault.map(|it| (at, it)));
        self.files[head].lacks_include = true;
    }

    /// The text of a lowered path. If the environment has a say in it, the unit also names every
    /// file of that kind, so that an edit to one which we did not read needs a plan.
    pub fn path(&mut self, path: &Expr) -> Option<Name> {
        if self.sure_value(path).shape.text().is_none() {
            let end = match &path.kind {
                ExprKind::Template(parts) => parts.last().and_then(Expr::as_text),
                _ => None,
            };
            let extension = end.and_then(|it| it.rsplit_once('.')).map_or("hcl", |it| it.1);
            let top =
                self.tree.repository(&self.unit).unwrap_or_else(|| self.unit.as_path().into());
            let pattern = Expr::text(path.at, top.join(format!("*.{extension}")).to_string_lossy());
            let any = Expr::call(path.at, "chosen_file", vec![pattern]);
            self.define(&format!("path.{extension}"), path.at, any, None);
        }
        self.text(path)
    }

    /// The text of an attribute.
    pub fn setting(&mut self, file: FileIndex, block: &Block, name: &str) -> Option<Name> {
        let lowered = self.lower(file, block.body.value(name)?);
        self.text(&lowered)
    }

    /// What `get_terragrunt_dir` gives in a file.
    pub fn folder(&self, file: FileIndex) -> &Path {
        &self.files[self.files[file].head].home
    }

    /// A file and those that it merges, the weakest first; each with whether that is deeply.
    pub fn family(&self, head: FileIndex) -> Vec<(FileIndex, bool)> {
        let merged = self.files[head].includes.iter().filter(|it| it.strategy != "no_merge");
        merged.map(|it| (it.file, it.strategy == "deep")).chain([(head, false)]).collect()
    }

    /// The blocks or attributes of a name in those files, the weakest first.
    pub fn written(&self, head: FileIndex, name: &str) -> Vec<(FileIndex, Block)> {
        let of_file = |(file, _): (FileIndex, bool)| {
            let blocks = self.files[file].source.lowered.other_blocks.iter();
            blocks.filter(|it| name_of(it) == name).map(move |it| (file, it.clone()))
        };
        self.family(head).into_iter().flat_map(of_file).collect()
    }

    /// A reference to the local that holds such a block or attribute.
    pub fn held(&mut self, file: FileIndex, block: &Block) -> Expr {
        let label = block
            .labels
            .first()
            .filter(|_| !block.kind.is_empty())
            .map_or("settings", Name::as_str);
        let name = format!("{}{}.{label}", self.files[file].prefix, name_of(block));
        self.define(&name, block.header, as_value(block), Some(file))
    }
}
