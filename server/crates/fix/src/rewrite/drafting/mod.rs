//! Drafts the edits of a recipe, treatment by treatment. Each file adds its part to `Rewrite`.

pub mod arguments;
mod by_id;
mod call_site;
mod declare;
mod export;
pub mod gate;
mod hold;
pub mod inline;
mod inputs;
mod locals;
mod outputs;
mod substitute;
pub mod wrapper;

use std::path::Path;
use std::sync::Arc;

use hcl_deps_config::model::Key;
use hcl_deps_semantics::wording::listed;
use hcl_deps_syntax::Anchor;

use super::Site;
use super::recipe::{Recipe, Treatment};
use super::upstream::Target;
use crate::{Draft, Form, Refusal};

pub struct Rewrite<'a> {
    site: Site<'a>,
    pub draft: Draft<'a>,
    /// The names given so far, each with its directory and its purpose.
    names: Vec<(Arc<Path>, String, Key)>,
    /// The inputs added so far: the call, the name and the value.
    inputs: Vec<(Anchor, String, String)>,
    /// The blocks and attributes that have been rewritten, each with a text that tells how. A module
    /// that is called twice brings them up twice.
    rewritten: Vec<(Anchor, String)>,
    /// The plain locals to add: the block that they serve, the name and the value.
    locals: Vec<(Anchor, String, String)>,
    pub effects: Vec<String>,
    pub has_wrapper: bool,
}

impl<'a> Rewrite<'a> {
    pub fn new(site: Site<'a>) -> Self {
        let (names, inputs, rewritten, locals, effects, has_wrapper) = Default::default();
        let draft = Draft::new(&site.analysis.project);
        Self { site, draft, names, inputs, rewritten, locals, effects, has_wrapper }
    }

    pub fn carry_out(&mut self, recipe: &Recipe<'a>, form: Form) -> Result<(), Refusal> {
        let (graph, wait_source) = (self.site.graph(), self.site.wait_source);
        if form == Form::Gate {
            return self.add_gates(recipe);
        }
        // Deletions come first, since the other treatments move text that holds their uses.
        let block = |lookup| graph.item(lookup).at();
        let deleted = Vec::from_iter(recipe.lookups(Some(Form::Value)).into_iter().map(block));
        for step in &recipe.steps {
            match &step.treatment {
                Treatment::Substitute(supplies)
                    if self.is_first(block(step.lookup), "deleted")? =>
                {
                    self.substitute(supplies, &deleted)?;
                }
                Treatment::Inline(texts) => self.inline(step.lookup, texts),
                _ => {}
            }
        }
        if !recipe.mends_wait
            || recipe.deletes_all(self.site)
            || deleted.contains(&block(wait_source))
        {
            return Ok(());
        }
        if !self.site.is_call() {
            self.detach_references(wait_source, !recipe.lookups(Some(Form::ReadAtPlan)).is_empty());
        }
        let mut keeps_depends_on = false;
        for step in recipe.steps.iter().filter(|step| !deleted.contains(&block(step.lookup))) {
            match &step.treatment {
                Treatment::Hold(need) => drop(self.hold(step.lookup, need)?),
                Treatment::Gate(gate) => keeps_depends_on |= self.use_gate(gate)?,
                _ => {}
            }
        }
        self.keep_waiting(&recipe.lookups(None))?;
        if let Some(attribute) = graph.item(wait_source).depends_on().filter(|_| !keeps_depends_on)
        {
            self.draft.remove_with_comments(attribute.at);
        }
        self.write_locals();
        self.tell_effects(recipe);
        Ok(())
    }

    fn tell_effects(&mut self, recipe: &Recipe) {
        for (form, when) in [
            (Form::ReadAtPlan, ""),
            (Form::ComputedInput, ", unless it creates or replaces what is looked up"),
            (Form::Gate, ", unless the gate is new or what is looked up changes"),
        ] {
            let names =
                listed(recipe.lookups(Some(form)).into_iter().map(|it| self.site.name(it)), "and");
            self.effects
                .extend((!names.is_empty()).then(|| format!("A plan now reads {names}{when}.")));
        }
        let upstream = listed(Target::awaited(self.site).iter().map(Target::text), "or");
        self.effects.push(format!(
            "If a change in {upstream} alters a result, only the next plan sees that."
        ));
    }

    /// Whether a place is rewritten for the first time. It can only be rewritten in one way.
    pub fn is_first(&mut self, place: Anchor, how: &str) -> Result<bool, Refusal> {
        match self.rewritten.iter().find(|(known, _)| *known == place) {
            Some((_, known)) if known == how => Ok(false),
            Some(_) => Err(Refusal("two of its lookups need different edits in one place".into())),
            None => {
                self.rewritten.push((place, how.to_owned()));
                Ok(true)
            }
        }
    }
}
