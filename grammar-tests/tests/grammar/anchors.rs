use hcl_deps_syntax::{FileId, anchored};

use crate::support::{healthy, value};

const PLAIN: &str = "locals {\n  a = f(b.c[0], 1)\n}\nlocals {\n  d = [2, 2]\n}\n";

#[test]
fn comments_and_layout_change_no_anchor() {
    let spread = "# é\nlocals {\n\n\ta = f( /* x */ b.c[0],\n 1,\n)\n}\n\nlocals { d = [(2), 2] }";
    assert_eq!(anchored(FileId(0), &healthy(PLAIN)).0, anchored(FileId(0), &healthy(spread)).0);
    assert_ne!(
        anchored(FileId(0), &healthy(PLAIN)).0,
        anchored(FileId(0), &healthy(&PLAIN.replace('1', "3"))).0
    );
}

#[test]
fn an_anchor_finds_its_text_after_an_edit_elsewhere() {
    let old = anchored(FileId(0), &healthy(PLAIN)).0;
    let text =
        format!("data a b {{}}\n{}", PLAIN.replace("  d = [2, 2]", "  new = 0\n  d = [2, 3]"));
    let map = anchored(FileId(0), &healthy(&text)).1;
    let found = |anchor| map.span(anchor).map(|span| &text[span.range()]);
    let attribute = &old[1].body.attributes[0];
    assert_eq!(found(attribute.at), Some("d = [2, 3]"));
    assert_eq!(found(attribute.at.name()), Some("d"));
    assert_eq!(found(attribute.value.elements()[1].at), Some("3"));
    assert_eq!(anchored(FileId(0), &healthy("")).1.span(attribute.at), None);
}

#[test]
fn a_printed_expression_reads_back_the_same() {
    for source in [
        r#""a\"\\\n$${b}%%{c}""#,
        r#""a-${b.c["k"]}-${d ? 1 : 2.5}""#,
        "(a + b) * -c == !d ? (e ? f : g) : null",
        "f(a, [b, { c = 1, (d) = true }]...)[0].e",
        "(a[*].b)[0]",
        "a.*.b[0]",
        "{ for k, v in a : k => v... if v != null }",
        "[for v in (a ? b : c) : v]",
    ] {
        let printed = value(source).to_string();
        assert_eq!(value(&printed).anchored(), value(source).anchored(), "{printed}");
    }
}
