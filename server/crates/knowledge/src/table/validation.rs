//! Checks a table that a repository keeps. A look-up passes over a line that it cannot read, so a
//! damaged table would otherwise lose facts in silence.

use std::collections::HashSet;

use super::Attribute;

/// The first thing that is wrong with a table. It quotes nothing of the text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {reason}")]
pub struct TableError {
    /// Counted from 1.
    pub line: usize,
    pub reason: &'static str,
}

pub fn check(provider: &str, text: &str) -> Result<(), TableError> {
    let mut lines = (1..).zip(text.lines());
    let first = lines.next().map_or("", |(_, line)| line);
    check_first_line(provider, first).map_err(|reason| TableError { line: 1, reason })?;
    let mut reader = Reader::default();
    lines.filter(|(_, text)| !text.is_empty()).try_for_each(|(line, text)| {
        reader.line(text).map_err(|reason| TableError { line, reason })
    })
}

fn check_first_line(provider: &str, line: &str) -> Result<(), &'static str> {
    let is_version = |word: &str| {
        word.starts_with(|c: char| c.is_ascii_digit())
            && word.chars().all(|c| c.is_ascii_alphanumeric() || ".-+".contains(c))
    };
    let mut words = line.split_ascii_whitespace();
    match (words.next(), words.next().is_some_and(is_version)) {
        (Some(name), true) if name == provider => Ok(()),
        (_, true) => Err("the table is of another provider than its file name says"),
        _ => Err("expected the provider's name and version"),
    }
}

#[derive(Default)]
struct Reader<'a> {
    types: HashSet<(&'a str, &'a str)>,
    /// How many tabs the next entry may have.
    deepest: usize,
}

impl<'a> Reader<'a> {
    fn line(&mut self, line: &'a str) -> Result<(), &'static str> {
        match line.strip_prefix('@') {
            Some(header) => self.header(header),
            None => self.entry(line),
        }
    }

    fn header(&mut self, header: &'a str) -> Result<(), &'static str> {
        self.deepest = 0;
        let mut words = header.split(' ');
        match (words.next(), words.next().filter(|name| !name.is_empty())) {
            (Some(mode @ ("data" | "resource")), Some(name)) => {
                self.types.insert((mode, name)).then_some(()).ok_or("the type is listed twice")
            }
            _ => Err("expected @resource or @data, and a type"),
        }
    }

    fn entry(&mut self, line: &str) -> Result<(), &'static str> {
        let entry = line.trim_start_matches('\t');
        let depth = line.len() - entry.len();
        if self.types.is_empty() {
            return Err("expected @resource or @data, and a type");
        }
        if depth > self.deepest || entry.starts_with(' ') {
            return Err("expected one tab for each level of nesting");
        }
        self.deepest = depth + 1;
        let facts = entry.split_once(' ').and_then(|(_, facts)| Attribute::parse(facts));
        facts.map(drop).ok_or("expected a name, a kind such as string or list, and flags")
    }
}
