//! The engine and version that the files of version managers ask for: asdf, mise, tfenv and tenv.

use std::path::{Path, PathBuf};

use hcl_deps_config::Engine;
use hcl_deps_knowledge::Version;
use toml::{Table, Value};

use crate::workspace::vfs::files::Files;

#[derive(Clone, Copy)]
enum Syntax {
    ToolVersions,
    Mise,
    /// The file holds one engine's version and nothing else.
    Only(Engine),
}

/// Within one folder, a later file overrides an earlier one.
const VERSION_FILES: [(&str, Syntax); 11] = [
    (".tool-versions", Syntax::ToolVersions),
    (".config/mise/config.toml", Syntax::Mise),
    (".config/mise.toml", Syntax::Mise),
    (".mise/config.toml", Syntax::Mise),
    ("mise/config.toml", Syntax::Mise),
    ("mise.toml", Syntax::Mise),
    (".mise.toml", Syntax::Mise),
    ("mise.local.toml", Syntax::Mise),
    (".mise.local.toml", Syntax::Mise),
    (".opentofu-version", Syntax::Only(Engine::Tofu)),
    (".terraform-version", Syntax::Only(Engine::Terraform)),
];

/// Whether an entry of a folder is a version file, or a folder that may lead to one.
pub(crate) fn may_pin(entry: &str) -> bool {
    VERSION_FILES.iter().any(|(name, _)| first_part(name) == entry)
}

fn first_part(name: &str) -> &str {
    name.split_once('/').map_or(name, |(folder, _)| folder)
}

/// The word of the nearest version files.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Pins {
    /// Terraform where one folder pins both.
    pub engine: Option<Engine>,
    /// Those that were read from a subfolder such as `.config`, which nothing else has watched.
    pub nested_files: Vec<PathBuf>,
    requests: [Request; 2],
}

/// What a version file asks of one engine.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Request {
    /// Such as `latest`, `system` or a pattern, which only the version manager can resolve.
    #[default]
    Any,
    Major(u32),
    Minor(u32, u32),
    Release(Version),
}

impl Pins {
    /// Only where one release is named.
    pub fn version(&self, engine: Engine) -> Option<Version> {
        match self.requests[engine as usize] {
            Request::Release(version) => Some(version),
            _ => None,
        }
    }

    /// Where a series is named, its releases, as `required_version` would spell them.
    pub fn constraint(&self, engine: Engine) -> Option<String> {
        match self.requests[engine as usize] {
            Request::Major(major) => Some(format!("~> {major}.0")),
            Request::Minor(major, minor) => Some(format!("~> {major}.{minor}.0")),
            Request::Any | Request::Release(_) => None,
        }
    }

    /// Adds the version files of `folder`.
    pub fn within(
        &self,
        files: &dyn Files,
        folder: &Path,
        may_hold: impl Fn(&str) -> bool,
    ) -> Self {
        let (mut pins, mut pinned) = (self.clone(), None);
        for (name, syntax) in VERSION_FILES.iter().filter(|(name, _)| may_hold(first_part(name))) {
            let path = folder.join(PathBuf::from_iter(name.split('/')));
            let Ok(text) = files.text(&path) else { continue };
            for (engine, request) in syntax.requests_in(&text) {
                pins.requests[engine as usize] = request;
                pinned = pinned.filter(|&other| other == Engine::Terraform).or(Some(engine));
            }
            pins.nested_files.extend(name.contains('/').then_some(path));
        }
        Self { engine: pinned.or(self.engine), ..pins }
    }
}

impl Request {
    fn parse(text: &str) -> Self {
        let text = text.strip_prefix("prefix:").unwrap_or(text);
        let release = text.split(['-', '+']).next().unwrap_or(text);
        match (text.parse(), release.split('.').count()) {
            (Ok(Version(major, ..)), 1) => Self::Major(major),
            (Ok(Version(major, minor, _)), 2) => Self::Minor(major, minor),
            (Ok(version), _) => Self::Release(version),
            (Err(_), _) => Self::Any,
        }
    }

    /// Of several versions of a tool, mise puts the first on the path.
    fn of_mise(value: &Value) -> Self {
        let inner = match value {
            Value::String(text) => return Self::parse(text),
            Value::Array(versions) => versions.first(),
            options => options.get("version").or(options.get("prefix")),
        };
        inner.map_or(Self::Any, Self::of_mise)
    }
}

impl Syntax {
    fn requests_in(self, text: &str) -> Vec<(Engine, Request)> {
        let of_line = |line: &str| {
            let mut words = line.split('#').next()?.split_whitespace();
            let engine = match self {
                Self::Only(engine) => engine,
                _ => engine_of_tool(words.next()?)?,
            };
            Some((engine, Request::parse(words.next()?)))
        };
        match self {
            Self::Mise => mise_requests(text).unwrap_or_default(),
            _ => text.lines().filter_map(of_line).collect(),
        }
    }
}

fn mise_requests(text: &str) -> Option<Vec<(Engine, Request)>> {
    let settings: Table = text.parse().ok()?;
    let tools = settings.get("tools")?.as_table()?.iter();
    let request =
        |(tool, value): (&String, _)| Some((engine_of_tool(tool)?, Request::of_mise(value)));
    Some(tools.filter_map(request).collect())
}

/// mise lets a tool name its source and options, as in `ubi:opentofu/opentofu[exe=tofu]`.
fn engine_of_tool(tool: &str) -> Option<Engine> {
    match tool.split('[').next()?.rsplit([':', '/']).next()? {
        "terraform" => Some(Engine::Terraform),
        "opentofu" | "tofu" => Some(Engine::Tofu),
        _ => None,
    }
}
