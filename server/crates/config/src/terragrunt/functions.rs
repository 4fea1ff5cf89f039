//! Terragrunt's own functions, as far as the files decide them. Any other stays a call that the
//! evaluator lacks, and so is never the ground for a claim.

use std::path::{Path, PathBuf};

use hcl_deps_eval::is_file_function;
use hcl_deps_syntax::{Anchor, ExprKind};

use super::UNIT_FILE;
use super::lowering::{FileIndex, Guard, Lowering};
use crate::model::Expr;
use crate::project::{joined, relative};

const NEED_VARIABLES: [&str; 8] =
    ["apply", "console", "destroy", "import", "plan", "push", "refresh", "test"];

pub(super) fn path_text(at: Anchor, path: &Path) -> Expr {
    Expr::text(at, path.to_string_lossy().replace('\\', "/"))
}

impl Lowering<'_> {
    /// `arguments` are lowered. `None` leaves the call as it is.
    pub fn function(
        &mut self,
        file: FileIndex,
        name: &str,
        arguments: &[Expr],
        at: Anchor,
    ) -> Option<Expr> {
        let folder = self.folder(file).to_owned();
        Some(match (name, arguments) {
            ("get_terragrunt_dir", []) => path_text(at, &folder),
            ("get_original_terragrunt_dir", []) => path_text(at, &self.unit),
            ("get_parent_terragrunt_dir", _) => {
                path_text(at, &self.included_folder(file, arguments)?)
            }
            ("path_relative_to_include", _) => {
                Expr::text(at, relative(&self.included_folder(file, arguments)?, &folder))
            }
            ("path_relative_from_include", _) => {
                Expr::text(at, relative(&folder, &self.included_folder(file, arguments)?))
            }
            ("get_repo_root", []) => path_text(at, &self.tree.repository(&folder)?),
            ("get_path_from_repo_root", []) => {
                Expr::text(at, relative(&self.tree.repository(&folder)?, &folder))
            }
            ("get_path_to_repo_root", []) => {
                Expr::text(at, relative(&folder, &self.tree.repository(&folder)?))
            }
            ("get_terraform_commands_that_need_vars", []) => Expr {
                at,
                kind: ExprKind::Tuple(NEED_VARIABLES.map(|it| Expr::text(at, it)).into()),
            },
            ("mark_as_read", [path]) => path.clone(),
            ("get_env", [name, fallback]) => {
                let name = format!("env.{}", self.text(name)?);
                self.variable(&name, at, fallback.clone())?
            }
            ("find_in_parent_folders", _) => {
                let wanted =
                    arguments.first().map_or(Some(UNIT_FILE.into()), |it| self.path(it))?;
                let mut above = folder.ancestors().skip(1).map(|it| joined(it, Path::new(&wanted)));
                let found = above.find(|it| self.tree.exists(&self.on_disk(it, "")));
                let found =
                    found.map(|it| path_text(at, &it)).or_else(|| arguments.get(1).cloned());
                return found
                    .or_else(|| self.refuse(at, format!("no folder above the unit has {wanted}")));
            }
            ("read_terragrunt_config", [path, fallback @ ..]) => {
                let path = self.path(path)?;
                let path = self.configuration_at(&folder, &path);
                match self.open(&path, None, None) {
                    Some(read) => self.whole(read),
                    None => {
                        let fault = format!("{} does not exist", relative(&folder, &path));
                        return fallback.first().cloned().or_else(|| self.refuse(at, fault));
                    }
                }
            }
            (_, [path, rest @ ..]) if is_file_function(name) || name == "sops_decrypt_file" => {
                let is_own = name.starts_with("file") || name == "templatefile";
                let base = if is_own { self.files[file].home.clone() } else { folder };
                Expr::call(at, name, [&[self.absolute(&base, path)?], rest].concat())
            }
            _ => return None,
        })
    }

    /// A file that is missing from this checkout may be written before Terragrunt runs, so only a
    /// finding follows, and the value stays unknown.
    fn refuse(&mut self, at: Anchor, fault: String) -> Option<Expr> {
        self.faults.extend((self.guard == Guard::None).then_some((at, fault)));
        // With nothing to try, this fails for certain.
        (self.guard == Guard::Caught).then(|| Expr::call(at, "try", Vec::new()))
    }

    /// A folder stands for its unit's file.
    pub fn configuration_at(&mut self, base: &Path, path: &str) -> PathBuf {
        let path = joined(base, Path::new(path));
        let is_folder = self.tree.folder(&self.on_disk(&path, "")).is_some();
        if is_folder { path.join(UNIT_FILE) } else { path }
    }

    fn included_folder(&mut self, file: FileIndex, label: &[Expr]) -> Option<PathBuf> {
        let label = label.first().and_then(|it| self.text(it));
        let own = &self.files[file];
        let named =
            own.includes.iter().find(|it| label.as_ref().is_none_or(|name| it.label == *name));
        (!own.lacks_include).then(|| self.files[named.map_or(file, |it| it.file)].home.clone())
    }

    fn absolute(&mut self, base: &Path, path: &Expr) -> Option<Expr> {
        if let Some(text) = self.sure_value(path).shape.text() {
            return Some(path_text(path.at, &self.on_disk(base, &text)));
        }
        let ExprKind::Template(parts) = &path.kind else { return None };
        parts.first()?.as_text().filter(|it| !it.is_empty() && Path::new(it).is_relative())?;
        let start = path_text(path.at, &base.join(""));
        Some(Expr { at: path.at, kind: ExprKind::Template([&[start], &**parts].concat().into()) })
    }
}
