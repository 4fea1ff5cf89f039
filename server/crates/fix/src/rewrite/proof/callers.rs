//! Finds every caller of a module before its inputs change in a way that callers must follow.
//!
//! The analysis holds every directory of the repository that calls the module; see
//! `docs/cli.md`. Calls in files that the root's engine does not read are found when the
//! fix is verified.

use hcl_deps_check::{Analysis, Root};
use hcl_deps_semantics::evidence::{Substitution, matching_resources};
use hcl_deps_semantics::graph::{Graph, NodeId};
use hcl_deps_syntax::Anchor;
use rustc_hash::FxHashSet;

use super::Proofs;
use crate::edit::{file_name, obstacle};
use crate::rewrite::Site;
use crate::rewrite::site::{instances_of, is_open};
use crate::{Refusal, refuse};

/// So many callers of a module are looked at for one rewrite. With more, it assumes the worst.
pub const MAX_CALLERS: usize = 32;

/// Refuses unless all the callers of a call's module are known, and may be edited.
pub fn check_owned(analysis: &Analysis, graph: &Graph, call: NodeId) -> Result<(), Refusal> {
    let (project, module) = (&analysis.project, graph.address(call));
    let directory = graph.callee(call).and_then(|scope| graph.scope(scope).directory.as_ref().ok());
    let Some(directory) = directory.filter(|_| is_open(graph, call)) else {
        refuse!("the source of {module} may not be edited");
    };
    if let Some(test) = project.tests_of(&directory.path).next() {
        refuse!("the test {} also runs the source of {module}", file_name(&test.path));
    }
    if project.files().any(|file| !file.problems.is_empty()) {
        refuse!("a file with syntax errors may hide other callers of {module}");
    }
    if directory.module.backend().is_some() || directory.setup.has_variable_files {
        refuse!(
            "the source of {module} has a backend or variable files, so it is also deployed alone"
        );
    }
    for root in analysis.roots_reading(directory.module.files.first().map(|it| it.id)) {
        if root.graph.unit().is_some_and(|unit| unit.copies.contains(&directory.path)) {
            refuse!("the unit {} also deploys the source of {module}", file_name(root.path()));
        }
        let scopes = root.graph.scopes().map(|(_, scope)| scope);
        for scope in scopes.filter(|scope| scope.path() == Some(directory.path.as_os_str())) {
            let Some(caller) = scope.call else { refuse!("the source of {module} is also a root") };
            let file = project.file(root.graph.item(caller).at().file);
            if file.path.starts_with(&directory.path) {
                refuse!("{module} is called from its own examples, so it has callers elsewhere");
            }
            if let Some(obstacle) = obstacle(project.directory_of(file.id).setup.access) {
                let name = file_name(&file.path);
                refuse!("{name} also calls the source of {module}, and {obstacle}");
            }
        }
    }
    Ok(())
}

/// The blocks from a wait source down to a lookup, as places in the source.
fn route(graph: &Graph, lookup: NodeId, length: usize) -> Vec<Anchor> {
    graph.with_calls(lookup).take(length).map(|block| graph.item(block).at()).collect()
}

fn own_route(site: Site, lookup: NodeId) -> Vec<Anchor> {
    route(site.graph(), lookup, site.calls_to(lookup).len() + 1)
}

/// Whether a lookup is only ever reached through the wait source.
pub fn is_only_caller(site: Site, lookup: NodeId) -> bool {
    let (graph, own) = (site.graph(), own_route(site, lookup));
    let mut others = instances_of(site.analysis, graph.item(lookup));
    site.calls_to(lookup).into_iter().all(|call| check_owned(site.analysis, graph, call).is_ok())
        && others.all(|(root, node)| route(&root.graph, node, own.len()) == own)
}

/// A substitution for each way in which a lookup is reached, starting with the given one. A proof
/// holds for every caller of the wait source's module, so one serves for each route.
pub fn supplies<'a>(
    site: Site<'a>,
    own: Substitution,
) -> Result<Vec<(Site<'a>, Substitution)>, Refusal> {
    let (graph, lookup) = (site.graph(), own.lookup);
    if site.is_call() && graph.item(lookup).depends_on().is_some() {
        refuse!("{} has a depends_on of its own", graph.address(lookup));
    }
    let check_route = |site: Site, lookup| {
        let calls = site.calls_to(lookup);
        calls.into_iter().try_for_each(|call| check_owned(site.analysis, site.graph(), call))
    };
    let (instances, mut seen) =
        (instances_of(site.analysis, graph.item(lookup)), FxHashSet::default());
    let mut calls = instances.filter(|(root, it)| seen.insert(route(&root.graph, *it, 2)));
    if calls.nth(MAX_CALLERS).is_some() {
        refuse!("more than {MAX_CALLERS} calls would have to supply {}", graph.item(lookup).key);
    }
    check_route(site, lookup)?;
    let (mut routes, mut supplies) = (vec![own_route(site, lookup)], vec![(site, own)]);
    for (root, node) in instances_of(site.analysis, graph.item(lookup)) {
        if routes.iter().any(|known| route(&root.graph, node, known.len()) == *known) {
            continue;
        }
        let Some((other, substitution)) = supply(site.analysis, root, node) else {
            let caller = root.graph.enclosing_calls(node).next().unwrap_or(node);
            let file = site.analysis.project.file(root.graph.item(caller).at().file);
            let (caller, file) = (&root.graph.item(caller).key, file_name(&file.path));
            refuse!("another caller, {caller} in {file}, needs {}", graph.item(lookup).key);
        };
        other.check_whole().and_then(|()| check_route(other, node))?;
        routes.push(own_route(other, node));
        supplies.push((other, substitution));
    }
    Ok(supplies)
}

/// How another caller can supply what a lookup finds, with or without a `depends_on`.
fn supply<'a>(
    analysis: &'a Analysis,
    root: &'a Root,
    lookup: NodeId,
) -> Option<(Site<'a>, Substitution)> {
    let at = |wait_source| Site { analysis, root, wait_source };
    let proven = root.graph.enclosing_calls(lookup).map(at).find_map(|site| {
        let proofs = site.has_depends_on().then(|| Proofs::new(site).ok())??;
        let proof = proofs.all.iter().find(|proof| proof.lookup.node == lookup)?;
        Some((site, proofs.substitution(proof, proof.found.clone()).ok()?))
    });
    proven.or_else(|| {
        let (wait_source, substitution) =
            matching_resources(root, std::iter::once(lookup)).pop()?;
        Some((at(wait_source), substitution)).filter(|(site, _)| site.is_call())
    })
}
