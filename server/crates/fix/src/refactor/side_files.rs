//! The names in files that are no part of a module: variable files and tests.

use std::collections::BTreeMap;
use std::sync::Arc;

use hcl_deps_config::model::{Block, Key, Kind, split_target};
use hcl_deps_config::project::{Directory, SourceFile, TestFile, local_source};
use hcl_deps_syntax::{ExprKind, Span, parse_expression};

use super::ReadText;
use super::Use;
use super::occurrences::{Search, span_of};
use super::origins::callee;
use crate::scoping::each_expression;

fn whole(file: &SourceFile) -> Span {
    Span { file: file.id, start: 0, end: file.text.len() as u32 }
}

impl<'a> Search<'a> {
    pub fn in_side_files(&mut self, read: ReadText) {
        let (project, variable) = (&self.analysis.project, self.named(Kind::Variable));
        let (mut readers, mut tests) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::new());
        for directory in project.directories() {
            let files = directory.setup.variable_files();
            for path in files.filter(|_| directory.own_module().find(&variable).is_some()) {
                readers.entry(path).or_default().push(&**directory);
            }
            tests.extend(project.tests_of(&directory.path).map(|it| (&it.path, it)));
        }
        for (path, roots) in readers {
            if let Some(text) = read(path).filter(|it| it.contains(self.name)) {
                self.in_variable_file(&SourceFile::beside(path, text).into(), &roots);
            }
        }
        tests.retain(|_, it| it.text.contains(self.name));
        for test in tests.into_values() {
            self.in_test(test);
        }
    }

    fn in_variable_file(&mut self, file: &Arc<SourceFile>, roots: &[&Directory]) {
        let assignments =
            file.lowered.other_blocks.iter().filter_map(|it| it.body.attribute(self.name));
        let mut keys = Vec::from_iter(assignments.map(|it| file.span(it.at.name())));
        let mut is_read = file.problems.is_empty();
        if SourceFile::is_json(&file.text) {
            // The native syntax reads nearly all of JSON, and tells where each part is.
            match parse_expression(file.id, &file.text, 0).map(|it| it.kind) {
                Some(ExprKind::Object(items)) => {
                    let own =
                        items.iter().filter(|it| it.0.as_text().is_some_and(|it| it == self.name));
                    keys.extend(own.map(|it| it.0.at));
                }
                _ => is_read = false,
            }
        }
        let (keys, role) =
            if is_read { (keys, Use::Plain) } else { (vec![whole(file)], Use::Doubtful) };
        for (root, key) in roots.iter().flat_map(|root| keys.iter().map(move |key| (root, key))) {
            self.note((root, self.named(Kind::Variable)), file, *key, role);
        }
    }

    fn in_test(&mut self, test: &TestFile) {
        let (project, file) =
            (&self.analysis.project, &Arc::new(SourceFile::beside(&test.path, test.text.clone())));
        let modules = || test.modules.iter().filter_map(|it| Some(&**project.directory(it)?));
        if SourceFile::is_json(&file.text) || !file.problems.is_empty() {
            for (module, item) in modules().flat_map(|it| it.items().map(move |item| (it, item))) {
                self.note((module, item.key.clone()), file, whole(file), Use::Doubtful);
            }
            return;
        }
        let above = modules().filter(|it| test.path.starts_with(&it.path));
        let Some(tested) = above.max_by_key(|it| &it.path) else { return };
        let module_of = |run: &Block| match run.body.blocks_of("module").next() {
            Some(other) => {
                let source = other.body.value("source")?.as_text()?;
                Some(&**project.directory(&local_source(&tested.path, source)?)?)
            }
            None => Some(tested),
        };
        let blocks = &file.lowered.other_blocks;
        let runs = blocks.iter().filter(|it| it.kind == "run");
        let runs = Vec::from_iter(runs.filter_map(|it| Some((it, module_of(it)?))));
        for block in blocks {
            // What stands outside the runs holds for each of them.
            let is_own = |run: &Block| block.kind != "run" || run.at == block.at;
            for &(_, module) in runs.iter().filter(|it| is_own(it.0)) {
                self.in_test_block(module, file, block, &runs);
            }
        }
    }

    fn in_test_block(
        &mut self,
        module: &'a Directory,
        file: &Arc<SourceFile>,
        block: &Block,
        runs: &[(&Block, &'a Directory)],
    ) {
        let (project, output) = (&self.analysis.project, self.named(Kind::Output));
        let mut found = Vec::new();
        for part in block.body.blocks.iter().chain([block]) {
            let input = part.body.attribute(self.name).filter(|_| part.kind == "variables");
            found.extend(
                input.map(|it| (module, self.named(Kind::Variable), file.span(it.at.name()))),
            );
            if let Some(target) = part.body.value("target") {
                self.in_address(module, file, target);
            }
        }
        each_expression(&block.body, &mut Vec::new(), &mut |expr, bound| {
            let ExprKind::Traversal(root, steps) = &expr.kind else { return };
            let free = split_target(root, steps).filter(|_| bound.iter().all(|it| it.name != root));
            let Some((key, rest)) = free else { return };
            let own = span_of(file, &steps[steps.len() - rest.len() - 1]);
            let other = match root.as_str() {
                "run" => {
                    runs.iter().find(|it| it.0.labels.first() == Some(&key.name)).map(|it| it.1)
                }
                _ => module.own_module().get(&key).and_then(|it| callee(project, it)),
            };
            let field = rest.iter().find(|it| it.attribute().is_some());
            let field = field.filter(|it| it.name() == Some(&output.name));
            found.extend(
                other.zip(field).map(|(other, it)| (other, output.clone(), span_of(file, it))),
            );
            let key = if root == "output" { Key::named(Kind::Output, key.name) } else { key };
            found.push((module, key, own));
        });
        found.retain(|(module, key, _)| module.own_module().find(key).is_some());
        for (module, key, span) in found {
            self.note((module, key), file, span, Use::Plain);
        }
    }
}
