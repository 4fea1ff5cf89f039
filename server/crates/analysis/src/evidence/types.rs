//! What the names of resource types tell about lookups.

/// Data sources that describe the environment or compute from their arguments alone.
const FIND_NOTHING: &[&str] = &[
    "aws_arn",
    "aws_availability_zone",
    "aws_availability_zones",
    "aws_billing_service_account",
    "aws_caller_identity",
    "aws_canonical_user_id",
    "aws_cloudtrail_service_account",
    "aws_default_tags",
    "aws_ec2_instance_type",
    "aws_ec2_instance_type_offerings",
    "aws_ec2_instance_types",
    "aws_ecr_authorization_token",
    "aws_eks_addon_version",
    "aws_elb_hosted_zone_id",
    "aws_elb_service_account",
    "aws_iam_policy_document",
    "aws_iam_session_context",
    "aws_ip_ranges",
    "aws_lb_hosted_zone_id",
    "aws_partition",
    "aws_rds_engine_version",
    "aws_region",
    "aws_regions",
    "aws_service",
    "aws_service_principal",
    "azapi_client_config",
    "azuread_application_published_app_ids",
    "azuread_client_config",
    "azuread_domains",
    "azurecaf_environment_variable",
    "azurecaf_name",
    "azurerm_client_config",
    "azurerm_kubernetes_service_versions",
    "azurerm_location",
    "azurerm_platform_image",
    "azurerm_subscription",
    "cloudinit_config",
    "google_client_config",
    "google_client_openid_userinfo",
    "google_compute_regions",
    "google_compute_zones",
    "google_container_engine_versions",
    "google_iam_policy",
    "google_netblock_ip_ranges",
    "null_data_source",
    "template_cloudinit_config",
    "template_file",
    "tls_public_key",
];

/// Words in the types that create, or grant sight of, things which have no block of their own.
const INDIRECT: &[&str] = &[
    "accepter",
    "access",
    "assignment",
    "autoscaling",
    "azapi",
    "binding",
    "cluster",
    "deployment",
    "environment",
    "helm",
    "invocation",
    "lb",
    "manifest",
    "member",
    "node",
    "provisioned",
    "ram",
    "service",
    "sleep",
    "stack",
];

/// Lookups that take the resource's `id` as one more condition, beside any others.
const TAKE_AN_ID: &[(&str, &str)] = &[
    ("aws_ec2_transit_gateway", "id"),
    ("aws_instance", "instance_id"),
    ("aws_internet_gateway", "internet_gateway_id"),
    ("aws_nat_gateway", "id"),
    ("aws_network_interface", "id"),
    ("aws_route_table", "route_table_id"),
    ("aws_security_group", "id"),
    ("aws_subnet", "id"),
    ("aws_vpc", "id"),
    ("aws_vpc_endpoint", "id"),
];

/// Providers without a table whose resources have an `id` that creation assigns.
const ASSIGN_IDS: &[&str] =
    &["azapi", "azuread", "azurecaf", "github", "helm", "kubernetes", "time", "vault"];

/// Words by which a resource type differs from the data source that finds it.
const VARIANTS: &[&str] = &["default", "linux", "sensitive", "v1", "v2", "windows"];

fn provider(type_name: &str) -> &str {
    type_name.split('_').next().unwrap_or_default()
}

pub(crate) fn finds_nothing(lookup: &str) -> bool {
    FIND_NOTHING.contains(&lookup)
}

pub(crate) fn acts_indirectly(resource: &str) -> bool {
    resource.split('_').any(|word| INDIRECT.contains(&word))
}

pub(crate) fn id_argument(lookup: &str) -> Option<&'static str> {
    TAKE_AN_ID.iter().find(|(name, _)| *name == lookup).map(|(_, argument)| *argument)
}

pub(crate) fn assigns_id(resource: &str) -> bool {
    ASSIGN_IDS.contains(&provider(resource)) && resource != "kubernetes_manifest"
}

/// Whether a lookup reads, or a resource writes, files on the machine that runs the engine.
pub(crate) fn uses_files(type_name: &str) -> bool {
    matches!(provider(type_name), "local" | "archive")
}

/// Whether reading a data source may write a file.
pub(crate) fn may_write(lookup: &str) -> bool {
    matches!(lookup, "archive_file" | "external")
}

/// Whether a resource, apart from its provisioners, can change what a lookup reads.
pub(crate) fn can_affect(resource: &str, lookup: &str) -> bool {
    match provider(resource) {
        "time" => resource == "time_sleep",
        "terraform" | "null" | "random" | "tls" | "azurecaf" => false,
        _ if matches!(provider(lookup), "external" | "http" | "terraform") => true,
        _ => uses_files(resource) == uses_files(lookup),
    }
}

/// Whether a lookup returns things of a resource's type.
pub(crate) fn finds(lookup: &str, resource: &str) -> bool {
    fn words(name: &str) -> impl Iterator<Item = &str> {
        let plain = name.split('_').filter(|word| !VARIANTS.contains(word));
        plain.map(|word| if word == "alb" { "lb" } else { word })
    }
    words(lookup).eq(words(resource)) || finds_several(lookup, resource)
}

pub(crate) fn finds_several(lookup: &str, resource: &str) -> bool {
    matches!(lookup.strip_prefix(resource), Some("s" | "es" | "_ids"))
        || resource.strip_suffix('y').is_some_and(|stem| lookup.strip_prefix(stem) == Some("ies"))
}

/// Whether `other` is a part of `whole`, as a bucket's policy is of the bucket.
pub(crate) fn is_part_of(other: &str, whole: &str) -> bool {
    other.strip_prefix(whole).is_some_and(|rest| rest.starts_with('_'))
}

/// Whether two types are of one service, as `aws_kms_key` and `aws_kms_alias` are.
pub(crate) fn are_related(a: &str, b: &str) -> bool {
    a.split('_').take(2).eq(b.split('_').take(2))
}

/// Whether only one thing of a type, for one provider configuration, has this argument's value.
pub(crate) fn identifies(type_name: &str, argument: &str) -> bool {
    let noun = type_name.rsplit('_').next().unwrap_or_default();
    let own = ["_name", "_id", "_identifier"].iter().find_map(|end| argument.strip_suffix(end));
    matches!(argument, "arn" | "display_name" | "filename" | "id" | "identifier" | "name")
        || own.unwrap_or(argument).rsplit('_').next() == Some(noun)
}

/// `vpc` for `aws_vpc`, and `security_group` for `aws_security_group`.
pub(crate) fn noun(type_name: &str) -> &str {
    let name = type_name.split_once('_').map_or(type_name, |(_, name)| name);
    let words =
        1 + usize::from(["group", "table", "gateway", "account"].iter().any(|w| name.ends_with(w)));
    name.rmatch_indices('_').nth(words - 1).map_or(name, |(at, _)| &name[at + 1..])
}
