//! Which states a root reads, and which of their outputs.
//!
//! ```hcl
//! data "terraform_remote_state" "net" { config = { key = "${var.stage}/net" } } # by the deployment's values
//! locals { net = data.terraform_remote_state.net.outputs }
//! vpc_id = local.net.vpc_id                                                    # reads `vpc_id`
//! ```

use hcl_deps_config::model::{Body, Expr, Kind, Step};
use hcl_deps_config::project::{DataFiles, Deployment, StateAddress};
use hcl_deps_eval::{Evaluator, NodeKey, Shape, Value};
use hcl_deps_syntax::{Anchor, BinaryOperator, ExprKind, Name};

use crate::evaluation::{ModuleInstance, NodeEvaluation, Outcome, Outcomes};
use crate::graph::{Graph, NodeId};
use crate::waits::Waits;

/// A data source that reads a state, in one deployment.
#[derive(Clone, Debug, PartialEq)]
pub struct StateRead {
    pub key: NodeKey,
    /// For each of its instances.
    pub addresses: Vec<StateAddress>,
    /// The workspace was taken to have the name of the environment.
    pub is_guess: bool,
}

/// An expression that takes outputs from such a data source.
#[derive(Clone, Debug)]
pub struct OutputRead {
    pub reader: NodeId,
    /// In whose block the expression stands.
    pub node: NodeId,
    pub at: Anchor,
    /// `None` where it may take any.
    pub output: Option<Name>,
    /// It fails without that output, wherever its block has instances. In `try`, in an arm of a
    /// conditional or in a loop it need not.
    pub is_strict: bool,
}

fn readers(graph: &Graph) -> Vec<NodeId> {
    graph.nodes_of(Kind::Data).filter(|&node| graph.item(node).reads_state()).collect()
}

/// For each deployment of the graph, as in a plan without further flags.
pub fn state_reads(graph: &Graph, data_files: &dyn DataFiles) -> Vec<Vec<StateRead>> {
    let readers = readers(graph);
    let needed = with_ancestors(graph, &readers);
    let reads_workspace = needed.iter().any(|&node| graph.item(node).reads_workspace);
    let of_deployment = |deployment: &Deployment| {
        let mut deployment = deployment.with_defaults();
        let is_guess =
            reads_workspace && deployment.workspace.is_none() && deployment.environment.is_some();
        if is_guess {
            deployment.workspace = deployment.environment.as_deref().map(Name::from);
        }
        let outcomes = evaluate(graph, &deployment, data_files, &needed);
        let read = |&node: &NodeId| {
            let values = outcomes.get(node).into_iter().flat_map(|it| &it.outcome.values);
            let address =
                |it: Value| StateAddress::read_by(&graph.root.path, graph.type_name(node), &it);
            StateRead {
                key: graph.key(node),
                addresses: values.flat_map(arguments).map(address).collect(),
                is_guess,
            }
        };
        readers.iter().map(read).collect()
    };
    graph.deployments.iter().take_while(|_| !readers.is_empty()).map(of_deployment).collect()
}

/// The values of an expression in the module of a block, wherever a plan without further flags may give
/// that block an instance.
pub fn values_beside(
    graph: &Graph,
    block: NodeId,
    expr: &Expr,
    files: &dyn DataFiles,
) -> Vec<Value> {
    let (needed, mut values) = (with_ancestors(graph, &[block]), Vec::new());
    for deployment in graph.deployments.iter().map(Deployment::with_defaults) {
        let outcomes = evaluate(graph, &deployment, files, &needed);
        let groups = outcomes.get(block).into_iter().flat_map(|it| &it.outcome.instances.groups);
        for (index, _) in groups.enumerate().filter(|(_, it)| !it.members.is_empty()) {
            let first = ModuleInstance::of(graph, block, &outcomes, &deployment, files);
            values.push(Evaluator::new(ModuleInstance { index, ..first }).evaluate(expr));
        }
    }
    values
}

/// Those of each instance in the value of a block.
fn arguments(value: &Value) -> Vec<Value> {
    let of_shape = |shape: &Shape| match shape {
        Shape::Instance(instance) => vec![instance.arguments().clone()],
        Shape::Collection(all) => all.parts().flat_map(arguments).collect(),
        _ => Vec::new(),
    };
    value.shape.alternatives().iter().flat_map(of_shape).collect()
}

/// In dependency order.
fn with_ancestors(graph: &Graph, nodes: &[NodeId]) -> Vec<NodeId> {
    let needed = graph.with_ancestors(nodes.iter().copied());
    graph.dependency_order().iter().copied().filter(|it| needed[it.index()]).collect()
}

fn evaluate(
    graph: &Graph,
    deployment: &Deployment,
    files: &dyn DataFiles,
    nodes: &[NodeId],
) -> Outcomes {
    let (mut outcomes, waits) = (Outcomes::new(graph.node_count()), &Waits::default());
    for &node in nodes {
        let evaluator =
            Evaluator::new(ModuleInstance::of(graph, node, &outcomes, deployment, files));
        let outcome = Outcome::default();
        let outcome = NodeEvaluation { graph, waits, deployment, node, evaluator, outcome }.run();
        outcomes.set(node, outcome);
    }
    outcomes
}

