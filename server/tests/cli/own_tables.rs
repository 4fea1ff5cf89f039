//! `.hcl-deps/providers`, and the versions in a lock file.

use serde_json::{Value, json};

use crate::git::commit;
use crate::harness::Sandbox;

const ROOT: &str = r#"
resource "terraform_data" "up" { input = 1 }
data "local_file" "x" {
  filename   = "x.txt"
  depends_on = [terraform_data.up]
}
resource "acme_server" "a" {
  size = data.local_file.x.content
  zone = data.local_file.x.content
}
"#;
const TABLE: &str = ".hcl-deps/providers/acme.txt";
const SIZE_REPLACES: &str =
    "acme 2.1.0\n@resource acme_server measured\nsize string ar\nzone string a\n";

fn with_roots(roots: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new("");
    roots.iter().for_each(|root| sandbox.write(&format!("{root}/main.tf"), ROOT));
    sandbox
}

/// For each root, in order.
fn replaces(sandbox: &Sandbox, path: &str) -> Value {
    let report = sandbox.run(&format!("check --format json {path}")).json();
    let findings = report["findings"].as_array().unwrap().iter();
    findings
        .filter(|it| it["code"] == "deferred-read")
        .map(|it| it["replaces"][0].clone())
        .collect()
}

#[test]
fn each_root_has_the_tables_of_the_nearest_folder() {
    let sandbox = with_roots(&["a/deep", "b", "c"]);
    sandbox.write(TABLE, format!("\u{feff}{}", SIZE_REPLACES.replace('\n', "\r\n")));
    sandbox.write(&format!("b/{TABLE}"), SIZE_REPLACES.replace(" ar", " a"));
    sandbox.write("c/.hcl-deps/providers/README.md", "No table is here.");
    let measured = json!({"address": "acme_server.a", "argument": "size"});
    let guessed = json!({"address": "acme_server.a", "argument": "zone", "basis": "not-measured"});
    assert_eq!(replaces(&sandbox, "."), json!([measured, null, guessed]));
    assert_eq!(replaces(&sandbox, "a/deep"), json!([measured]));
}

#[test]
fn the_lock_file_has_the_last_word_on_the_version() {
    let sandbox = with_roots(&["."]);
    sandbox.write(TABLE, SIZE_REPLACES);
    sandbox.write("versions.tf", "terraform {\n  required_providers { acme = \"~> 1.0\" }\n}");
    for (version, basis) in [("2.9.0", Value::Null), ("3.0.0-beta1", json!("other-version"))] {
        let lock =
            format!("provider \"example.com/corp/acme\" {{\r\n  version = \"{version}\"\r\n}}");
        sandbox.write(".terraform.lock.hcl", lock);
        assert_eq!(replaces(&sandbox, ".")[0]["basis"], basis);
    }
}

#[test]
fn a_faulty_table_is_reported_where_it_would_apply_and_is_not_used() {
    let sandbox = with_roots(&["a"]);
    sandbox.write("b/main.tf", "resource \"terraform_data\" \"b\" {}");
    for (text, fault) in [
        (format!("{SIZE_REPLACES}=======\n").into_bytes(), "is faulty at line 5: expected a name"),
        (b"\xff".to_vec(), "is faulty at line 1"),
    ] {
        sandbox.write(TABLE, text);
        let messages = sandbox.run("check --format json").fields("unreadable-input", "message");
        assert!(
            matches!(&*messages, [one] if one.starts_with(&format!("{TABLE} {fault}"))),
            "{messages:?}"
        );
        assert_eq!(replaces(&sandbox, ".")[0]["basis"], "not-measured");
    }
}

#[test]
fn impact_uses_the_table_and_marks_a_guess() {
    let sandbox = with_roots(&["."]);
    commit(&sandbox.path("."));
    sandbox.edit("main.tf", "input = 1", "input = 2");
    let replaced = || {
        let entry = &sandbox.run("impact --format json").json()["roots"][0]["replaced"][0];
        json!([entry["argument"], entry["certain"], entry["basis"]])
    };
    assert_eq!(replaced(), json!(["zone", false, "not-measured"]));
    sandbox.write(TABLE, SIZE_REPLACES);
    assert_eq!(replaced(), json!(["size", true, null]));
}

#[test]
fn a_table_of_format_1_still_loads_and_doubts_a_size() {
    let disk = "#- main.tf\nresource \"google_compute_disk\" \"a\" {\nname = \"a\"\nsize = 10\n}";
    let sandbox = Sandbox::new(disk);
    let stored = include_str!("../cases/stored/provider-table-1.txt");
    sandbox.write(".hcl-deps/providers/google.txt", stored);
    commit(&sandbox.path(""));
    assert_eq!(sandbox.run("providers --format json").json()[0]["table"]["origin"], "repository");
    sandbox.edit("main.tf", "10", "20");
    sandbox.run("impact").prints("google_compute_disk.a may be replaced");
    sandbox.edit("main.tf", "= \"a\"", "= \"b\"");
    sandbox.run("impact").prints("google_compute_disk.a will be replaced");
}
