//! The files that a block reads, and those that it writes while it is applied.

use std::path::Path;

use hcl_deps_config::model::file_functions::file_function_calls;
use hcl_deps_config::model::{Expr, Kind, Role};
use hcl_deps_config::project::may_match;
use hcl_deps_knowledge::lists;
use hcl_deps_syntax::ExprKind;

use super::mentions::{Mention, Subject};
use super::scripts;
use crate::evidence::{SymbolicName, Term, Terms, normal_path};
use crate::graph::NodeId;

/// How a block writes a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Writer {
    /// The argument of this name has the path.
    Argument(&'static str),
    /// A `local-exec` provisioner, whose command we can only guess the meaning of.
    Script,
}

pub(super) fn writer_of(type_name: &str, kind: Kind) -> Option<Writer> {
    match (type_name, kind) {
        ("archive_file", Kind::Resource | Kind::Data) => Some(Writer::Argument("output_path")),
        ("local_file" | "local_sensitive_file", Kind::Resource) => {
            Some(Writer::Argument("filename"))
        }
        ("null_resource" | "terraform_data", Kind::Resource) => Some(Writer::Script),
        _ => None,
    }
}

fn path(terms: &Terms, value: &Term) -> Vec<SymbolicName> {
    let path = terms.symbolic(&normal_path(value));
    let path = path.trim_end_matches('/');
    Vec::from_iter((!matches!(path, "" | ".")).then(|| path.to_owned()))
}

pub(super) fn mentions(terms: &Terms, node: NodeId) -> Vec<Mention> {
    let item = terms.graph.item(node);
    let mention = |expr, subject, name: &str| {
        Mention::new(terms, (node, expr), (subject, name), |value| path(terms, value))
    };
    let arguments = match (item.key.type_name.as_str(), item.key.kind) {
        ("local_file" | "local_sensitive_file", Kind::Data) => vec!["filename"],
        (own, _) => Vec::from_iter(
            lists::FILE_ARGUMENTS.iter().filter_map(|it| it.strip_prefix(own)?.strip_prefix('.')),
        ),
    };
    let mut found = Vec::from_iter(arguments.iter().filter_map(|&name| {
        let subject = Subject::File { is_folder: name == "source_dir" };
        Some(mention(item.body().value(name)?, subject, name))
    }));
    let calls = if item.reads_files { file_function_calls(item.body()) } else { Vec::new() };
    for one in calls {
        let Some(path) = one.call.arguments.first() else { continue };
        let subject = Subject::FunctionInput {
            is_folder: one.call.name == "fileset",
            is_guarded: one.is_guarded,
            is_in_provisioner: one.is_in_provisioner,
            is_constant: is_constant(terms, node, path),
        };
        found.push(Mention { at: one.expr.at, ..mention(path, subject, &one.call.name) });
    }
    found
}

/// While it validates, the engine knows no variable and no attribute of a resource.
fn is_constant(terms: &Terms, node: NodeId, path: &Expr) -> bool {
    let within_module = Terms::new(terms.graph, terms.graph.scope_of(node));
    matches!(within_module.of(node, path), Term::Text(_)) && within_module.take_visits().is_empty()
}

/// The paths that a block writes, over all its instances.
pub(super) fn written_by(terms: &Terms, node: NodeId) -> Vec<SymbolicName> {
    let key = &terms.graph.item(node).key;
    let Some(writer) = writer_of(&key.type_name, key.kind) else { return Vec::new() };
    match writer {
        Writer::Argument(name) => {
            terms.values(node, name).iter().flat_map(|value| path(terms, value)).collect()
        }
        Writer::Script => {
            let outputs = scripts::outputs(terms, node).into_iter();
            outputs.flat_map(|output| path(terms, &Term::Text(output))).collect()
        }
    }
}

/// The scripts in a block's `depends_on`, if it reads a package. A command such as `make` does not
/// say what it writes.
pub(super) fn likely_builders(terms: &Terms, user: NodeId, mention: &Mention) -> Vec<NodeId> {
    let reads_package = matches!(mention.subject, Subject::FunctionInput { .. })
        && mention.names.all().any(|path| scripts::is_package(path));
    let entries =
        terms.graph.references(user).filter(|(it, _)| reads_package && it.role == Role::DependsOn);
    let is_script = |&it: &NodeId| scripts::local_scripts(terms, it).next().is_some();
    entries.filter_map(|(_, target)| target).filter(is_script).collect()
}

/// Whether a block that reads a folder takes in what `creator` writes there.
pub(super) fn takes_in(terms: &Terms, user: NodeId, mention: &Mention, creator: NodeId) -> bool {
    let (item, made) = (terms.graph.item(user), terms.graph.item(creator));
    terms.note_whole(user);
    let Some(ExprKind::Call(call)) =
        item.expression_at(mention.at).map(|it| &it.kind).filter(|_| mention.argument == "fileset")
    else {
        // Two calls of one module may pack a folder that holds their archive.
        return item.meta("excludes").is_none() && item.at() != made.at();
    };
    let Some(Term::Text(pattern)) = call.arguments.get(1).map(|it| terms.of(user, it)) else {
        return false;
    };
    written_by(terms, creator).iter().any(|path| {
        let folders = mention.names.all();
        let below = folders.filter_map(|folder| path.strip_prefix(folder)?.strip_prefix('/'));
        let is_as_deep = |rest: &&str| {
            pattern.contains("**") || rest.matches('/').count() == pattern.matches('/').count()
        };
        below.filter(is_as_deep).any(|rest| may_match(Path::new(&pattern), Path::new(rest)))
    })
}
