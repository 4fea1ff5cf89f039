//! Nobody deploys a folder. They deploy a module with one set of inputs into one state:
//!
//! ```sh
//! terraform -chdir=live/app apply -var-file=prod.tfvars
//! ```
//!
//! This is the only place that turns what the workspace has found into deployments. Nothing after it
//! asks where one came from.

use std::path::Path;
use std::sync::Arc;

use super::state_address::StateAddress;
use super::{Environment, Given, Setup, VariableSource};
use crate::Engine;
use crate::model::Module;

#[derive(Clone, Debug, PartialEq)]
pub struct Deployment {
    /// The directory of its root module.
    pub module: Arc<Path>,
    /// As the settings call it.
    pub environment: Option<String>,
    /// Lowest precedence first. Each knows the place of its values.
    pub inputs: Vec<Arc<VariableSource>>,
    /// A variable that no input sets takes its default. Otherwise it may be set in a way that we
    /// do not see, and stays free.
    pub takes_defaults: bool,
    pub engine: Engine,
    /// `None` where the files do not tell.
    pub state: Option<StateAddress>,
    /// The states whose outputs it reads.
    pub reads: Arc<[StateAddress]>,
}

impl Deployment {
    /// Those of a root, of which there is at least one. They have the same engine, and so one graph.
    pub(super) fn all_of(root: &Arc<Path>, setup: &Setup, module: &Module) -> Arc<[Self]> {
        let (engine, environments) = (setup.engine, &setup.environments);
        let state = StateAddress::of_module(root, module);
        let reads = module.items.iter().filter_map(|it| StateAddress::read_by(root, it));
        let reads: Arc<[_]> = reads.collect();
        let unnamed = environments.is_empty().then(Environment::default);
        let deployment = |environment: &Environment| Self {
            module: root.clone(),
            environment: environment.name.clone(),
            inputs: environment.sources.clone(),
            takes_defaults: environment.is_complete,
            engine,
            state: state.clone(),
            reads: reads.clone(),
        };
        environments.iter().chain(&unnamed).map(deployment).collect()
    }

    /// What the input of the highest precedence says about a variable.
    pub fn given(&self, variable: &str) -> Option<(&VariableSource, Given<'_>)> {
        self.inputs.iter().rev().find_map(|source| Some((&**source, source.given(variable)?)))
    }

    /// Whether all its variables are free, so that it stands for any way to run the module.
    pub fn is_free(&self) -> bool {
        self.inputs.is_empty() && !self.takes_defaults
    }

    pub fn freed(&self) -> Self {
        Self { environment: None, inputs: Vec::new(), takes_defaults: false, ..self.clone() }
    }

    pub fn has_inputs_of(&self, other: &Self) -> bool {
        (&self.inputs, self.takes_defaults) == (&other.inputs, other.takes_defaults)
    }
}
