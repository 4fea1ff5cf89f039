//! `hcl-deps graph`

mod diagrams;
mod json;
mod text;
mod view;

use std::path::PathBuf;
use std::process::ExitCode;

use hcl_deps_check::grouped;
use hcl_deps_config::Code;
use hcl_deps_semantics::wording::counted;

use super::shared::{Analysed, Format, Shared};
pub(super) use diagrams::{DrawnRoot, draw_roots};
use view::View;

pub(super) const FORMATS: &[Format] = &[Format::Text, Format::Json, Format::Dot, Format::Mermaid];
/// Mermaid's default `maxEdges`.
const MERMAID_EDGES: usize = 500;

#[derive(clap::Args)]
pub struct Args {
    /// The root module
    #[arg(value_name = "DIR", default_value = ".")]
    pub directory: PathBuf,
    /// Keep only this block, all that it depends on and all that depends on it
    #[arg(long, value_name = "ADDRESS")]
    focus: Option<String>,
    /// Draw the roots and Terragrunt units below DIR, and which of them read each other
    #[arg(long, conflicts_with = "focus")]
    pub deployments: bool,
}

pub fn run(args: &Args, shared: &Shared) -> anyhow::Result<ExitCode> {
    let format = shared.format(FORMATS)?;
    let loaded = shared.load_root(&args.directory, shared.settings())?;
    warn_of_gaps(&loaded, shared);
    let focus = args.focus.as_deref().map(|address| loaded.node(address)).transpose()?;
    let view = View::new(&loaded, focus);
    let mut out = shared.output();
    match format {
        Format::Json => json::write(&mut out, &view)?,
        Format::Dot => diagrams::dot(&mut out, &view)?,
        Format::Mermaid => diagrams::mermaid(&mut out, &view)?,
        _ => text::write(&mut out, &view)?,
    }
    out.finish()?;
    if format == Format::Mermaid && view.drawn_edges().count() > MERMAID_EDGES {
        shared.warn(format_args!(
            "Mermaid draws at most {MERMAID_EDGES} edges by default; try --focus ADDRESS"
        ));
    }
    Ok(ExitCode::SUCCESS)
}

/// Says what the graph lacks, since nothing in it would.
fn warn_of_gaps(loaded: &Analysed, shared: &Shared) {
    let (project, findings) = (&loaded.analysis.project, &loaded.root().findings);
    for finding in grouped(project, findings).into_iter().map(|group| group[0]) {
        if matches!(finding.code, Code::SyntaxError | Code::LimitExceeded | Code::UnreadableInput) {
            let place = loaded.paths.line(project, finding.at);
            shared.warn(format_args!("{place}: {}", finding.message));
        }
    }
    let unseen = findings.iter().filter(|finding| finding.code == Code::ModuleNotAnalysed).count();
    if unseen > 0 {
        let calls = counted(unseen, "module call");
        shared
            .warn(format_args!("the graph lacks the contents of {calls}; `check --all` says why"));
    }
}
