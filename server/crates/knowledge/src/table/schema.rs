//! The entries of one type: a line each, sorted, with a tab for each level of nesting.

use std::str::Lines;

use memchr::memmem;

use super::Attribute;

/// A resource or data source type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Schema<'a> {
    pub entries: &'a str,
    pub measured: bool,
    /// Changes between known values were measured too.
    pub knows_values: bool,
}

impl<'a> Schema<'a> {
    /// The entry at a dotted path without indexes, such as `vpc_config.subnet_ids`.
    ///
    /// Top-level entries are complete. Deeply nested ones that force nothing may be absent.
    pub fn attribute(self, path: &str) -> Option<Attribute<'a>> {
        Attribute::parse(self.find(path)?.0)
    }

    /// The entries directly within the one at a dotted path.
    pub fn attributes_in(
        self,
        path: &str,
    ) -> impl Iterator<Item = (&'a str, Attribute<'a>)> + use<'a> {
        let below = self.find(path).map_or("".lines(), |(_, below)| below);
        parsed(level(below, path.split('.').count()))
    }

    /// The unparsed facts of an entry, and the lines after it.
    fn find(self, path: &str) -> Option<(&'a str, Lines<'a>)> {
        let first = path.split('.').next()?;
        // Most lines are passed over, which a search does far quicker than splitting them.
        let starts_line = |&at: &usize| at == 0 || self.entries.as_bytes()[at - 1] == b'\n';
        let start = memmem::find_iter(self.entries.as_bytes(), first).find(starts_line)?;
        let mut lines = self.entries[start..].lines();
        let mut facts = None;
        for (depth, step) in path.split('.').enumerate() {
            facts = Some(level(&mut lines, depth).find(|(name, _)| *name == step)?.1);
        }
        Some((facts?, lines))
    }

    /// The top-level entries, sorted by name.
    pub fn attributes(self) -> impl Iterator<Item = (&'a str, Attribute<'a>)> {
        parsed(level(self.entries.lines(), 0))
    }

    /// Whether replacement was measured for this type: for every required top-level argument and
    /// most others.
    pub(crate) fn is_measured(self) -> bool {
        self.measured
    }
}

fn parsed<'a>(
    entries: impl Iterator<Item = (&'a str, &'a str)>,
) -> impl Iterator<Item = (&'a str, Attribute<'a>)> {
    entries.filter_map(|(name, facts)| Some((name, Attribute::parse(facts)?)))
}

/// The names and unparsed facts at `depth`, up to the end of the enclosing entry.
fn level<'a>(
    lines: impl Iterator<Item = &'a str>,
    depth: usize,
) -> impl Iterator<Item = (&'a str, &'a str)> {
    lines
        .take_while(move |line| line.bytes().take(depth).all(|byte| byte == b'\t'))
        .filter_map(move |line| line.get(depth..).filter(|entry| !entry.starts_with('\t')))
        .filter_map(|entry| entry.split_once(' '))
}
