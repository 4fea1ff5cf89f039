//! Finds the changed files that a configuration names, for those whose text no expression gives us.
//!
//! ```hcl
//! source_dir = "${path.module}/src"               # the provider reads all that is below it
//! for_each   = fileset(path.module, "rules/*.yml") # we do not list folders
//! hash       = filemd5("${path.module}/app.zip")   # no text
//! ```

use std::path::{Path, PathBuf};

use hcl_deps_config::model::{Expr, Kind};
use hcl_deps_config::project::{joined, may_match};
use hcl_deps_semantics::graph::{Graph, NodeId, ScopeId};
use hcl_deps_syntax::{Anchor, ExprKind};

use super::written;
use crate::report::{BlindSpot, Spot};

/// Stands for an interpolation, as it does for any text in a pattern of `fileset`.
const WILDCARD: char = '*';

/// A changed file, and the place that names it or a folder above it.
pub(super) struct NamedFile<'a> {
    pub path: &'a Path,
    node: NodeId,
    at: Anchor,
}

pub(super) fn named_files<'a>(graph: &Graph, changed: &'a [PathBuf]) -> Vec<NamedFile<'a>> {
    let mut found = Vec::new();
    let blocks = graph.nodes().filter(|&node| graph.declared(node) == node);
    for node in blocks.take_while(|_| !changed.is_empty()) {
        let item = graph.item(node);
        let mut exprs = Vec::from_iter(written::argument(item, "").into_iter().map(|it| it.value));
        let own = ["value", "default"].into_iter().filter_map(|name| item.meta(name));
        exprs.extend(own.chain(item.definition()).chain(item.switch()).map(|it| &it.value));
        let mut exprs = Vec::from_iter(exprs.into_iter().map(|expr| (expr, false)));
        while let Some((expr, is_path)) = exprs.pop() {
            if let Some(pattern) = pattern(graph, graph.scope_of(node), expr, is_path) {
                let pattern = joined(&graph.root.path, Path::new(&pattern));
                let paths = changed.iter().filter(|path| may_match(&pattern, path));
                found.extend(paths.map(|path| NamedFile { path, node, at: expr.at }));
                continue;
            }
            let path = match &expr.kind {
                ExprKind::Call(call) if call.name.contains("file") => call.arguments.first(),
                _ => None,
            };
            expr.for_each_child(&mut |it| exprs.push((it, path.is_some_and(|p| p.at == it.at))));
        }
    }
    found
}

/// The path that an expression spells, from the root. Unless a function takes it for one, only a
/// start such as `./` or `path.module` makes it a path.
fn pattern(graph: &Graph, scope: ScopeId, expr: &Expr, is_path: bool) -> Option<String> {
    let piece = |part: &Expr| match &part.kind {
        ExprKind::Text(text) => Some(text.to_string()),
        ExprKind::Traversal(root, steps) if root == "path" => {
            let name = steps.first()?.attribute()?;
            graph.path_named(scope, if name == "cwd" { "root" } else { name })
        }
        _ => None,
    };
    let spelled = |expr: &Expr| match &expr.kind {
        ExprKind::Template(parts) => {
            let rest = parts[1..].iter().map(|it| piece(it).unwrap_or(WILDCARD.to_string()));
            Some(piece(parts.first()?)? + &String::from_iter(rest))
        }
        _ => piece(expr),
    };
    let first = match &expr.kind {
        ExprKind::Call(call) if call.name == "fileset" => {
            let [folder, glob] = &*call.arguments else { return None };
            return Some(spelled(folder)? + "/" + &spelled(glob).unwrap_or(WILDCARD.to_string()));
        }
        ExprKind::Template(parts) if parts.len() > 1 => &parts[0],
        ExprKind::Text(_) => expr,
        _ => return None,
    };
    let is_relative = |text: &str| text.starts_with("./") || text.starts_with("../");
    (is_path || first.as_text().is_none_or(|text| is_relative(text))).then(|| spelled(expr))?
}

/// One for each place.
pub(super) fn blind_spots(graph: &Graph, unread: &[NamedFile]) -> Vec<BlindSpot> {
    let spot = |files: &[NamedFile]| {
        let NamedFile { path, node, at } = files[0];
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let (others, verb) = match files.len() - 1 {
            0 => (String::new(), "is"),
            more => (
                format!(" and {}", hcl_deps_semantics::wording::counted(more, "other file")),
                "are",
            ),
        };
        let uses = if graph.kind(node) == Kind::Call { "is given" } else { "may read" };
        let message = format!(
            "{name}{others}, which {} {uses}, {verb} changed, and what that does is not seen",
            graph.address(node)
        );
        BlindSpot::new(Spot::Now(at), message)
    };
    unread.chunk_by(|a, b| (a.node, a.at) == (b.node, b.at)).map(spot).collect()
}
