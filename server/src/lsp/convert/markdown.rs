//! Renders the sections of a hover or tooltip.

use std::path::Path;

use hcl_deps_semantics::explanation::{Note, Section};
use tower_lsp::lsp_types::{MarkupContent, MarkupKind, Url};

use crate::lsp::state::snapshot::Snapshot;

/// A section whose places are resolved, and so may lie in any file.
pub struct Passage {
    pub title: String,
    pub steps: Vec<Step>,
}

pub struct Step {
    /// `file:line`.
    label: String,
    target: String,
    message: String,
}

impl Step {
    /// `line` is counted from 0.
    pub fn new(snapshot: &Snapshot, path: &Path, uri: Url, line: usize, message: &str) -> Self {
        let target = uri.as_str().replace('(', "%28").replace(')', "%29").replace('&', "%26");
        Self {
            label: format!("{}:{}", snapshot.places.label(path), line + 1),
            target: format!("{target}#L{}", line + 1),
            message: message.to_owned(),
        }
    }
}

impl Passage {
    pub fn of(snapshot: &Snapshot, section: &Section) -> Self {
        let step = |Note { at, message }: &Note| {
            let file = snapshot.analysis.project.file(at.file);
            let line = file.line_of(file.span(*at).start);
            Step::new(snapshot, &file.path, snapshot.places.uri(file), line, message)
        };
        Self { title: section.title.clone(), steps: section.steps.iter().map(step).collect() }
    }

    pub fn plain(&self) -> String {
        let step = |step: &Step| format!("\n  {}: {}", step.label, step.message);
        self.title.clone() + &self.steps.iter().map(step).collect::<String>()
    }

    fn markdown(&self) -> String {
        let step = |Step { label, target, message }: &Step| {
            format!("\n- [{}]({target}) {}", escape(label), escape(message))
        };
        let steps: String = self.steps.iter().map(step).collect();
        format!("**{}**\n{steps}", escape(self.title.trim())).trim_end().to_owned()
    }
}

pub fn render(snapshot: &Snapshot, sections: &[Section]) -> MarkupContent {
    let passages = sections.iter().map(|section| Passage::of(snapshot, section));
    render_passages(snapshot, &Vec::from_iter(passages))
}

pub fn render_passages(snapshot: &Snapshot, passages: &[Passage]) -> MarkupContent {
    let (kind, render): (_, fn(&Passage) -> String) = match snapshot.abilities.markdown {
        true => (MarkupKind::Markdown, Passage::markdown),
        false => (MarkupKind::PlainText, Passage::plain),
    };
    MarkupContent { kind, value: Vec::from_iter(passages.iter().map(render)).join("\n\n") }
}

/// Escapes no more than it must, because terminal editors show the backslashes.
fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + character.len_utf8()..]);
        let is_markup = match character {
            '\\' | '`' | '*' | '[' | ']' | '<' | '>' | '&' | '~' => true,
            '_' => {
                !(before.ends_with(char::is_alphanumeric)
                    && after.starts_with(char::is_alphanumeric))
            }
            // Bare addresses become links.
            ':' => after.starts_with("//"),
            '.' => before.ends_with("www"),
            _ => false,
        };
        escaped.extend(is_markup.then_some('\\'));
        escaped.push(if character.is_control() { ' ' } else { character });
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::escape;

    #[test]
    fn ordinary_addresses_stay_readable() {
        assert_eq!(escape("module.é.data.aws_vpc.main_2"), "module.é.data.aws_vpc.main_2");
    }

    #[test]
    fn markup_stays_text() {
        assert_eq!(escape("![a](b) <i> `c` **d**"), r"!\[a\](b) \<i\> \`c\` \*\*d\*\*");
        assert_eq!(escape("a._b_.c\n# d &lt; x://y"), r"a.\_b\_.c # d \&lt; x\://y");
    }
}
