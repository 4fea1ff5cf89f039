//! Passes a value from the rewritten call down through the modules below it.

use hcl_deps_config::model::Item;
use hcl_deps_semantics::graph::NodeId;

use super::Rewrite;
use super::declare::Declaration;
use crate::edit::layout;
use crate::{Refusal, refuse};

impl<'a> Rewrite<'a> {
    /// The variable that an earlier rewrite, for another caller, declared in the module of `user`.
    pub(super) fn known_variable(&self, user: NodeId, variable: &Declaration) -> Option<&'a Item> {
        let graph = self.site.graph();
        let items = graph.scope(graph.scope_of(user)).module.items.iter();
        items.map(|item| &**item).find(|item| variable.is_declared_by(item))
    }

    /// Passes `value` to that variable, if there is one. It is in use already.
    pub(super) fn reuse(
        &mut self,
        user: NodeId,
        variable: &Declaration,
        value: &str,
    ) -> Result<bool, Refusal> {
        let Some(known) = self.known_variable(user, variable) else { return Ok(false) };
        self.pass(user, &known.key.name, variable, value).map(|()| true)
    }

    /// Declares `variable` in the module of `user` and passes `value` to it. Returns its name.
    pub(super) fn supply(
        &mut self,
        user: NodeId,
        variable: &Declaration,
        value: &str,
    ) -> Result<String, Refusal> {
        let name =
            self.declarations.declare(&mut self.draft, self.site.graph().item(user), variable);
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
            let item = graph.item(call);
            let passed = match self.input(call, &name) {
                Some(passed) => passed,
                None => {
                    let passed = match call == wait_source {
                        true => value.to_owned(),
                        false => {
                            let mut outer = variable.clone();
                            if !variable.is_order {
                                outer.purpose += &format!(" for {}", item.key);
                            }
                            format!(
                                "var.{}",
                                self.declarations.declare(&mut self.draft, item, &outer)
                            )
                        }
                    };
                    let input = layout::assignment(&name, &passed);
                    match variable.is_order {
                        true => self.draft.append_member(&item.block, &input),
                        false => self.draft.add_argument(item, &input),
                    }
                    self.inputs.push((item.at(), name.clone(), passed.clone()));
                    passed
                }
            };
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

    /// What a call passes for an input, as written or as drafted.
    fn input(&self, call: NodeId, name: &str) -> Option<String> {
        let item = self.site.graph().item(call);
        let written =
            item.body().value(name).map(|value| self.draft.project.text(value.at).to_owned());
        let drafted =
            self.inputs.iter().find(|(span, input, _)| *span == item.at() && input == name);
        written.or(drafted.map(|(.., value)| value.clone()))
    }
}
