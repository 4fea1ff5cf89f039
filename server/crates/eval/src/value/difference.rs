//! Whether a plan sees a change between the value that was applied and the one that it is given.
//!
//! ```hcl
//! "a"             -> "b"             # certain
//! "${var.free}-a" -> "${var.free}-b" # certain, whatever the variable holds
//! var.free        -> "b"             # possible: the variable may hold "b"
//! ```

use super::symbol::{MAX_COMPARED_SIZE, Piece};
use super::{Collection, Form, Shape, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Difference {
    None,
    Possible,
    Certain,
}

impl Difference {
    pub fn certain_if(is_certain: bool) -> Self {
        if is_certain { Self::Certain } else { Self::Possible }
    }
}

impl Value {
    /// An unknown value differs from any other. Types do not count: `1` equals `"1"`.
    pub fn difference_from(&self, applied: &Self) -> Difference {
        self.unknown_part().max(known_difference(applied, self))
    }

    /// For an argument that is a set, whose elements may come in any order and more than once.
    pub fn difference_as_set_from(&self, applied: &Self) -> Difference {
        let (Some(old), Some(new)) = (elements_in_sight(applied), elements_in_sight(self)) else {
            return self.difference_from(applied);
        };
        let missing = |from: &[Self], others: &[Self]| {
            let known = std::collections::BTreeSet::from_iter(others.iter().map(Self::identity));
            let strangers = from.iter().filter(|one| !known.contains(&one.identity()));
            // Two ids or two free variables are hardly ever equal, but that is no proof.
            let nearest = |one| others.iter().map(|other| known_difference(one, other)).min();
            strangers.take(16).map(|one| nearest(one).unwrap_or(Difference::Certain)).max()
        };
        let differences = [missing(&old, &new), missing(&new, &old), Some(self.unknown_part())];
        differences.into_iter().flatten().max().unwrap_or(Difference::None)
    }

    /// For an argument of any type, where `1` is not `"1"` and a list is not a tuple.
    pub fn difference_with_type_from(&self, applied: &Self) -> Difference {
        match self.difference_from(applied) {
            Difference::Certain => Difference::Certain,
            other => other.max(difference_of_types(applied, self)),
        }
    }

    /// Whether this plan leaves any of it unknown.
    pub fn unknown_part(&self) -> Difference {
        match self.cause_within().events() {
            [] => Difference::None,
            _ => Difference::certain_if(self.has_surely_unknown_part()),
        }
    }
}

fn elements_in_sight(value: &Value) -> Option<Vec<Value>> {
    let all = value.shape.collection().filter(|all| !all.form.has_keys())?;
    let is_whole = all.parts().count() == all.values.len() && all.parts().all(|one| !one.may_fail);
    is_whole.then(|| all.values.iter().map(|one| value.owning(one.clone())).collect())
}

fn known_difference(old: &Value, new: &Value) -> Difference {
    if old.identity() == new.identity() {
        return Difference::None;
    }
    if old.shape.size().max(new.shape.size()) > MAX_COMPARED_SIZE {
        return Difference::Possible;
    }
    match (&old.shape, &new.shape) {
        (Shape::Collection(a), Shape::Collection(b)) => {
            let of_parts = difference_of_parts((old, a), (new, b));
            let is_closed = a.len().is_some() && b.len().is_some();
            if is_closed { of_parts } else { of_parts.max(Difference::Possible) }
        }
        (Shape::Instance(a), Shape::Instance(b)) => {
            known_difference(a.arguments(), b.arguments()).max(Difference::Possible)
        }
        _ if old.is_null().zip(new.is_null()).is_some_and(|(a, b)| a != b) => Difference::Certain,
        (Shape::Collection(_), other) | (other, Shape::Collection(_)) => {
            Difference::certain_if(other.text().is_some())
        }
        _ => Difference::certain_if(texts_differ(&old.pieces(), &new.pieces())),
    }
}

fn difference_of_parts(old: (&Value, &Collection), new: (&Value, &Collection)) -> Difference {
    let ((old, a), (new, b)) = (old, new);
    let of_pair = |(x, y): (&Value, &Value)| match x.may_fail || y.may_fail {
        true => Difference::Possible,
        false => known_difference(&old.owning(x.clone()), &new.owning(y.clone())),
    };
    match (a.len(), b.len()) {
        (Some(m), Some(n)) if m != n || a.keys != b.keys => Some(Difference::Certain),
        _ if a.form.has_keys() => {
            a.fields().filter_map(|(key, x)| Some((x, b.field(key)?))).map(of_pair).max()
        }
        // An open set has no order.
        (None, _) | (_, None) if a.form == Form::Set || b.form == Form::Set => None,
        _ => a.values.iter().zip(&b.values).map(of_pair).max(),
    }
    .unwrap_or(Difference::None)
}

/// Whether two texts differ, whatever their other pieces stand for.
fn texts_differ(a: &[Piece], b: &[Piece]) -> bool {
    let start = a.iter().zip(b).take_while(|(x, y)| x == y).count();
    let (a, b) = (&a[start..], &b[start..]);
    let end = a.iter().rev().zip(b.iter().rev()).take_while(|(x, y)| x == y).count();
    let (a, b) = (&a[..a.len() - end], &b[..b.len() - end]);
    fn text(piece: Option<&Piece>) -> &str {
        if let Some(Piece::Text(text)) = piece { text } else { "" }
    }
    let measure = |pieces: &[Piece]| {
        let others = pieces.iter().filter(|piece| !matches!(piece, Piece::Text(_))).cloned();
        (pieces.iter().map(|one| text(Some(one)).len()).sum::<usize>(), Vec::from_iter(others))
    };
    let ((a_length, a_others), (b_length, b_others)) = (measure(a), measure(b));
    let has_fresh = |own: &[Piece], other: &[Piece]| {
        own.iter().any(|piece| matches!(piece, Piece::Fresh(_)) && !other.contains(piece))
    };
    has_fresh(a, b)
        || has_fresh(b, a)
        || text(a.first()).bytes().zip(text(b.first()).bytes()).any(|(x, y)| x != y)
        || text(a.last()).bytes().rev().zip(text(b.last()).bytes().rev()).any(|(x, y)| x != y)
        || (a_length > b_length && (b_others.is_empty() || a_others == b_others))
        || (b_length > a_length && (a_others.is_empty() || a_others == b_others))
}

fn difference_of_types(old: &Value, new: &Value) -> Difference {
    if old.shape.size() > MAX_COMPARED_SIZE {
        return Difference::None;
    }
    let differs_if = |differs| if differs { Difference::Certain } else { Difference::None };
    let seen = match (old.shape.collection(), new.shape.collection()) {
        (Some(a), Some(b)) if a.len().is_some() && b.len().is_some() => {
            let parts = a.values.iter().zip(&b.values).map(|(x, y)| difference_of_types(x, y));
            parts.fold(differs_if(a.form != b.form), Difference::max)
        }
        _ if old.is_null() != Some(false) || new.is_null() != Some(false) => Difference::None,
        _ => differs_if(
            old.shape.primitive().zip(new.shape.primitive()).is_some_and(|(a, b)| a != b),
        ),
    };
    if old.type_is_unsure || new.type_is_unsure { seen.min(Difference::Possible) } else { seen }
}
