//! What is said of values that are not given must hold for any that could be.

use std::collections::BTreeMap;

use super::{assert_plan, forecast};

const EXPRESSIONS: &str = include_str!("expressions.txt");

const VALUES: [(&str, [&str; 2]); 11] = [
    ("a", [r#""a""#, r#""Zz""#]),
    ("b", [r#""b""#, r#""Zz""#]),
    ("empty", [r#""""#, r#""e""#]),
    ("k", [r#""r""#, r#""q""#]),
    ("n", ["2", "0"]),
    ("on", ["true", "false"]),
    ("off", ["false", "true"]),
    ("list", [r#"["b", "a"]"#, r#"["p", "q"]"#]),
    ("map", [r#"{ p = "1", q = "2", r = "3" }"#, r#"{ p = "p", q = "q" }"#]),
    ("other", [r#"{ p = "4", s = "5" }"#, r#"{ p = "p" }"#]),
    ("objects", [r#"[{ n = "a", i = "1" }, { n = "b", i = "2" }]"#; 2]),
];

/// For each pair of expressions whose edit may replace a resource, whether it will.
fn replacements(values: Option<usize>) -> BTreeMap<String, bool> {
    let declare = |(name, choices): &(&str, [&str; 2])| {
        let default = values.map(|index| format!("default = {}", choices[index]));
        format!("variable \"{name}\" {{ {} }}\n", default.unwrap_or_default())
    };
    let mut fixture: String = VALUES.iter().map(declare).collect();
    for (a, old) in EXPRESSIONS.lines().enumerate() {
        fixture += &format!("locals {{ e{a} = {old} }}\n");
        for b in 0..a {
            let edit = format!("«local.e{a}¦local.e{b}»");
            fixture += &format!("resource \"random_pet\" \"r{a}_{b}\" {{ keepers = {edit} }}\n");
        }
    }
    let predictions = forecast(&fixture).predictions;
    predictions.into_iter().map(|one| (one.address.to_string(), one.is_certain)).collect()
}

#[test]
fn no_change_is_missed_and_none_is_promised_for_free_variables() {
    let free = replacements(None);
    let expression = |index: &str| EXPRESSIONS.lines().nth(index.parse().unwrap()).unwrap();
    let pair = |address: &String| {
        let (a, b) = address.strip_prefix("random_pet.r").expect(address).split_once('_').unwrap();
        format!("{}  ->  {}", expression(a), expression(b))
    };
    for values in 0..2 {
        let given = replacements(Some(values));
        assert!(given.len() > 1000);
        let missed = given.iter().filter(|&(address, &will)| will && !free.contains_key(address));
        let promised = free.iter().filter(|&(address, &will)| will && !given.contains_key(address));
        let [missed, promised]: [Vec<_>; 2] =
            [missed.map(|it| pair(it.0)).collect(), promised.map(|it| pair(it.0)).collect()];
        assert!(
            missed.is_empty() && promised.is_empty(),
            "missed {missed:#?}, promised {promised:#?}"
        );
    }
}

fn edited(locals: &str, trigger: &str) -> String {
    format!(
        "variable \"a\" {{}}\nvariable \"b\" {{}}\nlocals {{\n{locals}\n}}\n\
         resource \"terraform_data\" \"t\" {{ triggers_replace = {trigger} }}"
    )
}

#[test]
fn a_refactoring_of_free_values_changes_nothing() {
    let cases = [
        ("«¦start = \"${var.a}-${var.b}\"»", "«\"${var.a}-${var.b}-x\"¦\"${local.start}-x\"»"),
        ("", "«\"${var.a}-${var.b}\"¦join(\"-\", [var.a, var.b])»"),
        ("", "«upper(var.a)¦join(\"\", [upper(var.a)])»"),
        ("«¦all = { one = upper(var.a) }»", "«upper(var.a)¦local.all.one»"),
        ("all = merge({ one = 1«¦, two = 2» }, var.a)", "local.all.one"),
        ("all = var.a ? { one = var.b, two = «1¦2» } : { one = \"x\", two = 3 }", "local.all.one"),
        (
            "all = { for key, one in var.a : key => { id = one.id, size = «1¦2» } }",
            "local.all[var.b].id",
        ),
    ];
    for (locals, trigger) in cases {
        assert_plan(&edited(locals, trigger), &[]);
    }
}

#[test]
fn a_text_around_a_free_value_is_sure_to_change() {
    assert_plan(&edited("", "\"${var.a}-«x¦y»\""), &["will replace terraform_data.t"]);
    assert_plan(&edited("", "\"${var.«a¦b»}-x\""), &["may replace terraform_data.t"]);
}
