//! Brings the project in line with the survey and the open files. The first load and every later
//! change go through here, so a live project equals a fresh one.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use hcl_deps_config::project::{Directory, FileName, SourceFile, Standing};
use hcl_deps_syntax::ProblemKind;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::discovery::releases::Release;
use super::report::ReportFilter;
use super::vfs::files::{Content, Files, ReadError, Stale};
use super::{Progress, Workspace};

/// Directories as they should be, before they are compared with the project's.
pub(super) type Drafts = FxHashMap<Arc<Path>, Directory>;

struct Meter<'a> {
    progress: Progress<'a>,
    done: AtomicUsize,
    total: usize,
}

impl Workspace {
    pub(super) fn index(&mut self, stale: Stale, progress: Progress) {
        let mut starts = self.starts();
        let first = starts.keys().cloned().collect();
        let (mut drafts, called) = self.read_with_callees(first, &starts, stale, progress);

        starts.retain(|path, it| *it != Standing::Candidate || !self.unit_parts.contains(path));
        starts.extend(
            drafts
                .values()
                .filter(|it| it.setup.unit.is_some())
                .map(|it| (it.path.clone(), Standing::Root)),
        );

        // What is neither walked nor loaded is not watched either, so it must be forgotten.
        self.survey.detours.retain(|path, _| called.contains(path.as_path()));
        self.survey.folders.retain(|path, folder| folder.walked || drafts.contains_key(path));
        self.survey.settle_standings(&drafts, &mut starts);
        self.set_up(&mut drafts, &starts);
        self.attach_states(&mut drafts);
        self.attach_variables(&mut drafts, stale);
        self.commit(drafts);
        self.report_filter = Arc::new(ReportFilter::new(&self.survey));
        self.bound_data_files();
        self.refresh_data_files(stale);
    }

    /// Reads the directories of the first round, all that they call, and the downloads of those that
    /// are in `starts`. Also returns the called paths, as the calls spell them.
    pub(super) fn read_with_callees(
        &mut self,
        mut round: Vec<Arc<Path>>,
        starts: &BTreeMap<Arc<Path>, Standing>,
        stale: Stale,
        progress: Progress,
    ) -> (Drafts, FxHashSet<Arc<Path>>) {
        let mut meter = Meter { progress, done: AtomicUsize::new(0), total: 0 };
        let (mut drafts, mut called) = (Drafts::default(), FxHashSet::default());
        let has_units = round.iter().any(|it| !self.survey.folder(it).terragrunt_files.is_empty());
        let mut with_units = has_units.then(|| round.clone());
        self.cached_releases.restart(has_units);
        self.unit_inputs.clear();
        self.unit_parts.clear();
        while !round.is_empty() {
            let loaded = self.read_directories(round, stale, &mut meter);
            let (mut paths, mut wanted) =
                (Vec::from_iter(loaded.iter().map(|it| it.path.clone())), Vec::new());
            drafts.extend(paths.iter().cloned().zip(loaded));
            if let Some(folders) = with_units.take() {
                self.unit_parts = self.read_units(&folders, &mut drafts, stale);
                paths = drafts.keys().cloned().collect();
                paths.sort();
            }
            for directory in paths.iter().map(|it| &drafts[it]) {
                wanted.extend(directory.local_calls.iter().cloned());
                if starts.contains_key(&directory.path) {
                    let installs = self.survey.folders[&directory.path].installs.values();
                    wanted.extend(installs.map(|install| install.directory.as_path().into()));
                }
                for install in
                    self.cached_releases.take_from(directory).iter().flat_map(Release::installs)
                {
                    wanted.push(install.directory.as_path().into());
                    self.cached_releases.installs.push(install);
                }
            }
            wanted.retain(|path| !drafts.contains_key(&**path) && called.insert(path.clone()));
            round = wanted.iter().filter_map(|path| self.survey.follow(path)).collect();
            round.retain(|path| !drafts.contains_key(path));
            round.sort();
            round.dedup();
        }
        self.finish_units(&mut drafts);
        (drafts, called)
    }

    /// The survey's starts, and the directories of open files.
    fn starts(&mut self) -> BTreeMap<Arc<Path>, Standing> {
        let mut starts = self.survey.starts.clone();
        let open: Vec<_> = self.open_configuration().map(|open| open.path.clone()).collect();
        for path in open {
            let Some(directory) = path.parent() else { continue };
            let is_own = !self.survey.globals.is_in_cache(directory);
            let standing = self.survey.standing_of_module_with(&path).filter(|_| is_own);
            let known = starts.entry(directory.into()).or_insert(Standing::Library);
            if *known == Standing::Library {
                *known = standing.unwrap_or(Standing::Library);
            }
        }
        starts
    }

