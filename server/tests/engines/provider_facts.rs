//! The finer facts of the provider tables, as `check` and `impact` use them, against real plans.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, ensure};
use hcl_deps_check::Analysis;
use hcl_deps_config::Code;
use hcl_deps_config::project::Project;
use hcl_deps_impact::forecast::{Action, Applied};
use serde_json::json;

use crate::deployment::{Deployment, ENGINES, Files, list, text};
use crate::moto;

/// Pairs of resources that differ in one thing, behind a read that an edit of `up` defers.
const CONFIGURATION: &str = concat!(include_str!("moto.tf"), include_str!("provider_facts.tf"));

fn files(configuration: &str) -> Files {
    Files::from([("main.tf".into(), configuration.into())])
}

fn project(configuration: &str) -> Project {
    Project::from_texts([(Path::new("/root/main.tf"), configuration)])
}

#[test]
fn elements_switches_and_updates_replace_what_the_engines_replace() -> Result<()> {
    let edited = CONFIGURATION.replace("\"before\"", "\"after\"");
    let findings = Analysis::new(project(CONFIGURATION)).findings().into_iter();
    let checked =
        BTreeSet::from_iter(findings.flat_map(|it| it.replaces.to_vec()).map(|it| it.address));
    let forecast = Applied::new(project(CONFIGURATION)).forecasts(&project(&edited)).remove(0);
    let replacements = forecast.predictions.into_iter().filter(|it| it.action == Action::Replace);
    let (certain, doubtful): (Vec<_>, Vec<_>) = replacements.partition(|it| it.is_certain);
    assert_eq!(doubtful, []);
    assert_eq!(checked, certain.into_iter().map(|it| it.address.to_string()).collect());
    assert_eq!(checked.len(), 4, "{checked:?}");

    for engine in ENGINES {
        let deployment = Deployment::new(engine, &files(CONFIGURATION))?;
        let (_turn, variables) = (moto::take_turn(engine), json!({"moto_url": moto::url(engine)?}));
        moto::reset(engine)?;
        deployment.init()?;
        deployment.apply(&variables)?;
        deployment.write(&files(&edited))?;
        let plan = deployment.plan(&variables)?;
        let replaced = list(&plan["resource_changes"])
            .filter(|each| list(&each["change"]["actions"]).any(|action| action == "delete"))
            .map(|each| text(&each["address"]).to_owned());
        assert_eq!(checked, replaced.collect(), "{engine}");
    }
    Ok(())
}

#[test]
fn a_first_plan_fails_exactly_where_check_says_that_instances_are_unknown() -> Result<()> {
    let sources = r#"
resource "aws_vpc" "a" { cidr_block = "10.0.0.0/16" }
resource "terraform_data" "t" { input = "a" }
resource "aws_acm_certificate" "c" {
  domain_name               = "example.com"
  subject_alternative_names = ["www.example.com"]
  validation_method         = "DNS"
}
locals { options = aws_acm_certificate.c.domain_validation_options }
"#;
    let rows = [
        (true, "count = aws_vpc.a.arn != null ? 1 : 0"),
        (false, "count = \"${aws_vpc.a.arn}/*\" != null ? 1 : 0"),
        (false, "count = terraform_data.t.id != null ? 1 : 0"),
        (true, "count = terraform_data.t.output != null ? 1 : 0"),
        (false, "for_each = { for one in local.options : one.domain_name => one }"),
        (true, "for_each = { for one in local.options : one.resource_record_name => one }"),
    ];
    let mut configuration = [moto::PROVIDER, sources].concat();
    for (row, (_, instances)) in rows.iter().enumerate() {
        configuration += &format!("resource \"terraform_data\" \"r{row}\" {{\n  {instances}\n}}\n");
    }
    let findings = Analysis::new(project(&configuration)).findings();
    for engine in ENGINES {
        let deployment = Deployment::new(engine, &files(&configuration))?;
        deployment.init()?;
        let plan = deployment.plan(&json!({"moto_url": moto::url(engine)?}));
        let errors = plan.err().map(|error| format!("{error:#}")).unwrap_or_default();
        for (row, (fails, instances)) in rows.iter().enumerate() {
            let address = format!("terraform_data.r{row}");
            let mut unknown = findings.iter().filter(|it| it.code == Code::InstancesUnknownAtPlan);
            assert_eq!(unknown.any(|it| it.address == address), *fails, "check: {instances}");
            let has_failed = errors.contains(&format!("in resource \"terraform_data\" \"r{row}\""));
            ensure!(has_failed == *fails, "{engine}: {instances}\n{errors}");
        }
    }
    Ok(())
}
