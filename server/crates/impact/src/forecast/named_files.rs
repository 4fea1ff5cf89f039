//! Finds the changed files that a configuration names, for those whose text no expression gives us.
//!
//! ```hcl
//! source_dir  = "${path.module}/src"               # the provider reads all that is below it
//! source_file = "handler.py"
//! for_each    = fileset(path.module, "rules/*.yml")
//! hash        = filemd5(var.package)                # any file of the root, unless the value is known
//! ```

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use hcl_deps_config::model::{DEPENDENCY, Expr, Kind};
use hcl_deps_config::project::{Given, joined, may_match};
use hcl_deps_knowledge::lists;
use hcl_deps_semantics::graph::{Graph, NodeId, ScopeId};
use hcl_deps_semantics::sources::definition;
use hcl_deps_syntax::{Anchor, ExprKind};

use rustc_hash::FxHashSet;

use super::changed_file::ChangedFile;
use super::written;

/// Stands for an interpolation, as it does for any text in a pattern of `fileset`.
const WILDCARD: &str = "*";
/// How many locals and variables a path is followed through.
const MAX_STEPS: usize = 4;

/// A changed file, and the place that names it or a folder above it.
pub(super) struct NamedFile<'a> {
    pub file: &'a ChangedFile,
    pub node: NodeId,
    pub at: Anchor,
    /// The text does not tell where the path starts, though the values may.
    pub is_vague: bool,
    /// The text has no wildcard.
    pub is_exact: bool,
    /// The provider is given the path, and no function.
    pub is_argument: bool,
    /// A function reads that one file. `fileset` only hands names on, to whatever may read them.
    pub is_read: bool,
}

/// How sure it is that an expression is a path.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Use {
    Any,
    /// The name of its argument says so.
    Likely,
    Path,
    /// A pattern of `fileset`.
    Listed,
    /// A function reads it.
    Read,
}

struct Search<'a, 'g> {
    graph: &'g Graph,
    changed: &'g [&'a ChangedFile],
    found: Vec<NamedFile<'a>>,
}

pub(super) fn named_files<'a>(graph: &Graph, changed: &[&'a ChangedFile]) -> Vec<NamedFile<'a>> {
    let mut search = Search { graph, changed, found: Vec::new() };
    let blocks = graph
        .nodes()
        .filter(|&node| graph.declared(node) == node && graph.type_name(node) != DEPENDENCY);
    for node in blocks.take_while(|_| !changed.is_empty()) {
        let item = graph.item(node);
        for one in written::argument(item, "")
            .into_iter()
            .filter(|it| !["description", "output_path"].contains(&&*it.path))
        {
            let is_file = lists::FILE_ARGUMENTS
                .iter()
                .any(|it| it.split_once('.') == Some((&item.key.type_name, &one.path)));
            search.visit(
                node,
                one.value,
                if is_file { Use::Path } else { use_of(&one.path) },
                None,
            );
        }
        for one in item.meta("default").into_iter().chain(item.switch()) {
            search.visit(node, &one.value, use_of(&item.key.name), None);
        }
        for deployment in graph.deployments.iter().filter(|_| graph.is_input(node)) {
            if let Some((_, Given::Expression(value))) = deployment.given(&item.key.name) {
                search.visit(node, &value.anchored(), use_of(&item.key.name), Some(item.header()));
            }
        }
    }
    // A file that one place surely names needs no other that may.
    let named =
        FxHashSet::from_iter(search.found.iter().filter(|it| !it.is_vague).map(|it| &it.file.path));
    search.found.retain(|it| !it.is_vague || !named.contains(&it.file.path));
    search.found
}

fn use_of(name: &str) -> Use {
    let last = name.rsplit(['_', '.']).next().unwrap_or(name).trim_end_matches('s');
    if lists::PATH_WORDS.contains(&last) { Use::Likely } else { Use::Any }
}

impl Search<'_, '_> {
    /// `place` stands in for the places of an expression that is in no configuration file.
    fn visit(&mut self, node: NodeId, expr: &Expr, usage: Use, place: Option<Anchor>) {
        let (scope, at) = (self.graph.scope_of(node), place.unwrap_or(expr.at));
        match &expr.kind {
            ExprKind::Call(call) if call.name == "fileset" => {
                let parts = Vec::from_iter(
                    call.arguments.iter().map(|it| self.spelt(scope, it, MAX_STEPS)),
                );
                return self.add(node, at, &parts.join("/"), Use::Listed);
            }
            ExprKind::Call(call) if call.name.contains("file") => {
                let first =
                    if hcl_deps_eval::is_file_function(&call.name) { Use::Read } else { Use::Path };
                for (index, argument) in call.arguments.iter().enumerate() {
                    self.visit(node, argument, if index == 0 { first } else { Use::Any }, place);
                }
                return;
            }
            // These only spell a path otherwise.
            ExprKind::Call(call) if matches!(&*call.name, "abspath" | "basename" | "dirname") => {
                let usage = if call.name == "abspath" { usage } else { Use::Any };
                return call.arguments.iter().for_each(|it| self.visit(node, it, usage, place));
            }
            ExprKind::Object(items) => {
                let usage_of = |key: &Expr| key.as_text().map_or(Use::Any, |it| use_of(it));
                return items
                    .iter()
                    .for_each(|(key, value)| self.visit(node, value, usage_of(key), place));
            }
            ExprKind::Tuple(parts) => {
                return parts.iter().for_each(|it| self.visit(node, it, usage, place));
            }
            ExprKind::Conditional(parts) => {
                return parts
                    .iter()
                    .zip([Use::Any, usage, usage])
                    .for_each(|(it, usage)| self.visit(node, it, usage, place));
            }
            // A folder that is only the start of longer paths counts where those are written.
            ExprKind::Traversal(..)
                if usage == Use::Any || self.graph.kind(node) == Kind::Local => {}
            _ => {
                let is_in_module = expr
                    .any(&|it| matches!(&it.kind, ExprKind::Traversal(root, _) if root == "path"));
                let text = self.spelt(scope, expr, if usage == Use::Any { 0 } else { MAX_STEPS });
                self.add(
                    node,
                    at,
                    &text,
                    if is_in_module && text != WILDCARD { usage.max(Use::Path) } else { usage },
                );
            }
        }
        if !matches!(expr.kind, ExprKind::Template(_))
            || expr.any(&|it| matches!(it.kind, ExprKind::Call(_)))
        {
            expr.for_each_child(&mut |it| {
                if it.as_text().is_none() || !matches!(expr.kind, ExprKind::Template(_)) {
                    self.visit(node, it, Use::Any, place);
                }
            });
        }
    }

