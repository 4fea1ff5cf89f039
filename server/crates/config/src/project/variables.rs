//! The values that a root's variables are given from outside: variable files and `--var` flags.
//!
//! Values may be secrets, so no error and no `Debug` output here shows one.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use hcl_deps_eval::{Value, constant};
use hcl_deps_syntax::{Expr, ExprKind, FileId, Format, Name, ProblemKind, Span};
use serde_json::Value as Json;

use super::storage::Encoding;
use super::tfvars_names::is_automatic;

/// A file of assignments is what a `locals` block holds.
const OPENING: &str = "locals {\n";

/// The values that the settings, the flags or the files of a repository give for one deployment.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Environment {
    pub name: Option<String>,
    /// Lowest precedence first.
    pub sources: Vec<Arc<VariableSource>>,
    /// The user named it by flags or settings, so a variable that no source sets takes its default.
    /// With automatic files alone, such a variable may still be set some other way and stays free.
    pub is_complete: bool,
    /// For one that nobody has named: why we take it to exist, as a phrase.
    pub evidence: Option<String>,
    /// Where it is a guess which files are passed: sources that hold however that guess turns out.
    pub sure_sources: Option<Vec<Arc<VariableSource>>>,
}

#[derive(Clone, PartialEq)]
pub struct VariableSource {
    /// As messages call it: `terraform.tfvars`, `env/prod.tfvars` or `--var`.
    pub name: String,
    values: Arc<Values>,
    /// For a file, where it is kept.
    pub path: Option<Arc<Path>>,
    /// Where that leads, if it is a symlink.
    pub real_path: Option<Arc<Path>>,
    /// The offset of each line, as the spans of its values count.
    line_starts: Arc<[u32]>,
}

/// No literal is NaN. With `Eq`, two `Arc`s of one source are equal without a look inside.
impl Eq for VariableSource {}

#[derive(PartialEq)]
enum Values {
    File(BTreeMap<Name, Assignment>),
    Flag {
        variable: String,
        text: String,
    },
    Unreadable,
    /// These variables, to values that may not be the ones in use.
    Withheld(Vec<Name>),
}

impl Eq for Values {}

/// Many roots and plans may ask for one large value, so it is evaluated once.
struct Assignment(Expr, OnceLock<Value>);

