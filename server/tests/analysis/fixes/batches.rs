//! Safe fixes are applied together, with the result that they have one at a time.

use hcl_deps_check::Analysis;
use hcl_deps_fix::FixRun;
use proptest::prelude::*;
use proptest::sample::select;

use super::{analyse, applied, fix_all, text};

fn resource(name: &str, lines: &str) -> String {
    format!(
        "resource \"terraform_data\" \"{name}\" {{\n{}\n}}\n",
        lines.replace('@', "terraform_data.")
    )
}

/// As a user would do it in an editor.
fn one_at_a_time(mut analysis: Analysis) -> Analysis {
    while let Some(fix) =
        analysis.findings().iter().find_map(|f| hcl_deps_fix::remedies(&analysis, f).fixes.pop())
    {
        analysis = applied(&analysis, &fix);
    }
    analysis
}

#[track_caller]
fn fixed_together(analysis: &Analysis) -> FixRun {
    let outcome = fix_all(analysis);
    let replayed =
        outcome.applied.iter().fold(analysis.clone(), |now, each| applied(&now, &each.fix));
    let expected = one_at_a_time(analysis.clone());
    for file in outcome.analysis.project.files() {
        assert_eq!(file.text, expected.project.file(file.id).text);
        assert_eq!(file.text, replayed.project.file(file.id).text);
    }
    outcome
}

fn batches(outcome: &FixRun) -> usize {
    outcome.applied.iter().filter(|each| !each.fix.files.is_empty()).count()
}

/// Each link refers to the one before and names it in `depends_on`.
fn chain(links: usize) -> String {
    let link = |i| {
        resource(
            &format!("r{}", i + 1),
            &format!("  input      = @r{i}.id\n  depends_on = [@r{i}]"),
        )
    };
    resource("r0", "") + &(0..links).map(link).collect::<String>()
}

#[test]
fn fixes_of_different_blocks_are_one_batch_and_are_told_one_by_one() {
    let outcome = fixed_together(&analyse(&chain(20)));
    assert_eq!((outcome.applied.len(), batches(&outcome)), (20, 1));
    assert_eq!(outcome.applied[7].fix.title, "Remove terraform_data.r7 from depends_on");
    assert!(!text(&outcome.analysis, "main.tf").contains("depends_on"));
}

#[test]
fn several_entries_of_one_list_go_in_turn() {
    for (list, left) in [
        ("[@r0, @r1]", None),
        ("[@r0, @r0]", None),
        ("[@r0, @r2, @r1]", Some("[terraform_data.r2]")),
        ("[\n    @r0, @r1,\n    @r2,\n  ]", Some("[\n    terraform_data.r2,\n  ]")),
    ] {
        let user =
            |name| resource(name, &format!("  input = [@r0.id, @r1.id]\n\n  depends_on = {list}"));
        let outcome = fixed_together(&analyse(&(chain(2) + &user("x") + &user("y"))));
        assert_eq!((outcome.applied.len(), batches(&outcome)), (6, 2), "{list}");
        let lists = text(&outcome.analysis, "main.tf").split("depends_on = ").skip(1);
        let lists: Vec<_> = lists.filter_map(|rest| rest.split("\n}").next()).collect();
        assert_eq!(lists, Vec::from_iter(left.into_iter().chain(left)));
    }
}

const OLD_ENGINE: &str = "terraform {\n  required_version = \"~> 1.5.0\"\n}\n";

#[test]
fn order_that_an_earlier_fix_gives_back_is_not_added_again() {
    let blocks = [
        resource("a", ""),
        resource("empty", "  count      = 0\n  depends_on = [@a]"),
        resource("first", "  depends_on = [@empty]"),
        resource("second", "  depends_on = [@empty, @first]"),
    ];
    let analysis = analyse(&format!("{OLD_ENGINE}{}", blocks.concat()));
    assert_eq!(analysis.findings().len(), 2);
    assert_eq!(fixed_together(&analysis).applied.len(), 1);
}

#[test]
fn a_fix_that_fails_verification_is_refused_alone() {
    // Without its first line this list would start with a comma.
    let culprit =
        resource("culprit", "  input = @r0.id\n  depends_on = [\n    @r0\n    , @r1\n  ]");
    let later = chain(8).replace("\"r", "\"s").replace(".r", ".s");
    let outcome = fixed_together(&analyse(&(chain(8) + &culprit + &later)));
    assert_eq!(outcome.applied.len(), 16);
    let [refused] = &outcome.refused[..] else { panic!("{:#?}", outcome.refused) };
    assert_eq!(refused.finding.address, "terraform_data.culprit");
    assert!(refused.reason.0.ends_with("would no longer parse"), "{}", refused.reason);
}

proptest! {
    #[test]
    fn a_line_diff_turns_one_text_into_the_other(
        [old, new] in prop::array::uniform2(prop::collection::vec(select(&["a", "b", "c", "d", "e", "f", "g"][..]), 0..12))
    ) {
        let (mut from, mut to) = (Vec::<&str>::new(), Vec::<&str>::new());
        for run in hcl_deps_fix::line_diff(&old, &new) {
            let is_equal = run.tag() == similar::DiffTag::Equal;
            from.extend(&old[run.old_range()]);
            to.extend(if is_equal { &old[run.old_range()] } else { &new[run.new_range()] });
        }
        prop_assert_eq!((from, to), (old, new));
    }
}
