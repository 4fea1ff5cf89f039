//! Objects that get another address, or lose theirs. Each plan is what the real engines give.

use hcl_deps_impact::forecast::Remedy;

use super::{assert_plan, forecast};

const MODULE: &str = "\n#- t/main.tf\nresource \"terraform_data\" \"t\" {}\n";
const TOFU: &str = "#- engine.tofu\n";

fn call(name: &str, repetition: &str) -> String {
    format!("module \"{name}\" {{\nsource = \"./t\"\n{repetition}\n}}\n")
}

#[test]
fn a_count_on_a_call_needs_a_moved_block_in_terraform_and_none_in_opentofu() {
    for (count, ends) in [
        ("«¦count = 1»", ["module.a", "module.a[0]"]),
        ("«count = 1¦»", ["module.a[0]", "module.a"]),
    ] {
        let fixture = call("a", count) + MODULE;
        let lost =
            ["will destroy module.a.terraform_data.t", "will create module.a.terraform_data.t"];
        assert_plan(&fixture, &lost);
        let Some(Remedy::Moved { from, to, .. }) = &forecast(&fixture).predictions[0].remedy else {
            panic!("no moved block is offered for {count}");
        };
        assert_eq!([from, to].map(ToString::to_string), ends);
        assert_plan(&format!("«¦moved {{\nfrom = {from}\nto = {to}\n}}»\n{fixture}"), &[]);
        assert_plan(&(fixture + TOFU), &[]);
    }
}

#[test]
fn opentofu_does_not_move_a_call_that_a_moved_block_names() {
    let moved = "moved {\nfrom = module.old\nto = module.a\n}\n";
    assert_plan(
        &(call("a", "«¦count = 1»") + moved + MODULE + TOFU),
        &["will destroy module.a.terraform_data.t", "will create module.a.terraform_data.t"],
    );
}

#[test]
fn a_move_from_what_is_still_declared_fails_the_plan() {
    let moved = "«¦moved {\nfrom = terraform_data.a\nto = terraform_data.b\n}\n\
                 resource \"terraform_data\" \"b\" {}»\n";
    let forecast = forecast(&format!("{moved}resource \"terraform_data\" \"a\" {{}}"));
    assert_eq!(super::lines(&forecast.predictions)[0], "will reject terraform_data.a");
}

#[test]
fn the_objects_of_a_deleted_call_defer_no_read() {
    let fixture = |upstream: &str| {
        let read = "data \"local_file\" \"d\" { depends_on = [module.up] }";
        format!("module \"up\" {{ source = \"./up\" }}\n{read}\n#- up/main.tf\n{upstream}{MODULE}")
    };
    let inner = |repetition| call("in", repetition).replace("./t", "../t");
    let destroyed = "will destroy module.up.module.in.terraform_data.t";
    assert_plan(&fixture(&format!("«{}¦»", inner(""))), &[destroyed]);
    assert_plan(&fixture(&inner("count = «1¦0»")), &[destroyed, "will defer data.local_file.d"]);
}

#[test]
fn a_further_key_destroys_none_of_the_others() {
    let fixture = |keys| {
        format!(
            "variable \"a\" {{}}\nresource \"terraform_data\" \"t\" {{ for_each = toset({keys}) }}"
        )
    };
    let created = "may create terraform_data.t";
    assert_plan(&fixture("[\"x\"«¦, var.a»]"), &[created]);
    assert_plan(&fixture("[var.a«¦, \"x\"»]"), &[created]);
    assert_plan(&fixture("[var.a, \"«x¦y»\"]"), &["may destroy terraform_data.t", created]);
}

#[test]
fn no_index_is_a_key() {
    assert_plan(
        "variable \"a\" {}\nresource \"terraform_data\" \"t\" { «count = 2¦for_each = var.a» }",
        &["will destroy terraform_data.t", "may create terraform_data.t"],
    );
}
