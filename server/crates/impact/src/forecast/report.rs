//! What a change will do, as plain data for every format and the editor.
//!
//! Texts are plain and hold no line numbers. They hold no values either, and so no instance keys,
//! which often come from variables.

use std::path::Path;
use std::sync::Arc;

use hcl_deps_knowledge::Basis;
use hcl_deps_semantics::graph::Calls;
use hcl_deps_syntax::Anchor;

use crate::simulation::Action;

/// The answer for one root, over all of its environments.
#[derive(Clone, Debug, PartialEq)]
pub struct Forecast {
    pub root: Arc<Path>,
    /// One for each action and address, worst first.
    pub predictions: Vec<Prediction>,
    /// Further harm that needs other values than the defaults of variables that nothing sets.
    /// None of these is certain.
    pub with_other_values: Vec<Prediction>,
    pub blind_spots: Vec<BlindSpot>,
    /// Of the present version.
    pub calls: Calls,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Prediction {
    pub action: Action,
    /// The configuration address.
    pub address: String,
    /// It will happen. Otherwise it may, depending on a value that we do not know.
    pub is_certain: bool,
    /// The edited values reach it without a change to another resource or a deferred read between.
    pub is_direct: bool,
    /// The author did not plainly ask for it.
    pub is_surprise: bool,
    /// The plan succeeds, but the API is known to refuse this replacement.
    pub fails_the_apply: bool,
    /// The argument that is the reason, as a dotted path.
    pub argument: Option<String>,
    /// For a replacement, what it rests on that the argument forces one.
    pub basis: Basis,
    /// How many instances it concerns; `None` where `count` or `for_each` is not known.
    pub instances: Option<usize>,
    /// The named environments in which it happens.
    pub environments: Vec<String>,
    /// The argument, or else the block's header.
    pub at: Spot,
    /// Such as `aws_subnet.a will be replaced, because vpc_id becomes unknown`.
    pub message: String,
    /// Never empty. It starts at the edited line and ends at `at`.
    pub chain: Vec<Stage>,
    pub remedy: Option<Remedy>,
}

/// One step from an edit towards what it does.
#[derive(Clone, Debug, PartialEq)]
pub struct Stage {
    pub at: Spot,
    /// The configuration address of the block that the step is about.
    pub address: String,
    pub message: String,
}

/// A place in either of the two versions.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Spot {
    Now(Anchor),
    /// In the applied version, for what the change deletes.
    Before(Anchor),
    /// A line, counted from 1, of a variable file or of a file that an expression reads.
    Line(Arc<Path>, usize),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Remedy {
    /// The `deferred-read` finding at this place of the present version has the rewrites.
    Rewrite {
        at: Anchor,
        help: String,
    },
    /// A `moved` block, to be written after the block at `after` in the present version.
    Moved {
        from: String,
        to: String,
        after: Anchor,
    },
    Advice(String),
}

/// A part of the change whose effect cannot be seen from the files.
#[derive(Clone, Debug, PartialEq)]
pub struct BlindSpot {
    pub at: Spot,
    pub message: String,
}

impl Forecast {
    /// Whether the engine's plan of this root may differ from an empty one.
    pub fn needs_plan(&self) -> bool {
        !(self.predictions.is_empty() && self.blind_spots.is_empty())
    }
}

impl Prediction {
    /// The edited line that it follows from.
    pub fn edit(&self) -> &Stage {
        &self.chain[0]
    }
}

impl Remedy {
    /// What to do, in one sentence.
    pub fn help(&self) -> String {
        match self {
            Self::Rewrite { help, .. } | Self::Advice(help) => help.clone(),
            Self::Moved { from, to, .. } if from.split('[').next() == to.split('[').next() => {
                format!("to keep the object, add a moved block from {from} to {to}")
            }
            Self::Moved { from, to, .. } => {
                format!("if this is a rename, add a moved block from {from} to {to}")
            }
        }
    }
}
