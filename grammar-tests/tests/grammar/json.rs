use hcl_deps_syntax::{FileFacts, Format, ProblemKind, parse};

use crate::show;
use crate::support::{FILE, healthy, messages, references};

pub fn json(text: &str) -> FileFacts {
    parse(FILE, Format::Json, text)
}

#[track_caller]
fn assert_same(as_json: &str, as_native: &str) {
    let facts = json(as_json);
    assert_eq!(facts.problems, []);
    assert_eq!(show::file(&facts), show::file(&healthy(as_native)));
}

#[test]
fn labels_arrays_and_comments() {
    assert_same(
        r#"[{"//": "note", "unknown": 1,
            "resource": [{"a": {"b": {"//": "note"}, "c": [{"n": 1}, {"n": 2e0}]}}, {"d": null}],
            "provider": {"aws": [{}, {"alias": "x"}]}},
            {"locals": {"//": "note", "m": {"//": true, "${k.l}": [null]}}}]"#,
        r#"resource a b {}
           resource a c { n = 1 }
           resource a c { n = 2 }
           provider aws {}
           provider aws { alias = "x" }
           locals { m = { "//" = true, "${k.l}" = [null] } }"#,
    );
}

#[test]
fn nested_blocks_and_bare_expressions() {
    assert_same(
        r#"{"resource": {"a": {"b": {
          "provider": "aws.x", "depends_on": ["module.c[\"k\"]"], "type": "d.e", "ebs": {"f": 1},
          "lifecycle": {"ignore_changes": "all", "replace_triggered_by": ["g.h"],
                        "precondition": [{"condition": "${i.j}"}]},
          "dynamic": {"k": {"iterator": "it", "content": {"l": "${it.value}"}}},
          "provisioner": [{"local-exec": {"when": "destroy", "connection": {"host": "m"}}}]
        }}}}"#,
        r#"resource a b {
             provider = aws.x
             depends_on = [module.c["k"]]
             type = "d.e"
             ebs = { f = 1 }
             lifecycle {
               ignore_changes = all
               replace_triggered_by = [g.h]
               precondition { condition = "${i.j}" }
             }
             dynamic k {
               iterator = it
               content { l = "${it.value}" }
             }
             provisioner local-exec {
               when = destroy
               connection { host = "m" }
             }
           }"#,
    );
}

#[test]
fn other_kinds_of_block() {
    assert_same(
        r#"{"module": {"m": {"source": "./${a}", "providers": {"aws": "aws.x", "aws.y": "aws"}}},
            "variable": {"v": {"type": "list(string)", "default": ["${b}"], "validation": {}}},
            "check": {"c": {"data": {"d": {"e": {"depends_on": ["f.g"]}}}, "assert": {}}},
            "moved": [{"from": "h.i", "to": "h.j[0]"}],
            "terraform": {"required_providers": {"aws": {"configuration_aliases": ["aws.y"]}},
                          "backend": {"s3": {}}}}"#,
        r#"module m {
             source = "./$${a}"
             providers = { aws = aws.x, aws.y = aws }
           }
           variable v {
             type = list(string)
             default = ["$${b}"]
             validation {}
           }
           check c {
             data d e { depends_on = [f.g] }
             assert {}
           }
           moved {
             from = h.i
             to = h.j[0]
           }
           terraform {
             required_providers { aws = { configuration_aliases = [aws.y] } }
             backend s3 {}
           }"#,
    );
}

#[test]
fn strings_are_templates_without_escapes_of_their_own() {
    assert_same(
        r#"{"locals": {"x": "\"\\n\n$${a} %{ if b }${f(\"\\t\")}%{ endif }"}}"#,
        r#"locals { x = "\"\\n\n$${a} %{ if b }${f("\t")}%{ endif }" }"#,
    );
}

#[test]
fn spans_allow_for_escapes() {
    let text = r#"{"output": {"o": {"value": "\n\u00e9\ud83d\ude00é ${a.b[\"k\"].c} ${d.e}",
                                    "depends_on": ["f.g"]}}}"#;
    let facts = json(text);
    assert_eq!(references(&facts, text), [r#"a.b[\"k\"].c"#, "d.e", "f.g"]);
    let block = &facts.blocks[0];
    assert_eq!(&text[block.header.range()], "\"o\"");
    assert_eq!(&text[block.body.attributes[1].at.range()], r#""depends_on": ["f.g"]"#);
}

#[test]
fn a_bad_string_or_body_costs_only_itself() {
    let text = r#"{"locals": {"a": "${var.}", "b": 1}, "module": {"m": 2, "n": {}}}"#;
    let facts = json(text);
    assert_eq!(show::file(&facts), ["!locals {a=invalid(); b=1}", "module n {}"]);
    let expected = [
        "a name is missing after `var.`; the string was left out",
        "a JSON object is expected here; `2` was left out",
    ];
    assert_eq!(messages(&facts), expected);
    assert_eq!(&text[facts.problems[0].span.range()], "var.");
}

#[test]
fn only_strict_json_is_read() {
    let facts = json(r#"{"locals": {},}"#);
    let expected = "invalid JSON: trailing commas are not allowed; the file was left out";
    assert_eq!(messages(&facts), [expected]);
    for text in ["", "{", "// c\n{}", "{a: 1}", "{'a': 1}", "1", "{} {}", "{\"é"] {
        let facts = json(text);
        assert_eq!(facts.problems.len(), 1, "for {text}");
        assert_eq!(facts.problems[0].kind, ProblemKind::Syntax);
    }
}
