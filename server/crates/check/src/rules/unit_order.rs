//! What is wrong between Terragrunt units: `missing-unit`, and a `dependency-cycle` of them.

use std::path::Path;
use std::sync::Arc;

use hcl_deps_config::project::{Dependency, Project, relative};
use hcl_deps_config::{Code, Severity};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Finding;

/// By the unit that each is about.
pub type UnitFindings = FxHashMap<Arc<Path>, Vec<Finding>>;

pub fn between_units(project: &Project) -> UnitFindings {
    let roots = project.deployed_roots().into_iter();
    let units = Vec::from_iter(roots.filter_map(|it| Some((&it.path, it.setup.unit.as_deref()?))));
    let by_path = FxHashMap::from_iter(units.iter().map(|&(path, unit)| (&**path, unit)));
    let mut all = UnitFindings::default();
    let mut add = |root: &Arc<Path>, dependency: &Dependency, code, message: String, help: &str| {
        let finding =
            Finding::in_file(root.clone(), dependency.path_at, code, Severity::Error, message);
        all.entry(root.clone())
            .or_default()
            .push(Finding { address: dependency.key.to_string(), ..finding }.with_help(help));
    };
    for &(root, unit) in &units {
        for dependency in unit.dependencies.iter().filter(|it| !it.is_on_disk && !it.skips_outputs)
        {
            // A stack that is not on disk may generate any unit within its folder.
            let may_be_there = |path: &Path| {
                by_path.contains_key(path)
                    || path
                        .ancestors()
                        .any(|it| it.ends_with(".terragrunt-stack") && !root.starts_with(it))
            };
            if let Some(path) = dependency.path.as_deref().filter(|it| !may_be_there(it)) {
                let message = format!(
                    "{} is no unit, so Terragrunt refuses to run this one",
                    relative(root, path)
                );
                add(
                    root,
                    dependency,
                    Code::MissingUnit,
                    message,
                    "name a folder that has a terragrunt.hcl",
                );
            }
        }
    }

    // A search in depth, in which an edge to a unit on the way closes a circle.
    let (mut begun, mut on_the_way) = (FxHashSet::default(), FxHashMap::default());
    for &(start, unit) in &units {
        let mut way =
            Vec::from_iter(begun.insert(&**start).then(|| (&**start, unit.dependencies.iter())));
        on_the_way.extend(way.first().map(|it| (it.0, 0)));
        while let Some((path, dependencies)) = way.last_mut() {
            let (path, Some(dependency)) = (*path, dependencies.next()) else {
                way.pop().and_then(|it| on_the_way.remove(it.0));
                continue;
            };
            let Some((&next, unit)) =
                dependency.path.as_deref().and_then(|it| by_path.get_key_value(it))
            else {
                continue;
            };
            if let Some(&first) = on_the_way.get(next) {
                let names = [path].into_iter().chain(way[first..].iter().map(|it| it.0));
                let names = Vec::from_iter(
                    names.map(|it| it.file_name().unwrap_or_default().to_string_lossy()),
                );
                let message =
                    format!("Terragrunt refuses a cycle of units: {}", names.join(" -> "));
                add(
                    &path.into(),
                    dependency,
                    Code::DependencyCycle,
                    message,
                    "remove one of these dependencies",
                );
            } else if begun.insert(next) {
                on_the_way.insert(next, way.len());
                way.push((next, unit.dependencies.iter()));
            }
        }
    }
    all
}
