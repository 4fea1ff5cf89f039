//! Text to owned facts. This is the only crate that uses tree-sitter.

mod anchor;
mod escape;
mod facts;
mod fault;
mod grammar;
mod json;
pub mod limits;
mod live;
mod lower;
mod native;
mod offsets;
mod print;
mod recovery;
mod scan;
mod source;
mod top_level;

pub use anchor::{Anchor, SourceMap, anchored};
pub use facts::{
    Attribute, BinaryOperator, Block, Body, Call, Expr, ExprKind, FileFacts, FileId, For, Name,
    Problem, ProblemKind, Span, Step, StepKind, UnaryOperator,
};
pub use grammar::bare_parse;
pub use live::LiveParse;
pub use print::escaped;

use fault::Cause;
use native::Outline;
use source::Source;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    Native,
    /// The native syntax with attributes at the top too, as Terragrunt has them. Each of those
    /// becomes a block without a kind, whose label is its name.
    Terragrunt,
    Json,
}

/// Reads a whole file, whose `text` has no byte order mark. Keeps no tree.
pub fn parse(file: FileId, format: Format, text: &str) -> FileFacts {
    if text.len() > limits::FILE_BYTES {
        let problem = Cause::TooLarge.at(0..0).problem(file, text, "it was left out");
        return FileFacts { problems: vec![problem], ..FileFacts::default() };
    }
    let source = Source::new(file, text);
    match format {
        Format::Native => Outline::of(source).into_facts(|_| None),
        Format::Terragrunt => Outline::with_attributes(source, true).into_facts(|_| None),
        Format::Json => json::read(source),
    }
}

/// Reads `text` as one expression, whose spans start at `offset`.
pub fn parse_expression(file: FileId, text: &str, offset: u32) -> Option<Expr> {
    let mut expression = Source::new(file, text).expression().ok()?;
    offsets::in_expr(&mut expression, &mut |inner| inner + offset);
    Some(expression)
}

/// Reads `text` as `templatefile` does: as a template without quotes or backslash escapes.
pub fn parse_template(text: &str) -> Option<Expr> {
    Source::new(FileId::default(), text).template().ok()
}
