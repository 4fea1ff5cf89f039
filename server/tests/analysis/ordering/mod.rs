//! The ordering rules. Their many small shapes are written tersely; see `hcl`.

mod create_first;
mod cycles;
mod empty_blocks;
mod files;
mod in_use;
mod listing;
mod missing;
mod pauses;
mod plan_time;
mod redundant;
mod state;
mod versions;

use hcl_deps_check::Analysis;
use hcl_deps_config::Code;
use hcl_deps_config::project::{Setup, StateInput};
use hcl_deps_config::state::{LazyState, State};
use hcl_deps_fix::{Fix, Selection};
use hcl_deps_semantics::explanation::Section;
use hcl_deps_views::hover;

use crate::fixture::{analyse_with, file, findings, summary};

const VARIABLES: &str = "#- variables.tf\nvariable on {}\nvariable other {}\nvariable keys {}\n";

/// `res a { input = @b.id; count = 2 }` is a `terraform_data` named `a` that refers to one named
/// `b`. The top directory also gets the free variables `on`, `other` and `keys`.
fn hcl(terse: &str) -> String {
    let lines: Vec<_> = terse.lines().map(str::trim_start).collect();
    let text = format!("\n{}\n{VARIABLES}", lines.join("\n"));
    [
        ("\nres ", "\nresource terraform_data "),
        ("@", "terraform_data."),
        ("; ", "\n"),
        ("{ ", "{\n"),
        (" }", "\n}"),
    ]
    .iter()
    .fold(text, |text, (short, long)| text.replace(short, long))
}

#[track_caller]
fn analyse_set_up(terse: &str, adjust: impl Fn(&mut Setup)) -> Analysis {
    let analysis = analyse_with(&hcl(terse), |_, setup| adjust(setup));
    assert_eq!(findings(&analysis, Code::SyntaxError), [], "{terse}");
    analysis
}

#[track_caller]
fn analyse(terse: &str) -> Analysis {
    analyse_set_up(terse, |_| {})
}

fn short(text: &str) -> String {
    text.replace("terraform_data.", "@")
}

/// Such as `hint @a, warning module.m.@b`.
fn reported(analysis: &Analysis, code: Code) -> String {
    short(&summary(analysis, code).join(", "))
}

fn titles(sections: &[Section]) -> String {
    short(&sections.iter().map(|section| section.title.as_str()).collect::<Vec<_>>().join("\n"))
}

/// The hover inside the last occurrence of a terse text in `main.tf`.
fn hover_on(analysis: &Analysis, text: &str) -> String {
    let id = file(analysis, "main.tf");
    let offset =
        analysis.project.file(id).text.rfind(&text.replace('@', "terraform_data.")).unwrap();
    hover::hover(analysis, id, offset as u32 + 1)
        .map(|hover| titles(&hover.sections))
        .unwrap_or_default()
}

/// The fixes of one rule, and the analysis after them, which must need no more.
#[track_caller]
fn fixed(analysis: &Analysis, code: Code) -> (Vec<Fix>, Analysis) {
    let selection = Selection { unsafe_fixes: true, rules: vec![code], ..Selection::default() };
    let outcome = hcl_deps_fix::fix_all(analysis, &selection);
    assert!(outcome.refused.is_empty(), "{:?}", outcome.refused);
    assert_eq!(reported(&outcome.analysis, code), "");
    (outcome.applied.into_iter().map(|applied| applied.fix).collect(), outcome.analysis)
}

fn main_text(analysis: &Analysis) -> String {
    short(&analysis.project.file(file(analysis, "main.tf")).text)
}

pub fn state_input(json: &str) -> StateInput {
    let json = json.to_owned();
    StateInput {
        name: "terraform.tfstate".to_owned(),
        is_requested: false,
        state: LazyState::new(move || State::read(json.as_bytes())),
        other_variable_files: Vec::new(),
    }
}
