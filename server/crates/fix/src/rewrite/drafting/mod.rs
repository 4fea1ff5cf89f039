//! Drafts the edits of a recipe, treatment by treatment. Each file adds its part to `Rewrite`.

pub mod arguments;
mod by_id;
mod call_site;
mod declare;
mod export;
pub mod gate;
mod hold;
mod inputs;
mod outputs;
mod substitute;
pub mod wrapper;

use std::path::Path;
use std::sync::Arc;

use hcl_deps_config::model::{Key, Kind, Role};
use hcl_deps_semantics::graph::NodeId;
use hcl_deps_semantics::wording::listed;
use hcl_deps_syntax::{Anchor, Span};

use super::Site;
use super::recipe::{Recipe, Treatment};
use super::upstream::Target;
use crate::edit::layout;
use crate::{Draft, Form, Refusal};
use declare::subject;

const LOCAL_COMMENT: &str =
    "Through a local, only an unknown value defers a read; a direct reference does on any change.";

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
}

impl<'a> Rewrite<'a> {
    pub fn new(site: Site<'a>) -> Self {
        let (names, inputs, rewritten, locals, effects) = Default::default();
        let draft = Draft::new(&site.analysis.project);
        Self { site, draft, names, inputs, rewritten, locals, effects }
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
            if let Treatment::Substitute(supplies) = &step.treatment
                && self.is_first(block(step.lookup), "deleted")?
            {
                self.substitute(supplies, &deleted)?;
            }
        }
        if !recipe.mends_wait
            || recipe.deletes_all(self.site)
            || deleted.contains(&block(wait_source))
        {
            return Ok(());
        }
        if !self.site.is_call() {
            self.detach_references(wait_source);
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

    /// A new local for the use of a block, as a reference to it.
    pub fn local(&mut self, user: NodeId, wanted: &str, value: &str) -> String {
        let (item, wanted) = (self.site.graph().item(user), Key::named(Kind::Local, wanted));
        let (name, is_new) = self.reserve(item, &wanted, value);
        self.locals.extend(is_new.then(|| (item.block.at, name.clone(), value.to_owned())));
        format!("local.{name}")
    }

    fn write_locals(&mut self) {
        let all = std::mem::take(&mut self.locals);
        for of_block in all.chunk_by(|a, b| a.0 == b.0) {
            let user = self.draft.span(of_block[0].0);
            // A later edit may have replaced the only use.
            let is_used = |name: &str| self.draft.mentions(user.file, &format!("local.{name}"));
            let used = of_block.iter().filter(|(_, name, _)| is_used(name));
            let pairs = Vec::from_iter(used.map(|(_, name, value)| (name, value.clone())));
            if !pairs.is_empty() {
                let body = layout::comment(LOCAL_COMMENT) + &layout::assignments(&pairs);
                self.draft.add_block_before(user, &layout::braced("locals", &body));
            }
        }
    }

    /// A data source that refers to a resource waits for it as with `depends_on`. So its references
    /// to resources go through locals.
    fn detach_references(&mut self, lookup: NodeId) {
        let graph = self.site.graph();
        for (reference, named) in
            graph.references(lookup).filter(|(r, _)| r.role != Role::DependsOn)
        {
            let Some(resource) = named.filter(|&node| graph.kind(node) == Kind::Resource) else {
                continue;
            };
            let (address, text) =
                (reference.target.to_string(), self.draft.project.text(reference.at));
            if let Some(at) = text.find(&address).filter(|&at| !text[..at].ends_with('.')) {
                let span = self.draft.span(reference.at);
                let start = span.start + at as u32;
                let mut others = graph.references(lookup).filter_map(|(_, named)| named);
                let has_same_name =
                    |other| other != resource && subject(graph, other) == subject(graph, resource);
                // `linux_virtual_machine` and `windows_virtual_machine`, where both are called `vm`.
                let name = match reference.target.type_name.split_once('_') {
                    Some((_, kind)) if others.any(has_same_name) => kind.to_owned(),
                    _ => subject(graph, resource),
                };
                let local = self.local(lookup, &name, &address);
                self.draft
                    .replace(Span { start, end: start + address.len() as u32, ..span }, &local);
            }
        }
    }
}