    /// The path that an expression spells, from the root.
    fn spelt(&self, scope: ScopeId, expr: &Expr, steps: usize) -> String {
        let part = |it: &Expr| self.spelt(scope, it, steps);
        let text = match &expr.kind {
            ExprKind::Text(text) => Some(text.to_string()),
            ExprKind::Template(parts) => Some(parts.iter().map(part).collect()),
            ExprKind::Traversal(root, names) if root == "path" => {
                let name = names.first().and_then(|it| it.attribute());
                name.and_then(|name| {
                    self.graph.path_named(scope, if name == "cwd" { "root" } else { name })
                })
            }
            ExprKind::Traversal(..) => (self.graph.named(scope, expr))
                .filter(|(node, rest)| steps > 0 && rest.is_empty() && !self.graph.is_input(*node))
                .and_then(|(node, _)| definition(self.graph, node))
                .map(|(writer, it)| self.spelt(self.graph.scope_of(writer), &it.value, steps - 1)),
            ExprKind::Call(call) => match (call.name.as_str(), &*call.arguments) {
                ("abspath", [path]) => Some(part(path)),
                ("join", [separator, list]) if !list.elements().is_empty() => {
                    Some(Vec::from_iter(list.elements().iter().map(part)).join(&part(separator)))
                }
                ("format", [format, rest @ ..]) => Some(
                    rest.iter()
                        .fold(part(format), |text, it| text.replacen("%s", &part(it), 1))
                        .replace("%d", WILDCARD),
                ),
                _ => None,
            },
            _ => None,
        };
        text.unwrap_or_else(|| WILDCARD.to_owned())
    }

    fn add(&mut self, node: NodeId, at: Anchor, text: &str, usage: Use) {
        let graph = self.graph;
        let copies = graph.unit().into_iter().flat_map(|unit| &unit.copies);
        for base in copies.chain([&graph.root.path]) {
            self.add_from(base, node, at, text, usage);
        }
    }

    fn add_from(&mut self, base: &Path, node: NodeId, at: Anchor, text: &str, usage: Use) {
        let graph = self.graph;
        // Terragrunt's functions give absolute paths into the repository.
        let is_ours =
            || graph.item(node).key.is_of_terragrunt() && usage > Use::Any && text.len() > 1;
        let is_vague = text.starts_with(WILDCARD);
        let is_relative = text.starts_with("./") || text.starts_with("../");
        if text.is_empty()
            || (text.starts_with('/') && !is_ours())
            || text.contains('\n')
            || (is_vague && usage == Use::Any)
        {
            return;
        }
        let may_be_folder = usage > Use::Any || is_relative || text.contains('/');
        let (pattern, tail) = (
            LazyCell::new(|| joined(base, Path::new(text))),
            text.rsplit(['*', '/']).next().unwrap_or(text),
        );
        let module =
            graph.scope(graph.scope_of(node)).path().map(PathBuf::from).unwrap_or_default();
        let is_named = |file: &&&ChangedFile| {
            let has_name = file.path.file_name().is_some_and(|name| name == tail);
            if is_vague {
                let is_near = file.path.starts_with(base) || file.path.starts_with(&module);
                return has_name
                    || (usage >= Use::Path
                        && is_near
                        && !file.is_aside()
                        && (tail.is_empty()
                            || !tail.contains('.')
                            || file.path.to_string_lossy().ends_with(tail)));
            }
            (has_name && *pattern == file.path)
                || (may_be_folder && file.is_opaque && pattern.starts_with(&file.path))
                || (may_be_folder
                    && may_match(&pattern, &file.path)
                    && !(file.is_aside() && covers_module(text, &pattern, base, &module)))
        };
        let files = self.changed.iter().filter(is_named);
        self.found.extend(files.map(|&file| NamedFile {
            file,
            node,
            at,
            is_vague,
            is_exact: !text.contains(WILDCARD),
            is_argument: usage < Use::Listed,
            is_read: usage == Use::Read,
        }));
    }
}

/// Whether a pattern covers all of a module's own folder, which always holds more than the provider wants.
fn covers_module(text: &str, pattern: &Path, base: &Path, module: &Path) -> bool {
    let folder =
        if text.ends_with(WILDCARD) { pattern.parent().unwrap_or(pattern) } else { pattern };
    base.starts_with(folder) || module.starts_with(folder)
}
