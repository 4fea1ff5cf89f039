//! Adds and removes attributes and blocks.

use std::ops::Range;

use hcl_deps_config::model::{Attribute, Block, Item};
use hcl_deps_config::project::{Place, SourceFile};
use hcl_deps_syntax::{Anchor, FileId};

use super::{Draft, lines};

impl Draft<'_> {
    /// Adds lines such as `name = value` after the last argument of a call or resource.
    pub fn add_argument(&mut self, item: &Item, text: &str) {
        let attributes = || item.body().attributes.iter().filter(|old| old.name != "depends_on");
        let last = attributes().rfind(|old| !item.is_meta(&old.name)).or(attributes().next_back());
        let last = last.filter(|last| self.span(item.at()).contains(self.span(last.at)));
        if let Some(last) = last.filter(|last| self.stands_apart(item, last, text)) {
            let file = self.project.file(last.at.file);
            let line = lines::next_free(file, self.range(last.at).end);
            self.insert(file.id, file.text[..line].trim_end_matches(['\r', '\n']).len(), "\n");
        }
        self.add_after(&item.block, last.map(|last| last.at), text);
    }

    /// A new line is set apart from a value of several lines, and from a long group whose every
    /// line it would shift.
    fn stands_apart(&self, item: &Item, last: &Attribute, added: &str) -> bool {
        const LONG_GROUP: usize = 5;
        let file = self.project.file(last.at.file);
        let lines = (0..=file.line_of(self.span(last.at).start)).rev();
        let on_line = |line| {
            let mut own = item.body().attributes.iter().filter(|each| each.at.file == file.id);
            own.find(|each| file.line_of(self.span(each.at).start) == line)
        };
        let widths: Vec<usize> = lines.map_while(on_line).map(|each| each.name.len()).collect();
        let is_widest = widths.iter().all(|&width| Some(width) < added.find(' '));
        file.slice(self.span(last.at)).contains('\n') || (widths.len() >= LONG_GROUP && is_widest)
    }

    /// Adds lines to a block after one of its members, or else first.
    pub fn add_after(&mut self, block: &Block, member: Option<Anchor>, text: &str) {
        let Some(file) = self.editable(block.at.file) else { return };
        let offset = member
            .map(|member| self.span(member))
            .filter(|&member| self.span(block.at).contains(member))
            .map_or(self.span(block.braces).start, |member| member.end - 1)
            as usize;
        self.add_lines(block, lines::next_free(file, offset), text);
    }

    /// Adds an attribute to an item's `lifecycle` block, which it may not have yet.
    pub fn add_to_lifecycle(&mut self, item: &Item, attribute: &str) {
        match item.body().blocks_of("lifecycle").next() {
            Some(lifecycle) => self.add_after(lifecycle, None, attribute),
            None => self.append_member(&item.block, &format!("lifecycle {{\n  {attribute}\n}}")),
        }
    }

    /// Adds an attribute or nested block last, set apart by an empty line.
    pub fn append_member(&mut self, block: &Block, member: &str) {
        let Some(SourceFile { text, .. }) = self.editable(block.at.file) else { return };
        let Range { start: open, end: close } = self.inside(block);
        let last_line = lines::start(text, close);
        let is_apart = lines::is_blank(&text[open..close])
            || (last_line >= open && lines::is_blank(&text[lines::previous(text, last_line)]));
        self.add_lines(block, last_line, &format!("{}{member}", if is_apart { "" } else { "\n" }));
    }

    /// What lies between a block's braces.
    fn inside(&self, block: &Block) -> Range<usize> {
        self.range(block.braces).start + 1..self.range(block.braces).end - 1
    }

    /// Inserts at the line that starts at `line`, or last in a block that must first be opened up.
    fn add_lines(&mut self, block: &Block, line: usize, added: &str) {
        let file = block.at.file;
        let text = &self.project.file(file).text;
        let Range { start: open, end: close } = self.inside(block);
        let outer = lines::indent(text, self.range(block.at).start);
        let members = block.body.attributes.iter().map(|attribute| self.span(attribute.at));
        let mut members =
            members.chain(block.body.blocks.iter().map(|nested| self.span(nested.at)));
        let first = members.find(|&member| self.span(block.at).contains(member));
        let first =
            first.map(|span| span.start as usize).filter(|&at| lines::begins_line(text, at));
        let step = first.and_then(|at| lines::indent(text, at).strip_prefix(outer)).unwrap_or("  ");
        let added = lines::indented(added, &format!("{outer}{step}"), step);
        if lines::begins_line(text, close) {
            return self.insert(file, line, &added);
        }
        let content = &text[open..close];
        if !lines::is_blank(content) {
            self.push(file, open..close - content.trim_start().len(), &format!("\n{outer}{step}"));
        }
        self.push(file, open + content.trim_end().len()..close, "\n");
        self.insert(file, close, &added);
        self.insert_last(file, close, outer);
    }

    /// Removes an attribute. The comments in it and after it stay, on lines of their own.
    pub fn remove_attribute(&mut self, attribute: Anchor) {
        let span = self.span(attribute);
        let Some(file) = self.editable(span.file) else { return };
        let (text, Range { start, end }) = (&file.text, span.range());
        if !lines::begins_line(text, start) {
            let blank_after = text[end..].len() - text[end..].trim_start_matches([' ', '\t']).len();
            return self.push(span.file, text[..start].trim_end().len()..end + blank_after, "");
        }
        let whole = lines::start(text, start)..lines::next_free(file, end - 1);
        let comments = lines::comments_in(file, whole.clone()).iter();
        let indent = lines::indent(text, start);
        let line = |&comment| format!("{indent}{}\n", file.slice(comment).trim_end());
        match String::from_iter(comments.map(line)) {
            kept if kept.is_empty() => self.remove_lines(span.file, whole),
            kept => self.push(span.file, whole, &kept),
        }
    }

    /// Removes a block with the comments right above it, unless they head the file.
    pub fn remove_block(&mut self, block: &Block) {
        let Some(file) = self.editable(block.at.file) else { return };
        self.cut(block.at);
        let Range { start, end } = self.range(block.at);
        let first = match lines::start_with_comments(file, start) {
            0 => lines::start(&file.text, start),
            first => first,
        };
        self.remove_lines(file.id, first..lines::next_free(file, end - 1));
    }

    /// Removes whole lines, and an empty line beside them that would separate nothing.
    pub(super) fn remove_lines(&mut self, file: FileId, mut range: Range<usize>) {
        let text = &self.project.file(file).text;
        let above = lines::previous(text, range.start);
        let below = range.end..lines::next(text, range.end);
        let (before, after) = (text[above.clone()].trim(), text[below.clone()].trim());
        if !below.is_empty() && after.is_empty() && (before.is_empty() || before.ends_with('{')) {
            range.end = below.end;
        } else if before.is_empty() && (below.is_empty() || after.starts_with('}')) {
            range.start = above.start;
        }
        self.push(file, range, "");
    }

    /// Adds a top-level block at the end of a file.
    pub fn append_block(&mut self, file: FileId, block: &str) {
        let text = &self.project.file(file).text;
        match lines::is_blank(text) {
            true if !self.files.contains_key(&self.project.file(file).real_path) => {
                self.insert(file, 0, &format!("{block}\n"));
            }
            true => self.insert(file, 0, &format!("\n{block}\n")),
            false => self.add_block_at(file, lines::next(text, text.trim_end().len()), block),
        }
    }

    /// Adds a top-level block after another.
    pub fn add_block_after(&mut self, other: impl Place, block: &str) {
        let other = self.span(other);
        let file = self.project.file(other.file);
        self.add_block_at(file.id, lines::next_free(file, other.end as usize - 1), block);
    }

    /// Adds a top-level block before another and the comments right above that.
    pub fn add_block_before(&mut self, other: impl Place, block: &str) {
        let other = self.span(other);
        let Some(file) = self.editable(other.file) else { return };
        let at = lines::start_with_comments(file, other.start as usize);
        self.insert(file.id, at, &format!("{block}\n\n"));
    }

    fn add_block_at(&mut self, file: FileId, line: usize, block: &str) {
        if !self.project.file(file).text[..line].ends_with('\n') {
            self.insert(file, line, "\n");
        }
        self.insert(file, line, &format!("\n{block}\n"));
    }
}
