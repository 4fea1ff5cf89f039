//! The block that a rewrite starts from, and what rules out any rewrite there.

use crate::evidence::{Terms, path_from};
use crate::fixes::{Refusal, edit, refuse};
use crate::flow::Harm;
use crate::graph::{Graph, NodeId};
use crate::model::Kind;
use crate::{Access, Analysis, Root};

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

    pub fn terms(self) -> Terms<'a> {
        Terms::new(self.graph(), self.graph().scope_of(self.wait_source))
    }

    pub fn is_call(self) -> bool {
        self.graph().kind(self.wait_source) == Kind::Call
    }

    /// The calls from the wait source down to a node, outermost first.
    pub fn calls_to(self, node: NodeId) -> Vec<NodeId> {
        let base = self.graph().scope_of(self.wait_source);
        let mut path = path_from(self.graph(), base, node).unwrap_or_default();
        path.pop();
        path
    }

    /// The wait source in every root, and at every call of its module.
    pub fn instances(self) -> impl Iterator<Item = (&'a Root, NodeId)> {
        let (project, item) = (&self.analysis.project, self.graph().item(self.wait_source));
        let links = edit::links_to(project, project.file(item.at().file));
        let roots = links.flat_map(|link| self.analysis.roots.iter().map(move |root| (link, root)));
        roots.flat_map(move |(link, root)| {
            let (graph, path) = (&root.graph, project.directory_of(link.id).path.as_os_str());
            let scopes = graph.scopes().filter(|(_, scope)| scope.path() == Some(path));
            let nodes = scopes.filter_map(|(scope, _)| graph.find(scope, &item.key));
            nodes.filter(|&node| graph.item(node).at().file == link.id).map(|node| (&**root, node))
        })
    }

    /// A sentence with its addresses as the wait source's module would write them.
    pub fn shortened(self, sentence: &str) -> String {
        let call = self.graph().enclosing_calls(self.wait_source).next();
        let prefix = call.map(|call| self.graph().address(call) + ".").unwrap_or_default();
        let words = sentence.split(' ').map(|word| word.strip_prefix(&prefix).unwrap_or(word));
        words.collect::<Vec<_>>().join(" ")
    }

    /// Refuses if a file of the root did not parse, since the part that is missing may hold
    /// anything.
    pub fn check_whole(self) -> Result<(), Refusal> {
        let mut files = self.graph().scopes().flat_map(|(_, scope)| &scope.module.files);
        match files.find(|file| !file.problems.is_empty()) {
            Some(file) => {
                let file = self.analysis.project.file(file.id);
                refuse!("{} has syntax errors or could not be read", edit::file_name(file))
            }
            None => Ok(()),
        }
    }

    /// A rewrite feeds only the lookups inside the call, so one outside would lose its wait.
    pub fn check_borrowers(self) -> Result<(), Refusal> {
        let graph = self.graph();
        match self.root.deferral(self.wait_source).and_then(|cause| cause.borrowers(graph).next()) {
            Some(read) => refuse!(
                "{} also waits for this depends_on, through a reference to all of {}",
                graph.address(read),
                graph.address(self.wait_source)
            ),
            None => Ok(()),
        }
    }

    /// Refuses if a `count` or `for_each` needs the lookup, which a first plan would still defer.
    pub fn check_feeds_no_instances(self, lookup: NodeId) -> Result<(), Refusal> {
        let graph = self.graph();
        match self
            .root
            .flow
            .impact(graph, [lookup])
            .of(Harm::InstancesUnknown)
            .find(|each| each.after.is_none())
        {
            Some(effect) => refuse!(
                "{} feeds {} of {}, so the first plan would still fail",
                graph.address(lookup),
                effect.argument,
                graph.address(effect.node)
            ),
            None => Ok(()),
        }
    }
}

/// Whether a call's module is on disk and may be edited.
pub(super) fn is_open(graph: &Graph, call: NodeId) -> bool {
    access(graph, call) == Some(Access::Editable)
}

pub(super) fn access(graph: &Graph, call: NodeId) -> Option<Access> {
    Some(graph.scope(graph.callee(call)?).directory.as_ref().ok()?.setup.access)
}
