//! What the disk answered while a unit was read, so that a fix can try an edit to one of its files
//! with nothing but the project.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hcl_deps_syntax::{FileId, Name};
use rustc_hash::FxHashMap;

use super::{Placement, Read, Tree, unit::read};
use crate::project::{Project, Replay, SourceFile, Unit};

type Answers<T> = FxHashMap<PathBuf, T>;

#[derive(Clone, Debug, Default)]
struct Recording {
    placement: Placement,
    configurations: Answers<FileId>,
    texts: Answers<Option<Arc<str>>>,
    existing: Answers<bool>,
    folders: Answers<Option<Arc<Path>>>,
    downloads: Answers<Option<Arc<Path>>>,
    repositories: Answers<Option<Arc<Path>>>,
    pipelines: Answers<Arc<BTreeSet<Name>>>,
    ids: Answers<FileId>,
}

enum Source<'a> {
    Disk(&'a mut dyn Tree),
    /// With a file that the project does not have yet.
    Project(&'a Project, &'a Arc<SourceFile>),
}

struct Recorder<'a> {
    source: Source<'a>,
    recording: Recording,
}

/// `None` if there is no such unit.
pub fn unit(tree: &mut dyn Tree, placement: &Placement) -> Option<(Read, Arc<dyn Replay>)> {
    let recording = Recording { placement: placement.clone(), ..Recording::default() };
    let mut recorder = Recorder { source: Source::Disk(tree), recording };
    Some((read(&mut recorder, placement)?, Arc::new(recorder.recording)))
}

impl Replay for Recording {
    fn with(
        &self,
        project: &Project,
        edited: &Arc<SourceFile>,
    ) -> Option<(Unit, Vec<Arc<SourceFile>>)> {
        let source = Source::Project(project, edited);
        let read = read(&mut Recorder { source, recording: self.clone() }, &self.placement)?;
        Some((read.unit, read.files))
    }
}

impl Recorder<'_> {
    fn ask<T: Clone + Default>(
        &mut self,
        path: &Path,
        answers: fn(&mut Recording) -> &mut Answers<T>,
        question: impl FnOnce(&mut dyn Tree) -> T,
    ) -> T {
        let answer = || match &mut self.source {
            Source::Disk(tree) => question(*tree),
            Source::Project(..) => T::default(),
        };
        answers(&mut self.recording).entry(path.to_owned()).or_insert_with(answer).clone()
    }
}

impl Tree for Recorder<'_> {
    fn configuration(&mut self, path: &Path) -> Option<Arc<SourceFile>> {
        match &mut self.source {
            Source::Disk(tree) => {
                let file = tree.configuration(path);
                self.recording.configurations.insert(path.to_owned(), file.as_ref()?.id);
                file
            }
            Source::Project(project, edited) => {
                let id = *self.recording.configurations.get(path)?;
                Some(if id == edited.id { edited } else { project.file(id) }.clone())
            }
        }
    }

    fn text(&mut self, path: &Path) -> Option<Arc<str>> {
        self.ask(path, |it| &mut it.texts, |tree| tree.text(path))
    }

    fn exists(&mut self, path: &Path) -> bool {
        self.ask(path, |it| &mut it.existing, |tree| tree.exists(path))
    }

    fn folder(&mut self, path: &Path) -> Option<Arc<Path>> {
        self.ask(path, |it| &mut it.folders, |tree| tree.folder(path))
    }

    fn download(&mut self, source: &str) -> Option<Arc<Path>> {
        self.ask(source.as_ref(), |it| &mut it.downloads, |tree| tree.download(source))
    }

    fn repository(&mut self, folder: &Path) -> Option<Arc<Path>> {
        self.ask(folder, |it| &mut it.repositories, |tree| tree.repository(folder))
    }

    fn pipeline_variables(&mut self, repository: &Path) -> Arc<BTreeSet<Name>> {
        self.ask(repository, |it| &mut it.pipelines, |tree| tree.pipeline_variables(repository))
    }

    fn project(&self) -> &Project {
        match &self.source {
            Source::Disk(tree) => tree.project(),
            Source::Project(project, _) => project,
        }
    }

    fn id_for(&mut self, path: &Path) -> Option<FileId> {
        if let Source::Disk(tree) = &mut self.source {
            self.recording.ids.insert(path.to_owned(), tree.id_for(path)?);
        }
        self.recording.ids.get(path).copied()
    }
}
