//! What users can set, in `.hcl-deps.toml`, by flags or in an editor.

pub(super) mod baseline;
pub(super) mod config;
mod environments;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{Display, Formatter};
use std::marker::PhantomData;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use hcl_deps_config::project::VariableSource;
use hcl_deps_config::{Code, Engine, Severity};
use hcl_deps_knowledge::{Harm, Version};
use ignore::gitignore::GitignoreBuilder;
use serde::de::{DeserializeOwned, Error, Visitor};
use serde::{Deserialize, Deserializer};
use toml::Spanned;

pub use environments::EnvironmentSetting;

use super::Problem;
use super::vfs::disk::line_at;

pub const CONFIG_FILE: &str = ".hcl-deps.toml";
const FORMAT_VERSION: u32 = 1;

/// Paths and patterns are relative to the file that holds them, or to each workspace folder.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    pub version: Option<u32>,
    pub engine: Option<Engine>,
    #[serde(alias = "engineVersion")]
    pub engine_version: Option<Version>,
    /// In the syntax of `.gitignore`.
    #[serde(deserialize_with = "patterns")]
    pub exclude: Vec<String>,
    /// When not empty, the only roots.
    #[serde(deserialize_with = "patterns")]
    pub roots: Vec<String>,
    #[serde(alias = "readOnly")]
    pub read_only: Vec<PathBuf>,
    pub state: Option<PathBuf>,
    /// Takes the place of `state`.
    #[serde(skip)]
    pub reads_state_from_stdin: bool,
    pub baseline: Option<PathBuf>,
    /// Leaves any baseline unread.
    #[serde(skip)]
    pub no_baseline: bool,
    #[serde(deserialize_with = "rules")]
    pub rules: BTreeMap<Code, Level>,
    /// Dotted argument paths by resource type.
    pub forces_replacement: BTreeMap<String, BTreeSet<String>>,
    /// By resource type.
    pub harm: BTreeMap<String, Harm>,
    pub environments: Vec<EnvironmentSetting>,
    /// In the order of the command line. Any of them takes the place of `environments`.
    #[serde(skip)]
    pub variables: Vec<VariableFlag>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum VariableFlag {
    /// `name` is as it was typed, and `path` absolute.
    File {
        name: String,
        path: PathBuf,
    },
    Value {
        variable: String,
        source: Arc<VariableSource>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Off,
    Hint,
    Info,
    Warning,
    Error,
}

impl Level {
    pub(super) fn severity(self) -> Option<Severity> {
        match self {
            Self::Off => None,
            Self::Hint => Some(Severity::Hint),
            Self::Info => Some(Severity::Info),
            Self::Warning => Some(Severity::Warning),
            Self::Error => Some(Severity::Error),
        }
    }
}

impl Settings {
    /// Reads the text of the configuration file at `path`.
    pub(super) fn parse(path: &Path, text: &str) -> Result<Self, Problem> {
        #[derive(Deserialize)]
        struct Versioned {
            version: Option<Spanned<u32>>,
        }

        // A newer file may hold keys that are unknown here, so its version is the real cause.
        let Versioned { version } = from_toml(path, text)?;
        if let Some(version) = version.filter(|version| *version.get_ref() != FORMAT_VERSION) {
            let message = format!(
                "this hcl-deps reads version {FORMAT_VERSION} of the file, not version {}",
                version.get_ref()
            );
            let line = line_at(text.as_bytes(), version.span().start);
            return Err(Problem::error(path, message).at_line(line));
        }
        from_toml(path, text)
    }
}

fn from_toml<T: DeserializeOwned>(path: &Path, text: &str) -> Result<T, Problem> {
    toml::from_str(text).map_err(|error| {
        let message = (error.message().trim())
            .replace("unknown field", "unknown key")
            .replace("missing field", "missing key")
            .replace("expected u32", "expected a number")
            .replace("unknown variant", "unknown value");
        let line = error.span().map(|span| line_at(text.as_bytes(), span.start));
        Problem { line, ..Problem::error(path, message) }
    })
}

/// Checked while it is read, so that an error has the line of this very element.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Checked<T>(T);

impl<'de, T: FromStr<Err: Display>> Deserialize<'de> for Checked<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Parser<T>(PhantomData<T>);

        impl<T: FromStr<Err: Display>> Visitor<'_> for Parser<T> {
            type Value = T;

            fn expecting(&self, f: &mut Formatter<'_>) -> std::fmt::Result {
                f.write_str("a string")
            }

            fn visit_str<E: Error>(self, text: &str) -> Result<T, E> {
                text.parse().map_err(E::custom)
            }
        }

        deserializer.deserialize_str(Parser(PhantomData)).map(Self)
    }
}

struct Pattern(String);

impl FromStr for Pattern {
    type Err = ignore::Error;

    fn from_str(text: &str) -> Result<Self, ignore::Error> {
        GitignoreBuilder::new("").add_line(None, text).map(|_| Self(text.to_owned()))
    }
}

fn patterns<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    let patterns = Vec::deserialize(deserializer)?;
    Ok(patterns.into_iter().map(|Checked(Pattern(pattern))| pattern).collect())
}

fn optional_pattern<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<String>, D::Error> {
    Ok(Option::deserialize(deserializer)?.map(|Checked(Pattern(pattern))| pattern))
}

fn rules<'de, D: Deserializer<'de>>(deserializer: D) -> Result<BTreeMap<Code, Level>, D::Error> {
    let levels = BTreeMap::deserialize(deserializer)?;
    Ok(levels.into_iter().map(|(Checked(code), level)| (code, level)).collect())
}
