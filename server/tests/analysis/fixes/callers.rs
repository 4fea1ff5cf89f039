//! A module's interface changes only together with all that uses it.

use hcl_deps_config::project::TestFile;

use super::*;
use crate::fixture::path;

fn deletable() -> String {
    format!("{NETWORK}{SERVICE}").replace("content_base64", "content")
}

fn root(name: &str, calls: &str) -> String {
    format!("\n#- {name}/main.tf{}", calls.replace("./", "../"))
}

fn with_test(fixture: &str, module: &str, text: &str) -> Analysis {
    let mut project = analyse(fixture).project;
    let modules = vec![path(module).components().as_path().into()];
    project.set_test_files(
        [TestFile { path: path("a.tftest.hcl").into(), modules, text: text.into() }].into(),
    );
    Analysis::new(project)
}

#[test]
fn one_fix_passes_the_value_from_every_caller() {
    let unordered = CALLS.replace("depends_on = [module.network]", "");
    let analysis =
        analyse(&format!("{}{}{}", root("dev", CALLS), root("prod", &unordered), deletable()));
    let after = chosen(&analysis, Form::Value);
    for name in ["dev/main.tf", "prod/main.tf"] {
        assert_has(&after, name, "network_content = module.network.record_content");
    }
    assert!(!text(&after, "service/main.tf").contains("data \""));
    assert!(findings(&after, Code::DeferredRead).is_empty());
}

#[test]
fn a_caller_that_cannot_follow_keeps_the_lookup() {
    let refusal = |analysis: &Analysis| {
        assert_eq!(offered(analysis)[0], "computed-input");
        remedies(analysis).refusals.remove(0).1.0
    };
    let own = format!("{}{}", root("dev", CALLS), deletable());
    let unmanaged = root("prod", "\nmodule \"service\" {\n  source = \"./service\"\n}");
    let reason = refusal(&analyse(&format!("{own}{unmanaged}")));
    assert_eq!(
        reason,
        "another caller, module.service in prod/main.tf, needs data.local_file.network"
    );

    let both = format!("{own}{}", root("prod", CALLS));
    assert!(
        refusal(&analyse_closed(&both, "prod", Access::ReadOnly)).ends_with("and is read-only")
    );
    assert!(refusal(&with_test(&own, "service", "")).contains("a.tftest.hcl also runs"));
}

#[test]
fn a_test_that_names_a_block_keeps_its_shape() {
    let fixture = format!("{CALLS}{}", deletable());
    let overriding = "override_data {\n  target = module.service.data.local_file.network\n}";
    assert_eq!(offered(&with_test(&fixture, "", overriding))[0], "computed-input");
    assert_eq!(
        offered(&with_test(&fixture, "", "condition = module.network.name != \"\""))[0],
        "value"
    );
    assert_refused(&with_test(&fixture, "", "target = module.network\n"), "names module.network");
}

#[test]
fn a_twin_with_a_lookup_of_its_own_stops_every_rewrite() {
    let twin = SERVICE.replace("main.tf", "main.tofu");
    assert_refused(
        &analyse(&format!("{}{twin}", usual())),
        "service/main.tofu has blocks that Terraform does not read",
    );
}
