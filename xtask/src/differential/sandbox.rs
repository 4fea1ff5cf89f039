//! A working directory that is initialised once and then takes one configuration after another.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use hcl_deps_config::Engine;
use tempfile::TempDir;

use super::document::Configuration;
use super::verdict::Judgement;
use super::{engine, judge};

const PROVIDERS: &str = "provider \"tls\" {}\nprovider \"archive\" {}\n";

pub struct Sandbox {
    pub engine: Engine,
    always_plans: bool,
    directory: TempDir,
    /// The engine's answers by configuration, so that a repeated run costs only our own side.
    answers: PathBuf,
}

impl Sandbox {
    pub fn new(engine: Engine, version: &str, always_plans: bool) -> anyhow::Result<Self> {
        let directory = TempDir::new()?;
        engine::install_providers(engine, directory.path(), PROVIDERS)?;
        let answers = crate::repository_root().join("target/differential").join(version);
        fs::create_dir_all(&answers)?;
        Ok(Self { engine, always_plans, directory, answers })
    }

    pub fn judge(&self, configuration: &Configuration) -> anyhow::Result<Judgement> {
        engine::clear(self.directory.path())?;
        configuration.write(self.directory.path())?;
        let trace = self.trace(configuration)?;
        judge(self.directory.path(), self.engine, &trace)
    }

    fn trace(&self, configuration: &Configuration) -> anyhow::Result<String> {
        let mut hasher = DefaultHasher::new();
        configuration.to_string().hash(&mut hasher);
        let needs_plan = self.engine == Engine::Tofu && configuration.has_block("import");
        let arguments = if self.always_plans || needs_plan { engine::PLAN } else { engine::GRAPH };
        let kept = self.answers.join(format!("{:016x}.{}", hasher.finish(), arguments[0]));
        if let Ok(trace) = fs::read_to_string(&kept) {
            return Ok(trace);
        }
        let trace = engine::trace(self.engine, self.directory.path(), arguments)?;
        fs::write(kept, &trace)?;
        Ok(trace)
    }
}
