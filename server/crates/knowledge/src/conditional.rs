//! The arguments of `data/conditional.txt`, for which the provider's code has a condition that
//! measuring may not have met.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::records::{Record, records};

/// What decides whether a change replaces the resource.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Condition {
    OwnValues,
    Surroundings,
    Dropping,
}

static ALL: LazyLock<FxHashMap<(&str, &str), Condition>> = LazyLock::new(|| {
    let row = |Record { head, body }| {
        let entry = |word: &&'static str| {
            let condition = match word.as_bytes().last() {
                Some(b'+') => Condition::Surroundings,
                Some(b'-') => Condition::Dropping,
                _ => Condition::OwnValues,
            };
            ((head[0], word.trim_end_matches(['+', '-'])), condition)
        };
        Some(Vec::from_iter(head[1..].iter().chain(&body).map(entry)))
    };
    records!("conditional", row).into_iter().flatten().collect()
});

pub(crate) fn condition(type_name: &str, path: &str) -> Option<Condition> {
    ALL.get(&(type_name, path)).copied()
}

#[test]
fn each_is_an_argument_of_its_type() {
    for (type_name, path) in ALL.keys() {
        let table = crate::Table::embedded(crate::type_names::provider(type_name));
        let entry = table.and_then(|it| it.resource(type_name)?.attribute(path.split('.').next()?));
        assert!(entry.is_some_and(|it| it.configurable), "{type_name}.{path}");
    }
}
