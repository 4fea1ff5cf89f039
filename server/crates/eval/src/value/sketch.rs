//! Spells a value out for tests. The product never prints values, since they may be secrets.

use super::{Shape, Value};

impl Value {
    /// Such as `["a", unknown, ~text, ...]`, where `~` marks what is not known to us.
    pub fn sketch(&self) -> String {
        if self.cause.is_unknown() {
            return "unknown".to_owned();
        }
        let shapes = self.shape.alternatives().iter().map(|shape| self.sketch_of(shape));
        let mark = if self.cause.is_not_known_to_us() { "~" } else { "" };
        format!("{mark}{}", Vec::from_iter(shapes).join(" or "))
    }

    fn sketch_of(&self, shape: &Shape) -> String {
        match shape {
            Shape::Error => "error".to_owned(),
            Shape::Null => "null".to_owned(),
            Shape::Text(text) => format!("{text:?}"),
            Shape::Collection(all) => {
                let part = |(index, part): (usize, &Self)| {
                    let part = self.owning(part.clone()).sketch();
                    all.keys
                        .get(index)
                        .map_or_else(|| part.clone(), |key| format!("{key} = {part}"))
                };
                let rest = all.rest.as_ref().map(|_| "...".to_owned());
                let parts = Vec::from_iter(all.values.iter().enumerate().map(part).chain(rest));
                let (open, close) = if all.form.has_keys() { ('{', '}') } else { ('[', ']') };
                format!("{open}{}{close}", parts.join(", "))
            }
            _ => match (shape.text(), shape.primitive()) {
                (Some(text), _) if self.type_is_unsure => format!("{text} or {text:?}"),
                (Some(text), _) => text.into(),
                (None, Some(primitive)) => format!("{primitive:?}").to_lowercase(),
                (None, None) => "anything".to_owned(),
            },
        }
    }
}
