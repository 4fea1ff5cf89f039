//! Writes `moved` blocks. The engines refuse two moves from one address or to one, and a circle, so a new
//! move has to be fitted into those that are there.
//!
//! ```text
//! there     wanted   written
//! a → b     a → c    a → b → c    b may be applied by now
//! x → b     a → b    x → a → b    a search for `a` had replaced it in the block too
//! a → b     b → a    b → a        back to an earlier name
//! ```

use std::path::Path;

use hcl_deps_config::model::Block;
use hcl_deps_config::project::{Directory, Project};
use hcl_deps_config::{Address, InstanceKey};
use hcl_deps_impact::forecast::{Action, Applied, Kept, Prediction};
use hcl_deps_syntax::{Anchor, Format};

use super::edits::Edits;
use super::{Refactoring, is_identifier};
use crate::edit::layout;
use crate::{Draft, Refusal, refuse};

pub struct Move {
    pub from: Address,
    pub to: Address,
    /// A place in the block that it is to follow.
    pub after: Anchor,
}

/// For moves that a forecast from `applied` has advised. `is_reached` picks the roots to check.
pub fn add_moved_blocks(
    applied: &Applied,
    project: &Project,
    moves: &[Move],
    is_reached: &dyn Fn(&Path) -> bool,
) -> Result<Refactoring, Refusal> {
    let mut edits = Edits::new(project);
    for one in moves {
        write(&mut edits.draft, project.directory_of(one.after.file), one)?;
    }
    let (refactoring, after) = edits.finish()?;
    // A renamed block may have other edits too. A key that says what its object is, is no mere name.
    let is_rekeyed = |instance: &Address| {
        let rekeyed = moves.iter().filter(|it| it.from.without_keys() == it.to.without_keys());
        let mut ends = rekeyed.flat_map(|it| [&it.from.0, &it.to.0]);
        ends.any(|end| instance.0.windows(end.len()).any(|steps| *steps == **end))
    };
    let is_fault = |it: &&Prediction| match it.action {
        Action::Replace | Action::Destroy => it.instance_addresses().into_iter().any(is_rekeyed),
        action => action == Action::Reject,
    };
    let forecasts = applied.update(&after, &mut Kept::default(), &|_| None, is_reached);
    match forecasts.iter().flat_map(|it| &it.predictions).find(is_fault) {
        Some(fault) => refuse!("even then, {}", fault.message()),
        None => Ok(refactoring),
    }
}

pub(super) fn write(draft: &mut Draft, directory: &Directory, new: &Move) -> Result<(), Refusal> {
    let Move { from, to, after } = new;
    // A quoted label may hold anything, and must not turn into code.
    if !from.0.iter().chain(&*to.0).flat_map(|step| step.0.parts()).all(is_identifier) {
        refuse!("{from} or {to} is no address that a moved block can hold");
    }
    let blocks = directory.files.iter().flat_map(|file| &file.lowered.other_blocks);
    let moved = blocks.filter(|it| it.kind == "moved");
    let known = Vec::from_iter(moved.filter_map(|block| Some((Address::ends_of(block)?, block))));
    // The engines take the moves of single instances first, so those are no part of a block's own way.
    let is_whole =
        |ends: [&Address; 2]| ends.iter().all(|it| *it.instance_key() == InstanceKey::None);
    let (known, parts): (Vec<_>, Vec<_>) =
        known.into_iter().partition(|it| is_whole(it.0.each_ref()) == is_whole([from, to]));
    let history = history(&known, from, to)?;
    if is_whole([from, to]) && known.iter().any(|it| it.0[0] == *to) {
        // The order of its names changes, so these now have to wait for the last.
        for (ends, block) in &parts {
            let renamed =
                ends.clone().map(|it| match history.contains(&it.with_key(InstanceKey::None)) {
                    true => to.with_key(it.instance_key().clone()),
                    false => it,
                });
            set_ends(draft, block, renamed)?;
        }
    }

    let mut missing = Vec::from_iter(history.windows(2).map(|it| [it[0].clone(), it[1].clone()]));
    let own = known.iter().filter(|(ends, _)| history.contains(&ends[0]));
    let outdated = Vec::from_iter(own.filter(|(ends, _)| !missing.contains(ends)));
    missing.retain(|pair| known.iter().all(|(ends, _)| ends != pair));
    let mut missing = missing.into_iter();
    for (_, block) in outdated {
        match missing.next() {
            Some(pair) => set_ends(draft, block, pair)?,
            None => draft.remove_block(block),
        }
    }
    for [from, to] in missing {
        add_block(draft, directory, *after, &layout::moved(&from.to_string(), &to.to_string()))?;
    }
    Ok(())
}

fn set_ends(draft: &mut Draft, block: &Block, ends: [Address; 2]) -> Result<(), Refusal> {
    for (end, address) in ["from", "to"].into_iter().zip(ends) {
        let written = block.body.value(end).expect("it has both ends");
        if Address::written(written).as_ref() == Some(&address) {
            continue;
        } else if draft.project.file(block.at.file).kind.format == Format::Json {
            refuse!("a moved block that has to change is written in JSON");
        }
        draft.replace(written.at, &address.to_string());
    }
    Ok(())
}

/// Every address that the object may have in some state, in the order in which it is to pass them.
fn history<T>(
    known: &[([Address; 2], T)],
    from: &Address,
    to: &Address,
) -> Result<Vec<Address>, Refusal> {
    let chain = |start: &Address, own: usize| {
        let next =
            |at: &Address| Some(known.iter().find(|it| it.0[own] == *at)?.0[1 - own].clone());
        Vec::from_iter(std::iter::successors(next(start), next).take(known.len()))
    };
    let earlier = [to, from].into_iter().flat_map(|it| chain(it, 1).into_iter().rev());
    let mut all = Vec::new();
    for address in earlier.chain([from.clone()]).chain(chain(from, 0)) {
        all.retain(|it| *it != address);
        all.extend(Some(address).filter(|it| it != to));
    }
    if let Some(other) = chain(to, 0).first().filter(|it| !all.contains(it)) {
        refuse!("a moved block already takes {to} to {other}");
    }
    all.push(to.clone());
    Ok(all)
}

fn add_block(
    draft: &mut Draft,
    directory: &Directory,
    after: Anchor,
    text: &str,
) -> Result<(), Refusal> {
    let (file, at) = (draft.project.file(after.file), draft.span(after));
    let mut plain = directory.files.iter().map(|it| (it.id, it.kind));
    if file.kind.format == Format::Native && !file.kind.overrides {
        draft.add_block_after(file.block_at(at.start).map_or(at, |block| block.at), text);
    } else if let Some((other, _)) =
        plain.find(|(_, it)| it.format == Format::Native && !it.overrides && !it.tofu_only)
    {
        draft.append_block(other, text);
    } else {
        refuse!("its module has no .tf file to take the moved block");
    }
    Ok(())
}
