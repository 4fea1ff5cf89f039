//! Makes a lookup wait until what it finds exists, which is called *holding* it.
//!
//! Terraform defers a read whose arguments are unknown. So the lookup is fed an attribute that
//! creation assigns, such as an `id`: unknown in the first plan, and known in every later one.
//!
//! ```hcl
//! data "aws_vpc" "selected" {
//!   tags = var.tags
//!   id   = var.vpc_id # new
//! }
//! ```
//!
//! If the type has no argument for that value, one that is already set is wrapped; see `gate`.

use hcl_deps_syntax::{ExprKind, Span};

use super::Rewrite;
use super::declare::{Declaration, subject, value_name};
use super::export::{Spelled, UpstreamValue};
use super::gate::{Feed, can_wrap, following};
use super::plan::{Need, Plan, Treatment};
use super::site::is_open;
use super::upstream::Target;
use crate::evidence::{Lookup, Pick, Source, held_value, types};
use crate::fixes::{Refusal, refuse};
use crate::graph::NodeId;
use crate::model::{Attribute, Expr, Key, Kind, Role, split_target};
use crate::wording::listed;

impl<'a> Rewrite<'a> {
    pub(super) fn hold(&mut self, lookup: NodeId, need: &Need) -> Result<(), Refusal> {
        let graph = self.site.graph();
        let closed = self.site.calls_to(lookup).into_iter().find(|&call| !is_open(graph, call));
        let input = match closed.map(|call| self.reaching_input(call, lookup)).transpose() {
            Err(_) if need.is_chained => return Ok(()),
            input => input?,
        };
        let mut feeds = Vec::new();
        for (index, source) in need.sources.iter().enumerate() {
            let resource = source.found.resource;
            let has_type = graph.item(lookup).key.type_name == graph.item(resource).key.type_name;
            let namesake =
                if has_type && self.site.is_call() && !need.is_shared { lookup } else { resource };
            feeds.push(self.feed(namesake, source, if index == 0 { &need.order } else { &[] })?);
        }
        match closed.zip(input) {
            Some((call, input)) => self.hold_input(call, input, lookup, &feeds)?,
            None if self.site.is_call() => self.hold_in_module(lookup, need, &feeds)?,
            None => self.hold_in_place(lookup, need, &feeds)?,
        }
        let found =
            listed(need.sources.iter().map(|source| graph.address(source.found.resource)), "or");
        self.effects.push(format!(
            "{} now waits only while {found} is created or replaced: a plan that changes anything else upstream reads the state before that change, until the next plan.",
            graph.address(lookup)
        ));
        Ok(())
    }

    /// The value is named after `namesake`, and is evaluated only after `order`.
    fn feed(
        &mut self,
        namesake: NodeId,
        source: &Source,
        order: &[Target],
    ) -> Result<Feed, Refusal> {
        let (graph, resource) = (self.site.graph(), source.found.resource);
        let (value, attribute) = self.export_assigned(source)?;
        let mut spelled = value.spell(graph, !self.site.is_call())?;
        let is_covered = |target: &&Target| {
            value.awaits_whole_block(graph) && target.key == graph.item(value.top.0).key
        };
        let order: Vec<Target> =
            order.iter().filter(|target| !is_covered(target)).cloned().collect();
        spelled.expression = following(
            &spelled.expression,
            &Target::values(graph, graph.scope_of(self.site.wait_source), &order)?,
        );

        let kind =
            type_of(&value, &spelled, |block| graph.item(block).meta("count").is_some(), source);
        let name = value_name(&subject(graph, namesake), attribute, kind != "string");
        let description = format!(
            "The {attribute} of {} upstream {}. While it is unknown, the lookup that needs it waits.",
            if kind == "string" { "the" } else { "each" },
            graph.item(resource).key.type_name
        );
        let variable = Declaration::new(Kind::Variable, &name, &spelled.expression, &description);
        Ok(Feed { variable: variable.with("type", kind).with("default", "null"), spelled })
    }

