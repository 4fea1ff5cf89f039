use hcl_deps_syntax::{ExprKind, parse_expression};

use crate::show;
use crate::support::{FILE, assert_values, healthy, in_locals, references, value};

#[test]
fn precedence_and_associativity() {
    assert_values(&[
        (
            "a || b && c == d < e + f * -g",
            "(a Or (b And (c Equal (d Less (e Add (f Multiply (Negate g)))))))",
        ),
        (
            "a.x * b.x + c.x >= d.x != e.x",
            "((((a.x Multiply b.x) Add c.x) GreaterOrEqual d.x) NotEqual e.x)",
        ),
        ("a - b.x - c / d % e", "((a Subtract b.x) Subtract ((c Divide d) Modulo e))"),
        ("(a + b) * c", "((a Add b) Multiply c)"),
        ("a - -1", "(a Subtract (Negate 1))"),
        ("!!a.b && c", "((Not (Not a.b)) And c)"),
        ("a ? b ? c : d : e", "(a ? (b ? c : d) : e)"),
        (
            "a > 1 ? b + 1 : c <= 2 ? -d : e || f",
            "((a Greater 1) ? (b Add 1) : ((c LessOrEqual 2) ? (Negate d) : (e Or f)))",
        ),
        ("(\n  a # why\n  ? b\n  : c\n)", "(a ? b : c)"),
    ]);
}

#[test]
fn steps() {
    assert_values(&[
        ("a.b.0.c", "a.b[0].c"),
        ("a.*.b[0].c", "a.*.b[0].c"),
        ("a[*].b[*].c", "a[*].b[*].c"),
        ("a[\n  * # all\n].b", "a[*].b"),
        ("a[b.c][\"k\"]", "a[b.c]['k']"),
        ("a. /* c */ b-c.é", "a.b-c.é"),
        ("(a\n  .b\n  .c)", "a.b.c"),
        ("(a).b", "<a>.b"),
        ("1 + f(x)[0].y", "(1 Add <f(x)>[0].y)"),
        ("a.for.true.null.if", "a.for.true.null.if"),
    ]);
}

#[test]
fn literals_and_collections() {
    assert_values(&[
        (
            "[null, true, false, nullable, 1.5, 2E-1, 1.e3,]",
            "[null, true, false, nullable, 1.5, 0.2, 1000]",
        ),
        (
            "{ a = 1, \"b\" = 2, (c) = 3, \"${d}\" : 4, e.f = 5 }",
            "{'a': 1, 'b': 2, c: 3, template(d): 4, e.f: 5}",
        ),
        ("{ null = 1, true = 2, if = 3, for = 4 }", "{'null': 1, 'true': 2, 'if': 3, 'for': 4}"),
        ("{\n format = 1,\n\n b = <<E\nt\nE\n (c) = {}\n}", "{'format': 1, 'b': 't\n', c: {}}"),
        ("f(a, b...)", "f(a, b...)"),
        ("provider /* c */ ::aws:: f()", "provider::aws::f()"),
    ]);
}

#[test]
fn for_expressions() {
    assert_values(&[
        ("[for v in a.b : v.id if !v.off]", "for(v in a.b: v.id if (Not v.off))"),
        ("{\n for k, v in a :\n k => v...\n if v\n}", "for(k, v in a: k => v... if v)"),
        ("[for v in a ? b : c : v ? 1 : 2]", "for(v in (a ? b : c): (v ? 1 : 2))"),
        ("[for v in [1] : (v)][0]", "<for(v in [1]: v)>[0]"),
    ]);
}

#[test]
fn spans_cover_whole_references_and_their_parentheses() {
    let text = in_locals("\"é😀\" == !a.b[c.d].e && (f.g) || h[ * ]");
    assert_eq!(references(&healthy(&text), &text), ["a.b[c.d].e", "c.d", "(f.g)", "h[ * ]"]);
}

#[test]
fn each_step_knows_its_end() {
    let expression = value("a.bb[0].1[*].c");
    let ExprKind::Traversal(_, steps) = &expression.kind else { panic!("{expression:?}") };
    let ends: Vec<_> = steps.iter().map(|step| step.end.end - expression.at.start).collect();
    assert_eq!(ends, [4, 7, 9, 12, 14]);
}

#[test]
fn one_expression_alone() {
    let expression = parse_expression(FILE, "aws_vpc.main[0]", 40).unwrap();
    assert_eq!(show::expr(&expression), "aws_vpc.main[0]");
    assert_eq!((expression.at.file, expression.at.range()), (FILE, 40..55));
    for text in ["", "a.", "a b", "a, b", "a,", "a]\ny = [b", "a] + [b", "for x in y : x", "${a}"] {
        assert_eq!(parse_expression(FILE, text, 0), None, "for {text}");
    }
}
