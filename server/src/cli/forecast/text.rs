//! The format for a terminal.

use std::io::{self, Write};

use super::acceptance;
use super::digest::{Digest, Remark};
use super::story::Story;
use crate::cli::output::{BOLD, DIM, Output, clean, style_of};

/// Longer places go behind their rows, since they would push a tree off the screen.
const PLACE_COLUMN: usize = 48;

pub(super) fn write(out: &mut Output, digest: &Digest) -> io::Result<()> {
    let bold = out.style(BOLD);
    for section in &digest.sections {
        writeln!(out, "{bold}{}{bold:#}", section.topic.heading())?;
        for (index, story) in section.stories.iter().enumerate() {
            let is_apart = |story: &Story| story.title.is_some() || !story.helps.is_empty();
            if index > 0 && (is_apart(story) || is_apart(&section.stories[index - 1])) {
                writeln!(out)?;
            }
            write_story(out, story)?;
        }
        section.remarks.iter().try_for_each(|remark| write_remark(out, remark))?;
        section.omission.iter().try_for_each(|omission| writeln!(out, "  {omission}"))?;
        writeln!(out)?;
    }
    if !digest.trailers.is_empty() {
        writeln!(out, "{}", acceptance::HOW)?;
        digest.trailers.iter().try_for_each(|line| writeln!(out, "  {}", clean(line)))?;
        writeln!(out)?;
    }
    digest.coverage.iter().try_for_each(|line| writeln!(out, "{line}"))?;
    writeln!(out, "{bold}{}{bold:#}", clean(&digest.summary))
}

fn write_story(out: &mut Output, story: &Story) -> io::Result<()> {
    let (style, bold, dim) = (out.style(style_of(story.severity)), out.style(BOLD), out.style(DIM));
    story.title.iter().try_for_each(|title| writeln!(out, "  {style}{}{style:#}", clean(title)))?;
    let margin = if story.title.is_some() { "    " } else { "  " };
    let width = story.rows.iter().map(|row| row.place.chars().count()).max().unwrap_or(0);
    for row in &story.rows {
        let style = if row.severity.is_some() { bold } else { Default::default() };
        let (place, guides) = (clean(&row.place), row.indent.guides());
        let text = format!("{style}{}{style:#}", clean(&row.text));
        match story.title.is_some() && width > PLACE_COLUMN {
            true => writeln!(out, "{margin}{dim}{guides}{dim:#}{text}  {dim}{place}{dim:#}")?,
            false => writeln!(out, "{margin}{dim}{place:width$}  {guides}{dim:#}{text}")?,
        }
    }
    story.notes.iter().try_for_each(|note| writeln!(out, "    note: {}", clean(note)))?;
    for help in &story.helps {
        writeln!(out, "    help: {}", clean(&help.text))?;
        help.code.iter().try_for_each(|line| writeln!(out, "      {}", clean(line)))?;
    }
    Ok(())
}

fn write_remark(out: &mut Output, remark: &Remark) -> io::Result<()> {
    if let Some((_, place)) = &remark.at {
        let dim = out.style(DIM);
        write!(out, "  {dim}{}{dim:#}", clean(place))?;
    }
    writeln!(out, "  {}", clean(&remark.text))
}
