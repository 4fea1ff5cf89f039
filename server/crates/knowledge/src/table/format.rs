//! The table of one provider: a first line, and a section for each type.

use std::borrow::Cow;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use memchr::memmem;

use super::{Schema, TableError, validation};

/// An embedded table, or one that a repository keeps. Clones share the text.
#[derive(Clone)]
pub struct Table(Arc<Contents>);

struct Contents {
    provider: Cow<'static, str>,
    text: Cow<'static, str>,
    /// Sorted. Found on first use, so that a provider which nobody names is never paged in.
    sections: OnceLock<Vec<Section>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Mode {
    Data,
    Resource,
}

/// Where one type lies in the text.
struct Section {
    mode: Mode,
    type_name: Range<usize>,
    entries: Range<usize>,
    measured: bool,
    knows_values: bool,
}

impl Table {
    pub(crate) fn built_in(provider: &'static str, text: &'static str) -> Self {
        Self::new(provider.into(), text.into())
    }

    fn new(provider: Cow<'static, str>, text: Cow<'static, str>) -> Self {
        Self(Arc::new(Contents { provider, text, sections: OnceLock::new() }))
    }

    /// A repository's own table of `provider`. Every line is checked.
    pub fn parse(provider: &str, text: &str) -> Result<Self, TableError> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        validation::check(provider, text)?;
        Ok(Self::new(provider.to_owned().into(), text.to_owned().into()))
    }

    pub fn provider(&self) -> &str {
        &self.0.provider
    }

    pub fn version(&self) -> &str {
        self.word_of_first_line(1).unwrap_or_default()
    }

    /// It was written from the provider's documentation, and not measured.
    pub(crate) fn is_documented(&self) -> bool {
        self.word_of_first_line(2) == Some("documented")
    }

    pub fn is_embedded(&self) -> bool {
        matches!(self.0.text, Cow::Borrowed(_))
    }

    pub fn resource(&self, type_name: &str) -> Option<Schema<'_>> {
        self.schema(Mode::Resource, type_name)
    }

    pub fn data_source(&self, type_name: &str) -> Option<Schema<'_>> {
        self.schema(Mode::Data, type_name)
    }

    /// Every managed type, sorted by name.
    #[cfg(test)]
    pub(crate) fn resources(&self) -> impl Iterator<Item = (&str, Schema<'_>)> {
        let managed = self.sections().iter().filter(|section| section.mode == Mode::Resource);
        managed.map(|section| (section.key(self.text()).1, section.schema(self.text())))
    }

    pub(crate) fn text(&self) -> &str {
        &self.0.text
    }

    fn word_of_first_line(&self, index: usize) -> Option<&str> {
        self.text().lines().next()?.split_ascii_whitespace().nth(index)
    }

    fn schema(&self, mode: Mode, type_name: &str) -> Option<Schema<'_>> {
        let (text, sections) = (self.text(), self.sections());
        let index = sections.binary_search_by(|one| one.key(text).cmp(&(mode, type_name))).ok()?;
        Some(sections[index].schema(text))
    }

    fn sections(&self) -> &[Section] {
        self.0.sections.get_or_init(|| sections(self.text()))
    }
}

impl Section {
    /// `range` starts after the `@`.
    fn at(text: &str, range: Range<usize>) -> Option<Self> {
        let header = text[range.clone()].split_inclusive('\n').next()?;
        let mut words = header.trim_end().split(' ');
        let (mode, type_name) = (words.next()?, words.next()?);
        let start = range.start + mode.len() + 1;
        Some(Self {
            mode: if mode == "data" { Mode::Data } else { Mode::Resource },
            type_name: start..start + type_name.len(),
            entries: range.start + header.len()..range.end,
            measured: words.clone().any(|word| word == "measured"),
            knows_values: words.any(|word| word == "known"),
        })
    }

    fn schema<'a>(&self, text: &'a str) -> Schema<'a> {
        let &Self { measured, knows_values, .. } = self;
        Schema { entries: &text[self.entries.clone()], measured, knows_values }
    }

    fn key<'a>(&self, text: &'a str) -> (Mode, &'a str) {
        (self.mode, &text[self.type_name.clone()])
    }
}

fn sections(text: &str) -> Vec<Section> {
    let starts = memmem::find_iter(text.as_bytes(), "\n@").map(|at| at + 1);
    let bounds = Vec::from_iter(starts.chain([text.len()]));
    let sections = bounds.windows(2).filter_map(|ends| Section::at(text, ends[0] + 1..ends[1]));
    let mut sections = Vec::from_iter(sections);
    sections.sort_by_key(|section| section.key(text));
    sections
}

impl PartialEq for Table {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
            || (self.is_embedded(), self.text()) == (other.is_embedded(), other.text())
    }
}

/// A text can be megabytes long, so it is left out.
impl Hash for Table {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.provider(), self.text().len()).hash(state);
    }
}

impl fmt::Debug for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Table({} {})", self.provider(), self.version())
    }
}
