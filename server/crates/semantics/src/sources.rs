//! Follows a value back to where it comes from, through locals, variables, outputs and `each`.
//!
//! ```hcl
//! locals { net = { vpc = aws_vpc.a.id, zone = var.zone } }
//! resource "aws_subnet" "a" { vpc_id = local.net.vpc } # leads to `id` of aws_vpc.a, not to var.zone
//! ```
//!
//! `definition` and `output` are the single steps. A `Trace` takes them breadth first, and its
//! user says at each value whether to go on.

use hcl_deps_config::model::arguments::{Written, argument};
use hcl_deps_config::model::{Attribute, Expr, Key, Kind, Step};
use hcl_deps_syntax::{Anchor, ExprKind, Name};
use rustc_hash::FxHashSet;

use crate::graph::{Edge, Graph, Hop, NodeId, Via};

/// Further names of a path are dropped, so that a cycle of locals ends.
const MAX_NAMES: usize = 6;

/// The attribute that gives a local, an output or a variable its value, and the node in whose block
/// it is written. For a variable that is the argument of its call, or else its default.
pub fn definition(graph: &Graph, node: NodeId) -> Option<(NodeId, &Attribute)> {
    let item = graph.item(node);
    let own = match (graph.kind(node), graph.enclosing_calls(node).next()) {
        (Kind::Local, _) => item.definition(),
        (Kind::Output, _) => item.meta("value"),
        (Kind::Variable, None) => item.input().or_else(|| item.meta("default")),
        (Kind::Variable, Some(call)) => match graph.item(call).body().attribute(&item.key.name) {
            Some(passed) => return Some((call, passed)),
            // The argument may be on the line that is being typed.
            None => item.meta("default").filter(|_| !graph.item(call).block.damaged),
        },
        _ => None,
    };
    Some((node, own?))
}

/// The output of this name in the module of a call.
pub fn output(graph: &Graph, call: NodeId, name: &str) -> Option<NodeId> {
    graph.find(graph.callee(call)?, &Key::named(Kind::Output, name))
}

/// The fields that lead into a value. An empty name stands for a key that is computed.
pub type Path = Vec<Name>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Part {
    /// Of a local, a variable or an output; or of a module that was not analysed.
    Value(Path),
    /// By its dotted path, which is empty for all arguments.
    Argument(String),
    /// `count`, `for_each` or `enabled`, as far as it decides on keys.
    Instances,
    /// Of `each.value`.
    Element(Path),
}

impl Part {
    /// The node in whose block it is written, and the attributes there.
    pub fn written<'a>(&self, graph: &'a Graph, node: NodeId) -> (NodeId, Vec<Written<'a>>) {
        let (block, item) = (graph.declared(node), graph.item(node));
        match self {
            Self::Argument(path) => (block, argument(item, path)),
            // A module that we cannot see may hand on any of its inputs.
            Self::Value(_) if graph.kind(node) == Kind::Unseen => (block, argument(item, "")),
            Self::Value(_) => match definition(graph, node) {
                Some((writer, attribute)) => (writer, vec![attribute.into()]),
                None => (node, Vec::new()),
            },
            Self::Instances | Self::Element(_) => {
                (node, Vec::from_iter(item.switch().map(Into::into)))
            }
        }
    }
}

/// A value that a trace has come to.
pub struct Source {
    pub node: NodeId,
    pub part: Part,
    /// What is read of a resource or data source, unless that is all of it.
    pub attribute: Option<Name>,
    /// For a data source that reads a state, the output that is read.
    pub output: Option<Name>,
    /// The source that reads it, and the reference by which it does. `None` at a start.
    pub reader: Option<(usize, Anchor)>,
}

pub struct Trace<'a> {
    graph: &'a Graph,
    /// The nearest come first.
    pub sources: Vec<Source>,
    seen: FxHashSet<(NodeId, Part, Path)>,
    visited: usize,
    /// The names of the functions that the followed values call.
    pub functions: Vec<&'a Name>,
}

impl<'a> Trace<'a> {
    pub fn new(graph: &'a Graph, starts: impl IntoIterator<Item = (NodeId, Part)>) -> Self {
        let (sources, seen, visited, functions) = Default::default();
        let mut trace = Self { graph, sources, seen, visited, functions };
        starts.into_iter().for_each(|(node, part)| trace.add(node, part, &[], None));
        trace
    }

    /// The index of the nearest source that has not had its turn.
    pub fn advance(&mut self) -> Option<usize> {
        self.visited += 1;
        (self.visited <= self.sources.len()).then_some(self.visited - 1)
    }

    /// Adds what a source reads.
    pub fn follow(&mut self, index: usize) {
        let Source { node, part, .. } = &self.sources[index];
        let (writer, written) = part.written(self.graph, *node);
        let path = match part {
            Part::Value(path) => path.clone(),
            Part::Element(path) => [&[Name::default()], &path[..]].concat(),
            _ => Path::new(),
        };
        written.iter().for_each(|one| self.expression((index, writer), one.value, &path));
    }

