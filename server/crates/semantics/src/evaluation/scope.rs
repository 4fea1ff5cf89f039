//! What the names in an expression stand for, in one instance of a module.

use std::path::PathBuf;
use std::sync::Arc;

use hcl_deps_config::Engine;
use hcl_deps_config::model::{Expr, Kind, Step, is_workspace};
use hcl_deps_config::project::{DataFiles, Deployment, LISTING};
use hcl_deps_eval::{Names, Value};
use hcl_deps_syntax::ExprKind;

use super::outcome::Outcome;
use super::store::Outcomes;
use crate::graph::{Graph, NodeId, ScopeId};
use crate::sources::output;

pub struct ModuleInstance<'a> {
    pub graph: &'a Graph,
    pub outcomes: &'a Outcomes,
    pub deployment: &'a Deployment,
    pub data_files: &'a dyn DataFiles,
    pub scope: ScopeId,
    pub index: usize,
    /// A file that it names has changed, though its text may not show that.
    pub has_other_files: bool,
    pub(crate) files_read: Vec<(PathBuf, Option<Arc<str>>)>,
}

impl<'a> ModuleInstance<'a> {
    /// The first instance of a node's module.
    pub fn of(
        graph: &'a Graph,
        node: NodeId,
        outcomes: &'a Outcomes,
        deployment: &'a Deployment,
        data_files: &'a dyn DataFiles,
    ) -> Self {
        let scope = graph.scope_of(node);
        Self {
            graph,
            outcomes,
            deployment,
            data_files,
            scope,
            index: 0,
            has_other_files: false,
            files_read: Vec::new(),
        }
    }

    fn read(&mut self, path: PathBuf) -> Option<Arc<str>> {
        if let Some((_, text)) = self.files_read.iter().rfind(|(known, _)| *known == path) {
            return text.clone();
        }
        let text = self.data_files.read(&path);
        self.files_read.push((path, text.clone()));
        text
    }

    pub(crate) fn outcome(&self, node: NodeId) -> Option<&'a Outcome> {
        self.outcomes.get(node).map(|stored| &*stored.outcome)
    }

    /// For a node of this module.
    pub(crate) fn value_of(&self, node: NodeId) -> Value {
        self.value_in(node, self.index)
    }

    fn value_in(&self, node: NodeId, instance: usize) -> Value {
        self.outcome(node).and_then(|one| one.values.get(instance)).cloned().unwrap_or_default()
    }

    /// The instances of a call in this module, as objects of these outputs.
    pub(crate) fn called(&self, call: NodeId, outputs: &[NodeId]) -> Value {
        let group = self.outcome(call).and_then(|one| one.instances.groups.get(self.index));
        let Some(group) = group else { return Value::free() };
        group.gathered(self.graph.key(call), |instance| {
            let field =
                |&node| (self.graph.item(node).key.name.clone(), self.value_in(node, instance));
            Value::object(outputs.iter().map(field).collect())
        })
    }

    /// A module that was not analysed has values only where two versions are compared.
    fn unseen(&self, call: NodeId, contents: NodeId) -> Option<Value> {
        self.outcome(contents)?.values.first()?;
        let group = self.outcome(call)?.instances.groups.get(self.index)?;
        Some(group.gathered(self.graph.key(call), |instance| self.value_in(contents, instance)))
    }

    /// Just one output where the steps name it, since the rest may not be evaluated yet.
    fn module(&self, call: NodeId, steps: &[Step]) -> Option<Value> {
        let (graph, callee) = (self.graph, self.graph.callee(call)?);
        if graph.scope(callee).directory.is_err() {
            return self.unseen(call, graph.node(callee, 0));
        }
        let is_keyed = steps.first().is_some_and(|step| step.key().is_some());
        let name = steps.get(usize::from(is_keyed)).and_then(Step::attribute);
        match name.and_then(|name| output(graph, call, name)) {
            Some(output) if is_keyed == graph.item(call).repeats() => {
                Some(self.called(call, &[output]))
            }
            // Such a reference does not wait for the whole module, so we cannot read it either.
            Some(_) => None,
            None if name.is_some() && graph.engine == Engine::Tofu => None,
            None => Some(self.value_of(graph.end(callee)?)),
        }
    }
}

impl Names for ModuleInstance<'_> {
    fn resolve<'e>(&mut self, traversal: &'e Expr) -> Option<(Value, &'e [Step])> {
        if let ExprKind::Traversal(root, steps) = &traversal.kind
            && let ("path", [name, rest @ ..]) = (root.as_str(), &**steps)
        {
            let path = self.graph.path_named(self.scope, name.attribute()?)?;
            return Some((Value::text(path), rest));
        }
        if let Some(name) = self.deployment.workspace.as_ref().filter(|_| is_workspace(traversal)) {
            return Some((Value::text(name.clone()), &[]));
        }
        let (node, rest) = self.graph.named(self.scope, traversal)?;
        match self.graph.kind(node) {
            Kind::Call => Some((self.module(node, rest)?, rest)),
            _ => Some((self.value_of(node), rest)),
        }
    }

    fn files(&mut self, folder: &str, pattern: &str) -> Option<Vec<String>> {
        super::fileset::matching(folder, pattern, &mut |path| self.file(path))
    }

    fn note_unknown_file(&mut self) {
        self.files_read.push((PathBuf::new(), None));
    }

    fn has_other_files(&self) -> bool {
        self.has_other_files
    }

    fn file(&mut self, path: &str) -> Option<Arc<str>> {
        let own = self.graph.on_disk(path);
        let copies = self.graph.unit().into_iter().flat_map(|unit| unit.copies.iter().rev());
        let mut paths = Vec::from_iter([own].into_iter().chain(copies.map(|it| it.join(path))));
        paths.dedup();
        // In a working copy a unit's own file wins, but its own folder holds little to list.
        if path.ends_with(LISTING) {
            paths.reverse();
        }
        paths.into_iter().find_map(|path| self.read(path))
    }
}
