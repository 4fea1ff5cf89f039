//! Holds a lookup until what it finds exists, by feeding it a value that creation assigns.

use hcl_deps_syntax::{Anchor, ExprKind, Span};

use super::Rewrite;
use super::declare::{Declaration, subject, value_name};
use super::export::{Spelled, Value};
use super::plan::{Need, Plan};
use super::upstream::Target;
use crate::evidence::{Lookup, Pick, Source, held_value, types};
use crate::fixes::{Refusal, refuse};
use crate::graph::NodeId;
use crate::model::{Attribute, Expr, Key, Kind, Role, split_target};
use crate::wording::listed;

const WRAPPER_COMMENT: &str =
    "The same value, but unknown until the key is known: the read waits only for that.";

/// An attribute whose value stays unknown until each of `gates` is known.
pub(super) struct Hold {
    pub attribute: Anchor,
    pub value: Anchor,
    pub gates: Vec<String>,
}

/// One source's value, ready to be passed.
pub(super) struct Feed {
    pub spelled: Spelled,
    pub variable: Declaration,
}

impl Feed {
    /// The value, where `name` holds the expression.
    pub fn read_from(&self, name: &str, may_be_null: bool) -> String {
        let Spelled { indexes, is_sure, .. } = &self.spelled;
        match indexes.is_empty() || (*is_sure && !may_be_null) {
            true => format!("{name}{indexes}"),
            false => format!("try({name}{indexes}, null)"),
        }
    }

    fn type_name(&self) -> Option<&str> {
        self.variable
            .attributes
            .iter()
            .find(|(name, _)| *name == "type")
            .map(|(_, kind)| kind.as_str())
    }
}

impl<'a> Rewrite<'a> {
    pub(super) fn hold(&mut self, lookup: NodeId, need: &Need) -> Result<(), Refusal> {
        let graph = self.site.graph();
        let closed = self
            .site
            .calls_to(lookup)
            .into_iter()
            .find(|&call| !super::call_site::is_open(graph, call));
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
            &Target::values(graph, graph.scope_of(self.site.holder), &order)?,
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

    /// Sends a data source's references to the resources of its `depends_on` through locals.
    pub(super) fn detach_references(&mut self, plan: &Plan) {
        let (graph, holder) = (self.site.graph(), self.site.holder);
        if self.site.is_call() || matches!(plan.treatments[..], [(_, super::Treatment::Free)]) {
            return;
        }
        let is_entry = |key: &Key| graph.item(holder).entries().any(|entry| entry.target == *key);
        for (reference, named) in
            graph.references(holder).filter(|(r, _)| r.role != Role::DependsOn)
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
                let local = self.local(holder, &subject(graph, resource), &address);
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

    pub(super) fn add_hold(&mut self, attribute: &Attribute, gates: Vec<String>) {
        let known = self.holds.iter().position(|hold| hold.attribute == attribute.at);
        let at = known.unwrap_or_else(|| {
            self.holds.push(Hold {
                attribute: attribute.at,
                value: attribute.value.at,
                gates: Vec::new(),
            });
            self.holds.len() - 1
        });
        for gate in gates {
            if !self.holds[at].gates.contains(&gate) {
                self.holds[at].gates.push(gate);
            }
        }
    }

    /// Best is a short one that names the thing and that nothing reads back from the lookup.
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

    pub(super) fn write_holds(&mut self) {
        for Hold { attribute, value, gates } in std::mem::take(&mut self.holds) {
            let gate = if let [only] = &gates[..] {
                only.clone()
            } else {
                format!("[{}]", gates.join(", "))
            };
            self.draft.add_comment(attribute, WRAPPER_COMMENT);
            self.draft.surround(value, &format!("values({{ (jsonencode({gate})) = "), " })[0]");
        }
        let Some(width) = self.locals.iter().map(|(name, _)| name.chars().count()).max() else {
            return;
        };
        let lines: String = self
            .locals
            .iter()
            .map(|(name, value)| format!("  {name:width$} = {value}\n"))
            .collect();
        let comment = "Through a local, only an unknown value defers a read; a direct reference does on any change.";
        let holder = self.site.graph().item(self.site.holder);
        self.draft
            .add_block_before(holder.block.at, &format!("locals {{\n  # {comment}\n{lines}}}"));
    }
}

/// A heredoc must end its line.
pub(super) fn can_wrap(value: &str) -> bool {
    !value.starts_with("<<")
}

/// `value`, evaluated only after each of `others`.
pub(super) fn following(value: &str, others: &[String]) -> String {
    if others.is_empty() {
        value.to_owned()
    } else {
        format!("[{value}, {}][0]", others.join(", "))
    }
}

/// The type of the expression: a string, within each collection that is left to index or list.
fn type_of(
    value: &Value,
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
