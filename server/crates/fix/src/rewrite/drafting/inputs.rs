//! Passes a value, or the order `after`, from the rewritten call down through the modules below it.

use hcl_deps_config::model::{Attribute, Item, Kind};
use hcl_deps_semantics::graph::NodeId;
use hcl_deps_syntax::ExprKind;

use super::Rewrite;
use super::declare::Declaration;
use crate::edit::layout;
use crate::rewrite::upstream::Target;
use crate::{Refusal, refuse};

const AFTER: &str = "after";
const DESCRIPTION: &str = "Anything that this module's resources must follow. Unlike depends_on, it defers no data reads.";

impl<'a> Rewrite<'a> {
    /// The variable that an earlier rewrite, for another caller, declared in the module of `user`.
    pub fn known_variable(&self, user: NodeId, variable: &Declaration) -> Option<&'a Item> {
        let graph = self.site.graph();
        let items = graph.scope(graph.scope_of(user)).module.items.iter();
        items.map(|item| &**item).find(|item| variable.is_declared_by(item))
    }

    /// Passes `value` to that variable, if there is one. It is in use already.
    pub fn reuse(
        &mut self,
        user: NodeId,
        variable: &Declaration,
        value: &str,
    ) -> Result<bool, Refusal> {
        let Some(known) = self.known_variable(user, variable) else { return Ok(false) };
        self.pass(user, &known.key.name, variable, value).map(|()| true)
    }

    /// Declares `variable` in the module of `user` and passes `value` to it. Returns its name.
    pub fn supply(
        &mut self,
        user: NodeId,
        variable: &Declaration,
        value: &str,
    ) -> Result<String, Refusal> {
        let name = self.declare(self.site.graph().item(user), variable);
        self.pass(user, &name, variable, value)?;
        Ok(name)
    }

    /// Makes the variable `name` in the module of `user` receive `value`. A call on the way that
    /// already hands on a variable of its own module keeps doing so.
    fn pass(
        &mut self,
        user: NodeId,
        name: &str,
        variable: &Declaration,
        value: &str,
    ) -> Result<(), Refusal> {
        let (graph, wait_source) = (self.site.graph(), self.site.wait_source);
        let mut name = name.to_owned();
        for call in self.site.calls_to(user).into_iter().rev() {
            let passed = self
                .input(call, &name)
                .unwrap_or_else(|| self.add_input(call, &name, variable, value));
            let is_name =
                |outer: &&str| outer.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
            match passed.strip_prefix("var.").filter(is_name) {
                _ if call == wait_source && passed == value => {}
                Some(outer) if call != wait_source => name = outer.to_owned(),
                _ => refuse!(
                    "{} would need two different values for its input {name}",
                    graph.address(call)
                ),
            }
        }
        Ok(())
    }

    /// The wait source passes `value`, and a call below it a new variable of its own module.
    fn add_input(
        &mut self,
        call: NodeId,
        name: &str,
        variable: &Declaration,
        value: &str,
    ) -> String {
        let (item, mut passed) = (self.site.graph().item(call), value.to_owned());
        if call != self.site.wait_source {
            let mut outer = variable.clone();
            if !variable.is_order {
                outer.purpose += &format!(" for {}", item.key);
            }
            passed = format!("var.{}", self.declare(item, &outer));
        }
        let input = layout::assignment(name, &passed);
        match variable.is_order {
            true => self.draft.append_member(&item.block, &input),
            false => self.draft.add_argument(item, &input),
        }
        self.inputs.push((item.at(), name.to_owned(), passed.clone()));
        passed
    }

    /// What a call passes for an input, as written or as drafted.
    fn input(&self, call: NodeId, name: &str) -> Option<String> {
        let item = self.site.graph().item(call);
        let written =
            item.body().value(name).map(|value| self.draft.project.text(value.at).to_owned());
        let drafted =
            self.inputs.iter().find(|(span, input, _)| *span == item.at() && input == name);
        written.or(drafted.map(|(.., value)| value.clone()))
    }

    /// Lets lookups wait for all of upstream without the call's `depends_on`.
    pub fn keep_waiting(&mut self, lookups: &[NodeId]) -> Result<(), Refusal> {
        let graph = self.site.graph();
        if let Some(&lookup) = lookups.iter().find(|&&it| self.site.closed_call(it).is_some()) {
            refuse!("{} may not be edited, and would stop waiting", graph.address(lookup));
        }
        if lookups.is_empty() {
            return Ok(());
        }
        let values = Target::values(graph, self.site.scope(), &Target::entries(self.site))?;
        self.order_after(lookups, &values)
    }

    /// Uses the `after` that a module on the way has from an earlier rewrite.
    pub fn order_after(&mut self, blocks: &[NodeId], values: &[String]) -> Result<(), Refusal> {
        let (graph, wait_source) = (self.site.graph(), self.site.wait_source);
        let variable = Declaration::new(Kind::Variable, AFTER, AFTER, DESCRIPTION);
        let variable =
            Declaration { is_order: true, ..variable.with("type", "any").with("default", "null") };
        let known =
            graph.below(wait_source).next().and_then(|first| self.known_variable(first, &variable));
        let passed = known.and_then(|known| graph.item(wait_source).meta(&known.key.name));
        let mut list = format!("[{}]", values.join(", "));
        if let Some(Attribute { value, .. }) =
            passed.filter(|it| matches!(it.value.kind, ExprKind::Tuple(_)))
        {
            self.draft.add_entries(value, values);
            list = self.draft.project.text(value.at).to_owned();
        }
        for &block in blocks {
            for user in self.site.calls_to(block).into_iter().skip(1).chain([block]) {
                if let Some(known) = self.known_variable(user, &variable) {
                    self.adopt(known, &variable.purpose);
                }
            }
            let name = self.supply(block, &variable, &list)?;
            self.draft.add_depends_on(graph.item(block), &[format!("var.{name}")]);
        }
        Ok(())
    }
}