impl OutputRead {
    /// Whether no instance of its reader has the output. Those of a call may not be evaluated yet.
    pub fn is_missing_from(&self, reader: Option<&Outcome>) -> bool {
        let values = reader.into_iter().flat_map(|it| &it.values);
        let lacks = |it: Value| {
            it.field("outputs")
                .zip(self.output.as_ref())
                .is_some_and(|(all, name)| all.attribute(name).is_error())
        };
        let mut instances = values.flat_map(arguments).peekable();
        instances.peek().is_some() && instances.all(lacks)
    }

    /// Whether a plan of the deployment may evaluate it, and has no default for its output.
    pub fn needs_output(
        &self,
        graph: &Graph,
        deployment: &Deployment,
        files: &dyn DataFiles,
    ) -> bool {
        // A call does not depend on what its inputs read.
        let asked = Vec::from_iter(graph.with_calls(self.node).chain([self.reader]));
        let (deployment, nodes) = (deployment.with_defaults(), with_ancestors(graph, &asked));
        let outcomes = evaluate(graph, &deployment, files, &nodes);
        let outcome = |node| outcomes.get(node).map(|it| &it.outcome);
        let is_switch =
            graph.item(self.node).switch().is_some_and(|it| it.value.any(&|e| e.at == self.at));
        let blocks = graph.with_calls(self.node).skip(usize::from(is_switch));
        let lacks_default = |arguments: Value| {
            let name = self.output.as_deref().unwrap_or_default();
            // A mock that stands in for an output for good hides the fault, and does not mend it.
            graph.item(self.reader).key.is_of_terragrunt()
                || arguments.attribute("defaults").attribute(name).is_error()
        };
        let exists = |block| outcome(block).is_some_and(|it| !it.instances.all.is_empty());
        blocks.filter(|&it| graph.head(it).repeats).all(exists)
            && outcome(self.reader)
                .is_some_and(|it| it.values.iter().flat_map(arguments).all(lacks_default))
    }
}

pub fn output_reads(graph: &Graph) -> Vec<OutputRead> {
    let mut found = Vec::new();
    for reader in readers(graph) {
        // The data source, and then each local that is another name for its outputs.
        let (mut holders, mut next) = (vec![reader], 0);
        while let Some(&holder) = holders.get(next) {
            next += 1;
            let mut users = Vec::from_iter(
                graph
                    .hops_to(holder)
                    .filter(|&it| !graph.is_depends_on(it))
                    .map(|it| graph.writer(it)),
            );
            users.sort();
            users.dedup();
            for node in users {
                let item = graph.item(node);
                visit_traversals(item.body(), true, &mut |expr, is_strict| {
                    let Some((_, steps)) =
                        graph.named(graph.scope_of(node), expr).filter(|it| it.0 == holder)
                    else {
                        return;
                    };
                    let repeats = graph.item(reader).repeats();
                    let is_other_attribute = steps.get(usize::from(repeats)).is_some_and(|it| {
                        it.attribute().is_some_and(|name| {
                            !graph.item(reader).output_attributes().contains(&name.as_str())
                        })
                    });
                    let steps = if holder == reader {
                        within_outputs(graph, reader, steps)
                    } else {
                        Some(steps)
                    };
                    let is_alias = steps.is_some_and(<[_]>::is_empty)
                        && item.definition().is_some_and(|it| it.value.at == expr.at);
                    if steps.is_none() && is_other_attribute {
                        return;
                    }
                    if !is_alias {
                        let output = steps.and_then(<[_]>::first).and_then(Step::name).cloned();
                        found.push(OutputRead { reader, node, at: expr.at, output, is_strict });
                    } else if !holders.contains(&node) {
                        holders.push(node);
                    }
                });
            }
        }
    }
    found
}

/// The steps after `outputs`, of those that follow the data source's address.
fn within_outputs<'a>(graph: &Graph, reader: NodeId, steps: &'a [Step]) -> Option<&'a [Step]> {
    let item = graph.item(reader);
    let (key, steps) = steps.split_at_checked(usize::from(item.repeats()))?;
    let (attribute, rest) = steps.split_first().filter(|_| !key.iter().any(Step::is_splat))?;
    item.output_attributes().contains(&attribute.attribute()?.as_str()).then_some(rest)
}

fn visit_traversals(body: &Body, is_strict: bool, visit: &mut impl FnMut(&Expr, bool)) {
    fn within(expr: &Expr, is_strict: bool, visit: &mut impl FnMut(&Expr, bool)) {
        let sure_part = match &expr.kind {
            ExprKind::Call(call) if matches!(&*call.name, "try" | "can") => Some(None),
            ExprKind::Conditional(parts) => Some(Some(parts[0].at)),
            ExprKind::For(each) => Some(Some(each.collection.at)),
            // The engines skip the right side of `&&` and `||` if the left decides.
            ExprKind::Binary(BinaryOperator::And | BinaryOperator::Or, both) => {
                Some(Some(both[0].at))
            }
            _ => None,
        };
        visit(expr, is_strict);
        expr.for_each_child(&mut |it| {
            within(it, is_strict && sure_part.is_none_or(|at| at == Some(it.at)), visit)
        });
    }
    body.attributes.iter().for_each(|it| within(&it.value, is_strict, visit));
    for block in &body.blocks {
        let may_be_skipped =
            matches!(&*block.kind, "content" | "provisioner" | "connection" | "assert");
        visit_traversals(&block.body, is_strict && !may_be_skipped, visit);
    }
}
