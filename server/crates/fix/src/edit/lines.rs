//! Offsets of the lines around a place in a text.

use std::ops::Range;

use hcl_deps_config::project::SourceFile;
use hcl_deps_syntax::Span;

pub(super) fn line_end(text: &str) -> &'static str {
    match text.split_once('\n') {
        Some((first, _)) if first.ends_with('\r') => "\r\n",
        _ => "\n",
    }
}

pub(super) fn start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |end| end + 1)
}

/// The start of the next line, or the end of the text. `at` may lie inside a character.
pub(super) fn next(text: &str, at: usize) -> usize {
    let line_feed = text.as_bytes()[at..].iter().position(|&byte| byte == b'\n');
    line_feed.map_or(text.len(), |end| at + end + 1)
}

/// The start of the next line that does not begin inside a comment.
pub(super) fn next_free(file: &SourceFile, at: usize) -> usize {
    let line = next(&file.text, at);
    match comments_in(file, 0..line).last().filter(|comment| line < comment.end as usize) {
        Some(comment) => next_free(file, comment.end as usize),
        None => line,
    }
}

/// The comments that start in a range.
pub(super) fn comments_in(file: &SourceFile, range: Range<usize>) -> &[Span] {
    let comments = &file.comments;
    let before = |at| comments.partition_point(|comment| (comment.start as usize) < at);
    &comments[before(range.start)..before(range.end)]
}

/// The whole line before the one that starts at `line`; empty before the first.
pub(super) fn previous(text: &str, line: usize) -> Range<usize> {
    line.checked_sub(1).map_or(0..0, |end| start(text, end)..line)
}

pub(super) fn indent(text: &str, at: usize) -> &str {
    let line = &text[start(text, at)..];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

pub(super) fn begins_line(text: &str, at: usize) -> bool {
    is_blank(&text[start(text, at)..at])
}

pub(super) fn is_blank(text: &str) -> bool {
    text.trim().is_empty()
}

/// The start of the line of `at`, or of the comment lines right above it.
pub(super) fn start_with_comments(file: &SourceFile, at: usize) -> usize {
    let mut line = start(&file.text, at);
    for comment in comments_in(file, 0..line).iter().rev().map(|comment| comment.range()) {
        match next(&file.text, comment.end - 1) {
            below if below < line => break,
            below if below == line && begins_line(&file.text, comment.start) => {
                line = start(&file.text, comment.start);
            }
            _ => {}
        }
    }
    line
}

/// Each line of `text` after `indent` and with a line end. Two spaces of nesting become `step`.
pub(super) fn indented(text: &str, indent: &str, step: &str) -> String {
    let line = |line: &str| match line.trim_start_matches(' ') {
        "" => "\n".to_owned(),
        code => format!("{indent}{}{code}\n", step.repeat((line.len() - code.len()) / 2)),
    };
    text.split('\n').map(line).collect()
}
