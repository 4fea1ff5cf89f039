//! What one listing of a directory yields, with what it inherits from those above it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hcl_deps_config::Engine;
use hcl_deps_config::model::FileKind;
use hcl_deps_config::project::Install;
use hcl_deps_config::terragrunt::is_terragrunt_file;
use hcl_deps_knowledge::{OwnTables, Version};

use super::coverage::PassedOver;
use super::downloads::{DataDir, installs};
use super::engine::{LOCK_FILE, engine_of_lock, versions_of_lock};
use super::pins::{Pins, may_pin};
use super::provider_tables::{OWN_FOLDER, read_tables};
use super::tracked::Tracked;
use crate::workspace::Problem;
use crate::workspace::problem::read_optional;
use crate::workspace::settings::CONFIG_FILE;
use crate::workspace::settings::config::{Config, Overrides};
use crate::workspace::vfs::disk::Disk;
use crate::workspace::vfs::files::{DirectoryEntry, Files};
use hcl_deps_config::project::tfvars_names::is_variable_file;

pub(crate) const GIT_DIR: &str = ".git";
const TEST_ENDINGS: [&str; 4] = [".tftest.hcl", ".tofutest.hcl", ".tftest.json", ".tofutest.json"];

/// What holds for a whole workspace.
pub(crate) struct Globals {
    /// Without unsaved text, since half-typed settings should not rearrange the workspace.
    pub files: Arc<dyn Files>,
    pub overrides: Overrides,
    pub data_dir: DataDir,
    pub tracked: Tracked,
}

impl Default for Globals {
    fn default() -> Self {
        let data_dir = DataDir::from_environment();
        Self {
            files: Arc::new(Disk),
            overrides: Overrides::default(),
            data_dir,
            tracked: Tracked::default(),
        }
    }
}

impl Globals {
    pub fn is_in_cache(&self, path: &Path) -> bool {
        path.ancestors().any(|folder| self.data_dir.is_cache(&*self.files, folder))
    }
}

/// What a directory passes on to those below it.
#[derive(Clone, Debug)]
pub(crate) struct Context {
    pub config: Arc<Config>,
    pub pins: Pins,
    /// Those of the nearest folder that keeps any.
    pub tables: Arc<OwnTables>,
    /// The directory itself has a `.hcl-deps`, in which tables may come and go.
    pub has_own_folder: bool,
    /// The top of the nearest git repository.
    pub repository: Option<Arc<Path>>,
}

impl Context {
    pub fn outermost(globals: &Globals) -> Self {
        let config = Arc::new(Config::without_file(&*globals.files, &globals.overrides));
        let (pins, tables) = Default::default();
        Self { config, pins, tables, has_own_folder: false, repository: None }
    }

    /// `may_hold` spares the attempt to read a file that a listing has ruled out.
    pub fn within(&self, path: &Path, globals: &Globals, may_hold: impl Fn(&str) -> bool) -> Self {
        let files = &*globals.files;
        let own = may_hold(CONFIG_FILE).then(|| Config::read(files, path, &globals.overrides));
        let is_repository = may_hold(GIT_DIR) && files.exists(&path.join(GIT_DIR));
        let has_own_folder = may_hold(OWN_FOLDER) && files.is_directory(&path.join(OWN_FOLDER));
        let tables = has_own_folder.then(|| read_tables(files, path)).flatten();
        Self {
            tables: tables.map_or_else(|| self.tables.clone(), Arc::new),
            has_own_folder,
            repository: is_repository.then(|| path.into()).or_else(|| self.repository.clone()),
            config: own.flatten().map_or_else(|| self.config.clone(), Arc::new),
            pins: self.pins.within(files, path, may_hold),
        }
    }
}

#[derive(Debug)]
pub(crate) struct ListedFile {
    pub path: PathBuf,
    /// Where a symlink leads.
    pub target: Option<PathBuf>,
}

#[derive(Debug, Default)]
pub(crate) struct Listing {
    pub files: Vec<ListedFile>,
    pub variable_files: Vec<PathBuf>,
    pub test_files: Vec<PathBuf>,
    /// Those that declare a unit or a stack.
    pub terragrunt_files: Vec<PathBuf>,
    /// Those of Terraform Stacks, and Terragrunt's in JSON.
    pub passed_over: Vec<PathBuf>,
    pub subfolders: Vec<PathBuf>,
    pub hidden_subfolders: Vec<PathBuf>,
    pub has_licence: bool,
    /// Symlinks to directories.
    pub links: Vec<PathBuf>,
    /// With the few visible names of version files, such as `mise.toml`.
    hidden: Vec<OsString>,
}

