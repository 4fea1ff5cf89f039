use hcl_deps_syntax::{FileFacts, Span, span_map};

use crate::incremental::SAMPLE;
use crate::support::{for_each_expr, healthy, native};

fn spans(facts: &FileFacts) -> Vec<Span> {
    let mut spans: Vec<_> = facts.blocks.iter().flat_map(|b| [b.at, b.header, b.braces]).collect();
    for_each_expr(facts, &mut |expr, parent| spans.extend([expr.at, parent]));
    spans
}

#[track_caller]
fn assert_moves_every_span(old: &str, new: &str) {
    let (old, new) = (healthy(old), native(new));
    let map = span_map(&old, &new).expect("the same shape");
    let moved: Vec<_> = spans(&old).into_iter().map(|span| map.span(span)).collect();
    assert_eq!(moved, spans(&new));
}

#[test]
fn whitespace_and_comments_move_spans() {
    assert_moves_every_span(SAMPLE, SAMPLE);
    assert_moves_every_span(SAMPLE, &SAMPLE.replace('\n', "\r\n"));
    assert_moves_every_span(
        SAMPLE,
        &SAMPLE.replace(" = ", " /* é */ =  ").replace("# Crème", "#\n\n#"),
    );
}

#[test]
fn a_start_and_an_end_can_part() {
    assert_moves_every_span("locals{x=a}", "locals { x = a }");
    let map = span_map(&healthy("locals{}"), &healthy("\nlocals {}")).unwrap();
    assert_eq!([0, 3, 6, 8].map(|offset| map.offset(offset)), [1, 4, 8, 10]);
}

#[test]
fn a_changed_string_is_listed_where_it_is_a_plain_value() {
    let retyped = |value: &str| {
        let facts = |word| healthy(&format!("locals {{ x = {} }}", value.replace('@', word)));
        span_map(&facts("a"), &facts("ab")).map(|map| map.retyped.len())
    };
    for value in [r#""@""#, r#""@-${var.a}""#, r#"{ key = ["@"] }"#] {
        assert_eq!(retyped(value), Some(1), "for {value}");
    }
    for value in [r#"{ "@" = 1 }"#, r#"var.a["@"]"#, r#"f("@")"#, r#"var.a == "@""#] {
        assert_eq!(retyped(value), None, "for {value}");
    }
}

#[test]
fn any_other_change_gives_no_map() {
    let old = healthy(SAMPLE);
    let changes = [("var.a", "var.z"), ("x = 1", "x ="), ("locals { x = 1 }", "")];
    for (from, to) in changes {
        assert!(span_map(&old, &native(&SAMPLE.replace(from, to))).is_none(), "for {to}");
    }
}
