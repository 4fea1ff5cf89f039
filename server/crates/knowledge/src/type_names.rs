//! What the names of resource types suggest about lookups. `lookups` has what is certain.

use crate::lists;

pub fn provider(type_name: &str) -> &str {
    type_name.split('_').next().unwrap_or_default()
}

/// A pattern is the name of a type, or its start and a `*`.
pub fn fits(pattern: &str, type_name: &str) -> bool {
    pattern.strip_suffix('*').map_or(pattern == type_name, |start| type_name.starts_with(start))
}

pub fn assigns_id(resource: &str) -> bool {
    lists::ASSIGN_IDS.contains(&provider(resource)) && resource != "kubernetes_manifest"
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
    let plain = type_name.split('_').filter(|word| !lists::VARIANTS.contains(word));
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
    lists::IDENTIFIERS.contains(&argument)
        || own.unwrap_or(argument).rsplit('_').next() == Some(noun)
}

/// `vpc` for `aws_vpc`, and `security_group` for `aws_security_group`.
pub fn noun(type_name: &str) -> &str {
    let name = type_name.split_once('_').map_or(type_name, |(_, name)| name);
    let words = 1 + usize::from(lists::TWO_WORD_NOUNS.iter().any(|w| name.ends_with(w)));
    name.rmatch_indices('_').nth(words - 1).map_or(name, |(at, _)| &name[at + 1..])
}

/// Whether a provider's argument says where to connect, or as whom.
pub fn is_connection(argument: &str) -> bool {
    let words = || argument.split(['_', '.']);
    words().any(|word| lists::CONNECTION_WORDS.contains(&word))
        && !words().any(|word| lists::NOT_CONNECTION_WORDS.contains(&word))
}

/// The other name of an argument that its provider takes under two.
pub fn renamed(type_name: &str, argument: &str) -> Option<&'static str> {
    let mut rows = lists::RENAMED_ARGUMENTS.chunks_exact(3);
    let names = rows.find(|row| row[0] == type_name && row[1..].contains(&argument))?;
    Some(if names[1] == argument { names[2] } else { names[1] })
}
