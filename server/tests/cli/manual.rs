//! The manual's commands give the output that it shows, and its links lead somewhere.

use std::fs;
use std::path::{Path, PathBuf};

use regex_lite::Regex;

use crate::git::commit;
use crate::harness::Sandbox;

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn pages(folders: &[&str]) -> Vec<(PathBuf, String)> {
    let listed = folders.iter().flat_map(|it| fs::read_dir(repository().join(it)).unwrap());
    let paths = listed
        .map(|it| it.unwrap().path())
        .filter(|it| it.extension().is_some_and(|it| it == "md"));
    paths.map(|it| (it.clone(), fs::read_to_string(it).unwrap().replace('\r', ""))).collect()
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).unwrap()
}

#[test]
fn each_session_prints_what_the_manual_shows() {
    let session = regex(
        r"(?s)<!-- in ([\w-]+)(?:; (\S+): ([^\n]+) => ([^\n]+))? -->\n```console\n\$ hcl-deps ([^\n]+)\n(.*?)```",
    );
    let words = |text: &str| Vec::from_iter(text.split_whitespace()).join(" ");
    let mut stale = Vec::new();
    for (path, text) in pages(&[".", "docs"]) {
        assert_eq!(
            session.find_iter(&text).count(),
            text.matches("```console").count(),
            "{path:?}"
        );
        for found in session.captures_iter(&text) {
            let sandbox = Sandbox::new("");
            sandbox.lay(&repository().join("examples").join(&found[1]));
            commit(&sandbox.path(""));
            if let Some(file) = found.get(2) {
                sandbox.edit(file.as_str(), &found[3], &found[4]);
            }
            let printed = sandbox.run(&found[5]).stdout;
            let parts =
                Vec::from_iter(found[6].split("...").map(|it| regex_lite::escape(&words(it))));
            if !regex(&format!("^{}$", parts.join(".*"))).is_match(&words(&printed)) {
                stale.push(format!("{}: hcl-deps {} prints\n{printed}", path.display(), &found[5]));
            }
        }
    }
    assert!(stale.is_empty(), "{}", stale.join("\n"));
}

#[test]
fn each_other_command_is_a_valid_call() {
    let (call, sandbox, mut count) =
        (regex(r"(?m)(?:^|\| |- |run: )hcl-deps ([^#|>\n]+)"), Sandbox::new(""), 0);
    for (_, text) in pages(&[".", "docs", "docs/rules"]) {
        for found in text.split("```").skip(1).step_by(2).flat_map(|it| call.captures_iter(it)) {
            sandbox.run(&format!("{} --help", &found[1])).exits(0);
            count += 1;
        }
    }
    assert!(count > 20, "only {count} were found");
}

#[test]
fn each_link_leads_to_a_file_and_a_heading() {
    let (link, mut broken) = (regex(r"\]\(([^):#]*)(?:#([^)]+))?\)"), Vec::new());
    let anchor = |line: &str| {
        let title = line.strip_prefix('#')?.trim_start_matches('#').trim().to_lowercase();
        Some(
            title
                .replace(' ', "-")
                .replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), ""),
        )
    };
    for (path, text) in pages(&[".", "docs", "docs/dev", "docs/rules"]) {
        for found in link.captures_iter(&text) {
            let target =
                if found[1].is_empty() { path.clone() } else { path.with_file_name(&found[1]) };
            let has = |wanted: &str| {
                fs::read_to_string(&target)
                    .unwrap()
                    .lines()
                    .filter_map(anchor)
                    .any(|it| it == wanted)
            };
            if !target.exists() || found.get(2).is_some_and(|it| !has(it.as_str())) {
                broken.push(format!("{}: {}", path.display(), &found[0]));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}
