//! `formatdate`. What it cannot do is left open, since releases differ in what they refuse.

use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;

use super::{Computed, Failure, text_of, within_reach};
use crate::Value;

pub(super) fn formatdate(arguments: &[Value]) -> Computed {
    let (mut format, written) = (text_of(&arguments[0])?, text_of(&arguments[1])?);
    // The library also takes a space, small letters and a leap second.
    within_reach(!written.contains([' ', 't', 'z']) && written.get(17..19) != Some("60"))?;
    let time = OffsetDateTime::parse(written, &Rfc3339).map_err(|_| Failure::BeyondUs)?;
    let mut result = String::new();
    while let Some(first) = format.chars().next() {
        let length = if first == '\'' {
            let (quoted, _) = format[1..].split_once('\'').ok_or(Failure::BeyondUs)?;
            within_reach(!quoted.is_empty() && !format[quoted.len() + 2..].starts_with('\''))?;
            result += quoted;
            quoted.len() + 2
        } else {
            let run = &format[..format.find(|it| it != first).unwrap_or(format.len())];
            result += &if first.is_ascii_alphabetic() { field(run, time)? } else { run.into() };
            run.len()
        };
        format = &format[length..];
    }
    Ok(Value::text(result))
}

fn field(letters: &str, time: OffsetDateTime) -> Result<String, Failure> {
    let padded = |number: i32| format!("{number:0width$}", width = letters.len());
    let (offset, half) = (time.offset(), usize::from(time.hour() / 12));
    let (sign, minutes) = (["+", "-"][usize::from(offset.is_negative())], offset.whole_minutes());
    let zone = |colon| format!("{sign}{:02}{colon}{:02}", minutes.abs() / 60, minutes.abs() % 60);
    Ok(match letters {
        "YYYY" => padded(time.year()),
        "YY" => padded(time.year() % 100),
        "MMMM" => time.month().to_string(),
        "MMM" => time.month().to_string()[..3].to_owned(),
        "MM" | "M" => padded(u8::from(time.month()).into()),
        "DD" | "D" => padded(time.day().into()),
        "EEEE" => time.weekday().to_string(),
        "EEE" => time.weekday().to_string()[..3].to_owned(),
        "hh" | "h" => padded(time.hour().into()),
        "HH" | "H" => padded(((time.hour() + 11) % 12 + 1).into()),
        "AA" => ["AM", "PM"][half].to_owned(),
        "aa" => ["am", "pm"][half].to_owned(),
        "mm" | "m" => padded(time.minute().into()),
        "ss" | "s" => padded(time.second().into()),
        "Z" if offset.is_utc() => "Z".to_owned(),
        "ZZZ" if offset.is_utc() => "UTC".to_owned(),
        "Z" | "ZZZZZ" => zone(":"),
        "ZZZ" | "ZZZZ" => zone(""),
        _ => return Err(Failure::BeyondUs),
    })
}
