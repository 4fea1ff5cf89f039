//! Follows a value that has changed back to the nearest edit behind it.
//!
//! ```hcl
//! locals { net = { cidr = var.cidr, name = "b" } }     # `name` is edited too, but not on the way
//! resource "aws_vpc" "a" { cidr_block = local.net.cidr } # leads to local.net, then to var.cidr
//! ```

use std::sync::Arc;

use hcl_deps_config::model::Kind;
use hcl_deps_config::model::file_functions::reads_files;
use hcl_deps_config::project::{Given, LISTING, joined};
use hcl_deps_eval::NodeKey;
use hcl_deps_semantics::graph::NodeId;
use hcl_deps_semantics::sources::{Part, Source, Trace};
use hcl_deps_syntax::Name;

use super::parts::{Pair, differs, text_of};
use super::written::{Written, edited_part, first_edited, narrowed};
use crate::report::{Spot, Stage};
use crate::simulation::SimulatedState;

/// The search gives up after this many values.
const MAX_VISITS: usize = 2_000;

pub(super) struct Origin {
    /// From the edit up to, and without, the place that was asked about; or that place if it is
    /// edited itself.
    pub stages: Vec<Stage>,
    /// The edit is in the block that was asked about.
    pub is_own: bool,
    /// The way leads through no other resource or data source.
    pub is_direct: bool,
}

/// A changed output of another root that a data source reads.
pub(super) struct Import {
    pub reader: NodeKey,
    pub output: Name,
    pub chain: Arc<[Stage]>,
}

pub(super) struct Tracer<'a> {
    pub applied: &'a SimulatedState,
    pub now: &'a SimulatedState,
    /// Its value is taken to be edited.
    pub supposed: Option<NodeId>,
    pub imports: &'a [Import],
}

