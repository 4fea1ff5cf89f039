//! Whether a block that is deleted and one that is added are one block under two names. A forecast and
//! a saved plan describe the blocks in their own ways, and both ask here.

use hcl_deps_config::{Address, InstanceKey};
use hcl_deps_eval::NodeKey;
use hcl_deps_syntax::{Anchor, Name};

use crate::report::Remedy;

/// More deleted or added blocks of one type are not compared with each other.
const MAX_CANDIDATES: usize = 200;

pub(crate) struct Candidate {
    pub name: Name,
    pub arguments: Vec<Argument>,
}

/// Two of one name are the same if their texts are, or else the identities of their values. Every
/// block is compared with every other, so it holds only hashes.
pub(crate) struct Argument {
    name: NodeKey,
    text: Option<NodeKey>,
    value: Option<u64>,
}

impl Argument {
    pub fn new(name: &str, text: Option<&str>, value: Option<u64>) -> Self {
        let hash = |text: &str| NodeKey::default().child(text);
        Self { name: hash(name), text: text.map(hash), value }
    }
}

/// The indexes of the pairs in which each block is more like the other than any third, and like it at
/// all. A resource that would be replaced anyway gains nothing by a move, so `stays` must hold too.
pub(crate) fn likely_renames(
    gone: impl ExactSizeIterator<Item = Candidate>,
    come: impl ExactSizeIterator<Item = Candidate>,
    stays: impl Fn(usize, usize) -> bool,
) -> Vec<(usize, usize)> {
    if ![gone.len(), come.len()].iter().all(|count| (1..=MAX_CANDIDATES).contains(count)) {
        return Vec::new();
    }
    let (gone, come) = (Vec::from_iter(gone), Vec::from_iter(come));
    let row = |old| Vec::from_iter(come.iter().map(|new| likeness(old, new)));
    let scores = Vec::from_iter(gone.iter().map(row));
    let is_best = |&(a, b): &(usize, usize)| {
        let rivals = (0..gone.len()).map(|it| (it, b)).chain((0..come.len()).map(|it| (a, it)));
        scores[a][b].0 > 50
            && rivals.filter(|&it| it != (a, b)).all(|(x, y)| scores[x][y] < scores[a][b])
    };
    let all = (0..gone.len()).flat_map(|a| (0..come.len()).map(move |b| (a, b)));
    all.filter(is_best).filter(|&(a, b)| stays(a, b)).collect()
}

/// The percentage of arguments that are the same, and whether the names are.
fn likeness(old: &Candidate, new: &Candidate) -> (usize, bool) {
    let is_shared = |own: &&Argument| {
        let is_same = |it: &Argument| {
            (it.text.is_some() && it.text == own.text)
                || (it.value.is_some() && it.value == own.value)
        };
        new.arguments.iter().any(|it| it.name == own.name && is_same(it))
    };
    let (shared, all) = (
        old.arguments.iter().filter(is_shared).count(),
        old.arguments.len().max(new.arguments.len()),
    );
    ((100 * shared).checked_div(all).unwrap_or(100), old.name == new.name)
}

/// Each end has `count`, `for_each` or neither. `None` if one of them would need a key.
pub(crate) fn moved(
    [from, to]: [Address; 2],
    repetitions: [Option<&str>; 2],
    after: Anchor,
) -> Option<Remedy> {
    let (from, to) = match repetitions {
        [None, Some("count")] => (from, to.with_key(InstanceKey::Index(0))),
        [Some("count"), None] => (from.with_key(InstanceKey::Index(0)), to),
        [old, new] if old == new && from != to => (from, to),
        _ => return None,
    };
    Some(Remedy::Moved { from, to, more: Vec::new(), after })
}
