//! The functions on numbers.

use super::{
    Computed, Failure, elements_of, list, number_of, require, text_of, whole_number_of,
    within_reach,
};
use crate::value::is_binary_fraction;
use crate::{Form, Type, Value};

/// The engines refuse a longer range.
const MAX_RANGE: usize = 1024;

pub(super) fn mapped(arguments: &[Value], compute: fn(f64) -> f64) -> Computed {
    Ok(Value::number(compute(number_of(&arguments[0])?)))
}

fn all(values: &[Value]) -> Result<Vec<f64>, Failure> {
    values.iter().map(number_of).collect()
}

pub(super) fn extreme(arguments: &[Value], beats: fn(&f64, &f64) -> bool) -> Computed {
    let best = all(arguments)?.into_iter().reduce(|a, b| if beats(&b, &a) { b } else { a });
    best.map(Value::number).ok_or(Failure::Error)
}

pub(super) fn signum(arguments: &[Value]) -> Computed {
    Ok(Value::number(whole_number_of(&arguments[0])?.signum() as f64))
}

pub(super) fn pow(arguments: &[Value]) -> Computed {
    let (base, power) = (number_of(&arguments[0])?, number_of(&arguments[1])?);
    within_reach(base.fract() == 0.0 && power.fract() == 0.0 && (0.0..64.0).contains(&power))?;
    Ok(Value::number(base.powi(power as i32)))
}

pub(super) fn parseint(arguments: &[Value]) -> Computed {
    let (text, base) = (text_of(&arguments[0])?, whole_number_of(&arguments[1])?);
    require((2..=62).contains(&base))?;
    within_reach(base <= 36 && text.len() <= 24)?;
    let number = i128::from_str_radix(text, base as u32).map_err(|_| Failure::Error)?;
    Ok(Value::number(number as f64))
}

pub(super) fn sum(arguments: &[Value]) -> Computed {
    let numbers = arguments[0].converted(&Type::collection(Form::List, Type::NUMBER));
    within_reach(numbers.is_error() || numbers.is_literal())?;
    let numbers = all(elements_of(&numbers)?)?;
    within_reach(numbers.iter().all(|&one| is_binary_fraction(one) && one.abs() < 1e7))?;
    numbers.into_iter().reduce(|a, b| a + b).map(Value::number).ok_or(Failure::Error)
}

pub(super) fn range(arguments: &[Value]) -> Computed {
    let towards = |start: f64, end: f64| (start, end, if end < start { -1.0 } else { 1.0 });
    let (start, end, step) = match all(arguments)?[..] {
        [end] => towards(0.0, end),
        [start, end] => towards(start, end),
        [start, end, step] => (start, end, step),
        _ => return Err(Failure::Error),
    };
    within_reach(step != 0.0 && is_binary_fraction(start) && is_binary_fraction(step))?;
    let steps = ((end - start) / step).ceil();
    require((end - start) * step >= 0.0 && steps <= MAX_RANGE as f64)?;
    let numbers = std::iter::successors(Some(start), |number| Some(number + step));
    Ok(list(numbers.take(steps as usize).map(Value::number)))
}
