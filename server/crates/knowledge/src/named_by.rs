//! The arguments that give an object its name, and those that take the name of one which must exist.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::records::records;

pub struct Row {
    /// Of the object that is named.
    pub type_name: &'static str,
    /// The type that has the argument, which may end in `*`.
    pub user: &'static str,
    pub pattern: &'static str,
}

#[derive(Default)]
struct Table {
    own_names: FxHashMap<&'static str, Vec<&'static str>>,
    by_argument: FxHashMap<&'static str, Vec<Row>>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut table = Table::default();
    for record in records!("named_by", Some) {
        let type_name = record.head[0];
        table.own_names.insert(type_name, record.head[1..].to_vec());
        for (user, rest) in record.body.iter().filter_map(|one| one.split_once('.')) {
            let (argument, pattern) = rest.split_once('=').unwrap_or((rest, "NAME"));
            table.by_argument.entry(argument).or_default().push(Row { type_name, user, pattern });
        }
    }
    table
});

pub fn rows_of(argument: &str) -> &'static [Row] {
    TABLE.by_argument.get(argument).map_or(&[], Vec::as_slice)
}

/// The first that is set counts.
pub fn own_names(type_name: &str) -> &'static [&'static str] {
    TABLE.own_names.get(type_name).map_or(&[], Vec::as_slice)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::table::tests::{data_source, resource};
    use crate::type_names::provider;

    #[test]
    fn every_row_agrees_with_the_providers_tables() {
        let has = |type_name: &str, argument: &str| {
            let argument = argument.split_once('[').map_or(argument, |(map, _)| map);
            let variants = ["", "_v1"].map(|end| [type_name, end].concat());
            let schemas = variants.iter().flat_map(|name| [resource(name), data_source(name)]);
            schemas.flatten().any(|schema| schema.attribute(argument).is_some())
        };
        let is_covered =
            |type_name: &str| crate::versions().any(|(name, _)| name == provider(type_name));
        let rows = TABLE.by_argument.iter().flat_map(|(&argument, rows)| {
            rows.iter().filter(|row| !row.user.ends_with('*')).map(move |row| (row.user, argument))
        });
        let mut all =
            Vec::from_iter(rows.chain(
                TABLE.own_names.iter().flat_map(|(&a, all)| all.iter().map(move |&b| (a, b))),
            ));
        assert!(all.len() > 80);
        all.retain(|(type_name, argument)| is_covered(type_name) && !has(type_name, argument));
        assert_eq!(all, []);
    }
}
