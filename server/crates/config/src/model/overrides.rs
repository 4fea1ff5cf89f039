//! Merges a block of an override file into the block that it overrides.

use std::sync::Arc;

use hcl_deps_syntax::{ExprKind, Name};

use super::{Block, Body, Item, Kind, block_type};

pub(super) fn overridden(base: &Item, patch: &Arc<Item>) -> Arc<Item> {
    if base.key.kind == Kind::Local {
        return patch.clone();
    }
    let mut changes = patch.body().clone();
    changes.blocks.iter_mut().filter(|block| block.kind == "lifecycle").for_each(drop_ignored);
    let block = Block {
        body: merged(base.body(), &changes),
        damaged: base.block.damaged || patch.block.damaged,
        ..base.block.clone()
    };
    Arc::new(Item::new(base.key.clone(), block))
}

/// The engines accept these in an override's `lifecycle` and then ignore them, as they do an empty
/// `ignore_changes`.
fn drop_ignored(lifecycle: &mut Block) {
    let attributes = lifecycle.body.attributes.iter();
    let kept = attributes.filter(|one| match (&*one.name, &one.value.kind) {
        ("ignore_changes", ExprKind::Tuple(entries)) => !entries.is_empty(),
        (name, _) => !matches!(name, "replace_triggered_by" | "enabled"),
    });
    lifecycle.body.attributes = kept.cloned().collect();
}

/// Attributes replace by name and nested blocks by type, except that `lifecycle` merges.
/// A provider's nested block is an attribute in JSON, so either form replaces the other.
fn merged(base: &Body, patch: &Body) -> Body {
    let is_replaced = |name: &Name| {
        patch.attribute(name).is_some() || patch.blocks.iter().any(|new| block_type(new) == name)
    };
    let kept = base.attributes.iter().filter(|old| !is_replaced(&old.name));
    let attributes = kept.chain(&patch.attributes).cloned().collect();

    let kept = base.blocks.iter().filter(|old| !is_replaced(block_type(old))).cloned();
    let added = patch.blocks.iter().map(|new| match base.blocks_of("lifecycle").next() {
        Some(old) if new.kind == "lifecycle" => {
            Block { body: merged(&old.body, &new.body), ..new.clone() }
        }
        _ => new.clone(),
    });
    Body { attributes, blocks: kept.chain(added).collect() }
}
