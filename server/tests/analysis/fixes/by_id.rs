//! The forms of a computed input, from an argument that takes the id down to the wrapper.

use super::choices::VPC;
use super::*;

/// A module that looks up by name what the root makes, and reads what the resource does not have.
fn by_name(type_name: &str, argument: &str, name: &str, callers: usize) -> Analysis {
    let place =
        if type_name.starts_with("azurerm") { "\n  resource_group_name = \"group\"" } else { "" };
    let other =
        "\n#- other/main.tf\nmodule \"app\" {\n  source = \"../app\"\n  name   = \"theirs\"\n}";
    let made = name.replace("var.name", "\"ours\"").replace("${\"ours\"}", "ours");
    analyse(&format!(
        "resource \"{type_name}\" \"this\" {{\n  {argument} = {made}{place}\n}}\n\n\
         module \"app\" {{\n  source     = \"./app\"\n  name       = \"ours\"\n  depends_on = [{type_name}.this]\n}}\n\
         #- app/main.tf\nvariable \"name\" {{}}\n\ndata \"{type_name}\" \"it\" {{\n  {argument} = {name}{place}\n}}\n\n\
         output \"all\" {{\n  value = data.{type_name}.it\n}}{}",
        if callers > 1 { other } else { "" }
    ))
}

#[test]
fn an_id_that_is_or_ends_with_the_name_takes_its_place_at_the_call() {
    for (type_name, argument, value) in [
        ("aws_s3_bucket", "bucket", "aws_s3_bucket.this.id"),
        ("azurerm_virtual_network", "name", "basename(azurerm_virtual_network.this.id)"),
        ("google_compute_network", "name", "basename(google_compute_network.this.id)"),
    ] {
        let before = by_name(type_name, argument, "var.name", 2);
        let after = rewritten(&before);
        assert_has(&after, "main.tf", &format!("name   = {value}\n}}"));
        assert_eq!(text(&after, "app/main.tf"), text(&before, "app/main.tf"));
    }
}

#[test]
fn a_name_that_the_module_builds_gives_way_to_a_new_input() {
    let alone = rewritten(&by_name("aws_s3_bucket", "bucket", "\"${var.name}-logs\"", 1));
    assert_has(&alone, "app/main.tf", "bucket = var.it_bucket_id\n");
    assert!(!text(&alone, "app/main.tf").contains("variable \"name\""));

    let shared = rewritten(&by_name("aws_s3_bucket", "bucket", "\"${var.name}-logs\"", 2));
    let kept = "bucket = var.it_bucket_id == null ? \"${var.name}-logs\" : var.it_bucket_id\n";
    assert_has(&shared, "app/main.tf", kept);
}

#[test]
fn a_second_caller_uses_the_input_that_the_first_added() {
    let callers = "module \"second\" {\n  source = \"./app\"\n  depends_on = [module.vpc]\n}\n#- other/main.tf\nmodule \"app\" {\n  source = \"../app\"\n}\n#- vpc/";
    let after = fixed(&VPC.replace("#- vpc/", callers));
    assert_eq!(text(&after, "main.tf").matches("vpc_id = module.vpc.vpc_id").count(), 2);
    assert_eq!(text(&after, "app/main.tf").matches("var.vpc_id == null").count(), 1);
}

#[test]
fn a_wrapper_around_a_condition_that_can_change_in_place_is_a_choice() {
    let fixture = VPC
        .replace("\"this\" {\n", "\"this\" {\n  count = path.cwd == \"\" ? 1 : 0\n")
        .replace("this.id", "this[0].id");
    let analysis = analyse(&fixture);
    assert_unproven(&analysis);
    let assumed = "what data.aws_vpc.selected finds never has its tags changed in place.";
    assert_eq!(remedy(&analysis, Form::ComputedInput).assumes.as_deref(), Some(assumed));
}

#[test]
fn the_wrapper_stands_once_in_a_local_and_is_named_for_the_module() {
    let second =
        "\nmodule \"second\" {\n  source = \"./service\"\n  depends_on = [module.network]\n}";
    let after = fixed(&format!("{CALLS}{second}{NETWORK}{SERVICE}"));
    let wrapper = "  network_filename = values({\n    (jsonencode(var.network_id)) = \"out/${var.network}.txt\"\n  })[0]\n";
    assert_has(&after, "service/main.tf", wrapper);
    assert_has(&after, "service/main.tf", "filename = local.network_filename\n");
    assert_eq!(text(&after, "service/main.tf").matches("jsonencode").count(), 1);
    assert!(!text(&after, "service/main.tf").contains("record"));
    assert_eq!(text(&after, "main.tf").matches("network_id = module.network.record_id").count(), 2);
}
