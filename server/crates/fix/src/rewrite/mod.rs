//! The remedies for a wait that defers reads, and for a lookup of a managed resource.
//!
//! A *lookup* is a data source. The *wait source* is the call or data source whose `depends_on`
//! makes lookups wait, and *upstream* is what that names. Any change upstream defers those lookups,
//! though each only needs the thing that it finds to exist. A rewrite says just that:
//!
//! ```hcl
//! module "app" {
//!   # Was: depends_on = [module.network]
//!   vpc_id = module.network.vpc_id # for the lookup: unknown only until the VPC exists
//!   after  = [module.network]      # for the resources, which keep their order
//! }
//! ```
//!
//! `proof` says what is certain about each lookup, and `choice` makes of that a `recipe` of each
//! form. Whatever a recipe needs beyond the proof is one of its assumptions, which the user must
//! accept. `drafting` writes a recipe's edits, and `finishing` analyses those and completes them.

mod choice;
mod drafting;
mod finishing;
mod proof;
mod recipe;
mod site;
mod titles;
mod upstream;

use hcl_deps_check::{Analysis, Finding, Root};
use hcl_deps_config::Code;
use hcl_deps_semantics::deferral::Deferral;
use hcl_deps_semantics::evidence::matching_resources;
use hcl_deps_semantics::graph::NodeId;
use hcl_deps_semantics::waits::WaitKind;

use super::verify::verified;
use super::{Fix, Form, Proposal, Refusal, Safety};
pub(super) use choice::is_formality;
use choice::{Chooser, options};
use drafting::{Rewrite, gate};
use recipe::Recipe;
use site::Site;

/// A direct reference can make an entry redundant, a download now shows its `depends_on`, and a
/// lookup that takes an id plainly finds a managed resource. A lookup that feeds a `for_each` is
/// read at plan even if that comes too early, since the first plan failed before too.
const TOLERATED: &[Code] = &[
    Code::RedundantDependsOn,
    Code::ModuleNotAnalysed,
    Code::LookupOfManagedResource,
    Code::MissingDependency,
];

pub(super) fn for_deferred_read<'a>(
    analysis: &'a Analysis,
    root: &'a Root,
    wait_source: NodeId,
) -> Vec<Proposal<'a>> {
    let site = Site { analysis, root, wait_source };
    let is_open = |deferral: &&Deferral| {
        let is_harmful = deferral.effects.harmful().next().is_some();
        !deferral.is_gated(&root.graph)
            && !deferral.packs_a_build(&root.graph)
            && (is_harmful || deferral.reason() == WaitKind::DependsOn)
    };
    if root.deferral(wait_source).filter(is_open).is_none() {
        return Vec::new();
    }
    let propose = |(form, recipe): (Form, Result<_, _>)| {
        let recipe = recipe.and_then(|recipe| match form {
            Form::UseGate => gate::check_applied(site, &recipe).map(|()| recipe),
            _ => Ok(recipe),
        });
        proposal(site, form, recipe)
    };
    recipes(site).into_iter().map(propose).collect()
}

fn recipes(site: Site) -> Vec<(Form, Result<Recipe, Refusal>)> {
    match site.check_rewritable().and_then(|()| Chooser::new(site)) {
        Ok(chooser) => chooser.recipes(),
        Err(refusal) => Form::ALL.map(|form| (form, Err(refusal.clone()))).into(),
    }
}

/// Tries the gate's second step on the result of its first, so that nobody applies a dead end.
fn rehearse_second_step(site: Site, after: &Analysis, fix: &mut Fix) -> Result<(), Refusal> {
    let mut refusal = Refusal("the gate could not be used".to_owned());
    let Some(next) = site.in_analysis(after) else { return Err(refusal) };
    let is_own = |finding: &&Finding| {
        (finding.code, finding.node) == (Code::DeferredRead, Some(next.wait_source))
    };
    let Some(finding) = next.root.free_findings().find(is_own) else { return Err(refusal) };
    for (form, recipe) in recipes(next).into_iter().filter(|(form, _)| *form == Form::UseGate) {
        match verified(after, finding, proposal(next, form, recipe)) {
            Ok((second, _)) => {
                fix.leaves = second.leaves.map(|left| format!("After step 2, {left}"));
                return Ok(());
            }
            Err(reason) => refusal = reason,
        }
    }
    Err(refusal)
}

pub(super) fn for_lookup<'a>(
    analysis: &'a Analysis,
    root: &'a Root,
    lookup: NodeId,
) -> Vec<Proposal<'a>> {
    let found = matching_resources(root, std::iter::once(lookup)).into_iter();
    let proposals = found.map(|(wait_source, substitution)| {
        let site = Site { analysis, root, wait_source };
        let step = site.check_whole().and_then(|()| options::substituting(site, substitution));
        proposal(site, Form::Value, step.map(|step| Recipe::new(vec![step], false)))
    });
    proposals.collect()
}

fn proposal<'a>(site: Site<'a>, form: Form, recipe: Result<Recipe<'a>, Refusal>) -> Proposal<'a> {
    let mut rewrite = Rewrite::new(site);
    let recipe = recipe.and_then(|recipe| rewrite.carry_out(&recipe, form).map(|()| recipe));
    let draft =
        recipe.as_ref().map(|_| rewrite.draft).map_err(|why| Refusal(site.shortened(&why.0)));
    let mut proposal = Proposal::new(form.summary(), Safety::Unsafe, draft);
    proposal.fix.form = Some(form);
    let Ok(recipe) = recipe else { return proposal };

    proposal.fix.title = site.shortened(&titles::title(site, &recipe, form));
    proposal.fix.effects = rewrite.effects.iter().map(|each| site.shortened(each)).collect();
    proposal.fix.relies_on = titles::grounds(site, &recipe);
    titles::add_failing_plans(site, &recipe, &mut proposal.fix);
    titles::add_assumptions(site, &recipe, form, &mut proposal.fix);
    proposal.tolerates = TOLERATED.to_vec();
    if recipe.adds_waits() {
        // A lookup that waits for its gate or for `after` has a finding of its own, and a gate is a
        // resource that may inherit a flag.
        proposal.tolerates.extend([Code::DeferredRead, Code::CreateBeforeDestroyInherited]);
    }
    proposal.is_fallback = recipe.is_fallback;
    proposal.finish = Some(Box::new(move |after, fix| match form {
        Form::Gate => rehearse_second_step(site, after, fix),
        _ => finishing::finish(site, &recipe, after, fix),
    }));
    proposal
}
