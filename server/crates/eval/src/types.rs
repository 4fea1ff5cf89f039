//! Types: those of values, and the one that several values are converted to.

use hcl_deps_syntax::Name;

use crate::{Form, Primitive, Shape, Value};

/// Finding the type of a larger value is not worth the time.
pub(crate) const MAX_TYPED_SIZE: u32 = 4096;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Type {
    /// The constraint `any`, and the type of a bare `null`.
    #[default]
    Any,
    /// One type, but we cannot tell which.
    Unsure,
    /// Where a bare null meets a collection. Each keeps its type, which a list, set or map of them
    /// may or may not survive.
    Mixed,
    Primitive(Primitive),
    /// A list, set or map.
    Of(Form, Box<Type>),
    Tuple(Vec<Type>),
    /// Sorted by name.
    Object(Vec<Attribute>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Attribute {
    pub name: Name,
    pub type_of: Type,
    /// For an optional attribute, which is null without one.
    pub default: Option<Value>,
}

impl Type {
    pub const BOOL: Self = Self::Primitive(Primitive::Bool);
    pub const NUMBER: Self = Self::Primitive(Primitive::Number);
    pub const TEXT: Self = Self::Primitive(Primitive::Text);

    pub fn collection(form: Form, element: Self) -> Self {
        Self::Of(form, Box::new(element))
    }

    pub(crate) fn of(value: &Value) -> Self {
        let of_shape = |shape: &Shape| match shape {
            Shape::Text(_) | Shape::Word(_) if !value.cause.is_unknown() => Self::TEXT,
            _ if value.type_is_unsure || shape.size() > MAX_TYPED_SIZE => Self::Unsure,
            Shape::Null => Self::Any,
            Shape::Collection(all) => match all.form {
                Form::Tuple | Form::Object if all.rest.is_some() => Self::Unsure,
                Form::Tuple => Self::Tuple(all.values.iter().map(Self::of).collect()),
                Form::Object => {
                    Self::object(all.fields().map(|(name, part)| (name.clone(), Self::of(part))))
                }
                form => {
                    let mut elements = all.parts().map(Self::of);
                    let element = elements.find(|one| !matches!(one, Self::Unsure | Self::Any));
                    Self::collection(form, element.unwrap_or(Self::Unsure))
                }
            },
            shape => shape.primitive().map_or(Self::Unsure, Self::Primitive),
        };
        let shapes = value.shape.alternatives();
        let mut typed =
            shapes.iter().filter(|one| shapes.len() == 1 || !matches!(one, Shape::Null));
        let first = typed.next().map_or(Self::Any, of_shape);
        if typed.all(|other| first != Self::Unsure && of_shape(other) == first) {
            first
        } else {
            Self::Unsure
        }
    }

    fn object(attributes: impl Iterator<Item = (Name, Self)>) -> Self {
        let required = |(name, type_of)| Attribute { name, type_of, default: None };
        Self::Object(attributes.map(required).collect())
    }

    pub(crate) fn form(&self) -> Option<Form> {
        match self {
            Self::Of(form, _) => Some(*form),
            Self::Tuple(_) => Some(Form::Tuple),
            Self::Object(_) => Some(Form::Object),
            _ => None,
        }
    }

    pub(crate) fn parts(&self) -> Vec<&Self> {
        match self {
            Self::Of(_, element) => vec![element],
            Self::Tuple(elements) => elements.iter().collect(),
            Self::Object(attributes) => attributes.iter().map(|one| &one.type_of).collect(),
            _ => Vec::new(),
        }
    }

    pub(crate) fn with_unsure_primitives(self) -> Self {
        match self {
            Self::Of(form, element) => Self::collection(form, element.with_unsure_primitives()),
            Self::Tuple(all) => {
                Self::Tuple(all.into_iter().map(Self::with_unsure_primitives).collect())
            }
            Self::Object(all) => Self::object(
                all.into_iter().map(|one| (one.name, one.type_of.with_unsure_primitives())),
            ),
            Self::Mixed => Self::Mixed,
            _ => Self::Unsure,
        }
    }

    /// Whether it is, or holds, `any` or a type that we cannot tell.
    pub(crate) fn is_open(&self) -> bool {
        matches!(self, Self::Any | Self::Unsure | Self::Mixed)
            || self.parts().into_iter().any(Self::is_open)
    }

    pub(crate) fn has_defaults(&self) -> bool {
        matches!(self, Self::Object(all) if all.iter().any(|one| one.default.is_some()))
            || self.parts().into_iter().any(Self::has_defaults)
    }

    pub(crate) fn holds_mixed(&self) -> bool {
        *self == Self::Mixed || self.parts().into_iter().any(Self::holds_mixed)
    }

    /// Whether we cannot say if converting to it is an error.
    pub(crate) fn is_doubtful(&self) -> bool {
        match self {
            Self::Of(_, element) => element.holds_mixed(),
            other => other.parts().into_iter().any(Self::is_doubtful),
        }
    }

    /// The type that the arms of a conditional or the elements of a list all get. `None` where the
    /// engines find none.
    ///
    /// ```hcl
    /// true ? 1 : "a"    # "1"
    /// true ? [1] : []   # a list, which does not equal the tuple [1]
    /// ```
    pub(crate) fn common(all: &[&Self]) -> Option<Self> {
        let Some(&first) = all.first() else { return Some(Self::Any) };
        let has = |wanted: &Self| all.contains(&wanted);
        if all.iter().all(|&one| one == first) {
            return Some(first.clone());
        }
        if has(&Self::Any) && all.iter().any(|one| one.form().is_some()) {
            return Some(Self::Mixed);
        }
        if has(&Self::Unsure) {
            return Some(Self::Unsure);
        }
        if has(&Self::Any) {
            let typed = Vec::from_iter(all.iter().copied().filter(|one| **one != Self::Any));
            return Some(Self::common(&typed).unwrap_or(Self::Mixed));
        }
        let Some(forms) = all.iter().map(|one| one.form()).collect::<Option<Vec<Form>>>() else {
            let are_primitive = all.iter().all(|one| matches!(one, Self::Primitive(_)));
            return (are_primitive && has(&Self::TEXT)).then_some(Self::TEXT);
        };
        if forms.iter().any(|form| form.has_keys() != forms[0].has_keys()) {
            return None;
        }
        let parts: Vec<Vec<&Self>> = all.iter().map(|one| one.parts()).collect();
        let column = |at: usize| Self::common(&Vec::from_iter(parts.iter().map(|row| row[at])));
        let is_alike = |other: &&Self| match (first, other) {
            (Self::Tuple(a), Self::Tuple(b)) => a.len() == b.len(),
            (Self::Object(a), Self::Object(b)) => {
                a.iter().map(|one| &one.name).eq(b.iter().map(|one| &one.name))
            }
            _ => false,
        };
        if all.iter().all(is_alike) {
            let columns: Vec<Self> = (0..parts[0].len()).map(column).collect::<Option<_>>()?;
            return Some(match first {
                Self::Object(own) => Self::object(own.iter().map(|a| a.name.clone()).zip(columns)),
                _ => Self::Tuple(columns),
            });
        }
        let form = match forms[0] {
            Form::Object | Form::Map => Form::Map,
            _ if forms.contains(&Form::Set) && !forms.contains(&Form::List) => Form::Set,
            _ => Form::List,
        };
        Some(Self::collection(form, Self::common(&parts.concat())?))
    }
}
