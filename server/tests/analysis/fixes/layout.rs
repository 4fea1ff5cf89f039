//! How the edits look.

use super::*;

fn call(body: &str) -> String {
    format!(
        "module \"network\" {{\n  source = \"./network\"\n}}\n\nmodule \"service\" {{\n{body}}}"
    )
}

#[track_caller]
fn assert_call(before: &str, after: &str) {
    let analysis = fixed(&format!("{}{NETWORK}{SERVICE}", call(before)));
    assert_eq!(text(&analysis, "main.tf"), call(after) + "\n");
}

#[test]
fn only_the_touched_group_is_aligned_again() {
    assert_call(
        "  source     = \"./service\" # ours\n  depends_on = [module.network]\n\n  network = \"main\" # é\n",
        "  source = \"./service\" # ours\n\n  network    = \"main\" # é\n  network_id = module.network.record_id\n\n  after = [module.network]\n",
    );
}

#[test]
fn a_group_that_was_not_aligned_stays_as_it_is() {
    assert_call(
        "\tsource = \"./service\"\n\tnetwork =    \"main\"\n\tdepends_on = [module.network]\n",
        "\tsource = \"./service\"\n\tnetwork =    \"main\"\n\tnetwork_id = module.network.record_id\n\n\tafter = [module.network]\n",
    );
}

#[test]
fn the_comments_of_a_depends_on_move_to_what_takes_its_place() {
    assert_call(
        "  source = \"./service\"\n\n  # Why.\n  depends_on = [\n    module.network, # for the record\n  ] /* slow */\n",
        "  source     = \"./service\"\n  network_id = module.network.record_id\n\n  # Why.\n  # for the record\n  /* slow */\n  after = [module.network]\n",
    );
}

#[test]
fn the_comments_of_deleted_code_go_with_it_and_a_heading_stays() {
    let inputs = "  source = \"./service\"\n\n  # Settings\n  network = \"main\" # its name\n  size    = 1\n  depends_on = [module.network]\n";
    let service = SERVICE
        .replace("content_base64", "content")
        .replace("\ndata", "\n# Finds the record.\ndata");
    let after = fixed(&format!("{}{NETWORK}{service}\n\nvariable \"size\" {{}}", call(inputs)));
    assert_has(&after, "main.tf", "  # Settings\n  size ");
    assert!(!text(&after, "main.tf").contains("its name"));
    assert!(!text(&after, "service/main.tf").contains("Finds"));
}

#[test]
fn long_lines_are_broken() {
    let names =
        ["alpha", "bravo", "charlie"].map(|name| format!("{name}_with_a_really_rather_long_name"));
    let declared = String::from_iter(
        names.iter().map(|it| format!("resource \"terraform_data\" \"{it}\" {{}}\n")),
    );
    let entries = names.map(|name| format!("terraform_data.{name}")).join(", ");
    let call =
        call(&format!("  source = \"./service\"\n  depends_on = [module.network, {entries}]\n"));
    let after = fixed(&format!("{declared}{call}{NETWORK}{SERVICE}"));
    assert_has(
        &after,
        "main.tf",
        "  after = [\n    module.network,\n    terraform_data.alpha_with",
    );
    assert!(after.project.files().all(|file| file.text.lines().all(|line| line.len() <= 120)));
}

#[test]
fn no_empty_line_is_left_over() {
    let inputs = "  source     = \"./service\"\n  network_id = module.network.record_id\n\n  after = [module.network]\n";
    assert_call("  depends_on = [module.network]\n\n  source = \"./service\"\n", inputs);
    assert_call("  source = \"./service\"\n\n  depends_on = [\"module.network\"]\n", inputs);
}

#[test]
fn inputs_stand_apart_from_a_value_of_several_lines() {
    assert_call(
        "  source = \"./service\"\n  network = lower(\n    \"main\"\n  )\n  depends_on = [module.network]\n",
        "  source = \"./service\"\n  network = lower(\n    \"main\"\n  )\n\n  network_id = module.network.record_id\n\n  after = [module.network]\n",
    );
}

#[test]
fn one_line_blocks_open_up_and_lists_keep_their_layout() {
    let more = r#"

resource "terraform_data" "empty" {}

resource "terraform_data" "short" { input = 1 }

locals {
  constant = 1
}

resource "terraform_data" "listed" {
  depends_on = [
    local.constant # why
  ]
}"#;
    let after = fixed(&(usual() + more));
    assert_has(&after, "service/main.tf", "\"empty\" {\n  depends_on = [var.after]\n}\n");
    assert_has(
        &after,
        "service/main.tf",
        "\"short\" {\n  input = 1\n\n  depends_on = [var.after]\n}\n",
    );
    assert_has(&after, "service/main.tf", "[\n    local.constant, # why\n    var.after,\n  ]\n");
}

#[test]
fn declarations_go_to_their_usual_files_even_if_those_are_empty() {
    let after =
        fixed(&format!("{}\n#- service/variables.tf\n\n#- network/outputs.tf\n# Outputs", usual()));
    assert!(text(&after, "service/variables.tf").starts_with("variable \"network_id\" {\n"));
    assert_has(&after, "service/variables.tf", "}\n\nvariable \"after\" {\n");
    assert!(
        text(&after, "network/outputs.tf").starts_with("# Outputs\n\noutput \"record_id\" {\n")
    );
}

#[test]
fn a_file_that_a_tofu_file_hides_gets_no_declarations() {
    let twins = "\n#- service/variables.tf\n# Terraform\n#- service/variables.tofu\n# OpenTofu";
    assert_has(&fixed(&(usual() + twins)), "service/main.tf", "variable \"network_id\"");
}

#[test]
fn a_file_without_a_last_line_end_gets_whole_lines() {
    let analysis = analyse(&usual());
    let mut project = analysis.project.clone();
    project.set_text(
        &crate::fixture::path("network/main.tf"),
        text(&analysis, "network/main.tf").trim_end().to_owned(),
    );
    assert_has(
        &rewritten(&Analysis::new(project)),
        "network/main.tf",
        "\"label\" {}\n\noutput \"record_id\" {\n",
    );
}
