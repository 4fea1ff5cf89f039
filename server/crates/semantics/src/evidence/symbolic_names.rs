//! Writes a term as one string, so that names can be looked up in a map and cut at a slash.
//!
//! ```hcl
//! name = "${var.prefix}-logs"  # a mark that stands for var.prefix, then "-logs"
//! name = each.key              # one name for each key, or a mark for "any key of var.names"
//! ```
//!
//! Equal names are equal values for every input. A mark is made from node keys, so a name is
//! the same in every version of the graph. It may hold a value, and is never shown.

use hcl_deps_config::model::Expr;
use hcl_deps_eval::NodeKey;

use super::terms::Defaults;
use super::{Term, Terms};
use crate::graph::NodeId;

/// Private-use characters, which enclose a mark.
const MARK: [char; 2] = ['\u{e000}', '\u{e001}'];
/// An expression has at most this many names; beyond that, marks stand for the keys.
const MAX_NAMES: usize = 256;
/// How many collections deep the origin of a key is followed. It ends cycles too.
const MAX_KEY_DEPTH: usize = 4;

pub type SymbolicName = String;

/// The names that an argument has.
#[derive(Clone, Debug, Default, PartialEq, Hash)]
pub struct SymbolicNames {
    pub(crate) for_any_input: Vec<SymbolicName>,
    /// Where the root's variables keep their defaults; empty if those play no part.
    pub with_defaults: Vec<SymbolicName>,
}

impl From<Vec<SymbolicName>> for SymbolicNames {
    fn from(for_any_input: Vec<SymbolicName>) -> Self {
        Self { for_any_input, with_defaults: Vec::new() }
    }
}

impl SymbolicNames {
    pub(crate) fn all(&self) -> impl Iterator<Item = &SymbolicName> {
        self.for_any_input.iter().chain(&self.with_defaults)
    }
}

impl Terms<'_> {
    pub(crate) fn both_ways(&self, names: impl Fn() -> Vec<SymbolicName>) -> SymbolicNames {
        self.defaults.set(Defaults::NoneMet);
        let mut both = SymbolicNames::from(names());
        if self.defaults.replace(Defaults::Taken) == Defaults::Met {
            both.with_defaults = names();
        }
        self.defaults.set(Defaults::NoneMet);
        both
    }

    /// The terms of the argument at a dotted path, in each instance.
    pub fn values(&self, node: NodeId, argument: &str) -> Vec<Term> {
        let written = self.written(node, argument).into_iter();
        let all = written.flat_map(|expr| self.of_each_instance(node, expr, self.of(node, expr)));
        all.filter(|value| *value != Term::Null).collect()
    }

    /// The terms of an expression in the block of `node`: one for each instance, as far as the keys
    /// that it uses are written out. `general` is its term for any instance.
    pub(crate) fn of_each_instance(&self, node: NodeId, expr: &Expr, general: Term) -> Vec<Term> {
        let mut keyed = Vec::new();
        general.walk(&mut |part| match part {
            Term::Key(block) if !keyed.contains(block) => keyed.push(*block),
            _ => {}
        });
        let mut instances = vec![Vec::new()];
        for block in keyed {
            let keys = self.written_keys(block);
            let Some(keys) = keys.filter(|keys| keys.len() * instances.len() <= MAX_NAMES) else {
                continue;
            };
            let with = |outer: &[_], key: &Term| [outer, &[(block, key.clone())]].concat();
            let all = instances.iter().flat_map(|outer| keys.iter().map(|key| with(outer, key)));
            instances = all.collect();
        }
        match &instances[..] {
            [no_keys] if no_keys.is_empty() => vec![general],
            _ => instances.iter().map(|keys| self.of_instance(node, expr, keys)).collect(),
        }
    }

    /// The keys of a block, if its `count` or `for_each` lists them all.
    pub fn written_keys(&self, block: NodeId) -> Option<Vec<Term>> {
        match self.collection(block)? {
            Term::Text(count) => {
                let count = count.parse().ok().filter(|&count| count <= MAX_NAMES)?;
                Some((0..count).map(Term::text).collect())
            }
            Term::List(keys) => Some(keys),
            Term::Object(items) if items.iter().all(|(key, _)| !key.is_empty()) => {
                Some(items.into_iter().map(|(key, _)| Term::Text(key)).collect())
            }
            _ => None,
        }
    }

    fn collection(&self, block: NodeId) -> Option<Term> {
        self.note(block);
        Some(self.of(block, &self.graph.item(block).repetition()?.value))
    }

    pub fn symbolic(&self, term: &Term) -> SymbolicName {
        let part = |part: &Term| match part {
            Term::Text(text) => text.clone(),
            _ => format!("{}{}{}", MARK[0], self.identity(part, MAX_KEY_DEPTH), MARK[1]),
        };
        match term {
            Term::Join(parts) => parts.iter().map(part).collect(),
            _ => part(term),
        }
    }

    fn identity(&self, term: &Term, depth: usize) -> NodeKey {
        let graph = self.graph;
        let kind = NodeKey::default().child(std::mem::discriminant(term));
        let with = |head: NodeKey, all: &[Term]| {
            all.iter().fold(head, |key, one| key.child(self.identity(one, depth)))
        };
        match term {
            Term::Null => kind,
            Term::Text(text) => kind.child(text),
            Term::Input(variable) => kind.child(graph.key(*variable)),
            // Two blocks that go over one collection have the same keys.
            Term::Key(block) => match self.collection(*block).filter(|_| depth > 0) {
                Some(collection) => kind.child(self.identity(&collection, depth - 1)),
                None => kind.child(graph.key(*block)),
            },
            Term::Join(parts) | Term::List(parts) => with(kind, parts),
            Term::Apply(function, operands) => with(kind.child(function), operands),
            Term::Attribute(block, name, keys) => with(kind.child((graph.key(*block), name)), keys),
            Term::Opaque(scope, at, keys) => {
                with(kind.child((graph.scope(*scope).call.map(|call| graph.key(call)), at)), keys)
            }
            Term::Object(items) => (items.iter())
                .fold(kind, |key, (name, one)| key.child((name, self.identity(one, depth)))),
            Term::KeyWhere(search) => {
                with(kind.child(&search.1), &[search.0.clone(), search.2.clone()])
            }
        }
    }
}
