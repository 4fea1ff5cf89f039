//! Gives a deployment the outputs that it reads: as they are stored, and as they will be once its
//! producers are applied.

use std::path::Path;

use hcl_deps_config::project::{Deployment, Producer, StateAddress, Upstream};
use hcl_deps_eval::Value;
use hcl_deps_semantics::graph::Graph;
use hcl_deps_semantics::links::{Link, Links};
use hcl_deps_semantics::states::output_reads;

use super::applied::{Variant, module_at};
use super::origin::Import;
use super::outputs::{Export, stored_outputs, with_exports};
use super::{Comparison, Outcomes};
use crate::report::{BlindSpot, Forecast, Spot, StateChange};

/// What one root knows of those before it.
#[derive(Clone, Copy)]
pub(super) struct Producers<'a> {
    pub comparison: &'a Comparison<'a>,
    pub outcomes: &'a Outcomes,
}

impl Producers<'_> {
    fn exports(&self, producer: &Producer, reader: &Path, variant: Variant) -> &[Export] {
        let index = self.comparison.links.supplier(producer, reader);
        let own = self.outcomes.get(&producer.root.path).zip(index);
        own.map_or(&[], |(outcome, index)| outcome.exports_of(index, variant))
    }

    /// The changed outputs among those that a present deployment can read.
    pub fn imports(&self, root: &Path, index: usize) -> Vec<Import> {
        let mut imports = Vec::new();
        for link in self.comparison.links.of(root, index) {
            let exports = link
                .producers
                .iter()
                .flatten()
                .flat_map(|it| self.exports(it, root, Variant::Defaults));
            imports.extend(exports.map(|it| Import {
                reader: link.read.key,
                output: it.output.clone(),
                chain: it.chain.clone(),
            }));
        }
        imports
    }

    /// For both versions of a deployment, each by its root and index.
    pub fn upstreams(
        &self,
        before: Option<(&Path, usize)>,
        (root, index): (&Path, usize),
        variant: Variant,
    ) -> [Upstream; 2] {
        let (applied, links) = (self.comparison.applied.links(), &self.comparison.links);
        let present = |producer: &Producer| {
            let now = &producer.root.deployments()[links.supplier(producer, root)?];
            (!producer.root.own_module().is_partial()).then_some(())?;
            let exports = self.exports(producer, root, variant);
            let earlier = module_at(
                self.comparison.applied.project(),
                self.comparison.earlier_path(&now.module),
            );
            let index = earlier.and_then(|it| {
                it.deployments().iter().position(|it| it.environment == now.environment)
            });
            let stored = earlier
                .zip(index)
                .and_then(|(root, index)| self.stored(&root.path, index, variant));
            (stored.is_some() || !exports.is_empty()).then(|| with_exports(stored, exports))
        };
        let news = links.of(root, index);
        let mut new = bound(news, variant, &present);
        let Some((old_root, old_index)) = before else { return [Upstream::default(), new] };
        let (olds, mut old) =
            (applied.of(old_root, old_index), self.applied(old_root, old_index, variant));
        // A state is the same whether or not a root that keeps it is in view.
        for (link, (_, values)) in news.iter().zip(&mut new.0) {
            let Some(same) = olds.iter().position(|it| {
                (it.read.key, &it.read.addresses) == (link.read.key, &link.read.addresses)
            }) else {
                continue;
            };
            for (old, new) in
                old.0[same].1.iter_mut().zip(values).filter(|it| it.0.is_none() || it.1.is_none())
            {
                *old = old.take().or(new.take());
                *new = old.clone();
            }
        }
        [old, new]
    }

    fn applied(&self, root: &Path, index: usize, variant: Variant) -> Upstream {
        let links = self.comparison.applied.links();
        bound(links.of(root, index), variant, &|it| {
            self.stored(&it.root.path, links.supplier(it, root)?, variant)
        })
    }

    /// The outputs of an applied deployment. `None` if some of them may be in what cannot be read.
    fn stored(&self, path: &Path, index: usize, variant: Variant) -> Option<Value> {
        let variant = variant.min(Variant::Defaults);
        self.comparison.remembered((path.into(), index, variant), || {
            let root =
                self.comparison.applied.root(path, module_at(self.comparison.now, path), true)?;
            root.graph.root.module.is_whole().then_some(())?;
            let deployment = Deployment {
                upstream: self.applied(path, index, variant),
                ..variant.of(&root.graph.deployments[index])
            };
            Some(stored_outputs(&root.state(variant, deployment)))
        })
    }
}

fn bound(
    links: &[Link],
    variant: Variant,
    outputs: &dyn Fn(&Producer) -> Option<Value>,
) -> Upstream {
    let of_link = |link: &Link| {
        let counts =
            |it: &&Producer| variant != Variant::Sure || !(it.is_guess || link.read.is_guess);
        (link.read.key, link.targets().map(|(_, it)| outputs(it.filter(counts)?)).collect())
    };
    Upstream(links.iter().map(of_link).collect())
}

/// For reads that no deployment could be tied to: the changed outputs of that name in any root that
/// may keep the state. `changed` has each root with such outputs.
pub(super) fn untied_reads(
    links: &Links,
    root: &Path,
    graph: impl FnOnce() -> Graph,
    changed: &[ChangedRoot],
) -> Vec<BlindSpot> {
    let mut suspects = Vec::new();
    for link in links.all_of(root) {
        for (address, producer) in
            link.targets().filter(|it| it.1.is_none_or(|it| links.supplier(it, root).is_none()))
        {
            let may_keep = |it: &&ChangedRoot| match producer {
                Some(producer) => producer.root.path == it.forecast.root,
                None => *it.forecast.root != *root && address.may_be_kept_at(&it.state),
            };
            suspects.extend(changed.iter().filter(may_keep).map(|it| (link.read.key, it.forecast)));
        }
    }
    if suspects.is_empty() {
        return Vec::new();
    }
    let (graph, mut spots) = (graph(), Vec::<BlindSpot>::new());
    for read in output_reads(&graph) {
        let is_read = |it: &&StateChange| {
            read.output
                .as_ref()
                .is_none_or(|name| it.address.block().is_some_and(|it| it.name == *name))
        };
        let mut own = suspects.iter().filter(|it| it.0 == graph.key(read.reader));
        let Some((keeper, output)) =
            own.find_map(|(_, it)| Some((&it.root, it.outputs.iter().find(is_read)?)))
        else {
            continue;
        };
        let message = format!(
            "{} may read the state of {}, whose {} changes, and what that does is not seen",
            graph.address(read.reader),
            keeper.file_name().unwrap_or_default().to_string_lossy(),
            output.address
        );
        if spots.iter().all(|it| it.message != message) {
            spots.push(BlindSpot::new(Spot::Now(read.at), message));
        }
    }
    spots
}

pub(super) struct ChangedRoot<'a> {
    pub forecast: &'a Forecast,
    pub state: StateAddress,
}
