//! Makes the directories of Terragrunt's units, of which a stack's are not on disk.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hcl_deps_config::model::{FileKind, Kind};
use hcl_deps_config::project::{Directory, Encoding, Project, Setup, SourceFile, UnitFiles};
use hcl_deps_config::terragrunt::{self, Placement, Read, STACK_FILE, Tree, UNIT_FILE};
use hcl_deps_syntax::{FileFacts, FileId, Format, Name};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Workspace;
use super::discovery::pipelines;
use super::discovery::releases::Release;
use super::index::{Drafts, source_file};
use super::vfs::files::{Files, Stale};

struct Reader<'a> {
    workspace: &'a mut Workspace,
    stale: Stale<'a>,
    parsed: FxHashMap<PathBuf, Option<Arc<SourceFile>>>,
    generated: FxHashMap<(Format, String), Arc<FileFacts>>,
    pipelines: FxHashMap<PathBuf, Arc<BTreeSet<Name>>>,
    /// The files that units include or paste into generated ones.
    parts: FxHashSet<Arc<Path>>,
    /// Above the folders that were asked for, as far as a configuration may have us read.
    bounds: FxHashSet<Arc<Path>>,
}

impl Workspace {
    /// Gives each unit of these folders its draft. Returns the folders that only hold parts of units,
    /// and so are no roots.
    pub(crate) fn read_units(
        &mut self,
        folders: &[Arc<Path>],
        drafts: &mut Drafts,
        stale: Stale,
    ) -> Vec<Arc<Path>> {
        let holding = |name: &str| {
            let holds = |it: &&Arc<Path>| {
                self.survey
                    .folders
                    .get(*it)
                    .is_some_and(|it| it.terragrunt_files.iter().any(|it| it.ends_with(name)))
            };
            Vec::from_iter(folders.iter().filter(holds).cloned())
        };
        let (units, stacks) = (holding(UNIT_FILE), holding(STACK_FILE));
        let repositories = units
            .iter()
            .chain(&stacks)
            .filter_map(|it| self.survey.folders[it].context.repository.clone());
        let bounds = repositories.chain(self.given_folders().into_iter().map(Arc::from)).collect();
        let (parsed, generated, pipelines, parts) = Default::default();
        let earlier = std::mem::take(&mut self.units);
        let reader =
            &mut Reader { workspace: self, stale, parsed, generated, pipelines, parts, bounds };

        let of_stacks =
            Vec::from_iter(stacks.iter().map(|it| (it, terragrunt::placements(reader, it))));
        let all = || of_stacks.iter().flat_map(|it| &it.1);
        let templates = FxHashSet::from_iter(all().flat_map(Placement::templates));
        let generated = FxHashSet::from_iter(all().map(|it| &*it.folder));
        let is_template = |it: &Path| templates.contains(it);
        let own = units
            .iter()
            .filter(|it| !is_template(it) && !generated.contains(&***it))
            .map(|it| Placement::at(it));
        let stacked =
            of_stacks.iter().filter(|it| !is_template(it.0)).flat_map(|it| it.1.iter().cloned());
        let read = own.chain(stacked).filter_map(|placement| {
            let (folder, old) =
                (Arc::<Path>::from(&*placement.folder), earlier.get(&*placement.folder));
            Some((folder, terragrunt::unit(reader, placement, old)?))
        });
        let read = Vec::from_iter(read);

        let mut parts = std::mem::take(&mut reader.parts);
        parts.extend(read.iter().flat_map(|(_, it)| it.read.includes.iter().cloned()));
        self.units = read.iter().cloned().collect();
        for (folder, recorded) in read {
            let Read { unit, files, is_template, .. } = &recorded.read;
            let own = drafts.get(&folder).map(|it| it.files.clone()).unwrap_or_default();
            // A file that only holds settings for the units below it has nothing to run.
            let runs_nothing = own.is_empty()
                && unit.copies.is_empty()
                && !unit.source.is_missing
                && unit.faults.is_empty();
            if *is_template
                || parts.contains(&*unit.declared_in)
                || (runs_nothing && files[0].problems.is_empty() && files.len() == 1)
            {
                continue;
            }
            // A stand-in that is as before keeps the directory the same.
            let same = |new: Arc<SourceFile>| {
                let old = self
                    .project
                    .directory(&folder)
                    .and_then(|it| it.unit_files.own.iter().find(|it| it.id == new.id));
                old.filter(|old| {
                    new.written_at.is_some()
                        && (old.written_at, &old.text, &old.generated)
                            == (new.written_at, &new.text, &new.generated)
                })
                .cloned()
                .unwrap_or(new)
            };
            let files = files.iter().cloned().map(same).collect();
            self.survey.folder(&folder);
            let mut draft = Directory::new(
                folder.clone(),
                own,
                Setup { unit: Some(unit.clone()), ..Setup::default() }.into(),
            );
            draft.unit_files = UnitFiles { own: files, copied: Vec::new(), replay: Some(recorded) };
            drafts.insert(folder, draft);
        }
        let deploys = |file: &Arc<SourceFile>| {
            let mut kinds = file.lowered.items.iter().map(|it| it.key.kind);
            !parts.contains(&file.path) && kinds.any(|it| matches!(it, Kind::Resource | Kind::Call))
        };
        let homes = parts.iter().filter_map(|it| drafts.get(it.parent()?));
        let homes = homes.filter(|it| it.setup.unit.is_none() && !it.files.iter().any(deploys));
        homes.map(|it| it.path.clone()).collect()
    }

