//! The changes as a unified diff.

use std::io::{self, Write};

use clap::builder::styling::{AnsiColor, Style};
use hcl_deps_fix::line_diff;
use similar::udiff::UnifiedHunkHeader;
use similar::{ChangeTag, group_diff_ops};

use crate::cli::output::{BOLD, Output, clean, clean_except};
use crate::cli::paths::Paths;
use crate::workspace::Change;

const CONTEXT_LINES: usize = 3;

pub(super) fn write(out: &mut Output, paths: &Paths, changes: &[Change]) -> io::Result<()> {
    for change in changes {
        let name = paths.show(&change.path);
        let bold = out.style(BOLD);
        writeln!(out, "{bold}--- a/{0}{bold:#}\n{bold}+++ b/{0}{bold:#}", clean(&name))?;
        let [old, new] =
            [&change.before, &change.after].map(|text| Vec::from_iter(text.split_inclusive('\n')));
        for hunk in group_diff_ops(line_diff(&old, &new), CONTEXT_LINES) {
            let cyan = out.style(AnsiColor::Cyan.on_default());
            writeln!(out, "{cyan}{}{cyan:#}", UnifiedHunkHeader::new(&hunk))?;
            for line in hunk.iter().flat_map(|run| run.iter_changes(&old, &new)) {
                patch_line(out, line.tag(), line.value())?;
            }
        }
    }
    Ok(())
}

fn patch_line(out: &mut Output, tag: ChangeTag, line: &str) -> io::Result<()> {
    let style = out.style(match tag {
        ChangeTag::Insert => AnsiColor::Green.on_default(),
        ChangeTag::Delete => AnsiColor::Red.on_default(),
        ChangeTag::Equal => Style::new(),
    });
    let text = line.strip_suffix("\r\n").or(line.strip_suffix('\n')).unwrap_or(line);
    write!(out, "{style}{tag}{}{style:#}{}", clean_except(text, &['\t']), &line[text.len()..])?;
    if !line.ends_with('\n') {
        writeln!(out, "\n\\ No newline at end of file")?;
    }
    Ok(())
}
