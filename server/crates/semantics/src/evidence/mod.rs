//! Works out which managed resource a data source finds.
//!
//! ```hcl
//! resource "aws_s3_bucket" "logs" { bucket = "${var.prefix}-logs" }
//! data "aws_s3_bucket" "logs" { bucket = local.name } # name = format("%s-logs", var.prefix)
//! ```
//!
//! Evaluation cannot match these two, since `var.prefix` is free. So both arguments are rewritten
//! as terms over the module's inputs, and equal terms are equal for every caller.

mod identity;
mod keys;
mod matching;
mod pairing;
mod reads;
mod sensitivity;
mod substitution;
mod symbolic_names;
mod term;
mod terms;

use hcl_deps_config::model::Expr;

use crate::graph::{Graph, NodeId, ScopeId};
pub use identity::{Lookup, Match, normal_path, same_provider, tested_by_filter};
pub use keys::follows;
pub use matching::{MatchingResources, matching_resources};
pub use pairing::{Pick, Source};
pub(crate) use reads::Memo;
pub use reads::{Edits, Reads};
pub use sensitivity::may_be_sensitive;
pub use substitution::{Substitution, Use, reads_sensitive_argument};
pub use symbolic_names::{SymbolicName, SymbolicNames};
pub use term::{Likeness, Term, Unifier};
pub use terms::Terms;

/// The calls from `base` down to a node, then the node. `None` if it is not within `base`.
pub fn path_from(graph: &Graph, base: ScopeId, node: NodeId) -> Option<Vec<NodeId>> {
    let mut path: Vec<NodeId> = graph.with_calls(node).collect();
    path.truncate(path.iter().position(|&step| graph.scope_of(step) == base)? + 1);
    path.reverse();
    Some(path)
}

/// The same text for every way to write an expression.
pub fn compact(expr: &Expr) -> String {
    expr.to_string().replace(".*", "[*]")
}

pub(crate) fn has_provisioner(graph: &Graph, node: NodeId) -> bool {
    graph.item(node).body().blocks_of("provisioner").next().is_some()
}
