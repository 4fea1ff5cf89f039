//! The blocks that make objects and files, by the names that they give them.
//!
//! A shelf is filled only when a mention asks for it. To spell out a name is the costly part, so
//! each block's names are kept over the edits that touch nothing which went into them.

use std::sync::Arc;

use hcl_deps_config::model::Kind;
use hcl_deps_eval::NodeKey;
use hcl_deps_syntax::Name;
use rustc_hash::{FxHashMap, FxHashSet};

use super::files::{Writer, writer_of, written_by};
use super::kinds::{own_name, plain_type};
use super::mentions::{Mention, NAME_TAG, Subject, name_tag};
use super::preparations::Preparation;
use crate::evidence::{Edits, Reads, Spelling, Spellings, Terms};
use crate::graph::{Delta, NodeId, ScopeId, Via};
use crate::unit::Unit;

/// A name that more blocks have says nothing of any one of them.
const MAX_NAMESAKES: usize = 8;

#[derive(Clone)]
pub struct Maker {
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

impl Maker {
    pub(super) fn new(node: NodeId, argument: Name, is_sure: bool) -> Self {
        Self { node, argument, name: 0, is_sure, is_followed: false, coexists: true }
    }
}

/// The makers of one kind of thing, by its names.
type Shelf = FxHashMap<Spelling, Vec<Maker>>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum ShelfKey {
    Names(Name),
    NameTags(Name),
    Preparers(&'static Preparation),
    Files,
    Folders,
}

/// What each block has put on each shelf.
#[derive(Debug, Default)]
pub struct MadeNames(FxHashMap<(ShelfKey, NodeKey), Arc<Made>>);

#[derive(Debug)]
struct Made {
    /// The argument that has the names, and those. `None` if the block makes nothing of this kind.
    names: Option<(Name, Spellings)>,
    reads: Reads,
}

impl MadeNames {
    pub fn are_touched_by(&self, edits: &Edits) -> bool {
        self.0.values().any(|made| edits.touch(&made.reads))
    }
}

pub struct Shelves<'a> {
    unit: &'a Unit,
    terms: Terms<'a>,
    earlier: Option<(&'a MadeNames, &'a Delta<'a>, &'a Edits)>,
    /// The live resources and data sources by their plain type; filled on first use.
    by_type: FxHashMap<Name, Vec<NodeId>>,
    shelves: FxHashMap<ShelfKey, Shelf>,
    pub made: MadeNames,
}

impl<'a> Shelves<'a> {
    /// Answers the same whatever `earlier` is.
    pub fn new(unit: &'a Unit, earlier: Option<(&'a MadeNames, &'a Delta<'a>, &'a Edits)>) -> Self {
        Self {
            unit,
            terms: Terms::new(&unit.graph, ScopeId::ROOT),
            earlier,
            by_type: FxHashMap::default(),
            shelves: FxHashMap::default(),
            made: MadeNames::default(),
        }
    }

    /// A name that is the same only by a default counts where no other is, and is never sure.
    pub(super) fn namesakes(&mut self, mention: &Mention) -> Vec<Maker> {
        let key = match &mention.subject {
            Subject::Sought(naming) if mention.argument == NAME_TAG => {
                ShelfKey::NameTags(naming.type_name.clone())
            }
            Subject::Object(naming) | Subject::Sought(naming) => {
                ShelfKey::Names(naming.type_name.clone())
            }
            Subject::Prepared(preparation) => ShelfKey::Preparers(preparation),
            Subject::File { is_folder: true } | Subject::FunctionInput { is_folder: true, .. } => {
                ShelfKey::Folders
            }
            Subject::File { .. } | Subject::FunctionInput { .. } => ShelfKey::Files,
        };
        if !self.shelves.contains_key(&key) {
            let shelf = self.shelf(&key);
            self.shelves.insert(key.clone(), shelf);
        }
        let mut found = Vec::new();
        for (index, name) in mention.names.all().enumerate() {
            let few = self.shelves[&key].get(name).filter(|all| all.len() <= MAX_NAMESAKES);
            found.extend(few.into_iter().flatten().map(|maker| {
                let is_sure = maker.is_sure && index < mention.names.for_any_input.len();
                Maker { name: index, is_sure, ..maker.clone() }
            }));
        }
        let (has_sure, mut seen) = (found.iter().any(|it| it.is_sure), FxHashSet::default());
        found.retain(|maker| maker.is_sure == has_sure && seen.insert(maker.node));
        found
    }

