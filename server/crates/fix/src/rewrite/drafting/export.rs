//! Writes the expression by which the wait source's module reads an attribute of an upstream
//! resource.
//!
//! The resource may lie several calls down, and each module on the way must hand the value out. An
//! output that already does is used, and otherwise one is added:
//!
//! ```hcl
//! # In module.network, whose aws_subnet.private has for_each:
//! output "private_subnet_ids" {
//!   value = { for key, subnet in aws_subnet.private : key => subnet.id }
//! }
//! ```
//!
//! The expression is then `module.network.private_subnet_ids[each.key]`: an output gathers all
//! instances, and the index that picks one is added where its key is known.

use hcl_deps_config::model::{Item, Kind};
use hcl_deps_knowledge::{Kind as Type, type_names};
use hcl_deps_semantics::evidence::{Pick, Source};
use hcl_deps_semantics::graph::{Graph, NodeId};
use hcl_deps_syntax::ExprKind;

use super::Rewrite;
use super::declare::{Declaration, subject, value_name};
use super::outputs::{over_instances, steps_to_value};
use super::wrapper::following;
use crate::edit::obstacle;
use crate::rewrite::site::uses;
use crate::rewrite::upstream::Target;
use crate::{Refusal, refuse};

/// The way from the wait source's module to an attribute of an upstream resource.
pub struct UpstreamValue {
    /// The blocks from the wait source's module down to the resource, and which instances of each.
    pub steps: Vec<(NodeId, Pick)>,
    /// What follows an instance of the first, such as `.id`.
    pub member: String,
}

/// A value in two parts: an expression for the wait source, and indexes that only the lookup can
/// add.
pub struct Spelled {
    pub expression: String,
    pub indexes: String,
}

impl UpstreamValue {
    /// With `defers_keys`, the expression uses no `each` or `count`, and so fits in a local.
    pub fn spell(&self, graph: &Graph, defers_keys: bool) -> Result<Spelled, Refusal> {
        let (item, picks) = (graph.item(self.steps[0].0), self.steps.iter().map(|(_, pick)| pick));
        let expression = over_instances(item, &self.steps[0].1, &self.member);
        let mut spelled = Spelled { expression, indexes: String::new() };
        let mut is_whole = true;
        for (level, pick) in picks.clone().enumerate() {
            let is_constant = |key: &str| !key.contains("each.") && !key.contains("count.");
            match pick {
                Pick::At { key, in_lookup, is_sure } => {
                    if *in_lookup
                        || (defers_keys && (!is_constant(key) || !spelled.indexes.is_empty()))
                    {
                        spelled.indexes += &format!("[{key}]");
                    } else if !spelled.indexes.is_empty() {
                        let top = &item.key;
                        refuse!(
                            "the instances of {top} pair with the call and the lookup crosswise"
                        );
                    } else if level == 0 {
                        spelled.expression = format!("{}[{key}]{}", item.key, self.member);
                        is_whole &= is_sure;
                    } else {
                        spelled.expression += &format!("[{key}]");
                        is_whole &= is_sure;
                    }
                }
                // An index after an absent instance would fail.
                Pick::IfAny if picks.clone().skip(level).any(|p| matches!(p, Pick::At { .. })) => {
                    is_whole = false;
                }
                _ => {}
            }
        }
        if !is_whole {
            spelled.expression = format!("try({}, null)", spelled.expression);
        }
        Ok(spelled)
    }

    /// Whether a reference to it waits for all of a target.
    fn awaits(&self, graph: &Graph, target: &Target) -> bool {
        let (top, pick) = &self.steps[0];
        let is_literal =
            |key: &str| key.parse::<u32>().is_ok() || (key.starts_with('"') && !key.contains("${"));
        match pick {
            _ if target.key != graph.item(*top).key => false,
            _ if graph.kind(*top) != Kind::Call => true,
            Pick::Only => false,
            Pick::At { key, .. } => !is_literal(key),
            Pick::IfAny | Pick::All => true,
        }
    }
}

impl<'a> Rewrite<'a> {
    /// A value of the source that is unknown until it is created and stable afterwards, and the
    /// attribute's name. One that the outputs already have is preferred.
    pub fn export_assigned(
        &mut self,
        source: &Source,
    ) -> Result<(UpstreamValue, &'a str), Refusal> {
        let graph = self.site.graph();
        let resource = source.found.resource;
        let attributes = assigned_attributes(graph, resource);
        let Some(&best) = attributes.first() else {
            let name = graph.address(resource);
            refuse!("no attribute of {name} is known to stay unknown until it is created");
        };
        let exported = |name: &&'a str| Some((self.existing(source, name)?, *name));
        let identifies = |name: &&&str| matches!(**name, "id" | "arn" | "self_link");
        if let Some(found) = attributes.iter().take_while(identifies).find_map(exported) {
            return Ok(found);
        }
        let fallback = attributes.iter().find_map(exported);
        match self.check_exportable(source) {
            Ok(()) => Ok((self.export(source, best, false)?, best)),
            Err(refusal) => fallback.ok_or(refusal),
        }
    }

