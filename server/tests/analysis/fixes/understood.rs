//! Whatever a proof does not understand leaves a choice, and what it does gives a plain rewrite.

use super::*;

/// A lookup named `it` beside its resource, and a user of one attribute.
fn beside(type_name: &str, made: &str, sought: &str, attribute: &str) -> String {
    format!(
        "variable \"v\" {{}}\nresource \"{type_name}\" \"it\" {{\n{made}\n}}\n\
         data \"{type_name}\" \"it\" {{\n{sought}\ndepends_on = [{type_name}.it]\n}}\n\
         resource \"terraform_data\" \"user\" {{\ntriggers_replace = data.{type_name}.it.{attribute}\n}}\n"
    )
}

fn is_value_proven(fixture: &str) -> bool {
    offered(&analyse(fixture)).contains(&"value".to_owned())
}

#[test]
fn only_a_measured_pair_under_its_conditions_is_equal() {
    let parameter = |made: &str, sought: &str| {
        beside("aws_ssm_parameter", &format!("name = \"a\"\n{made}"), sought, "value")
    };
    assert!(is_value_proven(&parameter("value = var.v", "name = \"a\"")));
    for fixture in [
        parameter("value = var.v\ninsecure_value = var.v", "name = \"a\""),
        parameter("value = var.v", "name = \"a:stable\""),
        parameter("value = var.v", "name = \"a\"\nwith_decryption = false"),
        beside("aws_sns_topic", "name = uuid()", "name = uuid()", "arn"),
        beside("aws_sns_topic", "name = provider::x::f(1)", "name = provider::x::f(1)", "arn"),
        beside("azurerm_resource_group", "name = \"a\"", "name = \"a\"", "id"),
    ] {
        assert!(!is_value_proven(&fixture), "{fixture}");
    }
}

#[test]
fn a_type_whose_lookup_is_not_known_has_no_proof() {
    assert_unproven(&analyse(&beside(
        "aws_db_subnet_group",
        "name = \"a\"",
        "name = \"a\"",
        "arn",
    )));
}

#[test]
fn a_block_of_an_unknown_type_keeps_the_lookup_and_makes_a_choice() {
    let topic = beside("aws_sns_topic", "name = \"a\"", "name = \"a\"", "arn");
    let analysis = analyse(&format!("{topic}future \"x\" {{\na = data.aws_sns_topic.it.arn\n}}"));
    assert!(offered(&analysis).iter().all(|it| !it.starts_with("value") && it != "computed-input"));
}

#[test]
fn the_iterator_of_a_dynamic_block_captures_no_new_reference() {
    let topic = beside("aws_sns_topic", "name = \"a\"", "name = \"a\"", "arn");
    let user = "resource \"x_y\" \"z\" {\ndynamic \"aws_sns_topic\" {\nfor_each = [1]\n\
                content {\na = data.aws_sns_topic.it.arn\n}\n}\n}";
    assert!(is_value_proven(&topic) && !is_value_proven(&(topic + user)));
}

#[test]
fn two_lookups_share_one_local_for_an_attribute() {
    let policy = |name| {
        format!(
            "data \"aws_iam_policy_document\" \"{name}\" {{\n  policy_id = aws_vpc.main.id\n}}\n\
             resource \"terraform_data\" \"{name}\" {{\n  triggers_replace = data.aws_iam_policy_document.{name}.json\n}}\n"
        )
    };
    let after =
        fixed(&format!("resource \"aws_vpc\" \"main\" {{}}\n{}{}", policy("a"), policy("b")));
    let text = text(&after, "main.tf");
    assert_eq!(
        [text.matches("aws_vpc.main").count(), text.matches("local.vpc_id").count()],
        [1, 2]
    );
}

#[test]
fn an_id_that_a_resource_was_given_needs_no_wait() {
    let fixture = "variable \"ids\" {}\nresource \"aws_mq_broker\" \"it\" {\nsubnet_ids = var.ids\n}\n\
        data \"aws_subnet\" \"it\" {\nid = sort(aws_mq_broker.it.subnet_ids)[0]\n}\n\
        resource \"terraform_data\" \"user\" {\ntriggers_replace = data.aws_subnet.it.cidr_block\n}";
    let fix = remedy(&analyse(fixture), Form::ReadAtPlan);
    assert!(fix.is_proven());
    assert_eq!(
        fix.relies_on,
        ["Nothing that data.aws_subnet.it stops waiting for can make what it finds."]
    );
}

#[test]
fn a_child_is_renewed_with_its_parent_only_on_request() {
    let analysis = analyse(
        "resource \"aws_ecr_repository\" \"a\" {\nname = \"a\"\n}\n\
         resource \"aws_ecr_lifecycle_policy\" \"a\" {\nrepository = aws_ecr_repository.a.name\n}\n\
         resource \"google_sql_database_instance\" \"b\" {\nfor_each = toset([\"x\"])\nname = each.key\n}\n\
         resource \"google_sql_user\" \"b\" {\nfor_each = toset([\"x\"])\ninstance = google_sql_database_instance.b[each.key].name\n}",
    );
    assert!(fix_all(&analysis).applied.is_empty());
    let selection = Selection { rules: vec![Code::LostWithParent], ..Selection::default() };
    let after = hcl_deps_fix::fix_all(&analysis, &selection).analysis;
    assert_has(&after, "main.tf", "repository = aws_ecr_repository.a.id");
    assert_has(
        &after,
        "main.tf",
        "replace_triggered_by = [google_sql_database_instance.b[each.key].id]",
    );
    assert!(findings(&after, Code::LostWithParent).is_empty());
}
