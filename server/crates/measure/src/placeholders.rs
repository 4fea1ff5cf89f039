//! Made-up values for one type's fields, improved by what the provider says against them.

use std::collections::HashMap;

use crate::schema::{Field, Type, is_within};
use crate::settings::{PROJECT, REGION, UUID, ZONE};
use crate::value::WireValue;
use crate::wire::Complaint;

const ARN: &str = "arn:aws:iam::123456789012:role/example";
const CIDR: &str = "10.0.0.0/16";
const TIMESTAMP: &str = "2030-01-01T00:00:00Z";
const URL: &str = "https://example.invalid/path";

/// First guesses, by the end of a field's name.
const BY_SUFFIX: &[(&[&str], &str)] = &[
    (&["arn", "arns"], ARN),
    (&["json", "policy", "document", "policy_data"], r#"{"Version":"2012-10-17"}"#),
    (&["cidr", "cidr_block", "cidr_blocks", "cidr_range"], CIDR),
    (&["_at", "_date", "_time", "timestamp"], TIMESTAMP),
    (&["url", "uri"], URL),
    (&["_pem"], "-----BEGIN CERTIFICATE-----\nYWJj\n-----END CERTIFICATE-----\n"),
    (&["_permission"], "0644"),
    (&["account_id"], "123456789012"),
    (&["region"], REGION),
    (&["zone"], ZONE),
    (&["project"], PROJECT),
    (&["version"], "1.0"),
    (&["maintenance_window"], "sun:01:00-sun:02:00"),
];

/// Tried in turn for a string that the provider refuses without saying what it wants.
const STRINGS: &[&str] = &[
    ARN,
    TIMESTAMP,
    UUID,
    r#"{"a":"b"}"#,
    CIDR,
    "10.0.0.1",
    "1",
    URL,
    "1h",
    "YWJj",
    r#"[{"name":"a"}]"#,
];
const NUMBERS: &[i64] = &[1, 10, 100, 1024];

/// Errors about which arguments are set, which no other value would mend.
const NOT_ABOUT_VALUES: &[&str] = &[
    "Conflicting configuration",
    "Invalid combination",
    "Invalid Attribute Combination",
    "Missing required",
    "unknown value",
];

pub struct Placeholders {
    /// The first guess for the resource's own id.
    id: Option<&'static str>,
    guesses: HashMap<String, Guess>,
}

#[derive(Default)]
struct Guess {
    refusals: usize,
    /// The values that an error message offered.
    offered: Vec<String>,
}

impl Placeholders {
    pub fn new(id: Option<&'static str>) -> Self {
        Self { id, guesses: HashMap::new() }
    }

    /// Fixes the string at `path`, whatever the provider says of it.
    pub fn pin(&mut self, path: &str, value: &str) {
        self.guesses.insert(path.to_owned(), Guess { refusals: 1, offered: vec![value.into()] });
    }

    /// What the provider has said that it takes for `field`.
    pub fn offered(&self, field: &Field) -> &[String] {
        self.guesses.get(&field.path).map_or(&[], |guess| &guess.offered)
    }

    /// A value of `ty`, which is `field`'s type or part of it. Collections get one element.
    pub fn value(
        &self,
        field: &Field,
        ty: &Type,
        member: &dyn Fn(&Field) -> WireValue,
    ) -> WireValue {
        match ty {
            Type::String => WireValue::scalar(self.string(field)),
            Type::Number => {
                let offered = self.offered(field).iter().find_map(|it| it.parse().ok());
                WireValue::scalar(offered.or(self.candidate(field, NUMBERS).copied()).unwrap_or(2))
            }
            Type::Bool => WireValue::scalar(true),
            Type::Dynamic => WireValue::Items(vec![
                WireValue::scalar(&br#""string""#[..]),
                WireValue::scalar("example"),
            ]),
            Type::List(element) | Type::Set(element) => {
                WireValue::Items(vec![self.value(field, element, member)])
            }
            Type::Map(element) => {
                WireValue::Members([("key".to_owned(), self.value(field, element, member))].into())
            }
            Type::Object(fields) => WireValue::object(fields, member),
        }
    }

    /// Moves on from every value that is complained of. False if nothing is left to try.
    pub fn learn(&mut self, schema: &Type, complaints: &[Complaint]) -> bool {
        let complaints: Vec<_> = complaints
            .iter()
            .filter(|complaint| !NOT_ABOUT_VALUES.iter().any(|text| complaint.text.contains(text)))
            .collect();
        let mut learnt = false;
        for field in schema.descendants().into_iter().filter(|field| field.ty.fields().is_empty()) {
            let Some(complaint) = complaints.iter().find(|c| self.is_blamed(field, c)) else {
                continue;
            };
            let guess = self.guesses.entry(field.path.clone()).or_default();
            if guess.offered.is_empty() && guess.refusals <= STRINGS.len() {
                guess.offered = offered_values(&complaint.text);
                guess.refusals += 1;
                learnt = true;
            }
        }
        learnt
    }

    /// Paths stop at sets and many errors have none, so a quoted placeholder counts too.
    fn is_blamed(&self, field: &Field, complaint: &Complaint) -> bool {
        complaint.path == field.path
            || (complaint.path.is_empty() || is_within(&field.path, &complaint.path))
                && complaint.text.contains(&self.string(field))
                && (self.string(field) == own_word(field) || complaint.text.contains(field.name()))
    }

    fn string(&self, field: &Field) -> String {
        let offered = self.offered(field).first().map(String::as_str);
        let by_suffix = || {
            let fits = |suffixes: &[&str]| suffixes.iter().any(|end| field.path.ends_with(end));
            let refused = self.guesses.contains_key(&field.path);
            BY_SUFFIX.iter().find(|(suffixes, _)| !refused && fits(suffixes)).map(|(_, text)| *text)
        };
        let chosen = offered.or_else(|| self.candidate(field, STRINGS).copied()).or_else(by_suffix);
        let id = self.id.filter(|_| field.path == "id");
        chosen.or(id).map_or_else(|| own_word(field), str::to_owned)
    }

    fn candidate<'a, T>(&self, field: &Field, candidates: &'a [T]) -> Option<&'a T> {
        candidates.get(self.guesses.get(&field.path)?.refusals - 1)
    }
}

