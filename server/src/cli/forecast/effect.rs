//! A prediction together with its root, and its remedy spelt out for use.

use std::path::Path;

use hcl_deps_config::Address;
use hcl_deps_impact::forecast::{Forecast, Prediction, Remedy, Spot};
use hcl_deps_semantics::wording::environments;
use hcl_deps_syntax::Anchor;

use super::Report;
use crate::cli::fix_command::FixCommand;

#[derive(Clone, Copy)]
pub(super) struct Effect<'a> {
    pub root: &'a Path,
    pub prediction: &'a Prediction,
    /// How many its root has.
    pub deployments: usize,
}

#[derive(PartialEq)]
pub(super) struct Help {
    pub text: String,
    /// The lines of a command or a block, to be copied as they are.
    pub code: Vec<String>,
    pub language: &'static str,
}

impl<'a> Effect<'a> {
    pub fn new(forecast: &'a Forecast, prediction: &'a Prediction) -> Self {
        Self { root: &forecast.root, prediction, deployments: forecast.deployments }
    }

    pub fn environments(self) -> Option<String> {
        environments(&self.prediction.environments, self.deployments)
    }

    pub fn help(self, report: &Report) -> Option<Help> {
        let remedy = self.prediction.remedy.as_ref()?;
        let help = remedy.help();
        Some(match remedy {
            Remedy::Rewrite { at, .. } => Help {
                text: format!("{help}; to see the rewrites:"),
                code: vec![self.listing_command(report, *at)],
                language: "sh",
            },
            Remedy::Moved { from, to, more, after } => Help {
                text: format!(
                    "if this is a rename, add this beside the block at {}",
                    report.places.line(&Spot::Now(*after))
                ),
                code: moved_blocks(from, to, more),
                language: "hcl",
            },
            Remedy::Advice(_) => Help { text: help, code: Vec::new(), language: "" },
        })
    }

    /// Lists the rewrites of the finding at a place.
    pub fn listing_command(self, report: &Report, at: Anchor) -> String {
        let root = report.places.paths.show(self.root);
        let place = report.places.line(&Spot::Now(at));
        FixCommand::for_root(report.given, root, report.shared).listing(Some(&place))
    }
}

pub(super) fn moved_blocks(from: &Address, to: &Address, more: &[[Address; 2]]) -> Vec<String> {
    let lines = |[from, to]: [&Address; 2]| {
        ["moved {".into(), format!("  from = {from}"), format!("  to   = {to}"), "}".into()]
    };
    [[from, to]].into_iter().chain(more.iter().map(<[_; 2]>::each_ref)).flat_map(lines).collect()
}
