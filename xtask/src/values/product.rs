//! What hcl-deps says of each case, from the folder that the engine has planned.

use std::path::Path;

use anyhow::Context;
use hcl_deps_config::Engine;
use hcl_deps_eval::Value;

use super::planner::output_name;
use crate::differential::load;

pub fn values(directory: &Path, engine: Engine, count: usize) -> anyhow::Result<Vec<Value>> {
    let analysis = load(directory, engine);
    let root = analysis.roots.iter().next().context("the folder holds no root module")?;
    let value = |index| {
        let address = format!("output.{}", output_name(index));
        let node = root.graph.at_address(&address).into_iter().next();
        let value = node.and_then(|node| root.evaluation.values(node).first());
        value.cloned().with_context(|| format!("{address} has no value"))
    };
    (0..count).map(value).collect()
}