    fn read_directories(
        &mut self,
        paths: Vec<Arc<Path>>,
        stale: Stale,
        meter: &mut Meter,
    ) -> Vec<Directory> {
        let names: Vec<Vec<FileName>> = paths.iter().map(|path| self.name_files(path)).collect();
        meter.total += names.iter().map(Vec::len).sum::<usize>();
        let (project, meter, files) = (&self.project, &*meter, &*self.unsaved);
        let load = |name: FileName| {
            let old = project.file_at(&name.path).filter(|old| old.real_path == name.real_path);
            let may_differ =
                stale(&name.path) || stale(&name.real_path) || files.hides(&name.real_path);
            let file = match old {
                Some(old) if !may_differ => old.clone(),
                _ => source_file(name.clone(), files.read(&name.real_path), old),
            };
            (meter.progress)(meter.done.fetch_add(1, Ordering::Relaxed) + 1, meter.total);
            file
        };
        let unset = Arc::default();
        let directory = |(path, names): (Arc<Path>, Vec<FileName>)| {
            Directory::new(path, names.into_par_iter().map(load).collect(), Arc::clone(&unset))
        };
        paths.into_par_iter().zip(names).with_max_len(1).map(directory).collect()
    }

    /// The listed files of a directory, and those that exist only in an editor.
    fn name_files(&mut self, directory: &Path) -> Vec<FileName> {
        let files = &self.survey.folder(directory).files;
        let listed = files.iter().map(|file| (&file.path, file.target.as_deref()));
        let open = (self.open.values())
            .filter(|document| document.path.parent() == Some(directory))
            .filter(|document| !files.iter().any(|file| file.path == document.path))
            .map(|document| (&document.path, Some(&*document.real_path)));
        let mut paths: Vec<_> = listed.chain(open).collect();
        // Ids follow names, not the order of the disk, so that results are the same everywhere.
        paths.sort_unstable_by_key(|(path, _)| path.as_os_str());
        paths.dedup_by_key(|(path, _)| path.as_os_str());
        paths.into_iter().filter_map(|(path, real)| self.project.name_file(path, real)).collect()
    }

    /// Leaves the `Arc` of an unchanged directory alone, which keeps its roots' results.
    fn commit(&mut self, drafts: Drafts) {
        let paths = self.project.directories().map(|directory| directory.path.clone());
        for gone in paths.filter(|path| !drafts.contains_key(path)).collect::<Vec<_>>() {
            self.project.remove_directory(&gone);
        }
        self.project.clear_detours();
        for draft in drafts.into_values() {
            let unchanged = self
                .project
                .directory(&draft.path)
                .is_some_and(|old| old.setup == draft.setup && old.has_files_of(&draft));
            if !unchanged {
                self.project.set_directory(draft);
            }
        }
        self.project.forget_unread_files();
        for (called, target) in &self.survey.detours {
            self.project.set_detour(called.clone(), target.clone());
        }
    }
}

/// `old` itself where nothing has changed.
pub(super) fn source_file(
    name: FileName,
    content: Result<Content, ReadError>,
    old: Option<&Arc<SourceFile>>,
) -> Arc<SourceFile> {
    let new = match (content, old) {
        (Ok(new), Some(old)) if holds(old, &new.text) && old.storage == new.storage => {
            return old.clone();
        }
        (Ok(new), _) => return Arc::new(SourceFile::parse_stored(name, new.text, new.storage)),
        (Err(error), _) => {
            let is_limit = matches!(error, ReadError::TooLarge);
            let kind = if is_limit { ProblemKind::Limit } else { ProblemKind::Unreadable };
            SourceFile::refused(name, kind, format!("this file was left out because it {error}"))
        }
    };
    old.filter(|old| old.text.is_empty() && old.problems == new.problems)
        .cloned()
        .unwrap_or_else(|| Arc::new(new))
}

/// A file that could not be read has an empty text, but is not an empty file.
pub(super) fn holds(file: &SourceFile, text: &str) -> bool {
    file.text == text && (!text.is_empty() || file.problems.is_empty())
}
