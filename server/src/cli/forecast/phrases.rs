//! Short forms of predictions.

use std::collections::BTreeMap;

use hcl_deps_impact::forecast::{Action, Prediction};
use hcl_deps_semantics::wording::{counted, listed_up_to};

/// Such as `2 resources will be replaced, 1 may be replaced and 1 will be destroyed`.
pub(super) fn totals<'a>(predictions: impl Iterator<Item = &'a Prediction>) -> String {
    let mut counts = BTreeMap::<(Action, bool), usize>::new();
    let mut apply_fails = None;
    for prediction in predictions {
        apply_fails = apply_fails.max(prediction.obstacle.as_ref().map(|_| prediction.is_certain));
        let action = prediction.action.max(Action::Fail);
        *counts.entry((action, !prediction.is_certain)).or_default() += 1;
    }
    if counts.contains_key(&(Action::Fail, false)) {
        counts.remove(&(Action::Fail, true));
    }
    let (mut parts, mut last_noun) = (Vec::new(), "");
    for ((action, is_doubtful), count) in counts {
        let subject = match noun(action) {
            _ if action == Action::Fail => "the plan".to_owned(),
            noun if std::mem::replace(&mut last_noun, noun) == noun => count.to_string(),
            noun => counted(count, noun),
        };
        parts.push(format!("{subject} {}", action.predicate(!is_doubtful)));
    }
    parts.extend(
        apply_fails.map(|is_certain| format!("the apply {}", Action::Fail.predicate(is_certain))),
    );
    listed_up_to(usize::MAX, parts, "and")
}

fn noun(action: Action) -> &'static str {
    if action == Action::Defer { "data source" } else { "resource" }
}
