//! Holds a lookup in a module that may not be edited, through an input that the call already sets.
//!
//! Such a module cannot be given a new variable. But if an input flows into the lookup's arguments,
//! making that input unknown defers the read just as well:
//!
//! ```hcl
//! module "dns" {
//!   source = "acme/dns/aws"
//!   # Was: zone_name = "example.com"
//!   zone_name = values({ (jsonencode(module.zone.id)) = "example.com" })[0]
//! }
//! ```
//!
//! All else that the input reaches is unknown with it, so it must not reach a `count`, a `for_each`
//! or a provider.

use rustc_hash::FxHashSet;

use super::Rewrite;
use super::gate::{Feed, can_wrap};
use super::site::access;
use crate::evidence::{Lookup, Term, Terms};
use crate::fixes::edit::obstacle;
use crate::fixes::{Refusal, refuse};
use crate::graph::NodeId;
use crate::model::{Attribute, Kind, Role};
use crate::wording::listed;

/// An input of a call, and the resources that take their arguments from it too.
pub(super) struct Input<'a> {
    attribute: &'a Attribute,
    resources: Vec<NodeId>,
}

impl<'a> Rewrite<'a> {
    /// The input that makes the lookup unknown when it is, and as little else as possible.
    pub(super) fn reaching_input(
        &self,
        call: NodeId,
        lookup: NodeId,
    ) -> Result<Input<'a>, Refusal> {
        let (graph, project) = (self.site.graph(), self.draft.project);
        let callee = graph.callee(call).unwrap_or(graph.scope_of(lookup));
        let conditions = Lookup::new(&Terms::new(graph, callee), lookup);
        let (mut inputs, mut obstacles) = (Vec::new(), Vec::new());
        for part in conditions.parts() {
            let &Term::Input(variable) = part else { continue };
            let attribute = graph.item(call).meta(&graph.item(variable).key.name);
            let Some(attribute) = attribute.filter(|each| can_wrap(project.text(each.value.at)))
            else {
                continue;
            };
            match self.users(variable) {
                Ok(resources) => inputs.push(Input { attribute, resources }),
                Err(refusal) => obstacles.push(refusal),
            }
        }
        if let Some(best) = inputs.into_iter().min_by_key(|input| input.resources.len()) {
            return Ok(best);
        }
        let state = access(graph, call).and_then(obstacle).unwrap_or_default();
        let (module, read) = (graph.address(call), &graph.item(lookup).key);
        match obstacles.first() {
            Some(reason) => refuse!(
                "{module} {state}, and the input that reaches {read} cannot be made unknown: {reason}"
            ),
            None => refuse!("{module} {state}, and no input that the call sets reaches {read}"),
        }
    }

    /// The resources that a variable's value reaches, unless a plan must know it.
    fn users(&self, variable: NodeId) -> Result<Vec<NodeId>, Refusal> {
        let graph = self.site.graph();
        let (mut pending, mut seen, mut resources) =
            (vec![variable], FxHashSet::default(), Vec::new());
        while let Some(node) = pending.pop() {
            for edge in graph.dependents(node) {
                let role = graph.reference(edge.node, edge.via).map(|reference| reference.role);
                let (kind, address) = (graph.kind(edge.node), || graph.address(edge.node));
                match role {
                    Some(Role::Instances) => refuse!("it decides the instances of {}", address()),
                    Some(Role::Argument) if kind == Kind::Provider => {
                        refuse!("it configures {}", address())
                    }
                    Some(Role::Argument) if seen.insert(edge.node) => match kind {
                        Kind::Resource => resources.push(edge.node),
                        Kind::Data => self.site.check_feeds_no_instances(edge.node)?,
                        Kind::CallEnd => {
                            refuse!("it goes into {}, whose source is not on disk", address())
                        }
                        _ => pending.push(edge.node),
                    },
                    _ => {}
                }
            }
        }
        Ok(resources)
    }

    pub(super) fn hold_input(
        &mut self,
        call: NodeId,
        input: Input,
        lookup: NodeId,
        feeds: &[Feed],
    ) -> Result<(), Refusal> {
        let graph = self.site.graph();
        let mut gates = Vec::new();
        for Feed { spelled, variable } in feeds {
            if !spelled.indexes.is_empty() {
                let (module, read) = (graph.address(call), &graph.item(lookup).key);
                refuse!(
                    "each instance of {read} needs a value of its own, which no input of {module} can carry"
                );
            }
            gates.push(match call == self.site.wait_source {
                true => spelled.expression.clone(),
                false => format!("var.{}", self.supply(call, variable, &spelled.expression)?),
            });
        }
        self.add_hold(input.attribute, gates);
        if !input.resources.is_empty() {
            let users =
                listed(input.resources.iter().map(|&resource| graph.address(resource)), "and");
            let name = &input.attribute.name;
            self.effects.push(format!("While upstream is replaced, the input {name} is unknown for {users} too, which may replace those."));
        }
        Ok(())
    }
}
