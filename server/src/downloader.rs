//! Has the user's own engine download missing modules. Only `hcl-deps get` and the editor's action
//! come here: the analysis itself runs no program.

use std::env::consts::EXE_SUFFIX;
use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::{env, fs, io};

use hcl_deps_check::Analysis;
use hcl_deps_config::Engine;
use hcl_deps_config::project::{Access, Directory, Project, Setup};

use crate::workspace::{CachedReleases, Release};

/// The engines' words before the name of a missing argument.
const REQUIRED: &str = "The argument \"";
/// Downloads wait for the network, not for the processor.
pub const DEFAULT_JOBS: NonZeroUsize = NonZeroUsize::new(4).unwrap();

/// One run of an engine's `get`.
pub struct Download {
    pub root: Arc<Path>,
    /// In order of preference.
    engines: Vec<Engine>,
    /// To be fetched into the cache, in place of the root's own modules.
    pub release: Option<Release>,
}

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(
        "{0} is not on the PATH; install it, or choose the other engine with the `engine` setting"
    )]
    NoEngine(String),
    #[error(
        "TF_DATA_DIR is an absolute path, so the roots would overwrite each other's modules; name one root at a time"
    )]
    SharedDataDir,
    #[error("the cache folder cannot be written: {0}")]
    NoCache(std::io::Error),
    #[error("`{engine} get` could not be started: {cause}")]
    NotStarted { engine: &'static str, cause: std::io::Error },
    #[error("`{engine} get` failed:\n{said}")]
    Refused { engine: &'static str, said: String },
}

impl Download {
    /// One for each root that lacks a module which `get` would bring, or for each such module of a unit.
    pub fn needed_by(analysis: &Analysis) -> Vec<Self> {
        let lacking = analysis.roots.iter().filter(|root| root.calls.counts().downloadable > 0);
        let (units, plain): (Vec<_>, Vec<_>) =
            lacking.partition(|root| root.graph.unit().is_some());
        let (project, mut releases) = (&analysis.project, CachedReleases::default());
        releases.restart(true);
        let units = Vec::from_iter(units.iter().filter_map(|it| project.directory(it.path())));
        let plain =
            plain.iter().map(|root| Self::of(&root.graph.root.path, &root.graph.root.setup));
        plain.chain(Self::of_releases(project, &units, releases, is_lacking)).collect()
    }

    /// One for each release of a unit that is in the cache, and may have moved on since.
    pub fn of_moving_releases(project: &Project) -> Vec<Self> {
        let (mut units, mut releases) = (project.roots(), CachedReleases::default());
        units.retain(|it| it.setup.unit.is_some());
        releases.restart(true);
        Self::of_releases(project, &units, releases, |it| it.may_move() && !is_lacking(it))
    }

    /// One for each release that `earlier` calls and lacks, unless the roots of `present` hold it.
    pub fn of_old_releases(earlier: &Project, present: &Project) -> Vec<Self> {
        let (roots, mut releases) = (earlier.deployed_roots(), CachedReleases::beside(present));
        releases.restart(roots.iter().any(|it| it.setup.unit.is_some()));
        Self::of_releases(earlier, &roots, releases, is_lacking)
    }

    fn of_releases(
        project: &Project,
        roots: &[&Arc<Directory>],
        mut releases: CachedReleases,
        is_wanted: fn(&Release) -> bool,
    ) -> Vec<Self> {
        let mut all = Vec::new();
        for root in roots {
            let own = project
                .within_reach(root)
                .into_iter()
                .filter(|it| it.setup.access != Access::Downloaded);
            let lacking = own.flat_map(|it| releases.take_from(it)).filter(is_wanted);
            all.extend(
                lacking.map(|it| Self { release: Some(it), ..Self::of(&root.path, &root.setup) }),
            );
        }
        all
    }

    fn of(root: &Arc<Path>, setup: &Setup) -> Self {
        // Where nothing names an engine, someone who has only OpenTofu means that.
        let other = (!setup.is_engine_named).then_some(Engine::Tofu);
        let engines = [setup.engine].into_iter().chain(other).collect();
        Self { root: root.clone(), engines, release: None }
    }

    fn run(&self) -> Result<(), Failure> {
        match self.attempt(&[]) {
            // Terraform records no download until the call sets each required variable.
            Err(Failure::Refused { said, .. })
                if self.release.is_some() && said.contains(REQUIRED) =>
            {
                let names = said.split(REQUIRED).skip(1).filter_map(|it| it.split('"').next());
                let is_name =
                    |it: &&str| it.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
                self.attempt(&Vec::from_iter(names.filter(|it| !it.is_empty()).filter(is_name)))
            }
            outcome => outcome,
        }
    }

    /// The call of a release sets `arguments` to null.
    fn attempt(&self, arguments: &[&str]) -> Result<(), Failure> {
        let commands = || self.engines.iter().map(|engine| engine.command());
        let (engine, program) = commands()
            .find_map(|name| Some((name, on_path(name)?)))
            .ok_or_else(|| Failure::NoEngine(Vec::from_iter(commands()).join(" or ")))?;
        let mut command = Command::new(program);
        if let Some(release) = &self.release {
            let mut folder = OsString::from("-chdir=");
            folder.push(write_caller(release, arguments).map_err(Failure::NoCache)?);
            command.arg(folder).env_remove("TF_DATA_DIR");
        }
        let output = command
            .args(["get", "-no-color"])
            .args(self.release.iter().filter(|it| !is_lacking(it)).map(|_| "-update"))
            // Version managers choose a release by the current directory.
            .current_dir(self.root.ancestors().find(|it| it.is_dir()).unwrap_or(&self.root))
            // Nobody could answer a question from one of several runs.
            .stdin(Stdio::null())
            .envs([("TF_INPUT", "0"), ("GIT_TERMINAL_PROMPT", "0"), ("CHECKPOINT_DISABLE", "1")])
            .output()
            .map_err(|cause| Failure::NotStarted { engine, cause })?;
        // Our call passes no providers, which an engine may refuse after the download.
        if output.status.success() || self.release.iter().any(|it| !it.installs().is_empty()) {
            return Ok(());
        }
        let said = String::from_utf8_lossy(&output.stderr).trim().to_owned();
        let said = if said.is_empty() { output.status.to_string() } else { said };
        Err(Failure::Refused { engine, said })
    }
}

fn is_lacking(release: &Release) -> bool {
    release.installs().is_empty()
}

/// Returns the folder.
fn write_caller(release: &Release, arguments: &[&str]) -> io::Result<PathBuf> {
    let folder = release.folder().ok_or_else(|| io::Error::other("this user has none"))?;
    fs::create_dir_all(&folder)?;
    fs::write(folder.join("main.tf"), release.caller(arguments))?;
    Ok(folder)
}

/// A relative entry such as `.` is passed over, since it could name a file of the workspace.
fn on_path(name: &str) -> Option<PathBuf> {
    let folders = Vec::from_iter(env::split_paths(&env::var_os("PATH")?));
    let absolute = folders.into_iter().filter(|folder| folder.is_absolute());
    absolute.map(|folder| folder.join(format!("{name}{EXE_SUFFIX}"))).find(|path| path.is_file())
}

/// Runs up to `jobs` at once, and tells `finished` of each as it ends. A failure stops no other.
pub fn run_all(
    downloads: &[Download],
    jobs: NonZeroUsize,
    mut finished: impl FnMut(&Download, Result<(), Failure>),
) -> Result<(), Failure> {
    let is_shared = env::var_os("TF_DATA_DIR").is_some_and(|dir| Path::new(&dir).is_absolute());
    if is_shared && downloads.iter().filter(|it| it.release.is_none()).count() > 1 {
        return Err(Failure::SharedDataDir);
    }
    let (next, (sender, outcomes)) = (&AtomicUsize::new(0), mpsc::channel());
    std::thread::scope(|scope| {
        for sender in vec![sender; jobs.get().min(downloads.len())] {
            scope.spawn(move || {
                while let Some(download) = downloads.get(next.fetch_add(1, Ordering::Relaxed)) {
                    let _receiver_outlives_us = sender.send((download, download.run()));
                }
            });
        }
        outcomes.into_iter().for_each(|(download, outcome)| finished(download, outcome));
    });
    Ok(())
}
