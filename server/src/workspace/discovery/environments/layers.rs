//! Makes environments of the variable files of one root.
//!
//! ```text
//! env/common.tfvars                          a layer, under all below its folder
//! env/dev.tfvars                             dev
//! env/prod/app.tfvars, env/prod/db.tfvars    prod, since the two share no variable
//! ```

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use hcl_deps_config::project::tfvars_names::is_automatic;
use hcl_deps_config::project::{Environment, VariableSource, relative};
use hcl_deps_knowledge::lists;
use rustc_hash::{FxHashMap, FxHashSet};

use super::names::{folder, is_common, is_generic, name, stage, stem, words};
use super::owners::{Root, Taken};

const DEFAULT: &str = "default";

type Sources = Vec<Arc<VariableSource>>;

/// The files that are an environment's own.
struct Group<'a> {
    files: Vec<&'a Taken<'a>>,
    /// That they are passed together.
    is_sure: bool,
}

pub(crate) fn environments(
    root: &Root,
    automatic: &Sources,
    source: &mut dyn FnMut(&Path) -> Arc<VariableSource>,
) -> Vec<Environment> {
    let (mut layers, mut own): (Vec<_>, Vec<_>) =
        root.files.iter().partition(|it| is_common(it.file.path));
    layers.extend(take_other_layers(root, &mut own));
    layers.sort_by_key(|it| (folder(it.file.path).iter().count(), it.file.path));
    // Each folder may have a file of a common name, and no other.
    if own.is_empty() && layers.iter().any(|it| stage(name(folder(it.file.path))).is_some()) {
        own = layers.extract_if(.., |it| stage(name(folder(it.file.path))).is_some()).collect();
    }
    let mut groups = grouped(own);
    let mut names = names_of(&groups, root.path).into_iter().map(Some).collect::<Vec<_>>();
    if groups.is_empty() && !layers.is_empty() {
        groups.push(Group { files: Vec::new(), is_sure: true });
        names.push(None);
    }
    let is_in = |group: &Group, top: &Path| {
        group.files.first().is_none_or(|it| it.file.path.starts_with(top))
    };
    let scope = |layer: &Taken<'_>| {
        layer
            .file
            .path
            .ancestors()
            .skip(1)
            .find(|at| groups.iter().any(|it| is_in(it, at)))
            .map(Path::to_owned)
    };
    let scopes = Vec::from_iter(layers.iter().map(|layer| scope(layer).unwrap_or_default()));
    let mut suppliers = FxHashMap::<&str, &Taken>::default();
    for &taken in groups.iter().flat_map(|it| &it.files) {
        suppliers.extend(
            taken
                .file
                .names()
                .iter()
                .filter(|&it| root.lacking.contains(it))
                .map(|&it| (it, taken)),
        );
    }

    let environment = |(group, name): (&Group, Option<String>)| {
        let under = layers.iter().zip(&scopes).filter(|(_, scope)| is_in(group, scope));
        let under = under.map(|(&layer, _)| (layer, false));
        let files = Vec::from_iter(
            under.chain(group.files.iter().map(|&it| (it, it.is_sure && group.is_sure))),
        );
        // It cannot be planned as it is, so the file that has what it lacks may be passed too.
        let is_set = |name: &&str| files.iter().any(|it| it.0.file.names().contains(name));
        let wanted = BTreeSet::from_iter(
            suppliers.iter().filter(|it| !is_set(it.0)).map(|(_, it)| it.file.path),
        );
        let (mut sources, mut sure) = (automatic.clone(), automatic.clone());
        sure.extend(wanted.iter().map(|path| Arc::new(source(path).withheld())));
        for &(taken, is_sure) in &files {
            let own = source(taken.file.path);
            sure.push(if is_sure { own.clone() } else { own.withheld().into() });
            sources.push(own);
        }
        let evidence = files.last().map(|it| format!("the file {}", it.0.evidence));
        let sure_sources = (!wanted.is_empty() || files.iter().any(|it| !it.1)).then_some(sure);
        Environment { name, sources, is_complete: false, evidence, sure_sources }
    };
    let mut all = Vec::from_iter(groups.iter().zip(names).map(environment));
    all.sort_by(|a, b| a.name.cmp(&b.name));
    all.extend(without_flags(root, automatic, &all));
    all
}

/// Those that no name gives away: a file that has what the others require, or lies above them all.
fn take_other_layers<'a>(root: &Root, own: &mut Vec<&'a Taken<'a>>) -> Vec<&'a Taken<'a>> {
    let mut setters = FxHashMap::<&str, usize>::default();
    own.iter()
        .flat_map(|it| it.file.names())
        .for_each(|&name| *setters.entry(name).or_default() += 1);
    let (all, is_shared) = (own.clone(), setters.values().any(|&count| count > 1));
    let is_layer = |taken: &mut &Taken| {
        let (path, names) = (taken.file.path, taken.file.names());
        let mut others = all.iter().map(|it| it.file.path).filter(|&other| other != path);
        let is_lower =
            |other: &Path| folder(other) != folder(path) && other.starts_with(folder(path));
        let is_required = names.iter().any(|it| root.lacking.contains(it));
        match stem(path) {
            own if stage(own).is_some() || all.len() < 2 => false,
            own if is_generic(own) => others.any(|it| {
                is_lower(it) || (folder(it) == folder(path) && stage(stem(it)).is_some())
            }),
            _ => {
                others.all(is_lower)
                    || (is_shared && is_required && names.iter().all(|it| setters[it] == 1))
            }
        }
    };
    own.extract_if(.., is_layer).collect()
}