    /// Adds the outputs that are missing. Those of a sensitive attribute must be marked so too.
    pub fn export(
        &mut self,
        source: &Source,
        attribute: &str,
        sensitive: bool,
    ) -> Result<UpstreamValue, Refusal> {
        let (graph, resource) = (self.site.graph(), source.found.resource);
        let mut member = format!(".{attribute}");
        let mut several = false;
        for (block, pick) in source.steps[1..].iter().rev() {
            several |= matches!(pick, Pick::All | Pick::At { .. });
            if let Some(existing) = self.existing_output(*block, pick, &member, sensitive) {
                member = existing;
                continue;
            }
            self.check_editable(*block, source)?;
            let value = over_instances(graph.item(*block), pick, &member);
            let name = value_name(&subject(graph, resource), attribute, several);
            let each = if several { "each " } else { "" };
            let description = format!("The {attribute} of {each}{}.", graph.item(resource).key);
            let mut output =
                Declaration::new(Kind::Output, &name, &value, &description).with("value", &value);
            if sensitive {
                output = output.with("sensitive", "true");
            }
            member = format!(".{}", self.declare(graph.item(*block), &output));
        }
        Ok(UpstreamValue { steps: source.steps.clone(), member })
    }

    /// A value that is evaluated only after `order`.
    pub fn ordered(
        &self,
        value: &UpstreamValue,
        order: &[Target],
        defers_keys: bool,
    ) -> Result<Spelled, Refusal> {
        let graph = self.site.graph();
        let mut spelled = value.spell(graph, defers_keys)?;
        let order = Vec::from_iter(order.iter().filter(|it| !value.awaits(graph, it)).cloned());
        let others = Target::values(graph, self.site.scope(), &order)?;
        spelled.expression = following(&spelled.expression, &others);
        Ok(spelled)
    }

    pub fn can_export(&self, source: &Source, attribute: &str) -> bool {
        self.existing(source, attribute).is_some() || self.check_exportable(source).is_ok()
    }

    fn existing(&self, source: &Source, attribute: &str) -> Option<UpstreamValue> {
        let outward = |member: String, (block, pick): &(NodeId, Pick)| {
            self.existing_output(*block, pick, &member, false)
        };
        let member = source.steps[1..].iter().rev().try_fold(format!(".{attribute}"), outward)?;
        Some(UpstreamValue { steps: source.steps.clone(), member })
    }

    /// A sensitive output would make everything that the value reaches sensitive.
    fn existing_output(
        &self,
        block: NodeId,
        pick: &Pick,
        member: &str,
        sensitive: bool,
    ) -> Option<String> {
        let graph = self.site.graph();
        let items = graph.scope(graph.scope_of(block)).module.items.iter();
        let is_set = |item: &Item, flag| {
            item.meta(flag).is_some_and(|a| a.value.kind != ExprKind::Bool(false))
        };
        let outputs = items.filter(|item| {
            item.key.kind == Kind::Output
                && is_set(item, "sensitive") == sensitive
                && !is_set(item, "ephemeral")
        });
        let exposing = outputs.filter_map(|output| {
            let rest =
                steps_to_value(output.body().value("value")?, graph.item(block), pick, member)?;
            Some(format!(".{}{rest}", output.key.name))
        });
        exposing.min_by_key(|member| member.matches('.').count())
    }

    fn check_exportable(&self, source: &Source) -> Result<(), Refusal> {
        source.steps[1..].iter().try_for_each(|(block, _)| self.check_editable(*block, source))
    }

    fn check_editable(&self, block: NodeId, source: &Source) -> Result<(), Refusal> {
        let graph = self.site.graph();
        match obstacle(graph.access(block)).zip(graph.enclosing_calls(block).next()) {
            Some((obstacle, call)) => refuse!(
                "{} {obstacle} and has no output with a computed value of {}",
                graph.address(call),
                graph.item(source.found.resource).key
            ),
            None => Ok(()),
        }
    }
}

/// The plain strings that creation assigns, those that identify the resource first.
fn assigned_attributes(graph: &Graph, resource: NodeId) -> Vec<&str> {
    let item = graph.item(resource);
    let mut names: Vec<&str> = match graph.type_facts(resource).schema {
        Some(schema) => (schema.attributes())
            .filter(|(name, each)| {
                each.unknown_until_created && (!each.configurable || *name == "id")
            })
            .filter(|(_, each)| !each.sensitive && each.kind == Type::String)
            .map(|(name, _)| name)
            .collect(),
        None => {
            let has_id = type_names::assigns_id(&item.key.type_name)
                || uses(graph, resource).any(|each| each.attribute.as_deref() == Some("id"));
            has_id.then_some("id").into_iter().collect()
        }
    };
    names.retain(|name| item.meta(name).is_none());
    names.sort_by_key(|name| {
        (*name != "id", *name != "arn", *name != "self_link", !name.ends_with("_id"))
    });
    names
}
