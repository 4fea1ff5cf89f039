//! Compares the arguments of one instance with those that were applied, as its provider would.

use hcl_deps_eval::{Difference, Shape, UnknownCause, Value};
use hcl_deps_knowledge::type_names::renamed;
use hcl_deps_knowledge::{Attribute, Kind, TypeFacts, lists};
use hcl_deps_semantics::policy;

pub struct ChangedArgument {
    /// Dotted, through nested blocks.
    pub path: String,
    pub difference: Difference,
    /// Whether it forces replacement.
    pub replacement: Difference,
    pub cause: UnknownCause,
}

struct Comparison<'a> {
    of_type: &'a TypeFacts<'a>,
    /// The object of all arguments that the instance is given.
    given: &'a Value,
    changed: Vec<ChangedArgument>,
}

/// Both values are objects of arguments.
pub fn changed_arguments(
    of_type: &TypeFacts,
    applied: &Value,
    given: &Value,
) -> Vec<ChangedArgument> {
    if applied == given && given.unknown_part() == Difference::None {
        return Vec::new();
    }
    let mut comparison = Comparison { of_type, given, changed: Vec::new() };
    comparison.fields("", applied, given);
    comparison.changed
}

impl Comparison<'_> {
    fn facts(&self, path: &str) -> Option<Attribute<'_>> {
        self.of_type.attribute(path)
    }

    /// Whether a value only moves between the former and the present name of one argument.
    fn is_renamed(&self, path: &str, [old, new]: [&Value; 2]) -> bool {
        renamed(self.of_type.type_name, path).is_some_and(|other| {
            let given = |all: &Value| all.field(path).xor(all.field(other));
            let values = given(old).zip(given(new));
            values.is_some_and(|(old, new)| new.difference_from(&old) == Difference::None)
        })
    }

    fn fields(&mut self, prefix: &str, old: &Value, new: &Value) {
        let (objects, old, new) = ([old, new], old.fields(), new.fields());
        let mut names = Vec::from_iter(old.iter().chain(&new).map(|(name, _)| name));
        names.sort();
        names.dedup();
        for name in names {
            let [old, new] = [&old, &new].map(|fields| {
                let found = fields.binary_search_by(|(key, _)| key.cmp(name));
                found.map_or_else(|_| Value::null(), |at| fields[at].1.clone())
            });
            let path = format!("{prefix}{name}");
            match old != new && self.is_renamed(&path, objects) {
                true => self.note(&path, Difference::Possible, Difference::None, &Value::null()),
                false => self.argument(&path, &old, &new),
            }
        }
    }

    fn argument(&mut self, path: &str, old: &Value, new: &Value) {
        let facts = self.facts(path);
        let mut difference = match facts.map(|facts| facts.kind) {
            Some(Kind::Dynamic) => new.difference_with_type_from(old),
            Some(Kind::Set) => new.difference_as_set_from(old),
            _ => new.difference_from(old),
        };
        if difference == Difference::None {
            return;
        }
        let is_wholly_unknown = !new.cause.events().is_empty();
        let nested = self.blocks_in(path, old).zip(self.blocks_in(path, new));
        if let Some((olds, news)) =
            nested.filter(|(a, b)| a.len() + b.len() > 0 && !is_wholly_unknown)
        {
            return self.blocks(path, (old, olds), (new, news));
        }
        if new.unknown_part() == Difference::None {
            difference = difference.min(self.limit_for_absence(facts, old, new));
        }
        let other = &mut |name: &str| self.given.field(name);
        let replacement =
            difference.min(policy::replacement(self.of_type, path, [old, new], other).likelihood);
        self.note(path, difference, replacement, new);
    }

    /// Setting an argument to its default, or dropping one that held it, is no change.
    fn limit_for_absence(&self, facts: Option<Attribute>, old: &Value, new: &Value) -> Difference {
        let other = match (old.is_null(), new.is_null()) {
            (Some(true), _) => new,
            (_, Some(true)) => old,
            _ => return Difference::Certain,
        };
        let provider = self.of_type.type_name.split('_').next().unwrap_or("");
        match facts {
            Some(facts) if facts.computed => Difference::Possible,
            _ if lists::OPEN_ABOUT_DEFAULTS.contains(&provider) => Difference::Certain,
            // Most providers do not tell an empty collection from none.
            Some(_) if other.is_empty() == Some(true) => Difference::None,
            _ => Difference::certain_if(other.is_empty() == Some(false)),
        }
    }

    /// The nested blocks that a value holds, also where they are written as objects. `None` for a
    /// value of any other kind.
    fn blocks_in(&self, path: &str, value: &Value) -> Option<Vec<Value>> {
        let is_block = |one: &Value| match &one.shape {
            Shape::Instance(_) => true,
            Shape::Collection(all) if all.len().is_some() => {
                all.keys.iter().any(|name| self.facts(&format!("{path}.{name}")).is_some())
            }
            _ => false,
        };
        match &value.shape {
            Shape::Null => Some(Vec::new()),
            Shape::Collection(all) if all.form.has_keys() => {
                is_block(value).then(|| vec![value.clone()])
            }
            Shape::Collection(all) => {
                let alternatives = |one: &Value| match one.shape.alternatives() {
                    [_] => vec![one.clone()],
                    shapes => shapes.iter().map(|shape| shape.clone().into()).collect(),
                };
                let parts = Vec::from_iter(all.parts().flat_map(alternatives));
                parts.iter().all(is_block).then_some(parts)
            }
            _ => None,
        }
    }

    fn blocks(&mut self, path: &str, old: (&Value, Vec<Value>), new: (&Value, Vec<Value>)) {
        let ((old, mut gone), (new, mut come)) = (old, new);
        let is_open = |one: &Value| one.shape.collection().is_some_and(|all| all.len().is_none());
        let (is_open, first) = (is_open(old) || is_open(new), self.changed.len());
        come.retain(|block| {
            let is_same = |other: &Value| block.difference_from(other) == Difference::None;
            gone.iter().position(is_same).map(|at| gone.remove(at)).is_none()
        });
        let paired = gone.len().min(come.len());
        for (old, new) in gone.iter().zip(&come) {
            self.fields(&format!("{path}."), old, new);
        }
        // With several edited blocks we may have paired the wrong ones.
        if is_open || gone.len().max(come.len()) > 1 {
            for changed in &mut self.changed[first..] {
                changed.replacement = changed.replacement.min(Difference::Possible);
                changed.difference = changed.difference.min(Difference::certain_if(!is_open));
            }
        }
        let has_other_keys = is_open && old.outline() != new.outline();
        let is_only_reordered = gone.is_empty() && come.is_empty();
        if gone.len() == come.len() && !has_other_keys && !is_only_reordered {
            return;
        }
        let mut unpaired = gone[paired..].iter().chain(&come[paired..]).flat_map(Value::fields);
        let forces = |path: &str| self.of_type.forces_replacement(path);
        let may_replace = (forces(path) && !is_only_reordered)
            || unpaired.any(|(name, one)| {
                one.is_null() != Some(true) && forces(&format!("{path}.{name}"))
            });
        // A provider may have filled in such a block by itself, or keep one that is dropped.
        let is_computed = self.facts(path).is_none_or(|facts| facts.computed);
        let is_certain = !is_open && !is_computed && gone.len() != come.len();
        let replacement = if may_replace { Difference::Possible } else { Difference::None };
        self.note(path, Difference::certain_if(is_certain), replacement, new);
    }

    fn note(&mut self, path: &str, difference: Difference, replacement: Difference, new: &Value) {
        if difference != Difference::None {
            let (path, cause) = (path.to_owned(), new.cause_within());
            self.changed.push(ChangedArgument { path, difference, replacement, cause });
        }
    }
}
