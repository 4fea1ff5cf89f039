//! Finds each root's state file. It is read when a rule first asks, and again once it has changed.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};
use std::time::SystemTime;

use encoding_rs_io::DecodeReaderBytes;
use hcl_deps_config::model::Block;
use hcl_deps_config::project::{DEFAULT_STATE_FILE, Directory, Standing, StateInput, relative};
use hcl_deps_config::state::{LazyState, State, StateError};
use rustc_hash::FxHashMap;

use crate::workspace::Workspace;
use crate::workspace::discovery::folder::Folder;
use crate::workspace::index::Drafts;
use crate::workspace::vfs::disk::real_path;
use crate::workspace::vfs::files::Files;

const WORKSPACES: &str = "terraform.tfstate.d";
const DEFAULT_WORKSPACE: &str = "default";

/// It can be read only once, so every workspace of the process shares the reading.
static STANDARD_INPUT: LazyLock<LazyState> =
    LazyLock::new(|| LazyState::new(|| decoded(io::stdin())));

/// A file's size and time of change; `None` if there is no such file.
type Stamp = Option<(u64, Option<SystemTime>)>;

#[derive(Clone, Default)]
pub(crate) struct States {
    known: FxHashMap<PathBuf, (Stamp, LazyState)>,
    /// The state files that are not beside their root, whether or not they exist.
    pub elsewhere: Vec<PathBuf>,
}

impl Workspace {
    pub(crate) fn attach_states(&mut self, drafts: &mut Drafts) {
        let old = std::mem::take(&mut self.states).known;
        for draft in drafts.values_mut().filter(|draft| draft.setup.standing != Standing::Library) {
            let folder = &self.survey.folders[&draft.path];
            let requested = folder.context.config.state.clone();
            let is_requested = requested.is_some();
            let Some(path) = requested.or_else(|| local_state(&*self.unsaved.saved, draft, folder))
            else {
                continue;
            };
            if path.parent() != Some(&draft.path) || path.extension() != Some("tfstate".as_ref()) {
                self.states.elsewhere.push(real_path(&path));
            }
            let stamp = fs::metadata(&path).ok().map(|file| (file.len(), file.modified().ok()));
            if stamp.is_none() && !is_requested {
                continue;
            }
            let name = relative(&draft.path, &path);
            let (_, state) = self.states.known.entry(path.clone()).or_insert_with(|| {
                let unchanged = old.get(&path).filter(|(read_at, _)| *read_at == stamp).cloned();
                unchanged.unwrap_or_else(|| (stamp, LazyState::new(move || read(&path))))
            });
            let (state, other_variable_files) = (state.clone(), Vec::new());
            Arc::make_mut(&mut draft.setup).state =
                Some(StateInput { name, is_requested, state, other_variable_files });
        }
        // This comes second, so that the files above are still known as states and kept from `file()`.
        if self.overrides.reads_state_from_stdin {
            for root in
                drafts.values_mut().filter(|draft| draft.setup.standing != Standing::Library)
            {
                let (name, state) = ("standard input".to_owned(), STANDARD_INPUT.clone());
                Arc::make_mut(&mut root.setup).state = Some(StateInput {
                    name,
                    is_requested: true,
                    state,
                    other_variable_files: Vec::new(),
                });
            }
        }
    }
}

fn read(path: &Path) -> Result<State, StateError> {
    // Asked before opening, which would block on a FIFO.
    if !fs::metadata(path)?.is_file() {
        return Err(StateError::NotAFile);
    }
    decoded(File::open(path)?)
}

fn decoded(bytes: impl io::Read) -> Result<State, StateError> {
    State::read(DecodeReaderBytes::new(bytes))
}

/// `None` for a remote backend, whose leftover local file would be stale.
fn local_state(files: &dyn Files, root: &Directory, folder: &Folder) -> Option<PathBuf> {
    let backend = root.backend();
    let path = match current_workspace(files, folder) {
        None => PathBuf::from(local_setting(backend, "path", DEFAULT_STATE_FILE)?),
        Some(name) => Path::new(local_setting(backend, "workspace_dir", WORKSPACES)?)
            .join(name)
            .join(DEFAULT_STATE_FILE),
    };
    Some(root.path.join(path))
}

/// A setting of the local backend.
fn local_setting<'a>(backend: Option<&'a Block>, name: &str, default: &'a str) -> Option<&'a str> {
    let Some(backend) = backend else { return Some(default) };
    backend.labels.first().filter(|&kind| kind == "local")?;
    backend.body.value(name).map_or(Some(default), |value| Some(value.as_text()?))
}

/// `None` for the default workspace.
fn current_workspace(files: &dyn Files, folder: &Folder) -> Option<String> {
    let chosen = std::env::var("TF_WORKSPACE").ok().filter(|name| !name.is_empty());
    let name =
        chosen.or_else(|| files.text(&folder.data_dir.as_ref()?.join("environment")).ok())?;
    Some(name.trim().to_owned()).filter(|name| !name.is_empty() && name != DEFAULT_WORKSPACE)
}