impl Listing {
    pub fn read(files: &dyn Files, path: &Path) -> io::Result<Self> {
        let mut listing = Self::default();
        for DirectoryEntry { name, is_directory, is_symlink } in files.list(path)? {
            listing.hidden.extend(name.to_str().is_some_and(may_pin).then(|| name.clone()));
            if !is_directory && is_variable_file(Path::new(&name)) {
                // Unlike configuration files, the engines load these even if they are hidden.
                listing.variable_files.push(path.join(name));
            } else if name.as_encoded_bytes().starts_with(b".") {
                let is_folder = is_directory && !is_symlink && name != GIT_DIR;
                listing.hidden_subfolders.extend(is_folder.then(|| path.join(&name)));
                listing.hidden.push(name);
            } else if is_directory && is_symlink {
                listing.links.push(path.join(name));
            } else if is_directory {
                listing.subfolders.push(path.join(name));
            } else if FileKind::of(Path::new(&name)).is_some() {
                let path = path.join(name);
                let target = is_symlink.then(|| files.real_path(&path));
                listing.files.push(ListedFile { path, target });
            } else if is_test_file(Path::new(&name)) {
                listing.test_files.push(path.join(name));
            } else if is_terragrunt_file(Path::new(&name)) {
                listing.terragrunt_files.push(path.join(name));
            } else if PassedOver::of_file(Path::new(&name)).is_some() {
                listing.passed_over.push(path.join(name));
            } else {
                listing.has_licence |= name.as_encoded_bytes().starts_with(b"LICEN");
            }
        }
        Ok(listing)
    }

    pub fn holds_hidden(&self, name: &str) -> bool {
        self.hidden.iter().any(|hidden| hidden == name)
    }
}

#[derive(Debug)]
pub(crate) struct Folder {
    pub files: Vec<ListedFile>,
    pub variable_files: Vec<PathBuf>,
    pub test_files: Vec<PathBuf>,
    pub terragrunt_files: Vec<PathBuf>,
    pub has_licence: bool,
    pub context: Context,
    /// The engine that wrote its lock file.
    pub locked_by: Option<Engine>,
    pub locked_versions: BTreeMap<String, Version>,
    pub data_dir: Option<PathBuf>,
    pub installs: BTreeMap<String, Install>,
    pub problems: Vec<Problem>,
    /// The walk passed it, so it is kept even while nothing in it is loaded.
    pub walked: bool,
}

impl Folder {
    /// Lists `path` and takes the files out of the listing. A failure leaves both empty.
    pub fn read(path: &Path, above: &Context, globals: &Globals) -> (Self, Listing) {
        let (files, mut problems) = (&*globals.files, Vec::new());
        let mut listing = Listing::read(files, path).unwrap_or_else(|error| {
            if error.kind() != io::ErrorKind::NotFound {
                problems.push(Problem::warning(path, format!("cannot be listed: {error}")));
            }
            Listing::default()
        });
        let holds = |name: &str| listing.holds_hidden(name);

        let lock =
            holds(LOCK_FILE).then(|| read_optional(files, &path.join(LOCK_FILE), &mut problems));
        let lock = lock.flatten().unwrap_or_default();
        let data_dir = globals.data_dir.of(path, holds).filter(|_| !listing.files.is_empty());
        let installs = data_dir.as_ref().map(|dir| installs(files, path, dir, &mut problems));
        let folder = Self {
            context: above.within(path, globals, holds),
            locked_by: engine_of_lock(&lock),
            locked_versions: versions_of_lock(&lock),
            installs: installs.unwrap_or_default(),
            data_dir,
            files: std::mem::take(&mut listing.files),
            variable_files: std::mem::take(&mut listing.variable_files),
            test_files: std::mem::take(&mut listing.test_files),
            terragrunt_files: std::mem::take(&mut listing.terragrunt_files),
            has_licence: listing.has_licence,
            problems,
            walked: false,
        };
        (folder, listing)
    }
}

fn is_test_file(path: &Path) -> bool {
    let name = path.file_name().and_then(|name| name.to_str());
    name.is_some_and(|name| TEST_ENDINGS.iter().any(|ending| name.ends_with(ending)))
}
