//! What the names of resource types suggest about lookups. `known` has what is certain.

/// Providers without a table whose resources have an `id` that creation assigns.
const ASSIGN_IDS: &[&str] =
    &["azapi", "azuread", "azurecaf", "github", "helm", "kubernetes", "time", "vault"];

/// Words by which a resource type differs from the data source that finds it.
const VARIANTS: &[&str] = &["default", "linux", "sensitive", "v1", "v2", "windows"];

pub fn provider(type_name: &str) -> &str {
    type_name.split('_').next().unwrap_or_default()
}

pub fn assigns_id(resource: &str) -> bool {
    ASSIGN_IDS.contains(&provider(resource)) && resource != "kubernetes_manifest"
}

/// Whether a lookup reads, or a resource writes, files on the machine that runs the engine.
pub fn uses_files(type_name: &str) -> bool {
    matches!(provider(type_name), "local" | "archive")
}

/// Whether a lookup returns things of a resource's type.
pub fn finds(lookup: &str, resource: &str) -> bool {
    words(lookup).eq(words(resource)) || finds_several(lookup, resource)
}

/// The words of a type's name, which are the same for all of its variants.
pub fn words(type_name: &str) -> impl Iterator<Item = &str> {
    let plain = type_name.split('_').filter(|word| !VARIANTS.contains(word));
    plain.map(|word| if word == "alb" { "lb" } else { word })
}

pub fn finds_several(lookup: &str, resource: &str) -> bool {
    matches!(lookup.strip_prefix(resource), Some("s" | "es" | "_ids"))
        || resource.strip_suffix('y').is_some_and(|stem| lookup.strip_prefix(stem) == Some("ies"))
}

/// Whether `other` is a part of `whole`, as a bucket's policy is of the bucket.
pub fn is_part_of(other: &str, whole: &str) -> bool {
    other.strip_prefix(whole).is_some_and(|rest| rest.starts_with('_'))
}

/// Whether two types are of one service, as `aws_kms_key` and `aws_kms_alias` are.
pub fn are_related(a: &str, b: &str) -> bool {
    a.split('_').take(2).eq(b.split('_').take(2))
}

/// Whether only one thing of a type, for one provider configuration, has this argument's value.
pub fn identifies(type_name: &str, argument: &str) -> bool {
    let noun = type_name.rsplit('_').next().unwrap_or_default();
    let own = ["_name", "_id", "_identifier"].iter().find_map(|end| argument.strip_suffix(end));
    matches!(argument, "arn" | "display_name" | "filename" | "id" | "identifier" | "name")
        || own.unwrap_or(argument).rsplit('_').next() == Some(noun)
}

/// `vpc` for `aws_vpc`, and `security_group` for `aws_security_group`.
pub fn noun(type_name: &str) -> &str {
    let name = type_name.split_once('_').map_or(type_name, |(_, name)| name);
    let words = 1 + usize::from(
        ["account", "gateway", "group", "machine", "table", "vault"]
            .iter()
            .any(|w| name.ends_with(w)),
    );
    name.rmatch_indices('_').nth(words - 1).map_or(name, |(at, _)| &name[at + 1..])
}
