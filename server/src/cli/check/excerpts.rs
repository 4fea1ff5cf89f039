//! Findings as source excerpts, the default format.

use std::io::{self, Write};

use annotate_snippets::{Level, Renderer};
use hcl_deps_analysis::fixes::{Safety, offers};
use hcl_deps_analysis::wording::{counted, listed};
use hcl_deps_analysis::{Analysis, Code, Finding, Severity};
use rayon::prelude::*;

use super::groups::{Group, by_copy};
use super::snippets::{self, MAX_RELATED};
use crate::cli::output::{Output, clean, clean_except};
use crate::cli::shared::Analysed;

/// More excerpts than this would bury the warnings among them.
const READABLE: usize = 10;

/// Looking for a rewrite costs a walk over the root, so only this many of the worst get one.
const SEARCHED_FOR_REWRITES: usize = 20;

/// The least severity to show unasked.
pub(super) fn least_readable(groups: &[Group]) -> Severity {
    let from_info = groups.iter().filter(|group| group.first().severity >= Severity::Info);
    if from_info.count() <= READABLE { Severity::Info } else { Severity::Warning }
}

/// The worst come last, where a terminal leaves them in sight.
pub(super) fn write<'a>(
    out: &mut Output,
    loaded: &Analysed,
    groups: impl Iterator<Item = &'a Group<'a>>,
    joins_copies: bool,
) -> io::Result<()> {
    let mut copies = match joins_copies {
        true => by_copy(&loaded.analysis.project, groups),
        false => groups.map(|group| vec![group]).collect(),
    };
    copies.sort_by_key(|copies| copies[0].first().severity);
    let renderer = if out.colour { Renderer::styled() } else { Renderer::plain() };
    let first_searched = copies.len().saturating_sub(SEARCHED_FOR_REWRITES);
    let render = |(index, copies): (usize, &Vec<&Group<'a>>)| {
        let help = help(&loaded.analysis, copies[0].first(), index >= first_searched);
        let help = help.map(|help| Level::HELP.message(help));
        let report = report(loaded, copies[0], &copies[1..]).elements(help);
        snippets::without_empty_headings(&renderer.render(&[report]))
    };
    for text in copies.par_iter().enumerate().map(render).collect::<Vec<_>>() {
        // The renderer has replaced any escape in the source, but lets rarer controls through.
        writeln!(out, "{}\n", clean_except(&text, &['\n', '\x1b']))?;
    }
    Ok(())
}

fn report<'a>(
    loaded: &'a Analysed,
    group: &Group<'a>,
    copies: &[&Group],
) -> annotate_snippets::Group<'a> {
    let (project, paths, finding) = (&loaded.analysis.project, &loaded.paths, group.first());
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Info => Level::INFO,
        Severity::Hint => Level::NOTE.with_name("hint"),
    };
    let copied = (!copies.is_empty()).then(|| {
        let places = listed(copies.iter().map(|copy| paths.line(project, copy.first().at)), "and");
        format!("the same in {}: {places}", counted(copies.len(), "other place"))
    });
    let cut = (finding.related.len() > MAX_RELATED)
        .then(|| format!("--format json lists all {} related places", finding.related.len()));
    let notes = group.reach(project, paths).into_iter().chain(copied).chain(cut);
    (level.primary_title(clean(&finding.message)).id(finding.code.as_str()))
        .elements(snippets::of(loaded, finding))
        .elements(notes.map(|note| Level::NOTE.message(clean(&note).into_owned())))
}

/// Many shapes have no rewrite, so the command is named only where one is on offer.
fn help(analysis: &Analysis, finding: &Finding, searches: bool) -> Option<String> {
    let is_rewritten = matches!(
        finding.code,
        Code::DeferredRead | Code::LookupOfManagedResource | Code::OrderLostThroughEmptyBlock
    );
    let offers = if is_rewritten && searches { offers(analysis, finding) } else { Vec::new() };
    let command = match offers.iter().find(|offer| offer.refusal.is_none()) {
        Some(offer) if offer.safety == Safety::Unsafe => " (hcl-deps fix --unsafe)",
        Some(_) => " (hcl-deps fix)",
        None => "",
    };
    Some(format!("{}{command}", clean(finding.help.as_ref()?)))
}
