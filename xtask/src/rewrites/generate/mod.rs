//! Makes one case from a seed. The plainest has this outline, and each part of it varies:
//!
//! ```hcl
//! module "network" {                  # upstream: makes a file, and has an unrelated sibling
//!   name     = var.name
//!   revision = var.revision
//! }
//! module "service" {                  # downstream: looks the file up, and uses its content
//!   network_name = var.name
//!   depends_on   = [module.network]
//! }
//! ```

mod creators;
mod downstream;
mod draft;
mod hcl;
mod lookups;
mod names;
mod onlookers;
mod shape;
mod upstream;
mod variables;

use hcl_deps_config::Engine;

use super::case::{Case, Files, data_folder};
use crate::differential::Dice;
use draft::{Draft, OLD_NAME, VENDOR, through_call};
pub use hcl::Block;
use hcl::Module;
use shape::{Creator, Shape};
use variables::Values;

/// Only Terraform has actions, so its case may have more than OpenTofu's.
pub fn case(seed: u64, engine: Engine) -> Case {
    let dice = &Dice::new(seed);
    let shape = &Shape::new(dice);
    let is_nested = dice.chance(12);
    let mut draft = Draft {
        dice,
        shape,
        data_folder: data_folder(seed),
        main: Module::new(if is_nested { "modules/stack" } else { "" }),
        children: Vec::new(),
        protected: Vec::new(),
        reads_old_files: false,
        has_actions: engine == Engine::Terraform,
    };
    let upstream = upstream::add(&mut draft);
    let downstream = downstream::add(&mut draft, &upstream);
    onlookers::add(&mut draft, &upstream, &downstream);

    let mut files = existing_files(&draft);
    let mut first_targets = if downstream.feeds_instances { upstream.targets } else { Vec::new() };
    let Draft { main: mut root, mut children, mut protected, .. } = draft;
    if is_nested {
        let stack = std::mem::replace(&mut root, Module::new(""));
        let call = root.add(root.call("stack", &stack, []));
        protected = through_call(&call, &protected);
        first_targets.iter_mut().for_each(|target| *target = format!("{call}.{target}"));
        children.push(stack);
    }

    let Values { initial, changed, renamed } = variables::values(dice, shape, &root);
    let declare = |name: &str| variables::declare(shape, name);
    let with_default = |name: &str| variables::with_default(dice, declare(name), &initial[name]);
    let is_split = dice.chance(50);
    files.extend(root.files(with_default, is_split));
    files.extend(children.iter().flat_map(|module| module.files(declare, is_split)));
    let shared = children.iter().find(|it| it.folder == "modules/service" && dice.chance(15));
    files.extend(shared.map(|module| other_user(dice, module)));
    let fixed_interfaces = Vec::from_iter(shared.map(|module| module.folder.clone()));
    let folders = children.into_iter().map(|module| module.folder);
    let read_only = folders.filter(|folder| folder.starts_with(VENDOR)).collect();
    Case {
        seed,
        files,
        initial,
        changed,
        renamed,
        protected,
        first_targets,
        read_only,
        fixed_interfaces,
    }
}

/// A file by which a module has a user that no call in the root shows.
fn other_user(dice: &Dice, module: &Module) -> (String, String) {
    let source = format!("  source = \"../../{}\"\n}}\n", module.folder);
    dice.pick(&[
        (".ci/smoke/main.tf".to_owned(), format!("module \"smoke\" {{\n{source}")),
        ("live/service/terragrunt.hcl".to_owned(), format!("terraform {{\n{source}")),
        (format!("{}/terraform.tfvars", module.folder), "label = \"alone\"\n".to_owned()),
    ])
}

/// The files that are there before the first apply, for every name that a step may use.
fn existing_files(draft: &Draft) -> Files {
    let Draft { shape, data_folder, .. } = draft;
    let unmade = if shape.creator == Creator::Nobody { &shape.names.pool()[..] } else { &[] };
    let mut files = Files::new();
    for name in unmade.iter().chain(draft.reads_old_files.then_some(&OLD_NAME)) {
        let (content, companion) = (format!("{name},old"), format!("{data_folder}/{name}.meta"));
        let main = if shape.is_chained() { &companion } else { &content };
        files.insert(format!("{data_folder}/{name}.txt"), main.clone());
        files.extend(shape.has_companion().then_some((companion, content)));
    }
    files
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use hcl_deps_config::Code;

    use super::*;
    use crate::differential::load;
    use crate::rewrites::case::write_files;

    fn case(seed: u64) -> Case {
        super::case(seed, Engine::Terraform)
    }

    #[test]
    fn a_seed_always_gives_the_same_case() {
        assert!((0..100).all(|seed| case(seed) == case(seed)));
    }

    #[test]
    fn seeds_give_different_configurations() {
        let text = |seed| format!("{:?}", case(seed).files).replace(&data_folder(seed), "");
        assert!((0..300).map(text).collect::<BTreeSet<_>>().len() > 295);
    }

    #[test]
    fn every_case_has_a_change_and_something_to_protect() {
        for case in (0..1000).map(case) {
            assert_ne!(case.initial, case.changed, "seed {}", case.seed);
            assert!(!case.protected.is_empty(), "seed {}", case.seed);
            assert!(case.protected.iter().all(|one| !one.behind.is_empty()), "seed {}", case.seed);
        }
    }

    #[test]
    fn every_case_parses_and_declares_what_it_protects() {
        for case in (0..100).map(case) {
            let mut code = case.files.iter().filter(|(path, _)| path.ends_with(".tf"));
            assert!(code.all(|(_, text)| hcl_deps_syntax::bare_parse(text)), "seed {}", case.seed);
            let folder = tempfile::tempdir().unwrap();
            write_files(folder.path(), &case.files).unwrap();
            let analysis = load(folder.path(), Engine::Terraform);
            let root = analysis.roots.iter().next().unwrap();
            let declared: BTreeSet<_> = root.graph.nodes().map(|n| root.graph.address(n)).collect();
            assert!(case.protected.iter().all(|one| declared.contains(&one.resource)));
            assert!(root.findings.iter().all(|finding| finding.code != Code::DependencyCycle));
        }
    }
}
