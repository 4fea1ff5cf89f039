//! What each lookup of a wait source gets in place of the wait, and what that assumes.

use hcl_deps_config::model::Attribute;
use hcl_deps_semantics::evidence::{Source, Substitution};
use hcl_deps_semantics::graph::NodeId;
use hcl_deps_syntax::{Anchor, Name};

use super::Site;
use super::upstream::Target;
use crate::Form;

#[derive(Clone)]
pub(super) enum Treatment<'a> {
    /// It is deleted. Each of its callers supplies the values, the rewritten one first.
    Substitute(Vec<(Site<'a>, Substitution)>),
    /// It is deleted. Each use is replaced by the argument that it would return.
    Inline(Vec<[Anchor; 2]>),
    /// It is read at plan.
    ReadAtPlan,
    /// It is read at plan, since a `count` or `for_each` needs it, though upstream may make what it
    /// finds. True if a resource there is of its kind.
    NeededAtPlan(bool),
    /// It gets a value that is unknown until what it finds exists.
    Hold(Need),
    /// Its arguments are unknown for that long already.
    HeldAlready,
    Gate(Gate<'a>),
    /// It goes on waiting for all of upstream.
    Keep,
}

#[derive(Clone)]
pub(super) struct Need {
    /// What it finds. Several for a listing, or where a switch decides which exists.
    pub sources: Vec<Source>,
    /// What the read must still follow during apply, without being deferred by it.
    pub order: Vec<Target>,
    /// It can be written without a wrapper.
    pub is_plain: bool,
}

#[derive(Clone)]
pub(super) struct Gate<'a> {
    /// The lookup or call that it stands beside, and whose instances it shares.
    pub host: NodeId,
    /// The host's arguments that it holds, each with its name in the gate.
    pub carried: Vec<(String, &'a Attribute)>,
    /// It holds them in `triggers_replace`, which no plan shows as an output.
    pub is_secret: bool,
    /// All of its block but `depends_on`.
    pub attributes: Vec<(&'static str, String)>,
    pub declared: Option<NodeId>,
    /// The second step has been taken for another caller.
    pub is_in_use: bool,
}

/// What a treatment needs to be true of its lookup, and no proof shows.
#[derive(Clone, PartialEq)]
pub(super) enum Assumption {
    ExistsAlready,
    /// It finds this resource, or for a listing just the instances of that.
    Finds(NodeId),
    /// It needs nothing from upstream but this resource.
    NeedsOnly(NodeId),
    /// It returns for this attribute what the resource has.
    SameValue(Name),
    /// This block does not rely on the lookup's being read late.
    NotReliedOn(String),
    /// This argument of what it finds is never changed in place.
    NeverChanges(String),
}

#[derive(Clone)]
pub(super) struct Step<'a> {
    pub lookup: NodeId,
    pub treatment: Treatment<'a>,
    pub assumptions: Vec<Assumption>,
}

pub(super) struct Recipe<'a> {
    pub steps: Vec<Step<'a>>,
    /// It replaces the wait. Otherwise it only deletes a lookup.
    pub mends_wait: bool,
    /// It is offered only if the recipe before it is refused.
    pub is_fallback: bool,
}

impl<'a> Step<'a> {
    pub fn proven(lookup: NodeId, treatment: Treatment<'a>) -> Self {
        Self { lookup, treatment, assumptions: Vec::new() }
    }

    pub fn assuming(mut self, assumptions: impl IntoIterator<Item = Assumption>) -> Self {
        self.assumptions.extend(assumptions);
        self
    }

    pub fn form(&self) -> Option<Form> {
        match self.treatment {
            Treatment::Substitute(_) | Treatment::Inline(_) => Some(Form::Value),
            Treatment::ReadAtPlan | Treatment::NeededAtPlan(_) => Some(Form::ReadAtPlan),
            Treatment::Hold(_) | Treatment::HeldAlready => Some(Form::ComputedInput),
            Treatment::Gate(_) => Some(Form::Gate),
            Treatment::Keep => None,
        }
    }
}

impl<'a> Recipe<'a> {
    pub fn new(steps: Vec<Step<'a>>, mends_wait: bool) -> Self {
        Self { steps, mends_wait, is_fallback: false }
    }

    /// The lookups that get a form, or with `None` those that go on waiting.
    pub fn lookups(&self, form: Option<Form>) -> Vec<NodeId> {
        self.steps.iter().filter(|step| step.form() == form).map(|step| step.lookup).collect()
    }

    /// Whether both treat every lookup in the same form, on the same assumptions.
    pub fn is_like(&self, other: &Self) -> bool {
        let mut pairs = self.steps.iter().zip(&other.steps);
        pairs.all(|(a, b)| (a.form(), &a.assumptions) == (b.form(), &b.assumptions))
    }

    /// Whether a call is left without a lookup, so that its `depends_on` only orders.
    pub fn deletes_all(&self, site: Site) -> bool {
        site.is_call() && self.steps.iter().all(|step| step.form() == Some(Form::Value))
    }

    /// The resources for which a lookup waits through a wrapper.
    pub fn wrapped_sources(&self) -> impl Iterator<Item = NodeId> {
        let needs = self.steps.iter().filter_map(|step| match &step.treatment {
            Treatment::Hold(need) if !need.is_plain => Some(need),
            _ => None,
        });
        needs.flat_map(|need| &need.sources).map(|source| source.found.resource)
    }

    pub fn adds_waits(&self) -> bool {
        self.steps.iter().any(|step| matches!(step.form(), None | Some(Form::Gate)))
    }

    /// Every wait source whose block is edited, the rewritten one first, with its lookups.
    pub fn changed_lookups(&self, site: Site<'a>) -> Vec<(Site<'a>, Vec<NodeId>)> {
        let mut all = vec![(site, Vec::from_iter(self.steps.iter().map(|step| step.lookup)))];
        for step in &self.steps {
            let Treatment::Substitute(supplies) = &step.treatment else { continue };
            for (other, substitution) in &supplies[1..] {
                match all.iter_mut().find(|(known, _)| known.is(*other)) {
                    Some((_, lookups)) => lookups.push(substitution.lookup),
                    None => all.push((*other, vec![substitution.lookup])),
                }
            }
        }
        all
    }
}
