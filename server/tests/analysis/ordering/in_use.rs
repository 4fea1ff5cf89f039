//! A resource that would be replaced while another uses it.

use hcl_deps_config::Code;

use super::{analyse, fixed, reported};
use crate::fixture::findings;

const CODE: Code = Code::DestroyBeforeUpdate;
const FLAG: &str = "lifecycle { create_before_destroy = true }";

fn shape(group: &str, listener: &str) -> String {
    format!(
        "resource aws_lb_target_group g {{ {group} }}\nlocals {{ arn = aws_lb_target_group.g.arn }}
        resource aws_lb_listener l {{ default_action {{ target_group_arn = local.arn }}; {listener} }}"
    )
}

#[test]
fn it_says_what_fails_and_what_would_collide() {
    for (group, listener, message, help) in [
        (
            "name_prefix = \"a\"".to_owned(),
            "",
            "still uses it",
            "on aws_lb_target_group.g; reported",
        ),
        ("name = \"a\"".to_owned(), "", "still uses it", "name_prefix instead of name"),
        (format!("name = \"a\"; {FLAG}"), "", "still has its name", "name_prefix instead of name"),
        (format!("name_prefix = \"a\"; {FLAG}"), "", "", ""),
        (format!("name = \"a-${{md5(var.on)}}\"; {FLAG}"), "", "", ""),
        (String::new(), "lifecycle { replace_triggered_by = [aws_lb_target_group.g.id] }", "", ""),
    ] {
        let found = findings(&analyse(&shape(&group, listener)), CODE);
        assert_eq!(found.len(), usize::from(!message.is_empty()), "{group}");
        for finding in found {
            assert!(
                finding.message.contains(message) && finding.help.unwrap().contains(help),
                "{group}"
            );
        }
    }
}

#[test]
fn the_flag_is_offered_only_where_no_name_collides() {
    assert_eq!(fixed(&analyse(&shape("", "")), CODE).0.len(), 1);
    let before = analyse(&shape("name = \"a\"", ""));
    assert_eq!(reported(&before, CODE), "info aws_lb_target_group.g");
    let remedies = hcl_deps_fix::remedies(&before, &findings(&before, CODE)[0]);
    assert!(remedies.refusal().unwrap().0.contains("still has its name"));
}
