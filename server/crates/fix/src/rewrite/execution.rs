//! Drafts the edits of a plan, treatment by treatment.

use hcl_deps_semantics::wording::listed;

use super::Rewrite;
use super::plan::{Plan, Treatment};
use super::upstream::Target;
use crate::{Form, Refusal};

impl<'a> Rewrite<'a> {
    pub(super) fn carry_out(&mut self, plan: &Plan<'a>, form: Form) -> Result<(), Refusal> {
        let (graph, wait_source) = (self.site.graph(), self.site.wait_source);
        if form == Form::Gate {
            return self.add_gates(plan);
        }
        // Deletions come first, since the other treatments move text that holds their uses.
        let block = |lookup| graph.item(lookup).at();
        let deleted = Vec::from_iter(plan.lookups(Some(Form::Value)).into_iter().map(block));
        for step in &plan.steps {
            if let Treatment::Substitute(supplies) = &step.treatment
                && self.is_first(block(step.lookup), "deleted")?
            {
                self.substitute(supplies, &deleted)?;
            }
        }
        if !plan.mends_wait || plan.deletes_all(self.site) || deleted.contains(&block(wait_source))
        {
            return Ok(());
        }
        if !self.site.is_call() {
            self.detach_references(wait_source);
        }
        let mut keeps_depends_on = false;
        for step in plan.steps.iter().filter(|step| !deleted.contains(&block(step.lookup))) {
            match &step.treatment {
                Treatment::Hold(need) => drop(self.hold(step.lookup, need)?),
                Treatment::Gate(gate) => keeps_depends_on |= self.use_gate(gate)?,
                _ => {}
            }
        }
        self.keep_waiting(&plan.lookups(None))?;
        if let Some(attribute) = graph.item(wait_source).depends_on().filter(|_| !keeps_depends_on)
        {
            self.draft.remove_with_comments(attribute.at);
        }
        self.write_locals();
        self.tell_effects(plan);
        Ok(())
    }

    fn tell_effects(&mut self, plan: &Plan) {
        for (form, when) in [
            (Form::ReadAtPlan, ""),
            (Form::ComputedInput, ", unless it creates or replaces what is looked up"),
            (Form::Gate, ", unless the gate is new or what is looked up changes"),
        ] {
            let names =
                listed(plan.lookups(Some(form)).into_iter().map(|it| self.site.name(it)), "and");
            self.effects
                .extend((!names.is_empty()).then(|| format!("A plan now reads {names}{when}.")));
        }
        let upstream = listed(Target::awaited(self.site).iter().map(Target::text), "or");
        self.effects.push(format!(
            "If a change in {upstream} alters a result, only the next plan sees that."
        ));
    }
}
