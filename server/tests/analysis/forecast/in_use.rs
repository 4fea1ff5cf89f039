//! Replacements and removals that the API refuses.

use super::forecast;

/// The part of the message about the apply, if the forecast has one.
fn obstacle(fixture: &str) -> String {
    let failing = forecast(&fixture.replace("; ", "\n"))
        .predictions
        .into_iter()
        .filter(|it| it.obstacle.is_some());
    let clause = |it: hcl_deps_impact::forecast::Prediction| {
        assert!(it.is_surprise && it.remedy.is_some());
        it.message().split_once("the apply then fails, because ").unwrap().1.to_owned()
    };
    failing.map(clause).collect()
}

#[test]
fn a_target_group_that_a_listener_uses() {
    const FLAG: &str = "lifecycle {; create_before_destroy = true; }";
    const IN_USE: &str = "it is destroyed while aws_lb_listener.l still uses it";
    const COLLIDES: &str = "the new object is created first, and the old one still has its name";
    for (group, listener, expected) in [
        ("port = «80¦81»".to_owned(), "", IN_USE),
        ("tags = { a = «1¦2» }".to_owned(), "", ""),
        ("port = «80¦81»".to_owned(), "load_balancer_arn = «\"a\"¦\"b\"»", ""),
        (format!("port = «80¦81»; {FLAG}"), "", ""),
        (format!("port = «80¦81»; name = \"a\"; {FLAG}"), "", COLLIDES),
        (format!("port = «80¦81»; name = «\"a\"¦\"b\"»; {FLAG}"), "", ""),
    ] {
        let fixture = format!(
            "resource aws_lb_target_group g {{; {group}; }}
            locals {{ arn = true ? aws_lb_target_group.g.arn : null }}
            resource aws_lb_listener l {{; {listener}; default_action {{; target_group_arn = local.arn; }}; }}"
        );
        assert_eq!(obstacle(&fixture), expected, "{fixture}");
    }
}

#[test]
fn a_user_that_holds_the_name_has_no_change_and_still_refuses() {
    let fixture = "resource aws_db_parameter_group g {; name = \"a\"; family = «\"a\"¦\"b\"»; }
        resource aws_db_instance d { parameter_group_name = aws_db_parameter_group.g.name }";
    assert_eq!(obstacle(fixture), "it is destroyed while aws_db_instance.d still uses it");
}

#[test]
fn a_removed_instance_counts_only_if_a_resource_that_stays_holds_it() {
    const FLAG: &str = "lifecycle {; create_before_destroy = true; }";
    const ALL: &str = "aws_security_group.g[*].id";
    const IN_USE: &str = "it is destroyed while aws_instance.i still uses it";
    let added_flag = format!("«¦{FLAG}»");
    for (group, held, instance, expected) in [
        ("", ALL, "", IN_USE),
        ("", "toset([for one in aws_security_group.g : one.id if one.name != \"\"])", "", IN_USE),
        ("", "[aws_security_group.g[«2¦0»].id]", "", IN_USE),
        (&added_flag, ALL, "", IN_USE),
        (FLAG, ALL, "", ""),
        ("", ALL, FLAG, ""),
        ("", ALL, "ami = «\"a\"¦\"b\"»", ""),
        ("", ALL, "count = «1¦0»", ""),
        ("", ALL, "count = 0", ""),
        ("", "[aws_security_group.g[0].id]", "tags = { a = «1¦2» }", ""),
        ("", "[]", "tags = { a = join(\",\", aws_security_group.g[*].id) }", ""),
    ] {
        let fixture = format!(
            "resource aws_security_group g {{; count = «3¦1»; name = \"g${{count.index}}\"; {group}; }}
            resource aws_instance i {{; {instance}; vpc_security_group_ids = {held}; }}"
        );
        assert_eq!(obstacle(&fixture), expected, "{fixture}");
    }
}

#[test]
fn a_deleted_block_is_held_in_a_nested_block_through_a_module() {
    let fixture = "resource aws_lb_target_group kept {}
«resource aws_lb_target_group old {}¦»
module front {; source = \"./front\"; arn = aws_lb_target_group.«old¦kept».arn; }
#- front/main.tf
variable arn {}
resource aws_lb_listener l {; dynamic default_action {; for_each = [var.arn]
content { target_group_arn = default_action.value }; }; }";
    assert_eq!(
        obstacle(fixture),
        "it is destroyed while module.front.aws_lb_listener.l still uses it"
    );
}

#[test]
fn a_name_holds_a_removed_object_only_with_a_dependency() {
    let in_use = "it is destroyed while aws_db_instance.d still uses it";
    for (name, expected) in [("aws_db_parameter_group.g.name", in_use), ("\"a\"", "")] {
        let fixture = format!(
            "«resource aws_db_parameter_group g {{ name = \"a\" }}¦»
            resource aws_db_instance d {{ parameter_group_name = «{name}¦\"b\"» }}"
        );
        assert_eq!(obstacle(&fixture), expected, "{fixture}");
    }
}

#[test]
fn an_object_that_is_moved_or_forgotten_is_not_removed() {
    for block in [
        "moved {; from = aws_security_group.a; to = aws_security_group.b; }",
        "removed {; from = aws_security_group.a; lifecycle { destroy = false }; }",
    ] {
        let fixture = format!(
            "resource aws_security_group «a¦b» {{}}; «¦{block}»
            resource aws_instance i {{ vpc_security_group_ids = [aws_security_group.«a¦b».id] }}"
        );
        assert_eq!(obstacle(&fixture), "", "{fixture}");
    }
}
