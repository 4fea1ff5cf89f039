//! Adds and removes the entries of lists such as `depends_on`.

use std::ops::Range;

use hcl_deps_config::model::{Attribute, Expr, Item};
use hcl_deps_config::project::SourceFile;
use hcl_deps_syntax::{Anchor, ExprKind};

use super::{Draft, layout, lines};

impl Draft<'_> {
    /// Adds entries to an item's `depends_on`, which it may not have yet.
    pub fn add_depends_on(&mut self, item: &Item, entries: &[String]) {
        match item.depends_on() {
            Some(attribute) => self.add_entries(&attribute.value, entries),
            None => {
                let list = format!("[{}]", entries.join(", "));
                self.append_member(&item.block, &layout::assignment("depends_on", &list));
            }
        }
    }

    /// Adds to a list in brackets the entries that it lacks, in the list's own layout.
    pub fn add_entries(&mut self, list: &Expr, entries: &[String]) {
        let Some(file) = self.editable(list.at.file) else { return };
        let is_listed =
            |entry: &String| list.elements().iter().any(|e| self.project.text(e.at) == entry);
        let entries: Vec<&str> = entries.iter().filter(|e| !is_listed(e)).map(|e| &**e).collect();
        let (text, close) = (&file.text, self.span(list.at).end as usize - 1);
        match list.elements().last().map(|last| self.range(last.at)) {
            _ if entries.is_empty() || !matches!(list.kind, ExprKind::Tuple(_)) => {}
            None => self.replace(self.span(list.at), &format!("[{}]", entries.join(", "))),
            Some(last)
                if lines::begins_line(text, close) && lines::begins_line(text, last.start) =>
            {
                if comma_after(text, last.end).is_none() {
                    self.insert(file.id, last.end, ",");
                }
                let indent = lines::indent(text, last.start);
                let added: String = entries.iter().map(|e| format!("{indent}{e},\n")).collect();
                self.insert(file.id, lines::start(text, close), &added);
            }
            Some(_) if self.would_overflow(list, &entries) => {
                let old = list.elements().iter().map(|element| self.project.text(element.at));
                let items =
                    String::from_iter(old.chain(entries).map(|item| format!("  {item},\n")));
                self.replace_lines(list.at, &format!("[\n{items}]"));
            }
            Some(last) => self.insert(file.id, last.end, &format!(", {}", entries.join(", "))),
        }
    }

    /// Whether a list on one line, without comments in it, would get too long to review.
    fn would_overflow(&self, list: &Expr, entries: &[&str]) -> bool {
        const LONGEST_LINE: usize = 120;
        let span = self.span(list.at);
        let file = self.project.file(span.file);
        let added: usize = entries.iter().map(|entry| entry.len() + ", ".len()).sum();
        file.line(file.line_of(span.start)).trim_end().chars().count() + added > LONGEST_LINE
            && !file.slice(span).contains('\n')
            && lines::comments_in(file, span.range()).is_empty()
    }

    /// Removes an entry from a list, or the attribute with its only entry.
    pub fn remove_entry(&mut self, attribute: &Attribute, entry: Anchor) {
        let elements = attribute.value.elements();
        if elements.iter().all(|element| element.at == entry) {
            return self.remove_attribute(attribute.at);
        }
        let Some(index) = elements.iter().position(|element| element.at == entry) else { return };
        let Some(SourceFile { text, .. }) = self.editable(entry.file) else { return };
        let Range { start, end } = self.range(entry);
        let past_comma = comma_after(text, end).unwrap_or(end);
        let rest = &text[past_comma..lines::next(text, past_comma)];
        let blanks = rest.len() - rest.trim_start_matches([' ', '\t']).len();
        let range = if lines::begins_line(text, start) && lines::is_blank(rest) {
            lines::start(text, start)..past_comma + rest.len()
        } else if lines::begins_line(text, start)
            || (index + 1 < elements.len() && blanks < rest.trim_end().len())
        {
            start..past_comma + blanks
        } else {
            let before = text[..start].trim_end_matches([' ', '\t']);
            match before.strip_suffix(',') {
                Some(before) => before.len()..end,
                None => before.len()..past_comma,
            }
        };
        self.push(entry.file, range, "");
    }
}

/// The offset past a comma that follows `at` on its line.
fn comma_after(text: &str, at: usize) -> Option<usize> {
    let rest = text[at..].trim_start_matches([' ', '\t']).strip_prefix(',')?;
    Some(text.len() - rest.len())
}
