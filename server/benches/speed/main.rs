//! `cargo bench -- [DIR]`: times the binary on a folder or a generated workspace, beside the bare
//! parser and any installed peers. `docs/dev/performance.md` gives the method.

#[allow(dead_code, reason = "the tests' client can do more than a benchmark needs")]
#[path = "../../tests/lsp/client.rs"]
mod client;
mod cold;
mod deployments;
mod edit;
mod generate;
mod impact;
mod isolation;
mod live;
mod measure;
mod repository;
mod typing;
mod units;

use std::path::PathBuf;

use anyhow::Context;
use clap::Parser;
use edit::Edit;
use generate::Shape;

#[derive(Parser)]
#[command(bin_name = "cargo bench --")]
struct Args {
    /// An absolute path [default: a generated workspace]
    dir: Option<PathBuf>,
    /// What a generated workspace has many of
    #[arg(long, value_enum, default_value = "files", conflicts_with = "dir")]
    shape: Shape,
    /// How many
    #[arg(long, default_value_t = 1000, conflicts_with = "dir")]
    size: usize,
    /// Compare each shape at its size and at ten times that, or four for those in one file
    #[arg(long, conflicts_with = "dir")]
    scaling: bool,
    /// Compare edits in a small root that is alone, and beside other roots of so many lines
    #[arg(long, value_name = "LINES", num_args = 0..=1, default_missing_value = "367000")]
    #[arg(conflicts_with_all = ["dir", "scaling"])]
    isolation: Option<usize>,
    /// Compare `impact` with a cold `check` of DIR, or without DIR with `terraform plan`
    #[arg(long, conflicts_with_all = ["scaling", "isolation", "type_into", "shape", "size"])]
    impact: bool,
    /// How many stacks of five resources --impact generates
    #[arg(long, default_value_t = 100, requires = "impact", conflicts_with = "dir")]
    stacks: usize,
    /// Compare `impact` and `check` for so many environments of one root, and for one
    #[arg(long, value_name = "COUNT", num_args = 0..=1, default_missing_value = "64")]
    #[arg(conflicts_with_all = ["dir", "scaling", "isolation", "impact"])]
    environments: Option<usize>,
    /// Compare `impact` for so many Terragrunt units with what Terragrunt itself takes
    #[arg(long, value_name = "COUNT", num_args = 0..=1, default_missing_value = "200")]
    #[arg(conflicts_with_all = ["dir", "scaling", "isolation", "impact", "environments"])]
    units: Option<usize>,
    /// Time only the typing and removing of TEXT at the top of this file below DIR
    #[arg(long, value_name = "FILE", requires = "text")]
    #[arg(conflicts_with_all = ["scaling", "isolation"])]
    type_into: Option<PathBuf>,
    /// What --type-into types; a line end is added
    #[arg(long, requires = "type_into")]
    text: Option<String>,
    /// The folder below DIR that the peers take as the root [default: tflint --recursive]
    #[arg(long)]
    root: Option<PathBuf>,
    /// Leave out tflint, terraform and the plans of Terragrunt
    #[arg(long)]
    no_peers: bool,
    /// Edits of each kind; 0 leaves out the server
    #[arg(long, default_value_t = 300)]
    edits: usize,
    /// Passed by cargo
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> anyhow::Result<()> {
    let args = Args::parse();
    if args.scaling {
        return cold::scaling(args.size);
    }
    if let Some(other_lines) = args.isolation {
        return isolation::run(other_lines, args.edits);
    }
    if let Some(count) = args.environments {
        return deployments::run(count);
    }
    if let Some(count) = args.units {
        return units::run(count, !args.no_peers);
    }
    match (args.impact, &args.dir) {
        (true, Some(dir)) => return impact::against_check(dir),
        (true, None) => return impact::against_plan(args.stacks),
        (false, _) => {}
    }
    let generated = tempfile::TempDir::with_prefix("hcl-deps-")?;
    let dir = match args.dir {
        Some(dir) => dir.canonicalize()?,
        None => generate::write(args.shape, args.size, generated.path())?,
    };
    let sources = measure::sources(&dir);
    anyhow::ensure!(!sources.is_empty(), "no .tf file below {}", dir.display());
    let given = args.type_into.zip(args.text).map(|(file, text)| {
        let source = sources.iter().find(|source| source.path == dir.join(&file));
        let source = source.with_context(|| format!("{} is no .tf file of DIR", file.display()))?;
        anyhow::Ok(Edit { source, offset: 0, text: text + "\n" })
    });
    let given = given.transpose()?;
    let check = cold::against_parser(&dir, &sources)?;
    if !args.no_peers {
        cold::against_peers(&dir, args.root.as_deref(), check)?;
    }
    match given {
        _ if args.edits == 0 => Ok(()),
        Some(edit) => live::given_edit(&dir, &edit, args.edits, check),
        None => live::edits(&dir, &sources, args.edits, check),
    }
}