    /// Once the folders of the working copies are read.
    pub(crate) fn finish_units(&mut self, drafts: &mut Drafts) {
        let units =
            drafts.values().filter_map(|it| Some((it.path.clone(), it.setup.unit.clone()?)));
        for (path, unit) in Vec::from_iter(units) {
            let copied = unit
                .copies
                .iter()
                .filter_map(|it| drafts.get(it))
                .flat_map(|it| it.files.iter().cloned())
                .collect();
            let files = &mut drafts.get_mut(&path).expect("it is a draft").unit_files;
            files.copied = copied;
            for folder in Vec::from_iter(
                files.own.iter().filter_map(|it| it.path.parent().map(Arc::<Path>::from)),
            ) {
                self.survey.folder(&folder);
                drafts
                    .entry(folder.clone())
                    .or_insert_with(|| Directory::new(folder, Vec::new(), Arc::default()));
            }
        }
    }
}

impl Reader<'_> {
    /// A configuration is anyone's text, so it must not make us read `~/.ssh` or a state.
    fn may_read(&mut self, path: &Path) -> Option<PathBuf> {
        self.workspace.unit_inputs.insert(path.to_owned());
        let real = self.workspace.unsaved.real_path(path);
        let is_within = real.ancestors().any(|it| self.bounds.contains(it))
            || real.extension().is_some_and(|it| it == "hcl");
        (is_within && !real.file_name()?.to_string_lossy().contains(".tfstate")).then_some(real)
    }

    fn read(&mut self, path: &Path) -> Option<Arc<SourceFile>> {
        // An engine's own file has an id of another kind.
        let real = self.may_read(path).filter(|_| FileKind::of(path).is_none())?;
        let Workspace { project, unsaved, .. } = &mut *self.workspace;
        let path = unsaved.project_path(path);
        let name = project.name_as(FileKind::TERRAGRUNT, &path, None);
        let old = project.file_at(&path);
        if let Some(old) =
            old.filter(|_| !(self.stale)(&path) && !(self.stale)(&real) && !unsaved.hides(&real))
        {
            return Some(old.clone());
        }
        let content = unsaved.read(&real);
        (!content.as_ref().is_err_and(|it| it.is_absence()))
            .then(|| source_file(name, content, old))
    }
}

impl Tree for Reader<'_> {
    fn configuration(&mut self, path: &Path) -> Option<Arc<SourceFile>> {
        if !self.parsed.contains_key(path) {
            // One file must be one version, by whichever path it is reached.
            let own = self.workspace.unsaved.project_path(path);
            let file = self.parsed.get(&own).cloned().unwrap_or_else(|| self.read(path));
            self.parsed.extend([(own, file.clone()), (path.to_owned(), file)]);
        }
        self.parsed[path].clone()
    }

    fn text(&mut self, path: &Path) -> Option<Arc<str>> {
        let real = self.may_read(path)?;
        let content = self.workspace.unsaved.read(&real).ok()?;
        self.parts.extend(FileKind::of(&real).map(|_| real.into()));
        (content.storage.encoding == Encoding::Utf8).then(|| content.text.into())
    }

    fn exists(&mut self, path: &Path) -> bool {
        self.workspace.unit_inputs.insert(path.to_owned());
        self.workspace.unsaved.exists(path)
    }

    fn folder(&mut self, path: &Path) -> Option<Arc<Path>> {
        self.workspace.unit_inputs.insert(path.to_owned());
        let files = &self.workspace.unsaved;
        files.resolve(path).ok().filter(|it| files.is_directory(it)).map(Arc::from)
    }

    fn download(&mut self, source: &str) -> Option<Arc<Path>> {
        let folder = Release::of_unit(source).module()?;
        self.workspace.unsaved.resolve(&folder).ok().map(Arc::from)
    }

    fn repository(&mut self, folder: &Path) -> Option<Arc<Path>> {
        self.workspace.survey.folder(folder).context.repository.clone()
    }

    fn project(&self) -> &Project {
        &self.workspace.project
    }

    fn parse(&mut self, format: Format, text: &str) -> Arc<FileFacts> {
        let parse = || hcl_deps_syntax::parse(FileId::default(), format, text).into();
        self.generated.entry((format, text.to_owned())).or_insert_with(parse).clone()
    }

    fn id_for(&mut self, path: &Path) -> Option<FileId> {
        Some(self.workspace.project.name_as(FileKind::TERRAGRUNT, path, None).id)
    }

    fn pipeline_variables(&mut self, repository: &Path) -> Arc<BTreeSet<Name>> {
        let read = || pipelines::variables(&*self.workspace.unsaved, repository).into();
        self.pipelines.entry(repository.to_owned()).or_insert_with(read).clone()
    }
}