impl Tracer<'_> {
    pub fn states(&self) -> [&SimulatedState; 2] {
        [self.applied, self.now]
    }

    pub fn origin(&self, block: Pair, starts: Vec<(Pair, Part)>) -> Option<Origin> {
        let graph = &self.now.graph;
        let mut trace =
            Trace::new(graph, starts.iter().map(|(pair, part)| (pair.now, part.clone())));
        let mut pairs = Vec::from_iter(starts.iter().map(|(pair, _)| *pair));
        let mut visits = 0..MAX_VISITS;
        while let Some(index) = trace.advance() {
            let Source { node, part, reader, .. } = &trace.sources[index];
            let imported = self.imported(&trace.sources[index]);
            if let Some((reader, _)) = *reader {
                pairs.push(self.counterpart(*node, pairs[reader], &trace.sources[reader].part));
                let is_same = || {
                    graph.kind(*node) == Kind::Unseen || !differs(self.states(), pairs[index], part)
                };
                if imported.is_none() && !self.now.touched.contains_key(node) && is_same() {
                    continue;
                }
            }
            visits.next()?;
            let Some(edit) = imported.or_else(|| Some(vec![self.edit_in(pairs[index], part)?]))
            else {
                trace.follow(index);
                continue;
            };
            let others =
                trace.way(index).map(|it| &trace.sources[it]).filter(|it| it.node != block.now);
            let passed = others.clone().filter(|it| it.node != *node).map(|it| self.passage(it));
            return Some(Origin {
                is_own: *node == block.now,
                is_direct: !others.clone().any(|it| graph.kind(it.node).has_type()),
                stages: edit.into_iter().chain(passed).collect(),
            });
        }
        None
    }

    /// For a read of an output that the change alters: the way from the edit in the other root.
    fn imported(&self, Source { node, output, attribute, .. }: &Source) -> Option<Vec<Stage>> {
        let graph = &self.now.graph;
        let is_read = |it: &&Import| {
            it.reader == graph.key(*node) && output.as_ref().is_none_or(|name| *name == it.output)
        };
        let holds_outputs = attribute
            .as_ref()
            .is_none_or(|it| graph.item(*node).output_attributes().contains(&it.as_str()));
        let Import { output, chain, .. } =
            self.imports.iter().find(is_read).filter(|_| holds_outputs)?;
        let (at, address) = (Spot::Now(graph.item(*node).header()), graph.address_of(*node));
        let message = format!("{address} reads output.{output}, once that is applied");
        Some([&chain[..], &[Stage { at, address, message }]].concat())
    }

    /// Looks in the applied module of the node that reads it, which may have been moved since.
    fn counterpart(&self, now: NodeId, reader: Pair, part: &Part) -> Pair {
        let (old, new) = (&self.applied.graph, &self.now.graph);
        let find = |node| {
            let own = new.scope_of(part.written(new, reader.now).0);
            let scope = old.scope_of(part.written(old, node).0);
            let scope = match new.enclosing_calls(now).next().filter(|_| new.scope_of(now) != own) {
                Some(call) => old.callee(old.find(scope, &new.item(call).key)?)?,
                None => scope,
            };
            old.find(scope, &new.item(now).key)
        };
        let own = reader.before.filter(|_| now == reader.now);
        Pair { now, before: own.or_else(|| find(reader.before?)) }
    }

    /// A block and the calls above it, innermost first.
    pub fn with_calls(&self, block: Pair) -> Vec<Pair> {
        let (old, new) = (&self.applied.graph, &self.now.graph);
        let mut befores =
            block.before.into_iter().flat_map(|node| old.with_calls(old.declared(node)));
        let pair = |now| {
            let moved = befores
                .next()
                .filter(|&it| old.item(it).key == new.item(now).key || now == block.now);
            Pair { now, before: old.node_with(new.key(now)).or(moved) }
        };
        new.with_calls(new.declared(block.now)).map(pair).collect()
    }

    fn edit_in(&self, pair: Pair, part: &Part) -> Option<Stage> {
        let (old, new) = (&self.applied.graph, &self.now.graph);
        let (address, header) = (new.address_of(pair.now), new.item(pair.now).header());
        let stage = |at, message| Some(Stage { at, address: address.clone(), message });
        if self.supposed == Some(pair.now) {
            return stage(Spot::Now(header), format!("{address} changes"));
        }
        let Some(before) = pair.before else {
            return stage(Spot::Now(header), format!("{address} is added"));
        };
        if let Some((at, verb)) = self.edited_input(pair.now, part) {
            return stage(at, format!("{address} is {verb}"));
        }
        let (olds, news) = (text_of(self.applied, before, part), text_of(self.now, pair.now, part));
        let is_plain = matches!(new.kind(pair.now), Kind::Local | Kind::Output);
        let subject = |path: &str| match news.0 == pair.now {
            _ if is_plain => address.to_string(),
            true => format!("{path} of {address}"),
            false => format!("{path} of {}", new.address(news.0)),
        };
        // A variable falls back to its default when the call no longer passes it.
        if let (Some(passed), Kind::Call, Kind::Variable) =
            (olds.1.first(), old.kind(olds.0), new.kind(news.0))
        {
            let message = format!("{} of {} is deleted", passed.path, old.address(olds.0));
            return stage(Spot::Before(passed.at), message);
        }
        match first_edited(&olds.1, &news.1) {
            Ok(Some((edited, at))) => {
                let is_new = olds.1.iter().all(|old| old.path != edited.path);
                let verb = if is_new { "added" } else { "edited" };
                stage(Spot::Now(at), format!("{} is {verb}", subject(&edited.path)))
            }
            Err(()) => {
                let dropped = first_edited(&news.1, &olds.1).ok()??.0;
                stage(Spot::Before(dropped.at), format!("{} is deleted", subject(&dropped.path)))
            }
            Ok(None) => {
                let named = self.now.touched.get(&news.0).map(|(path, _)| {
                    (
                        Spot::Line(path.clone(), 1),
                        path.file_name().unwrap_or_default().to_string_lossy().into(),
                    )
                });
                let (at, name) = self.edited_file(pair.now, &news.1).or(named)?;
                stage(at, format!("{name}, which {address} reads, is edited"))
            }
        }
    }

    /// For a root's variable that a file sets in either version.
    fn edited_input(&self, node: NodeId, part: &Part) -> Option<(Spot, &'static str)> {
        let graph = &self.now.graph;
        let (Part::Value(path), true) = (part, graph.is_input(node)) else { return None };
        let given = |state: &'_ SimulatedState| match state
            .deployment
            .given(&graph.item(node).key.name)?
        {
            (source, Given::Expression(expr)) => {
                Some((source.path.clone()?, source.line_of(expr.at), narrowed(expr, path).clone()))
            }
            _ => None,
        };
        let line = |at| Some(self.now.deployment.given(&graph.item(node).key.name)?.0.line_of(at));
        match (given(self.applied), given(self.now)) {
            (Some((.., old)), Some((file, _, new))) if old.to_string() != new.to_string() => {
                Some((Spot::Line(file, line(edited_part(&old, &new))?), "given another value"))
            }
            (None, Some((file, line, _))) => Some((Spot::Line(file, line), "now given a value")),
            (Some((file, line, _)), None) => {
                Some((Spot::Line(file, line), "no longer given a value"))
            }
            _ => None,
        }
    }

    fn edited_file(&self, node: NodeId, text: &[Written]) -> Option<(Spot, String)> {
        text.iter().any(|one| reads_files(one.value)).then_some(())?;
        self.now.outcome(node).files.iter().find_map(|(path, new)| {
            let old = self.applied.data_files.read(path);
            let [old, new] = [&old, new].map(|text| text.as_deref().unwrap_or(""));
            if path.ends_with(LISTING) {
                let folder = joined("".as_ref(), path.parent()?);
                let name = format!("the folder {}", folder.file_name()?.to_string_lossy());
                let at = text.iter().find(|one| reads_files(one.value))?.at;
                return (old != new).then_some((Spot::Now(at), name));
            }
            let same = old.lines().zip(new.lines()).take_while(|(a, b)| a == b).count();
            let line = (same + 1).min(new.lines().count()).max(1);
            let name = path.file_name()?.to_string_lossy().into_owned();
            (old != new).then(|| (Spot::Line(joined("".as_ref(), path).into(), line), name))
        })
    }

    fn passage(&self, &Source { node, ref part, .. }: &Source) -> Stage {
        let graph = &self.now.graph;
        let (address, text) = (graph.address_of(node), text_of(self.now, node, part).1);
        let at = text.first().map_or(graph.item(node).header(), |first| first.at);
        let message = match part {
            Part::Argument(path) if !path.is_empty() => format!("{path} of {address} changes"),
            Part::Argument(_) if graph.kind(node) == Kind::Data => {
                format!("{address} may find something else")
            }
            Part::Instances | Part::Element(_) => format!("the instances of {address} change"),
            _ => format!("{address} changes"),
        };
        Stage { at: Spot::Now(at), address, message }
    }
}
