use std::sync::Arc;

use hcl_deps_syntax::{FileFacts, Format, LiveParse, parse};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::support::{FILE, for_each_expr, native};

pub const SAMPLE: &str = r#"# Crème 😀
module "vpc" {
  source = "./vpc" // why
  name   = "é${var.a}-😀%{ if var.b }c%{ else }d%{ endif }"
  tags = {
    a       = !var.c[0].d ? 1e3 : -2
    (var.e) = [for k, v in local.f : v[ * ].id if k != ""]
  }
}

/* Between
   blocks */
data "aws_vpc" "main" {
  depends_on = [module.vpc]
  filter {
    values = provider::aws::f(a.*.b, c...)
  }
  text = <<-EOT
    ${module.vpc.id} 😀
      $${no}
  EOT
}
locals { x = 1 }
"#;

const JSON_SAMPLE: &str =
    r#"{"module": {"m": {"a": ["\u00e9😀${b.c[\"k\"]}", 1], "depends_on": ["d.e"]}}}"#;

const INSERTIONS: &[&str] = &[
    "",
    "",
    " ",
    "\n",
    "\r\n",
    "a",
    "1",
    "😀",
    "é",
    "\"",
    "{",
    "}",
    "[",
    "]",
    "(",
    ")",
    ".",
    ",",
    "=",
    "?",
    ":",
    "::",
    "*",
    "-",
    "~",
    "\\",
    "#",
    "/*",
    "*/",
    "$",
    "${",
    "%{",
    "<<EOT\n",
    "EOT\n",
    "\0",
    "\n  y = z.w\n",
    "\nlocals {\n}\n",
    "        ",
    "for ",
];

/// Where, how many bytes go, what comes, and whether the edit is then undone.
type Edit = (Index, usize, &'static str, bool);

fn edits() -> impl Strategy<Value = Vec<Edit>> {
    let removed = select(&[0, 0, 0, 1, 1, 3, 40][..]);
    prop::collection::vec(
        (any::<Index>(), removed, select(INSERTIONS), prop::bool::weighted(0.6)),
        12,
    )
}

fn assert_sound_spans(facts: &FileFacts, text: &str) {
    let of_blocks = facts.blocks.iter().flat_map(|block| [block.at, block.header, block.braces]);
    let of_problems = facts.problems.iter().map(|problem| problem.span);
    for span in of_blocks.chain(of_problems).chain(facts.comments.iter().copied()) {
        assert!(text.get(span.range()).is_some(), "{span:?} in {text}");
    }
    for_each_expr(facts, &mut |expr, parent| {
        assert!(
            text.get(expr.at.range()).is_some() && parent.contains(expr.at),
            "{expr:?} in {text}"
        );
    });
    assert!(
        facts.blocks.iter().all(|block| !block.damaged) || !facts.problems.is_empty(),
        "{text}"
    );
}

fn assert_live_equals_fresh(format: Format, mut text: String, edits: Vec<Edit>) {
    let mut live = LiveParse::new(FILE, format);
    let mut check = |text: &str| {
        let facts = live.update(text);
        assert_eq!(facts, parse(FILE, format, text), "for {text}");
        assert_sound_spans(&facts, text);
    };
    check(&text);
    for (place, removed, inserted, undone) in edits {
        let start = text.floor_char_boundary(place.index(text.len() + 1));
        let mut edited = text.clone();
        edited.replace_range(start..text.ceil_char_boundary(start + removed), inserted);
        check(&edited);
        if undone { check(&text) } else { text = edited }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn live_facts_equal_fresh_ones(edits in edits(), line_end in select(&["\n", "\r\n"][..])) {
        assert_live_equals_fresh(Format::Native, SAMPLE.replace('\n', line_end), edits);
    }

    #[test]
    fn live_json_equals_fresh(edits in edits()) {
        assert_live_equals_fresh(Format::Json, JSON_SAMPLE.into(), edits);
    }
}

#[test]
fn blocks_before_an_edit_are_not_lowered_again() {
    let mut live = LiveParse::new(FILE, Format::Native);
    let before = live.update(SAMPLE);
    for replacement in ["[module.other]", "[module."] {
        let text = SAMPLE.replace("[module.vpc]", replacement);
        let after = live.update(&text);
        assert!(Arc::ptr_eq(&before.blocks[0], &after.blocks[0]));
        assert_eq!(after, native(&text));
    }
}

#[test]
fn a_live_parse_can_move_between_threads() {
    let mut live = LiveParse::new(FILE, Format::Native);
    live.update("locals {}");
    let facts = std::thread::spawn(move || live.update(SAMPLE)).join().unwrap();
    assert_eq!(facts, native(SAMPLE));
}
