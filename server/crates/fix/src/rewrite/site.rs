//! The block that a rewrite starts from, and what rules out any rewrite there.

use std::sync::Arc;

use hcl_deps_check::{Analysis, Root};
use hcl_deps_config::model::{Item, Key, Kind, Reference};
use hcl_deps_config::project::{Access, SourceFile};
use hcl_deps_semantics::evidence::{path_from, reads_sensitive_argument};
use hcl_deps_semantics::graph::{Graph, NodeId, ScopeId};
use hcl_deps_semantics::waits::WaitKind;
use hcl_deps_syntax::Name;

use crate::{Refusal, edit, refuse};

/// The call or data source that is rewritten, as one root sees it.
#[derive(Clone, Copy)]
pub(super) struct Site<'a> {
    pub analysis: &'a Analysis,
    pub root: &'a Root,
    pub wait_source: NodeId,
}

impl<'a> Site<'a> {
    pub fn graph(self) -> &'a Graph {
        &self.root.graph
    }

    pub fn item(self) -> &'a Item {
        self.graph().item(self.wait_source)
    }

    pub fn scope(self) -> ScopeId {
        self.graph().scope_of(self.wait_source)
    }

    pub fn is_call(self) -> bool {
        self.graph().kind(self.wait_source) == Kind::Call
    }

    /// The calls from the wait source down to a node, outermost first.
    pub fn calls_to(self, node: NodeId) -> Vec<NodeId> {
        let mut path = path_from(self.graph(), self.scope(), node).unwrap_or_default();
        path.pop();
        path
    }

    /// The outermost of those calls whose module may not be edited.
    pub fn closed_call(self, node: NodeId) -> Option<NodeId> {
        self.calls_to(node).into_iter().find(|&call| !is_open(self.graph(), call))
    }

    pub fn is(self, other: Self) -> bool {
        std::ptr::eq(self.root, other.root) && self.wait_source == other.wait_source
    }

    /// The same block after edits, unless they have deleted it.
    pub fn in_analysis(self, analysis: &Analysis) -> Option<Site<'_>> {
        let root = analysis.root(self.root.path())?;
        let wait_source = root.graph.node_with(self.graph().key(self.wait_source))?;
        Some(Site { analysis, root, wait_source })
    }

    pub fn has_depends_on(self) -> bool {
        self.item().depends_on().is_some()
    }

    /// The wait source in every root, and at every call of its module.
    pub fn instances(self) -> impl Iterator<Item = Self> {
        let all = instances_of(self.analysis, self.item());
        all.map(move |(root, wait_source)| Self { root, wait_source, ..self })
    }

    /// A block of the wait source's module or below it, as each of those instances has it.
    pub fn counterparts(self, node: NodeId) -> impl Iterator<Item = (Self, NodeId)> {
        let calls = self.calls_to(node);
        self.instances().filter_map(move |other| {
            let find = |scope, block| other.graph().find(scope, &self.graph().item(block).key);
            let enter = |scope, &call| other.graph().callee(find(scope, call)?);
            Some((other, find(calls.iter().try_fold(other.scope(), enter)?, node)?))
        })
    }

    /// A node's address as the rewritten module would write it, if it lies in that.
    pub fn name(self, node: NodeId) -> String {
        let graph = self.graph();
        match graph.callee(self.wait_source).filter(|_| graph.is_below(node, self.wait_source)) {
            Some(module) => graph.address_in(module, node),
            None => self.shortened(&graph.address(node)),
        }
    }

    /// A sentence with its addresses as the wait source's module would write them.
    pub fn shortened(self, sentence: &str) -> String {
        let call = self.graph().enclosing_calls(self.wait_source).next();
        let prefix = call.map(|call| self.graph().address(call) + ".").unwrap_or_default();
        let words = sentence.split(' ').map(|word| word.strip_prefix(&prefix).unwrap_or(word));
        words.collect::<Vec<_>>().join(" ")
    }

    /// Whether for any caller a lookup hands on one of its own arguments with a sensitive mark.
    pub fn returns_a_secret(self, lookup: NodeId) -> bool {
        let item = self.graph().item(lookup);
        let is_argument = |name: &Name| item.meta(name).is_some();
        uses(self.graph(), lookup).any(|it| it.attribute.as_ref().is_none_or(is_argument))
            && instances_of(self.analysis, item)
                .any(|(root, it)| reads_sensitive_argument(&root.graph, it))
    }

    pub fn check_rewritable(self) -> Result<(), Refusal> {
        let (graph, wait_source) = (self.graph(), self.wait_source);
        if graph.item(wait_source).is_in_check {
            refuse!("a lookup in a check block is meant to see every change");
        }
        if self.root.deferral(wait_source).is_some_and(|it| it.reason() == WaitKind::Condition) {
            self.check_unconditional(wait_source)?;
        }
        self.check_whole()?;
        self.check_same_for_both_engines()?;
        self.check_borrowers()
    }

    /// A rewrite follows one engine's files. A `.tofu` twin may hold another version of a lookup.
    fn check_same_for_both_engines(self) -> Result<(), Refusal> {
        let (graph, project) = (self.graph(), &self.analysis.project);
        let below = graph.below(self.wait_source).filter(|&node| graph.kind(node) == Kind::CallEnd);
        for scope in below.chain([self.wait_source]).map(|node| graph.scope(graph.scope_of(node))) {
            let directory =
                scope.directory.as_ref().ok().and_then(|it| project.directory(&it.path));
            let is_read =
                |file: &Arc<SourceFile>| scope.module.files.iter().any(|it| it.id == file.id);
            for file in directory.iter().flat_map(|it| &it.files).filter(|file| !is_read(file)) {
                let mut kinds = file.lowered.items.iter().map(|item| item.key.kind);
                if kinds.any(|kind| !matches!(kind, Kind::Variable | Kind::Provider)) {
                    let name = edit::file_name(&file.path);
                    refuse!("{name} has blocks that {} does not read", graph.engine);
                }
            }
        }
        Ok(())
    }

    /// Refuses if a file of the root did not parse, since the part that is missing may hold
    /// anything.
    pub fn check_whole(self) -> Result<(), Refusal> {
        let mut files = self.graph().scopes().flat_map(|(_, scope)| &scope.module.files);
        let Some(file) = files.find(|file| !file.problems.is_empty()) else { return Ok(()) };
        let name = edit::file_name(&self.analysis.project.file(file.id).path);
        refuse!("{name} has syntax errors or could not be read")
    }

    /// A rewrite feeds only the lookups inside the call, so one outside would lose its wait.
    fn check_borrowers(self) -> Result<(), Refusal> {
        let graph = self.graph();
        let read =
            self.root.deferral(self.wait_source).and_then(|it| it.outside_reads(graph).next());
        let Some(read) = read.map(|read| graph.address(read)) else { return Ok(()) };
        let call = graph.address(self.wait_source);
        refuse!("{read} also waits for this depends_on, through a reference to all of {call}")
    }

    pub fn check_unconditional(self, lookup: NodeId) -> Result<(), Refusal> {
        match self.graph().item(lookup).condition() {
            Some(condition) => refuse!(
                "{} has a {}, which makes it wait for everything upstream; move that to a resource \
                 or a check block",
                self.graph().address(lookup),
                condition.kind
            ),
            None => Ok(()),
        }
    }
}

