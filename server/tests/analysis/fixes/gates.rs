//! The two steps of a gate.

use super::*;
use crate::fixture::{analyse_with, summary};

/// Upstream is not on disk, so nothing is known of it.
fn unseen() -> String {
    format!("{}{SERVICE}", CALLS.replace("./network", "acme/network/aws"))
}

#[test]
fn a_gate_needs_no_upstream_and_takes_two_steps() {
    let analysis = analyse(&unseen());
    let first = remedy(&analysis, Form::Gate);
    assert!(
        first.title.contains("step 1 of 2")
            && first.effects[0].contains("Apply it in every deployment")
    );
    let between = applied(&analysis, &first);
    assert_eq!(text(&between, "main.tf"), text(&analysis, "main.tf"));
    assert_has(
        &between,
        "service/main.tf",
        "\"network_ready\" {\n  input = \"out/${var.network}.txt\"\n}",
    );
    assert_eq!(offered(&between), ["use-gate?"]);
    assert!(fix_all(&between).applied.is_empty());

    let after = chosen(&between, Form::UseGate);
    assert_has(&after, "main.tf", "after = [module.network]");
    assert_has(&after, "service/main.tf", ".txt\"\n\n  depends_on = [var.after]\n}");
    assert_has(
        &after,
        "service/main.tf",
        ".txt\"\n\n  depends_on = [terraform_data.network_ready]\n}",
    );
    assert_eq!(
        summary(&after, Code::DeferredRead),
        ["hint module.service.data.local_file.network"]
    );
}

#[test]
fn a_second_caller_takes_only_the_second_step() {
    let second = "module \"second\" {\n  source = \"./service\"\n  depends_on = [module.network]\n}\n#- service/";
    let between = chosen(&analyse(&unseen().replace("#- service/", second)), Form::Gate);
    let after = chosen(&chosen(&between, Form::UseGate), Form::UseGate);
    assert_eq!(text(&after, "main.tf").matches("after = [module.network]").count(), 2);
    assert_eq!(text(&after, "service/main.tf").matches("network_ready").count(), 2);
}

#[test]
fn a_module_that_may_not_be_edited_is_reached_through_an_input() {
    let fixture = unseen().replace("  depends_on", "  network    = \"main\"\n  depends_on");
    let between = chosen(&analyse_closed(&fixture, "service", Access::Downloaded), Form::Gate);
    assert_has(&between, "main.tf", "  input = \"main\"\n\n  depends_on = [module.network]\n}");
    assert_has(
        &chosen(&between, Form::UseGate),
        "main.tf",
        "network = terraform_data.service_ready.output\n}",
    );
}

#[test]
fn a_lookup_that_needs_nothing_gets_no_gate() {
    let between = chosen(&analyse(&(unseen() + "\n\ndata \"aws_region\" \"here\" {}")), Form::Gate);
    assert_eq!(text(&between, "service/main.tf").matches("_ready\"").count(), 1);
}

#[test]
fn no_gate_is_added_where_creating_it_would_defer_another_read() {
    let waiter = "module \"waiter\" {\n  source = \"./other\"\n  depends_on = [module.service]\n}\n#- service/";
    let fixture =
        unseen().replace("#- service/", waiter) + &SERVICE.replace("#- service", "#- other");
    assert_refused(&analyse(&fixture), "would defer module.waiter.data.local_file.network");
}

#[test]
fn a_gate_needs_terraform_data() {
    let old = analyse_with(&unseen(), |_, setup| setup.engine_version = "1.3.9".parse().ok());
    assert_refused(&old, "a gate needs Terraform 1.4.0");
}

#[test]
fn a_terraform_data_that_changes_for_other_reasons_is_no_gate() {
    let after = chosen(&chosen(&analyse(&unseen()), Form::Gate), Form::UseGate);
    let mut project = after.project.clone();
    let changed = text(&after, "service/main.tf")
        .replace("  input =", "  triggers_replace = var.after\n  input =");
    project.set_text(&crate::fixture::path("service/main.tf"), changed);
    assert_eq!(
        summary(&Analysis::new(project), Code::DeferredRead),
        ["warning module.service.data.local_file.network"]
    );
}
