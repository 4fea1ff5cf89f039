mod facts;
mod format;
mod lookup;

use crate::{Attribute, resource};

fn attribute(type_name: &str, path: &str) -> Attribute<'static> {
    resource(type_name)
        .and_then(|schema| schema.attribute(path))
        .unwrap_or_else(|| panic!("{type_name} has no {path}"))
}
