//! What it costs to replace or destroy an object.

use hcl_deps_config::Engine;
use hcl_deps_config::model::{Kind, Role};
use hcl_deps_eval::Value;
use hcl_deps_knowledge::{Harm, lists};

use crate::graph::{Edge, Graph, NodeId};

pub fn harm_of_type(graph: &Graph, type_name: &str) -> Harm {
    let configured = graph.root.setup.rules.harm.get(type_name).copied();
    configured.unwrap_or_else(|| Harm::of_type(type_name))
}

/// `arguments` are those that the object was applied with, where they are known.
pub fn harm_of_losing(graph: &Graph, node: NodeId, arguments: Option<&Value>) -> Harm {
    let (item, type_name) = (graph.item(node), graph.type_name(node).as_str());
    let is_set = |name: &str| {
        let value = arguments.and_then(|all| all.field(name));
        value.is_some_and(|it| it.is_null() == Some(false) && it.is_empty() != Some(true))
    };
    let mut mirrors = lists::MIRRORS.iter().filter_map(|it| it.split_once('.'));
    let runs_on_creation = item.creation_provisioners().count();
    let is_trigger = |edge: &Edge| {
        graph.reference(edge.node, edge.via).is_some_and(|it| it.role == Role::ReplaceTrigger)
    };
    let harm = match type_name {
        _ if graph.kind(node) != Kind::Resource => Harm::Disruption,
        _ if graph.root.setup.rules.harm.contains_key(type_name) => harm_of_type(graph, type_name),
        // A script that runs on destruction may tear down anything.
        "null_resource" | "terraform_data"
            if item.body().blocks_of("provisioner").count() > runs_on_creation =>
        {
            Harm::Disruption
        }
        "null_resource" => Harm::Routine,
        // One that runs nothing and triggers nothing stands for something that we cannot see.
        "terraform_data"
            if runs_on_creation > 0 || graph.dependents(node).iter().any(is_trigger) =>
        {
            Harm::Routine
        }
        _ if mirrors.any(|(own, name)| own == type_name && is_set(name)) => Harm::Disruption,
        _ => Harm::of_type(type_name),
    };
    // OpenTofu leaves such an object in place beside the new one.
    let is_kept = item.outlives_its_instance() && graph.engine == Engine::Tofu;
    if is_kept { harm.max(Harm::Disruption) } else { harm }
}
