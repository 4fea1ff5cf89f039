//! What one lookup could get in each form but the gate, and what that would assume.

use fixedbitset::FixedBitSet;
use hcl_deps_knowledge::lookups;
use hcl_deps_semantics::evidence::{Source, Substitution, Term};
use hcl_deps_semantics::graph::NodeId;

use crate::rewrite::Site;
use crate::rewrite::drafting::{Rewrite, inline};
use crate::rewrite::proof::timing::{self, EarlyRead};
use crate::rewrite::proof::{Proof, Proofs, callers, creators, is_assigned};
use crate::rewrite::recipe::{Assumption, Need, Step, Treatment};
use crate::rewrite::upstream::Target;
use crate::{Form, Refusal, refuse};

pub type Attempt<'a> = Result<Step<'a>, Refusal>;

/// What one lookup could get.
pub struct Options<'a> {
    pub lookup: NodeId,
    value: Attempt<'a>,
    pub free: Attempt<'a>,
    pub hold: Attempt<'a>,
}

impl<'a> Options<'a> {
    pub fn new(proofs: &Proofs<'a>, proof: &Proof) -> Self {
        let (site, lookup) = (proofs.site, proof.lookup.node);
        let found = proof.found.clone().or_else(|| proofs.likely_match(proof));
        let finds = |source: &Source| Assumption::Finds(source.found.resource);
        let guess = found.as_ref().filter(|_| proof.found.is_none()).map(finds);
        let substituted =
            || Ok(substituting(site, proofs.substitution(proof, found)?)?.assuming(guess));
        let hold = proofs.needed(proof).and_then(|sources| {
            // The same name may mean another object, in a type whose lookup we do not know.
            let is_unlisted = |it: &&Source| {
                it.found.meets_all && !lookups::is_listed(site.graph().type_name(it.found.resource))
            };
            let guess = sources.iter().find(is_unlisted).map(finds);
            Ok(holding(proofs, proof, sources, false)?.assuming(guess))
        });
        let value = inlining(site, lookup).map_or_else(substituted, Ok);
        Self { lookup, value, free: reading_at_plan(proofs, proof), hold }
    }

    pub fn of(&self, form: Form) -> &Attempt<'a> {
        match form {
            Form::Value => &self.value,
            Form::ReadAtPlan => &self.free,
            _ => &self.hold,
        }
    }

    pub fn proven(&self, form: Form) -> Option<Step<'a>> {
        self.of(form).as_ref().ok().filter(|step| step.assumptions.is_empty()).cloned()
    }

    /// The best that is proven, or else it goes on waiting.
    pub fn proven_or_kept(&self) -> Step<'a> {
        self.best_proven(Form::Value).unwrap_or(Step::proven(self.lookup, Treatment::Keep))
    }

    /// The proven step of a form, or else the best that is proven.
    pub fn best_proven(&self, form: Form) -> Option<Step<'a>> {
        let forms = [form, Form::Value, Form::ReadAtPlan, Form::ComputedInput];
        forms.into_iter().find_map(|form| self.proven(form))
    }
}

fn reading_at_plan<'a>(proofs: &Proofs<'a>, proof: &Proof) -> Attempt<'a> {
    let (site, lookup) = (proofs.site, proof.lookup.node);
    let step = Step::proven(lookup, Treatment::ReadAtPlan);
    if proof.is_needed_at_plan && !proof.creators.is_empty() {
        let has_match = proof.creators.iter().any(|creator| creator.found.is_some());
        return Ok(Step::proven(lookup, Treatment::NeededAtPlan(has_match)));
    }
    // A lookup in a check block fails no plan.
    if proof.is_needed_at_plan || site.graph().item(lookup).is_in_check {
        return Ok(step);
    }
    if let Some(source) = &proof.found {
        let [read, resource] =
            [lookup, source.found.resource].map(|node| site.graph().address(node));
        refuse!("{read} finds {resource}, which the first plan would not find");
    }
    let how = EarlyRead { covers_call: true, is_known_at_once: true };
    let relying = timing::relying_block(site, lookup, how);
    let may_be_made = proof.has_unseen_creators || !proof.creators.is_empty();
    let exists = may_be_made.then_some(Assumption::ExistsAlready);
    Ok(step.assuming(exists.or(relying.map(Assumption::NotReliedOn))))
}

/// With `keeps_order`, the read stays behind all of upstream.
pub fn holding<'a>(
    proofs: &Proofs<'a>,
    proof: &Proof,
    sources: Vec<Source>,
    keeps_order: bool,
) -> Attempt<'a> {
    let (site, lookup) = (proofs.site, proof.lookup.node);
    timing::check_may_wait(site, lookup)?;
    let how = EarlyRead { covers_call: true, is_known_at_once: false };
    let relying = timing::relying_block(site, lookup, how);
    let order = order(proofs, proof, &sources, keeps_order || relying.is_some());
    let changeable = changeable_condition(proofs, proof, &sources);
    let is_held = |source: &Source| is_held_by(site, proof, source.found.resource);
    let (treatment, drops_conditions) = match order.is_empty() && sources.iter().all(is_held) {
        true => (Treatment::HeldAlready, false),
        false => {
            let (need, mut trial) = (Need { sources, order, is_plain: true }, Rewrite::new(site));
            let drops_conditions = trial.hold(lookup, &need)?;
            (Treatment::Hold(Need { is_plain: !trial.has_wrapper, ..need }), drops_conditions)
        }
    };
    let changeable = changeable.filter(|_| !drops_conditions).map(Assumption::NeverChanges);
    Ok(Step::proven(lookup, treatment)
        .assuming(changeable)
        .assuming(relying.map(Assumption::NotReliedOn)))
}

