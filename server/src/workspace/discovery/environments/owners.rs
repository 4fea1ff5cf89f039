//! Decides which roots take a variable file, by where it lies and by which variables it sets.
//!
//! A file is for the root above it, if that declares most of what it sets. Any other goes to the
//! nearest roots that its path names, that declare most of it, or that require some of it.

use std::collections::BTreeMap;
use std::path::Path;

use hcl_deps_config::model::Kind;
use hcl_deps_config::project::Directory;
use hcl_deps_config::project::tfvars_names::is_for_backend;
use hcl_deps_semantics::wording::counted;
use rustc_hash::{FxHashMap, FxHashSet};

use super::names::{folder, is_common, is_generic, name, stage, stem};

pub(crate) struct VariableFile<'a> {
    pub path: &'a Path,
    /// `None` if it cannot be read.
    pub sets: Option<Vec<&'a str>>,
    /// The nearest module above it is no root.
    pub is_in_module: bool,
    /// It lies beyond the given paths, where other roots may be.
    pub is_nearby: bool,
}

pub(crate) struct Root<'a> {
    pub path: &'a Path,
    declared: FxHashSet<&'a str>,
    /// The required variables that no automatic file sets.
    pub lacking: FxHashSet<&'a str>,
    has_automatic_files: bool,
    has_own_files: bool,
    pub files: Vec<Taken<'a>>,
    /// Not shown to be for it, and not ruled out.
    pub strays: Vec<&'a Path>,
}

#[derive(Clone)]
pub(crate) struct Taken<'a> {
    pub file: &'a VariableFile<'a>,
    pub is_sure: bool,
    /// Such as `lies beside the root and sets 2 of 5 variables`.
    pub evidence: String,
}

impl<'a> VariableFile<'a> {
    pub fn names(&self) -> &[&'a str] {
        self.sets.as_deref().unwrap_or_default()
    }
}

impl<'a> Root<'a> {
    /// `automatic` are the variables that the files which the engine loads by itself set.
    pub fn new(directory: &'a Directory, automatic: &[&str]) -> Self {
        let variables = || directory.items().filter(|item| item.key.kind == Kind::Variable);
        let required = variables().filter(|it| it.is_required_variable()).map(|it| &*it.key.name);
        Self {
            path: &directory.path,
            declared: variables().map(|it| &*it.key.name).collect(),
            lacking: required.filter(|name| !automatic.contains(name)).collect(),
            has_automatic_files: !automatic.is_empty(),
            has_own_files: false,
            files: Vec::new(),
            strays: Vec::new(),
        }
    }

    fn declares(&self, file: &VariableFile) -> usize {
        file.names().iter().filter(|&name| self.declared.contains(name)).count()
    }

    fn declares_most(&self, file: &VariableFile) -> bool {
        2 * self.declares(file) >= file.names().len()
    }

    fn requires(&self, file: &VariableFile) -> usize {
        file.names().iter().filter(|&name| self.lacking.contains(name)).count()
    }

    fn take(&mut self, file: &'a VariableFile, is_sure: bool, place: &str) {
        let sets = match file.sets {
            Some(_) => format!(
                "sets {} of {}",
                self.declares(file),
                counted(self.declared.len(), "variable")
            ),
            None => "cannot be read".to_owned(),
        };
        self.files.push(Taken { file, is_sure, evidence: format!("{place} and {sets}") });
    }
}

