//! Texts that differ, and yet are one value to a provider.
//!
//! ```hcl
//! location = "West Europe"           # was "westeurope"
//! policy   = jsonencode({ a = "b" }) # was a heredoc of the same data
//! ```

use hcl_deps_eval::{Difference, Value};
use hcl_deps_knowledge::type_names::provider;
use hcl_deps_knowledge::{Kind, TypeFacts, lists};
use serde_json::Value as Json;

/// The most that two values of an argument differ by.
pub(super) fn limit(facts: &TypeFacts, path: &str, values: [&Value; 2]) -> Difference {
    let Some(entry) = facts.attribute(path).filter(|it| it.kind == Kind::String) else {
        return Difference::Certain;
    };
    let mut spellings = Vec::from_iter(entry.spellings());
    let is_measured =
        facts.knows_values() && (!path.contains('.') || facts.forces_replacement(path));
    if !is_measured && !lists::OPEN_ABOUT_DEFAULTS.contains(&provider(facts.type_name)) {
        spellings.extend(["case", "json"]);
    }
    if spellings.is_empty() {
        return Difference::Certain;
    }
    let texts = values.map(Value::text_with_stand_ins);
    let by_text = match texts.each_ref().map(|it| normal(it, &spellings)) {
        [old, new] if old == new => Difference::None,
        _ => match texts.each_ref().map(|it| serde_json::from_str::<Json>(it).ok()) {
            _ if !spellings.contains(&"json") => Difference::Certain,
            [Some(old), Some(new)] if old == new => Difference::None,
            [Some(old), Some(new)] => Difference::certain_if(!may_be_equal(&old, &new)),
            _ => Difference::Certain,
        },
    };
    // What a stand-in hides may be another spelling of what the other text shows.
    let is_literal = values.map(|it| it.shape.text().is_some());
    match by_text {
        Difference::None if is_measured => Difference::None,
        Difference::Certain if is_literal[0] == is_literal[1] => Difference::Certain,
        _ => Difference::Possible,
    }
}

fn normal(text: &str, spellings: &[&str]) -> String {
    spellings.iter().fold(text.to_owned(), |text, spelling| match *spelling {
        "case" => text.to_lowercase(),
        "dot" => text.trim_end_matches('.').to_owned(),
        "link" => text.rsplit('/').next().unwrap_or_default().to_owned(),
        "padding" => text.trim().to_owned(),
        "spaces" => text.replace(' ', ""),
        _ => text,
    })
}

/// Providers also sort lists, take an element for a list of one, and fill in defaults.
fn may_be_equal(a: &Json, b: &Json) -> bool {
    let may_be_default = |it: &Json| match it {
        Json::Array(all) => all.is_empty(),
        Json::Object(all) => all.is_empty(),
        _ => true,
    };
    let text = |it: &Json| it.as_str().map_or_else(|| it.to_string(), str::to_lowercase);
    match (a, b) {
        (Json::Object(a), Json::Object(b)) => {
            a.iter().all(|(key, it)| b.get(key).map_or(may_be_default(it), |b| may_be_equal(it, b)))
                && b.iter().all(|(key, it)| a.contains_key(key) || may_be_default(it))
        }
        (Json::Array(a), Json::Array(b)) => {
            a.len() == b.len() && a.iter().all(|a| b.iter().any(|b| may_be_equal(a, b)))
        }
        (Json::Array(all), one) | (one, Json::Array(all)) => {
            matches!(&all[..], [only] if may_be_equal(only, one)) || all.is_empty()
        }
        _ => text(a) == text(b),
    }
}
