//! Says which table applies to each provider in use.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use hcl_deps_knowledge::Basis;
use hcl_deps_semantics::graph::Graph;
use hcl_deps_semantics::wording::listed;
use serde::Serialize;

use crate::cli::output::{BOLD, Output, clean};
use crate::cli::shared::{Format, Shared};

/// A provider as some roots use it.
#[derive(Default, Serialize)]
struct Row {
    #[serde(flatten)]
    standing: Standing,
    roots: Vec<String>,
    /// The types in use that no table has, or whose replacement it could not measure.
    unmeasured_types: BTreeSet<String>,
}

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct Standing {
    provider: String,
    locked_version: Option<String>,
    /// The first that is asked for a type.
    table: Option<AppliedTable>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct AppliedTable {
    origin: &'static str,
    provider: String,
    version: String,
    basis: Basis,
}

pub fn run(paths: &[PathBuf], shared: &Shared) -> anyhow::Result<ExitCode> {
    let format = shared.format(&[Format::Text, Format::Json])?;
    let loaded = shared.load(paths, shared.settings())?;
    let mut rows = BTreeMap::new();
    let mut faults = BTreeSet::new();
    for graph in loaded.analysis.roots.iter().map(|root| &root.graph) {
        faults.extend(graph.tables().own().unreadable.values());
        for (provider, types) in graph.types_in_use() {
            let new = |standing: &Standing| Row { standing: standing.clone(), ..Row::default() };
            let row = rows.entry(standing(graph, &provider)).or_insert_with_key(new);
            row.roots.push(loaded.paths.show(&graph.root.path));
            for used in types.iter().filter(|used| !used.is_known) {
                let mode = if used.is_data { "data." } else { "" };
                row.unmeasured_types.insert(format!("{mode}{}", used.name));
            }
        }
    }
    faults.iter().for_each(|fault| shared.warn(fault));
    let rows = Vec::from_iter(rows.into_values());
    let mut out = shared.output();
    match format {
        Format::Json => out.json(&rows)?,
        _ => print(&rows, &mut out)?,
    }
    out.finish()?;
    Ok(ExitCode::SUCCESS)
}

fn standing(graph: &Graph, provider: &str) -> Standing {
    let table = graph.tables().of(provider).next().map(|table| AppliedTable {
        origin: if table.is_embedded() { "embedded" } else { "repository" },
        provider: table.provider().to_owned(),
        version: table.version().to_owned(),
        basis: graph.tables().basis(provider, table),
    });
    let locked_version = graph.root.setup.locked_versions.get(provider).map(ToString::to_string);
    Standing { provider: provider.to_owned(), locked_version, table }
}

fn print(rows: &[Row], out: &mut Output) -> io::Result<()> {
    if rows.is_empty() {
        return writeln!(out, "No provider is in use.");
    }
    let heading = ["Provider", "Locked", "Table", "Roots"].map(str::to_owned);
    let cells = Vec::from_iter(rows.iter().map(Row::cells));
    let [first, second, third] = [0, 1, 2].map(|column| {
        cells.iter().chain([&heading]).map(|line| line[column].chars().count()).max().unwrap_or(0)
    });
    let line = |[provider, locked, table, roots]: &[String; 4]| {
        format!("{provider:first$}  {locked:second$}  {table:third$}  {roots}")
    };
    let bold = out.style(BOLD);
    writeln!(out, "{bold}{}{bold:#}", line(&heading))?;
    for (row, cells) in rows.iter().zip(&cells) {
        writeln!(out, "{}", clean(&line(cells)))?;
        if row.standing.table.is_some() && !row.unmeasured_types.is_empty() {
            let types = listed(row.unmeasured_types.iter().cloned(), "and");
            writeln!(out, "  not measured: {}", clean(&types))?;
        }
    }
    if rows.iter().any(Row::lacks_own_measurement) {
        writeln!(
            out,
            "\nAfter `init`, `hcl-deps providers measure` measures the installed providers."
        )?;
    }
    Ok(())
}

impl Row {
    fn cells(&self) -> [String; 4] {
        let Standing { provider, locked_version, table } = &self.standing;
        let describe = |table: &AppliedTable| {
            let AppliedTable { origin, version, basis, .. } = table;
            let lender = if table.provider == *provider { "" } else { &table.provider };
            let words =
                Vec::from_iter([origin, lender, version].into_iter().filter(|it| !it.is_empty()));
            format!("{}{}", words.join(" "), basis.caveat())
        };
        [
            provider.clone(),
            locked_version.clone().unwrap_or_else(|| "-".into()),
            table.as_ref().map_or_else(|| "none".into(), describe),
            listed(self.roots.iter().cloned(), "and"),
        ]
    }

    /// Whether measuring the installed provider would add to what is known.
    fn lacks_own_measurement(&self) -> bool {
        let fits = |table: &AppliedTable| table.basis.is_measured();
        !self.standing.table.as_ref().is_some_and(fits) || !self.unmeasured_types.is_empty()
    }
}