    /// The lookup takes a new variable of its module.
    fn hold_in_module(
        &mut self,
        lookup: NodeId,
        need: &Need,
        feeds: &[Feed],
    ) -> Result<(), Refusal> {
        if let Some(names) = self.existing_gates(lookup, feeds) {
            let mut pairs = names.iter().zip(feeds);
            return pairs.try_for_each(|(name, feed)| {
                self.pass(lookup, name, &feed.variable, &feed.spelled.expression)
            });
        }
        let mut gates = Vec::new();
        for feed in feeds {
            let name = self.supply(lookup, &feed.variable, &feed.spelled.expression)?;
            gates.push(feed.read_from(&format!("var.{name}"), true));
        }
        self.gate(lookup, need, feeds, gates)
    }

    /// The lookup takes a new local, since naming a resource itself would make it wait as before.
    fn hold_in_place(
        &mut self,
        lookup: NodeId,
        need: &Need,
        feeds: &[Feed],
    ) -> Result<(), Refusal> {
        let mut gates = Vec::new();
        for feed in feeds {
            let name = self.local(lookup, &feed.variable.key.name, &feed.spelled.expression);
            gates.push(feed.read_from(&name, false));
        }
        self.gate(lookup, need, feeds, gates)
    }

    fn local(&mut self, lookup: NodeId, wanted: &str, value: &str) -> String {
        let (item, wanted) = (self.site.graph().item(lookup), Key::named(Kind::Local, wanted));
        let (name, is_new) = self.declarations.reserve(self.draft.project, item, &wanted, value);
        self.locals.extend(is_new.then(|| (name.clone(), value.to_owned())));
        format!("local.{name}")
    }

    /// A data source that refers to a resource waits for it as with `depends_on`. So its references
    /// to the resources of the removed entries go through locals.
    pub(super) fn detach_references(&mut self, plan: &Plan) {
        let (graph, wait_source) = (self.site.graph(), self.site.wait_source);
        if self.site.is_call() || matches!(plan.treatments[..], [(_, Treatment::Free)]) {
            return;
        }
        let is_entry =
            |key: &Key| graph.item(wait_source).entries().any(|entry| entry.target == *key);
        for (reference, named) in
            graph.references(wait_source).filter(|(r, _)| r.role != Role::DependsOn)
        {
            let Some(resource) =
                named.filter(|&n| graph.kind(n) == Kind::Resource && is_entry(&reference.target))
            else {
                continue;
            };
            let (address, text) =
                (reference.target.to_string(), self.draft.project.text(reference.at));
            if let Some(at) = text.find(&address).filter(|&at| !text[..at].ends_with('.')) {
                let span = self.draft.span(reference.at);
                let start = span.start + at as u32;
                let local = self.local(wait_source, &subject(graph, resource), &address);
                self.draft
                    .replace(Span { start, end: start + address.len() as u32, ..span }, &local);
            }
        }
    }

    fn gate(
        &mut self,
        lookup: NodeId,
        need: &Need,
        feeds: &[Feed],
        gates: Vec<String>,
    ) -> Result<(), Refusal> {
        let item = self.site.graph().item(lookup);
        let argument =
            types::id_argument(&item.key.type_name).filter(|name| item.meta(name).is_none());
        if let (Some(argument), [source], [feed]) = (argument, &need.sources[..], feeds)
            && source.found.is_exact
            && source.is_sure()
            && feed.variable.key.name.ends_with("id")
        {
            self.draft.add_argument(item, &format!("{argument} = {}", gates[0]));
            return Ok(());
        }
        let attribute = self.argument_to_hold(lookup)?;
        self.add_hold(attribute, gates);
        Ok(())
    }

