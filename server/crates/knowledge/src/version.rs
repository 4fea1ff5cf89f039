//! The releases of an engine, provider or module that version constraints allow.

use std::fmt;
use std::str::FromStr;

use serde::Deserialize;

/// Major, minor and patch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub struct Version(pub u32, pub u32, pub u32);

#[derive(Debug, thiserror::Error)]
#[error("`{0}` is not a version such as 1.9.8")]
pub struct NotAVersion(String);

impl FromStr for Version {
    type Err = NotAVersion;

    /// Missing parts are 0, and a pre-release counts as its release.
    fn from_str(text: &str) -> Result<Self, NotAVersion> {
        let release = text.trim().trim_start_matches('v').split(['-', '+']).next().unwrap_or("");
        let parts: Result<Vec<u32>, _> = release.split('.').map(str::parse).collect();
        match parts.as_deref() {
            Ok(&[major]) => Ok(Self(major, 0, 0)),
            Ok(&[major, minor]) => Ok(Self(major, minor, 0)),
            Ok(&[major, minor, patch]) => Ok(Self(major, minor, patch)),
            _ => Err(NotAVersion(text.to_owned())),
        }
    }
}

impl TryFrom<String> for Version {
    type Error = NotAVersion;

    fn try_from(text: String) -> Result<Self, NotAVersion> {
        text.parse()
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.0, self.1, self.2)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VersionRange {
    pub first: Version,
    /// The first release past the range.
    pub end: Option<Version>,
}

/// What is constrained. `~> 2` has no upper end for an engine, and means `~> 2.0` for a provider.
#[derive(Clone, Copy, PartialEq)]
pub enum Versioned {
    Engine,
    Provider,
}

impl VersionRange {
    pub(crate) const ANY: Self = Self { first: Version(0, 0, 0), end: None };

    pub fn exactly(version: Version) -> Self {
        Self { first: version, end: Some(next_patch(version)) }
    }

    /// Constraints that the engine would refuse, being malformed or contradictory, say nothing.
    pub fn allowed_by<'a>(what: Versioned, constraints: impl Iterator<Item = &'a str>) -> Self {
        let mut range = Self::ANY;
        let mut excluded = Vec::new();
        for (operator, version, parts) in constraints.flat_map(|c| c.split(',')).filter_map(term) {
            let Version(major, minor, _) = version;
            match operator {
                "" | "=" => range.narrow(version, Some(next_patch(version))),
                "!=" => excluded.push(version),
                ">" => range.narrow(next_patch(version), None),
                ">=" => range.narrow(version, None),
                "<" => range.narrow(Self::ANY.first, Some(version)),
                "<=" => range.narrow(Self::ANY.first, Some(next_patch(version))),
                // Only the last part that is written may grow.
                "~>" if parts == 1 && what == Versioned::Engine => range.narrow(version, None),
                "~>" if parts <= 2 => {
                    range.narrow(version, Some(Version(major.saturating_add(1), 0, 0)))
                }
                "~>" => range.narrow(version, Some(Version(major, minor.saturating_add(1), 0))),
                _ => {}
            }
        }
        range.trim(&excluded);
        if range.all_before(range.first) { Self::ANY } else { range }
    }

    pub fn narrow(&mut self, first: Version, end: Option<Version>) {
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
    pub fn last(self) -> Option<Version> {
        let Version(major, minor, patch) = self.end?;
        Some(Version(major, minor, patch.checked_sub(1)?))
    }

    pub fn all_before(self, version: Version) -> bool {
        self.end.is_some_and(|end| end <= version)
    }

    /// Whether it holds a release of this major version.
    pub(crate) fn has_major(self, major: u32) -> bool {
        self.first.0 <= major && !self.all_before(Version(major, 0, 0))
    }
}

/// Whether a module's release, as its download records it, is one that `constraints` allow.
/// As in the engines, a pre-release meets only a constraint that names one of the same release.
pub fn meets(version: &str, constraints: &str) -> bool {
    let Ok(release) = version.parse::<Version>() else { return true };
    constraints.split(',').all(|constraint| {
        let Some((operator, bound, _)) = term(constraint) else { return true };
        let (own, named) = (pre_release(version), pre_release(constraint));
        // A pre-release comes before its release.
        let order = (release, own.is_none(), own).cmp(&(bound, named.is_none(), named));
        match operator {
            "" | "=" => order.is_eq(),
            "!=" => order.is_ne(),
            _ if own.is_some() && (named.is_none() || release != bound) => false,
            ">" => order.is_gt(),
            ">=" => order.is_ge(),
            "<" => order.is_lt(),
            "<=" => order.is_le(),
            _ => {
                let range = VersionRange::allowed_by(Versioned::Engine, [constraint].into_iter());
                order.is_ge() && range.end.is_none_or(|end| release < end)
            }
        }
    })
}

fn pre_release(version: &str) -> Option<&str> {
    Some(version.split('+').next()?.split_once('-')?.1.trim())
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
