//! Which value a lookup gets, and in which form.

use hcl_deps_config::Code;
use hcl_deps_config::project::Access;

use super::*;
use crate::fixture::summary;

pub const VPC: &str = r#"
module "vpc" {
  source = "./vpc"
}

module "app" {
  source     = "./app"
  depends_on = [module.vpc]
}
#- vpc/main.tf
resource "aws_vpc" "this" {
  tags = { Name = "main" }
}

resource "aws_vpc" "spare" {
  tags = { Name = "spare" }
}

resource "aws_subnet" "private" {
  count  = 2
  vpc_id = aws_vpc.this.id
  tags   = { Tier = "private" }
}

resource "aws_subnet" "public" {
  count  = 2
  vpc_id = aws_vpc.this.id
  tags   = { Tier = "public" }
}
#- app/main.tf
data "aws_region" "current" {}

data "aws_vpc" "selected" {
  tags = { Name = "main" }
}

resource "aws_security_group" "app" {
  name   = data.aws_region.current.region
  vpc_id = data.aws_vpc.selected.id
}"#;

#[test]
fn the_value_itself_comes_first_and_then_an_argument_that_takes_it() {
    let analysis = analyse(VPC);
    assert_eq!(offered(&analysis), ["value", "computed-input", "gate?"]);
    let fix = remedy(&analysis, Form::Value);
    assert_eq!(fix.title, "Pass the value and delete the lookup (3 files)");
    let deleted = applied(&analysis, &fix);
    assert_has(&deleted, "app/main.tf", "vpc_id = var.vpc_id");
    assert_has(&deleted, "vpc/main.tf", "value       = aws_vpc.this.id");
    assert!(!text(&deleted, "app/main.tf").contains("data \"aws_vpc\""));

    let fix = remedy(&analysis, Form::ComputedInput);
    assert!(fix.effects.iter().any(|effect| effect.contains("only the next plan sees that")));
    let kept = applied(&analysis, &fix);
    assert_has(&kept, "app/main.tf", "\"selected\" {\n  id = var.vpc_id\n}");
    assert_has(&kept, "app/main.tf", "data \"aws_region\" \"current\" {}");
    assert_eq!(summary(&kept, Code::DeferredRead), [""; 0]);
}

#[test]
fn a_listing_gets_the_ids_of_all_that_it_lists() {
    let lookup = "\ndata \"aws_subnets\" \"inner\" {\n  tags = { Tier = \"private\" }\n}";
    let after = fixed(&format!("{VPC}{lookup}"));
    assert_has(&after, "vpc/main.tf", "aws_subnet.private[*].id");
    assert!(!text(&after, "vpc/main.tf").contains("aws_subnet.public[*]"));
    assert_has(
        &after,
        "app/main.tf",
        "(jsonencode(var.inner_subnet_ids)) = { Tier = \"private\" }",
    );
}

#[test]
fn a_lookup_of_something_that_upstream_does_not_make_is_left_free() {
    let lookup = "\ndata \"aws_route53_zone\" \"public\" {\n  name = \"example.test\"\n}";
    assert_has(&fixed(&format!("{VPC}{lookup}")), "app/main.tf", lookup);
}

#[test]
fn equal_candidates_are_offered_one_by_one_and_never_applied() {
    let analysis = analyse(&VPC.replace(
        "\"selected\" {\n  tags = { Name = \"main\" }",
        "\"selected\" {\n  state = \"available\"",
    ));
    assert_unproven(&analysis);
    let fixes = remedies(&analysis).fixes;
    let spare = fixes.iter().find(|fix| fix.title.contains("aws_vpc.spare")).unwrap();
    assert_eq!(spare.title, "Wait only for aws_vpc.spare, if that is enough (3 files)");
    assert_eq!(
        spare.assumes.as_deref(),
        Some("data.aws_vpc.selected needs only module.vpc.aws_vpc.spare.")
    );
    let chosen = applied(&analysis, spare);
    assert_has(&chosen, "vpc/main.tf", "aws_vpc.spare.id");
    assert!(!text(&chosen, "vpc/main.tf").contains("value       = aws_vpc.this.id"));
}

#[test]
fn a_downloaded_upstream_lends_an_output_that_it_has() {
    let fixture = VPC
        .replace("\"this\" {\n", "\"this\" {\n  count = var.create ? 1 : 0\n")
        .replace("aws_vpc.this.id", "aws_vpc.this[0].id")
        .replace("#- app/", "variable \"create\" {\n  default = true\n}\n\noutput \"vpc_id\" {\n  value = try(aws_vpc.this[0].id, null)\n}\n#- app/");
    let after = rewritten(&analyse_closed(&fixture, "vpc", Access::Downloaded));
    assert_has(&after, "main.tf", "vpc_id = module.vpc.vpc_id");
}

