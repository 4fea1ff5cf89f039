//! Checks that a fix leaves every module in agreement with all that names its parts: its own files
//! and its callers as either engine reads them, and the test files.
//!
//! This works on directories and not on graphs, since a graph knows only one engine's files.

use std::sync::Arc;

use hcl_deps_config::Engine;
use hcl_deps_config::model::{Item, Key, Kind, Module};
use hcl_deps_config::project::{Directory, Project};
use hcl_deps_semantics::graph::{Graph, NodeId};
use rustc_hash::FxHashSet;

use super::comparison::Comparison;
use super::edit::file_name;
use super::scoping::misread_names;
use super::whole_module::calls_with_new_outputs;
use super::{Refusal, refuse};

pub(super) fn check_names(before: &Project, after: &Project) -> Result<(), Refusal> {
    let is_edited = |directory: &Arc<Directory>| {
        before.directory(&directory.path).is_some_and(|old| !Arc::ptr_eq(old, directory))
    };
    let calls_edited = |directory: &Directory| {
        directory.local_calls.iter().filter_map(|path| after.directory(path)).any(is_edited)
    };
    for new in after.directories().filter(|each| is_edited(each) || calls_edited(each)) {
        let Some(old) = before.directory(&new.path) else { continue };
        for engine in [Engine::Terraform, Engine::Tofu] {
            let mut faults = disagreements(after, new, engine);
            faults.extend(misread_names(old.module(engine), new.module(engine)));
            let known =
                if faults.is_empty() { Vec::new() } else { disagreements(before, old, engine) };
            if let Some(fault) = faults.iter().find(|fault| !known.contains(fault)) {
                let name = new.path.file_name().unwrap_or_default().display();
                refuse!("{fault} in {name}, as {engine} reads that directory");
            }
        }
    }
    Ok(())
}

/// Each as the start of a clause.
fn disagreements(project: &Project, directory: &Directory, engine: Engine) -> Vec<String> {
    let module = directory.module(engine);
    let callee = |call: &Item| {
        let called = project.called_by(&directory.path, call)?;
        Some(called.module(engine)).filter(|module| !module.files.is_empty())
    };
    let (mut faults, mut seen) = (Vec::new(), FxHashSet::default());
    for reference in module.items.iter().flat_map(|item| &item.references) {
        let lacks_output = |call: &Item| {
            let output =
                reference.attribute.as_ref().map(|name| Key::named(Kind::Output, name.clone()));
            callee(call).zip(output).is_some_and(|(called, output)| called.find(&output).is_none())
        };
        if seen.insert((&reference.target, &reference.attribute))
            && module.get(&reference.target).is_none_or(lacks_output)
        {
            faults.push(format!("{} would be undeclared", reference.target_with_output()));
        }
    }
    for (call, called) in module.items.iter().filter_map(|item| Some((item, callee(item)?))) {
        let fault = |name| format!("{} would disagree with its module on {name}", call.key);
        faults.extend(mismatched_inputs(call, called).map(fault));
    }
    faults
}

/// Inputs that a call sets and its module lacks, or that the module requires and the call lacks.
fn mismatched_inputs<'a>(call: &'a Item, module: &'a Module) -> impl Iterator<Item = &'a str> {
    let declared = |name: &str| module.find(&Key::named(Kind::Variable, name)).is_some();
    let set = call.body().attributes.iter().map(|input| input.name.as_str());
    let unknown = set.filter(move |name| !call.is_meta(name) && !declared(name));
    let variables = module.items.iter().filter(|item| item.key.kind == Kind::Variable);
    let required = variables.filter(|variable| variable.meta("default").is_none());
    unknown.chain(required.map(|v| v.key.name.as_str()).filter(|name| call.meta(name).is_none()))
}

/// A test can assert on or override any block below the module that it runs. Its text is searched
/// for the names of those that a fix deletes or gives another shape.
pub(super) fn check_tests(project: &Project, comparison: &Comparison) -> Result<(), Refusal> {
    let Comparison { old, new, .. } = *comparison;
    let is_reshaped = |&node: &NodeId| match comparison.successor(node) {
        Some(same) => {
            old.kind(node) == Kind::Call && old.head(node).repeats != new.head(same).repeats
        }
        None => true,
    };
    let reshaped = old.nodes().filter(is_reshaped).map(|node| (node, ""));
    // Naming one output of a module is safe from a new one.
    let extended = calls_with_new_outputs(comparison).into_iter().map(|call| (call, ".["));
    for (node, harmless_before) in reshaped.chain(extended) {
        let name = old.item(node).key.to_string();
        let is_named = |text: &str| {
            text.match_indices(&name).any(|(at, _)| {
                let goes_on = |c: char| {
                    c.is_alphanumeric() || "_-".contains(c) || harmless_before.contains(c)
                };
                !text[at + name.len()..].starts_with(goes_on)
            })
        };
        if let Some(test) = tests_above(project, old, node).find(|test| is_named(&test.text)) {
            refuse!("the test {} names {name}, which would change", file_name(&test.path));
        }
    }
    Ok(())
}

fn tests_above<'a>(
    project: &'a Project,
    graph: &'a Graph,
    node: NodeId,
) -> impl Iterator<Item = &'a hcl_deps_config::project::TestFile> {
    let scopes = graph.with_calls(node).map(|each| graph.scope(graph.scope_of(each)));
    scopes.filter_map(|scope| scope.directory.as_ref().ok()).flat_map(|d| project.tests_of(&d.path))
}
