//! Reads a file in the JSON form, into the same facts as the native syntax.

mod schema;
mod value;

use jsonc_parser::ast::{Object, ObjectProp, Value};
use jsonc_parser::common::Ranged;
use jsonc_parser::errors::{ParseError, ParseErrorKind};
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};

use crate::fault::{Cause, Fault, quote};
use crate::scan::token_at;
use crate::source::Source;
use crate::{
    Attribute, Block, Body, FileFacts, Name, Problem, ProblemKind, Span, limits, top_level,
};
use schema::Meaning;

const STRICT: ParseOptions = ParseOptions {
    allow_comments: false,
    allow_loose_object_property_names: false,
    allow_trailing_commas: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

const FILE_LEFT_OUT: &str = "the file was left out";

pub(crate) fn read(source: Source) -> FileFacts {
    let mut reader = Reader { source, problems: Vec::new(), faults: 0, depth: 0 };
    let mut blocks = Vec::new();
    match parse_to_ast(source.text, &CollectOptions::default(), &STRICT).map(|ast| ast.value) {
        Ok(Some(root)) => reader.top_level(&root, &mut blocks),
        Ok(None) => reader.report(Cause::NotObject.at(0..0), FILE_LEFT_OUT),
        Err(error) => reader.report_invalid_json(&error),
    }
    let blocks = blocks.into_iter().map(Into::into).collect();
    FileFacts { blocks, comments: Vec::new(), problems: reader.problems }
}

struct Reader<'a> {
    source: Source<'a>,
    problems: Vec<Problem>,
    /// Includes those past the limit, which are not reported.
    faults: usize,
    depth: usize,
}

/// The keys that lead to a block's body.
struct Heading<'a> {
    kind: &'a str,
    labels: Vec<Name>,
    label_count: usize,
}

impl Reader<'_> {
    fn top_level(&mut self, root: &Value, blocks: &mut Vec<Block>) {
        for property in self.objects(root).into_iter().flat_map(properties) {
            if let Some(label_count) = top_level::label_count(property.name.as_str()) {
                self.blocks(property, label_count, blocks);
            }
        }
    }

    fn blocks(&mut self, property: &ObjectProp, label_count: usize, blocks: &mut Vec<Block>) {
        let mut heading = Heading { kind: property.name.as_str(), labels: Vec::new(), label_count };
        self.nested(property, |reader| reader.labelled(property, &mut heading, blocks));
    }

    fn labelled(&mut self, property: &ObjectProp, heading: &mut Heading, blocks: &mut Vec<Block>) {
        for (index, object) in self.objects(&property.value).into_iter().enumerate() {
            if heading.labels.len() == heading.label_count {
                // The bodies in an array share one key, which only the first can span.
                let brace = self.source.span(object.start()..object.start() + 1);
                let header = if index == 0 { self.span(&property.name) } else { brace };
                blocks.push(self.block(heading, header, object));
                continue;
            }
            for label in properties(object) {
                heading.labels.push(label.name.as_str().into());
                self.labelled(label, heading, blocks);
                heading.labels.pop();
            }
        }
    }

    fn block(&mut self, heading: &Heading, header: Span, object: &Object) -> Block {
        let earlier_faults = self.faults;
        let (mut attributes, mut blocks) = (Vec::new(), Vec::new());
        for property in properties(object) {
            let name = property.name.as_str();
            match schema::meaning(heading.kind, name) {
                Meaning::Blocks(label_count) => self.blocks(property, label_count, &mut blocks),
                Meaning::Value(strings) => attributes.push(Attribute {
                    name: name.into(),
                    at: self.span(property),
                    value: self.value(&property.value, heading.kind, strings),
                }),
            }
        }
        let braces = self.span(object);
        Block {
            kind: heading.kind.into(),
            labels: heading.labels.as_slice().into(),
            at: Span { end: braces.end, ..header },
            header,
            braces,
            body: Body { attributes: attributes.into(), blocks: blocks.into() },
            damaged: self.faults > earlier_faults,
        }
    }

    /// Wherever a body or a level of labels stands, so may an array of them, or null for none.
    fn objects<'v, 't>(&mut self, value: &'v Value<'t>) -> Vec<&'v Object<'t>> {
        let candidates = match value {
            Value::Array(array) => array.elements.as_slice(),
            single => std::slice::from_ref(single),
        };
        let mut objects = Vec::new();
        for candidate in candidates {
            match candidate {
                Value::Object(object) => objects.push(object),
                Value::NullKeyword(_) => {}
                other => {
                    let range = self.span(other).range();
                    let shown = quote(&self.source.text[range.clone()]);
                    self.report(Cause::NotObject.at(range), &format!("{shown} was left out"));
                }
            }
        }
        objects
    }

    /// Reads one level further in, unless that is past the limit.
    fn nested<T>(&mut self, node: &impl Ranged, read: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth == limits::NESTING {
            let fault = Cause::TooDeep.at(node.start()..node.start() + 1);
            self.report(fault, "what lies deeper was left out");
            return None;
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        Some(result)
    }

    fn span(&self, node: &impl Ranged) -> Span {
        self.source.span(node.start()..node.end())
    }

    fn report(&mut self, fault: Fault, consequence: &str) {
        let Source { file, text, .. } = self.source;
        if self.faults < limits::SYNTAX_ERRORS {
            self.problems.push(fault.problem(file, text, consequence));
        } else if self.faults == limits::SYNTAX_ERRORS {
            let fault = Cause::TooManyErrors.at(fault.range);
            self.problems.push(fault.problem(file, text, "some of the file was left out"));
        }
        self.faults += 1;
    }

    fn report_invalid_json(&mut self, error: &ParseError) {
        let range = token_at(self.source.text, error.range().start);
        if matches!(error.kind(), ParseErrorKind::NestingDepthExceeded) {
            return self.report(Cause::TooDeep.at(range), FILE_LEFT_OUT);
        }
        let cause = quote(&error.kind().to_string().to_lowercase());
        let message = format!("invalid JSON: {}; {FILE_LEFT_OUT}", cause.trim_matches('`'));
        let span = self.source.span(range);
        self.problems.push(Problem { kind: ProblemKind::Syntax, span, message });
    }
}

/// The properties of a body or a level of labels, without comments.
fn properties<'v, 't>(object: &'v Object<'t>) -> impl Iterator<Item = &'v ObjectProp<'t>> {
    object.properties.iter().filter(|property| property.name.as_str() != "//")
}
