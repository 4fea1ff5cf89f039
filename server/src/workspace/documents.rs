//! Files that are open in an editor, whose unsaved text hides the disk.

use std::path::{Path, PathBuf};

use hcl_deps_analysis::{Directory, FileKind, FileName, SourceFile};
use hcl_deps_syntax::{FileId, LiveParse};
use rustc_hash::FxHashMap;

use super::Workspace;
use super::disk::{project_path, real_path, without_bom};
use super::index::holds;

pub(super) struct Document {
    /// Where its module sees it.
    pub path: PathBuf,
    pub real_path: PathBuf,
    text: String,
    /// Of two open symlinks to one file, the one edited last counts.
    edit: u64,
    /// One for each name of the file, since spans carry the name's id.
    parses: FxHashMap<FileId, LiveParse>,
}

impl Document {
    pub fn locate(&mut self, opened_as: &Path) {
        (self.path, self.real_path) = (project_path(opened_as), real_path(opened_as));
    }
}

impl Workspace {
    /// Sets the unsaved text of a file, which need not be on disk or in a workspace folder.
    /// An edit that leaves module sources and `terraform` blocks alone touches neither the disk nor
    /// another directory. True for any other, after which other directories may need watching.
    pub fn set_open(&mut self, path: impl AsRef<Path>, text: String) -> bool {
        let path = path.as_ref();
        if FileKind::of(path).is_none() {
            return false;
        }
        let newly_open = !self.open.contains_key(path);
        let document = self.open.entry(path.to_owned()).or_insert_with(|| Document {
            path: project_path(path),
            real_path: real_path(path),
            text: String::new(),
            edit: 0,
            parses: FxHashMap::default(),
        });
        self.edits += 1;
        (document.text, document.edit) = (without_bom(text), self.edits);

        let names: Vec<FileName> = (self.project.files())
            .filter(|file| file.real_path.as_os_str() == document.real_path.as_os_str())
            .filter(|file| !holds(file, &document.text))
            .map(|file| file.name())
            .collect();
        let mut rewired = false;
        for name in names {
            let (id, format) = (name.id, name.kind.format);
            let parse = document.parses.entry(id).or_insert_with(|| LiveParse::new(id, format));
            let facts = parse.update(&document.text);
            let before = self.project.directory_of(id).clone();
            self.project.set_file(SourceFile::with_facts(name, document.text.clone(), facts));
            rewired |= !reads_the_same_inputs(&before, self.project.directory_of(id));
        }
        if newly_open || rewired {
            self.index(&|_| false, &|_, _| {});
        }
        newly_open || rewired
    }

    /// Returns to what is on disk.
    pub fn close(&mut self, path: impl AsRef<Path>) {
        if let Some(document) = self.open.remove(path.as_ref()) {
            self.refresh(&[document.path, document.real_path].into_iter().collect());
        }
    }

    /// By real path, latest edit last.
    pub(super) fn unsaved_texts(&self) -> impl Iterator<Item = (&Path, &str)> {
        let mut documents: Vec<&Document> = self.open.values().collect();
        documents.sort_by_key(|document| document.edit);
        documents.into_iter().map(|document| (&*document.real_path, &*document.text))
    }
}

/// Calls say which directories are read, and a backend which state.
fn reads_the_same_inputs(before: &Directory, after: &Directory) -> bool {
    fn settings(directory: &Directory) -> impl Iterator<Item = &str> {
        directory.files.iter().flat_map(|file| {
            let blocks = file.facts.blocks.iter().filter(|block| block.kind == "terraform");
            blocks.map(|block| file.slice(block.at))
        })
    }
    before.local_calls == after.local_calls && settings(before).eq(settings(after))
}
