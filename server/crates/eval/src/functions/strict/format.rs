//! `format`.

use unicode_segmentation::UnicodeSegmentation;

use super::{Computed, Failure, json, number_of, require, text_of, whole_number_of, within_reach};
use crate::value::{MAX_TEXT, is_binary_fraction};
use crate::{Shape, Type, Value};

/// Such as `%-5.2[1]s`.
struct Verb<'a> {
    flags: &'a str,
    width: usize,
    precision: Option<usize>,
    /// Which argument it takes, counting from 1.
    position: Option<usize>,
    letter: char,
}

/// A plan knows the text before the first verb.
pub(super) fn outline(pattern: &Value) -> Option<Value> {
    let start = text_of(pattern).ok()?.split('%').next()?;
    (!start.is_empty()).then(|| Shape::starting_with(start).into())
}

pub(super) fn format(arguments: &[Value]) -> Computed {
    let (mut rest, mut text) = (text_of(&arguments[0])?, String::new());
    let (mut last, mut highest) = (0, 0);
    while let Some((before, after)) = rest.split_once('%') {
        text += before;
        if let Some(after) = after.strip_prefix('%') {
            text.push('%');
            rest = after;
            continue;
        }
        rest = after;
        let verb = Verb::take(&mut rest).ok_or(Failure::BeyondUs)?;
        last = verb.position.unwrap_or(last + 1);
        highest = highest.max(last);
        within_reach(text.len().max(verb.width).max(verb.precision.unwrap_or(0)) < MAX_TEXT / 2)?;
        text += &verb.applied_to(arguments.get(last).ok_or(Failure::Error)?)?;
    }
    require(highest + 1 == arguments.len())?;
    Ok(Value::text(text + rest))
}

fn take_while<'a>(rest: &mut &'a str, wanted: impl Fn(char) -> bool) -> &'a str {
    let taken;
    (taken, *rest) = rest.split_at(rest.find(|one| !wanted(one)).unwrap_or(rest.len()));
    taken
}

impl<'a> Verb<'a> {
    fn take(rest: &mut &'a str) -> Option<Self> {
        let number = |rest: &mut &str| take_while(rest, |one| one.is_ascii_digit()).parse().ok();
        let flags = take_while(rest, |one| "0#-+ ".contains(one));
        let has_width = rest.starts_with(|one: char| one.is_ascii_digit());
        let width = if has_width { number(rest)? } else { 0 };
        let (mut precision, mut position) = (None, None);
        if let Some(after) = rest.strip_prefix('.') {
            *rest = after;
            precision = Some(number(rest)?);
        }
        if let Some(after) = rest.strip_prefix('[') {
            *rest = after;
            position = Some(number(rest).filter(|&position| position > 0)?);
            *rest = rest.strip_prefix(']')?;
        }
        let letter = rest.chars().next().filter(char::is_ascii_alphabetic)?;
        *rest = &rest[1..];
        Some(Self { flags, width, precision, position, letter })
    }

    fn applied_to(&self, value: &Value) -> Result<String, Failure> {
        let converted = |to: &Type| match value.converted(to) {
            one if one.is_error() || one.is_null() == Some(true) => Err(Failure::Error),
            one => within_reach(one.is_literal()).map(|()| one),
        };
        match (self.letter, &value.shape) {
            ('v', _) if self.flags.contains('#') => Ok(self.padded("", &json::encoded(value))),
            ('v', Shape::Text(text)) => Ok(self.padded("", text)),
            // Outside of this range it gets an exponent.
            ('v', &Shape::Number(n)) if n != 0.0 && !(1e-4..1e6).contains(&n.abs()) => {
                Err(Failure::BeyondUs)
            }
            ('v', _) => Ok(self.padded("", &json::encoded(value))),
            ('t', _) => Ok(json::encoded(&converted(&Type::BOOL)?)),
            ('s' | 'q', _) => {
                let (whole, length) = (converted(&Type::TEXT)?, self.precision.filter(|&n| n > 0));
                let characters = text_of(&whole)?.graphemes(true);
                let text: String = characters.take(length.unwrap_or(usize::MAX)).collect();
                Ok(self.padded("", &if self.letter == 'q' { json::quoted(&text) } else { text }))
            }
            _ => self.number(&converted(&Type::NUMBER)?),
        }
    }

    fn number(&self, value: &Value) -> Result<String, Failure> {
        let (number, whole) = (number_of(value)?, || whole_number_of(value).map(i64::unsigned_abs));
        within_reach(matches!(self.flags, "" | "0" | "-" | "+"))?;
        let digits = match (self.letter, self.precision) {
            ('d', None) => whole()?.to_string(),
            ('b', None) => format!("{:b}", whole()?),
            ('o', None) => format!("{:o}", whole()?),
            ('x', None) => format!("{:x}", whole()?),
            ('X', None) => format!("{:X}", whole()?),
            ('f', places) if is_binary_fraction(number) && number.is_sign_positive() => {
                format!("{number:.*}", places.unwrap_or(6))
            }
            _ => return Err(Failure::BeyondUs),
        };
        let plus = if self.flags == "+" { "+" } else { "" };
        Ok(self.padded(if number < 0.0 { "-" } else { plus }, &digits))
    }

    fn padded(&self, sign: &str, text: &str) -> String {
        let missing = self.width.saturating_sub(sign.len() + text.graphemes(true).count());
        let has_zeros = self.flags.contains('0');
        let padding = if has_zeros { "0" } else { " " }.repeat(missing);
        match self.flags.contains('-') {
            true => [sign, text, &padding].concat(),
            false if has_zeros => [sign, &padding, text].concat(),
            false => [&padding, sign, text].concat(),
        }
    }
}
