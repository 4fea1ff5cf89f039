//! Finds the providers that cannot connect until a resource exists.
//!
//! ```hcl
//! provider "kubernetes" { host = aws_eks_cluster.main.endpoint }
//! ```

use hcl_deps_config::Severity;
use hcl_deps_config::model::{Kind, arguments};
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
    /// Otherwise no table has the resource's type, and the attribute is only likely to be computed.
    pub is_measured: bool,
}

impl UnknownConnection {
    pub fn note(&self, graph: &Graph) -> String {
        let (provider, resource) = (graph.address(self.provider), graph.address(self.resource));
        let is = if self.is_measured { "is" } else { "seems to be" };
        format!("{} of {provider} {is} unknown until {resource} exists", self.argument)
    }

    pub fn severity(&self) -> Severity {
        if self.is_measured { Severity::Warning } else { Severity::Info }
    }

    /// For the end of a message.
    pub fn caveat(&self) -> &'static str {
        if self.is_measured { "" } else { " (not measured)" }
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
        return semantics
            .flow
            .reaches_managed(provider)
            .then(|| unmeasured(semantics, terms, provider))?;
    };
    let resource = match input.origin {
        Some(Origin::Creation(resource)) => resource,
        _ => graph.declared(
            semantics.waits.of(graph, input.read?).find_map(|it| semantics.flow.trigger(it))?,
        ),
    };
    Some(UnknownConnection {
        provider,
        argument: argument.clone(),
        at: input.at,
        resource,
        is_measured: true,
    })
}

fn unmeasured(semantics: &Semantics, terms: &Terms, provider: NodeId) -> Option<UnknownConnection> {
    let graph = &semantics.graph;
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
        let (argument, at) = (written.path.into(), written.at);
        Some(UnknownConnection { provider, argument, at, resource: source?, is_measured: false })
    })
}
