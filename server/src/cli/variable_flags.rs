//! `--var` and `--var-file`, which form one list in the order in which they were typed.
//!
//! They are declared on the command and on each subcommand, not as global arguments, since clap
//! lets a global argument after the subcommand replace those before it.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::sync::Arc;

use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Command, Error, ValueHint};
use hcl_deps_config::project::{VariableSource, portable};

use super::SHARED_HEADING;
use crate::workspace::{VariableFlag, project_path};

const VAR: &str = "var";
const VAR_FILE: &str = "var-file";

pub struct VariableFlags(pub Vec<VariableFlag>);

impl clap::Args for VariableFlags {
    fn augment_args(command: Command) -> Command {
        // Deferred, because the subcommands may be added after this.
        with_flags(command).defer(|command| command.mut_subcommands(with_flags))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

fn with_flags(command: Command) -> Command {
    let flag = |name| {
        Arg::new(name)
            .long(name)
            .action(ArgAction::Append)
            .help_heading(SHARED_HEADING)
            .display_order(110)
    };
    let file =
        |path: PathBuf| VariableFlag::File { name: portable(&path), path: project_path(&path) };
    command.args([
        flag(VAR)
            .value_name("NAME=VALUE")
            .value_parser(Assignment)
            .help("Set a variable of every root; may be repeated"),
        flag(VAR_FILE)
            .value_name("FILE")
            .value_hint(ValueHint::FilePath)
            .value_parser(PathBufValueParser::new().map(file))
            .help("Set variables from a .tfvars file; the last --var or --var-file wins"),
    ])
}

impl clap::FromArgMatches for VariableFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, Error> {
        let mut flags = Vec::new();
        for level in [matches].into_iter().chain(matches.subcommand().map(|(_, inner)| inner)) {
            let placed = |id| Some(level.indices_of(id)?.zip(level.get_many::<VariableFlag>(id)?));
            let mut typed: Vec<_> =
                [VAR, VAR_FILE].into_iter().filter_map(placed).flatten().collect();
            typed.sort_by_key(|&(index, _)| index);
            flags.extend(typed.into_iter().map(|(_, flag)| flag.clone()));
        }
        Ok(Self(flags))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}

/// A parser of its own, since clap's error for any other repeats the text, which may be a secret.
#[derive(Clone)]
struct Assignment;

impl TypedValueParser for Assignment {
    type Value = VariableFlag;

    fn parse_ref(&self, _: &Command, _: Option<&Arg>, text: &OsStr) -> Result<VariableFlag, Error> {
        let error = |cause| {
            Error::raw(ErrorKind::InvalidValue, format!("--var takes NAME=VALUE, but {cause}\n"))
        };
        let text = text.to_str().ok_or_else(|| error("this one is not UTF-8 text"))?;
        let (name, value) = text.split_once('=').ok_or_else(|| error("this one has no `=`"))?;
        if name.is_empty() || name.contains(char::is_whitespace) {
            return Err(error("this NAME is empty or holds a space"));
        }
        let source = Arc::new(VariableSource::flag(name, value));
        Ok(VariableFlag::Value { variable: name.to_owned(), source })
    }
}
