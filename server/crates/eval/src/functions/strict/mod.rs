//! Functions whose result is unknown when any part of an argument is.
//!
//! `table` says what each takes and gives. The other files compute results, and see only arguments
//! that are literal and have the types of their parameters.

mod dates;
mod encoding;
mod format;
mod json;
mod networks;
mod numbers;
mod patterns;
mod sets;
mod table;
mod text;
mod yaml;
mod yaml_output;

use smallvec::SmallVec;

use crate::convert::{common_type, may_have_no_common_type};
use crate::value::MAX_TEXT;
use crate::{Form, Primitive, Shape, Type, UnknownCause, Value};
pub(super) use json::encoded;

/// Reading larger arguments is not worth the time.
pub(super) const MAX_ARGUMENT_SIZE: u32 = 100_000;

/// What a parameter takes or a function gives.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// The only kind of parameter that takes null.
    Anything,
    Bool,
    Number,
    Text,
    /// A text that is never empty.
    Word,
    Collection(Form, &'static Kind),
}

/// Why a function has no result.
enum Failure {
    /// The engines report an error.
    Error,
    BeyondUs,
}

type Computed = Result<Value, Failure>;

struct Function {
    parameters: &'static [Kind],
    /// The kind of any number of further arguments.
    further: Option<Kind>,
    result: Kind,
    compute: fn(&[Value]) -> Computed,
}

impl Kind {
    fn as_type(self) -> Type {
        match self {
            Self::Anything => Type::Any,
            Self::Bool => Type::BOOL,
            Self::Number => Type::NUMBER,
            Self::Text | Self::Word => Type::TEXT,
            Self::Collection(form, element) => Type::collection(form, element.as_type()),
        }
    }

    fn any_value(self) -> Value {
        match self {
            Self::Anything => Value::free(),
            Self::Bool => Shape::AnyOf(Primitive::Bool).into(),
            Self::Number => Shape::AnyOf(Primitive::Number).into(),
            Self::Text => Shape::AnyOf(Primitive::Text).into(),
            Self::Word => Shape::Word(None).into(),
            Self::Collection(form, element) => Value::many(form, element.any_value()),
        }
    }
}

pub(super) fn has(name: &str) -> bool {
    table::function(name).is_some()
}

/// `None` for a function that we lack.
pub(super) fn call(name: &str, given: &[Value]) -> Option<Value> {
    let function = table::function(name)?;
    let Some(arguments) = function.converted(given) else { return Some(Value::error()) };
    let mut cause: UnknownCause = arguments.iter().map(Value::cause_within).collect();
    let outline = || outline(name, &arguments).unwrap_or_else(|| function.result.any_value());
    let result = if arguments.iter().all(Value::is_literal) {
        match function.computed(&arguments) {
            Ok(result) => result,
            Err(Failure::Error) => Value::error(),
            Err(Failure::BeyondUs) => outline().without_claim().failing_if(true),
        }
    } else {
        // What a plan knows and we do not, such as whether `1` became `"1"`, is not free.
        cause.is_beyond_us |= arguments.iter().any(Value::is_literal_but_for_types);
        outline().failing_if(true)
    };
    if cause.is_unknown() && may_be_known(name, &arguments) {
        return Some(outline().without_claim().failing_if(result.may_fail).computed_from(given));
    }
    Some(result.unknown_for(&cause).computed_from(given))
}

/// Whether a plan may know the result, or that it is an error, although an argument is unknown.
fn may_be_known(name: &str, arguments: &[Value]) -> bool {
    match name {
        "startswith" => text::may_decide_start(&arguments[0], &arguments[1]),
        "regex" | "regexall" => patterns::may_be_faulty(&arguments[0]),
        "matchkeys" => !arguments.iter().any(|one| one.cause.is_unknown()),
        "setintersection" | "setsubtract" => {
            common_type(arguments).is_none_or(|common| may_have_no_common_type(arguments, &common))
        }
        // If it has become a string, a plan knows that the result starts with a quote.
        "jsonencode" => {
            let primitive = arguments[0].agreed(Shape::primitive);
            arguments[0].type_is_unsure && primitive.is_some_and(|one| one != Primitive::Text)
        }
        _ => false,
    }
}

/// What some functions tell of their result without all of their arguments.
fn outline(name: &str, arguments: &[Value]) -> Option<Value> {
    match name {
        "format" => format::outline(&arguments[0]),
        "jsonencode" => json::outline(&arguments[0]),
        "regex" => patterns::outline(&arguments[0]),
        "regexall" => Some(Value::many(Form::List, patterns::outline(&arguments[0])?)),
        "setintersection" | "setsubtract" => Some(Value::many(Form::Set, arguments[0].element())),
        _ => None,
    }
}

impl Function {
    /// `None` if the call is an error, whatever is unknown in it.
    fn converted(&self, given: &[Value]) -> Option<SmallVec<[Value; 3]>> {
        let convert = |(index, argument): (usize, &Value)| {
            let kind = self.parameters.get(index).copied().or(self.further)?;
            let is_refused = kind != Kind::Anything
                && argument.is_null() == Some(true)
                && !argument.cause.is_unknown()
                && !argument.cause.is_beyond_us;
            Some(argument.converted(&kind.as_type())).filter(|one| !one.is_error() && !is_refused)
        };
        (given.len() >= self.parameters.len()).then_some(())?;
        given.iter().enumerate().map(convert).collect()
    }

    fn computed(&self, arguments: &[Value]) -> Computed {
        let size = arguments.iter().map(|one| one.shape.size()).fold(0, u32::saturating_add);
        within_reach(size <= MAX_ARGUMENT_SIZE)?;
        let result = (self.compute)(arguments)?;
        within_reach(!matches!(&result.shape, Shape::Text(text) if text.len() > MAX_TEXT))?;
        Ok(result)
    }
}

fn require(holds: bool) -> Result<(), Failure> {
    holds.then_some(()).ok_or(Failure::Error)
}

fn within_reach(holds: bool) -> Result<(), Failure> {
    holds.then_some(()).ok_or(Failure::BeyondUs)
}

/// This and the next three are an error for null.
fn text_of(value: &Value) -> Result<&str, Failure> {
    if let Shape::Text(text) = &value.shape { Ok(text) } else { Err(Failure::Error) }
}

fn number_of(value: &Value) -> Result<f64, Failure> {
    if let Shape::Number(number) = value.shape { Ok(number) } else { Err(Failure::Error) }
}

fn whole_number_of(value: &Value) -> Result<i64, Failure> {
    let number = number_of(value)?;
    require(number.fract() == 0.0).map(|()| number as i64)
}

fn elements_of(value: &Value) -> Result<&[Value], Failure> {
    value.shape.collection().map(|all| &*all.values).ok_or(Failure::Error)
}

fn list(elements: impl IntoIterator<Item = Value>) -> Value {
    Value::sequence(Form::List, elements.into_iter().collect(), None)
}
