//! The paths that expressions see, and the files behind them.
//!
//! We may read a downloaded module from another root or from the cache of earlier releases. Its
//! `path.module` is still where the engine puts it, or a mere change of copy would seem an edit.

use std::path::{Path, PathBuf};

use hcl_deps_config::model::{Key, Kind};
use hcl_deps_config::project::{joined, relative};

use super::{Graph, NodeId, ScopeId};

const DOWNLOADS: &str = ".terraform/modules";

impl Graph {
    /// `path.module` or `path.root`, which are relative to the root as in the engines.
    pub fn path_named(&self, scope: ScopeId, name: &str) -> Option<String> {
        let own = match name {
            "root" => return Some(".".to_owned()),
            "module" => &self.scope(scope).directory.as_ref().ok()?.path,
            _ => return None,
        };
        let mut calls = self.scope(scope).call.into_iter().flat_map(|call| self.with_calls(call));
        let (root, installed) = (&self.root.path, calls.find_map(|it| self.installed(it, own)));
        Some(relative(root, installed.as_deref().unwrap_or(own)))
    }

    /// Where the engine has a folder of the download that a call makes.
    fn installed(&self, call: NodeId, folder: &Path) -> Option<PathBuf> {
        let within = folder.strip_prefix(self.copy_for(call)?).ok()?;
        let mut names = Vec::from_iter(self.with_calls(call).map(|it| &*self.item(it).key.name));
        names.reverse();
        Some(self.root.path.join(DOWNLOADS).join(names.join(".")).join(within))
    }

    /// The top of the download that we read for a call, unless that is a part of its caller's.
    fn copy_for(&self, call: NodeId) -> Option<&Path> {
        let top = |scope| {
            let mut folders = self.scope(scope).directory.as_ref().ok()?.path.ancestors();
            folders.find(|it| it.parent().is_some_and(|it| it.ends_with(DOWNLOADS)))
        };
        top(self.callee(call)?).filter(|&own| top(self.scope_of(call)) != Some(own))
    }

    /// The file that an expression means by a path.
    pub fn on_disk(&self, path: &str) -> PathBuf {
        let in_copy = || {
            let tidied = joined(Path::new(""), Path::new(path));
            let mut parts =
                tidied.strip_prefix(DOWNLOADS).ok().filter(|_| !path.starts_with(".."))?.iter();
            let call = |scope, name| self.find(scope, &Key::named(Kind::Call, name));
            let mut names = parts.next()?.to_str()?.split('.');
            let first = call(ScopeId::ROOT, names.next()?)?;
            let last = names.try_fold(first, |outer, name| call(self.callee(outer)?, name))?;
            Some(self.copy_for(last)?.join(parts.as_path()))
        };
        in_copy().unwrap_or_else(|| self.root.path.join(path))
    }
}
