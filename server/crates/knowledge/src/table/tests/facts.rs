use super::attribute;
use crate::table::tests::{data_source, resource};

/// Lines of `TYPE PATH ANSWER`, each from a plan by the real engine. Each file explains its words.
const REAL_PLANS: [&str; 3] = [
    include_str!("real_plans.txt"),
    include_str!("finer_plans.txt"),
    include_str!("paper_state_plans.txt"),
];

#[test]
fn the_tables_agree_with_real_plans() {
    let answers = REAL_PLANS.into_iter().flat_map(str::lines);
    let disagreements = answers.filter(|line| !line.starts_with('#') && !agrees(line));
    assert_eq!(disagreements.collect::<Vec<_>>(), [""; 0]);
}

fn agrees(line: &str) -> bool {
    let words: Vec<_> = line.split(' ').collect();
    let (type_name, path) = (words[0], words[1]);
    let schema = resource(type_name).unwrap();
    let is_on = |switch: &str| words.contains(&format!("on={switch}").as_str());
    // A deep entry that forces nothing may be absent.
    let forces = schema.attribute(path).is_some_and(|entry| {
        entry.forces_replacement
            || entry.elements_force_replacement && words.contains(&"elements")
            || entry.replacement_switch().is_some_and(is_on)
    });
    match words[2] {
        "replaced" => forces,
        "kept" => !forces,
        "unknown" => attribute(type_name, path).unknown_until_created,
        "known" => !attribute(type_name, path).unknown_until_created,
        "not-null" => attribute(type_name, path).never_null,
        "maybe-null" => !attribute(type_name, path).never_null,
        "unsettles" => {
            let unsettled = schema.attributes().filter(|(_, entry)| {
                entry.is_unknown_after(path) && entry.update_switch().is_none_or(is_on)
            });
            unsettled.map(|(name, _)| name).eq(words[3].split(',').filter(|it| *it != "nothing"))
        }
        other => panic!("{other} is no answer"),
    }
}

#[test]
fn a_new_certificate_knows_the_names_of_its_domains_but_not_their_records() {
    let entry = |path| attribute("aws_acm_certificate", path);
    assert!(entry("domain_validation_options").partly_known);
    assert!(!entry("domain_validation_options.domain_name").unknown_until_created);
    for part in ["name", "type", "value"] {
        let path = format!("domain_validation_options.resource_record_{part}");
        assert!(attribute("aws_acm_certificate", &path).unknown_until_created, "{path}");
    }
}

#[test]
fn where_a_resource_lives_forces_replacement() {
    for (type_name, path) in [
        ("azurerm_resource_group", "location"),
        ("azurerm_role_assignment", "scope"),
        ("azurerm_storage_account", "location"),
        ("azurerm_storage_container", "storage_account_id"),
        ("azurerm_storage_account", "resource_group_name"),
        ("azurerm_linux_web_app", "resource_group_name"),
        ("azurerm_kubernetes_cluster", "location"),
        ("google_compute_subnetwork", "network"),
        ("helm_release", "namespace"),
        ("kubernetes_deployment_v1", "metadata.namespace"),
        ("google_compute_subnetwork", "project"),
        ("google_container_cluster", "network"),
        ("google_project_iam_member", "project"),
    ] {
        assert!(attribute(type_name, path).forces_replacement, "{type_name}.{path}");
    }
}

#[test]
fn tags_force_nothing() {
    assert!(!attribute("azurerm_storage_account", "tags").forces_replacement);
    assert!(!attribute("google_storage_bucket", "labels").forces_replacement);
}

#[test]
fn an_argument_forces_replacement_through_what_is_derived_from_it() {
    // The provider names `effective_labels`.
    assert!(attribute("google_compute_instance_template", "labels").forces_replacement);
}

#[test]
fn an_id_is_configurable_only_where_the_provider_takes_one() {
    let takes_id = |name| data_source(name).unwrap().attribute("id").unwrap().configurable;
    assert!(takes_id("aws_vpc"));
    assert!(!takes_id("aws_iam_role"));
    assert!(!attribute("aws_vpc", "id").configurable);
}
