//! Whether an instance in state still has its key in the configuration.

use std::rc::Rc;
use std::sync::Arc;

use hcl_deps_syntax::{Expr, ExprKind, Name, Step};
use rustc_hash::FxHashMap;

use super::constants::{Constant, Evaluate, Progress};
use super::with_calls;
use crate::VariableSource;
use crate::graph::{Graph, NodeId, ScopeId};
use crate::model::{Kind, dotted_names, split_target};
use crate::project::Given;
use crate::state::{Instance, InstanceKey};

type Path<'a> = &'a [Option<InstanceKey>];

/// The instances of one resource whose keys have left the configuration.
pub(crate) struct Departures<'a> {
    pub instances: Vec<&'a Instance>,
    /// The root variables that this rests on, such as `the default of var.hosts`.
    pub premises: Vec<String>,
}

/// A root variable is taken from the files that the engine loads by itself, else from its default.
/// Since a flag may override either, that counts only if it explains some other instance in state.
pub(crate) fn departures<'a>(
    graph: &Graph,
    other_files: &[Arc<VariableSource>],
    resource: NodeId,
    instances: &'a [Instance],
) -> Departures<'a> {
    let mut blocks: Vec<_> = with_calls(graph, resource).collect();
    blocks.reverse();
    let mut keys = Keys {
        graph,
        other_files,
        blocks: &blocks,
        path: &[],
        scope: ScopeId::ROOT,
        progress: Progress::default(),
        known: FxHashMap::default(),
        premises: Vec::new(),
    };
    let stays: Vec<_> = instances.iter().map(|instance| keys.stays(&instance.keys)).collect();
    let is_sure = keys.premises.is_empty() || stays.contains(&Some(true));
    let has_left = |&(_, stays): &(_, Option<bool>)| is_sure && stays == Some(false);
    let mut instances: Vec<_> =
        instances.iter().zip(stays).filter(has_left).map(|(i, _)| i).collect();
    if !instances.is_empty() && is_moved(graph, &blocks) {
        instances.clear();
    }
    Departures { instances, premises: keys.premises }
}

/// A `moved` block may give an old key a new one.
fn is_moved(graph: &Graph, blocks: &[NodeId]) -> bool {
    let addresses: Vec<_> =
        blocks.iter().map(|&block| format!(".{}", graph.address(block))).collect();
    let moves = blocks
        .iter()
        .flat_map(|&block| graph.scope(graph.scope_of(block)).module.blocks_of("moved"));
    moves
        .filter_map(|moved| dotted_names(moved.body.value("from")?))
        .any(|from| addresses.iter().any(|address| address.ends_with(&format!(".{from}"))))
}

struct Keys<'a> {
    graph: &'a Graph,
    other_files: &'a [Arc<VariableSource>],
    /// The calls above the resource, outermost first, and the resource.
    blocks: &'a [NodeId],
    /// The instance's key in each of `blocks`.
    path: Path<'a>,
    scope: ScopeId,
    progress: Progress,
    /// The `count` or `for_each` of a block, within one instance of the calls above it.
    known: FxHashMap<Path<'a>, Constant>,
    premises: Vec<String>,
}

impl<'a> Keys<'a> {
    fn stays(&mut self, path: Path<'a>) -> Option<bool> {
        self.path = path;
        for (level, key) in path.iter().enumerate().take(self.blocks.len()) {
            let Some(repetition) = self.graph.item(self.blocks[level]).repetition() else {
                continue;
            };
            self.progress = Progress::default();
            let stays = match (repetition.name == "count", self.instances(level), key) {
                (true, Constant::Number(count), Some(InstanceKey::Index(at))) => {
                    (*at as f64) < count
                }
                // The engines move a single instance to index 0 by themselves.
                (true, Constant::Number(count), None) => count > 0.0,
                (false, Constant::Set(names), Some(InstanceKey::Key(key))) => {
                    names.contains(&**key)
                }
                (false, Constant::Map(map), Some(InstanceKey::Key(key))) => {
                    map.contains_key(&**key)
                }
                _ => return None,
            };
            if !stays {
                return Some(false);
            }
        }
        Some(true)
    }