/// `roots` are sorted by path.
pub(crate) fn assign<'a>(files: &'a [VariableFile<'a>], roots: &mut [Root<'a>]) {
    let holder = |roots: &[Root], file: &VariableFile| {
        file.path.ancestors().find_map(|at| roots.binary_search_by_key(&at, |it| it.path).ok())
    };
    let by_name = ByName::new(roots);
    let (mut owned, mut others) = (Vec::new(), Vec::new());
    for file in files {
        let holder = holder(roots, file).filter(|_| !file.is_in_module);
        let is_for = |root: &Root| {
            let is_beside = folder(file.path) == root.path;
            let is_used = root.requires(file) > 0 || (is_beside && root.declares(file) > 0);
            !is_for_backend(file.path)
                && (is_beside || !root.declared.is_empty())
                && (root.declares_most(file)
                    || (is_used && by_name.roots_for(roots, root.path, file).is_empty()))
        };
        match holder.filter(|&it| is_for(&roots[it])) {
            Some(index) => {
                let root = &mut roots[index];
                let is_beside = folder(file.path) == root.path;
                root.take(
                    file,
                    true,
                    if is_beside { "lies beside the root" } else { "lies below the root" },
                );
                root.has_own_files = true;
                owned.push((file, root.path));
            }
            None => others.push((file, holder)),
        }
    }
    for (file, owner) in owned {
        let named = by_name.roots_for(roots, owner, file);
        for index in below(roots, owner).skip(1) {
            let (root, is_named) = (&mut roots[index], named.contains(&index));
            if is_named
                || (root.requires(file) > 0 && (!root.has_own_files || is_common(file.path)))
            {
                root.take(file, is_named, "lies near the root");
            }
        }
    }
    // A file that sets nothing that we can read goes where the others of its folder have gone.
    others.sort_by_key(|(file, _)| file.names().is_empty());
    let mut by_folder = FxHashMap::<&Path, Vec<usize>>::default();
    for (file, holder) in others {
        let takers = match file.names() {
            _ if is_for_backend(file.path) => Vec::new(),
            [] => by_folder
                .get(folder(file.path))
                .cloned()
                .unwrap_or_default()
                .into_iter()
                .map(|it| (it, false))
                .collect(),
            _ => nearest_takers(roots, &by_name, file),
        };
        if takers.is_empty() {
            let nearest =
                file.path.ancestors().map(|at| below(roots, at)).find(|it| !it.is_empty());
            let unsure = nearest
                .into_iter()
                .flatten()
                .filter(|_| file.sets.is_none() || is_for_backend(file.path));
            for index in holder.map_or_else(|| Vec::from_iter(unsure), |it| vec![it]) {
                roots[index].strays.push(file.path);
            }
        }
        for &(index, is_sure) in &takers {
            roots[index].take(file, is_sure, "lies near the root");
        }
        by_folder
            .entry(folder(file.path))
            .or_insert_with(|| takers.iter().map(|it| it.0).collect());
    }
}

fn below(roots: &[Root], folder: &Path) -> std::ops::Range<usize> {
    let first = roots.partition_point(|it| it.path < folder);
    first..first + roots[first..].partition_point(|it| it.path.starts_with(folder))
}

/// Each with whether that is sure. Roots that may yet use the file get it as a stray.
fn nearest_takers<'a>(
    roots: &mut [Root<'a>],
    by_name: &ByName,
    file: &VariableFile<'a>,
) -> Vec<(usize, bool)> {
    let mut strays = Vec::new();
    let mut takers = Vec::new();
    for top in file.path.ancestors().skip(1) {
        takers = by_name.roots_for(roots, top, file).into_iter().map(|it| (it, true)).collect();
        if !takers.is_empty() {
            break;
        }
        // A test's values fit many roots by chance, so beyond its folder only a name counts.
        if file.path.strip_prefix(top).is_ok_and(|rest| rest.iter().any(|it| it == "tests")) {
            continue;
        }
        let may_use =
            |&it: &usize| roots[it].declares(file) > 0 && !is_of_other_stage(&roots[it], top, file);
        let near = Vec::from_iter(below(roots, top).filter(may_use));
        takers = by_variables(roots, &near, file);
        if strays.is_empty() {
            strays = near
                .into_iter()
                .filter(|&it| takers.is_empty() || !roots[it].has_own_files)
                .collect();
        }
        if !takers.is_empty() {
            break;
        }
    }
    takers.retain(|_| !file.is_in_module);
    let taken = FxHashSet::from_iter(takers.iter().map(|it| it.0));
    strays.iter().filter(|it| !taken.contains(it)).for_each(|&it| roots[it].strays.push(file.path));
    takers
}

