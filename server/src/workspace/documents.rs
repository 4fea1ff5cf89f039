//! Files that are open in an editor, whose unsaved text hides the disk.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use hcl_deps_config::model::{FileKind, Key, Kind};
use hcl_deps_config::project::{Directory, FileName, SourceFile, Standing, Storage};
use hcl_deps_syntax::{FileId, LiveParse};
use rustc_hash::FxHashMap;

use super::Workspace;
use super::index::holds;
use super::inputs::variables::has_contents;
use super::vfs::disk::{project_path, real_path, without_bom};
use super::vfs::files::Files;
use hcl_deps_config::project::tfvars_names::is_variable_file;

pub(super) struct Document {
    /// Where its module sees it.
    pub path: PathBuf,
    pub real_path: PathBuf,
    text: Arc<str>,
    /// Of two open symlinks to one file, the one edited last counts.
    edit: u64,
    /// One for each name of the file, since spans carry the name's id.
    parses: FxHashMap<FileId, LiveParse>,
    /// The newer one of the last `versions`, which is most often the next text.
    typed: Option<Arc<SourceFile>>,
}

impl Document {
    fn is_configuration(&self) -> bool {
        FileKind::of(&self.path).is_some()
    }

    pub fn locate(&mut self, opened_as: &Path) {
        (self.path, self.real_path) = (listed_path(opened_as), real_path(opened_as));
    }
}

/// As `project_path`, with the name that the file's folder lists. Where the disk ignores case, an
/// editor may open `main.tf` as `Main.tf`, which must not count as a second file.
pub fn listed_path(opened_as: &Path) -> PathBuf {
    let path = project_path(opened_as);
    match real_path(&path).file_name() {
        Some(name) if !path.is_symlink() => path.with_file_name(name),
        _ => path,
    }
}

impl Workspace {
    /// Sets the unsaved text of any file, which need not be on disk or in a workspace folder.
    /// An edit to a configuration file that leaves module sources and `terraform` blocks alone
    /// touches neither the disk nor another directory. True if the problems or the directories to
    /// watch may have changed.
    pub fn set_open(&mut self, path: impl AsRef<Path>, text: String) -> bool {
        let path = path.as_ref();
        let needs_index =
            !self.open.contains_key(path) && !self.is_analysed_anyway(&listed_path(path));
        let document = self.open.entry(path.to_owned()).or_insert_with(|| Document {
            path: listed_path(path),
            real_path: real_path(path),
            text: Arc::default(),
            edit: 0,
            parses: FxHashMap::default(),
            typed: None,
        });
        self.edits += 1;
        (document.text, document.edit) = (without_bom(text).into(), self.edits);

        let mut rewired = false;
        // Otherwise the index below reads it.
        let files = self.project.files_kept_at(&document.real_path).filter(|_| !needs_index);
        let files = files.filter(|file| file.kind != FileKind::TERRAGRUNT);
        for name in Vec::from_iter(files.map(|file| file.name())) {
            if holds(self.project.file(name.id), &document.text) {
                continue;
            }
            let (before, id) = (self.project.directory_of(name.id).clone(), name.id);
            let typed = document.typed.take_if(|it| {
                (it.id, &it.path, &it.real_path) == (id, &name.path, &name.real_path)
                    && *it.text == *document.text
            });
            let text = || document.text.to_string();
            let file = typed.unwrap_or_else(|| reparsed(&mut document.parses, name, text()).into());
            self.project.set_shared_file(file);
            let after = self.project.directory_of(id);
            rewired |= !reads_the_same_inputs(&before, after)
                || (self.variables.has_candidates && !takes_the_same_files(&before, after));
        }
        self.show_unsaved();
        let document = &self.open[path];
        // Any file may be the target of a symlinked configuration file, which only an index finds.
        let is_rearranged = needs_index
            || rewired
            || self.shapes_a_unit(document)
            || (!document.is_configuration() && self.sets_variables(document));
        if is_rearranged {
            self.index(&|_| false, &|_, _| {});
        } else if self.data_files.depends_on(&document.real_path) {
            self.refresh_data_files(&|_| false);
        }
        is_rearranged
    }

    /// Whether it is a configuration file that is analysed alike whether or not an editor has it open.
    fn is_analysed_anyway(&self, path: &Path) -> bool {
        let standing = path.parent().and_then(|folder| self.survey.starts.get(folder));
        !self.paths.is_empty()
            && standing.is_some_and(|&it| it != Standing::Library)
            && self.project.file_at(path).is_some_and(|it| {
                it.kind != FileKind::TERRAGRUNT && it.storage == Storage::default()
            })
            && self.is_still_listed(path)
    }

