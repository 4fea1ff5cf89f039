//! What the evaluation of one node gives.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use hcl_deps_config::project::DataFiles;
use hcl_deps_eval::{Form, Listed, UnknownCause, Value};
use hcl_deps_knowledge::Basis;
use hcl_deps_syntax::{Anchor, Name};
use smallvec::SmallVec;

/// Whether a block has instances of its own, as far as the known values tell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Presence {
    Never,
    #[default]
    Maybe,
    Always,
}

/// What an unknown value does where it arrives, in order of gravity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Harm {
    InstancesUnknown,
    Replaced,
    ProviderUnknown,
    ReadDeferred,
    /// An argument that is updated in place, or whose effect we do not know.
    BecomesUnknown,
}

#[derive(Default, PartialEq)]
pub struct Outcome {
    /// One for each instance of the node's module. None for a call: its end has the value.
    pub values: SmallVec<[Value; 1]>,
    /// For a resource or call.
    pub instances: Instances,
    pub facts: Facts,
    /// A deferred read reaches its values, or they hold an instance of a repeated resource. Other
    /// values can neither harm nor be listed.
    pub is_notable: bool,
    /// It is a read with a wait that can fire.
    pub is_deferred: bool,
    /// An expression that is an error in some instance.
    pub error: Option<Anchor>,
    /// The files that it asked for, with the answers. An empty path stands for any.
    pub files: Vec<(PathBuf, Option<Arc<str>>)>,
}

impl Outcome {
    /// Whether no other node can tell the two apart.
    pub fn gives_the_same_as(&self, other: &Self) -> bool {
        (&self.values, &self.instances) == (&other.values, &other.instances)
    }

    pub fn has_files(&self, data_files: &dyn DataFiles) -> bool {
        self.files.iter().all(|(path, text)| data_files.read(path) == *text)
    }
}

/// All that the rules learn of a node's values.
#[derive(Default, PartialEq)]
pub struct Facts {
    pub presence: Presence,
    pub(crate) observations: Vec<Observation>,
}

/// Something about one argument, over all instances of its block.
#[derive(PartialEq)]
pub struct Observation {
    pub about: About,
    /// A dotted path through nested blocks.
    pub argument: Name,
    pub at: Anchor,
    pub cause: UnknownCause,
}

#[derive(Clone, Copy, PartialEq)]
pub enum About {
    /// It may be unknown, and then does this, as far as the basis tells.
    Unknown(Harm, Basis),
    /// It holds every instance of a resource.
    Lists(Listed),
}

/// The instances of a block, in all instances of its module.
#[derive(Default, PartialEq)]
pub struct Instances {
    /// One for each instance of the module.
    pub groups: Vec<Group>,
    pub all: Vec<Instance>,
}

#[derive(PartialEq)]
pub struct Group {
    pub keys: Keys,
    /// Its part of `Instances::all`: one for each key, or else one that stands for any.
    pub members: Range<usize>,
    /// Where two versions are compared, the identity of what decides on keys that we cannot tell.
    pub symbol: Option<u64>,
}

#[derive(Clone, PartialEq)]
pub enum Keys {
    /// Without `count` or `for_each`.
    Single(Presence),
    Count(usize),
    /// Sorted.
    Names(Arc<[Name]>),
    /// We cannot tell them; in a tuple for `count`, and in an object for `for_each`.
    Open(Form),
}

#[derive(PartialEq)]
pub struct Instance {
    /// The instance of the module that it is in.
    pub group: usize,
    /// `each` or `count`, with its value.
    pub binding: Option<(Name, Value)>,
}

impl Facts {
    pub(crate) fn observe(
        &mut self,
        about: About,
        argument: Name,
        at: Anchor,
        cause: &UnknownCause,
    ) {
        let is_same =
            |old: &&mut Observation| old.at == at && old.about == about && old.argument == argument;
        match self.observations.iter_mut().find(is_same) {
            Some(old) => old.cause.add(cause),
            None => {
                self.observations.push(Observation { about, argument, at, cause: cause.clone() })
            }
        }
    }
}
