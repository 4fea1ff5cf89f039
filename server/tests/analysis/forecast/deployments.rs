//! Several deployments: those of one root share work, and those that read each other have an order.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use hcl_deps_config::project::{Directory, Environment, Project, Setup, VariableSource};
use hcl_deps_impact::forecast::{Applied, Forecast};
use proptest::prelude::*;

use super::{forecast, version};
use crate::fixture::path;

/// Has each way for an input to reach a plan: values, keys, waits, moves, orphans and lookups.
const ROOT: &str = r#"
variable "name" {}
variable "size" {}
variable "on" { default = «0¦1» }
resource "terraform_data" "fixed" { triggers_replace = «1¦2» }
resource "terraform_data" "follower" { triggers_replace = terraform_data.fixed.id }
resource "terraform_data" "named" { triggers_replace = «var.name¦"a"» }
resource "terraform_data" "both" { triggers_replace = [terraform_data.named.id, «1¦2»] }
resource "terraform_data" "counted" {
  count = «var.size¦1»
  input = terraform_data.follower.id
}
resource "terraform_data" "switched" { count = var.on }
resource "terraform_data" "«old¦new»" { count = var.size }
«resource "terraform_data" "gone" { input = 1 }¦»
«resource "terraform_data" "leaves" { triggers_replace = var.name }¦resource "terraform_data" "arrives" { triggers_replace = "a" }
moved {
  from = terraform_data.leaves
  to   = terraform_data.arrives
}»
module "inner" {
  source = "./inner"
  size   = var.size
}
data "local_file" "waits" {
  filename   = "a"
  depends_on = [module.inner]
}
resource "terraform_data" "victim" { triggers_replace = data.local_file.waits.content }
resource "aws_vpc" "main" { tags = { Name = var.name } }
data "aws_vpc" "main" {
  tags       = { Name = "a" }
  depends_on = [local.vpc]
}
locals { vpc = «aws_vpc.main.id¦1» }
resource "aws_subnet" "a" { vpc_id = «data.¦»aws_vpc.main.id }
resource "aws_lb_target_group" "web" { port = «80¦81» }
resource "aws_lb_listener" "web" {
  count = var.size
  default_action { target_group_arn = aws_lb_target_group.web.arn }
}
output "id" { value = terraform_data.named.id }
#- inner/main.tf
variable "size" {}
«resource "terraform_data" "dropped" { count = var.size }¦»
resource "terraform_data" "kept" { input = «1¦2» }
"#;

/// A name and a size, before and after.
type Values = [(bool, u8); 2];

/// Makes only the edits for which a bit is set.
fn with_edits(bits: u32) -> String {
    let mut pieces = ROOT.split('«');
    let mut text = pieces.next().unwrap().to_owned();
    for (index, piece) in pieces.enumerate() {
        let ((old, _), rest) =
            piece.split_once('»').map(|(it, rest)| (it.split_once('¦').unwrap(), rest)).unwrap();
        text += &if bits >> index & 1 == 1 { format!("«{piece}") } else { format!("{old}{rest}") };
    }
    text
}

fn forecast_for(fixture: &str, environments: &[(usize, Values)]) -> Option<Forecast> {
    let side = |side: usize| -> Project {
        let environment = |&(index, values): &(usize, Values)| {
            let (name, size) = values[side];
            let text = format!("name = {:?}\nsize = {size}\n", if name { "a" } else { "b" });
            let file = format!("e{index}.tfvars");
            let source = VariableSource::file(&*file, &text).unwrap().kept_at(&path(&file));
            Environment {
                name: Some(format!("e{index}")),
                sources: vec![source.into()],
                is_complete: true,
                ..Environment::default()
            }
        };
        let mut project = version(fixture, side);
        let root = project.directory(&path("")).unwrap().clone();
        let setup = Setup {
            environments: environments.iter().map(environment).collect(),
            ..Setup::default()
        };
        project.set_directory(Directory::new(
            root.path.clone(),
            root.files.clone(),
            Arc::new(setup),
        ));
        project
    };
    Applied::new(side(0)).forecasts(&side(1)).pop()
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(300))]

    #[test]
    fn sharing_gives_what_each_deployment_gives_alone(
        edits: u32,
        values in prop::collection::vec(prop::array::uniform2((any::<bool>(), 0..3u8)), 2..5),
        are_edited: bool,
    ) {
        let fixture = with_edits(edits);
        let values = values.into_iter().map(|[old, new]| [old, if are_edited { new } else { old }]);
        let environments = Vec::from_iter(values.enumerate());
        let alone = Vec::from_iter(environments.chunks(1).filter_map(|one| forecast_for(&fixture, one)));
        let together = Vec::from_iter(forecast_for(&fixture, &environments));

        let places = |forecasts: &[Forecast]| {
            let mut found = BTreeMap::<_, (bool, BTreeSet<String>)>::new();
            for forecast in forecasts {
                let outputs = forecast.outputs.iter().map(|it| (None, &it.address, true, &it.environments));
                let all = forecast.predictions.iter().map(|it| (Some(it.action), &it.address, it.is_certain, &it.environments));
                for (action, address, is_certain, environments) in all.chain(outputs) {
                    let known = found.entry((action, address.to_string())).or_default();
                    if is_certain && !known.0 {
                        *known = (true, BTreeSet::new());
                    }
                    known.1.extend(environments.iter().filter(|_| is_certain == known.0).cloned());
                }
            }
            found
        };
        prop_assert_eq!(places(&together), places(&alone));
        for told in together.iter().flat_map(|it| &it.predictions) {
            let mut all = alone.iter().flat_map(|it| &it.predictions);
            let first = all.find(|it| (it.action, &it.address, &it.environments[0]) == (told.action, &told.address, &told.environments[0]));
            prop_assert_eq!(first.map(|it| (&it.reason, &it.chain, &it.remedy)), Some((&told.reason, &told.chain, &told.remedy)));
        }
    }
}