fn are_disjoint(files: &[&Taken]) -> bool {
    let mut seen = FxHashSet::default();
    files.iter().all(|it| {
        !it.file.names().is_empty() && it.file.names().iter().all(|name| seen.insert(name))
    })
}

fn grouped<'a>(own: Vec<&'a Taken<'a>>) -> Vec<Group<'a>> {
    let (mut by_folder, mut by_stem) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
    own.into_iter().for_each(|it| by_folder.entry(folder(it.file.path)).or_default().push(it));
    let mut groups = Vec::new();
    for (path, files) in by_folder {
        let are_automatic = files.iter().all(|it| is_automatic(it.file.path));
        let is_part =
            |it: &&Taken| stage(stem(it.file.path)).is_none() || stem(it.file.path) == name(path);
        if are_automatic || (files.len() > 1 && files.iter().all(is_part) && are_disjoint(&files)) {
            groups.push(Group { files, is_sure: are_automatic || stage(name(path)).is_some() });
            continue;
        }
        // `prod.secrets.tfvars` and `secrets/prod.tfvars` go with `prod.tfvars`.
        for file in files {
            let telling =
                words(stem(file.file.path)).filter(|it| !lists::COMMON_WORDS.contains(it));
            by_stem.entry(Vec::from_iter(telling)).or_default().push(file);
        }
    }
    for (stem, mut files) in by_stem {
        if files.len() > 1 && !stem.iter().all(|it| is_generic(it)) && are_disjoint(&files) {
            files.sort_by_key(|it| it.file.path.as_os_str().len());
            groups.push(Group { files, is_sure: false });
        } else {
            groups.extend(files.into_iter().map(|it| Group { files: vec![it], is_sure: true }));
        }
    }
    groups
}

/// The stem of the file or the name of its folder, after as many folders as tell it apart.
fn names_of(groups: &[Group], root: &Path) -> Vec<String> {
    let first = |group: &Group<'_>| group.files[0].file.path.to_owned();
    let has_one_stem =
        groups.len() > 1 && groups.iter().all(|it| stem(&first(it)) == stem(&first(&groups[0])));
    let parts = |group: &Group| {
        let path = first(group);
        let (own, outer) = (stem(&path), name(folder(&path)));
        let is_whole_folder = group.files.len() > 1
            && group.files.iter().all(|it| {
                folder(it.file.path) == folder(&path) && !stem(it.file.path).contains(own)
                    || it.file.path == path
            });
        let tells_nothing = own == outer
            || is_whole_folder
            || is_generic(own)
            || (has_one_stem && stage(own).is_none());
        let uses_stem =
            !tells_nothing || (!has_one_stem && (folder(&path) == root || is_generic(outer)));
        let mut parts = Vec::from_iter(uses_stem.then(|| own.to_owned()));
        parts.extend(folder(&path).ancestors().map(|it| name(it).to_owned()));
        let has_folder = has_one_stem
            || (stage(own).is_none() && stage(outer).is_some() && folder(&path) != root);
        (parts, 1 + usize::from(uses_stem && has_folder))
    };
    let mut all = Vec::from_iter(groups.iter().map(parts));
    loop {
        let spelt = |(parts, count): &(Vec<String>, usize)| {
            Vec::from_iter(parts.iter().take(*count).rev().map(String::as_str)).join("/")
        };
        let names = Vec::from_iter(all.iter().map(spelt));
        let mut uses = FxHashMap::<&str, usize>::default();
        names.iter().for_each(|name| *uses.entry(name).or_default() += 1);
        let mut alike =
            all.iter_mut().zip(&names).filter(|(_, name)| uses[name.as_str()] > 1).peekable();
        if alike.peek().is_none() {
            return names;
        }
        let alike = Vec::from_iter(alike.map(|it| it.0));
        if alike.iter().any(|it| it.1 >= it.0.len()) {
            // Only their endings differ, as in `a.tfvars` and `a.tfvars.json`.
            let full = |it: &Group| relative(root, &first(it));
            return groups.iter().map(full).collect();
        }
        alike.into_iter().for_each(|it| it.1 += 1);
    }
}

/// A root that needs no flag may be deployed without one too. The signs are that it has a single
/// other environment, or an automatic value that all the others override.
fn without_flags(root: &Root, automatic: &Sources, found: &[Environment]) -> Option<Environment> {
    let is_overridden = |name: &&str| {
        found
            .iter()
            .all(|it| it.sources[automatic.len()..].iter().any(|own| own.given(name).is_some()))
    };
    let mut values = automatic.iter().filter_map(|it| it.names()).flatten();
    let is_named = |it: &Environment| it.name.as_ref().is_some_and(|name| name != DEFAULT);
    let is_likely = found.len() == 1 || values.any(|it| is_overridden(&it));
    (is_likely && !found.is_empty() && root.lacking.is_empty() && found.iter().all(is_named)).then(
        || Environment {
            name: Some(DEFAULT.to_owned()),
            sources: automatic.clone(),
            is_complete: false,
            evidence: Some("the root can be planned without a flag".to_owned()),
            sure_sources: Some(
                [automatic.clone(), vec![VariableSource::unreadable("--var-file").into()]].concat(),
            ),
        },
    )
}
