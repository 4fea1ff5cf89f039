//! What the disk answered while a unit was read. So a unit is read again only once some answer differs,
//! and a fix can try an edit to one of its files with nothing but the project.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hcl_deps_syntax::{FileFacts, FileId, Format, Name};
use rustc_hash::FxHashMap;

use super::{Placement, Read, Tree, unit::read};
use crate::project::{Project, Replay, SourceFile, Unit};

type Answers<T> = FxHashMap<PathBuf, T>;

#[derive(Debug)]
pub struct RecordedUnit {
    pub read: Read,
    placement: Placement,
    recording: Recording,
}

#[derive(Clone, Debug, Default)]
struct Recording {
    configurations: Answers<Option<Arc<SourceFile>>>,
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

/// `None` if there is no such unit. Gives `earlier` itself if reading would give the same.
pub fn unit(
    tree: &mut dyn Tree,
    placement: Placement,
    earlier: Option<&Arc<RecordedUnit>>,
) -> Option<Arc<RecordedUnit>> {
    if let Some(same) =
        earlier.filter(|it| it.placement == placement && it.recording.still_holds(tree))
    {
        return Some(same.clone());
    }
    let mut recorder = Recorder { source: Source::Disk(tree), recording: Recording::default() };
    let read = read(&mut recorder, &placement)?;
    Some(Arc::new(RecordedUnit { read, placement, recording: recorder.recording }))
}

impl Recording {
    fn still_holds(&self, tree: &mut dyn Tree) -> bool {
        fn holds<T: PartialEq>(answers: &Answers<T>, mut ask: impl FnMut(&Path) -> T) -> bool {
            answers.iter().all(|(path, answer)| ask(path) == *answer)
        }
        let Self {
            configurations,
            texts,
            existing,
            folders,
            downloads,
            repositories,
            pipelines,
            ids,
        } = self;
        let version = |file: &Option<Arc<SourceFile>>| file.as_ref().map(Arc::as_ptr);
        configurations
            .iter()
            .all(|(path, file)| version(&tree.configuration(path)) == version(file))
            && holds(texts, |path| tree.text(path))
            && holds(existing, |path| tree.exists(path))
            && holds(folders, |path| tree.folder(path))
            && holds(downloads, |source| tree.download(&source.to_string_lossy()))
            && holds(repositories, |folder| tree.repository(folder))
            && holds(pipelines, |repository| tree.pipeline_variables(repository))
            && ids.iter().all(|(path, &id)| tree.id_for(path) == Some(id))
    }
}

impl Replay for RecordedUnit {
    fn with(
        &self,
        project: &Project,
        edited: &Arc<SourceFile>,
    ) -> Option<(Arc<Unit>, Vec<Arc<SourceFile>>)> {
        let (source, recording) = (Source::Project(project, edited), self.recording.clone());
        let read = read(&mut Recorder { source, recording }, &self.placement)?;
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
                self.recording.configurations.insert(path.to_owned(), file.clone());
                file
            }
            Source::Project(project, edited) => {
                let id = self.recording.configurations.get(path)?.as_ref()?.id;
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

    fn parse(&mut self, format: Format, text: &str) -> Arc<FileFacts> {
        match &mut self.source {
            Source::Disk(tree) => tree.parse(format, text),
            Source::Project(..) => hcl_deps_syntax::parse(FileId::default(), format, text).into(),
        }
    }

    fn id_for(&mut self, path: &Path) -> Option<FileId> {
        if let Source::Disk(tree) = &mut self.source {
            self.recording.ids.insert(path.to_owned(), tree.id_for(path)?);
        }
        self.recording.ids.get(path).copied()
    }
}
