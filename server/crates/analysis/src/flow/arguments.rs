//! Evaluates the arguments of a block, and records what an unknown one does to it.

use hcl_deps_syntax::{Block, Body, Name, Span};

use super::doubt::Doubt;
use super::evaluator::Evaluator;
use super::ledger::Note;
use super::value::{Arguments, Field, Instance, Shape, Value};
use super::{Harm, Origin};
use crate::graph::NodeId;
use crate::model::{Kind, Role, Spans, block_type, iterator_name};

/// Words in the names of provider arguments that say where to connect, or as whom.
const CONNECTION_WORDS: &[&str] = &[
    "account",
    "address",
    "arn",
    "auth",
    "cert",
    "certificate",
    "client",
    "config",
    "credentials",
    "database",
    "endpoint",
    "endpoints",
    "exec",
    "host",
    "hostname",
    "key",
    "kubeconfig",
    "kubernetes",
    "organization",
    "owner",
    "password",
    "port",
    "profile",
    "project",
    "region",
    "role",
    "secret",
    "server",
    "servers",
    "subscription",
    "tenant",
    "token",
    "uri",
    "url",
    "user",
    "username",
    "zone",
];

/// A walk over the arguments of one block.
struct Walk<'g> {
    node: NodeId,
    path: Vec<&'g str>,
    /// Why any argument may be unknown.
    any: Doubt,
    /// Why an argument that forces replacement may be unknown.
    forcing: Doubt,
    /// Where set, only what holds one of these references, or what something reads, is evaluated.
    doubted: Option<Spans>,
    /// Something reads the top-level member that the walk is in.
    is_read: bool,
}

impl Walk<'_> {
    fn over(node: NodeId) -> Self {
        let (any, forcing) = Default::default();
        Self { node, path: Vec::new(), any, forcing, doubted: None, is_read: false }
    }
}

