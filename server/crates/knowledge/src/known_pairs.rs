//! Pairs of resource types whose API refuses to delete the first while the second still uses it.

use std::sync::LazyLock;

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

pub fn known_pair(listed: &str, consumer: &str) -> Option<&'static KnownPair> {
    pairs_of_consumer(consumer).find(|pair| is_called(pair.listed, listed))
}

pub fn pairs_of_consumer(type_name: &str) -> impl Iterator<Item = &'static KnownPair> {
    KNOWN_PAIRS.iter().filter(move |pair| is_called(pair.consumer, type_name))
}

pub fn is_used_in_pair(type_name: &str) -> bool {
    KNOWN_PAIRS.iter().any(|pair| is_called(pair.listed, type_name))
}

/// A type stands for those that are the same to its API.
fn is_called(known: &str, written: &str) -> bool {
    const ALIKE: [[&str; 2]; 3] = [
        ["aws_lb", "aws_alb"],
        ["azurerm_linux", "azurerm_windows"],
        ["azurerm_windows", "azurerm_linux"],
    ];
    let is_alike = |[own, other]: &[&str; 2]| {
        written.strip_prefix(other).is_some_and(|rest| known.strip_prefix(own) == Some(rest))
    };
    known == written || ALIKE.iter().any(is_alike)
}
