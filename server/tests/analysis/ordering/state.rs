use std::sync::Arc;

use hcl_deps_check::Analysis;
use hcl_deps_config::Code;
use hcl_deps_config::InstanceKey;
use hcl_deps_config::project::{Environment, StateInput, VariableSource};
use hcl_deps_config::state::{LazyState, State, StateError};
use serde_json::{Value, json};

use super::{analyse_set_up, findings, hover_on, reported, short, state_input};

const CODE: Code = Code::CreateBeforeDestroyNotInState;
const FLAG: &str = "lifecycle { create_before_destroy = true }";

fn resource(module: &str, name: &str, instances: Value) -> Value {
    json!({"module": module, "mode": "managed", "type": "terraform_data", "name": name, "instances": instances})
}

fn state(resources: &[Value]) -> String {
    json!({"version": 4, "resources": resources}).to_string()
}

/// `a["blue"]` and `a["green"]` without the flag, and `c`, which depends on them.
fn blue_and_green() -> StateInput {
    state_input(&state(&[
        resource("", "a", json!([{"index_key": "blue"}, {"index_key": "green"}])),
        resource("", "c", json!([{"dependencies": ["terraform_data.a"]}])),
    ]))
}

fn with(input: &StateInput, terse: &str) -> Analysis {
    analyse_set_up(&terse.replace("FLAG", FLAG), |setup| setup.state = Some(input.clone()))
}

fn message(analysis: &Analysis) -> String {
    let finding = &findings(analysis, CODE)[0];
    short(&format!("{}; {}", finding.message, finding.help.as_ref().unwrap()))
}

#[test]
fn instances_without_the_flag_are_named_with_the_repair() {
    let analysis = with(&blue_and_green(), "res a { for_each = var.keys; FLAG }");
    assert_eq!(reported(&analysis, CODE), "hint @a");
    assert_eq!(
        message(&analysis),
        "terraform.tfstate lacks create_before_destroy for @a[\"blue\"] and @a[\"green\"]: one that is \
         removed now is still destroyed before @c is updated; run `terraform apply -refresh-only` before \
         you remove a key"
    );
    assert!(
        hover_on(&analysis, "create_before")
            .contains("missing from terraform.tfstate for 2 of 2 instances")
    );
}

#[test]
fn an_inherited_flag_counts_and_a_block_without_keys_does_not() {
    let inherited = "res a { for_each = var.keys }\nres c { input = @a; FLAG }";
    assert_eq!(reported(&with(&blue_and_green(), inherited), CODE), "hint @a");
}

#[test]
fn it_is_a_warning_once_the_key_has_left() {
    let shapes = [
        ("toset([\"blue\"])", "", "warning"),
        ("{}", "", "warning"),
        ("local.k", "locals { k = merge({ blue = @x.id }, { red = 2 }) }", "warning"),
        ("{ for k, v in { blue = true, green = false } : k => v if v }", "", "warning"),
        ("@up", "res up { for_each = toset([\"blue\"]) }", "warning"),
        ("var.v", "variable v { type = set(string); default = [\"blue\"] }", "warning"),
        ("toset([\"blue\", \"green\"])", "", "hint"),
        ("toset([\"blue\", var.on])", "", "hint"),
        ("toset(split(\",\", \"blue\"))", "", "warning"),
        ("toset(provider::acme::split(\"blue\"))", "", "hint"),
        ("{ for k in [\"blue\", \"green\"] : k => k if k != var.on }", "", "hint"),
        // A default that explains nothing in state is not the value in use.
        ("var.v", "variable v { default = {} }", "hint"),
        ("toset([\"blue\"])", "moved { from = @a[\"green\"]; to = @a[\"blue\"] }", "hint"),
    ];
    for (keys, rest, severity) in shapes {
        let analysis =
            with(&blue_and_green(), &format!("res a {{ for_each = {keys}; FLAG }}\n{rest}"));
        assert_eq!(reported(&analysis, CODE), format!("{severity} @a"), "{keys}");
        assert_eq!(message(&analysis).contains("restore the key"), severity == "warning");
    }
}

