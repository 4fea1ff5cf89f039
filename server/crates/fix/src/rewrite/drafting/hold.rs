//! Makes a lookup wait until what it finds exists, which is called *holding* it.
//!
//! Terraform defers a read whose arguments are unknown. So the lookup is fed an attribute that
//! creation assigns, such as an `id`: unknown in the first plan, and known in every later one.
//! `by_id` has the ways in which a lookup can really use that value, and `wrapper` the last resort.

use hcl_deps_config::model::Kind;
use hcl_deps_semantics::evidence::Pick;
use hcl_deps_semantics::graph::NodeId;

use super::Rewrite;
use super::arguments::argument_to_hold;
use super::declare::{Declaration, subject, value_name};
use super::export::Spelled;
use crate::rewrite::recipe::Need;
use crate::{Refusal, refuse};

impl Rewrite<'_> {
    /// True if the lookup now goes by an id alone, and so drops any condition that can change.
    pub fn hold(&mut self, lookup: NodeId, need: &Need) -> Result<bool, Refusal> {
        if let Some(drops_conditions) = self.hold_by_id(lookup, need)? {
            return Ok(drops_conditions);
        }
        if self.hold_by_reference(lookup, need)? {
            return Ok(false);
        }
        let graph = self.site.graph();
        let (user, attribute) = match self.site.closed_call(lookup) {
            Some(call) => (call, self.input_to_hold(call, lookup)?),
            None => (lookup, argument_to_hold(self.site, lookup)?),
        };
        let (spelled, name) = self.assigned_values(lookup, need)?;
        let Spelled { expression, indexes } = &spelled;
        if user != lookup && !indexes.is_empty() {
            let (module, read) = (graph.address(user), &graph.item(lookup).key);
            refuse!(
                "each instance of {read} needs a value of its own, which no input of {module} can carry"
            );
        }
        let mut key = expression.clone();
        if user != self.site.wait_source {
            // Another caller's value must be keyed in the same way.
            let (by, is_plain) = match indexes.as_str() {
                "" => ("", true),
                "[each.key]" | "[count.index]" => (", by instance", true),
                _ => (", by name", false),
            };
            let read = &graph.item(lookup).key;
            let description =
                format!("Anything that is unknown until what {read} finds exists{by}.");
            let variable = Declaration::new(Kind::Variable, &name, &description, &description);
            let variable = variable.with("type", "any").with("default", "null");
            if is_plain && self.reuse(user, &variable, expression)? {
                return Ok(false);
            }
            key = format!("var.{}", self.supply(user, &variable, expression)?);
        }
        if !indexes.is_empty() {
            key = format!("try({key}{indexes}, null)");
        }
        self.wrap(user, attribute, &key).map(|()| false)
    }

    /// One expression for a value of each source, and a name for it in the lookup's module.
    fn assigned_values(
        &mut self,
        lookup: NodeId,
        need: &Need,
    ) -> Result<(Spelled, String), Refusal> {
        let graph = self.site.graph();
        let mut all = Vec::new();
        for source in &need.sources {
            let (value, _) = self.export_assigned(source)?;
            let order = if all.is_empty() { &need.order[..] } else { &[] };
            all.push(self.ordered(&value, order, false)?);
        }
        let picks = || need.sources.iter().flat_map(|source| &source.steps).map(|(_, pick)| pick);
        let several =
            all.len() > 1 || !all[0].indexes.is_empty() || picks().any(|it| *it == Pick::All);
        // `subnet_ids`, for a lookup that is called `subnets`.
        let subject = subject(graph, lookup);
        let singular = subject.strip_suffix('s').filter(|_| several).unwrap_or(&subject);
        let name = value_name(singular, "id", several);
        if all.len() == 1 {
            return Ok((all.remove(0), name));
        }
        if all.iter().any(|each| !each.indexes.is_empty()) {
            refuse!("the instances of {} pair with several resources", graph.address(lookup));
        }
        let expressions = Vec::from_iter(all.iter().map(|each| each.expression.as_str()));
        let expression = format!("[{}]", expressions.join(", "));
        Ok((Spelled { expression, indexes: String::new() }, name))
    }
}