    /// The argument to wrap. It should not be read back from the lookup; after that, one on a
    /// single line, outside nested blocks, that identifies what is sought is preferred.
    fn argument_to_hold(&self, lookup: NodeId) -> Result<&'a Attribute, Refusal> {
        let (graph, project) = (self.site.graph(), self.draft.project);
        let item = graph.item(lookup);
        let blocks = item
            .body()
            .blocks
            .iter()
            .filter(|block| block.kind != "dynamic" && !item.is_meta(&block.kind));
        let own = item
            .body()
            .attributes
            .iter()
            .filter(|each| !item.is_meta(&each.name))
            .map(|each| (false, each));
        let all = own
            .chain(blocks.flat_map(|block| block.body.attributes.iter().map(|each| (true, each))));
        let is_read = |attribute: &Attribute| {
            let mut uses = graph
                .dependents(lookup)
                .iter()
                .filter_map(|edge| graph.reference(edge.node, edge.via));
            uses.any(|reference| reference.attribute.as_ref() == Some(&attribute.name))
        };
        let best = all.filter(|(_, each)| can_wrap(project.text(each.value.at))).min_by_key(
            |&(is_nested, each)| {
                let names_it = types::identifies(&item.key.type_name, &each.name) != is_nested;
                (is_read(each), project.text(each.at).contains('\n'), is_nested, !names_it)
            },
        );
        match best {
            Some((_, attribute)) => Ok(attribute),
            None => refuse!(
                "{} has no argument that could carry a computed value",
                graph.address(lookup)
            ),
        }
    }

    /// The variables that an earlier rewrite, for another caller, already feeds into the lookup.
    fn existing_gates(&self, lookup: NodeId, feeds: &[Feed]) -> Option<Vec<String>> {
        let (graph, project) = (self.site.graph(), self.draft.project);
        let item = graph.item(lookup);
        let bodies =
            std::iter::once(item.body()).chain(item.body().blocks.iter().map(|block| &block.body));
        let held = bodies
            .flat_map(|body| &body.attributes)
            .find_map(|each| Some(held_value(&each.value)?.0));
        let gate = held.or_else(|| {
            let argument = types::id_argument(&item.key.type_name)?;
            item.body()
                .value(argument)
                .filter(|_| Lookup::new(&self.site.terms(), lookup).is_null(argument))
        })?;
        let gates =
            if gate.elements().is_empty() { std::slice::from_ref(gate) } else { gate.elements() };
        let name = |(gate, feed): (&Expr, &Feed)| {
            let mut inner = gate;
            if let ExprKind::Call(call) = &gate.kind {
                inner = call.arguments.first()?;
            }
            let ExprKind::Traversal(root, steps) = &inner.kind else {
                return None;
            };
            let (key, _) =
                split_target(root, steps).filter(|(key, _)| key.kind == Kind::Variable)?;
            let kind =
                graph.item(graph.find(graph.scope_of(lookup), &key)?).body().value("type")?;
            let fits = Some(project.text(kind.at)) == feed.type_name()
                && project.text(gate.at) == feed.read_from(&key.to_string(), true);
            fits.then(|| key.name.to_string())
        };
        gates
            .iter()
            .zip(feeds)
            .map(name)
            .collect::<Option<_>>()
            .filter(|_| gates.len() >= feeds.len())
    }
}

/// The type of the expression: `string`, inside a list or map for each level of instances that the
/// expression does not index itself.
fn type_of(
    value: &UpstreamValue,
    spelled: &Spelled,
    counts: impl Fn(NodeId) -> bool,
    source: &Source,
) -> String {
    let is_left = |pick: &Pick| match pick {
        Pick::At { key, .. } => spelled.indexes.contains(&format!("[{key}]")),
        other => *other == Pick::All,
    };
    let levels = source.steps.iter().map(|step| step.0).zip(value.picks()).collect::<Vec<_>>();
    levels.iter().rev().filter(|(_, pick)| is_left(pick)).fold(
        "string".to_owned(),
        |inner, &(block, pick)| {
            format!("{}({inner})", if *pick == Pick::All || counts(block) { "list" } else { "map" })
        },
    )
}
