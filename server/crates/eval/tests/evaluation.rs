//! What the engines have taught us, and the bounds on time and memory.

use std::sync::Arc;

use hcl_deps_eval::{
    Evaluator, Expr, Names, NodeKey, Origin, Primitive, Shape, Step, Type, UnknownCause, Value,
};
use hcl_deps_syntax::{ExprKind, FileId, parse_expression};

/// `local.x` is an unknown string, and any `var.NAME` is free.
struct Inputs;

impl Names for Inputs {
    fn resolve<'e>(&mut self, traversal: &'e Expr) -> Option<(Value, &'e [Step])> {
        let ExprKind::Traversal(root, steps) = &traversal.kind else { return None };
        let cause = UnknownCause::new(None, Some(Origin::Creation(NodeKey::default())));
        let value = match root.as_str() {
            "local" => Value::from(Shape::AnyOf(Primitive::Text)).unknown_for(&cause),
            _ => Value::free(),
        };
        Some((value, steps.get(1..)?))
    }

    fn file(&mut self, _: &str) -> Option<Arc<str>> {
        None
    }
}

fn parsed(text: &str) -> Expr {
    parse_expression(FileId::default(), text, 0).expect(text).anchored()
}

fn evaluated(text: &str) -> Value {
    Evaluator::new(Inputs).evaluate(&parsed(text))
}

fn with_v(v: &Value, text: &str) -> Value {
    Evaluator::new(Inputs).with("v".into(), v.clone(), |this| this.evaluate(&parsed(text)))
}

/// Puts `start` through `step` many times, as a chain of locals would.
fn repeated(start: &str, step: &str, times: usize) -> Value {
    (0..times).fold(evaluated(start), |v, _| with_v(&v, step).settled())
}

#[track_caller]
fn assert_not_known_to_us(value: &Value, what: &str) {
    assert!(value.cause.is_not_known_to_us(), "{what}");
}

#[test]
fn each_expression_gives_what_the_table_says() {
    let rows = include_str!("expressions.txt").lines();
    for row in rows.filter(|row| !row.is_empty() && !row.starts_with('#')) {
        let (given, answer) = row.rsplit_once(" GIVES ").expect(row);
        let (expression, constraint) = given.split_once(" AS ").unwrap_or((given, "any"));
        let value = evaluated(expression).converted(&Type::written(&parsed(constraint)));
        assert_eq!(value.sketch(), answer, "{given}");
    }
}

#[test]
fn unknown_claims_survive_free_values() {
    for expression in [
        "try(var.a.b, local.x)",
        "try(var.a.b, var.c[var.d].e, local.x, null)",
        "try(lookup(var.a, \"b\"), local.x)",
        "try(upper(var.a), local.x)",
        "try(merge(var.a, { b = local.x }), {})",
        "try([for one in var.a : local.x], [])",
        "try(var.a == null ? local.x : var.a.b, null)",
        "can(var.a.b) ? var.a.b : local.x",
        "merge(var.a, { b = local.x }).b",
        "merge({ b = local.x }, var.a).b",
        "lookup(var.a, \"b\", local.x)",
        "coalesce(var.a, local.x)",
        "flatten([for one in var.a : [for two in one : local.x]])[0]",
        "concat(var.a, [local.x])[1]",
        "{ for key, one in var.a : key => local.x }[var.b]",
        "format(\"%s-%s\", var.a, local.x)",
        "jsondecode(local.x).a.b",
        "filemd5(local.x)",
        "length(toset([var.a, local.x]))",
    ] {
        assert!(evaluated(expression).cause.is_unknown(), "{expression}");
    }
}

#[test]
fn what_we_cannot_compute_is_no_ground_for_a_claim() {
    for expression in [
        "provider::acme::parse(local.x)",
        "newfunction(local.x)",
        "abspath(\"a\") == \"a\" ? local.x : \"b\"",
        "try(formatdate(\"YYYY\", \"a\"), local.x)",
        "try([formatdate(\"YYYY\", \"a\"), local.x], [])",
        "merge({ b = local.x }, newfunction()).b",
    ] {
        assert_not_known_to_us(&evaluated(expression), expression);
    }
}

#[test]
fn a_format_with_a_literal_start_is_never_empty() {
    assert_eq!(evaluated("format(\"a-%s\", var.a) == \"\"").sketch(), "false");
    assert_eq!(evaluated("format(\"%s\", var.a) == \"\"").sketch(), "bool");
}

#[test]
fn a_text_that_doubles_ends_as_not_known_to_us() {
    for step in [
        "\"${v}${v}\"",
        "format(\"%s%s\", v, v)",
        "join(v, [v, v])",
        "replace(v, \"a\", \"aa\")",
        "replace(v, \"/a+/\", \"$0$0\")",
        "jsonencode(v)",
        "base64encode(v)",
    ] {
        assert_not_known_to_us(&repeated("\"a\"", step, 80), step);
    }
}

