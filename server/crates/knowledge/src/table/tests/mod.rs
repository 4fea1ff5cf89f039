mod facts;
mod format;
mod lookup;

use crate::type_names::provider;
use crate::{Attribute, Schema, Table};

pub fn resource(type_name: &str) -> Option<Schema<'static>> {
    Table::embedded(provider(type_name))?.resource(type_name)
}

pub fn data_source(type_name: &str) -> Option<Schema<'static>> {
    Table::embedded(provider(type_name))?.data_source(type_name)
}

fn attribute(type_name: &str, path: &str) -> Attribute<'static> {
    resource(type_name)
        .and_then(|schema| schema.attribute(path))
        .unwrap_or_else(|| panic!("{type_name} has no {path}"))
}
