//! The flags that every subcommand takes, and the loading that follows from them.

use std::fmt::Display;
use std::io::Write;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail};
use clap::builder::styling::Style;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{ColorChoice, ValueEnum};
use hcl_deps_check::{Analysis, Finding, Root};
use hcl_deps_config::Address;
use hcl_deps_config::Engine;
use hcl_deps_config::project::Project;
use hcl_deps_config::project::portable;
use hcl_deps_knowledge::Version;
use hcl_deps_semantics::graph::NodeId;
use hcl_deps_semantics::wording::listed;

use super::SHARED_HEADING;
use super::output::{self, Output, clean};
use super::paths::Paths;
use super::progress::Progress;
use super::variable_flags::VariableFlags;
use crate::workspace::{
    CallerSearch, Coverage, PassedOver, Problem, Settings, Workspace, real_path,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Concise,
    Github,
    Sarif,
    Markdown,
    Dot,
    Mermaid,
}

impl Format {
    fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = SHARED_HEADING, next_display_order = 100)]
pub struct Shared {
    /// concise is for check; github and sarif for check, impact and explain --plan; markdown for
    /// the last two; dot and mermaid for graph
    #[arg(long, global = true, value_enum, default_value_t)]
    format: Format,
    /// The engine to answer for [default: from the settings, lock file or version files]
    #[arg(long, global = true, value_parser = engines())]
    engine: Option<Engine>,
    /// Its version [default: from the settings or version files]
    #[arg(long, global = true, value_name = "X.Y.Z")]
    engine_version: Option<Version>,
    /// State to read instead of the local one, such as the output of `terraform state pull`; - is standard input
    #[arg(long, global = true, value_name = "FILE")]
    state: Option<PathBuf>,
    /// When to use colour; auto follows the terminal and NO_COLOR
    #[arg(long, global = true, value_name = "WHEN", default_value_t)]
    color: ColorChoice,
    #[command(flatten)]
    variables: VariableFlags,
}

fn engines() -> impl TypedValueParser<Value = Engine> {
    PossibleValuesParser::new([
        PossibleValue::new("terraform"),
        PossibleValue::new("tofu").alias("opentofu"),
    ])
    .map(|name| if name == "terraform" { Engine::Terraform } else { Engine::Tofu })
}

/// Never dropped: the process is about to end, and freeing a large project takes time.
pub type Loaded = ManuallyDrop<Analysed>;

pub struct Analysed {
    pub workspace: Workspace,
    pub analysis: Analysis,
    pub paths: Paths,
}

impl Analysed {
    pub fn caller_search(&self) -> CallerSearch {
        self.workspace.caller_search(Some(self.paths.current()))
    }

    pub fn coverage(&self) -> Coverage {
        Coverage { calls: self.analysis.call_counts(), passed_over: self.workspace.passed_over() }
    }

    /// Whether the user asked about a finding, which may be of an analysis with further callers.
    pub fn is_wanted(&self, project: &Project, finding: &Finding) -> bool {
        self.analysis.root(&finding.root).is_some() && self.workspace.is_wanted(project, finding)
    }

    /// The root that `Shared::load_root` was asked for.
    pub fn root(&self) -> &Root {
        &self.analysis.roots[0]
    }

    /// The block of that root at an address, which may be copied from a plan with its keys.
    pub fn node(&self, address: &str) -> anyhow::Result<NodeId> {
        let (graph, wanted) = (&self.root().graph, Address::parse(address).unwrap_or_default());
        graph.node_at(&wanted).with_context(|| {
            let name = wanted
                .block()
                .map(|block| &*block.name)
                .or(address.rsplit('.').next())
                .unwrap_or_default();
            let alike = graph.nodes().filter(|&node| graph.item(node).key.name == name);
            let guess = match listed(alike.map(|node| graph.address(node)), "or") {
                names if names.is_empty() => "`hcl-deps graph` lists the addresses".to_owned(),
                names => format!("did you mean {names}?"),
            };
            format!("the root `{}` has no {address}; {guess}", self.paths.show(&graph.root.path))
        })
    }
}

impl Shared {
    /// The chosen format, if the subcommand has it.
    pub fn format(&self, available: &[Format]) -> anyhow::Result<Format> {
        if !available.contains(&self.format) {
            let names: Vec<String> = available.iter().map(|format| format.name()).collect();
            bail!("this command has no format {}; it has {}", self.format.name(), names.join(", "));
        }
        Ok(self.format)
    }

    /// What the flags override. Add paths to it through `real_path`, as they are typed from the
    /// current directory.
    pub fn settings(&self) -> Settings {
        Settings {
            engine: self.engine,
            engine_version: self.engine_version,
            state: self.state_file().map(real_path),
            reads_state_from_stdin: self.state.is_some() && self.state_file().is_none(),
            variables: self.variables.0.clone(),
            ..Settings::default()
        }
    }

