//! The tree-sitter parser and the kinds of node it makes.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use tree_sitter::{Language, Node, ParseOptions, ParseState, Parser, Tree};

use crate::BinaryOperator;

thread_local! {
    static PARSER: RefCell<Parser> = {
        let mut parser = Parser::new();
        parser.set_language(&language()).expect("the grammar suits this version of tree-sitter");
        RefCell::new(parser)
    };
}

fn language() -> Language {
    tree_sitter_hcl::LANGUAGE.into()
}

/// Progress reports, of 100 parser steps each, between two looks at the parser's log.
const REPORTS_BETWEEN_LOOKS: usize = 32;

/// Gives up on a text that is dense with errors, such as `f(,?,?,?`, and gives the offset of the
/// first. Text without errors is always parsed to its end.
///
/// Recovery from a long run of errors takes quadratic time in a linear number of steps, and only
/// the parser's log tells reliably that it is going on. Logging is slow, so it is sampled.
pub(crate) fn parse(text: &[u8], old: Option<&Tree>) -> Result<Tree, usize> {
    PARSER.with_borrow_mut(|parser| {
        let mut was_recovering = false;
        loop {
            if let Some(tree) = advance(parser, text, old, REPORTS_BETWEEN_LOOKS) {
                return Ok(tree);
            }
            let recovers = log_recovery(parser);
            let tree = advance(parser, text, old, 1);
            parser.set_logger(None);
            match (tree, recovers.load(Ordering::Relaxed)) {
                (Some(tree), _) => return Ok(tree),
                (None, true) if was_recovering => break,
                (None, recovers) => was_recovering |= recovers,
            }
        }
        // The parser finds the end of the text where it stands, and hands over what it has.
        Err(parser.parse("", old).map_or(0, |tree| first_error(tree.root_node())))
    })
}

