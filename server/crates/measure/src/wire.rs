//! The few messages of the plugin protocol that the measurement needs.
//!
//! Versions 5 and 6 number their fields alike, except at the end of an attribute.

use std::collections::BTreeMap;

use prost::Message;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    V5,
    V6,
}

#[derive(Clone, Copy, Debug)]
pub enum Method {
    Schemas,
    Configure,
    ValidateResource,
    ValidateDataSource,
    PlannedChange,
}

impl Method {
    pub fn path(self, protocol: Protocol) -> String {
        let (v5, v6) = match self {
            Self::Schemas => ("GetSchema", "GetProviderSchema"),
            Self::Configure => ("Configure", "ConfigureProvider"),
            Self::ValidateResource => ("ValidateResourceTypeConfig", "ValidateResourceConfig"),
            Self::ValidateDataSource => ("ValidateDataSourceConfig", "ValidateDataResourceConfig"),
            Self::PlannedChange => ("PlanResourceChange", "PlanResourceChange"),
        };
        match protocol {
            Protocol::V5 => format!("/tfplugin5.Provider/{v5}"),
            Protocol::V6 => format!("/tfplugin6.Provider/{v6}"),
        }
    }
}

#[derive(Message)]
pub struct Schemas {
    #[prost(message, required, tag = "1")]
    pub provider: Schema,
    #[prost(btree_map = "string, message", tag = "2")]
    pub resources: BTreeMap<String, Schema>,
    #[prost(btree_map = "string, message", tag = "3")]
    pub data_sources: BTreeMap<String, Schema>,
}

#[derive(Message, PartialEq)]
pub struct Schema {
    #[prost(message, required, tag = "2")]
    pub block: Block,
}

#[derive(Message, PartialEq)]
pub struct Block {
    /// Left encoded, since each is read as an `Attribute` and again as its protocol's tail.
    #[prost(bytes = "vec", repeated, tag = "2")]
    pub attributes: Vec<Vec<u8>>,
    #[prost(message, repeated, tag = "3")]
    pub blocks: Vec<NestedBlock>,
}

#[derive(Message, PartialEq)]
pub struct NestedBlock {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(message, required, tag = "2")]
    pub block: Block,
    #[prost(int32, tag = "3")]
    pub nesting: i32,
    #[prost(int64, tag = "4")]
    pub min_items: i64,
}

#[derive(Message)]
pub struct Attribute {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(bytes = "vec", tag = "2")]
    pub type_json: Vec<u8>,
    #[prost(bool, tag = "4")]
    pub required: bool,
    #[prost(bool, tag = "5")]
    pub optional: bool,
    #[prost(bool, tag = "6")]
    pub computed: bool,
    #[prost(bool, tag = "7")]
    pub sensitive: bool,
}

#[derive(Message)]
pub struct AttributeTail5 {
    #[prost(bool, tag = "10")]
    pub write_only: bool,
}

#[derive(Message)]
pub struct AttributeTail6 {
    #[prost(message, optional, tag = "10")]
    pub nested: Option<NestedAttributes>,
    #[prost(bool, tag = "11")]
    pub write_only: bool,
}

#[derive(Message)]
pub struct NestedAttributes {
    #[prost(bytes = "vec", repeated, tag = "1")]
    pub attributes: Vec<Vec<u8>>,
    #[prost(int32, tag = "3")]
    pub nesting: i32,
}

#[derive(Message)]
pub struct Packed {
    #[prost(bytes = "vec", tag = "1")]
    pub msgpack: Vec<u8>,
}

/// Validates the type called `subject`, or configures a provider for engine version `subject`.
#[derive(Message)]
pub struct ConfigRequest {
    #[prost(string, tag = "1")]
    pub subject: String,
    #[prost(message, required, tag = "2")]
    pub config: Packed,
}

#[derive(Message)]
pub struct ConfigResponse {
    #[prost(message, repeated, tag = "1")]
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Message)]
pub struct PlanRequest {
    #[prost(string, tag = "1")]
    pub type_name: String,
    #[prost(message, required, tag = "2")]
    pub prior: Packed,
    #[prost(message, required, tag = "3")]
    pub proposed: Packed,
    #[prost(message, required, tag = "4")]
    pub config: Packed,
}

#[derive(Message)]
pub struct PlanResponse {
    #[prost(message, required, tag = "1")]
    pub planned: Packed,
    #[prost(message, repeated, tag = "2")]
    pub requires_replace: Vec<Path>,
    #[prost(message, repeated, tag = "4")]
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Message)]
pub struct Diagnostic {
    #[prost(int32, tag = "1")]
    severity: i32,
    #[prost(string, tag = "2")]
    summary: String,
    #[prost(string, tag = "3")]
    detail: String,
    #[prost(message, required, tag = "4")]
    path: Path,
}

#[derive(Message)]
pub struct Path {
    #[prost(message, repeated, tag = "1")]
    steps: Vec<Step>,
}

/// A step that selects an element has no name.
#[derive(Message)]
struct Step {
    #[prost(string, optional, tag = "1")]
    name: Option<String>,
}

impl Path {
    pub fn dotted(&self) -> String {
        self.steps.iter().filter_map(|step| step.name.as_deref()).collect::<Vec<_>>().join(".")
    }
}

/// An error that a provider reported, with the dotted path that it blames, possibly empty.
#[derive(Clone, Debug)]
pub struct Complaint {
    pub path: String,
    pub text: String,
}

pub fn complaints(diagnostics: &[Diagnostic]) -> Vec<Complaint> {
    const ERROR: i32 = 1;
    diagnostics
        .iter()
        .filter(|diagnostic| diagnostic.severity == ERROR)
        .map(|error| Complaint {
            path: spelled_path(&error.detail).unwrap_or_else(|| error.path.dotted()),
            text: format!("{} {}", error.summary, error.detail),
        })
        .collect()
}

/// The plugin framework spells out the whole path, where the protocol's stops at the first set.
fn spelled_path(detail: &str) -> Option<String> {
    let spelled = detail.lines().find_map(|line| line.strip_prefix("Path: "))?;
    let mut depth = 0;
    let outside_brackets = |letter: &char| {
        depth += i32::from(*letter == '[') - i32::from(*letter == ']');
        depth == 0 && *letter != ']'
    };
    Some(spelled.chars().filter(outside_brackets).collect())
}
