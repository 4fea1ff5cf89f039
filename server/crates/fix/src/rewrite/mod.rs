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
//! `proof` says what is certain about each lookup, `options` what each could get for that, and
//! `planner` makes a plan of each form. Whatever a plan needs beyond the proof is one of its
//! assumptions, which makes it a choice.
//!
//! `Rewrite` drafts a plan's edits. The finishing steps then analyse those, give back the order that
//! was lost, and weigh what is left of the harm.

mod after;
mod arguments;
mod call_site;
mod callers;
mod comments;
mod declare;
mod drafting;
mod execution;
mod expansion;
mod export;
mod gate;
mod gate_design;
mod gathering;
mod guesses;
mod hold;
mod inputs;
mod lateness;
mod leftover;
mod makers;
mod natural;
mod options;
mod orphans;
mod plan;
mod planner;
mod proof;
mod site;
mod substitute;
mod titles;
mod upstream;
mod wrapper;

use hcl_deps_check::{Analysis, Finding, Root};
use hcl_deps_config::Code;
use hcl_deps_semantics::deferral::Deferral;
use hcl_deps_semantics::evidence::matching_resources;
use hcl_deps_semantics::graph::NodeId;
use hcl_deps_semantics::waits::WaitKind;

use super::verify::verified;
use super::{Draft, Fix, Form, Proposal, Refusal, Repeat, Safety};
use drafting::Rewrite;
use plan::Plan;
use planner::Planner;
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

/// A lookup that waits for its gate or for `after` has a finding of its own, and a gate is a resource
/// that may inherit a flag.
const TOLERATED_WITH_WAITS: &[Code] = &[
    Code::RedundantDependsOn,
    Code::ModuleNotAnalysed,
    Code::LookupOfManagedResource,
    Code::MissingDependency,
    Code::DeferredRead,
    Code::CreateBeforeDestroyInherited,
];

pub(super) fn of_wait<'a>(
    analysis: &'a Analysis,
    root: &'a Root,
    wait_source: NodeId,
) -> Vec<Proposal<'a>> {
    let site = Site { analysis, root, wait_source };
    let is_open = |deferral: &&Deferral| {
        let is_harmful = deferral.impact.harmful().next().is_some();
        !deferral.is_gated(&root.graph)
            && !deferral.packs_a_build(&root.graph)
            && (is_harmful || deferral.reason() == WaitKind::DependsOn)
    };
    if root.deferral(wait_source).filter(is_open).is_none() {
        return Vec::new();
    }
    let checked = |form, plan| match form {
        Form::UseGate => gate::check_applied(site, &plan).map(|()| plan),
        _ => Ok(plan),
    };
    let plans = plans(site).into_iter();
    plans
        .map(|(form, plan)| proposal(site, form, plan.and_then(|plan| checked(form, plan))))
        .collect()
}

fn plans(site: Site) -> Vec<(Form, Result<Plan, Refusal>)> {
    match site.check_rewritable().and_then(|()| Planner::new(site)) {
        Ok(planner) => planner.plans(),
        Err(refusal) => Form::ALL.map(|form| (form, Err(refusal.clone()))).into(),
    }
}

/// Tries the gate's second step on the result of its first, so that nobody applies a dead end.
fn rehearse_second_step<'a>(
    site: Site,
    after: &'a Analysis,
    fix: &mut Fix,
) -> Result<Draft<'a>, Refusal> {
    let mut refusal = Refusal("the gate could not be used".to_owned());
    let Some(next) = site.in_analysis(after) else { return Err(refusal) };
    let is_own = |finding: &&Finding| {
        (finding.code, finding.node) == (Code::DeferredRead, Some(next.wait_source))
    };
    let Some(finding) = next.root.free_findings().find(is_own) else { return Err(refusal) };
    for (form, plan) in plans(next).into_iter().filter(|(form, _)| *form == Form::UseGate) {
        match verified(after, finding, proposal(next, form, plan)) {
            Ok((second, _)) => {
                fix.leaves = second.leaves.map(|left| format!("After step 2, {left}"));
                return Ok(Draft::new(&after.project));
            }
            Err(reason) => refusal = reason,
        }
    }
    Err(refusal)
}

pub(super) fn of_lookup<'a>(
    analysis: &'a Analysis,
    root: &'a Root,
    lookup: NodeId,
) -> Vec<Proposal<'a>> {
    let found = matching_resources(root, std::iter::once(lookup)).into_iter();
    let proposals = found.map(|(wait_source, substitution)| {
        let site = Site { analysis, root, wait_source };
        let step = site.check_whole().and_then(|()| options::substituting(site, substitution));
        proposal(site, Form::Value, step.map(|step| Plan::new(vec![step], false)))
    });
    proposals.collect()
}

fn proposal<'a>(site: Site<'a>, form: Form, plan: Result<Plan<'a>, Refusal>) -> Proposal<'a> {
    let mut rewrite = Rewrite::new(site);
    let plan = plan.and_then(|plan| rewrite.carry_out(&plan, form).map(|()| plan));
    let draft = plan.as_ref().map(|_| rewrite.draft).map_err(|why| Refusal(site.shortened(&why.0)));
    let mut proposal = Proposal::new(form.summary(), Safety::Unsafe, draft);
    proposal.fix.form = Some(form);
    let Ok(plan) = plan else { return proposal };

    proposal.fix.title = site.shortened(&titles::title(site, &plan, form));
    proposal.fix.effects = rewrite.effects.iter().map(|each| site.shortened(each)).collect();
    titles::add_failing_plans(site, &plan, &mut proposal.fix);
    titles::add_assumptions(site, &plan, form, &mut proposal.fix);
    proposal.tolerates = if plan.adds_waits() { TOLERATED_WITH_WAITS } else { TOLERATED };
    proposal.is_fallback = plan.is_fallback;
    let steps = &mut proposal.finish;
    if form == Form::Gate {
        steps.push((
            Repeat::Once,
            Box::new(move |after, fix| rehearse_second_step(site, after, fix)),
        ));
        return proposal;
    }
    for (site, changed) in plan.changed_lookups(site) {
        steps.push((
            Repeat::UntilDone,
            Box::new(move |after, _| Ok(orphans::remove(site, &changed, after))),
        ));
    }
    let sites = Vec::from_iter(plan.changed_lookups(site).into_iter().map(|(site, _)| site));
    let deletes_all = plan.mends_wait && plan.deletes_all(site);
    for &each in sites.iter().filter(|_| deletes_all) {
        steps.push((Repeat::Once, Box::new(move |after, _| after::drop_if_needless(each, after))));
    }
    for &each in &sites {
        steps.push((
            Repeat::UntilDone,
            Box::new(move |after, fix| after::restore(each, after, &mut fix.effects)),
        ));
        steps.push((Repeat::Once, Box::new(move |after, _| Ok(comments::carry_over(each, after)))));
    }
    steps.push((Repeat::Once, Box::new(move |after, _| leftover::check_others_wait(site, after))));
    if plan.mends_wait {
        steps.push((Repeat::Once, Box::new(move |after, fix| leftover::weigh(site, after, fix))));
    }
    proposal
}