/// Starts or resumes a parse, and pauses it without a tree after so many progress reports.
fn advance(parser: &mut Parser, text: &[u8], old: Option<&Tree>, reports: usize) -> Option<Tree> {
    let mut reported = 0;
    let mut on_progress = |_: &ParseState| {
        reported += 1;
        if reported < reports { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let options = ParseOptions::new().progress_callback(&mut on_progress);
    let mut read = |offset: usize, _| text.get(offset..).unwrap_or_default();
    parser.parse_with_options(&mut read, old, Some(options))
}

/// The flag is raised when the parser logs a step of error recovery. The grammar has no conflicts,
/// so only recovery makes a second version of the stack.
fn log_recovery(parser: &mut Parser) -> Arc<AtomicBool> {
    let recovers = Arc::new(AtomicBool::new(false));
    let flag = recovers.clone();
    parser.set_logger(Some(Box::new(move |_, line| {
        if ["recover_", "skip_token", "process version:1"].iter().any(|s| line.starts_with(s)) {
            flag.store(true, Ordering::Relaxed);
        }
    })));
    recovers
}

/// Runs tree-sitter alone, as the floor for benchmarks. True when there is no error node.
pub fn bare_parse(text: &str) -> bool {
    let tree = PARSER.with_borrow_mut(|parser| parser.parse(text, None));
    tree.is_some_and(|tree| !tree.root_node().has_error())
}

/// The offset of the first error or missing token below `node`.
pub(crate) fn first_error(node: Node) -> usize {
    let mut cursor = node.walk();
    while cursor.goto_first_child() {
        while !cursor.node().has_error() {
            if !cursor.goto_next_sibling() {
                cursor.goto_parent();
                return cursor.node().start_byte();
            }
        }
    }
    cursor.node().start_byte()
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Attribute,
    Block,
    BlockStart,
    QuotedLabel,
    Body,
    Identifier,
    Expression,
    /// A node whose children are read in order, since its shape says nothing or is wrong.
    Wrapper,
    Literal,
    Variable,
    Call,
    Arguments,
    Tuple,
    Object,
    ObjectItem,
    For,
    ForIntro,
    ForCondition,
    Ellipsis,
    OpenParenthesis,
    GetAttribute,
    Index,
    LegacyIndex,
    Splat,
    AttributeSplat,
    Operator(BinaryOperator),
    Not,
    Question,
    Colon,
    Template,
    Interpolation,
    IfStart,
    Else,
    ForStart,
    DirectiveEnd,
    Other,
}

impl Kind {
    pub fn of(node: Node) -> Self {
        static BY_ID: LazyLock<Vec<Kind>> = LazyLock::new(|| {
            let language = language();
            let kind = |id| Kind::named(language.node_kind_for_id(id).unwrap_or_default());
            (0..language.node_kind_count() as u16).map(kind).collect()
        });
        BY_ID.get(usize::from(node.kind_id())).copied().unwrap_or(Self::Other)
    }

    fn named(name: &str) -> Self {
        match name {
            "attribute" => Self::Attribute,
            "block" => Self::Block,
            "block_start" => Self::BlockStart,
            "string_lit" => Self::QuotedLabel,
            "body" => Self::Body,
            "identifier" => Self::Identifier,
            "expression" => Self::Expression,
            "operation" | "unary_operation" | "binary_operation" | "conditional" | "index"
            | "splat" | "attr_splat" | "full_splat" | "collection_value" | "for_expr"
            | "template_expr" | "template_directive" | "template_for" | "template_if" => {
                Self::Wrapper
            }
            "literal_value" => Self::Literal,
            "variable_expr" => Self::Variable,
            "function_call" => Self::Call,
            "function_arguments" => Self::Arguments,
            "tuple" => Self::Tuple,
            "object" => Self::Object,
            "object_elem" => Self::ObjectItem,
            "for_tuple_expr" | "for_object_expr" => Self::For,
            "for_intro" => Self::ForIntro,
            "for_cond" => Self::ForCondition,
            "ellipsis" => Self::Ellipsis,
            "(" => Self::OpenParenthesis,
            "get_attr" => Self::GetAttribute,
            "new_index" => Self::Index,
            "legacy_index" => Self::LegacyIndex,
            "[*]" => Self::Splat,
            ".*" => Self::AttributeSplat,
            _ if let Some(operator) = BinaryOperator::written_as(name) => Self::Operator(operator),
            "!" => Self::Not,
            "?" => Self::Question,
            ":" => Self::Colon,
            "quoted_template" => Self::Template,
            "template_interpolation" => Self::Interpolation,
            "template_if_intro" => Self::IfStart,
            "template_else_intro" => Self::Else,
            "template_for_start" => Self::ForStart,
            "template_if_end" | "template_for_end" => Self::DirectiveEnd,
            _ => Self::Other,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_run_of_errors_is_given_up_and_leaves_nothing_behind() {
        let in_call = [",?", ",", "?", "+", "()"].map(|run| ("f(a,", run, ")"));
        for (open, run, close) in in_call.into_iter().chain([("\"${", "=", "}\"")]) {
            let text = format!("x = {open}{}{close}", run.repeat(20_000));
            let first = parse(text.as_bytes(), None).expect_err(run);
            assert!(first < 20, "{run}: {first}");
            assert!(!parse(b"locals {}", None).unwrap().root_node().has_error());
        }
    }

    #[test]
    fn pauses_do_not_change_the_tree() {
        let item =
            r#"{ for k, in in if : "${k} %{if a}${"b"}%{endif}" => f(-in.0...)[*].c if !k },"#;
        // Each padding moves the pauses to other steps of the item.
        for padding in 0..60 {
            let text = format!("x = [{}{}]", "a,".repeat(padding), item.repeat(60));
            let at_once = PARSER.with_borrow_mut(|parser| parser.parse(&text, None)).unwrap();
            assert!(!at_once.root_node().has_error());
            let paused = parse(text.as_bytes(), None).unwrap();
            assert_eq!(paused.root_node().to_sexp(), at_once.root_node().to_sexp());
        }
    }
}
