//! What an entry says of known values, in the words `change=`, `add=`, `drop=`, `default=` and `same=`.

use std::borrow::Cow;
use std::cmp::Ordering;

use percent_encoding::percent_decode_str;

use super::{Attribute, Kind};

#[derive(Clone, Copy)]
pub enum Transition<'a> {
    /// From one value to another, with their texts where those are known.
    Change(Option<[&'a str; 2]>),
    Add,
    Drop,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    NoAnswer,
    NoChange,
    Update,
    /// It may replace the resource.
    Depends,
    Replace,
}

impl<'a> Attribute<'a> {
    /// What stands in for the argument where it is left out.
    pub fn default(self) -> Option<Cow<'a, str>> {
        self.word("default").map(decoded)
    }

    /// The ways to spell one value that the provider takes for no change, such as `json`.
    pub fn spellings(self) -> impl Iterator<Item = &'a str> {
        self.word("same").into_iter().flat_map(|all| all.split(','))
    }

    /// Whether the verdict on a change was seen to depend on the two values, and how.
    pub(crate) fn has_condition(self) -> bool {
        self.word("change").is_some_and(|it| matches!(it, "lower" | "higher") || it.contains('>'))
    }

    /// `knows_values` is false for a table of format 1, which measured only unknown values.
    pub(crate) fn verdict(self, transition: Transition, knows_values: bool) -> Verdict {
        let (word, texts) = match transition {
            Transition::Change(texts) => (None, texts),
            Transition::Add => (self.word("add"), None),
            Transition::Drop if self.computed && knows_values => {
                (self.word("drop").or(Some("none")), None)
            }
            Transition::Drop => (self.word("drop"), None),
        };
        match word.or_else(|| self.word("change")) {
            // Many a size grows in place.
            None if self.forces_replacement && !knows_values && self.kind == Kind::Number => {
                Verdict::Depends
            }
            None if self.forces_replacement => Verdict::Replace,
            None if self.is_unanswered => Verdict::NoAnswer,
            None if self.elements_force_replacement && !knows_values => Verdict::Depends,
            None | Some("update") => Verdict::Update,
            Some("none") => Verdict::NoChange,
            Some("replace") if self.word("change") == Some("depends") => Verdict::Depends,
            Some("replace") => Verdict::Replace,
            Some("?") if !self.forces_replacement => Verdict::NoAnswer,
            Some("lower") => by_direction(texts, Ordering::Less),
            Some("higher") => by_direction(texts, Ordering::Greater),
            Some(pairs) if pairs.contains('>') => {
                texts.map_or(Verdict::Depends, |it| by_pair(pairs, it))
            }
            Some(_) => Verdict::Depends,
        }
    }
}

fn decoded(word: &str) -> Cow<'_, str> {
    percent_decode_str(word).decode_utf8_lossy()
}

/// A whole number and a version such as `3.5.1` compare alike.
fn by_direction(texts: Option<[&str; 2]>, replacing: Ordering) -> Verdict {
    let steps =
        |text: &str| text.split('.').map(|it| it.parse().ok()).collect::<Option<Vec<u64>>>();
    match texts.and_then(|[old, new]| Some(steps(new)?.cmp(&steps(old)?))) {
        Some(direction) if direction == replacing => Verdict::Replace,
        Some(_) => Verdict::Update,
        None => Verdict::Depends,
    }
}

fn by_pair(pairs: &str, [old, new]: [&str; 2]) -> Verdict {
    let is_it = |pair: &&str| {
        pair.split_once(['>', '?']).is_some_and(|(from, to)| {
            decoded(from).eq_ignore_ascii_case(old) && decoded(to).eq_ignore_ascii_case(new)
        })
    };
    match pairs.split(',').find(is_it) {
        Some(pair) if pair.contains('>') => Verdict::Replace,
        Some(_) => Verdict::Depends,
        None => Verdict::Update,
    }
}
