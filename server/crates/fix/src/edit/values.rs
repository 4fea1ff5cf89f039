//! Moves and replaces the values of attributes, and the comments that belong to an attribute.

use std::ops::Range;

use hcl_deps_config::model::Attribute;
use hcl_deps_config::project::{Place, SourceFile};
use hcl_deps_syntax::{Anchor, FileId, Span};

use super::{Draft, Edit, layout, lines, spliced};

impl Draft<'_> {
    /// The text at a place, with its further lines moved left as far as its first is indented.
    pub fn copy(&self, place: impl Place) -> String {
        let span = self.span(place);
        unindented(self.project.file(span.file), span.range(), self.project.text(span))
    }

    /// Like `copy`, but with the edits that were drafted inside it.
    pub fn copy_edited(&self, place: impl Place) -> String {
        self.clone().cut(place)
    }

    /// Like `copy_edited`, but takes those edits out of the draft.
    pub fn cut(&mut self, place: impl Place) -> String {
        let span = self.span(place);
        let (file, Range { start, end }) = (self.project.file(span.file), span.range());
        let is_inside = |Edit { range, .. }: &mut Edit| match range.start == range.end {
            true => start < range.start && range.end < end,
            false => start <= range.start && range.end <= end,
        };
        let moved =
            |edit: Edit| Edit { range: edit.range.start - start..edit.range.end - start, ..edit };
        let inner = Vec::from_iter(self.edits_to(span.file).extract_if(.., is_inside).map(moved));
        let text = file.slice(span);
        unindented(file, start..end, &spliced(text, &inner).unwrap_or_else(|| text.to_owned()))
    }

    /// Whether an edit to a file writes this text.
    pub fn mentions(&self, file: FileId, text: &str) -> bool {
        let edits = self.files.get(&self.project.file(file).real_path);
        edits.is_some_and(|(_, edits)| edits.iter().any(|edit| edit.text.contains(text)))
    }

    /// Replaces all at a place, with whatever was drafted inside it, by lines that start at column 0.
    pub fn replace_lines(&mut self, place: impl Place, text: &str) {
        let span = self.span(place);
        self.cut(span);
        let indent = lines::indent(&self.project.file(span.file).text, span.start as usize);
        let step = if indent.starts_with('\t') { "\t" } else { "  " };
        self.replace(span, lines::indented(text, indent, step).trim());
    }

    /// Replaces a reference. A plain string becomes a part of the template that interpolates it.
    pub fn replace_reference(&mut self, place: impl Place, value: &str) {
        let span = self.span(place);
        let (text, Range { start, end }) = (&self.project.file(span.file).text, span.range());
        let is_interpolated = text[..start].ends_with("${") && text[end..].starts_with('}');
        let is_plain = |it: &&str| {
            !it.is_empty() && it.chars().all(|it| it.is_alphanumeric() || "-_./:".contains(it))
        };
        match value.strip_prefix('"').and_then(|it| it.strip_suffix('"')).filter(is_plain) {
            Some(plain) if is_interpolated => {
                self.replace(Span { start: span.start - 2, end: span.end + 1, ..span }, plain);
            }
            _ => self.replace_lines(span, value),
        }
    }

    pub fn replace_value(&mut self, attribute: &Attribute, value: &str) {
        let span = self.span(attribute.value.at);
        let column = span.start as usize
            - lines::start(&self.project.file(span.file).text, span.start as usize);
        self.replace_lines(span, &layout::fitted(column, value));
    }

    /// Adds whole comment lines above the attribute or block at an anchor.
    pub fn add_comments(&mut self, member: Anchor, comments: &str) {
        let span = self.span(member);
        let Some(SourceFile { text, .. }) = self.editable(span.file) else { return };
        let at = span.start as usize;
        if lines::begins_line(text, at) {
            let line = |line: &str| format!("{}{line}\n", lines::indent(text, at));
            let added = String::from_iter(comments.lines().map(line));
            self.insert_last(span.file, lines::start(text, at), &added);
        }
    }

    /// The comments above an attribute, in it and after it, as whole lines.
    pub fn comments_of(&self, attribute: Anchor) -> String {
        let span = self.span(attribute);
        let file = self.project.file(span.file);
        let range = own_lines(file, span.range()).unwrap_or(span.range());
        let comments = lines::comments_in(file, range).iter();
        comments.map(|&comment| self.copy(comment).trim_end().to_owned() + "\n").collect()
    }

    /// Removes an attribute together with those comments.
    pub fn remove_with_comments(&mut self, attribute: Anchor) {
        let span = self.span(attribute);
        let Some(file) = self.editable(span.file) else { return };
        self.cut(span);
        match own_lines(file, span.range()) {
            Some(range) => self.remove_lines(span.file, range),
            None => self.remove_attribute(attribute),
        }
    }
}

/// The lines of an attribute that starts its line, with the comments right above it. Those stay out
/// if they head a group of attributes that goes on below it.
fn own_lines(file: &SourceFile, attribute: Range<usize>) -> Option<Range<usize>> {
    let text = &file.text;
    lines::begins_line(text, attribute.start).then_some(())?;
    let first = lines::start_with_comments(file, attribute.start);
    let end = lines::next_free(file, attribute.end - 1);
    let (above, below) =
        (text[lines::previous(text, first)].trim(), text[end..lines::next(text, end)].trim());
    let goes_on = !below.is_empty() && !below.starts_with(['}', '#', '/']);
    let is_order = text[attribute.clone()].starts_with("depends_on");
    let is_heading = (above.is_empty() || above.ends_with('{')) && goes_on && !is_order;
    Some(if is_heading { lines::start(text, attribute.start) } else { first }..end)
}

/// Some authors line up further lines with the value's start, far to the right of its attribute.
fn unindented(file: &SourceFile, range: Range<usize>, text: &str) -> String {
    let text = text.replace("\r\n", "\n");
    let further = text.lines().skip(1).filter(|line| !lines::is_blank(line));
    let least = further.map(|line| lines::indent(line, 0)).min_by_key(|indent| indent.len());
    let own = lines::indent(&file.text, range.start);
    let indent = least.filter(|least| least.len() > own.len() + 4).unwrap_or(own);
    text.replace(&format!("\n{indent}"), "\n")
}
