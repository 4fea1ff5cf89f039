//! The order in which deployments are applied: each after those whose outputs it reads.

use std::sync::Arc;

use hcl_deps_syntax::Name;
use rustc_hash::FxHashMap;

use super::{Directory, StateAddress};

/// Roots in stages, each of which reads only the states of earlier ones. A stage keeps the given
/// order. A state that several roots may keep orders nothing, and those of a cycle come last.
pub fn in_dependency_order<'a>(roots: &[&'a Arc<Directory>]) -> Vec<Vec<&'a Arc<Directory>>> {
    let mut keepers = FxHashMap::<_, Vec<_>>::default();
    for (index, root) in roots.iter().enumerate() {
        for state in root.deployments().iter().filter_map(|it| it.state.as_ref()) {
            keepers.entry(&state.key).or_default().push((index, &state.places));
        }
    }
    let producer = |read: &StateAddress| {
        let agree = |(a, b): (&Option<Name>, &Option<Name>)| a.is_none() || b.is_none() || a == b;
        let mut all = keepers
            .get(&read.key)?
            .iter()
            .filter(|(_, places)| places.iter().zip(&read.places).all(agree));
        let &(first, _) = all.next()?;
        all.all(|&(other, _)| other == first).then_some(first)
    };
    let (mut waiting, mut readers) = (vec![0; roots.len()], vec![Vec::new(); roots.len()]);
    for (index, root) in roots.iter().enumerate() {
        let reads = root.deployments().iter().flat_map(|it| &*it.reads);
        for producer in reads.filter_map(producer).filter(|&it| it != index) {
            waiting[index] += 1;
            readers[producer].push(index);
        }
    }
    let mut stages = vec![Vec::from_iter((0..roots.len()).filter(|&it| waiting[it] == 0))];
    while let Some(stage) = stages.last().filter(|stage| !stage.is_empty()) {
        let mut next =
            Vec::from_iter(stage.iter().flat_map(|&it| &readers[it]).copied().filter(|&it| {
                waiting[it] -= 1;
                waiting[it] == 0
            }));
        next.sort_unstable();
        stages.push(next);
    }
    stages.push((0..roots.len()).filter(|&it| waiting[it] > 0).collect());
    stages.iter().map(|stage| stage.iter().map(|&it| roots[it]).collect()).collect()
}
