//! Where a prediction says that it comes from, and what it advises.

use hcl_deps_impact::forecast::{Prediction, Remedy};

use super::forecast;

fn told(prediction: &Prediction) -> Vec<&str> {
    prediction.chain.iter().map(|stage| stage.message.as_str()).collect()
}

#[test]
fn a_chain_starts_at_the_edit_that_is_on_the_way() {
    let forecast = forecast(
        r#"
variable "cidr" { default = "«10.0¦10.1».0.0/16" }
locals { net = { name = "«a¦b»", cidr = var.cidr } }
module "vpc" {
  source = "./vpc"
  net    = local.net
}
resource "aws_subnet" "a" { vpc_id = module.vpc.id }
#- vpc/main.tf
variable "net" {}
resource "aws_vpc" "a" { cidr_block = var.net.cidr }
output "id" { value = aws_vpc.a.id }"#,
    );
    let [vpc, subnet] = &forecast.predictions[..] else { panic!("{forecast:?}") };
    assert!(vpc.is_direct && vpc.is_surprise && !subnet.is_direct);
    assert_eq!(
        told(subnet),
        [
            "default of var.cidr is edited",
            "local.net changes",
            "module.vpc.var.net changes",
            "module.vpc.aws_vpc.a will be replaced, because cidr_block changes",
            "aws_subnet.a will be replaced, because vpc_id becomes unknown",
        ]
    );
}

#[test]
fn editing_a_forcing_argument_asks_for_that_replacement_alone() {
    let forecast = forecast(
        r#"
resource "terraform_data" "a" { triggers_replace = «1¦2» }
resource "terraform_data" "b" { triggers_replace = terraform_data.a.id }"#,
    );
    let surprises =
        forecast.predictions.iter().map(|one| (one.address.to_string(), one.is_surprise));
    assert_eq!(
        Vec::from_iter(surprises),
        [("terraform_data.b", true), ("terraform_data.a", false)]
            .map(|(address, is)| (address.to_owned(), is))
    );
}

#[test]
fn a_long_cascade_keeps_both_ends_of_its_chain() {
    let link = |n: usize| {
        format!(
            "resource \"terraform_data\" \"r{}\" {{ triggers_replace = terraform_data.r{n}.id }}\n",
            n + 1
        )
    };
    let links: String = (0..300).map(link).collect();
    let forecast = forecast(&format!(
        "resource \"terraform_data\" \"r0\" {{ triggers_replace = «1¦2» }}\n{links}"
    ));
    let last = forecast
        .predictions
        .iter()
        .find(|one| one.address.to_string() == "terraform_data.r300")
        .unwrap();
    assert!(last.chain.len() < 30);
    assert_eq!(last.edit().address.to_string(), "terraform_data.r0");
    assert_eq!(last.chain.last().unwrap().address.to_string(), "terraform_data.r300");
}

fn moved(fixture: &str) -> Option<(String, String)> {
    forecast(fixture).predictions.into_iter().find_map(|one| match one.remedy? {
        Remedy::Moved { from, to, .. } => Some((from.to_string(), to.to_string())),
        _ => None,
    })
}

#[test]
fn a_rename_gets_the_moved_block_that_undoes_its_harm() {
    let module = "\n#- m/main.tf\nresource \"aws_vpc\" \"a\" { cidr_block = \"x\" }";
    let call = "module \"m\" { source = \"./m\" }";
    let cases = [
        (
            "resource \"aws_vpc\" \"«a¦b»\" { cidr_block = \"x\" }".to_owned(),
            "aws_vpc.a",
            "aws_vpc.b",
        ),
        (
            "resource \"aws_vpc\" \"«a¦b»\" {\n«¦count = 1»\n}".to_owned(),
            "aws_vpc.a",
            "aws_vpc.b[0]",
        ),
        (format!("module \"«a¦b»\" {{ source = \"./m\" }}{module}"), "module.a", "module.b"),
        (
            format!("«resource \"aws_vpc\" \"a\" {{ cidr_block = \"x\" }}¦{call}»{module}"),
            "aws_vpc.a",
            "module.m.aws_vpc.a",
        ),
    ];
    for (fixture, from, to) in cases {
        assert_eq!(moved(&fixture), Some((from.to_owned(), to.to_owned())));
        let mended = format!("«¦moved {{\nfrom = {from}\nto = {to}\n}}»\n{fixture}");
        assert_eq!(forecast(&mended).predictions, [], "{mended}");
    }
}

#[test]
fn another_object_of_the_same_type_is_no_rename() {
    assert_eq!(
        moved("resource \"aws_vpc\" \"«a¦b»\" {\ncidr_block = \"«x¦y»\"\na = 1\nb = 2\n}"),
        None
    );
}

#[test]
fn a_deleted_argument_of_a_call_is_the_edit_and_not_the_default() {
    let forecast = forecast(
        r#"
module "m" {
  source = "./m"
  «name = "a"¦»
}
#- m/main.tf
variable "name" { default = "b" }
resource "terraform_data" "a" { triggers_replace = var.name }"#,
    );
    assert_eq!(told(&forecast.predictions[0])[0], "name of module.m is deleted");
}
