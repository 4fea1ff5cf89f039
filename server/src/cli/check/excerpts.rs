//! Findings as source excerpts, the default format.

use std::io::{self, Write};

use annotate_snippets::{Level, Renderer};
use hcl_deps_config::Severity;
use rayon::prelude::*;

use super::groups::{Group, by_copy, notes};
use super::snippets::{self, MAX_RELATED};
use super::{Args, help};
use crate::cli::output::{Output, clean, clean_except};
use crate::cli::shared::{Analysed, Shared};

/// More excerpts than this would bury the warnings among them.
const READABLE: usize = 10;

/// The least severity to show unasked.
pub(super) fn least_readable(groups: &[Group]) -> Severity {
    let from_info = groups.iter().filter(|group| group.first().severity >= Severity::Info);
    if from_info.count() <= READABLE { Severity::Info } else { Severity::Warning }
}

/// The worst come last, where a terminal leaves them in sight.
pub(super) fn write<'a>(
    out: &mut Output,
    loaded: &Analysed,
    groups: Vec<&'a Group<'a>>,
    args: &Args,
    shared: &Shared,
) -> io::Result<()> {
    let mut copies = by_copy(&loaded.analysis.project, groups, args.all);
    copies.sort_by_key(|copies| copies[0].first().severity);
    let renderer = if out.colour { Renderer::styled() } else { Renderer::plain() };
    let findings = Vec::from_iter(copies.iter().map(|copies| copies[0].first()));
    let helps = help::of_all(loaded, &findings, &args.paths, shared);
    let render = |(copies, lines): (&Vec<&Group<'a>>, Vec<String>)| {
        let help = lines.iter().map(|line| clean(line)).collect::<Vec<_>>().join("\n");
        let help = (!help.is_empty()).then(|| Level::HELP.message(help));
        let report = report(loaded, copies).elements(help);
        snippets::without_empty_headings(&renderer.render(&[report]))
    };
    for text in copies.par_iter().zip(helps).map(render).collect::<Vec<_>>() {
        // The renderer has replaced any escape in the source, but lets rarer controls through.
        writeln!(out, "{}\n", clean_except(&text, &['\n', '\x1b']))?;
    }
    Ok(())
}

fn report<'a>(loaded: &'a Analysed, copies: &[&Group<'a>]) -> annotate_snippets::Group<'a> {
    let finding = copies[0].first();
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Info => Level::INFO,
        Severity::Hint => Level::NOTE.with_name("hint"),
    };
    let cut = (finding.related.len() > MAX_RELATED)
        .then(|| format!("--format json lists all {} related places", finding.related.len()));
    let notes = notes(&loaded.analysis.project, &loaded.paths, copies).into_iter().chain(cut);
    (level.primary_title(clean(&finding.message)).id(finding.code.as_str()))
        .elements(snippets::of(loaded, finding))
        .elements(notes.map(|note| Level::NOTE.message(clean(&note).into_owned())))
}
