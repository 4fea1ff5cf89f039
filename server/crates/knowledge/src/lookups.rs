//! The facts about lookups that a proof may rest on. Whatever the data files do not list is not known,
//! and counts against a proof. `type_names` has the guesses.

use crate::lists;
use crate::records::{Record, records};
use std::sync::LazyLock;

use crate::type_names::{finds, provider, uses_files};

/// How a lookup can take the id of what it finds, with the argument that does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Handle {
    Id(&'static str),
    /// The id is the name.
    Name(&'static str),
    /// The name is the last segment of the id.
    Tail(&'static str),
}

struct Row {
    type_name: &'static str,
    handle: Option<Handle>,
    /// `None` where it may make anything.
    also_makes: Option<Vec<&'static str>>,
    same: Vec<&'static str>,
    hidden_by: Vec<&'static str>,
}

static ROWS: LazyLock<Vec<Row>> = LazyLock::new(|| records!("known_types", Row::new));

impl Row {
    fn new(record: Record) -> Option<Self> {
        let [type_name, handle, also, ref same @ ..] = record.head[..] else { return None };
        let handle = handle.split_once(':').map(|(kind, argument)| match kind {
            "id" => Handle::Id(argument),
            "name" => Handle::Name(argument),
            _ => Handle::Tail(argument),
        });
        let also_makes = (also != "?").then(|| also.split(',').collect());
        Some(Self { type_name, handle, also_makes, same: same.to_vec(), hidden_by: record.body })
    }

    fn of(type_name: &str) -> Option<&'static Self> {
        ROWS.iter().find(|row| row.type_name == type_name)
    }
}

pub fn finds_nothing(lookup: &str) -> bool {
    lists::FIND_NOTHING.contains(&lookup)
}

pub fn handle(lookup: &str) -> Option<Handle> {
    Row::of(lookup)?.handle
}

/// Whether it is known by which arguments a lookup finds an object of this type.
pub fn is_listed(resource: &str) -> bool {
    Row::of(resource).is_some()
}

/// The arguments of a resource that hide it from a lookup which does not ask for them.
pub fn hidden_by(resource: &str) -> &'static [&'static str] {
    Row::of(resource).map_or(&[], |row| &row.hidden_by)
}

/// The attributes for which a lookup returns what the resource of the same type has, if any, by the
/// provider's documentation at least.
pub fn same_attributes(type_name: &str) -> Option<&'static [&'static str]> {
    Row::of(type_name).map(|row| &row.same[..]).filter(|same| !same.is_empty())
}

pub fn returns_the_same(type_name: &str, attribute: &str) -> bool {
    same_attributes(type_name).is_some_and(|same| same.contains(&attribute))
}

pub fn is_measured_same(type_name: &str, attribute: &str) -> bool {
    lists::MEASURED_LOOKUPS.contains(&provider(type_name)) && returns_the_same(type_name, attribute)
}

/// Whether reading a data source may create something that a lookup finds.
pub fn may_write_for(read: &str, lookup: &str) -> bool {
    match read {
        "external" => !finds_nothing(lookup),
        "archive_file" => may_make(read, lookup),
        _ => false,
    }
}

/// Whether a resource, apart from its provisioners, may make or change what a lookup finds, or give
/// access to it. A pause may, since it stands for something that is out of sight.
pub fn may_make(resource: &str, lookup: &str) -> bool {
    let (theirs, ours) = (provider(resource), provider(lookup));
    let is_remote = |name| lists::CLOUDS.contains(&name) || lists::OTHER_REMOTES.contains(&name);
    match theirs {
        _ if finds_nothing(lookup) => false,
        "time" => resource == "time_sleep",
        _ if lists::STATE_ONLY.contains(&theirs) => false,
        _ if uses_files(resource) => !lists::CLOUDS.contains(&ours),
        _ if uses_files(lookup) => !is_remote(theirs),
        _ if lists::CLOUDS.contains(&theirs) && lists::CLOUDS.contains(&ours) && theirs != ours => {
            false
        }
        _ => {
            let also = Row::of(resource).and_then(|row| row.also_makes.as_ref());
            let sought = ROWS.iter().find(|row| finds(lookup, row.type_name));
            also.zip(sought).is_none_or(|(also, sought)| {
                sought.type_name == resource || also.contains(&sought.type_name)
            })
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::table::tests::{data_source, resource};

    use super::*;

    #[test]
    fn every_row_agrees_with_the_providers_tables() {
        for Row { type_name, handle, same, .. } in ROWS.iter() {
            let managed = resource(type_name).expect(type_name);
            let data = || data_source(type_name).expect(type_name);
            for name in same {
                let both = managed.attribute(name).zip(data().attribute(name));
                assert!(both.is_some(), "{type_name}.{name}");
            }
            let Some(Handle::Id(name) | Handle::Name(name) | Handle::Tail(name)) = handle else {
                continue;
            };
            let taker = data_source(type_name).unwrap_or(managed).attribute(name);
            assert!(taker.is_some_and(|it| it.configurable), "{type_name}.{name}");
            let id = managed.attribute("id").expect(type_name);
            assert!(id.unknown_until_created, "{type_name}");
        }
    }
}