impl<'a: 'g, 'g> Evaluator<'a, 'g> {
    /// One instance of a resource of any mode.
    pub(super) fn instance(&mut self, node: NodeId, is_deferred: bool) -> Value<'a> {
        let mut walk = Walk { doubted: self.doubted_references(node), ..Walk::over(node) };
        let arguments = self.body(&mut walk, self.graph.item(node).body());
        let slot = self.ledger.slot(node);
        let (computed, changed) = if self.graph.kind(node) == Kind::Resource {
            self.replace_triggers(&mut walk);
            let replaced = self.through(slot, walk.forcing);
            let computed = Doubt { origin: Some(Origin::Creation(slot)), ..replaced };
            (computed, self.through(slot, walk.any))
        } else {
            self.awaited_changes(&mut walk);
            let own = if is_deferred { self.deferred(slot) } else { Doubt::default() };
            (self.join(own, walk.any), Doubt::default())
        };
        let within = self.join(walk.any, computed);
        let instance = self.arena.alloc(Instance { slot, path: "", arguments, computed, changed });
        Value { within, ..Shape::Instance(instance).into() }
    }

    /// For a provider, or a call whose module was not analysed.
    pub(super) fn arguments_of(&mut self, node: NodeId) {
        self.body(&mut Walk::over(node), self.graph.item(node).body());
    }

    /// The references of a managed resource that a deferred read can reach. Most of a real
    /// configuration is other arguments, which are not worth evaluating.
    fn doubted_references(&mut self, node: NodeId) -> Option<Spans> {
        (self.graph.kind(node) == Kind::Resource)
            .then(|| self.graph.uses(node, |used| self.value_of(used).follows_a_read()))
    }

    fn is_wanted(&self, walk: &mut Walk, name: &Name, span: Span) -> bool {
        let (graph, is_member) = (self.graph, walk.path.is_empty());
        if is_member {
            walk.is_read = graph.reads_argument(walk.node, name);
        }
        let matters = walk.is_read
            || walk.doubted.as_ref().is_none_or(|doubted| doubted.any_within(span))
            || self.bound.iter().any(|(_, value)| value.follows_a_read());
        matters && !(is_member && graph.item(walk.node).is_meta(name))
    }

    fn body(&mut self, walk: &mut Walk<'g>, body: &'g Body) -> Arguments<'a> {
        let (mut fields, mut blocks) = (Vec::new(), Vec::new());
        for attribute in &body.attributes {
            if !self.is_wanted(walk, &attribute.name, attribute.at) {
                continue;
            }
            let mut value = self.expression(&attribute.value);
            walk.path.push(&attribute.name);
            if !self.assign(walk, value, attribute.at) {
                value = Shape::Opaque.into();
            }
            walk.path.pop();
            fields.push((self.text(&attribute.name), value));
        }
        for block in &body.blocks {
            let name = block_type(block);
            if !self.is_wanted(walk, name, block.at) {
                continue;
            }
            walk.path.push(name);
            let nested = match block.kind.as_str() {
                "dynamic" => self.dynamic_block(walk, block),
                _ => Some(self.body(walk, &block.body)),
            };
            blocks.extend(nested.map(|nested| (self.text(name), nested)));
            walk.path.pop();
        }
        Arguments {
            fields: self.arena.alloc_slice_copy(&fields),
            blocks: self.arena.alloc_slice_copy(&blocks),
        }
    }

    fn dynamic_block(&mut self, walk: &mut Walk<'g>, block: &'g Block) -> Option<Arguments<'a>> {
        let for_each = block.body.attribute("for_each")?;
        let collection = self.expression(&for_each.value);
        self.record(walk, collection.whole, for_each.at);
        if collection.is_empty() == Some(true) {
            return None;
        }
        let element = self.element(collection);
        let iterator = [("key", self.key(collection)), ("value", element)];
        let iterator = self.object(&iterator);
        let iterator = self.doubting(iterator, collection.whole);
        let outer = self.bound.len();
        self.bound.extend(iterator_name(block).map(|name| (name.as_str(), iterator)));
        let content =
            block.body.blocks_of("content").next().map(|content| self.body(walk, &content.body));
        self.bound.truncate(outer);
        content
    }

    /// Looks inside an object where the schema does. False when `ignore_changes` covers it.
    fn assign(&mut self, walk: &mut Walk<'g>, value: Value<'a>, span: Span) -> bool {
        let parts =
            value.within.link.map(|_| self.nested_arguments(walk, value)).unwrap_or_default();
        if parts.is_empty() {
            return self.record(walk, value.within, span);
        }
        for (name, part) in parts {
            walk.path.push(name);
            self.assign(walk, part, span);
            walk.path.pop();
        }
        self.record(walk, value.whole, span)
    }

    /// The fields of an object that stands for a nested block; none for any other value.
    fn nested_arguments(&mut self, walk: &Walk<'g>, value: Value<'a>) -> Vec<Field<'a>> {
        let is_list = matches!(value.shape, Shape::Tuple(_) | Shape::Many(_));
        let objects = if is_list { self.element(value) } else { value };
        let fields: Vec<Field<'a>> = (objects.shape.alternatives().iter())
            .flat_map(|shape| if let Shape::Object(fields) = shape { *fields } else { &[] })
            .copied()
            .collect();
        let schema = hcl_deps_providers::resource(&self.graph.item(walk.node).key.type_name);
        let path = walk.path.join(".");
        let is_nested = |(name, _): &Field| {
            schema.is_some_and(|schema| schema.attribute(&format!("{path}.{name}")).is_some())
        };
        if fields.iter().any(is_nested) { fields } else { Vec::new() }
    }

    /// Notes that the argument at the walk's path may be unknown. False when that is ignored.
    fn record(&mut self, walk: &mut Walk<'g>, doubt: Doubt, span: Span) -> bool {
        if doubt == Doubt::default() {
            return true;
        }
        let node = walk.node;
        if self.graph.kind(node) == Kind::Data {
            self.trace.notes.push(Note::LookupArgument(span, doubt));
        }
        if let Some(link) = doubt.link {
            let argument = walk.path.join(".");
            let Some(harm) = self.harm(node, &argument) else { return false };
            if harm == Harm::Replaced {
                walk.forcing = self.join(walk.forcing, doubt);
            }
            self.drain(link, harm, &argument, span);
        }
        walk.any = self.join(walk.any, doubt);
        true
    }

    fn harm(&self, node: NodeId, argument: &str) -> Option<Harm> {
        let (item, rules) = (self.graph.item(node), &self.graph.root.setup.rules);
        Some(match item.key.kind {
            Kind::Data => Harm::ReadDeferred,
            Kind::Provider if is_connection(argument) => Harm::ProviderUnknown,
            Kind::Resource if item.ignores_changes_to(argument) => return None,
            Kind::Resource if rules.is_replaced_by(&item.key.type_name, argument) => Harm::Replaced,
            _ => Harm::BecomesUnknown,
        })
    }

    /// A whole resource triggers on any change, and an attribute when it becomes unknown.
    fn replace_triggers(&mut self, walk: &mut Walk<'g>) {
        let node = walk.node;
        let Some(triggers) = self.graph.item(node).lifecycle("replace_triggered_by") else {
            return;
        };
        let references =
            self.graph.references(node).filter(|(r, _)| r.role == Role::ReplaceTrigger);
        for (reference, target) in references {
            let Some(instance) = target.and_then(|target| self.instance_of(target)) else {
                continue;
            };
            let doubt = match &reference.attribute {
                Some(name) => self.attribute(Shape::Instance(instance).into(), name).within,
                None => instance.changed,
            };
            if let Some(link) = doubt.link {
                self.drain(link, Harm::Replaced, &triggers.name, reference.span);
                walk.forcing = self.join(walk.forcing, doubt);
                walk.any = self.join(walk.any, doubt);
            }
        }
    }

    /// An unknown argument is a pending change, which defers the reads that name that resource.
    fn awaited_changes(&mut self, walk: &mut Walk<'g>) {
        let node = walk.node;
        for wait in self.waits.held_by(node).iter().filter(|wait| !wait.transitive) {
            let changed = self.instance_of(wait.edge.node).map(|instance| instance.changed);
            let Some((changed, link)) = changed.and_then(|doubt| Some((doubt, doubt.link?))) else {
                continue;
            };
            let Some(reference) = self.graph.reference(node, wait.edge.via) else { continue };
            self.drain(link, Harm::ReadDeferred, &reference.member, reference.span);
            walk.any = self.join(walk.any, changed);
        }
    }

    fn instance_of(&mut self, resource: NodeId) -> Option<&'a Instance<'a>> {
        let value = self.value_of(resource);
        let shape =
            if let Shape::Many(element) = value.shape { element.shape } else { value.shape };
        shape.alternatives().iter().find_map(|shape| match shape {
            Shape::Instance(instance) => Some(*instance),
            _ => None,
        })
    }
}

fn is_connection(argument: &str) -> bool {
    let words = || argument.split(['_', '.']);
    words().any(|word| CONNECTION_WORDS.contains(&word))
        && !words().any(|word| matches!(word, "tags" | "labels" | "features" | "skip"))
}
