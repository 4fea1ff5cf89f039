use hcl_deps_syntax::Span;

use crate::show;
use crate::support::{healthy, native};

#[test]
fn labels_and_one_line_blocks() {
    let text =
        "resource aws_vpc \"a\\u00e9\" { count = 1 }\nlocals{}\nunknown \"\" {\n\tb { c = {} }\n}";
    let expected = ["resource aws_vpc aé {count=1}", "locals {}", "unknown  {b {c={}}}"];
    assert_eq!(show::file(&healthy(text)), expected);
}

#[test]
fn files_without_blocks() {
    for text in ["", "\n", "# only a comment", "/* a */"] {
        assert!(healthy(text).blocks.is_empty());
    }
}

#[test]
fn spans_of_a_block() {
    let text = "# é\nmodule \"a\" /* c */ {\n  source = (\"./a\") # why\n}\n";
    let block = &healthy(text).blocks[0];
    let at = |span: Span| &text[span.range()];
    assert_eq!(at(block.at), text[5..].trim_end());
    assert_eq!(at(block.header), "module \"a\"");
    assert_eq!(at(block.braces), "{\n  source = (\"./a\") # why\n}");
    assert_eq!(at(block.body.attributes[0].at), "source = (\"./a\")");
}

#[test]
fn comments_are_listed_once_and_without_line_ends() {
    let text = "# a\r\nlocals { // b\r\n  x = { # c\r\n k = \"# no\" # d\r\n } /* e */\r\n}\r\n#";
    let comments: Vec<_> = native(text).comments.iter().map(|span| &text[span.range()]).collect();
    assert_eq!(comments, ["# a", "// b", "# c", "# d", "/* e */", "#"]);
}
