//! What an ignore comment covers.

use hcl_deps_config::Code;

use crate::fixture::{analyse, findings};

/// Each `<name>` is a place for a comment.
const PLACES: &str = r#"
<far>
resource "terraform_data" "up" {} <other>
<above_block>
data "local_file" "x" { <header>
  filename = "x.txt" <sibling>
  <above>
  <before> depends_on = [terraform_data.up] <after>
  <below>
}
<last>
"#;

fn is_silenced(place: &str, comment: &str) -> bool {
    let filled = PLACES.replace(&format!("<{place}>"), comment);
    let text: String = filled.split(['<', '>']).step_by(2).collect();
    let analysis = analyse(&text);
    assert!(findings(&analysis, Code::SyntaxError).is_empty(), "{text}");
    findings(&analysis, Code::DeferredRead).is_empty()
}

#[test]
fn a_comment_covers_its_line_the_next_one_or_the_block_that_it_heads() {
    let comment = "/* hcl-deps: ignore[deferred-read] */";
    for place in ["above_block", "header", "above", "before", "after"] {
        assert!(is_silenced(place, comment), "{place}");
    }
    for place in ["far", "other", "sibling", "below", "last"] {
        assert!(!is_silenced(place, comment), "{place}");
    }
}

#[test]
fn a_comment_reaches_past_other_comments_and_names_its_rules() {
    assert!(is_silenced("above", "# hcl-deps: ignore[dependency-cycle, deferred-read]\n// why"));
    assert!(!is_silenced("above", "# hcl-deps: ignore[dependency-cycle]"));
    assert!(!is_silenced("above", "# hcl-deps: ignore[deferred-read]\n"));
}