#[test]
fn a_list_that_doubles_ends_as_not_known_to_us() {
    for step in ["concat(v, v)", "flatten([v, v])", "setproduct(v, v)"] {
        assert_not_known_to_us(&repeated("[1, 2]", step, 80), step);
    }
}

#[test]
fn a_long_chain_of_merges_keeps_only_what_is_unknown() {
    let chain = |links: usize| {
        let add = |v: Value, n| with_v(&v, &format!("merge(v, {{ k{n} = {n} }})")).settled();
        (0..links).fold(evaluated("{ first = local.x }"), add)
    };
    assert_eq!(with_v(&chain(90), "length(v)").sketch(), "91");
    let long = chain(500);
    assert!(with_v(&long, "v.first").cause.is_unknown());
    assert_not_known_to_us(&with_v(&long, "v.k1"), "a dropped field");
    assert_not_known_to_us(&with_v(&long, "length(v)"), "the length");
}

#[test]
fn nothing_walks_a_value_whose_parts_are_shared() {
    let huge = repeated("\"a\"", "[v, v]", 80);
    assert_eq!(with_v(&huge, "length(true ? v : [])").sketch(), "2");
    for expression in [
        "jsonencode(v)",
        "format(\"%v\", v)",
        "v == v",
        "contains(v, v[0])",
        "flatten(v)",
        "toset(v)",
        "distinct(v)",
        "setsubtract(v, v)",
    ] {
        assert_not_known_to_us(&with_v(&huge, expression), expression);
    }
    let deep_type = Type::written(&parsed(&format!("{}any{}", "list(".repeat(40), ")".repeat(40))));
    assert_not_known_to_us(&huge.converted(&deep_type), "a deep type");
}

#[test]
fn work_ends_in_nested_splats_and_loops() {
    let wide = repeated("\"a\"", "[for i in range(1000) : v]", 4);
    let last = with_v(&wide, "v[*][*][*][*]").index(&Value::number(999.0));
    assert_not_known_to_us(&last, "splats");
    let loops = "[for a in v : [for b in a : [for c in b : [for d in c : d]]]][0]";
    assert_not_known_to_us(&with_v(&wide, loops), "loops");
}

#[test]
fn huge_sizes_in_arguments_are_refused_or_left_alone() {
    assert!(evaluated("range(1000000000)").is_error());
    for expression in [
        "format(\"%999999999s\", \"a\")",
        "format(\"%.999999999f\", 1)",
        "format(\"%99999999999999999999999d\", 1)",
        "indent(999999999999, \"a\\nb\")",
        "pow(10, 400)",
        "range(0, 1, 0)",
        "regex(\"((a{999}){999}){999}\", \"a\")",
        "cidrsubnet(\"fd00::/8\", 100, 1)",
    ] {
        assert_not_known_to_us(&evaluated(expression), expression);
    }
}

#[test]
fn deep_nesting_ends_as_not_known_to_us() {
    let innermost = |mut value: Value| {
        while value.shape.collection().is_some() {
            value = value.index(&Value::number(0.0));
        }
        value
    };
    let brackets = Value::text("[".repeat(20_000) + &"]".repeat(20_000));
    assert_not_known_to_us(&innermost(repeated("1", "[v]", 500)), "tuples");
    assert_not_known_to_us(&innermost(with_v(&brackets, "jsondecode(v)")), "JSON");
    assert_not_known_to_us(&innermost(with_v(&brackets, "yamldecode(v)")), "YAML");
    let dashes = Value::text("- ".repeat(20_000) + "a");
    assert_not_known_to_us(&innermost(with_v(&dashes, "yamldecode(v)")), "YAML blocks");
}

#[test]
fn yaml_aliases_share_what_they_repeat() {
    let level = |n: usize| format!("l{n}: &l{n} [*l{0}, *l{0}, *l{0}]\n", n - 1);
    let text = Value::text("l0: &l0 a\n".to_owned() + &(1..60).map(level).collect::<String>());
    assert_eq!(with_v(&text, "yamldecode(v).l2[2]").sketch(), r#"["a", "a", "a"]"#);
}

#[test]
fn yaml_that_repeats_too_much_is_not_known_to_us() {
    let fields = String::from_iter((0..1000).map(|n| format!("k{n}: 1, ")));
    let long = "a".repeat(64_000);
    for (anchored, usage) in [(format!("{{{fields}}}"), "- <<: *a\n"), (long, "- *a\n")] {
        let decoded = |times| {
            let text = format!("- &a {anchored}\n{}", usage.repeat(times));
            with_v(&Value::text(text), "yamldecode(v)")
        };
        assert!(decoded(10).is_literal(), "{usage}");
        assert_not_known_to_us(&decoded(200), usage);
    }
}
