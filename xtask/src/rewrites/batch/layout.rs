//! The files of one root that calls many cases as child modules, each behaving as if it were the root.

use serde_json::{Value, json};

use super::step::Step;
use crate::rewrites::case::Files;

pub const STATE_FILE: &str = "terraform.tfstate";

pub fn files(steps: &[&Step]) -> Files {
    let mut files = Files::new();
    let mut manifest = vec![json!({"Key": "", "Source": "", "Dir": "."})];
    for step in steps {
        let call = step.call();
        for (path, text) in step.configuration.iter().filter(|(path, _)| path.ends_with(".tf")) {
            // `path.module` keeps the value that it has in the case alone, so that it agrees with
            // `path.root`. That folder must exist for `..` to lead out of it.
            let folder = folder_of(path);
            if text.contains("path.module") {
                files.insert(format!("{folder}/.keep"), String::new());
            }
            let text = text.replace("path.module", &format!("\"{folder}\""));
            files.insert(format!("{call}/{path}"), text);
        }
        files.insert(format!("{call}.tf.json"), caller(step).to_string());
        files.extend(step.from.files.clone());
        list_modules(step, &call, &format!("./{call}"), ".", &mut manifest);
    }
    // With the list of modules written here, the batch needs no `init`.
    let manifest = json!({"Modules": manifest});
    files.insert(".terraform/modules/modules.json".to_owned(), manifest.to_string());

    let resources: Vec<&Value> = steps.iter().flat_map(|step| &step.from.resources).collect();
    let state = json!({"version": 4, "serial": 1, "lineage": "batch", "resources": resources});
    files.insert(STATE_FILE.to_owned(), state.to_string());
    files
}

/// The call of a case. Its outputs are passed on, since only a root's may not hide a secret.
fn caller(step: &Step) -> Value {
    let call = step.call();
    let mut root = json!({"module": {&call: step.variables}});
    root["module"][&call]["source"] = format!("./{call}").into();
    for (name, body) in blocks(&step.configuration, ".", "output") {
        if argument(body, "sensitive") != Some("true") {
            let value = format!("${{module.{call}.{name}}}");
            root["output"][format!("{call}_{name}")] = json!({"value": value});
        }
    }
    root
}

fn list_modules(step: &Step, key: &str, source: &str, folder: &str, manifest: &mut Vec<Value>) {
    manifest.push(json!({"Key": key, "Source": source, "Dir": joined(&step.call(), folder)}));
    for (name, body) in blocks(&step.configuration, folder, "module") {
        let source = argument(body, "source").unwrap_or_default().trim_matches('"');
        list_modules(step, &format!("{key}.{name}"), source, &joined(folder, source), manifest);
    }
}

pub fn required_inputs<'a>(files: &'a Files, folder: &str) -> Vec<&'a str> {
    let variables = blocks(files, folder, "variable").into_iter();
    variables
        .filter(|(_, body)| argument(body, "default").is_none())
        .map(|(name, _)| name)
        .collect()
}

fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or(".", |(folder, _)| folder)
}

fn joined(folder: &str, relative: &str) -> String {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "." => {}
            ".." => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    if parts.is_empty() { ".".to_owned() } else { parts.join("/") }
}

/// The name and text of each block of one kind in a module. Formatted text needs no parser for
/// this, and the product's parser should not help to judge the product.
fn blocks<'a>(files: &'a Files, folder: &str, kind: &str) -> Vec<(&'a str, &'a str)> {
    let opening = format!("{kind} \"");
    let own = files.iter().filter(|(path, _)| path.ends_with(".tf") && folder_of(path) == folder);
    let mut found = Vec::new();
    for (_, text) in own {
        for (start, _) in text.match_indices(&opening) {
            if start == 0 || text[..start].ends_with('\n') {
                let rest = &text[start + opening.len()..];
                found.extend(rest.split("\n}").next().and_then(|block| block.split_once('"')));
            }
        }
    }
    found
}

/// The first word of an argument's value.
fn argument<'a>(body: &'a str, name: &str) -> Option<&'a str> {
    let mut arguments = body.lines().filter_map(|line| line.split_once('='));
    arguments.find(|(left, _)| left.trim() == name)?.1.split_whitespace().next()
}
