//! The values that `extra_arguments` passes to a plan.

use std::collections::BTreeMap;
use std::path::Path;

use hcl_deps_eval::Value;
use hcl_deps_syntax::{ExprKind, Name};

use super::dependencies::texts;
use super::lowering::{FileIndex, Lowering};
use crate::model::{Block, Expr, InputLayer};
use crate::project::{UnitVariables, VariableSource};

fn unknown() -> UnitVariables {
    UnitVariables::Given(VariableSource::unreadable("extra_arguments").into())
}

impl Lowering<'_> {
    /// What `env_vars` sets, which beats `inputs`, and the files and flags, which beat both.
    pub fn extra_arguments(
        &mut self,
        head: FileIndex,
        working_copy: &Path,
    ) -> (InputLayer, Vec<UnitVariables>) {
        let mut blocks = Vec::<(FileIndex, Block)>::new();
        for (file, terraform) in self.written(head, "terraform") {
            for block in terraform.body.blocks_of("extra_arguments") {
                blocks.retain(|it| it.1.labels != block.labels);
                blocks.push((file, block.clone()));
            }
        }
        let (mut sure, mut passed) = (BTreeMap::new(), Vec::new());
        for (file, block) in blocks {
            let mut argument = |name| block.body.value(name).map(|it| self.lower(file, it));
            let names =
                ["commands", "env_vars", "arguments", "required_var_files", "optional_var_files"];
            let [commands, variables, flags, required, optional] = names.map(&mut argument);
            if commands
                .and_then(|it| texts(&self.value(&it)))
                .is_some_and(|it| !it.contains(&"plan".into()))
            {
                continue;
            }
            if let Some(ExprKind::Object(items)) = variables.map(|it| it.kind) {
                let name = |key: &Expr| Some(Name::from(key.as_text()?.strip_prefix("TF_VAR_")?));
                sure.extend(
                    items.into_iter().filter_map(|(key, value)| Some((name(&key)?, value))),
                );
            }
            passed.extend(flags.into_iter().flat_map(|it| self.flags(&it, working_copy)));
            for (list, is_required) in [(required, true), (optional, false)] {
                let Some(list) = list else { continue };
                match texts(&self.value(&list)) {
                    Some(paths) => passed.extend(
                        paths.iter().map(|it| self.variable_file(it, working_copy, is_required)),
                    ),
                    None => passed.push(unknown()),
                }
            }
        }
        (InputLayer { sure, ..InputLayer::default() }, passed)
    }

    fn flags(&mut self, list: &Expr, working_copy: &Path) -> Vec<UnitVariables> {
        let Some(words) = self.value(list).entries().map(|all| Vec::from_iter(all.map(|it| it.1)))
        else {
            return vec![unknown()];
        };
        let (mut words, mut passed) = (words.iter(), Vec::new());
        while let Some(word) = words.next() {
            let Some(word) = word.shape.text() else {
                // Such as `-lock-timeout=${...}`, whose start shows that it sets no variable.
                passed.extend(may_set_variable(word).then(unknown));
                continue;
            };
            let (flag, rest) = word
                .split_once('=')
                .map_or((&*word, None), |(flag, it)| (flag, Some(Name::from(it))));
            let flag = flag.trim_start_matches('-');
            if matches!(flag, "var" | "var-file") {
                passed.push(match &rest.or_else(|| words.next()?.shape.text()) {
                    Some(path) if flag == "var-file" => {
                        self.variable_file(path, working_copy, true)
                    }
                    Some(text) if let Some((name, value)) = text.split_once('=') => {
                        UnitVariables::Given(VariableSource::flag(name, value).into())
                    }
                    _ => unknown(),
                });
            }
        }
        passed
    }

    /// A relative path counts from the working copy, where the unit's own files come last.
    fn variable_file(
        &mut self,
        path: &str,
        working_copy: &Path,
        is_required: bool,
    ) -> UnitVariables {
        let own = self.on_disk(&self.unit, path);
        let path = if self.tree.exists(&own) { own } else { self.on_disk(working_copy, path) };
        UnitVariables::File { path, is_required }
    }
}

fn may_set_variable(word: &Value) -> bool {
    match &word.shape {
        hcl_deps_eval::Shape::Word(Some(start)) => {
            start.trim_start_matches('-').chars().zip("var".chars()).all(|(a, b)| a == b)
        }
        _ => true,
    }
}
