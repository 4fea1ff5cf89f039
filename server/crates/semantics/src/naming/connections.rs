//! Finds the providers that cannot connect until a resource exists.
//!
//! ```hcl
//! provider "kubernetes" { host = aws_eks_cluster.main.endpoint }
//! ```

use hcl_deps_config::Severity;
use hcl_deps_config::model::{Kind, arguments};
use hcl_deps_knowledge::Basis;
use hcl_deps_knowledge::type_names::is_connection;
use hcl_deps_syntax::{Anchor, Name};

use crate::Semantics;
use crate::evidence::{Term, Terms};
use crate::flow::Origin;
use crate::graph::{Graph, NodeId};

/// An argument that tells a provider where to connect, and is unknown until a resource exists.
pub struct UnknownConnection {
    pub provider: NodeId,
    pub argument: Name,
    pub at: Anchor,
    pub resource: NodeId,
    /// A guess where no table has the resource's type, and the attribute is only likely to be computed.
    pub basis: Basis,
}

impl UnknownConnection {
    pub fn note(&self, graph: &Graph) -> String {
        let (provider, resource) = (graph.address(self.provider), graph.address(self.resource));
        let is = if self.basis.is_measured() { "is" } else { "seems to be" };
        format!("{} of {provider} {is} unknown until {resource} exists", self.argument)
    }

    pub fn severity(&self) -> Severity {
        if self.basis.is_measured() { Severity::Warning } else { Severity::Info }
    }
}

/// That of the provider of a resource or data source.
pub fn connection_unknown_at_first(
    semantics: &Semantics,
    terms: &Terms,
    block: NodeId,
) -> Option<UnknownConnection> {
    let graph = &semantics.graph;
    let provider = graph.provider_block(block)?;
    let Some((argument, input)) = semantics.flow.unknown_connection(provider) else {
        return semantics.flow.reaches_managed(provider).then(|| unmeasured(terms, provider))?;
    };
    let resource = match input.origin {
        Some(Origin::Creation(resource)) => resource,
        _ => graph.declared(semantics.triggers(input.read?).next()?),
    };
    let (argument, at) = (argument.clone(), input.at);
    Some(UnknownConnection { provider, argument, at, resource, basis: Basis::Measured })
}

fn unmeasured(terms: &Terms, provider: NodeId) -> Option<UnknownConnection> {
    let graph = terms.graph;
    terms.note(provider);
    let all = arguments::argument(graph.item(provider), "").into_iter();
    all.filter(|it| is_connection(&it.path)).find_map(|written| {
        let mut source = None;
        terms.of(provider, written.value).walk(&mut |part| {
            if let Term::Attribute(block, name, _) = part
                && graph.kind(*block) == Kind::Resource
                && graph.type_facts(*block).attribute(name).is_none()
            {
                source = Some(*block);
            }
        });
        let (argument, at, basis) = (written.path.into(), written.at, Basis::NotMeasured);
        Some(UnknownConnection { provider, argument, at, resource: source?, basis })
    })
}