/// A block in every root, and at every call of its module.
pub(super) fn instances_of<'a>(
    analysis: &'a Analysis,
    item: &'a Item,
) -> impl Iterator<Item = (&'a Root, NodeId)> {
    let project = &analysis.project;
    let links = project.files_kept_at(&project.file(item.at().file).real_path);
    let roots =
        links.flat_map(|link| analysis.roots_reading([link.id]).map(move |root| (link, root)));
    roots.flat_map(move |(link, root)| {
        let (graph, path) = (&root.graph, project.directory_of(link.id).path.as_os_str());
        let scopes = graph.scopes().filter(move |(_, scope)| scope.path() == Some(path));
        let nodes = scopes.filter_map(|(scope, _)| graph.find(scope, &item.key));
        nodes.filter(|&node| graph.item(node).at().file == link.id).map(|node| (&**root, node))
    })
}

/// The references to a node.
pub(super) fn uses(graph: &Graph, node: NodeId) -> impl Iterator<Item = &Reference> {
    graph.dependents(node).iter().filter_map(|edge| graph.reference(edge.node, edge.via))
}

/// The variable that an input of a call sets.
pub(super) fn variable_of(graph: &Graph, call: NodeId, input: &str) -> Option<NodeId> {
    graph.find(graph.callee(call)?, &Key::named(Kind::Variable, input))
}

/// Whether a call's module is on disk and may be edited.
pub(super) fn is_open(graph: &Graph, call: NodeId) -> bool {
    access(graph, call) == Some(Access::Editable)
}

pub(super) fn access(graph: &Graph, call: NodeId) -> Option<Access> {
    Some(graph.scope(graph.callee(call)?).directory.as_ref().ok()?.setup.access)
}
