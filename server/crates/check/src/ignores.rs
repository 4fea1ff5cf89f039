//! `# hcl-deps: ignore[code, code] reason` comments.

use hcl_deps_config::Code;
use hcl_deps_config::project::SourceFile;
use hcl_deps_syntax::{Anchor, Span};

/// The comment that silences `code`, without a reason.
pub fn ignore_comment(code: Code) -> String {
    format!("# hcl-deps: ignore[{code}]")
}

/// A comment covers the line that it ends, or else the next line that is not a comment. On a
/// block's first line it covers the whole block.
pub fn is_ignored(file: &SourceFile, code: Code, at: Anchor) -> bool {
    if file.comments.is_empty() {
        return false;
    }
    let offset = file.span(at).start;
    let block = file.block_at(offset);
    let attribute = block.and_then(|b| b.attribute_at(offset));
    let starts = [Some(offset), attribute.map(|a| a.start), block.map(|b| b.at.start)];
    let mut comments =
        starts.into_iter().flatten().flat_map(|start| comments_covering(file, file.line_of(start)));
    comments.any(|&comment| names_code(file.slice(comment), code))
}

/// The comments on `line` and on the comment lines right above it.
fn comments_covering(file: &SourceFile, line: usize) -> &[Span] {
    let is_comment = |&line: &usize| {
        let text = file.line(line).trim_start();
        ["#", "//", "/*"].iter().any(|marker| text.starts_with(marker))
    };
    let first = (0..line).rev().take_while(is_comment).last().unwrap_or(line);
    let comments = &file.comments;
    let above = |line| comments.partition_point(|comment| file.line_of(comment.start) < line);
    &comments[above(first)..above(line + 1)]
}

fn names_code(comment: &str, code: Code) -> bool {
    let codes = || {
        let directive = comment.trim_start_matches(['#', '/', '*', ' ', '\t']);
        let list = directive.strip_prefix("hcl-deps:")?.trim_start().strip_prefix("ignore[")?;
        Some(list.split_once(']')?.0)
    };
    codes().is_some_and(|codes| codes.split(',').any(|name| name.trim() == code.as_str()))
}
