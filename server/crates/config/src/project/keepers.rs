//! Finds the deployment whose state a data source reads.
//!
//! The key must be known and equal. The other parts of an address only rule a root out. With no root
//! or with several, nothing is claimed.

use std::path::Path;
use std::sync::Arc;

use hcl_deps_syntax::Name;
use rustc_hash::FxHashMap;

use super::state_address::{DEFAULT_WORKSPACE, TFE_OUTPUTS};
use super::{Deployment, Directory, StateAddress};
use crate::model::DEPENDENCY;

#[derive(Debug, Default)]
pub struct Keepers {
    roots: Vec<(Arc<Directory>, StateAddress)>,
    by_key: FxHashMap<Name, Vec<usize>>,
    /// By the name of the folder, with hyphens for underscores.
    by_name: FxHashMap<String, Vec<usize>>,
    units: FxHashMap<Arc<Path>, usize>,
}

#[derive(Clone, Debug)]
pub struct Producer {
    pub root: Arc<Directory>,
    /// An index into the root's deployments; `None` where it may be any of them.
    pub deployment: Option<usize>,
    /// The root or the deployment was chosen by its name.
    pub is_guess: bool,
    /// Of the root alone.
    pub is_root_sure: bool,
}

impl Keepers {
    pub fn new<'a>(roots: impl IntoIterator<Item = &'a Arc<Directory>>) -> Self {
        let mut keepers = Self::default();
        for (index, root) in roots.into_iter().enumerate() {
            let (state, name) = (root.state(), root.path.file_name().unwrap_or_default());
            state
                .key
                .iter()
                .for_each(|key| keepers.by_key.entry(key.clone()).or_default().push(index));
            keepers
                .by_name
                .entry(name.to_string_lossy().replace('_', "-"))
                .or_default()
                .push(index);
            keepers.units.extend(root.setup.unit.is_some().then(|| (root.path.clone(), index)));
            keepers.roots.push((root.clone(), state));
        }
        keepers
    }

    pub fn producer(&self, read: &StateAddress, reader: &Deployment) -> Option<Producer> {
        let is_root_sure = read.backend.as_deref() != Some(TFE_OUTPUTS);
        let found = match is_root_sure {
            _ if read.backend.as_deref() == Some(DEPENDENCY) => {
                vec![(*self.units.get(Path::new(read.key.as_ref()?))?, StateAddress::default())]
            }
            true => Vec::from_iter(read.spellings().into_iter().flat_map(|it| self.at(it))),
            false => Vec::from_iter(
                self.named(read.key.as_ref()?).into_iter().map(|it| (it, read.clone())),
            ),
        };
        // A key that is spelt just as a root has it is not also that of another root's workspace.
        let ((first, read), others) = found.split_first()?;
        others.iter().all(|(other, spelling)| other == first || spelling != read).then_some(())?;
        let root = self.roots[*first].0.clone();
        let (deployment, is_sure) = deployment_of(root.deployments(), read, reader).unzip();
        Some(Producer {
            root,
            deployment,
            is_guess: !is_root_sure || is_sure != Some(true),
            is_root_sure,
        })
    }

    fn at(&self, read: StateAddress) -> Vec<(usize, StateAddress)> {
        let alike = read.key.as_ref().and_then(|key| self.by_key.get(key)).into_iter().flatten();
        let exact = StateAddress { key: None, ..read.clone() };
        alike
            .filter(|&&it| exact.may_be_kept_at(&self.roots[it].1))
            .map(|&it| (it, read.clone()))
            .collect()
    }

    /// The roots that a workspace of this name may belong to: by their `cloud` block, or else by the
    /// longest run of words in it that is a folder's name.
    fn named(&self, workspace: &str) -> Vec<usize> {
        let is_remote = |&it: &usize| self.roots[it].1.backend.as_deref() == Some("remote");
        let exact = Vec::from_iter(
            self.by_key.get(workspace).into_iter().flatten().copied().filter(is_remote),
        );
        if !exact.is_empty() {
            return exact;
        }
        let words = Vec::from_iter(workspace.split(['-', '_']));
        let runs = (1..=words.len()).rev().flat_map(|length| words.windows(length));
        let may_be_remote = |&it: &usize| match self.roots[it].1.backend.as_deref() {
            Some("remote") => self.roots[it].1.key.is_none(),
            other => other == Some("local"),
        };
        let roots = runs.filter_map(|run| self.by_name.get(&run.join("-")));
        let mut roots = roots.map(|all| Vec::from_iter(all.iter().copied().filter(may_be_remote)));
        roots.find(|all| !all.is_empty()).unwrap_or_default()
    }
}

/// With whether that is sure.
fn deployment_of(
    all: &[Deployment],
    read: &StateAddress,
    reader: &Deployment,
) -> Option<(usize, bool)> {
    let named = |name: &str| all.iter().position(|it| it.environment.as_deref() == Some(name));
    if let Some(own) = read.workspace.as_deref().and_then(named) {
        return Some((own, true));
    }
    let is_other = read.workspace.as_ref().is_some_and(|name| name != DEFAULT_WORKSPACE);
    if let [only] = all {
        return Some((0, !is_other || only.environment.is_none()));
    }
    // Teams that keep a bucket for each environment mostly put its name in.
    let parts = read.places.iter().chain([&read.key, &read.workspace]).flatten();
    let mut words = parts.flat_map(|part| part.split(|c: char| !c.is_alphanumeric()));
    let own = || named(reader.environment.as_deref().filter(|_| !is_other)?);
    words
        .find_map(|word| named(word).filter(|_| word != DEFAULT_WORKSPACE))
        .or_else(own)
        .map(|it| (it, false))
}
