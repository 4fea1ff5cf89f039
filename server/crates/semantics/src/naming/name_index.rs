//! The blocks that make objects and files, by the names that they give them.
//!
//! A table is filled only when a mention asks for it. To spell out a name is the costly part, so
//! each block's names are kept over the edits that touch nothing which went into them.

use std::sync::Arc;

use hcl_deps_config::model::Kind;
use hcl_deps_eval::NodeKey;
use hcl_deps_knowledge::Preparation;
use hcl_deps_syntax::Name;
use rustc_hash::{FxHashMap, FxHashSet};

use super::files::{Writer, writer_of, written_by};
use super::kinds::{own_name, plain_type};
use super::mentions::{Mention, NAME_TAG, Subject};
use super::preparations::prepared_by;
use crate::Semantics;
use crate::evidence::{Edits, Reads, SymbolicName, SymbolicNames, Terms};
use crate::graph::{NodeId, ScopeId, Via};

/// A name that more blocks have says nothing of any one of them.
const MAX_WITH_ONE_NAME: usize = 8;

#[derive(Clone)]
pub struct Creator {
    pub node: NodeId,
    /// The argument that has the name; empty for a script or a preparer.
    pub argument: Name,
    /// Which of the mention's names it has.
    pub name: usize,
    /// Both blocks can be switched on at once, and the user is known to need what it names.
    pub is_sure: bool,
    /// A path in the graph leads from the user to it.
    pub is_followed: bool,
    pub(super) coexists: bool,
}

impl Creator {
    pub(super) fn new(node: NodeId, argument: Name, is_sure: bool) -> Self {
        Self { node, argument, name: 0, is_sure, is_followed: false, coexists: true }
    }
}

