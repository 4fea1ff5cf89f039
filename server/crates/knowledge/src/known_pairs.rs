//! Pairs of resource types whose API refuses to delete the first while the second still uses it.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::records::records;

#[derive(Debug, PartialEq)]
pub struct KnownPair {
    pub listed: &'static str,
    pub consumer: &'static str,
    /// The dotted paths of the consumer's arguments that hold the other object.
    pub arguments: Vec<&'static str>,
    /// A public report of the refusal.
    pub source: String,
}

pub static KNOWN_PAIRS: LazyLock<Vec<KnownPair>> = LazyLock::new(|| {
    records!("known_pairs", |record| {
        let [listed, consumer, thread, ref arguments @ ..] = record.head[..] else { return None };
        let source = format!("https://github.com/{thread}");
        Some(KnownPair { listed, consumer, arguments: arguments.to_vec(), source })
    })
});

static BY_CONSUMER: LazyLock<FxHashMap<String, Vec<&KnownPair>>> = LazyLock::new(|| {
    let mut by_consumer = FxHashMap::<_, Vec<_>>::default();
    for pair in KNOWN_PAIRS.iter() {
        names_of(pair.consumer)
            .for_each(|name| by_consumer.entry(name.concat()).or_default().push(pair));
    }
    by_consumer
});

pub fn known_pair(listed: &str, consumer: &str) -> Option<&'static KnownPair> {
    pairs_of_consumer(consumer).find(|pair| is_called(pair.listed, listed))
}

pub fn pairs_of_consumer(type_name: &str) -> impl Iterator<Item = &'static KnownPair> {
    BY_CONSUMER.get(type_name).into_iter().flatten().copied()
}

pub fn is_used_in_pair(type_name: &str) -> bool {
    KNOWN_PAIRS.iter().any(|pair| is_called(pair.listed, type_name))
}

fn is_called(known: &str, written: &str) -> bool {
    names_of(known).any(|[start, rest]| written.strip_prefix(start) == Some(rest))
}

/// A type stands for those that are the same to its API. Each name comes in two parts.
fn names_of(known: &str) -> impl Iterator<Item = [&str; 2]> {
    const ALIKE: [[&str; 2]; 3] = [
        ["aws_lb", "aws_alb"],
        ["azurerm_linux", "azurerm_windows"],
        ["azurerm_windows", "azurerm_linux"],
    ];
    let others = ALIKE.iter().filter_map(|&[own, other]| Some([other, known.strip_prefix(own)?]));
    std::iter::once([known, ""]).chain(others)
}