/// A plain word that shows in an error message which field is meant.
fn own_word(field: &Field) -> String {
    format!("x{}x", field.name().replace('_', ""))
}

/// The choices in "one of [...]" or "Valid Values: [...]", an example Azure id, or the least number.
fn offered_values(message: &str) -> Vec<String> {
    let after = |markers: &[&str]| markers.iter().find_map(|it| Some(message.split_once(it)?.1));
    if let Some(id) = after(&["> /"]).and_then(|rest| rest.split_whitespace().next()) {
        return vec![format!("/{id}")];
    }
    if let Some(rest) = after(&["to be in the range (", "to be at least ("]) {
        let least = rest.split([' ', ')', '.']).next().filter(|_| !message.contains("length"));
        return Vec::from_iter(least.map(Into::into));
    }
    let rest = after(&["one of", "Valid Values", "Valid values"]);
    let listed = rest.and_then(|rest| Some(rest.split_once('[')?.1.split_once(']')?.0));
    let listed = listed.unwrap_or_default();
    let choices = listed.split(if listed.contains('"') { '"' } else { ' ' });
    let is_real = |choice: &&str| !choice.trim().is_empty() && !choice.ends_with("UNSPECIFIED");
    choices.filter(is_real).map(Into::into).collect()
}

#[cfg(test)]
mod tests {
    use super::offered_values;

    #[test]
    fn takes_the_values_that_an_error_offers() {
        for (message, offered) in [
            (r#"expected sku to be one of ["Two words" "B"], got x"#, "Two words,B"),
            (r#"to be one of ["TIER_UNSPECIFIED" "BASIC" ""]"#, "BASIC"),
            ("Given Value: x\nValid Values: [ON OFF]", "ON,OFF"),
            (
                "Expected an ID that matched:\n\n> /subscriptions/1/a\n\nHowever",
                "/subscriptions/1/a",
            ),
            ("exactly one of `a,b` must be specified", ""),
            ("expected size to be in the range (20 - 16384), got 2", "20"),
            ("expected length of name to be in the range (3 - 8), got x", ""),
        ] {
            assert_eq!(offered_values(message).join(","), offered, "{message}");
        }
    }
}
