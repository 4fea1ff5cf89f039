//! Streams a state file. Values are skipped byte by byte, so they are never held or quoted.

use std::fmt;
use std::io::{BufRead, BufReader, Read};

use hcl_deps_syntax::Name;
use rustc_hash::FxHashSet;
use serde::de::{IgnoredAny, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::{Instance, State};
use crate::model::{Key, Kind};
use crate::{Address, InstanceKey};

const FORMAT_VERSION: u64 = 4;

/// Reads as the end of "the state cannot be used because ...".
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StateError {
    #[error("it is empty")]
    Empty,
    #[error("it is encrypted")]
    Encrypted,
    #[error("its format is version {0}, and only version {FORMAT_VERSION} is read")]
    OtherVersion(u64),
    #[error("it is the output of `show -json`, which leaves out create_before_destroy")]
    Shown,
    #[error("it is JSON but not a state file")]
    NotState,
    #[error("it is not a regular file")]
    NotAFile,
    #[error("it is cut short")]
    CutShort,
    #[error("it is not a state file in JSON (line {line}, column {column})")]
    Malformed { line: usize, column: usize },
    #[error("it could not be read: {0}")]
    Io(String),
}

impl From<std::io::Error> for StateError {
    fn from(error: std::io::Error) -> Self {
        Self::Io(error.to_string())
    }
}

impl From<serde_json::Error> for StateError {
    /// The parser's own message would quote the value that it met.
    fn from(error: serde_json::Error) -> Self {
        match error.classify() {
            serde_json::error::Category::Io => std::io::Error::from(error).into(),
            serde_json::error::Category::Eof => Self::CutShort,
            _ => Self::Malformed { line: error.line(), column: error.column() },
        }
    }
}

impl State {
    /// `source` yields UTF-8 without a byte order mark.
    pub fn read(source: impl Read) -> Result<Self, StateError> {
        let mut source = BufReader::with_capacity(1 << 16, source);
        if source.fill_buf()?.trim_ascii().is_empty() {
            return Err(StateError::Empty);
        }
        let mut header = Header::default();
        let mut parser = serde_json::Deserializer::from_reader(source);
        let state =
            parser.deserialize_map(&mut header).and_then(|state| parser.end().map(|()| state));
        // What the file says that it is explains a failure better than where the parser stopped.
        match header {
            Header { encrypted: true, .. } => Err(StateError::Encrypted),
            Header { shown: true, .. } => Err(StateError::Shown),
            Header { version: Some(FORMAT_VERSION), .. } => Ok(state?),
            Header { version: Some(other), .. } => Err(StateError::OtherVersion(other)),
            Header { version: None, .. } => {
                Err(state.err().map_or(StateError::NotState, Into::into))
            }
        }
    }
}

#[derive(Default)]
struct Header {
    version: Option<u64>,
    encrypted: bool,
    shown: bool,
}

impl<'de> Visitor<'de> for &mut Header {
    type Value = State;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a state")
    }

    fn visit_map<A: serde::de::MapAccess<'de>>(self, mut map: A) -> Result<State, A::Error> {
        let mut state = State::default();
        while let Some(key) = map.next_key::<String>()? {
            self.encrypted |= key == "encrypted_data";
            self.shown |= key == "format_version";
            match key.as_str() {
                "version" => self.version = Some(map.next_value()?),
                "resources" => {
                    state = map.next_value::<Option<Folded<State>>>()?.unwrap_or_default().0
                }
                _ => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        Ok(state)
    }
}

#[derive(Deserialize)]
struct Resource {
    #[serde(default)]
    module: String,
    mode: String,
    r#type: Name,
    name: Name,
    #[serde(default)]
    instances: Folded<Instances>,
}

#[derive(Deserialize)]
struct Object {
    #[serde(default)]
    index_key: InstanceKey,
    /// An old object that a replacement has yet to destroy.
    deposed: Option<IgnoredAny>,
    #[serde(default)]
    create_before_destroy: bool,
    dependencies: Option<Vec<String>>,
}

#[derive(Default)]
struct Instances {
    flags: Vec<(InstanceKey, bool)>,
    dependencies: FxHashSet<String>,
}

/// Takes in the elements of an array one at a time.
trait Fold: Default {
    type Element: for<'de> Deserialize<'de>;

    fn add(&mut self, element: Self::Element);
}

impl Fold for Instances {
    type Element = Object;

    fn add(&mut self, object: Object) {
        if object.deposed.is_none() {
            self.flags.push((object.index_key, object.create_before_destroy));
        }
        self.dependencies.extend(object.dependencies.into_iter().flatten());
    }
}

impl Fold for State {
    type Element = Resource;

    fn add(&mut self, resource: Resource) {
        let Some(module) = Address::parse(&resource.module).filter(|_| resource.mode == "managed")
        else {
            return;
        };
        let block = Key { kind: Kind::Resource, type_name: resource.r#type, name: resource.name };
        let id = self.intern(module.without_keys().child(&block, InstanceKey::None).to_string());
        let Instances { flags, dependencies } = resource.instances.0;
        self.records[id].instances.extend(flags.into_iter().map(|(key, creates_first)| Instance {
            keys: module.0.iter().map(|(_, key)| key.clone()).chain([key]).collect(),
            creates_first,
        }));
        for dependency in dependencies {
            let dependency = self.intern(dependency);
            self.records[dependency].add_dependent(id);
        }
    }
}

#[derive(Default)]
struct Folded<T>(T);

impl<'de, T: Fold> Deserialize<'de> for Folded<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Self::default())
    }
}

impl<'de, T: Fold> Visitor<'de> for Folded<T> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an array")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut elements: A) -> Result<Self, A::Error> {
        while let Some(element) = elements.next_element()? {
            self.0.add(element);
        }
        Ok(self)
    }
}
