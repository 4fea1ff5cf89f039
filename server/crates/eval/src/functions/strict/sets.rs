//! The strict functions that pick from collections.

use std::collections::{BTreeMap, HashSet};

use super::json::encoded;
use super::{Computed, Failure, elements_of, list, require, text_of, within_reach};
use crate::convert::common_type;
use crate::{Form, Value};

/// The elements of each collection, converted to the type that all of them share.
fn unified(collections: &[Value]) -> Result<Vec<Vec<Value>>, Failure> {
    let all: Vec<&[Value]> = collections.iter().map(elements_of).collect::<Result<_, _>>()?;
    let common = common_type(all.iter().copied().flatten()).ok_or(Failure::Error)?;
    let convert = |own: &&[Value]| Vec::from_iter(own.iter().map(|one| one.converted(&common)));
    let all = Vec::from_iter(all.iter().map(convert));
    within_reach(all.iter().flatten().all(Value::is_literal)).map(|()| all)
}

fn spellings(values: &[Value]) -> HashSet<String> {
    values.iter().map(encoded).collect()
}

/// The elements of the first set that are in all the others, or in none.
pub(super) fn filtered(arguments: &[Value], is_in_others: bool) -> Computed {
    let mut sets = unified(arguments)?;
    let mut kept = sets.remove(0);
    for other in sets.iter().map(|set| spellings(set)) {
        kept.retain(|one| other.contains(&encoded(one)) == is_in_others);
    }
    Ok(Value::sequence(Form::Set, kept, None))
}

pub(super) fn matchkeys(arguments: &[Value]) -> Computed {
    let (values, keys) = (elements_of(&arguments[0])?, unified(&arguments[1..])?);
    require(values.len() == keys[0].len())?;
    let wanted = spellings(&keys[1]);
    let matching = values.iter().zip(&keys[0]).filter(|(_, key)| wanted.contains(&encoded(key)));
    Ok(list(matching.map(|(value, _)| value.clone())))
}

pub(super) fn transpose(arguments: &[Value]) -> Computed {
    let mut keys_by_element = BTreeMap::<&str, Vec<Value>>::new();
    for (key, elements) in arguments[0].shape.collection().ok_or(Failure::Error)?.fields() {
        for element in elements_of(elements)? {
            keys_by_element.entry(text_of(element)?).or_default().push(Value::text(key.clone()));
        }
    }
    let fields = keys_by_element.into_iter().map(|(element, keys)| (element.into(), list(keys)));
    Ok(Value::keyed(Form::Map, fields.collect(), None))
}
