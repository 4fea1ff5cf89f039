//! Renders the sections of a hover or tooltip.

use hcl_deps_analysis::Note;
use hcl_deps_analysis::Section;
use tower_lsp::lsp_types::{MarkupContent, MarkupKind};

use super::snapshot::Snapshot;

pub fn render(snapshot: &Snapshot, sections: &[Section]) -> MarkupContent {
    let (kind, render): (_, fn(&Snapshot, &Section) -> String) = match snapshot.abilities.markdown {
        true => (MarkupKind::Markdown, markdown),
        false => (MarkupKind::PlainText, plain),
    };
    let parts: Vec<String> = sections.iter().map(|section| render(snapshot, section)).collect();
    MarkupContent { kind, value: parts.join("\n\n") }
}

pub fn plain(snapshot: &Snapshot, section: &Section) -> String {
    let step = |step: &Note| format!("\n  {}: {}", place(snapshot, step).0, step.message);
    section.title.clone() + &section.steps.iter().map(step).collect::<String>()
}

fn markdown(snapshot: &Snapshot, section: &Section) -> String {
    let step = |step: &Note| {
        let (label, line) = place(snapshot, step);
        let uri = snapshot.places.uri(snapshot.analysis.project.file(step.at.file));
        let target = uri.as_str().replace('(', "%28").replace(')', "%29").replace('&', "%26");
        format!("\n- [{}]({target}#L{line}) {}", escape(&label), escape(&step.message))
    };
    let steps: String = section.steps.iter().map(step).collect();
    format!("**{}**\n{steps}", escape(section.title.trim())).trim_end().to_owned()
}

/// `file:line` and the line, counted from 1.
fn place(snapshot: &Snapshot, step: &Note) -> (String, usize) {
    let file = snapshot.analysis.project.file(step.at.file);
    let line = file.line_of(file.span(step.at).start) + 1;
    (format!("{}:{line}", snapshot.places.label(&file.path)), line)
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
