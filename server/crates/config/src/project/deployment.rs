//! Nobody deploys a folder. They deploy a module with one set of inputs into one state:
//!
//! ```sh
//! terraform -chdir=live/app apply -var-file=prod.tfvars
//! ```
//!
//! This is the only place that turns what the workspace has found into deployments. Nothing after it
//! asks where one came from.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use hcl_deps_eval::{NodeKey, Value};
use hcl_deps_syntax::Name;

use super::state_address::DEFAULT_WORKSPACE;
use super::workspaces::indexed_workspaces;
use super::{Environment, Given, Setup, VariableSource};
use crate::Engine;
use crate::model::Module;

#[derive(Clone, Debug, PartialEq)]
pub struct Deployment {
    /// The directory of its root module.
    pub module: Arc<Path>,
    pub environment: Option<String>,
    /// For one that nobody has named: why we take it to exist. There may then be others.
    pub evidence: Option<Arc<str>>,
    /// Lowest precedence first. Each knows the place of its values.
    pub inputs: Vec<Arc<VariableSource>>,
    /// Where `inputs` rest on a guess: those that hold however it turns out.
    pub sure_inputs: Option<Vec<Arc<VariableSource>>>,
    /// A variable that no input sets takes its default. Otherwise it may be set in a way that we
    /// do not see, and stays free.
    pub takes_defaults: bool,
    /// The value of `terraform.workspace`; `None` where it may be any.
    pub workspace: Option<Name>,
    /// Empty but in a forecast.
    pub upstream: Upstream,
    pub engine: Engine,
}

/// The outputs of other deployments, for each data source that reads some and each of its instances.
#[derive(Clone, Default, PartialEq)]
pub struct Upstream(pub Vec<(NodeKey, Vec<Option<Value>>)>);

/// Values may be secrets.
impl fmt::Debug for Upstream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Upstream")
    }
}

impl Deployment {
    /// Those of a root, of which there is at least one. They have the same engine, and so one graph.
    pub(super) fn all_of(root: &Arc<Path>, setup: &Setup, module: &Module) -> Arc<[Self]> {
        let unnamed = setup.environments.is_empty().then(Environment::default);
        let deployment = |environment: &Environment| Self {
            module: root.clone(),
            environment: environment.name.clone(),
            evidence: environment.evidence.as_deref().map(Arc::from),
            inputs: environment.sources.clone(),
            sure_inputs: environment.sure_sources.clone(),
            takes_defaults: environment.is_complete,
            workspace: None,
            upstream: Upstream::default(),
            engine: setup.engine,
        };
        let mut all = Vec::from_iter(setup.environments.iter().chain(&unnamed).map(deployment));
        let (plain, is_named) = (all[0].automatic(), all[0].takes_defaults);
        let mut workspaces = indexed_workspaces(module, &plain.inputs);
        let indexed = workspaces.len();
        for one in &mut all {
            one.workspace = one.environment.as_deref().and_then(|name| workspaces.take(name));
        }
        // Environments of other names may each be deployed in any of the workspaces.
        if !is_named && (all[0].environment.is_none() || workspaces.len() < indexed) {
            let evidence = Some("the code indexes by terraform.workspace".into());
            all.extend(workspaces.into_iter().map(|name| Self {
                environment: Some(name.to_string()),
                evidence: evidence.clone(),
                workspace: Some(name),
                ..plain.clone()
            }));
            all.retain(|one| indexed == 0 || one.environment.is_some());
        }
        all.into()
    }

    /// What the input of the highest precedence says about a variable.
    pub fn given(&self, variable: &str) -> Option<(&VariableSource, Given<'_>)> {
        self.inputs.iter().rev().find_map(|source| Some((&**source, source.given(variable)?)))
    }

    /// Whether all its variables are free, so that it stands for any way to run the module.
    pub fn is_free(&self) -> bool {
        self.inputs.is_empty() && !self.takes_defaults && self.workspace.is_none()
    }

    pub fn freed(&self) -> Self {
        Self { inputs: Vec::new(), ..self.automatic() }
    }

    /// With only the files that the engine loads by itself.
    pub fn automatic(&self) -> Self {
        let inputs = self.inputs.iter().take_while(|it| it.is_automatic()).cloned().collect();
        let (module, engine) = (self.module.clone(), self.engine);
        let (environment, evidence, sure_inputs, takes_defaults, workspace, upstream) =
            Default::default();
        Self {
            module,
            environment,
            evidence,
            inputs,
            sure_inputs,
            takes_defaults,
            workspace,
            upstream,
            engine,
        }
    }

    pub fn without_guesses(&self) -> Self {
        let inputs = self.sure_inputs.as_ref().unwrap_or(&self.inputs).clone();
        Self { inputs, sure_inputs: None, ..self.clone() }
    }

    /// As in a plan without further flags.
    pub fn with_defaults(&self) -> Self {
        Self { takes_defaults: true, ..self.clone() }
    }

    /// As in a plan with further flags. The default workspace stands for all that the code does not name.
    pub fn with_other_values(&self) -> Self {
        let is_known = |name: &Name| self.takes_defaults || name != DEFAULT_WORKSPACE;
        Self { workspace: self.workspace.clone().filter(is_known), ..self.clone() }
    }

    pub fn has_inputs_of(&self, other: &Self) -> bool {
        (&self.inputs, self.takes_defaults, &self.workspace, &self.upstream)
            == (&other.inputs, other.takes_defaults, &other.workspace, &other.upstream)
    }
}