    /// A source, the one that reads it, and so on up to a start.
    pub fn way(&self, index: usize) -> impl Iterator<Item = usize> + Clone {
        std::iter::successors(Some(index), |&index| Some(self.sources[index].reader?.0))
    }

    /// The references from a start to a source.
    pub fn hops(&self, index: usize) -> Vec<Hop> {
        let hop = |index: usize| {
            let Source { node, reader, .. } = self.sources[index];
            let (Source { node: from, part, .. }, at) =
                reader.map(|(it, at)| (&self.sources[it], at))?;
            let writer = part.written(self.graph, *from).0;
            let index =
                self.graph.item(writer).references.iter().position(|it| it.at == at)? as u32;
            let via = if writer == *from { Via::Reference(index) } else { Via::Input(index) };
            Some(Hop { from: *from, edge: Edge { node, via } })
        };
        let mut hops = Vec::from_iter(self.way(index).filter_map(hop));
        hops.reverse();
        hops
    }

    /// `read` holds its attribute and its output, as far as it has those.
    fn add(&mut self, node: NodeId, part: Part, read: &[Name], reader: Option<(usize, Anchor)>) {
        if self.seen.insert((node, part.clone(), read.into())) {
            let [attribute, output] =
                [0, 1].map(|at| read.get(at).filter(|it| !it.is_empty()).cloned());
            self.sources.push(Source { node, part, attribute, output, reader });
        }
    }

    /// Only the part of its value at `path` is wanted.
    fn expression(&mut self, within: (usize, NodeId), expr: &'a Expr, path: &[Name]) {
        let (graph, (reader, writer)) = (self.graph, within);
        match (&expr.kind, path) {
            (ExprKind::Object(items), [name, rest @ ..]) => {
                for (key, value) in items {
                    if name.is_empty() || key.as_text().is_none_or(|key| key == name) {
                        self.expression(within, key, &[]);
                        self.expression(within, value, rest);
                    }
                }
                return;
            }
            (ExprKind::Conditional(parts), _) => {
                self.expression(within, &parts[0], &[]);
                return parts[1..].iter().for_each(|arm| self.expression(within, arm, path));
            }
            (ExprKind::Traversal(root, steps), _) if root == "each" => {
                let part = match joined(steps, path).split_first() {
                    Some((name, _)) if name == "key" => Part::Instances,
                    other => Part::Element(other.map(|(_, rest)| rest.into()).unwrap_or_default()),
                };
                self.add(writer, part, &[], Some((reader, expr.at)));
            }
            (ExprKind::Call(call), _)
                if matches!(&*call.name, "merge" | "deep_merge") && !call.expands_last =>
            {
                self.functions.push(&call.name);
                return call.arguments.iter().for_each(|map| self.expression(within, map, path));
            }
            (ExprKind::Call(call), _) => self.functions.push(&call.name),
            _ => {
                if let Some((node, steps)) = graph.named(graph.scope_of(writer), expr) {
                    self.reference(node, &joined(steps, path), Some((reader, expr.at)));
                }
            }
        }
        expr.for_each_child(&mut |child| self.expression(within, child, &[]));
    }

    fn reference(&mut self, node: NodeId, path: &[Name], reader: Option<(usize, Anchor)>) {
        let (graph, item) = (self.graph, self.graph.item(node));
        let within = path.get(usize::from(item.repeats())..).unwrap_or_default();
        let name = within.first().filter(|name| !name.is_empty());
        let rest = Part::Value(within.get(1..).unwrap_or_default().into());
        match (graph.callee(node), name.and_then(|name| output(graph, node, name))) {
            (_, Some(output)) => self.add(output, rest, &[], reader),
            (Some(callee), None) if graph.scope(callee).directory.is_err() => {
                self.add(graph.node(callee, 0), Part::Value(Path::new()), &[], reader);
            }
            (Some(callee), None) => {
                let outputs = graph.members(callee).filter(|&it| graph.kind(it) == Kind::Output);
                outputs.for_each(|it| self.add(it, Part::Value(Path::new()), &[], reader));
            }
            _ if item.key.kind.has_type() => {
                let argument = match name.map_or("", Name::as_str) {
                    "output" if item.key.type_name == "terraform_data" => "input",
                    // What a lookup finds may depend on any of its arguments.
                    name if item.key.kind != Kind::Resource && item.meta(name).is_none() => "",
                    name => name,
                };
                let length =
                    name.map_or(0, |_| within.len().min(1 + usize::from(item.reads_state())));
                self.add(node, Part::Argument(argument.to_owned()), &within[..length], reader);
            }
            _ => return self.add(node, Part::Value(path.into()), &[], reader),
        }
        self.add(node, Part::Instances, &[], reader);
    }
}

/// The path of `steps`, and then `later` unless a splat has made a list on the way.
fn joined(steps: &[Step], later: &[Name]) -> Path {
    let name = |step: &Step| step.attribute().or_else(|| step.key()?.as_text()).cloned();
    let later = if steps.iter().any(Step::is_splat) { &[] } else { later };
    let own = steps.iter().map(|step| name(step).unwrap_or_default());
    own.chain(later.iter().cloned()).take(MAX_NAMES).collect()
}
