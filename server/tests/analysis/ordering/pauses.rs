//! A pause or script that only `depends_on` ties to a resource.

use hcl_deps_config::Code;
use hcl_deps_fix::Selection;

use super::{analyse, fixed, main_text, reported};

const CODE: Code = Code::IneffectiveDependsOn;
const UPSTREAM: &str =
    "resource aws_iam_role r { name = var.on }\nres once {}\nlocals { now = timestamp() }";
const SCRIPT: &str = r#"provisioner local-exec { command = "true" }"#;

#[test]
fn it_is_told_unless_a_trigger_repeats_it() {
    for (body, expected) in [
        (format!("{SCRIPT}; depends_on = [aws_iam_role.r]"), "info @s"),
        (format!("{SCRIPT}; depends_on = [aws_iam_role.r]; triggers_replace = var.on"), "info @s"),
        (
            format!(
                "{SCRIPT}; depends_on = [aws_iam_role.r]; triggers_replace = aws_iam_role.r.id"
            ),
            "",
        ),
        (format!("{SCRIPT}; depends_on = [aws_iam_role.r]; triggers_replace = local.now"), ""),
        (format!("{SCRIPT}; depends_on = [@once]"), ""),
        ("depends_on = [aws_iam_role.r]".to_owned(), ""),
        ("provisioner local-exec { when = destroy }; depends_on = [aws_iam_role.r]".to_owned(), ""),
    ] {
        assert_eq!(
            reported(&analyse(&format!("{UPSTREAM}\nres s {{ {body} }}")), CODE),
            expected,
            "{body}"
        );
    }
}

#[test]
fn repeating_it_is_the_users_choice() {
    let before = analyse(&format!(
        "{UPSTREAM}\nresource time_sleep s {{ create_duration = \"9s\"; depends_on = [aws_iam_role.r] }}"
    ));
    let in_bulk = Selection { unsafe_fixes: true, ..Selection::default() };
    assert!(hcl_deps_fix::fix_all(&before, &in_bulk).applied.is_empty());
    assert!(
        main_text(&fixed(&before, CODE).1).contains("replace_triggered_by = [aws_iam_role.r.id]")
    );
}
