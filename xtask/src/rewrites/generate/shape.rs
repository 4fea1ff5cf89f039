//! The choices that more than one part of a case must know, with their weights.
//!
//! The weights follow real code: most lookups find what an upstream resource makes, or what exists
//! already. They take no account of what hcl-deps can rewrite.

use super::names::{Keys, Names};
use crate::differential::Dice;

pub struct Shape {
    pub names: Names,
    /// Nothing where one thing is made.
    pub upstream_keys: Option<Keys>,
    /// Nothing where only the first thing is looked up.
    pub downstream_keys: Option<Keys>,
    pub creator: Creator,
    pub wait: Wait,
    /// Whether the `depends_on` names a `terraform_data` that stands for the real targets.
    pub has_barrier: bool,
    pub reading: Reading,
    pub passing: Passing,
    pub change: Change,
    pub secret: Secret,
    pub upstream_spelling: Spelling,
    pub downstream_spelling: Spelling,
}

/// What brings the looked-up file about.
#[derive(Clone, Copy, PartialEq)]
pub enum Creator {
    Resource,
    SensitiveResource,
    /// A resource with a `count` of 0 or 1.
    SwitchedResource,
    Script,
    /// A variable chooses between a resource and a script.
    ResourceOrScript,
    /// Nothing: the file exists before the first apply.
    Nobody,
}

/// Where the `depends_on` stands.
#[derive(Clone, Copy, PartialEq)]
pub enum Wait {
    OnCall,
    OnData,
    /// On the data block in a module, naming an input through which the call passes the targets.
    ThroughInput,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Reading {
    One,
    /// Two lookups that have nothing to do with each other.
    Two,
    /// The first file holds the path of the second, which another lookup reads.
    Chained,
    /// The same, but `file()` reads the second.
    ChainedToFunction,
    /// The path passes through a `null_data_source`.
    ThroughNull,
    /// The result gives `count` or `for_each` its value.
    FeedsInstances,
    /// A variable chooses between the lookup and a resource.
    CreateOrReuse,
}

/// How the lookup learns what to look for. Where the upstream side offers no such value for the
/// instance, it falls back on the variable.
#[derive(Clone, Copy, PartialEq)]
pub enum Passing {
    NameByVariable,
    PathByVariable,
    ByLocal,
    NameByOutput,
    PathByOutput,
    WholeModule,
    /// Both sides spell out the same name.
    Literal,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Change {
    SiblingInput,
    OneMoreName,
}

/// What is sensitive.
#[derive(Clone, Copy, PartialEq)]
pub enum Secret {
    Nothing,
    Content,
    /// The same, but a template marks it.
    Template,
    LookupInput,
    UpstreamOutputs,
}

/// The ways to write the same path.
#[derive(Clone, Copy, PartialEq)]
pub enum Spelling {
    FromRoot,
    FromModule,
    Relative,
    Dotted,
    DoubleSlash,
    Formatted,
}

impl Shape {
    pub fn new(dice: &Dice) -> Self {
        let names = names(dice);
        let (upstream_keys, downstream_keys) = keys(dice, names);
        let wait = [(68, Wait::OnCall), (26, Wait::OnData), (6, Wait::ThroughInput)];
        let (wait, has_barrier) = (dice.weighted(&wait), dice.chance(12));
        // A data block waits for a resource that it names, and for nothing behind that resource.
        let sees_more_names = names != Names::One && !(has_barrier && wait == Wait::OnData);
        let adds_name = sees_more_names && dice.chance(60);
        let upstream_spelling = spelling(dice);
        Self {
            names,
            upstream_keys,
            downstream_keys,
            creator: creator(dice),
            wait,
            has_barrier,
            reading: reading(dice),
            passing: passing(dice, names),
            change: if adds_name { Change::OneMoreName } else { Change::SiblingInput },
            secret: secret(dice),
            upstream_spelling,
            downstream_spelling: if dice.chance(75) { upstream_spelling } else { spelling(dice) },
        }
    }

    /// Whether each name has a second file.
    pub fn has_companion(&self) -> bool {
        self.reading == Reading::Two || self.is_chained()
    }

    pub fn is_chained(&self) -> bool {
        matches!(self.reading, Reading::Chained | Reading::ChainedToFunction)
    }

    /// The expression for the only name, or for the first.
    pub fn first_name(&self) -> String {
        match self.passing {
            Passing::Literal => format!("\"{}\"", self.names.pool()[1]),
            _ => self.names.first(),
        }
    }
}

fn names(dice: &Dice) -> Names {
    use Names::*;
    dice.weighted(&[(50, One), (14, List), (14, Set), (8, Map), (9, Records), (5, Numbers)])
}

fn keys(dice: &Dice, names: Names) -> (Option<Keys>, Option<Keys>) {
    use Keys::*;
    if names == Names::One {
        return (None, None);
    }
    let either = [(55, Direct), (18, Count), (8, Mapped), (6, Positions), (4, Hashes)];
    let upstream = dice.weighted(&[&either[..], &[(5, Filtered), (4, Secrets)]].concat());
    let other = dice.weighted(&[&either[..], &[(15, Filtered), (15, Watched)]].concat());
    // What the upstream side filters out is not there to be looked up.
    let other = if upstream == Filtered { Watched } else { other };
    (Some(upstream), dice.weighted(&[(55, Some(upstream)), (30, Some(other)), (15, None)]))
}

fn creator(dice: &Dice) -> Creator {
    dice.weighted(&[
        (45, Creator::Resource),
        (5, Creator::SensitiveResource),
        (6, Creator::SwitchedResource),
        (14, Creator::Script),
        (5, Creator::ResourceOrScript),
        (25, Creator::Nobody),
    ])
}

fn reading(dice: &Dice) -> Reading {
    dice.weighted(&[
        (55, Reading::One),
        (17, Reading::Two),
        (6, Reading::Chained),
        (4, Reading::ChainedToFunction),
        (3, Reading::ThroughNull),
        (8, Reading::FeedsInstances),
        (7, Reading::CreateOrReuse),
    ])
}

fn passing(dice: &Dice, names: Names) -> Passing {
    dice.weighted(&[
        (32, Passing::NameByVariable),
        (8, Passing::PathByVariable),
        (12, Passing::ByLocal),
        (25, Passing::NameByOutput),
        (10, Passing::PathByOutput),
        (5, Passing::WholeModule),
        (if names == Names::One { 12 } else { 0 }, Passing::Literal),
    ])
}

fn secret(dice: &Dice) -> Secret {
    use Secret::*;
    dice.weighted(&[
        (78, Nothing),
        (7, Content),
        (4, Template),
        (7, LookupInput),
        (4, UpstreamOutputs),
    ])
}

fn spelling(dice: &Dice) -> Spelling {
    use Spelling::*;
    let usual = [(55, FromRoot), (15, FromModule), (15, Relative)];
    dice.weighted(&[usual, [(5, Dotted), (3, DoubleSlash), (7, Formatted)]].concat())
}