impl PartialEq for Assignment {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

/// What one source says about one variable.
#[derive(Clone, Copy)]
pub enum Given<'a> {
    /// To be evaluated with no names or functions in scope. Its positions lie in no project file.
    Expression(&'a Expr),
    /// The raw text, whose meaning depends on the variable's type.
    Flag(&'a str),
    /// Perhaps nothing, perhaps any value.
    Unreadable,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause}")]
pub struct VariableFileError {
    /// Counted from 1.
    pub line: usize,
    pub cause: &'static str,
}

impl VariableSource {
    pub fn file(name: impl Into<String>, text: &str) -> Result<Self, VariableFileError> {
        Self::stored_file(name, text, Encoding::Utf8)
    }

    /// Reads JSON if `name` ends in `.json` or, as OpenTofu does, if it is no `.tfvars` and the
    /// text starts with `{`.
    pub fn stored_file(
        name: impl Into<String>,
        text: &str,
        encoding: Encoding,
    ) -> Result<Self, VariableFileError> {
        let name = name.into();
        let is_json = name.ends_with(".json")
            || (!name.ends_with(".tfvars") && text.trim_start().starts_with('{'));
        check_encoding(text, if is_json { Format::Json } else { Format::Native }, encoding)?;
        let values = if is_json { json_values(text) } else { native_values(text) };
        let first = if is_json { 0 } else { OPENING.len() };
        let starts = text.match_indices('\n').map(|(end, _)| (first + end + 1) as u32);
        Ok(Self {
            line_starts: starts.collect(),
            ..Self::new(
                name,
                Values::File(
                    values?
                        .into_iter()
                        .map(|(name, it)| (name, Assignment(it, OnceLock::new())))
                        .collect(),
                ),
            )
        })
    }

    fn new(name: String, values: Values) -> Self {
        Self {
            name,
            values: values.into(),
            path: None,
            real_path: None,
            line_starts: Arc::default(),
        }
    }

    pub fn kept_at(self, path: &Path) -> Self {
        Self { path: Some(path.into()), ..self }
    }

    pub(super) fn with_text(&self, text: &str) -> Self {
        let new = Self::file(&self.name, text).unwrap_or_else(|_| Self::unreadable(&self.name));
        Self { path: self.path.clone(), real_path: self.real_path.clone(), ..new }
    }

    /// The line of a part of one of its values, counted from 1.
    pub fn line_of(&self, part: Span) -> usize {
        1 + self.line_starts.partition_point(|&start| start <= part.start)
    }

    /// A file that may set any variable to a value that we do not know.
    pub fn unreadable(name: impl Into<String>) -> Self {
        Self::new(name.into(), Values::Unreadable)
    }

    pub fn flag(variable: impl Into<String>, text: impl Into<String>) -> Self {
        let values = Values::Flag { variable: variable.into(), text: text.into() };
        Self::new("--var".to_owned(), values)
    }

    pub fn is_unreadable(&self) -> bool {
        *self.values == Values::Unreadable
    }

    /// Whether the engines load it without being told to.
    pub fn is_automatic(&self) -> bool {
        !self.name.contains('/') && is_automatic(Path::new(&self.name))
    }

    /// For a file that may or may not be passed: what it sets stays free.
    pub fn withheld(&self) -> Self {
        let values = match &*self.values {
            Values::File(values) => Values::Withheld(values.keys().cloned().collect()),
            _ => Values::Unreadable,
        };
        Self::new(self.name.clone(), values)
    }

    /// The variables that it sets; `None` if it cannot be read.
    pub fn names(&self) -> Option<Vec<&str>> {
        match &*self.values {
            Values::File(values) => Some(values.keys().map(Name::as_str).collect()),
            Values::Flag { variable, .. } => Some(vec![variable]),
            Values::Withheld(names) => Some(names.iter().map(Name::as_str).collect()),
            Values::Unreadable => None,
        }
    }

    /// That of a `Given::Expression`.
    pub fn value(&self, variable: &str) -> Option<Value> {
        let Values::File(values) = &*self.values else { return None };
        let Assignment(written, value) = values.get(variable)?;
        Some(value.get_or_init(|| constant(&written.anchored())).clone())
    }

    pub fn given(&self, variable: &str) -> Option<Given<'_>> {
        match &*self.values {
            Values::File(values) => values.get(variable).map(|it| Given::Expression(&it.0)),
            Values::Flag { variable: own, text } => (own == variable).then_some(Given::Flag(text)),
            Values::Unreadable => Some(Given::Unreadable),
            Values::Withheld(names) => {
                names.iter().any(|name| name == variable).then_some(Given::Unreadable)
            }
        }
    }
}

impl fmt::Debug for VariableSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut source = f.debug_struct("VariableSource");
        source.field("name", &self.name);
        match &*self.values {
            Values::File(values) => source.field("sets", &values.keys()),
            Values::Flag { variable, .. } => source.field("sets", &[variable]),
            Values::Withheld(names) => source.field("sets", names),
            Values::Unreadable => source.field("is_unreadable", &true),
        }
        .finish()
    }
}

fn check_encoding(text: &str, format: Format, encoding: Encoding) -> Result<(), VariableFileError> {
    if encoding == Encoding::Utf8 {
        return Ok(());
    }
    let block = format!("{OPENING}{text}\n}}");
    let facts = hcl_deps_syntax::parse(FileId::default(), format, &block);
    encoding.fault(format, &block, &facts).map_or(Ok(()), |(range, cause)| {
        Err(VariableFileError { line: block[..range.start].matches('\n').count().max(1), cause })
    })
}

