//! Why a piece of text could not be read.

use std::ops::Range;

use crate::{FileId, Problem, ProblemKind, Span, limits};

#[derive(Clone, Debug)]
pub(crate) struct Fault {
    pub cause: Cause,
    pub range: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    Unclosed,
    UnclosedString,
    UnclosedHeredoc,
    HeredocMarker,
    Escape,
    EmptyInterpolation,
    NoValue,
    NoOperand,
    NoName,
    NoSeparator,
    NoBody,
    Unexpected,
    TopLevelAttribute,
    NotObject,
    TooLarge,
    TooDeep,
    TooDamaged,
    TooManyErrors,
}

impl Cause {
    pub fn at(self, range: Range<usize>) -> Fault {
        Fault { cause: self, range }
    }

    pub fn is_limit(self) -> bool {
        matches!(self, Self::TooLarge | Self::TooDeep | Self::TooDamaged | Self::TooManyErrors)
    }
}

impl Fault {
    pub fn problem(&self, file: FileId, text: &str, consequence: &str) -> Problem {
        let kind = if self.cause.is_limit() { ProblemKind::Limit } else { ProblemKind::Syntax };
        let message = format!("{}; {consequence}", self.describe(text));
        Problem { kind, span: Span::of(file, self.range.clone()), message }
    }

    fn describe(&self, text: &str) -> String {
        let it = quote(&text[self.range.clone()]);
        match self.cause {
            Cause::Unclosed => format!("{it} is never closed"),
            Cause::UnclosedString => "the string has no closing quote on its line".into(),
            Cause::UnclosedHeredoc => format!("the heredoc {it} has no closing marker"),
            Cause::HeredocMarker => format!("{it} needs a marker and then a line break"),
            Cause::Escape => format!("{it} is not a valid escape sequence"),
            Cause::EmptyInterpolation => format!("{it} holds no expression"),
            Cause::NoValue => format!("{it} has no value"),
            Cause::NoOperand => format!("an expression is missing after {it}"),
            Cause::NoName => format!("a name is missing after {it}"),
            Cause::NoSeparator => format!("a comma, operator or line break is missing before {it}"),
            Cause::NoBody => format!("`=` or `{{` is missing after {it}"),
            Cause::Unexpected if self.range.is_empty() => "the text ends too early".into(),
            Cause::Unexpected => format!("{it} is not expected here"),
            Cause::TopLevelAttribute => format!("the argument {it} is outside any block"),
            Cause::NotObject => "a JSON object is expected here".into(),
            Cause::TooLarge => {
                format!("the file is larger than the limit of {} MiB", limits::FILE_BYTES >> 20)
            }
            Cause::TooDeep => {
                format!("nesting is deeper than the limit of {} levels", limits::NESTING)
            }
            Cause::TooDamaged => {
                "the file has reached the limit on work to recover from syntax errors".into()
            }
            Cause::TooManyErrors => {
                format!("the file has reached the limit of {} syntax errors", limits::SYNTAX_ERRORS)
            }
        }
    }
}

/// A short, single-line excerpt of the user's text for a message.
pub(crate) fn quote(text: &str) -> String {
    const LONGEST: usize = 60;
    let line = text.lines().next().unwrap_or_default().trim_end();
    let mut shown = String::new();
    for character in line.chars().take(LONGEST) {
        match character {
            '\t' => shown.push(' '),
            '"' | '\'' | '\\' => shown.push(character),
            _ => shown.extend(character.escape_debug()),
        }
    }
    let cut = if line.chars().nth(LONGEST).is_some() { "..." } else { "" };
    format!("`{shown}{cut}`")
}
