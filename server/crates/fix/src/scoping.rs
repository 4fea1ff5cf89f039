//! Checks that every name in a module means after a fix what the fix takes it to mean.
//!
//! ```hcl
//! [for var in ["HOST", "PEER"] : "${var}=${var.network_id}"] # the loop has captured the new input
//! ```
//!
//! It reads all expressions, and not the graph, so that it also covers blocks and arguments which the
//! analysis does not understand.

use std::sync::Arc;

use hcl_deps_config::model::{
    Body, Expr, For, Key, LoweredFile, Module, iterator_name, split_target,
};
use hcl_deps_syntax::{ExprKind, Name};
use rustc_hash::{FxHashMap, FxHashSet};

/// Each fault as the start of a clause.
pub(super) fn misread_names(old: &Module, new: &Module) -> Vec<String> {
    let edited = |own: &Module, other: &Module| {
        let is_kept = |file: &Arc<_>| other.files.iter().any(|it| Arc::ptr_eq(it, file));
        Vec::from_iter(own.files.iter().filter(|file| !is_kept(file)).cloned())
    };
    let (was, is) = (edited(old, new), edited(new, old));
    let mut faults = Vec::new();

    let captured = |files: &[Arc<LoweredFile>]| {
        let mut counts = FxHashMap::<String, usize>::default();
        each_traversal(files, &mut |expr, is_bound| {
            let (ExprKind::Traversal(root, steps), true) = (&expr.kind, is_bound) else { return };
            let name = match split_target(root, steps) {
                Some((key, _)) => new.find(&key).map(|_| key.to_string()),
                // `each.key` and its like.
                None => matches!(root.as_str(), "each" | "count").then(|| expr.to_string()),
            };
            name.into_iter().for_each(|name| *counts.entry(name).or_default() += 1);
        });
        counts
    };
    let (before, after) = (captured(&was), captured(&is));
    let more = after.iter().filter(|(name, count)| before.get(*name).is_none_or(|it| it < count));
    faults.extend(more.map(|(name, _)| format!("a loop's variable would hide {name}")));

    let repeated = |module: &Module| {
        module.files.iter().map(|file| file.items.len()).sum::<usize>() - module.items.len()
    };
    if repeated(new) > repeated(old) {
        faults.push("a name would be declared twice".to_owned());
    }

    let keys = was.iter().flat_map(|file| &file.items).map(|item| &item.key);
    let deleted: FxHashSet<&Key> = keys.filter(|key| new.find(key).is_none()).collect();
    if !deleted.is_empty() {
        each_traversal(&new.files, &mut |expr, is_bound| {
            let key = target(expr).filter(|key| !is_bound && deleted.contains(key));
            faults.extend(key.map(|key| format!("{key} would be undeclared")));
        });
    }
    faults.sort();
    faults
}

pub(super) fn target(expr: &Expr) -> Option<Key> {
    let ExprKind::Traversal(root, steps) = &expr.kind else { return None };
    split_target(root, steps).map(|(key, _)| key)
}

/// Shows `visit` each traversal, and whether a `for` or a `dynamic` block binds its first name.
fn each_traversal(files: &[Arc<LoweredFile>], visit: &mut impl FnMut(&Expr, bool)) {
    for file in files {
        // These name what is gone.
        let others = file.other_blocks.iter().filter(|it| it.kind != "moved");
        for block in file.items.iter().map(|item| &item.block).chain(others) {
            each_expression(&block.body, &mut Vec::new(), &mut |expr, bound| {
                if let ExprKind::Traversal(root, _) = &expr.kind {
                    visit(expr, bound.iter().any(|it| it.name == root));
                }
            });
        }
    }
}

/// A name that a `for` or a `dynamic` block gives to a part of a collection.
#[derive(Clone, Copy)]
pub(super) struct Binding<'a> {
    pub name: &'a Name,
    pub kind: Bound,
    pub collection: Option<&'a Expr>,
}

#[derive(Clone, Copy)]
pub(super) enum Bound {
    Key,
    Value,
    /// An object of the key and the value.
    Entry,
}

impl<'a> Binding<'a> {
    pub fn of_loop(each: &'a For) -> impl Iterator<Item = Self> {
        let names = [(&each.value_name, Bound::Value)].into_iter();
        let names = names.chain(each.key_name.iter().map(|it| (it, Bound::Key)));
        names.map(|(name, kind)| Self { name, kind, collection: Some(&each.collection) })
    }
}

/// Outer ones first, each with the names that are bound around it.
pub(super) fn each_expression<'a>(
    body: &'a Body,
    bound: &mut Vec<Binding<'a>>,
    visit: &mut impl FnMut(&'a Expr, &[Binding<'a>]),
) {
    body.attributes.iter().for_each(|attribute| in_expression(&attribute.value, bound, visit));
    for block in &body.blocks {
        let Some(name) = iterator_name(block).filter(|_| block.kind == "dynamic") else {
            each_expression(&block.body, bound, visit);
            continue;
        };
        let collection = block.body.value("for_each");
        collection.into_iter().for_each(|it| in_expression(it, bound, visit));
        bound.push(Binding { name, kind: Bound::Entry, collection });
        block.body.value("labels").into_iter().for_each(|it| in_expression(it, bound, visit));
        block.body.blocks.iter().for_each(|content| each_expression(&content.body, bound, visit));
        bound.pop();
    }
}

fn in_expression<'a>(
    expr: &'a Expr,
    bound: &mut Vec<Binding<'a>>,
    visit: &mut impl FnMut(&'a Expr, &[Binding<'a>]),
) {
    visit(expr, bound);
    let ExprKind::For(each) = &expr.kind else {
        return expr.for_each_child(&mut |child| in_expression(child, bound, visit));
    };
    in_expression(&each.collection, bound, visit);
    let outer = bound.len();
    bound.extend(Binding::of_loop(each));
    let parts = each.key.iter().chain([&each.value]).chain(&each.condition);
    parts.for_each(|part| in_expression(part, bound, visit));
    bound.truncate(outer);
}