    fn instances(&mut self, level: usize) -> Constant {
        let (block, above) = (self.blocks[level], &self.path[..level]);
        if let Some(known) = self.known.get(above) {
            return known.clone();
        }
        let value = self.graph.item(block).repetition().map_or(Constant::Unknown, |repetition| {
            self.written_in(self.graph.scope_of(block), Vec::new(), &repetition.value)
        });
        self.known.insert(above, value.clone());
        value
    }

    fn written_in(
        &mut self,
        scope: ScopeId,
        bound: Vec<(Name, Constant)>,
        expr: &Expr,
    ) -> Constant {
        let outer_scope = std::mem::replace(&mut self.scope, scope);
        let outer_bound = std::mem::replace(&mut self.progress.bound, bound);
        let value = self.value(expr);
        (self.scope, self.progress.bound) = (outer_scope, outer_bound);
        value
    }

    fn variable(&mut self, node: NodeId) -> Option<Constant> {
        let graph = self.graph;
        let item = graph.item(node);
        let default = item.body().value("default");
        let value = match graph.enclosing_calls(node).next() {
            None => self.root_variable(&item.key.name, default)?,
            Some(call) => match graph.item(call).body().value(&item.key.name) {
                Some(argument) => {
                    let bound = self.iteration(call).into_iter().collect();
                    self.written_in(graph.scope_of(call), bound, argument)
                }
                None => self.value(default?),
            },
        };
        match item.body().value("type").map(|declared| &declared.kind) {
            Some(ExprKind::Call(call)) if call.name == "set" => value.to_set(),
            _ => Some(value),
        }
    }

    fn root_variable(&mut self, name: &str, default: Option<&Expr>) -> Option<Constant> {
        if self.other_files.iter().any(|file| file.given(name).is_some()) {
            return None;
        }
        let sources = match self.graph.root.setup.environments.as_slice() {
            [] => &[][..],
            [only] => &only.sources,
            _ => return None,
        };
        let last = sources.iter().rev().find_map(|source| Some((source, source.given(name)?)));
        let (expr, premise) = match last {
            Some((file, Given::Expression(expr))) => (expr, format!("var.{name} in {}", file.name)),
            Some(_) => return None,
            None => (default?, format!("the default of var.{name}")),
        };
        if !self.premises.contains(&premise) {
            self.premises.push(premise);
        }
        Some(self.value(expr))
    }

    /// `each` or `count`, as the arguments of a call above the resource see it.
    fn iteration(&mut self, call: NodeId) -> Option<(Name, Constant)> {
        let level = self.blocks.iter().position(|&block| block == call)?;
        let (name, fields) = match self.path.get(level)?.as_ref()? {
            InstanceKey::Index(at) => ("count", vec![("index", Constant::Number(*at as f64))]),
            InstanceKey::Key(key) => {
                let key = Constant::Text(key.into());
                let value = match self.instances(level) {
                    Constant::Set(_) => key.clone(),
                    map => map.get(&key)?,
                };
                ("each", vec![("key", key), ("value", value)])
            }
        };
        let fields = fields.into_iter().map(|(name, value)| (name.into(), value));
        Some((name.into(), Constant::Map(Rc::new(fields.collect()))))
    }
}

impl Evaluate for Keys<'_> {
    fn progress(&mut self) -> &mut Progress {
        &mut self.progress
    }

    fn named<'s>(&mut self, root: &Name, steps: &'s [Step]) -> Option<(Constant, &'s [Step])> {
        let (key, rest) = split_target(root, steps)?;
        let node = self.graph.find(self.scope, &key)?;
        let item = self.graph.item(node);
        let value = match key.kind {
            Kind::Variable => self.variable(node)?,
            Kind::Local => self.written_in(self.scope, Vec::new(), &item.definition()?.value),
            // A block with `for_each` has the same keys, and values that are not known.
            _ => {
                let keys = self.written_in(self.scope, Vec::new(), &item.meta("for_each")?.value);
                Constant::map(keys.entries()?.into_iter().map(|(key, _)| (key, Constant::Unknown)))?
            }
        };
        Some((value, rest))
    }
}
