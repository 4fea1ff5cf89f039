//! The files of `terraform test` and `tofu test`, and the modules that each of them runs.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use hcl_deps_config::project::{TestFile, local_source};
use hcl_deps_syntax::{FileId, Format, parse};
use serde_json::Value;

use crate::workspace::Workspace;
use crate::workspace::vfs::files::Files;

const DEFAULT_FOLDER: &str = "tests";

impl Workspace {
    /// Those that run a module of the project, sorted by path.
    pub(crate) fn test_files(&mut self) -> Arc<[TestFile]> {
        let listed = self.survey.folders.values().flat_map(|folder| &folder.test_files);
        let mut tests = Vec::new();
        for path in BTreeSet::from_iter(listed.cloned()) {
            // No engine can run what cannot be read, so no fix can break it.
            let Ok(text) = self.unsaved.text(&self.unsaved.real_path(&path)) else { continue };
            let is_module =
                |path: &Path| self.survey.folders.get(path).is_some_and(|f| !f.files.is_empty());
            let mut test = test_file(&path, text, is_module);
            let real = test.modules.iter().filter_map(|path| self.survey.follow(path));
            test.modules = Vec::from_iter(BTreeSet::from_iter(real));
            if test.modules.iter().any(|path| self.project.directory(path).is_some()) {
                tests.push(test);
            }
        }
        tests.into()
    }
}

/// Its `modules` are spelt as in the file, and may lead through symlinks or nowhere.
fn test_file(path: &Path, text: String, is_module: impl Fn(&Path) -> bool) -> TestFile {
    let folder = path.parent().unwrap_or(path);
    let mut tested = vec![folder];
    tested.extend(folder.parent().filter(|_| folder.ends_with(DEFAULT_FOLDER)));
    // `-test-directory` can name any folder below the module, such as `tests/unit`.
    if !tested.iter().any(|folder| is_module(folder)) {
        tested.extend(folder.ancestors().find(|above| is_module(above)));
    }
    let is_json = path.extension().is_some_and(|extension| extension == "json");
    let sources = if is_json { json_sources(&text) } else { native_sources(&text) };
    // The engines start a source from the module under test, not from the test file.
    let named = (tested.iter())
        .flat_map(|module| sources.iter().filter_map(|source| local_source(module, source)));
    let modules = tested.iter().map(|&module| module.into()).chain(named.map(Arc::from)).collect();
    TestFile { path: path.into(), modules, text }
}

fn native_sources(text: &str) -> Vec<String> {
    let facts = parse(FileId::default(), Format::Native, text);
    let runs = facts.blocks.iter().filter(|block| block.kind == "run");
    let modules = runs.flat_map(|run| run.body.blocks_of("module"));
    modules.filter_map(|module| Some(module.body.value("source")?.as_text()?.to_string())).collect()
}

fn json_sources(text: &str) -> Vec<String> {
    /// Wherever a block may stand, JSON also allows an array of them.
    fn each(value: &Value) -> &[Value] {
        value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
    }

    let document: Value = serde_json::from_str(text).unwrap_or_default();
    let by_label = each(&document).iter().flat_map(|body| each(&body["run"]));
    let runs = by_label.filter_map(Value::as_object).flat_map(|runs| runs.values()).flat_map(each);
    let modules = runs.flat_map(|run| each(&run["module"]));
    modules.filter_map(|module| Some(module["source"].as_str()?.to_owned())).collect()
}