fn by_variables(roots: &[Root], near: &[usize], file: &VariableFile) -> Vec<(usize, bool)> {
    let is_declared = |name: &&&str| near.iter().any(|&it| roots[it].declared.contains(**name));
    let declared = file.names().iter().filter(is_declared).count();
    if 2 * declared < file.names().len() {
        return Vec::new();
    }
    let is_common = is_common(file.path);
    let wants = |root: &Root| {
        let is_supplied = root.has_own_files || root.has_automatic_files;
        (root.requires(file) > 0 && (is_common || !root.has_own_files))
            || (root.declares_most(file) && (is_common || !is_supplied))
    };
    let is_sure = |root: &Root| {
        let is_needed = root.requires(file) == root.lacking.len().max(1);
        let is_own = !file.is_nearby
            || is_generic(name(folder(file.path)))
            || stage(name(folder(file.path))).is_some();
        (root.declares(file) == declared || is_needed) && is_own
    };
    let takers = Vec::from_iter(
        near.iter().filter(|&&it| wants(&roots[it])).map(|&it| (it, is_sure(&roots[it]))),
    );
    match takers.is_empty() {
        true => near
            .iter()
            .filter(|&&it| roots[it].declares_most(file))
            .map(|&it| (it, false))
            .collect(),
        false => takers,
    }
}

/// The names in a file's path below `top`.
fn names_below<'a>(file: &'a VariableFile, top: &Path) -> Vec<&'a str> {
    let folders = folder(file.path).strip_prefix(top).into_iter().flatten();
    folders.filter_map(|it| it.to_str()).chain([stem(file.path)]).collect()
}

/// The roots, by the last folder of their path that is not called `terraform` or the like.
struct ByName<'a>(FxHashMap<&'a str, Vec<usize>>);

fn telling_names(path: &Path) -> impl DoubleEndedIterator<Item = &str> {
    path.iter().filter_map(|it| it.to_str()).filter(|it| !is_generic(it))
}

impl<'a> ByName<'a> {
    fn new(roots: &[Root<'a>]) -> Self {
        let mut all = FxHashMap::<_, Vec<_>>::default();
        for (index, root) in roots.iter().enumerate() {
            telling_names(root.path)
                .next_back()
                .into_iter()
                .for_each(|it| all.entry(it).or_default().push(index));
        }
        Self(all)
    }

    /// Those below `top` that the file's path names best, as `config/prod/app.tfvars` does `prod/app`.
    fn roots_for(&self, roots: &[Root], top: &Path, file: &VariableFile) -> Vec<usize> {
        let (names, near) = (names_below(file, top), below(roots, top));
        let likeness = |root: &Root| {
            let shared = telling_names(root.path.strip_prefix(top).ok()?)
                .filter(|it| names.contains(it))
                .count();
            (shared > 0 && root.declares(file) > 0 && !is_of_other_stage(root, top, file))
                .then_some(shared)
        };
        let named = names.iter().filter_map(|name| self.0.get(name));
        let named = named.flat_map(|all| {
            &all[all.partition_point(|&it| it < near.start)
                ..all.partition_point(|&it| it < near.end)]
        });
        let all = BTreeMap::from_iter(named.filter_map(|&it| Some((it, likeness(&roots[it])?))));
        let best = all.values().copied().max();
        all.into_iter().filter(|it| Some(it.1) == best).map(|it| it.0).collect()
    }
}

/// As `envs/dev` is for `config/prod.tfvars`.
fn is_of_other_stage(root: &Root, top: &Path, file: &VariableFile) -> bool {
    let own = root.path.strip_prefix(top).into_iter().flatten().find_map(|it| stage(it.to_str()?));
    own.is_some_and(|own| {
        names_below(file, top).into_iter().find_map(stage).is_some_and(|it| it != own)
    })
}