#[test]
fn a_read_stays_behind_what_completes_the_thing_that_it_finds() {
    let analysis = analyse(
        r#"
module "keys" {
  source = "./keys"
}

module "app" {
  source     = "./app"
  depends_on = [module.keys]
}
#- keys/main.tf
resource "aws_kms_key" "this" {}

resource "aws_kms_alias" "this" {
  name          = "alias/app"
  target_key_id = aws_kms_key.this.id
}
#- app/main.tf
data "aws_kms_key" "app" {
  key_id = "alias/app"
}"#,
    );
    let after = chosen(&analysis, Form::ComputedInput);
    assert_has(&after, "main.tf", "[module.keys.key_id, module.keys][0]");
}

#[test]
fn an_archive_can_wait_for_the_files_in_it() {
    let analysis = analyse(
        r#"
resource "local_file" "handler" {
  filename = "build/handler.py"
  content  = "pass"
}

data "archive_file" "code" {
  type        = "zip"
  source_dir  = "build"
  output_path = "code.zip"
  depends_on  = [local_file.handler]
}

resource "terraform_data" "upload" {
  input            = data.archive_file.code.type
  triggers_replace = data.archive_file.code.output_md5
}"#,
    );
    let after = chosen(&analysis, Form::ComputedInput);
    assert_has(&after, "main.tf", "(jsonencode(local_file.handler.id)) = \"build\"");
}

#[test]
fn direct_references_to_an_entry_go_through_a_local() {
    let analysis = analyse(
        r#"
resource "aws_eks_cluster" "main" {
  name = "main"
}

data "aws_eks_cluster_auth" "main" {
  name       = aws_eks_cluster.main.id
  depends_on = [aws_eks_cluster.main]
}"#,
    );
    let after = chosen(&analysis, Form::ComputedInput);
    assert_has(&after, "main.tf", "cluster_id = aws_eks_cluster.main.id\n");
    assert_has(&after, "main.tf", "name = local.cluster_id\n");
    assert_eq!(summary(&after, Code::DeferredRead), [""; 0]);
}

#[test]
fn a_depends_on_that_nothing_needs_is_deleted_outright() {
    let after = fixed(
        r#"
resource "aws_vpc" "main" {}

module "app" {
  source     = "./app"
  vpc_id     = aws_vpc.main.id
  depends_on = [aws_vpc.main]
}
#- app/main.tf
variable "vpc_id" {}

data "aws_partition" "current" {}

resource "aws_security_group" "app" {
  name   = data.aws_partition.current.partition
  vpc_id = var.vpc_id
}"#,
    );
    assert_has(&after, "main.tf", "  source = \"./app\"\n  vpc_id = aws_vpc.main.id\n}");
    assert!(!text(&after, "app/main.tf").contains("after"));
}

#[test]
fn a_nested_module_that_is_not_on_disk_goes_on_waiting() {
    let after =
        fixed(&format!("{}\n\nmodule \"remote\" {{\n  source = \"acme/agent/aws\"\n}}", usual()));
    assert_has(&after, "service/main.tf", "\"acme/agent/aws\"\n\n  depends_on = [var.after]\n");
}

#[test]
fn a_known_value_lets_a_lookup_that_feeds_for_each_go() {
    let users = "\n\nresource \"terraform_data\" \"each\" {\n  for_each = toset(split(\",\", data.local_file.network.content))\n}";
    let after = fixed(&(usual().replace("content_base64", "content") + users));
    assert_has(&after, "service/main.tf", "split(\",\", var.network_content)");
    assert_eq!(summary(&after, Code::InstancesUnknownAtPlan), [""; 0]);
}

const CLUSTER: &str = r#"
resource "aws_eks_cluster" "apps" {
  name = "apps"
}

data "aws_eks_cluster" "apps" {
  name = aws_eks_cluster.apps.name
}

output "authority" {
  value = "${data.aws_eks_cluster.apps.endpoint}${data.aws_eks_cluster.apps.certificate_authority[0].data}"
}"#;

#[test]
fn a_lookup_of_a_managed_resource_gives_way_to_it() {
    assert_eq!(
        summary(&analyse(CLUSTER), Code::LookupOfManagedResource),
        ["info data.aws_eks_cluster.apps"]
    );
    let after = fixed(CLUSTER);
    assert_has(&after, "main.tf", "}\n\noutput \"authority\" {");
    assert_has(
        &after,
        "main.tf",
        "\"${aws_eks_cluster.apps.endpoint}${aws_eks_cluster.apps.certificate_authority[0].data}\"",
    );
}

