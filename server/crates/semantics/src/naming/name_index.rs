//! The blocks that make objects and files, by the names that they give them.
//!
//! A table is filled only when a mention asks for it. To spell out a name is the costly part, so
//! each block's names are kept over the edits that touch nothing which went into them.

use hcl_deps_eval::NodeKey;
use hcl_deps_knowledge::Preparation;
use hcl_deps_syntax::Name;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Mentions;
use super::disambiguation::may_be_meant;
use super::files::{Writer, writer_of, written_by};
use super::kinds::own_name;
use super::mentions::{Mention, NAME_TAG, Subject};
use super::preparations::prepared_by;
use crate::Semantics;
use crate::evidence::{Edits, Memo, SymbolicName, Terms};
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

#[derive(Clone, Copy, Hash)]
enum Table<'a> {
    Names(&'a str),
    NameTags(&'a str),
    Preparers(&'static Preparation),
    Files,
    Folders,
}

#[derive(Debug)]
pub struct NameCache {
    /// What each block has put on each table, if it makes anything of that kind.
    made: Memo<Option<BlockNames>>,
    /// Whether a mention may mean a block that has its name.
    meant: Memo<bool>,
}

#[derive(Debug)]
struct BlockNames {
    argument: Name,
    /// Each name as a child of its table's key, with whether it holds for any input.
    names: SmallVec<[(NodeKey, bool); 1]>,
}

impl NameCache {
    pub fn is_touched_by(&self, edits: &Edits) -> bool {
        self.made.is_touched_by(edits) || self.meant.is_touched_by(edits)
    }
}

pub struct NameIndex<'a> {
    semantics: &'a Semantics,
    mentions: &'a Mentions,
    terms: Terms<'a>,
    earlier: Option<(&'a NameCache, &'a Edits<'a>)>,
    filled: FxHashSet<NodeKey>,
    /// Those of all tables, in node order.
    creators: FxHashMap<NodeKey, SmallVec<[Creator; 1]>>,
    pub cache: NameCache,
}

impl<'a> NameIndex<'a> {
    /// Answers the same whatever `earlier` is.
    pub fn new(
        semantics: &'a Semantics,
        mentions: &'a Mentions,
        earlier: Option<(&'a NameCache, &'a Edits<'a>)>,
    ) -> Self {
        let terms = Terms::new(&semantics.graph, ScopeId::ROOT);
        let old = earlier.map(|(old, _)| old);
        let cache = NameCache {
            made: Memo::after(old.map(|it| &it.made)),
            meant: Memo::after(old.map(|it| &it.meant)),
        };
        let (filled, creators) = Default::default();
        Self { semantics, mentions, terms, earlier, filled, creators, cache }
    }

    /// A name that is the same only by a default counts where no other is, and is never sure.
    pub(super) fn creators_of(&mut self, user: NodeId, mention: &Mention) -> Vec<Creator> {
        let table = match &mention.subject {
            Subject::Sought(naming) if mention.argument == NAME_TAG => {
                Table::NameTags(&naming.type_name)
            }
            Subject::Object(naming) | Subject::Sought(naming) => Table::Names(&naming.type_name),
            Subject::Prepared(preparation) => Table::Preparers(preparation),
            Subject::File { is_folder: true } | Subject::FunctionInput { is_folder: true, .. } => {
                Table::Folders
            }
            Subject::File { .. } | Subject::FunctionInput { .. } => Table::Files,
        };
        let key = NodeKey::default().child(table);
        if self.filled.insert(key) {
            self.fill(table, key);
        }
        let mut found = Vec::new();
        for (index, name) in mention.names.all().enumerate() {
            let few =
                self.creators.get(&key.child(name)).filter(|all| all.len() <= MAX_WITH_ONE_NAME);
            found.extend(few.into_iter().flatten().map(|creator| {
                let is_sure = creator.is_sure && index < mention.names.for_any_input.len();
                Creator { name: index, is_sure, ..creator.clone() }
            }));
        }
        let (has_sure, mut seen) = (found.iter().any(|it| it.is_sure), FxHashSet::default());
        found.retain(|creator| creator.is_sure == has_sure && seen.insert(creator.node));
        found.retain(|creator| creator.node != user && self.may_mean(user, mention, creator.node));
        found
    }

    fn may_mean(&mut self, user: NodeId, mention: &Mention, creator: NodeId) -> bool {
        let (terms, graph) = (&self.terms, self.terms.graph);
        let question = graph.key(user).child((mention, graph.key(creator)));
        let earlier = self.earlier.map(|(old, edits)| (&old.meant, edits));
        *self.cache.meant.answer(question, earlier, || {
            [user, creator].into_iter().for_each(|it| terms.note(it));
            (may_be_meant(terms, user, mention, creator), terms.take_reads())
        })
    }

    fn fill(&mut self, table: Table, key: NodeKey) {
        let earlier = self.earlier.map(|(old, edits)| (&old.made, edits));
        for node in self.blocks_for(table) {
            let terms = &self.terms;
            let made = self.cache.made.answer(key.child(terms.graph.key(node)), earlier, || {
                terms.note(node);
                (BlockNames::new(terms, node, table, key), terms.take_reads())
            });
            let Some(BlockNames { argument, names }) = made else { continue };
            for &(name, is_sure) in names {
                self.creators.entry(name).or_default().push(Creator::new(
                    node,
                    argument.clone(),
                    is_sure,
                ));
            }
        }
    }

    /// The live ones, in node order.
    fn blocks_for(&self, table: Table) -> Vec<NodeId> {
        let Semantics { graph, flow, .. } = self.semantics;
        let of_type = |name: &str| {
            self.mentions
                .resources
                .get(name)
                .into_iter()
                .flatten()
                .filter_map(|&key| graph.node_with(key))
        };
        let writes = |&it: &NodeId| {
            graph.kind(it).has_type() && writer_of(graph.type_name(it), graph.kind(it)).is_some()
        };
        let mut blocks: Vec<NodeId> = match table {
            Table::Names(wanted) | Table::NameTags(wanted) => of_type(wanted).collect(),
            Table::Preparers(it) => {
                it.preparers.iter().flat_map(|(name, _)| of_type(name)).collect()
            }
            Table::Files | Table::Folders => graph.nodes().filter(writes).collect(),
        };
        blocks.retain(|&block| flow.is_live(block));
        blocks.sort_unstable();
        blocks.dedup();
        blocks
    }
}

impl BlockNames {
    fn new(terms: &Terms, node: NodeId, table: Table, key: NodeKey) -> Option<Self> {
        let argument = name_argument(terms, node, table)?;
        let all = terms.both_ways(|| names_of(terms, node, table, &argument));
        let mut seen = FxHashSet::default();
        let names = all.all().enumerate().filter(|(_, name)| seen.insert(*name));
        let names = names.map(|(index, name)| (key.child(name), index < all.for_any_input.len()));
        Some(Self { argument, names: names.collect() })
    }
}

/// `None` for a block that makes nothing of this kind.
fn name_argument(terms: &Terms, node: NodeId, table: Table) -> Option<Name> {
    let graph = terms.graph;
    match table {
        Table::Files | Table::Folders => {
            match writer_of(graph.type_name(node), graph.kind(node))? {
                Writer::Argument(name) => Some(name.into()),
                Writer::Script => Some(Name::default()),
            }
        }
        // What is imported exists already.
        _ if graph.dependencies(node).iter().any(|edge| edge.via == Via::Import) => None,
        Table::Preparers(_) => Some(Name::default()),
        Table::NameTags(_) => Some("tags".into()),
        Table::Names(_) => own_name(terms, node),
    }
}

fn names_of(terms: &Terms, node: NodeId, table: Table, argument: &str) -> Vec<SymbolicName> {
    let values = || terms.values(node, argument).into_iter();
    match table {
        Table::Files => written_by(terms, node),
        Table::Folders => written_by(terms, node).iter().flat_map(|it| folders_above(it)).collect(),
        Table::Preparers(it) => prepared_by(it, terms, node),
        Table::NameTags(_) => {
            values().filter_map(|tags| Some(terms.symbolic(tags.name_tag()?))).collect()
        }
        Table::Names(_) => values().map(|name| terms.symbolic(&name)).collect(),
    }
}

fn folders_above(path: &str) -> impl Iterator<Item = SymbolicName> {
    path.match_indices('/').map(|(at, _)| path[..at].to_owned())
}