#[test]
fn a_chain_starts_in_the_variable_file_of_the_deployment_that_it_reaches() {
    let (same, renamed) = ([(true, 1); 2], [(false, 1), (true, 1)]);
    let forecast = forecast_for(&with_edits(0), &[(0, same), (1, renamed), (2, same)]).unwrap();
    let named =
        forecast.predictions.iter().find(|it| it.subject() == "terraform_data.named").unwrap();
    assert_eq!(named.environments, ["e1"]);
    assert_eq!(named.edit().at, hcl_deps_impact::forecast::Spot::Line(path("e1.tfvars").into(), 1));
}

fn outputs(fixture: &str) -> Vec<String> {
    let forecast = forecast(fixture);
    assert_eq!(forecast.needs_plan(), !forecast.outputs.is_empty());
    forecast.outputs.iter().map(|it| it.address.to_string()).collect()
}

#[test]
fn an_output_that_changes_needs_a_plan_and_an_equal_one_does_not() {
    assert_eq!(outputs("output \"a\" { value = «1¦2» }\noutput \"b\" { value = 1 }"), ["output.a"]);
    assert_eq!(outputs("output \"«a¦b»\" { value = 1 }"), ["output.a", "output.b"]);
    assert_eq!(outputs("output \"a\" {\nvalue = 1\nsensitive = «false¦true»\n}"), ["output.a"]);
    let refactored = r#"
resource "terraform_data" "a" {}
locals { id = terraform_data.a.id }
output "id" { value = «terraform_data.a.id¦local.id» }"#;
    assert!(outputs(refactored).is_empty());
}

/// Each root is its name, its backend and the state that it reads.
fn order(roots: &[(&str, &str, &str)]) -> String {
    let root = |(name, backend, read): &(&str, &str, &str)| {
        format!(
            "#- {name}/main.tf\nterraform {{\n{backend}\n}}\n\
             data \"terraform_remote_state\" \"up\" {{\n{read}\n}}\n\
             output \"x\" {{ value = «1¦2» }}\n"
        )
    };
    let fixture = String::from_iter(roots.iter().map(root));
    let forecasts = Applied::new(version(&fixture, 0)).forecasts(&version(&fixture, 1));
    forecasts.iter().map(|it| it.root.file_name().unwrap().to_str().unwrap()).collect()
}

#[test]
fn a_root_comes_after_those_whose_state_it_reads() {
    let local = |to| {
        format!(
            "backend = \"local\"\nconfig = {{ path = \"${{path.module}}/../{to}/terraform.tfstate\" }}"
        )
    };
    let [b, c, a] = ["b", "c", "a"].map(local);
    assert_eq!(order(&[("a", "", &b), ("b", "", &c), ("c", "", ""), ("d", "", "")]), "cdba");
    assert_eq!(order(&[("a", "", &b), ("b", "", &a), ("c", "", "")]), "bca");
}

#[test]
fn a_remote_state_orders_only_where_one_root_can_be_its_keeper() {
    let keeps = |bucket: &str| format!("backend \"s3\" {{\nkey = \"net\"\n{bucket}\n}}");
    let [ours, theirs, open] = ["bucket = \"ours\"", "bucket = \"theirs\"", ""].map(keeps);
    let reads = "backend = \"s3\"\nconfig = { bucket = \"ours\", key = \"net\" }";
    assert_eq!(order(&[("a", "", reads), ("b", &ours, ""), ("c", &theirs, "")]), "bca");
    assert_eq!(order(&[("a", "", reads), ("b", &open, "")]), "ba");
    assert_eq!(order(&[("a", "", reads), ("b", &theirs, "")]), "ab");
    assert_eq!(order(&[("a", "", reads), ("b", &ours, ""), ("c", &open, "")]), "abc");
}
