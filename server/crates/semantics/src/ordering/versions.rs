//! Which releases of the engine may run a root.

use std::fmt;

use hcl_deps_config::Engine;
use hcl_deps_knowledge::Version;
use hcl_deps_knowledge::version::{VersionRange, Versioned};

use crate::graph::Graph;

/// An engine and a range of its releases.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Releases {
    pub engine: Engine,
    range: VersionRange,
}

impl Releases {
    /// The version that a setting or version file gives, else what the series in a version file and
    /// every module's `required_version` allow.
    pub fn of(graph: &Graph) -> Self {
        if let Some(version) = graph.root.setup.engine_version {
            return Self::exactly(graph.engine, version);
        }
        let pinned = graph.root.setup.engine_constraint.as_deref().into_iter();
        // No release of OpenTofu orders differently, and its constraints are often Terraform's.
        if graph.engine == Engine::Tofu {
            return Self::allowed_by(graph.engine, pinned);
        }
        let constraints = graph.scopes().flat_map(|(_, scope)| scope.module.required_versions());
        Self::allowed_by(graph.engine, constraints.map(|text| text.as_str()).chain(pinned))
    }

    pub(crate) fn exactly(engine: Engine, version: Version) -> Self {
        Self { engine, range: VersionRange::exactly(version) }
    }

    pub fn allowed_by<'a>(engine: Engine, constraints: impl Iterator<Item = &'a str>) -> Self {
        Self { engine, range: VersionRange::allowed_by(Versioned::Engine, constraints) }
    }

    pub fn all_before(self, version: Version) -> bool {
        self.range.all_before(version)
    }

    pub fn any_before(self, version: Version) -> bool {
        self.range.first < version
    }

    /// The part of the range from `version` on.
    pub(crate) fn from(mut self, version: Version) -> Self {
        self.range.narrow(version, None);
        self
    }
}

impl fmt::Display for Releases {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { engine, range } = *self;
        let VersionRange { first: first @ Version(major, minor, patch), end } = range;
        match end {
            _ if range.last() == Some(first) => write!(f, "{engine} {first}"),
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
