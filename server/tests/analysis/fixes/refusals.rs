//! Shapes without a proven rewrite: nothing is edited, and the reason is given.

use hcl_deps_config::project::Access;

use super::*;

#[test]
fn a_lookup_that_feeds_count_for_some_inputs() {
    let user = "\n\nvariable \"on\" {}\n\nresource \"terraform_data\" \"each\" {\n  count = var.on ? length(data.local_file.network.content_base64) : 0\n}";
    let calls = usual().replace("  depends_on", "  on = var.on\n  depends_on");
    let analysis = analyse(&format!("variable \"on\" {{}}\n{calls}{user}"));
    assert_refused(&analysis, "feeds count of module.service.terraform_data.each");
}

#[test]
fn a_lookup_elsewhere_that_waits_through_the_same_depends_on() {
    let lookup = "data \"local_file\" \"other\" {\n  filename = jsonencode(module.service)\n}";
    let analysis = analyse(&format!("{}\n#- other.tf\n{lookup}", usual()));
    assert_refused(&analysis, "data.local_file.other also waits for this depends_on");
}

#[test]
fn more_lookups_than_the_limit() {
    let lookups: String =
        (0..500).map(|n| format!("\ndata \"aws_region\" \"r{n}\" {{}}")).collect();
    assert_refused(&analyse(&(usual() + &lookups)), "more than 500 lookups");
}

#[test]
fn an_upstream_whose_instance_nothing_names() {
    let fixture = usual().replace(
        "source = \"./network\"",
        "source = \"./network\"\n  for_each = var.all\n  name = lower(each.value.name)",
    );
    assert_refused(
        &analyse(&format!("variable \"all\" {{}}\n{fixture}")),
        "nothing shows whether module.network.local_file.record makes",
    );
}

#[test]
fn an_upstream_that_is_not_on_disk_is_left_to_the_user() {
    let analysis = analyse(&format!("{}{SERVICE}", CALLS.replace("./network", "acme/network/aws")));
    assert_refused(&analysis, "module.network, whose source is not on disk");
    assert_eq!(offered(&analysis), ["read-at-plan?", "gate?"]);
    let fix = remedy(&analysis, Form::ReadAtPlan);
    assert_eq!(fix.title, "Read the lookup at plan, if what it finds exists already (2 files)");
    assert_has(&applied(&analysis, &fix), "main.tf", "after = [module.network]");
}

#[test]
fn many_scripts_and_no_evidence() {
    let script = |n| {
        format!(
            "\nresource \"terraform_data\" \"step{n}\" {{\n  provisioner \"local-exec\" {{\n    command = \"make\"\n  }}\n}}"
        )
    };
    let scripts: String = (0..4).map(script).collect();
    let analysis = analyse(&format!("{CALLS}\n#- network/main.tf{scripts}{SERVICE}"));
    assert_refused(&analysis, "is not sure to find one managed resource");
    assert_eq!(offered(&analysis)[..2], ["read-at-plan?", "computed-input?"]);
}

#[test]
fn folders_that_may_not_be_edited() {
    for (access, state) in [
        (Access::ReadOnly, "is read-only"),
        (Access::Downloaded, "was downloaded"),
        (Access::OutsideWorkspace, "is outside the workspace"),
    ] {
        assert_refused(
            &analyse_closed(&usual(), "service", access),
            &format!("{state}, and no input"),
        );
        assert_refused(
            &analyse_closed(&usual(), "network", access),
            &format!("{state} and has no output"),
        );
    }
    assert_refused(&analyse_closed(&usual(), "", Access::ReadOnly), "main.tf is read-only");
}

#[test]
fn an_input_that_also_decides_instances() {
    let user = "\n\nresource \"terraform_data\" \"each\" {\n  for_each = toset([var.network])\n}";
    let fixture = usual().replace("  depends_on", "  network = \"main\"\n  depends_on") + user;
    assert_refused(
        &analyse_closed(&fixture, "service", Access::ReadOnly),
        "it decides the instances of",
    );
}