    fn state_file(&self) -> Option<&Path> {
        self.state.as_deref().filter(|&path| path != Path::new("-"))
    }

    /// The flags that another command needs in order to see the same findings. Variables are left
    /// out: their values are never printed, and a fix holds for any values.
    pub fn flags_to_repeat(&self) -> Vec<String> {
        let engine = self.engine.map(|engine| match engine {
            Engine::Terraform => "terraform".to_owned(),
            Engine::Tofu => "tofu".to_owned(),
        });
        let flags = [
            ("--engine", engine),
            ("--engine-version", self.engine_version.map(|version| version.to_string())),
            ("--state", self.state_file().map(portable)),
        ];
        flags
            .into_iter()
            .filter_map(|(flag, value)| Some([flag.to_owned(), value?]))
            .flatten()
            .collect()
    }

    pub fn output(&self) -> Output {
        Output::stdout(self.color)
    }

    pub fn errors(&self) -> Output {
        Output::stderr(self.color)
    }

    /// One line on stderr, such as `warning: ...`.
    pub fn tell(&self, style: Style, heading: &str, message: impl Display) {
        let mut out = self.errors();
        let (style, message) = (out.style(style), message.to_string());
        // There is nowhere to report a failure of stderr.
        let _ = writeln!(out, "{style}{heading}{style:#}: {}", clean(&message));
    }

    pub fn warn(&self, message: impl Display) {
        self.tell(output::WARNING, "warning", message);
    }

    /// Analyses every root below `paths`, or below the current directory if there are none.
    pub fn load(&self, paths: &[PathBuf], settings: Settings) -> anyhow::Result<Loaded> {
        let paths = or_current_directory(paths);
        let loaded = self.analyse(Workspace::new(paths.clone(), settings), &paths)?;
        if loaded.analysis.roots.is_empty() && !loaded.workspace.has_excluded() {
            return Err(no_configuration_in(&paths, loaded.workspace.passed_over()));
        }
        Ok(loaded)
    }

    /// Analyses one directory as a root, whatever calls or excludes it.
    pub fn load_root(&self, directory: &Path, settings: Settings) -> anyhow::Result<Loaded> {
        let settings = Settings { no_baseline: true, ..settings };
        let workspace = Workspace::of_root(directory.to_owned(), settings);
        let loaded = self.analyse(workspace, &[directory.to_owned()])?;
        if loaded.analysis.roots.is_empty() {
            bail!(
                "found no .tf, .tf.json, .tofu, .tofu.json or terragrunt.hcl file directly in `{}`; \
                 name the folder of a root module",
                directory.display()
            );
        }
        Ok(loaded)
    }

    fn analyse(&self, mut workspace: Workspace, given: &[PathBuf]) -> anyhow::Result<Loaded> {
        let paths = Paths::new(given)?;
        let progress = Progress::start();
        workspace.load(&|done, total| progress.reading(done, total));
        let problems = workspace.problems();
        progress.analysing();
        let project = workspace.project();
        let analysis = (!problems.iter().any(|p| p.fatal)).then(|| Analysis::new(project.clone()));
        drop(progress);
        self.tell_problems(problems, &paths)?;
        let analysis = analysis.expect("a fatal problem has ended the run");
        Ok(ManuallyDrop::new(Analysed { workspace, analysis, paths }))
    }

    /// Fails if one of them is fatal, and otherwise warns of each.
    pub fn tell_problems(&self, problems: Vec<Problem>, paths: &Paths) -> anyhow::Result<()> {
        let (errors, warnings): (Vec<Problem>, _) =
            problems.into_iter().partition(|problem| problem.fatal);
        if let Some((last, earlier)) = errors.split_last() {
            earlier
                .iter()
                .for_each(|error| self.tell(output::ERROR, "error", paths.problem(error)));
            bail!(paths.problem(last));
        }
        warnings.iter().for_each(|warning| self.warn(paths.problem(warning)));
        Ok(())
    }
}

pub fn or_current_directory(paths: &[PathBuf]) -> Vec<PathBuf> {
    if paths.is_empty() { vec![PathBuf::from(".")] } else { paths.to_vec() }
}

pub fn no_configuration_in(paths: &[PathBuf], passed_over: PassedOver) -> anyhow::Error {
    let names = listed(paths.iter().map(|path| format!("`{}`", path.display())), "or");
    let why = match passed_over.phrase() {
        Some(files) => {
            format!("it has {files}, which hcl-deps does not read; name the modules' folder")
        }
        None => "hidden and git-ignored folders are searched only for what git tracks".to_owned(),
    };
    anyhow!("found no .tf, .tf.json, .tofu or .tofu.json file in {names} ({why})")
}