/// The creators of one kind of thing, by its names.
type NameTable = FxHashMap<SymbolicName, Vec<Creator>>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum TableKey {
    Names(Name),
    NameTags(Name),
    Preparers(&'static Preparation),
    Files,
    Folders,
}

/// What each block has put on each table.
#[derive(Debug, Default)]
pub struct NameCache(FxHashMap<(TableKey, NodeKey), Arc<BlockNames>>);

#[derive(Debug)]
struct BlockNames {
    /// The argument that has the names, and those. `None` if the block makes nothing of this kind.
    names: Option<(Name, SymbolicNames)>,
    reads: Reads,
}

impl NameCache {
    pub fn are_touched_by(&self, edits: &Edits) -> bool {
        self.0.values().any(|made| edits.touch(&made.reads))
    }
}

pub struct NameIndex<'a> {
    semantics: &'a Semantics,
    terms: Terms<'a>,
    earlier: Option<(&'a NameCache, &'a Edits<'a>)>,
    /// The live resources and data sources by their plain type; filled on first use.
    by_type: FxHashMap<Name, Vec<NodeId>>,
    tables: FxHashMap<TableKey, NameTable>,
    pub cache: NameCache,
}

impl<'a> NameIndex<'a> {
    /// Answers the same whatever `earlier` is.
    pub fn new(semantics: &'a Semantics, earlier: Option<(&'a NameCache, &'a Edits<'a>)>) -> Self {
        let terms = Terms::new(&semantics.graph, ScopeId::ROOT);
        let (by_type, tables, cache) = Default::default();
        Self { semantics, terms, earlier, by_type, tables, cache }
    }

    /// A name that is the same only by a default counts where no other is, and is never sure.
    pub(super) fn creators_of(&mut self, mention: &Mention) -> Vec<Creator> {
        let key = match &mention.subject {
            Subject::Sought(naming) if mention.argument == NAME_TAG => {
                TableKey::NameTags(naming.type_name.clone())
            }
            Subject::Object(naming) | Subject::Sought(naming) => {
                TableKey::Names(naming.type_name.clone())
            }
            Subject::Prepared(preparation) => TableKey::Preparers(preparation),
            Subject::File { is_folder: true } | Subject::FunctionInput { is_folder: true, .. } => {
                TableKey::Folders
            }
            Subject::File { .. } | Subject::FunctionInput { .. } => TableKey::Files,
        };
        if !self.tables.contains_key(&key) {
            let table = self.table(&key);
            self.tables.insert(key.clone(), table);
        }
        let mut found = Vec::new();
        for (index, name) in mention.names.all().enumerate() {
            let few = self.tables[&key].get(name).filter(|all| all.len() <= MAX_WITH_ONE_NAME);
            found.extend(few.into_iter().flatten().map(|creator| {
                let is_sure = creator.is_sure && index < mention.names.for_any_input.len();
                Creator { name: index, is_sure, ..creator.clone() }
            }));
        }
        let (has_sure, mut seen) = (found.iter().any(|it| it.is_sure), FxHashSet::default());
        found.retain(|creator| creator.is_sure == has_sure && seen.insert(creator.node));
        found
    }

    fn table(&mut self, key: &TableKey) -> NameTable {
        let mut table = NameTable::default();
        for node in self.blocks_for(key) {
            let made = self.made_by(node, key);
            let Some((argument, names)) = &made.names else { continue };
            let mut seen = FxHashSet::default();
            for (index, name) in names.all().enumerate().filter(|(_, name)| seen.insert(*name)) {
                let creator =
                    Creator::new(node, argument.clone(), index < names.for_any_input.len());
                table.entry(name.clone()).or_default().push(creator);
            }
        }
        table
    }

    /// In node order.
    fn blocks_for(&mut self, key: &TableKey) -> Vec<NodeId> {
        let (graph, flow) = (&self.semantics.graph, &self.semantics.flow);
        if self.by_type.is_empty() {
            let mut as_written = FxHashMap::<&Name, Vec<NodeId>>::default();
            for node in graph.nodes().filter(|&it| graph.kind(it).has_type() && flow.is_live(it)) {
                as_written.entry(graph.type_name(node)).or_default().push(node);
            }
            for (type_name, nodes) in as_written {
                self.by_type.entry(plain_type(type_name)).or_default().extend(nodes);
            }
        }
        let types: Vec<&str> = match key {
            TableKey::Names(wanted) | TableKey::NameTags(wanted) => vec![wanted],
            TableKey::Preparers(it) => it.preparers.iter().map(|(name, _)| *name).collect(),
            TableKey::Files | TableKey::Folders => {
                let all = self.by_type.keys().map(Name::as_str);
                all.filter(|name| writer_of(name, Kind::Resource).is_some()).collect()
            }
        };
        let of_types = types.into_iter().filter_map(|name| self.by_type.get(name));
        let mut blocks = Vec::from_iter(of_types.flatten().copied());
        blocks.sort_unstable();
        blocks.dedup();
        blocks
    }

    fn made_by(&mut self, node: NodeId, key: &TableKey) -> Arc<BlockNames> {
        let place = (key.clone(), self.semantics.graph.key(node));
        let kept = self.earlier.and_then(|(old, edits)| {
            let made = old.0.get(&place)?;
            (!edits.delta.is_changed(node) && !edits.touch(&made.reads)).then(|| made.clone())
        });
        let made = kept.unwrap_or_else(|| {
            let names = self.name_argument(node, key).map(|argument| {
                let names = self.terms.both_ways(|| self.names_of(node, key, &argument));
                (argument, names)
            });
            Arc::new(BlockNames { names, reads: self.terms.take_reads() })
        });
        self.cache.0.insert(place, made.clone());
        made
    }

    /// `None` for a block that makes nothing of this kind.
    fn name_argument(&self, node: NodeId, key: &TableKey) -> Option<Name> {
        let graph = self.terms.graph;
        let is_imported = graph.dependencies(node).iter().any(|edge| edge.via == Via::Import);
        match key {
            TableKey::Files | TableKey::Folders => {
                match writer_of(graph.type_name(node), graph.kind(node))? {
                    Writer::Argument(name) => Some(name.into()),
                    Writer::Script => Some(Name::default()),
                }
            }
            // What is imported exists already.
            _ if graph.kind(node) != Kind::Resource || is_imported => None,
            TableKey::Preparers(_) => Some(Name::default()),
            TableKey::NameTags(_) => Some("tags".into()),
            TableKey::Names(_) => own_name(&self.terms, node),
        }
    }

    fn names_of(&self, node: NodeId, key: &TableKey, argument: &str) -> Vec<SymbolicName> {
        let terms = &self.terms;
        let values = || terms.values(node, argument).into_iter();
        match key {
            TableKey::Files => written_by(terms, node),
            TableKey::Folders => {
                written_by(terms, node).iter().flat_map(|it| folders_above(it)).collect()
            }
            TableKey::Preparers(it) => prepared_by(it, terms, node),
            TableKey::NameTags(_) => {
                values().filter_map(|tags| Some(terms.symbolic(tags.name_tag()?))).collect()
            }
            TableKey::Names(_) => values().map(|name| terms.symbolic(&name)).collect(),
        }
    }
}

fn folders_above(path: &str) -> impl Iterator<Item = SymbolicName> {
    path.match_indices('/').map(|(at, _)| path[..at].to_owned())
}
