//! An unknown argument that forces no replacement by itself may still do more than update its
//! resource. That depends on other arguments, and so is settled once all have been seen.
//!
//! ```hcl
//! user_data                   = data.aws_ssm_parameter.script.value
//! user_data_replace_on_change = true # so the update is a replacement
//! ```

use hcl_deps_config::model::Item;
use hcl_deps_eval::{Difference, Event, LostAttribute, NodeKey, UnknownCause};
use hcl_deps_knowledge::{TypeFacts, top_level};
use hcl_deps_syntax::{Anchor, Name};

use super::body::Eval;
use super::is_switched_on;

/// An argument that may be unknown, and then is updated in place.
pub(super) struct Update {
    pub argument: Name,
    pub at: Anchor,
    pub cause: UnknownCause,
}

impl Update {
    /// Whether another argument makes it force replacement.
    pub fn is_switched_to_replace(&self, item: &Item, facts: &TypeFacts, eval: &mut Eval) -> bool {
        let switch = facts.attribute(&self.argument).and_then(|entry| entry.replacement_switch());
        switch.is_some_and(|switch| may_be_on(item, switch, eval))
    }
}

/// The attributes of a resource that are unknown when one of `updates` is.
pub(super) fn lost_in(
    updates: &[Update],
    (item, key): (&Item, NodeKey),
    facts: &TypeFacts,
    eval: &mut Eval,
) -> Vec<LostAttribute> {
    if updates.is_empty() {
        return Vec::new();
    }
    let lost = facts.lost_in_updates().filter_map(|(name, entry)| {
        let cause: UnknownCause = (updates.iter().map(|one| top_level(&one.argument)))
            .filter(|argument| entry.is_unknown_after(argument))
            .map(|argument| UnknownCause::new(Some(Event::argument_changed(key, argument)), None))
            .collect();
        (cause.is_unknown() && entry.update_switch().is_none_or(|it| may_be_on(item, it, eval)))
            .then(|| LostAttribute { name: name.into(), cause, is_certain: false })
    });
    lost.collect()
}

/// A free variable may turn a switch on. What we cannot compute is no ground for a claim.
fn may_be_on(item: &Item, switch: &str, eval: &mut Eval) -> bool {
    let value = item.body().value(switch).map(|expr| eval.evaluate(expr).settled());
    match is_switched_on(value.as_ref()) {
        Difference::Possible => value.is_some_and(|it| !it.cause.is_not_known_to_us()),
        sure => sure == Difference::Certain,
    }
}
