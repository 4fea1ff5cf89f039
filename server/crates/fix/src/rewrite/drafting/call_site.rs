//! Reaches a lookup in a module that may not be edited, through an input that the call already sets.
//!
//! Such a module cannot be given a new variable. But if an input flows into the lookup's arguments,
//! making that input unknown defers the read just as well:
//!
//! ```hcl
//! module "dns" {
//!   source    = "acme/dns/aws"
//!   zone_name = terraform_data.dns_ready.output # was "example.com"
//! }
//! ```
//!
//! All else that the input reaches is unknown with it, so it must not reach a `count`, a `for_each`
//! or a provider.

use hcl_deps_config::model::{Attribute, Kind, Role};
use hcl_deps_semantics::evidence::{Lookup, Term, Terms};
use hcl_deps_semantics::graph::NodeId;
use hcl_deps_semantics::wording::listed;
use rustc_hash::FxHashSet;

use super::Rewrite;
use super::wrapper::can_move;
use crate::edit::obstacle;
use crate::rewrite::proof::timing::check_feeds_no_instances;
use crate::rewrite::site::access;
use crate::{Refusal, refuse};

/// An input of a call that reaches a lookup.
struct Input<'a> {
    attribute: &'a Attribute,
    /// The resources that take their arguments from it too, unless it cannot be made unknown.
    users: Result<Vec<NodeId>, Refusal>,
    /// The lookup takes all of it, and not one field, so it changes only with the lookup.
    is_taken_whole: bool,
}

impl<'a> Rewrite<'a> {
    /// The input that makes the lookup unknown when it is, and as little else as possible.
    pub fn input_to_hold(
        &mut self,
        call: NodeId,
        lookup: NodeId,
    ) -> Result<&'a Attribute, Refusal> {
        let (attribute, resources) =
            self.best_input(call, lookup, &self.inputs_reaching(call, lookup))?;
        if !resources.is_empty() {
            let users =
                listed(resources.iter().map(|&each| self.site.graph().address(each)), "and");
            let name = &attribute.name;
            self.effects.push(format!("While upstream is replaced, the input {name} is unknown for {users} too, which may replace those."));
        }
        Ok(attribute)
    }

    /// The input for a gate to carry, and the others whose change must fire it too.
    pub fn inputs_to_gate(
        &self,
        call: NodeId,
        lookup: NodeId,
    ) -> Result<(&'a Attribute, Vec<&'a Attribute>), Refusal> {
        let mut inputs = self.inputs_reaching(call, lookup);
        inputs.retain(|input| input.is_taken_whole);
        let (best, _) = self.best_input(call, lookup, &inputs)?;
        let others = inputs.iter().map(|input| input.attribute).filter(|it| it.at != best.at);
        Ok((best, others.collect()))
    }

    fn inputs_reaching(&self, call: NodeId, lookup: NodeId) -> Vec<Input<'a>> {
        let (graph, project) = (self.site.graph(), self.draft.project);
        let callee = graph.callee(call).unwrap_or(graph.scope_of(lookup));
        let conditions = Lookup::new(&Terms::new(graph, callee), lookup);
        let (parts, mut inputs) = (conditions.parts(), Vec::<Input>::new());
        for &part in &parts {
            let &Term::Input(variable) = part else { continue };
            let attribute = graph.item(call).meta(&graph.item(variable).key.name);
            let is_new =
                |each: &&Attribute| inputs.iter().all(|known| known.attribute.at != each.at);
            let Some(attribute) =
                attribute.filter(|it| can_move(project.text(it.value.at))).filter(is_new)
            else {
                continue;
            };
            let picks = |other: &&Term| matches!(other, Term::Apply(name, of) if name == "[]" && of[0] == *part);
            let is_taken_whole = !parts.iter().any(picks);
            inputs.push(Input { attribute, users: self.users(variable), is_taken_whole });
        }
        inputs
    }

    fn best_input(
        &self,
        call: NodeId,
        lookup: NodeId,
        inputs: &[Input<'a>],
    ) -> Result<(&'a Attribute, Vec<NodeId>), Refusal> {
        let graph = self.site.graph();
        let usable =
            inputs.iter().filter_map(|input| Some((input.attribute, input.users.clone().ok()?)));
        if let Some(best) = usable.min_by_key(|(_, resources)| resources.len()) {
            return Ok(best);
        }
        let state = access(graph, call).and_then(obstacle).unwrap_or("cannot take a new resource");
        let (module, read) = (graph.address(call), &graph.item(lookup).key);
        match inputs.iter().find_map(|input| input.users.as_ref().err()) {
            Some(reason) => refuse!(
                "{module} {state}, and the input that reaches {read} cannot be made unknown: {reason}"
            ),
            None => refuse!("{module} {state}, and no input that the call sets reaches {read}"),
        }
    }

    /// The resources that a variable's value reaches, unless a plan must know it.
    pub fn users(&self, variable: NodeId) -> Result<Vec<NodeId>, Refusal> {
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
                        Kind::Data => check_feeds_no_instances(self.site, edge.node)?,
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
}