fn native_values(text: &str) -> Result<BTreeMap<Name, Expr>, VariableFileError> {
    let wrapped = format!("{OPENING}{text}\n}}\n");
    let facts = hcl_deps_syntax::parse(FileId(0), Format::Native, &wrapped);
    let error = |span: Span, cause| {
        // The line that was put in front makes up for counting from 1.
        let line = wrapped[..span.start as usize].matches('\n').count();
        Err(VariableFileError { line: line.min(text.lines().count()).max(1), cause })
    };
    // The parser's own messages quote the text.
    let block = match (facts.problems.first(), facts.blocks.as_slice()) {
        (Some(problem), _) if problem.kind == ProblemKind::Limit => {
            return error(problem.span, "the text is too large or too deeply nested");
        }
        (Some(problem), _) => return error(problem.span, "invalid syntax"),
        (None, [block]) => block,
        (None, blocks) => {
            return error(blocks.last().map_or_else(Span::default, |b| b.header), "invalid syntax");
        }
    };
    if let Some(nested) = block.body.blocks.first() {
        return error(nested.header, "a variable file holds `NAME = VALUE` lines, not blocks");
    }
    let mut values = BTreeMap::new();
    for attribute in &block.body.attributes {
        if values.insert(attribute.name.clone(), attribute.value.clone()).is_some() {
            return error(attribute.at, "this variable is set twice");
        }
    }
    Ok(values)
}

fn json_values(text: &str) -> Result<BTreeMap<Name, Expr>, VariableFileError> {
    match serde_json::from_str(text) {
        Ok(Json::Object(values)) => {
            let given = |(name, value): (&String, _)| {
                // The parser keeps no positions, and the first mention is nearly always the key.
                let start = text.find(&format!("\"{name}\"")).unwrap_or(0) as u32;
                (name.into(), literal(value, Span { start, end: start, ..Span::default() }))
            };
            Ok(values.iter().map(given).collect())
        }
        Ok(_) => Err(VariableFileError { line: 1, cause: "a JSON object is expected" }),
        Err(error) => Err(VariableFileError { line: error.line().max(1), cause: "invalid JSON" }),
    }
}

/// Unlike in a `.tf.json` file, a string is no template here.
fn literal(value: &Json, at: Span) -> Expr {
    let (expr, literal) = (|kind| Expr { at, kind }, |part| literal(part, at));
    expr(match value {
        Json::Null => ExprKind::Null,
        Json::Bool(value) => ExprKind::Bool(*value),
        Json::Number(number) => {
            number.as_f64().map_or_else(|| ExprKind::Invalid([].into()), ExprKind::Number)
        }
        Json::String(text) => ExprKind::Text(text.into()),
        Json::Array(elements) => ExprKind::Tuple(elements.iter().map(literal).collect()),
        Json::Object(items) => {
            let item =
                |(key, value): (&String, _)| (expr(ExprKind::Text(key.into())), literal(value));
            ExprKind::Object(items.iter().map(item).collect())
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_json_string_is_no_template() {
        let source = VariableSource::file("a.tfvars.json", r#"{"v": "${a} $${b}"}"#).unwrap();
        let Some(Given::Expression(value)) = source.given("v") else { panic!("v is not set") };
        assert_eq!(value.as_text().unwrap(), "${a} $${b}");
        assert!(source.given("other").is_none());
    }

    #[test]
    fn an_error_has_a_line_and_a_cause() {
        let cases = [
            ("a", "a = 1\nb = \"secret\nc = 3\n", 2, "invalid syntax"),
            ("a", "a = 1\r\nb = 2 secret\r\n", 2, "invalid syntax"),
            ("a", "a = 1\n}\nlocals {\n", 3, "invalid syntax"),
            ("a", "a = 1\na = 2\n", 2, "this variable is set twice"),
            ("a", "\nvariable a {}", 2, "a variable file holds `NAME = VALUE` lines, not blocks"),
            ("a.json", "{\n\"a\": secret}", 2, "invalid JSON"),
            ("a.json", "\"secret\"", 1, "a JSON object is expected"),
        ];
        for (name, text, line, cause) in cases {
            assert_eq!(VariableSource::file(name, text), Err(VariableFileError { line, cause }));
        }
    }

    #[test]
    fn debug_output_shows_no_value() {
        let file = VariableSource::file("a.tfvars", "token = \"secret\"").unwrap();
        let shown = format!("{file:?} {:?}", VariableSource::flag("key", "secret"));
        assert!(shown.contains("token") && shown.contains("key") && !shown.contains("secret"));
    }
}