/// A condition that can change while the id stays. The plan for that change would search for the
/// new value, and find nothing.
fn changeable_condition(proofs: &Proofs, proof: &Proof, sources: &[Source]) -> Option<String> {
    let graph = proofs.site.graph();
    let compared = sources.iter().map(|source| &source.found).filter(|found| found.meets_all);
    compared.filter(|found| !proofs.lists(proof, found)).find_map(|found| {
        let of_type = graph.type_facts(found.resource);
        let is_fixed = |&(name, sought): &(&str, &Term)| {
            matches!(sought, Term::Attribute(of, ..) if *of == found.resource)
                || of_type.forces_replacement(name)
        };
        proof.lookup.conditions().find(|each| !is_fixed(each)).map(|(name, _)| name.to_owned())
    })
}

/// What the read must follow besides its sources: whatever may complete the thing that it finds,
/// as a policy or a script does.
fn order(proofs: &Proofs, proof: &Proof, sources: &[Source], keeps_all: bool) -> Vec<Target> {
    let (site, lookup) = (proofs.site, proof.lookup.node);
    let graph = site.graph();
    let type_of = |node| graph.item(node).key.type_name.as_str();
    let reads_only_its_own = creators::reads_only_its_own(graph, lookup);
    let completes = |&node: &NodeId| {
        !reads_only_its_own || creators::is_script(graph, node) || type_of(node) == "time_sleep"
    };
    let others: Vec<NodeId> = match keeps_all || proof.has_unseen_creators {
        true => creators::no_longer_awaited(site, lookup)
            .into_iter()
            .filter(|&n| creators::may_make(graph, n, creators::ANYTHING))
            .collect(),
        false => proof.creators.iter().map(|creator| creator.node).filter(completes).collect(),
    };
    let mut missing = FixedBitSet::with_capacity(graph.node_count());
    missing.extend(others.into_iter().map(NodeId::index));
    missing.difference_with(&graph.with_ancestors(sources.iter().map(|each| each.found.resource)));
    Target::leading_to(graph, site.scope(), &Target::followed(site), missing)
}

/// Whether a lookup's arguments already hold a value that the creation of `resource` assigns.
fn is_held_by(site: Site, proof: &Proof, resource: NodeId) -> bool {
    let holds = |part: &&Term| match part {
        Term::Attribute(of, name, _) => {
            *of == resource && is_assigned(site.graph(), resource, name)
        }
        _ => false,
    };
    proof.lookup.parts().iter().any(holds)
}

/// The step that deletes a lookup.
pub fn substituting(site: Site, own: Substitution) -> Attempt {
    let lookup = own.lookup;
    let supplies = callers::supplies(site, own)?;
    if site.returns_a_secret(lookup) {
        refuse!("for some caller, {} returns a sensitive argument", site.name(lookup));
    }
    let mut assumptions = Vec::new();
    for (each, substitution) in &supplies {
        let resource = substitution.source.found.resource;
        // A proof holds for every caller of the module, but what they pass may be marked.
        let is_marked =
            |(other, same): (Site, NodeId)| substitution.may_add_sensitivity(other.graph(), same);
        if each.counterparts(resource).any(is_marked) {
            refuse!("for some caller, the values of {} may be sensitive", each.name(resource));
        }
        let how = EarlyRead {
            covers_call: each.has_depends_on(),
            is_known_at_once: substitution.has_configured_value(each.graph()),
        };
        let unproven = substitution.unproven.iter().cloned().map(Assumption::SameValue);
        let relying = timing::relying_block(*each, substitution.lookup, how);
        for assumption in unproven.chain(relying.map(Assumption::NotReliedOn)) {
            assumptions.extend(Some(assumption).filter(|new| !assumptions.contains(new)));
        }
    }
    Rewrite::new(site).substitute(&supplies, &[])?;
    Ok(Step::proven(lookup, Treatment::Substitute(supplies)).assuming(assumptions))
}

/// The step that deletes a data source which only hands back its own texts.
fn inlining(site: Site<'_>, lookup: NodeId) -> Option<Step<'_>> {
    let texts = inline::texts(site, lookup)?;
    let how = EarlyRead { covers_call: false, is_known_at_once: true };
    let relying = timing::relying_block(site, lookup, how).map(Assumption::NotReliedOn);
    Some(Step::proven(lookup, Treatment::Inline(texts)).assuming(relying))
}
