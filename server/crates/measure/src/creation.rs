//! What create plans know of the attributes that a configuration leaves out.

use std::collections::BTreeMap;

use crate::plugin::PlannedChange;
use crate::schema::Type;
use crate::value::WireValue;

/// From the most known to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Knowledge {
    Known,
    /// A collection with unknowns inside.
    Partly,
    /// Unknown, with a promise that it is not null.
    NotNull,
    Unknown,
}

/// For each omitted field that a create plan showed: the most that any such plan knew of it.
#[derive(Default)]
pub struct Creation(BTreeMap<String, Knowledge>);

impl Creation {
    pub fn of(&self, path: &str) -> Option<Knowledge> {
        self.0.get(path).copied()
    }

    pub fn note(&mut self, schema: &Type, config: &WireValue, plan: &PlannedChange) {
        self.note_fields(schema, config, &plan.planned, &plan.not_null);
    }

    fn note_fields(
        &mut self,
        ty: &Type,
        config: &WireValue,
        planned: &WireValue,
        not_null: &[String],
    ) {
        let configured = config.elements(ty);
        for (index, planned) in planned.elements(ty).into_iter().enumerate() {
            if !matches!(planned, WireValue::Members(_)) {
                continue;
            }
            let config = configured.get(index).copied().unwrap_or(&WireValue::Null);
            for field in ty.fields() {
                let (config, planned) = (config.member(field.name()), planned.member(field.name()));
                if *config == WireValue::omitted(field) {
                    let seen = match planned {
                        WireValue::Unknown if not_null.contains(&field.path) => Knowledge::NotNull,
                        WireValue::Unknown => Knowledge::Unknown,
                        _ if planned.is_wholly_known() => Knowledge::Known,
                        _ => Knowledge::Partly,
                    };
                    let most = self.0.entry(field.path.clone()).or_insert(seen);
                    *most = seen.min(*most);
                }
                self.note_fields(&field.ty, config, planned, not_null);
            }
        }
    }
}