#[test]
fn look_alikes_of_such_a_lookup_are_not_reported() {
    let by_name = CLUSTER.replace("name = aws_eks_cluster.apps.name", "name = \"apps\"");
    assert_eq!(summary(&analyse(&by_name), Code::LookupOfManagedResource).len(), 1);
    let on_resource = |line: &str| by_name.replacen("  name", &format!("  {line}\n  name"), 1);
    for fixture in [
        by_name.replacen("\"apps\"\n}", "\"other\"\n}", 1),
        by_name.replace(".endpoint", ".tags"),
        by_name.replace(".endpoint", ""),
        on_resource("count = var.create ? 1 : 0") + "\nvariable \"create\" {}",
        on_resource("region = \"us-east-1\""),
        on_resource("provider = aws.west") + "\nprovider \"aws\" {\n  alias = \"west\"\n}",
        on_resource("role_arn = data.aws_eks_cluster.apps.role_arn"),
    ] {
        assert_eq!(
            summary(&analyse(&fixture), Code::LookupOfManagedResource),
            [""; 0],
            "{fixture}"
        );
    }
}

#[test]
fn a_remedy_for_part_of_the_harm_says_what_is_left() {
    let script = "\n\nresource \"terraform_data\" \"login\" {\n  provisioner \"local-exec\" {\n    command = \"login\"\n  }\n}";
    let token = "\n\ndata \"local_file\" \"token\" {\n  filename = \"token\"\n}\n\nresource \"terraform_data\" \"session\" {\n  triggers_replace = data.local_file.token.content\n}";
    let service = SERVICE.replace("content_base64", "content");
    let analysis = analyse(&format!("{CALLS}{NETWORK}{script}{service}{token}"));
    let fix = remedy(&analysis, Form::Value);
    assert_eq!(
        fix.title,
        "Pass the value and delete the lookup, but leave 1 lookup waiting (3 files)"
    );
    assert_eq!(
        fix.leaves.as_deref(),
        Some(
            "data.local_file.token still waits as before, which may replace terraform_data.session."
        )
    );
    assert!(!fix.is_proven());
    let after = applied(&analysis, &fix);
    assert_has(&after, "service/main.tf", "\"token\"\n\n  depends_on = [var.after]");
    assert_eq!(
        summary(&after, Code::DeferredRead),
        ["warning module.service.data.local_file.token"]
    );
}

#[test]
fn a_reference_that_does_harm_has_a_remedy_too() {
    let fixture = r#"
resource "aws_s3_bucket" "logs" {}

data "aws_iam_policy_document" "read" {
  statement {
    resources = [aws_s3_bucket.logs.arn]
  }
}

resource "terraform_data" "publish" {
  triggers_replace = data.aws_iam_policy_document.read.json
}"#;
    assert_has(&fixed(fixture), "main.tf", "resources = [local.logs_bucket_arn]");
    assert!(fix_all(&analyse(&fixture.replace("triggers_replace", "input"))).applied.is_empty());
}

/// Gives both calls further lines, below a variable `all` of a type.
fn paired(kind: &str, upstream: &str, downstream: &str) -> Analysis {
    let calls = usual()
        .replace("\"./network\"", &format!("\"./network\"\n  {upstream}"))
        .replace("\"./service\"", &format!("\"./service\"\n  {downstream}"));
    fixed(&format!("variable \"all\" {{\n  type = {kind}\n}}\n{calls}"))
}

#[test]
fn instances_pair_by_a_key_made_from_the_same_attribute() {
    let after = paired(
        "any",
        "for_each = { for one in var.all : one.id => one }\n  name = each.value.id",
        "for_each = { for it in var.all : it.id => it if it.on }\n  network = each.value.id",
    );
    assert_has(&after, "main.tf", "= module.network[each.key].record_id");
}

#[test]
fn an_instance_is_found_by_the_name_that_it_was_given() {
    let after = paired("any", "for_each = var.all\n  name = each.value.name", "network = \"main\"");
    assert_has(
        &after,
        "main.tf",
        "one([for key, item in var.all : key if tostring(item.name) == \"main\"])",
    );
}

#[test]
fn a_position_in_a_list_is_not_taken_for_a_key() {
    let after = paired(
        "set(string)",
        "for_each = var.all\n  name = each.key",
        "count = length(var.all)\n  network = tolist(var.all)[count.index]",
    );
    assert_has(
        &after,
        "main.tf",
        "try(module.network[tolist(var.all)[count.index]].record_id, null)",
    );
}

#[test]
fn sharing_a_for_each_does_not_prove_that_a_lookup_finds_the_resource() {
    let analysis = analyse(
        r#"
variable "all" {}

resource "aws_iam_role" "each" {
  for_each = var.all
  name     = each.value.name
}

data "aws_iam_role" "each" {
  for_each = var.all
  name     = each.value.peer != null ? each.value.peer : "shared"
}

output "arn" {
  value = data.aws_iam_role.each["a"].arn
}"#,
    );
    assert_eq!(summary(&analysis, Code::LookupOfManagedResource), [""; 0]);
}
