//! An analysis that keeps earlier results must give what a fresh one gives.

use std::path::{Path, PathBuf};

use hcl_deps_check::{Analysis, Root};
use hcl_deps_config::Code;
use hcl_deps_config::project::{Project, SourceFile};
use hcl_deps_views::hints::hints;

fn project_of(folder: &Path) -> Project {
    let (mut project, mut pending) = (Project::default(), vec![folder.to_owned()]);
    while let Some(path) = pending.pop() {
        match std::fs::read_dir(&path) {
            Ok(entries) => pending.extend(entries.map(|entry| entry.unwrap().path())),
            Err(_) => project.set_text(&path, std::fs::read_to_string(&path).unwrap()),
        }
    }
    project
}

/// So that the blocks which an edit leaves alone are the very same, as in a large module.
fn with_a_file_for_each_block(whole: &Project) -> Project {
    let mut project = Project::default();
    for file in whole.files().filter(|file| file.path.extension().unwrap() != "json") {
        for (number, block) in file.blocks.iter().enumerate() {
            let name = format!("{number}_{}", file.path.file_name().unwrap().display());
            project.set_text(&file.path.with_file_name(name), file.slice(block.at).to_owned());
        }
    }
    project
}

fn cases(groups: &[&str]) -> Vec<PathBuf> {
    let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases").canonicalize().unwrap();
    let folders = groups.iter().flat_map(|group| cases.join(group).read_dir().unwrap());
    folders.map(|entry| entry.unwrap().path()).collect()
}

fn edited(before: &Analysis, file: &SourceFile, text: String) -> Analysis {
    let mut project = before.project.clone();
    project.set_text(&file.path, text.clone());
    let (live, fresh) = (before.update(project.clone()), Analysis::new(project));
    let flows =
        |analysis: &Analysis| analysis.roots.iter().map(|root| flow_of(root)).collect::<Vec<_>>();
    assert_eq!(live.findings(), fresh.findings(), "{:?} as\n{text}", file.path);
    assert_eq!(hints(&live, file.id), hints(&fresh, file.id), "{:?} as\n{text}", file.path);
    assert_eq!(flows(&live), flows(&fresh), "{:?} as\n{text}", file.path);
    for (live, fresh) in live.roots.iter().zip(fresh.roots.iter()) {
        assert_eq!(live.graph.dependency_order(), fresh.graph.dependency_order());
        for node in fresh.graph.nodes() {
            let [kept, new] =
                [live, fresh].map(|it| (it.graph.dependencies(node), it.graph.dependents(node)));
            assert_eq!(kept, new, "{} after {:?} as\n{text}", fresh.graph.address(node), file.path);
            let (kept, new) = (live.evaluation.values(node), fresh.evaluation.values(node));
            assert!(kept == new, "{} after {:?} as\n{text}", fresh.graph.address(node), file.path);
        }
    }
    live
}

fn flow_of(root: &Root) -> String {
    format!("{:?}", root.flow)
}

/// Types a letter into each string, a space after each `=` and a comment before each block.
#[test]
fn every_edit_without_a_new_edge_of_the_recorded_cases() {
    let mut edits = 0;
    for case in cases(&["reports", "ordering", "fix", "values", "names"]) {
        let before = Analysis::new(project_of(&case));
        for file in before.project.files() {
            for (mark, typed) in [("= \"", "x"), (" =", " "), ("\n\n", "# é\r\n")] {
                for (at, _) in file.text.match_indices(mark) {
                    let (head, tail) = file.text.split_at(at + mark.len());
                    edited(&before, file, format!("{head}{typed}{tail}"));
                    edits += 1;
                }
            }
        }
    }
    assert!(edits > 300, "only {edits} edits were tried");
}

/// Removes each block and attribute, and empties each block. One edit follows the other, and the
/// last restores the file, so that stale values would add up.
#[test]
fn every_structural_edit_of_the_recorded_cases() {
    let mut edits = 0;
    for case in cases(&["reports", "ordering", "deferral", "fix", "values", "names"]) {
        let original = with_a_file_for_each_block(&project_of(&case));
        let mut live = Analysis::new(original.clone());
        for file in original.files() {
            for block in &file.blocks {
                let header = block.header.end as usize;
                let inside = header + file.text[header..].find('{').unwrap() + 1;
                let removed = block.attributes.iter().copied().chain([block.at]);
                let removals = removed.map(|span| (span.range(), ""));
                for (range, new) in removals.chain([(inside..inside, "\ncount = 0\n")]) {
                    let mut text = file.text.clone();
                    text.replace_range(range, new);
                    live = edited(&live, file, text);
                    edits += 1;
                }
            }
            live = edited(&live, file, file.text.clone());
        }
    }
    assert!(edits > 1000, "only {edits} edits were tried");
}

/// Within a cycle, a value depends on where the evaluation entered.
#[test]
fn an_edit_to_one_of_two_consumers_of_a_cycle() {
    let shared = r#"
resource "aws_subnet" "all" { for_each = var.names }
locals {
  a = concat(values(aws_subnet.all), local.b)
  b = local.a
}
resource "aws_lb" "first" { subnets = local.a }
"#;
    let second = "resource \"aws_lb\" \"second\" { subnets = local.b }\n";
    let path = Path::new("/cycle/second.tf");
    let project = Project::from_texts([(Path::new("/cycle/first.tf"), shared), (path, second)]);
    let mut live = Analysis::new(project.clone());
    for extra in ["locals { c = 1 }", "locals { d = 1 }"] {
        live = edited(&live, project.file_at(path).unwrap(), format!("{second}{extra}"));
    }
    assert!(live.findings().iter().any(|finding| finding.code == Code::DestroyBeforeUpdate));
}

/// An argument that nothing reads is not evaluated, until another file starts to read it.
#[test]
fn a_first_reader_of_an_argument() {
    let (made, reader) = (Path::new("/reads/made.tf"), Path::new("/reads/reader.tf"));
    let project = Project::from_texts([
        (made, "resource \"terraform_data\" \"a\" { input = 0 }"),
        (reader, ""),
    ]);
    let mut live = Analysis::new(project.clone());
    for count in ["1", "terraform_data.a.input"] {
        let text = format!("resource \"terraform_data\" \"b\" {{ count = {count} }}");
        live = edited(&live, project.file_at(reader).unwrap(), text);
    }
    let root = &live.roots[0];
    assert!(!root.flow.is_live(root.graph.at_address("terraform_data.b").unwrap()));
}
