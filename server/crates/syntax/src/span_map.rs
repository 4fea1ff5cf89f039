//! Follows an edit that changed only whitespace, comments or the text in strings.

use crate::offsets::{self, Side};
use crate::{Block, Body, Expr, ExprKind, FileFacts, Span};

/// Moves offsets from one version of a file to another of the same shape.
#[derive(Clone, Debug, Default)]
pub struct SpanMap {
    /// Old and new offsets, sorted.
    starts: Vec<(u32, u32)>,
    ends: Vec<(u32, u32)>,
    /// The new spans of the attributes in which a string differs. Such a string is a value or part
    /// of one, never a key, an operand or a function's argument.
    pub retyped: Vec<Span>,
}

/// A map when both have no problems and differ only in offsets, comments and `retyped`.
pub fn span_map(old: &FileFacts, new: &FileFacts) -> Option<SpanMap> {
    let healthy = old.problems.is_empty() && new.problems.is_empty();
    if !healthy || old.blocks.len() != new.blocks.len() {
        return None;
    }
    let mut map = SpanMap::default();
    for (old, new) in old.blocks.iter().zip(&new.blocks) {
        map.add_block(old, new)?;
    }
    for pairs in [&mut map.starts, &mut map.ends] {
        pairs.sort_unstable();
        pairs.dedup();
    }
    Some(map)
}

impl SpanMap {
    /// Where a start and an end coincide, this follows the start.
    pub fn offset(&self, old: u32) -> u32 {
        follow(old, last_up_to(&self.ends, old), last_up_to(&self.starts, old))
    }

    pub fn span(&self, old: Span) -> Span {
        let start = self.offset(old.start);
        let end =
            follow(old.end, last_up_to(&self.starts, old.end), last_up_to(&self.ends, old.end));
        Span { start, end: end.max(start), ..old }
    }

    fn add_block(&mut self, old: &Block, new: &Block) -> Option<()> {
        let mut targets = Vec::new();
        let mut new = new.clone();
        offsets::in_block(&mut new, &mut |offset, _| {
            targets.push(offset);
            offset
        });
        let mut targets = targets.into_iter();
        let mut moved = old.clone();
        offsets::in_block(&mut moved, &mut |offset, side| {
            let target = targets.next().unwrap_or_default();
            let pairs = if side == Side::Start { &mut self.starts } else { &mut self.ends };
            pairs.push((offset, target));
            target
        });
        self.retype(&mut moved.body, &new.body);
        (moved == new).then_some(())
    }

    fn retype(&mut self, old: &mut Body, new: &Body) {
        for (old, new) in old.attributes.iter_mut().zip(&new.attributes) {
            if old.value != new.value {
                copy_strings(&mut old.value, &new.value);
                self.retyped.push(new.at);
            }
        }
        for (old, new) in old.blocks.iter_mut().zip(&new.blocks) {
            self.retype(&mut old.body, &new.body);
        }
    }
}

fn copy_strings(old: &mut Expr, new: &Expr) {
    match (&mut old.kind, &new.kind) {
        (ExprKind::Text(old), ExprKind::Text(new)) => old.clone_from(new),
        (ExprKind::Template(old), ExprKind::Template(new))
        | (ExprKind::Tuple(old), ExprKind::Tuple(new)) => {
            old.iter_mut().zip(new).for_each(|(old, new)| copy_strings(old, new));
        }
        (ExprKind::Object(old), ExprKind::Object(new)) => {
            old.iter_mut().zip(new).for_each(|((_, old), (_, new))| copy_strings(old, new));
        }
        _ => {}
    }
}

fn last_up_to(pairs: &[(u32, u32)], offset: u32) -> (u32, u32) {
    let count = pairs.partition_point(|&(old, _)| old <= offset);
    pairs[..count].last().copied().unwrap_or_default()
}

/// Keeps the distance from the nearer of two known offsets.
fn follow(offset: u32, other: (u32, u32), preferred: (u32, u32)) -> u32 {
    let (old, new) = if other.0 > preferred.0 { other } else { preferred };
    new + (offset - old)
}
