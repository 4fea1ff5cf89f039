//! What is said of a type that no table has.

use hcl_deps_config::Severity;
use hcl_deps_knowledge::Basis;

use super::{DEFERRED, NOTHING, cause, harm_of_edit, replaced};
use crate::forecast::{assert_plan, forecast};

fn node(arguments: &str) -> String {
    format!("resource \"acme_pool_node\" \"a\" {{\n{arguments}\n}}\n")
}

#[test]
fn an_argument_that_names_or_places_a_resource_may_replace_it() {
    for line in ["name = @", "region = @", "project_id = @", "pool_id = @", "metadata { name = @ }"]
    {
        let fixture = node(&line.replace('@', "local.x"));
        assert_eq!(replaced(&fixture), ["acme_pool_node.a (not measured)"], "{line}");
        assert_eq!(harm_of_edit(&fixture), ["may replace acme_pool_node.a"], "{line}");
    }
    for line in ["image_id = @", "display_name = @", "tags = { name = @ }", "disk { name = @ }"] {
        let fixture = node(&line.replace('@', "local.x"));
        assert_eq!(replaced(&fixture), NOTHING, "{line}");
        assert_eq!(harm_of_edit(&fixture), NOTHING, "{line}");
    }
    assert_plan(&node("name = «1¦2»"), &["will update acme_pool_node.a"]);
}

#[test]
fn the_finding_says_that_it_is_not_measured_and_what_would_measure_it() {
    for (line, severity) in
        [("zone = local.x", Severity::Warning), ("size = local.x", Severity::Info)]
    {
        let finding = cause(&node(line));
        assert_eq!(finding.severity, severity);
        assert!(finding.message.ends_with("becomes unknown (not measured)"), "{}", finding.message);
        let note = &finding.related.last().unwrap().message;
        assert!(note.starts_with(
            "acme_pool_node.a: no table covers acme_pool_node; `hcl-deps providers measure`"
        ));
    }
    let note = cause(&node("zone = local.x")).related.remove(0).message;
    assert_eq!(note, "zone may force replacement of acme_pool_node.a (not measured)");
    let first = forecast(&format!("{DEFERRED}{}", node("zone = local.x"))).predictions.remove(0);
    assert!(first.basis == Basis::NotMeasured && first.message().ends_with("(not measured)"));
}

#[test]
fn nothing_is_built_on_a_guess() {
    let follower = "resource \"terraform_data\" \"b\" { triggers_replace = acme_pool_node.a.id }";
    assert_eq!(replaced(&(node("zone = local.x") + follower)), ["acme_pool_node.a (not measured)"]);
}

#[test]
fn a_measured_replacement_is_named_before_a_guess() {
    let sure = "resource \"terraform_data\" \"b\" { triggers_replace = local.x }";
    let message = cause(&(node("zone = local.x") + sure)).message;
    let end = "2 resources, such as terraform_data.b, because triggers_replace becomes unknown";
    assert!(message.ends_with(&format!("{end} (1 of them not measured)")), "{message}");
}

#[test]
fn only_what_a_table_does_not_answer_is_guessed() {
    let table =
        "#- tables/acme.txt\nacme 1.0.0\n@resource acme_pool_node\nname string a\nzone string a?";
    assert_eq!(replaced(&(node("name = local.x") + table)), NOTHING);
    for unanswered in ["zone = local.x", "region = local.x"] {
        assert_eq!(replaced(&(node(unanswered) + table)), ["acme_pool_node.a (not measured)"]);
    }
}