    pub fn is_open(&self, path: &Path) -> bool {
        self.open.contains_key(path)
    }

    /// A file as it is analysed, and as it would be with another text. `None` if both are the same, and
    /// for a file that is not in HCL.
    pub fn versions(&mut self, path: &Path, text: String) -> Option<[Arc<SourceFile>; 2]> {
        let (text, document) = (without_bom(text), self.open.get_mut(path));
        let (own, real) = document.as_ref().map_or_else(
            || (listed_path(path), real_path(path)),
            |it| (it.path.clone(), it.real_path.clone()),
        );
        let is_hcl = is_variable_file(&own) || own.extension().is_some_and(|it| it == "hcl");
        let old = match (self.project.file_at(&own), FileKind::of(&own)) {
            (Some(old), _) => old.clone(),
            (None, Some(kind)) => {
                let name = FileName {
                    id: FileId::default(),
                    path: own.into(),
                    real_path: real.into(),
                    kind,
                };
                SourceFile::parse(name, String::new()).into()
            }
            (None, None) => {
                SourceFile::beside(&real, self.unsaved.text(&real).ok().filter(|_| is_hcl)?).into()
            }
        };
        (old.text != text).then_some(())?;
        let new = match document {
            _ if old.kind == FileKind::TERRAGRUNT => {
                SourceFile::beside(&old.real_path, text).into()
            }
            Some(open) => {
                open.typed.insert(reparsed(&mut open.parses, old.name(), text).into()).clone()
            }
            None => SourceFile::parse(old.name(), text).into(),
        };
        Some([old, new])
    }

    /// Returns to what is on disk.
    pub fn close(&mut self, path: impl AsRef<Path>) {
        let Some(document) = self.open.remove(path.as_ref()) else { return };
        self.show_unsaved();
        let is_as_saved = self.is_analysed_anyway(&document.path)
            && self.unsaved.read(&document.real_path).is_ok_and(|saved| {
                saved.storage == Storage::default() && *saved.text == *document.text
            });
        let is_read = document.is_configuration()
            || self.project.files_kept_at(&document.real_path).next().is_some()
            || self.sets_variables(&document)
            || self.shapes_a_unit(&document);
        if is_read && !is_as_saved {
            self.refresh(&[document.path, document.real_path].into_iter().collect());
        } else {
            self.refresh_data_files(&|_| false);
        }
    }

    fn shapes_a_unit(&self, document: &Document) -> bool {
        self.unit_inputs.contains(&document.path) || self.unit_inputs.contains(&document.real_path)
    }

    fn sets_variables(&self, document: &Document) -> bool {
        is_variable_file(&document.path)
            || self.variables.tracked().any(|file| file.real_path == document.real_path)
    }

    pub(super) fn open_configuration(&self) -> impl Iterator<Item = &Document> {
        self.open.values().filter(|document| document.is_configuration())
    }

    pub(super) fn show_unsaved(&self) {
        let mut documents: Vec<&Document> = self.open.values().collect();
        documents.sort_by_key(|document| document.edit);
        let texts = documents.iter().map(|open| (open.real_path.clone(), open.text.clone()));
        self.unsaved.set_texts(texts.collect());
    }
}

fn reparsed(parses: &mut FxHashMap<FileId, LiveParse>, name: FileName, text: String) -> SourceFile {
    let parse = parses.entry(name.id).or_insert_with(|| LiveParse::new(name.id, name.kind.format));
    let facts = parse.update(&text);
    SourceFile::with_facts(name, text, facts)
}

/// Calls say which directories are read, and a backend which state.
fn reads_the_same_inputs(before: &Directory, after: &Directory) -> bool {
    fn settings(directory: &Directory) -> impl Iterator<Item = &str> {
        directory.files.iter().flat_map(|file| {
            let blocks = file.blocks.iter().filter(|block| block.kind == "terraform");
            blocks.map(|block| file.slice(block.at))
        })
    }
    before.local_calls == after.local_calls && settings(before).eq(settings(after))
}

/// Which variable files are a root's depends on the variables that it declares and requires.
fn takes_the_same_files(before: &Directory, after: &Directory) -> bool {
    fn variables(directory: &Directory) -> impl Iterator<Item = (&Key, bool)> {
        let all = directory.items().filter(|item| item.key.kind == Kind::Variable);
        all.map(|item| (&item.key, item.is_required_variable()))
    }
    variables(before).eq(variables(after)) && has_contents(before) == has_contents(after)
}