#[test]
fn a_file_with_syntax_errors() {
    assert_refused(
        &analyse(&format!("{}\n#- service/more.tf\nresource \"a_b\" \"c\" {{\n  d =", usual())),
        "service/more.tf has syntax errors",
    );
}

#[test]
fn json() {
    let call =
        r#"{"module": {"service": {"source": "./service", "depends_on": ["module.network"]}}}"#;
    let fixture = format!(
        "module \"network\" {{\n  source = \"./network\"\n}}\n#- call.tf.json\n{call}{NETWORK}{SERVICE}"
    );
    assert_refused(&analyse(&fixture), "call.tf.json is JSON");
    let lookup = r#"{"data": {"local_file": {"network": {"filename": "out/main.txt"}}}}"#;
    assert_refused(
        &analyse(&format!("{CALLS}{NETWORK}\n#- service/main.tf.json\n{lookup}")),
        "main.tf.json is JSON",
    );
}

#[test]
fn an_overridden_block() {
    let padding = "# Far longer than the file that it overrides.\n".repeat(20);
    let patch =
        format!("\n#- override.tf\n{padding}module \"service\" {{\n  network = \"main\"\n}}");
    assert_refused(
        &analyse(&(usual() + &patch)),
        "module.service is overridden in project/override.tf",
    );
}

const WHOLE: &str = "variable \"on\" {}\nlocals {\n  all = { network = module.network }\n}\n";

#[test]
fn a_resource_that_stores_the_whole_upstream_module() {
    let stored = "resource \"terraform_data\" \"copy\" {\n  triggers_replace = jsonencode(module.network)\n}\n";
    for whole in [
        "triggers_replace = jsonencode(module.network)",
        "for_each = module.network",
        "input = [for value in module.network : value]",
        "input = length(module.network)",
        "input = try(local.all.network, null)",
        "input = var.on ? module.network : null",
    ] {
        let user = stored.replace("triggers_replace = jsonencode(module.network)", whole);
        let analysis = analyse(&format!("{WHOLE}{user}{}", usual()));
        assert_refused(&analysis, "terraform_data.copy takes all of module.network");
    }
    for picked in
        ["local.all.network.name", "[for each in local.all : each.name]", "keys(local.all)"]
    {
        let user = stored.replace("jsonencode(module.network)", picked);
        let name = "\n#- network/outputs.tf\noutput \"name\" {\n  value = var.name\n}";
        assert_has(
            &fixed(&format!("{WHOLE}{user}{}{name}", usual())),
            "network/outputs.tf",
            "record_id",
        );
    }
}

#[test]
fn an_ephemeral_output_upstream() {
    let output = "\n\noutput \"token\" {\n  value     = \"secret\"\n  ephemeral = true\n}";
    assert_refused(&analyse(&format!("{CALLS}{NETWORK}{output}{SERVICE}")), "is ephemeral");
}

#[test]
fn an_after_that_would_make_another_callers_lookups_wait() {
    let other = "resource \"terraform_data\" \"keys\" {}\n\nmodule \"other\" {\n  source = \"./service\"\n  count = length([terraform_data.keys.id])\n}\n";
    let remote = "\n\nmodule \"remote\" {\n  source = \"acme/agent/aws\"\n}";
    assert_refused(
        &analyse(&format!("{other}{}{remote}", usual())),
        "reads in module.other.module.remote would start to wait",
    );
}

#[test]
fn unsafe_fixes_need_consent() {
    let outcome = hcl_deps_fix::fix_all(&analyse(&usual()), &Selection::default());
    assert_eq!((outcome.applied.len(), outcome.withheld.len()), (0, 1));
}

#[test]
fn a_file_that_an_upstream_data_source_may_write() {
    let upstream = "\n#- network/main.tf\ndata \"external\" \"build\" {}\nresource \"terraform_data\" \"label\" {}";
    assert_refused(
        &analyse(&format!("{CALLS}{upstream}{SERVICE}")),
        "whether module.network.data.external.build makes",
    );
}