#[test]
fn keys_may_come_from_variable_files() {
    let cases = [
        ("terraform.tfvars", "v = { blue = 1 }", "warning"),
        ("x.auto.tfvars.json", r#"{"v": {"blue": 1}}"#, "warning"),
        ("terraform.tfvars", "v = { blue = 1, green = 1 }", "hint"),
        ("terraform.tfvars", "v = {", "hint"),
        ("prod.tfvars", "v = { blue = 1 }", "hint"),
        ("prod.tfvars", "other = 1", "warning"),
    ];
    for (name, text, severity) in cases {
        let source = VariableSource::file(name, text);
        let sources = vec![Arc::new(source.unwrap_or_else(|_| VariableSource::unreadable(name)))];
        let terse = "variable v { default = { blue = 1 } }\nres a { for_each = var.v; FLAG }";
        let analysis = analyse_set_up(&terse.replace("FLAG", FLAG), |setup| {
            let state = setup.state.insert(blue_and_green());
            let sources = sources.clone();
            match name {
                "prod.tfvars" => state.other_variable_files = sources,
                _ => setup.environments = vec![Environment { sources, ..Environment::default() }],
            }
        });
        assert_eq!(reported(&analysis, CODE), format!("{severity} @a"), "{name}: {text}");
    }
}

#[test]
fn after_a_failed_destroy_only_the_removed_instance_is_named() {
    let input = state_input(&state(&[resource(
        "",
        "a",
        json!([{"index_key": 0, "create_before_destroy": true}, {"index_key": 0, "deposed": "1f"}, {"index_key": 1}]),
    )]));
    let analysis = with(&input, "variable n { default = 1 }\nres a { count = var.n; FLAG }");
    assert!(message(&analysis).starts_with("@a[1] has left the configuration"));
    assert!(message(&analysis).ends_with("(the keys are those of the default of var.n)"));
}

#[test]
fn keys_are_followed_through_module_instances() {
    let input = state_input(&state(&[
        resource("module.m[\"a.b\"]", "a", json!([{"index_key": "x"}, {"index_key": "y"}])),
        resource("module.m[\"gone\"]", "a", json!([{"index_key": "x"}])),
    ]));
    let analysis = with(
        &input,
        "module m { source = \"./m\"; for_each = { \"a.b\" = [\"x\"] }; keys = each.value }
        #- m/main.tf
        variable keys { type = set(string) }
        res a { for_each = var.keys; FLAG }",
    );
    let left = r#"module.m["a.b"].@a["y"] and module.m["gone"].@a["x"] have left"#;
    assert!(message(&analysis).starts_with(left), "{}", message(&analysis));
}

#[test]
fn state_is_not_read_for_a_root_that_cannot_use_it() {
    let input = StateInput { state: LazyState::new(|| panic!("read")), ..blue_and_green() };
    assert_eq!(reported(&with(&input, "res a { for_each = var.keys }\nres c { FLAG }"), CODE), "");
}

#[test]
fn unreadable_state_is_explained_without_its_values() {
    let wrong_type = state(&[resource("", "a", json!([{"create_before_destroy": "SECRET"}]))]);
    let cases = [
        ("", "it is empty"),
        (" \r\n", "it is empty"),
        (
            r#"{"serial": 1, "encrypted_data": "SECRET", "encryption_version": "v0"}"#,
            "it is encrypted",
        ),
        (r#"{"version": 3, "modules": []}"#, "version 3"),
        (r#"{"version": 5, "resources": {"a": "SECRET"}}"#, "version 5"),
        (r#"{"format_version": "1.0", "values": {}}"#, "show -json"),
        (r#"{"password": "SECRET"}"#, "not a state file"),
        (r#"{"version": "SECRET"}"#, "line 1"),
        (r#""SECRET""#, "line 1"),
        (r#"{"version": 4, "resources": [{"mode": "SECRET"#, "cut short"),
        (&wrong_type, "line 1"),
    ];
    for (json, reason) in cases {
        let analysis =
            with(&state_input(json), "res up {}\nres a { count = 2; input = @up.id; FLAG }");
        let found = findings(&analysis, Code::UnreadableInput);
        assert!(found[0].message.contains(reason), "{json}: {}", found[0].message);
        assert!(!format!("{found:?}").contains("SECRET"));
        assert_eq!(reported(&analysis, Code::CreateBeforeDestroyInherited), "hint @up");
    }
}

#[test]
fn the_reader_takes_state_as_people_save_it_and_keeps_no_values() {
    let deep = format!("{}{}", "[".repeat(50_000), "]".repeat(50_000));
    let json = state(&[
        resource(
            "module.m[0].module.n[\"é\\\"]$${x}\"]",
            "a",
            json!([{"attributes": ["SECRET", "DEEP"]}]),
        ),
        json!({"mode": "data", "type": "terraform_data", "name": "a", "instances": [{}]}),
    ]);
    let json = format!("{}\r\n", json.replace("\"DEEP\"", &deep));
    let state = State::read(json.as_bytes()).unwrap();
    let keys = [InstanceKey::Index(0), InstanceKey::Key("é\"]${x}".into()), InstanceKey::None];
    assert_eq!(*state.instances("module.m.module.n.terraform_data.a")[0].keys, keys);
    assert_eq!(state.instances("terraform_data.a"), []);
    assert!(!format!("{state:?}").contains("SECRET"));
    assert!(matches!(State::read(&b"\xff\xfe{\0"[..]), Err(StateError::Malformed { .. })));
}
