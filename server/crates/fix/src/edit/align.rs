//! Aligns `=` signs and trailing comments as `terraform fmt` does, where an edit disturbed them.

use std::ops::Range;

use hcl_deps_config::project::SourceFile;
use hcl_deps_syntax::{ExprKind, Span};
use rustc_hash::FxHashSet;

use super::lines;

/// The blanks before something that lines up with its like on neighbouring lines.
struct Cell {
    gap: Range<usize>,
    /// The characters on the line before the gap.
    width: usize,
    lines: Range<usize>,
}

/// The text of `new`. A group with a line that was already out of line in `old` is left alone.
pub(super) fn realigned(old: &SourceFile, new: &SourceFile) -> String {
    let text = aligned(old, new, equals_signs);
    if text == new.text {
        return aligned(old, new, trailing_comments);
    }
    aligned(old, &SourceFile::parse(new.name(), text), trailing_comments)
}

fn aligned(old: &SourceFile, new: &SourceFile, cells_of: fn(&SourceFile) -> Vec<Cell>) -> String {
    let mut untidy = FxHashSet::default();
    for group in groups(&cells_of(old)) {
        let astray = gaps(group).filter(|(cell, gap)| old.text[cell.gap.clone()] != *gap);
        untidy.extend(astray.map(|(cell, _)| old.line(cell.lines.start)));
    }
    let is_tidy =
        |group: &&[Cell]| !group.iter().any(|cell| untidy.contains(new.line(cell.lines.start)));
    let (mut text, mut done) = (String::with_capacity(new.text.len()), 0);
    for (cell, gap) in groups(&cells_of(new)).filter(is_tidy).flat_map(gaps) {
        text.extend([&new.text[done..cell.gap.start], &gap]);
        done = cell.gap.end;
    }
    text + &new.text[done..]
}

fn groups(cells: &[Cell]) -> impl Iterator<Item = &[Cell]> {
    cells.chunk_by(|upper, lower| upper.lines.end == lower.lines.start)
}

/// Each cell with the blanks that line it up.
fn gaps(group: &[Cell]) -> impl Iterator<Item = (&Cell, String)> {
    let widest = group.iter().map(|cell| cell.width).max().unwrap_or(0);
    group.iter().map(move |cell| (cell, " ".repeat(widest - cell.width + 1)))
}

fn cell(file: &SourceFile, at: usize, covers: Span) -> Cell {
    let before = file.text[lines::start(&file.text, at)..at].trim_end();
    let start = lines::start(&file.text, at) + before.len();
    let lines = file.line_of(covers.start)..file.line_of(covers.end - 1) + 1;
    Cell { gap: start..at, width: before.chars().count(), lines }
}

fn equals_signs(file: &SourceFile) -> Vec<Cell> {
    let (mut cells, mut values) = (Vec::new(), Vec::new());
    let mut add = |at: Span, name_end: u32, value: Span| {
        let (between, text) =
            (&file.text[name_end as usize..value.start as usize], file.slice(value));
        // A value that spans lines ends its group, unless it is a heredoc.
        if let Some(sign) = between.find('=')
            && lines::begins_line(&file.text, at.start as usize)
            && (text.starts_with("<<") || !text.contains('\n'))
        {
            cells.push(cell(file, name_end as usize + sign, at));
        }
    };
    let blocks = file.lowered.items.iter().map(|it| &it.block).chain(&file.lowered.other_blocks);
    let mut bodies = Vec::from_iter(blocks.map(|it| &it.body));
    while let Some(body) = bodies.pop() {
        bodies.extend(body.blocks.iter().map(|nested| &nested.body));
        for attribute in &body.attributes {
            let at = file.span(attribute.at);
            add(at, at.start, file.span(attribute.value.at));
        }
        values.extend(body.attributes.iter().map(|it| &it.value));
    }
    while let Some(expr) = values.pop() {
        match &expr.kind {
            ExprKind::Template(_) => continue,
            ExprKind::Object(items) => items.iter().for_each(|(key, value)| {
                let [key, value] = [key, value].map(|it| file.span(it.at));
                add(Span { end: value.end, ..key }, key.end, value);
            }),
            _ => {}
        }
        expr.for_each_child(&mut |child| values.push(child));
    }
    cells.sort_by_key(|cell| cell.gap.start);
    cells.dedup_by_key(|cell| cell.gap.start);
    cells
}

fn trailing_comments(file: &SourceFile) -> Vec<Cell> {
    let trails = |comment: &&Span| {
        !file.slice(**comment).starts_with("/*")
            && !lines::begins_line(&file.text, comment.start as usize)
    };
    let comments = file.comments.iter().filter(trails);
    comments.map(|&comment| cell(file, comment.start as usize, comment)).collect()
}