    fn shelf(&mut self, key: &ShelfKey) -> Shelf {
        let mut shelf = Shelf::default();
        for node in self.blocks_for(key) {
            let made = self.made_by(node, key);
            let Some((argument, names)) = &made.names else { continue };
            let mut seen = FxHashSet::default();
            for (index, name) in names.all().enumerate().filter(|(_, name)| seen.insert(*name)) {
                let maker = Maker::new(node, argument.clone(), index < names.for_any_input.len());
                shelf.entry(name.clone()).or_default().push(maker);
            }
        }
        shelf
    }

    /// In node order.
    fn blocks_for(&mut self, key: &ShelfKey) -> Vec<NodeId> {
        let (graph, flow) = (&self.unit.graph, &self.unit.flow);
        if self.by_type.is_empty() {
            let mut as_written = FxHashMap::<&Name, Vec<NodeId>>::default();
            for node in graph.nodes().filter(|&it| graph.kind(it).has_type() && flow.is_live(it)) {
                as_written.entry(&graph.item(node).key.type_name).or_default().push(node);
            }
            for (type_name, nodes) in as_written {
                self.by_type.entry(plain_type(type_name)).or_default().extend(nodes);
            }
        }
        let types: Vec<&str> = match key {
            ShelfKey::Names(wanted) | ShelfKey::NameTags(wanted) => vec![wanted],
            ShelfKey::Preparers(it) => it.preparers.iter().map(|(name, _)| *name).collect(),
            ShelfKey::Files | ShelfKey::Folders => {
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

    fn made_by(&mut self, node: NodeId, key: &ShelfKey) -> Arc<Made> {
        let place = (key.clone(), self.unit.graph.key(node));
        let kept = self.earlier.and_then(|(old, delta, edits)| {
            let made = old.0.get(&place)?;
            (!delta.is_changed(node) && !edits.touch(&made.reads)).then(|| made.clone())
        });
        let made = kept.unwrap_or_else(|| {
            let names = self.name_argument(node, key).map(|argument| {
                let names = self.terms.both_ways(|| self.names_of(node, key, &argument));
                (argument, names)
            });
            Arc::new(Made { names, reads: self.terms.take_reads() })
        });
        self.made.0.insert(place, made.clone());
        made
    }

    /// `None` for a block that makes nothing of this kind.
    fn name_argument(&self, node: NodeId, key: &ShelfKey) -> Option<Name> {
        let graph = self.terms.graph;
        let is_imported = graph.dependencies(node).iter().any(|edge| edge.via == Via::Import);
        match key {
            ShelfKey::Files | ShelfKey::Folders => {
                match writer_of(&graph.item(node).key.type_name, graph.kind(node))? {
                    Writer::Argument(name) => Some(name.into()),
                    Writer::Script => Some(Name::default()),
                }
            }
            // What is imported exists already.
            _ if graph.kind(node) != Kind::Resource || is_imported => None,
            ShelfKey::Preparers(_) => Some(Name::default()),
            ShelfKey::NameTags(_) => Some("tags".into()),
            ShelfKey::Names(_) => own_name(&self.terms, node),
        }
    }

    fn names_of(&self, node: NodeId, key: &ShelfKey, argument: &str) -> Vec<Spelling> {
        let terms = &self.terms;
        let values = || terms.values(node, argument).into_iter();
        match key {
            ShelfKey::Files => written_by(terms, node),
            ShelfKey::Folders => written_by(terms, node).iter().flat_map(folders_above).collect(),
            ShelfKey::Preparers(it) => it.done_by(terms, node),
            ShelfKey::NameTags(_) => {
                values().filter_map(|tags| Some(terms.spelled(name_tag(&tags)?))).collect()
            }
            ShelfKey::Names(_) => values().map(|name| terms.spelled(&name)).collect(),
        }
    }
}

fn folders_above(Spelling(path): &Spelling) -> impl Iterator<Item = Spelling> {
    path.match_indices('/').map(|(at, _)| Spelling(path[..at].to_owned()))
}
