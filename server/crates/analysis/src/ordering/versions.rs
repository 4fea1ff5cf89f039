//! Which releases of the engine may run a root.

use std::fmt;

use crate::graph::Graph;
use crate::{Engine, Version};

/// An engine and a range of its releases.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Releases {
    pub engine: Engine,
    first: Version,
    /// The first release past the range.
    end: Option<Version>,
}

impl Releases {
    /// The version that a setting or version file gives, else what every module's
    /// `required_version` allows.
    pub fn of(graph: &Graph) -> Self {
        if let Some(version) = graph.root.setup.engine_version {
            return Self::exactly(graph.engine, version);
        }
        // No release of OpenTofu orders differently, and its constraints are often Terraform's.
        if graph.engine == Engine::Tofu {
            return Self::allowed_by(graph.engine, std::iter::empty());
        }
        let constraints = graph.scopes().flat_map(|(_, scope)| scope.module.required_versions());
        Self::allowed_by(graph.engine, constraints.map(|text| text.as_str()))
    }

    pub fn exactly(engine: Engine, version: Version) -> Self {
        Self { engine, first: version, end: Some(next_patch(version)) }
    }

    /// Constraints that the engine would refuse, being malformed or contradictory, say nothing.
    pub fn allowed_by<'a>(engine: Engine, constraints: impl Iterator<Item = &'a str>) -> Self {
        let any = Self { engine, first: Version(0, 0, 0), end: None };
        let mut range = any;
        let mut excluded = Vec::new();
        for (operator, version, parts) in constraints.flat_map(|c| c.split(',')).filter_map(term) {
            let Version(major, minor, _) = version;
            match operator {
                "" | "=" => range.narrow(version, Some(next_patch(version))),
                "!=" => excluded.push(version),
                ">" => range.narrow(next_patch(version), None),
                ">=" => range.narrow(version, None),
                "<" => range.narrow(any.first, Some(version)),
                "<=" => range.narrow(any.first, Some(next_patch(version))),
                // Only the last part that is written may grow.
                "~>" if parts == 1 => range.narrow(version, None),
                "~>" if parts == 2 => {
                    range.narrow(version, Some(Version(major.saturating_add(1), 0, 0)))
                }
                "~>" => range.narrow(version, Some(Version(major, minor.saturating_add(1), 0))),
                _ => {}
            }
        }
        range.trim(&excluded);
        if range.all_before(range.first) { any } else { range }
    }

    fn narrow(&mut self, first: Version, end: Option<Version>) {
        self.first = self.first.max(first);
        self.end = self.end.into_iter().chain(end).min();
    }

    /// An excluded release matters only at an end of the range.
    fn trim(&mut self, excluded: &[Version]) {
        while excluded.contains(&self.first) && next_patch(self.first) != self.first {
            self.first = next_patch(self.first);
        }
        while let Some(last) = self.last().filter(|last| excluded.contains(last)) {
            self.end = Some(last);
        }
    }

    /// Known unless the range ends with a whole minor series.
    fn last(self) -> Option<Version> {
        let Version(major, minor, patch) = self.end?;
        Some(Version(major, minor, patch.checked_sub(1)?))
    }

    pub(crate) fn all_before(self, version: Version) -> bool {
        self.end.is_some_and(|end| end <= version)
    }

    pub(crate) fn any_before(self, version: Version) -> bool {
        self.first < version
    }

    /// The part of the range from `version` on.
    pub fn from(mut self, version: Version) -> Self {
        self.narrow(version, None);
        self
    }
}

impl fmt::Display for Releases {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { engine, first: first @ Version(major, minor, patch), end } = *self;
        match end {
            _ if self.last() == Some(first) => write!(f, "{engine} {first}"),
            None if first == Version(0, 0, 0) => write!(f, "{engine}"),
            None => write!(f, "{engine} {first} and later"),
            Some(end) if first == Version(0, 0, 0) => write!(f, "{engine} before {end}"),
            Some(end) if patch == 0 && end == Version(major, minor.saturating_add(1), 0) => {
                write!(f, "{engine} {major}.{minor}")
            }
            Some(end) => write!(f, "{engine} from {first} to before {end}"),
        }
    }
}

fn next_patch(Version(major, minor, patch): Version) -> Version {
    Version(major, minor, patch.saturating_add(1))
}

/// An operator, its version, and how many parts of the version are written.
fn term(text: &str) -> Option<(&str, Version, usize)> {
    let (operator, version) = text.split_at(text.find(|c: char| c.is_ascii_alphanumeric())?);
    let parts = version.split(['-', '+']).next()?.split('.').count();
    Some((operator.trim(), version.parse().ok()?, parts))
}
