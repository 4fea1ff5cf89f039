//! `dependency` and `dependencies`, each as a data source that reads the state of that unit.

use std::path::Path;

use hcl_deps_eval::Value;
use hcl_deps_syntax::{Anchor, ExprKind, Name};

use super::functions::path_text;
use super::lowering::{FileIndex, Lowering, item, object, traversal};
use super::{STACK_FILE, UNIT_FILE};
use crate::model::{Block, DEPENDENCY, Expr, Key, Kind};
use crate::project::{Dependency, Mocks, joined};

/// `None` unless it is a list of texts that we know.
pub(super) fn texts(list: &Value) -> Option<Vec<Name>> {
    list.entries()?.map(|(_, it)| it.shape.text()).collect()
}

impl Lowering<'_> {
    /// What `dependency.LABEL` stands for in the family of a file.
    pub fn dependency(&mut self, head: FileIndex, label: &str, is_read: bool) -> Option<Expr> {
        let name = format!("{}{label}", self.files[head].prefix);
        let (key, stand_in) = (Key::new(Kind::Data, DEPENDENCY, &*name), format!("mocks.{name}"));
        let mut blocks = self.written(head, DEPENDENCY);
        blocks.retain(|it| it.1.labels.first().is_some_and(|own| own == label));
        let (last, header) = blocks.last().map(|it| (it.0, it.1.header))?;
        let family = self.family(head);
        blocks.retain(|it| it.0 == last || family.contains(&(it.0, true)));
        if self.reference(&stand_in).is_none() && self.items.iter().all(|it| it.key != key) {
            self.declare(head, key.clone(), &blocks, &stand_in);
        }
        self.dependencies
            .iter_mut()
            .filter(|it| it.key == key)
            .for_each(|it| it.is_read |= is_read);
        Some(
            self.reference(&stand_in)
                .unwrap_or_else(|| traversal(header, "data", &[DEPENDENCY, &name])),
        )
    }

    /// `blocks` are merged, the weakest first.
    fn declare(
        &mut self,
        head: FileIndex,
        key: Key,
        blocks: &[(FileIndex, Block)],
        stand_in: &str,
    ) {
        let (index, last) = (self.items.len(), &blocks[blocks.len() - 1].1);
        // An argument that reads the dependency itself must not come here again.
        self.items.push(item(key.clone(), last.header, Vec::new()));
        let mut argument = |name: &str| {
            let all = blocks.iter().filter_map(|(file, it)| {
                it.body.attribute(name).map(|it| (it.at, self.lower(*file, &it.value)))
            });
            all.reduce(|weak, (at, it)| (at, Expr::call(it.at, "deep_merge", vec![weak.1, it])))
        };
        let names = [
            "config_path",
            "enabled",
            "skip_outputs",
            "mock_outputs",
            "mock_outputs_allowed_terraform_commands",
            "mock_outputs_merge_strategy_with_state",
            "mock_outputs_merge_with_state",
        ];
        let [path, enabled, skips, mocks, commands, strategy, merges] = names.map(&mut argument);
        let mut value = |it: &Option<(Anchor, Expr)>, default| {
            it.as_ref().map_or(default, |it| self.sure_value(&it.1))
        };
        let (enabled, skips) =
            (value(&enabled, Value::bool(true)).truth(), value(&skips, Value::bool(false)).truth());
        let have_commands = commands.is_some();
        let commands = texts(&value(&commands, Value::tuple(Vec::new())));
        let are_merged = value(&merges, Value::bool(false)).truth() != Some(false)
            || value(&strategy, Value::text("no_merge"))
                .shape
                .text()
                .is_none_or(|it| it != "no_merge");
        let listed = value(&mocks, Value::null());

        let (path_at, path) =
            path.unwrap_or((last.header, Expr { at: last.header, kind: ExprKind::Null }));
        let (written, mut dependency) = self.target(head, key.clone(), path_at, &path);
        let mut arguments = vec![("config_path", written)];
        let mocked = mocks.as_ref().map_or_else(|| object(last.braces, []), |it| it.1.clone());
        if enabled == Some(false) || skips == Some(true) {
            self.define(
                stand_in,
                last.braces,
                object(last.braces, [("outputs".into(), mocked)]),
                None,
            );
        } else if mocks.is_some() && (are_merged || enabled.is_none() || skips.is_none()) {
            arguments.push(("defaults", mocked));
        }
        if enabled == Some(false) {
            return drop(self.items.remove(index));
        }
        self.items[index] = item(key, last.header, arguments);
        dependency.skips_outputs = skips != Some(false);
        dependency.path = dependency.path.filter(|_| enabled.is_some());
        dependency.mocks = mocks.filter(|_| enabled.is_some()).map(|(at, _)| Mocks {
            at,
            names: listed
                .entries()
                .and_then(|all| all.map(|(name, _)| name.shape.text()).collect()),
            have_commands,
            are_allowed_on_apply: commands
                .is_some_and(|it| it.is_empty() || it.contains(&"apply".into())),
        });
        self.dependencies.push(dependency);
    }

    /// The argument that says whose state is read, and what is known of that unit.
    fn target(
        &mut self,
        head: FileIndex,
        key: Key,
        path_at: Anchor,
        path: &Expr,
    ) -> (Expr, Dependency) {
        let base = self.folder(head).to_owned();
        let folder = |value: Value| {
            let path = joined(&base, Path::new(&value.shape.text()?));
            Some(if path.ends_with(UNIT_FILE) { path.parent()?.to_owned() } else { path })
        };
        let (usual, sure) = (folder(self.value(path)), folder(self.sure_value(path)));
        let holds = |name| sure.as_ref().is_some_and(|it| self.tree.exists(&it.join(name)));
        let is_on_disk = [UNIT_FILE, STACK_FILE, "terragrunt.hcl.json"].into_iter().any(holds);
        let dependency = Dependency {
            key,
            path_at,
            path: sure,
            is_on_disk,
            skips_outputs: false,
            mocks: None,
            is_read: false,
        };
        (usual.map_or_else(|| path.clone(), |it| path_text(path.at, &it)), dependency)
    }

    /// Also those that nothing reads, since they give the order.
    pub fn declare_dependencies(&mut self, head: FileIndex) {
        for (_, block) in self.written(head, DEPENDENCY) {
            block.labels.iter().for_each(|label| drop(self.dependency(head, label, false)));
        }
        for (file, block) in self.written(head, "dependencies") {
            let Some(list) = block.body.value("paths").map(|it| self.lower(file, it)) else {
                continue;
            };
            let computed =
                texts(&self.value(&list)).into_iter().flatten().map(|it| Expr::text(list.at, it));
            let paths = if list.elements().is_empty() {
                computed.collect()
            } else {
                list.elements().to_vec()
            };
            for path in paths {
                let Some(name) = self.text(&path) else { continue };
                let key = Key::new(Kind::Data, DEPENDENCY, format!("paths[{name}]"));
                if self.items.iter().all(|it| it.key != key) {
                    let (written, dependency) = self.target(head, key.clone(), path.at, &path);
                    self.items.push(item(key, path.at, vec![("config_path", written)]));
                    self.dependencies.push(dependency);
                }
            }
        }
    }
}
