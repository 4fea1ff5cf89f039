//! Compares the arguments of one instance with those that were applied, as its provider would.

use hcl_deps_eval::{Difference, Shape, UnknownCause, Value};
use hcl_deps_knowledge::type_names::renamed;
use hcl_deps_knowledge::{Attribute, Transition, TypeFacts, Verdict};
use hcl_deps_semantics::policy::{self, ArgumentChange};

pub struct ChangedArgument {
    /// Dotted, through nested blocks.
    pub path: String,
    pub difference: Difference,
    /// Whether it forces replacement.
    pub replacement: Difference,
    /// Otherwise it may force replacement although nothing says so.
    pub is_answered: bool,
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
                true => {
                    let change =
                        ArgumentChange { difference: Difference::Possible, ..ArgumentChange::NONE };
                    self.note(&path, change, &Value::null());
                }
                false => self.argument(&path, &old, &new),
            }
        }
    }

    fn argument(&mut self, path: &str, old: &Value, new: &Value) {
        if new.difference_with_type_from(old) == Difference::None {
            return;
        }
        let is_wholly_unknown = !new.cause.events().is_empty();
        let nested = self.blocks_in(path, old).zip(self.blocks_in(path, new));
        match nested.filter(|(a, b)| a.len() + b.len() > 0 && !is_wholly_unknown) {
            Some((olds, news)) => self.blocks(path, (old, olds), (new, news)),
            None => {
                let other = &mut |name: &str| self.given.field(name);
                self.note(path, policy::change(self.of_type, path, [old, new], other), new);
            }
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
        let (is_open, counts) = (is_open(old) || is_open(new), [gone.len(), come.len()]);
        come.retain(|block| {
            let is_same = |other: &Value| block.difference_from(other) == Difference::None;
            gone.iter().position(is_same).map(|at| gone.remove(at)).is_none()
        });
        let (prefix, first, paired) =
            (format!("{path}."), self.changed.len(), gone.len().min(come.len()));
        gone.iter().zip(&come).for_each(|(old, new)| self.fields(&prefix, old, new));
        // With several edited blocks we may have paired the wrong ones.
        if is_open || gone.len().max(come.len()) > 1 {
            self.doubt_from(first, Difference::certain_if(!is_open));
        }
        if gone.is_empty() && come.is_empty() && !is_open {
            return self.reordered(path, [old, new]);
        }
        if gone.len() == come.len() && !(is_open && old.outline() != new.outline()) {
            return;
        }

        let [on_add, on_drop] =
            [Transition::Add, Transition::Drop].map(|it| self.of_type.verdict(path, it));
        let is_computed = self.facts(path).is_none_or(|facts| facts.computed);
        // A provider may have filled in such a block by itself, and then keeps one that is dropped.
        let is_filled_in = (is_computed || on_drop == Verdict::NoChange) && counts.contains(&0);
        let verdict = match counts {
            [_, 0] => on_drop,
            _ if gone.is_empty() && come.is_empty() => Verdict::Update,
            _ => on_add,
        };
        let is_certain = !is_open && !is_filled_in;
        let change =
            ArgumentChange::of(self.of_type, path, verdict, Difference::certain_if(is_certain));
        let is_sure_to_replace = self.of_type.knows_values() && counts.contains(&0);
        let replacement = change.replacement.min(Difference::certain_if(is_sure_to_replace));
        self.note(path, ArgumentChange { replacement, ..change }, new);
        if verdict == Verdict::NoChange && counts[1] == 0 {
            return;
        }
        let (first, none) = (self.changed.len(), Value::object(Vec::new()));
        gone[paired..].iter().for_each(|block| self.fields(&prefix, block, &none));
        come[paired..].iter().for_each(|block| self.fields(&prefix, &none, block));
        // Some providers never look at the arguments of a block that comes or goes as a whole.
        if !is_certain || !is_sure_to_replace || verdict != Verdict::Replace {
            self.doubt_from(first, Difference::Possible);
        }
    }

    /// A table does not say whether blocks are a list or a set.
    fn reordered(&mut self, path: &str, [old, new]: [&Value; 2]) {
        let first = self.changed.len();
        let [olds, news] = [old, new].map(|it| self.blocks_in(path, it).unwrap_or_default());
        olds.iter().zip(&news).for_each(|(old, new)| self.fields(&format!("{path}."), old, new));
        self.doubt_from(first, Difference::Possible);
    }

    fn doubt_from(&mut self, first: usize, most_difference: Difference) {
        for changed in &mut self.changed[first..] {
            changed.replacement = changed.replacement.min(Difference::Possible);
            changed.difference = changed.difference.min(most_difference);
        }
    }

    fn note(&mut self, path: &str, change: ArgumentChange, new: &Value) {
        let ArgumentChange { difference, replacement, is_answered } = change;
        if difference != Difference::None {
            let (path, cause) = (path.to_owned(), new.cause_within());
            self.changed.push(ChangedArgument {
                path,
                difference,
                replacement,
                is_answered,
                cause,
            });
        }
    }
}
