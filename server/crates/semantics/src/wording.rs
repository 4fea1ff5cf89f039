//! Small phrases that messages share.

use rustc_hash::FxHashSet;

/// `1 resource`, `2 resources`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `a`, `a or b`, `a, b or c`, `a, b or 3 more`, without repeats.
pub fn listed(names: impl IntoIterator<Item = String>, conjunction: &str) -> String {
    listed_up_to(3, names, conjunction)
}

/// The same with another length, which is at least 2.
pub fn listed_up_to(
    shown: usize,
    names: impl IntoIterator<Item = String>,
    conjunction: &str,
) -> String {
    let all = Vec::from_iter(names);
    let mut seen = FxHashSet::with_capacity_and_hasher(all.len(), Default::default());
    let mut names = Vec::from_iter(all.iter().map(String::as_str).filter(|&it| seen.insert(it)));
    let more;
    if names.len() > shown {
        more = format!("{} more", names.drain(shown - 1..).len());
        names.push(&more);
    }
    match names.split_last() {
        Some((last, earlier @ [_, ..])) => format!("{} {conjunction} {last}", earlier.join(", ")),
        _ => names.concat(),
    }
}

/// `in the environment prod`, or `in all 70 environments` if that is the `total`. `None` for no name.
pub fn environments(names: &[String], total: usize) -> Option<String> {
    match names {
        [] => None,
        [only] => Some(format!("in the environment {only}")),
        _ if names.len() == total && total > 3 => Some(format!("in all {total} environments")),
        _ => Some(format!("in the environments {}", listed(names.iter().cloned(), "and"))),
    }
}

/// The same for a hint: ` (dev and prod)`, or nothing.
pub fn in_short(environments: impl IntoIterator<Item = String>) -> String {
    match listed(environments, "and") {
        names if names.is_empty() => names,
        names => format!(" ({names})"),
    }
}
