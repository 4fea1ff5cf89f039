//! What follows once the drafted edits are analysed: removes what they left unused, gives back the
//! order that they took, and checks which reads still wait.

mod comments;
mod order;
mod order_at_call;
mod orphans;
mod waits;

use hcl_deps_check::Analysis;

use super::Site;
use super::recipe::Recipe;
use crate::{Draft, Fix, Refusal};

/// How often a step is repeated while it finds more to edit.
const MAX_ROUNDS: usize = 6;

pub fn finish<'a>(
    site: Site<'a>,
    recipe: &Recipe<'a>,
    after: &mut Analysis,
    fix: &mut Fix,
) -> Result<(), Refusal> {
    let changed = recipe.changed_lookups(site);
    for (each, lookups) in &changed {
        amend(after, MAX_ROUNDS, |now| Ok(orphans::remove(*each, lookups, now)))?;
    }
    for &(each, _) in changed.iter().filter(|_| recipe.mends_wait && recipe.deletes_all(site)) {
        amend(after, 1, |now| order::drop_if_needless(each, now))?;
    }
    for &(each, _) in &changed {
        amend(after, MAX_ROUNDS, |now| order::restore(each, now, &mut fix.effects))?;
        amend(after, 1, |now| Ok(comments::carry_over(each, now)))?;
    }
    waits::check_others_wait(site, after)?;
    if recipe.mends_wait { waits::judge_remaining_harm(site, after, fix) } else { Ok(()) }
}

/// Makes the edits of a step and analyses them, until it has none or the rounds are used up.
fn amend(
    after: &mut Analysis,
    rounds: usize,
    mut step: impl FnMut(&Analysis) -> Result<Draft, Refusal>,
) -> Result<(), Refusal> {
    for _ in 0..rounds {
        let draft = step(after)?.checked()?;
        if draft.is_empty() {
            break;
        }
        *after = after.update(draft.apply()?);
    }
    Ok(())
}
