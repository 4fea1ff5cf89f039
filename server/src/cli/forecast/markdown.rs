//! The format for a pull request comment or a job summary.

use std::io::{self, Write};

use hcl_deps_semantics::wording::counted;

use super::acceptance;
use super::digest::{Digest, Remark};
use super::story::Story;
use crate::cli::output::{Output, clean};

/// In bytes. GitHub refuses a comment of over 65,536 characters, and a job summary of over 1 MiB.
const COMMENT_SIZE: usize = 60_000;
const SUMMARY_SIZE: usize = 1_000_000;
/// Room for the headings, and for the lines that say what was cut.
const FRAME_SIZE: usize = 2000;

pub(super) fn write(out: &mut Output, digest: &Digest) -> io::Result<()> {
    let mut opening = format!("### What this change will do\n\n{}\n", prose(&digest.summary));
    opening.extend(digest.coverage.iter().map(|line| format!("\n{line}\n")));
    if !digest.trailers.is_empty() {
        opening += &format!("\n{}\n{}", prose(acceptance::HOW), code_block(&digest.trailers, ""));
    }
    let size = if digest.shows_all { SUMMARY_SIZE } else { COMMENT_SIZE };
    let mut room = size.saturating_sub(FRAME_SIZE + opening.len());
    write!(out, "{opening}")?;
    for (index, section) in digest.sections.iter().enumerate() {
        // However long the worst section is, each of the later ones gets its say.
        let reserved = (digest.sections.len() - index - 1) * size / 16;
        writeln!(out, "\n#### {}", section.topic.heading())?;
        let mut cut = 0;
        for block in section.stories.iter().map(story).chain(section.remarks.iter().map(remark)) {
            if block.len() + reserved > room {
                cut += 1;
            } else {
                room -= block.len();
                write!(out, "{block}")?;
            }
        }
        section.omission.iter().try_for_each(|text| writeln!(out, "\n({})", prose(text)))?;
        if cut > 0 {
            let items = counted(cut, "more item");
            writeln!(out, "\n_{items} did not fit here. The text and JSON formats have room._")?;
        }
    }
    Ok(())
}

fn story(story: &Story) -> String {
    let title = story.title.as_ref().map(|title| format!("\n**{}**\n", prose(title)));
    // Another bullet starts another list, so a lone row does not fall under the title before it.
    let bullet = if title.is_some() { '-' } else { '*' };
    // A comment is narrow, and a title has named the root.
    let folder = if title.is_some() { format!("{}/", story.root) } else { String::new() };
    let mut text = title.unwrap_or_default();
    for (index, row) in story.rows.iter().enumerate() {
        let indent = "  ".repeat(row.indent.depth());
        text += &match index == 0 || row.indent.starts_branch {
            true => format!("\n{indent}{bullet} "),
            false => format!("\\\n{indent}  → "),
        };
        let place = row.place.strip_prefix(&folder).unwrap_or(&row.place);
        text += &format!("{} {}", code(place), prose(&row.text));
    }
    text += "\n";
    story.notes.iter().for_each(|note| text += &format!("\nNote: {}\n", prose(note)));
    for help in &story.helps {
        text += &format!("\nHelp: {}\n", prose(&help.text));
        if !help.code.is_empty() {
            text += &code_block(&help.code, help.language);
        }
    }
    text
}

fn code_block(lines: &[String], language: &str) -> String {
    let lines = Vec::from_iter(lines.iter().map(|line| clean(line))).join("\n");
    let fence = fence_around(&lines, 3);
    format!("\n{fence}{language}\n{lines}\n{fence}\n")
}

fn remark(remark: &Remark) -> String {
    let place = remark.at.as_ref().map(|(_, place)| code(place) + " ").unwrap_or_default();
    format!("- {place}{}\n", prose(&remark.text))
}

/// Sets each word that is not plain English as code. Addresses read best that way, and nothing else
/// keeps GitHub from making a mention of `@name`, a link of `#1` or a picture of `:smile:`.
fn prose(text: &str) -> String {
    let word = |word: &str| {
        let inner = word.trim_start_matches('(');
        let opening = &word[..word.len() - inner.len()];
        let mut core = inner.trim_end_matches([',', '.', ':', ';', ')']);
        if core.ends_with('(') && inner[core.len()..].starts_with(')') {
            core = &inner[..=core.len()];
        }
        let is_plain = |c: char| c.is_alphanumeric() || "-'".contains(c);
        match core.chars().all(is_plain) && !core.starts_with('-') {
            true => word.to_owned(),
            false => format!("{opening}{}{}", code(core), &inner[core.len()..]),
        }
    };
    Vec::from_iter(clean(text).split(' ').map(word)).join(" ")
}

fn code(text: &str) -> String {
    let (fence, padding) = (fence_around(text, 1), if text.contains('`') { " " } else { "" });
    format!("{fence}{padding}{}{padding}{fence}", clean(text))
}

/// More backticks than the text has in a row.
fn fence_around(text: &str, least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

#[cfg(test)]
mod tests {
    use super::prose;

    #[test]
    fn addresses_are_code_and_punctuation_is_not() {
        assert_eq!(
            prose("aws_vpc.main isn't known (see a/b, or uuid()): use --all."),
            "`aws_vpc.main` isn't known (see `a/b`, or `uuid()`): use `--all`."
        );
    }

    #[test]
    fn markup_and_mentions_stay_text() {
        assert_eq!(prose("@team #1 <b> ![a](b) :x: **"), "`@team` `#1` `<b>` `![a](b`) `:x`: `**`");
        assert_eq!(prose("a`b `` c\n# d"), "`` a`b `` ``` `` ``` `c␊#` d");
    }
}
