//! Generated modules are applied, and then refactored at random, many times between two applies. No plan
//! may change anything. `SEED=n` gives other modules and other steps.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use hcl_deps::workspace::{Settings, Workspace, read_text};
use hcl_deps_check::Analysis;
use hcl_deps_fix::refactor::{self, Move, Refactoring};
use hcl_deps_impact::forecast::{Applied, Remedy};
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::json;

use crate::deployment::{Deployment, ENGINES, Files, read_files};

/// So few that a block often goes back to an earlier name.
const NAMES: [&str; 4] = ["one", "two", "a_longer_name", "x-1"];
/// A list, and how to get a text from one of its elements.
const LISTS: [[&str; 2]; 3] = [
    [r#"["b", "a", "é $${c}"]"#, ""],
    [r#"[{ name = "z", size = 1 }, { name = "y", size = 1 }]"#, ".name"],
    ["var.names", ""],
];
const COUNTS: [&str; 2] = ["length(local.list)", "local.on ? length(local.list) : 0"];
const ELEMENTS: [&str; 2] = ["local.list[count.index]", "element(local.list, count.index)"];
/// `X` is a counted block.
const USES: [&str; 8] = [
    "X[*].id",
    "X.*.id[1]",
    "X[1].id",
    "X.0.id",
    "[for item in X : item.id]",
    "length(X)",
    "[for item in [0, 1] : X[item].id]",
    "\"${join(\",\", (X[*].id))}\"",
];

fn pick<T: Copy>(rng: &mut TestRng, all: &[T]) -> T {
    all[rng.next_u32() as usize % all.len()]
}

fn module(rng: &mut TestRng) -> String {
    let [list, field] = pick(rng, &LISTS);
    let mut counted = |head: &str, argument: &str| {
        let (count, element) = (pick(rng, &COUNTS), pick(rng, &ELEMENTS));
        format!("{head}\ncount = {count}\n{argument} = [{element}{field}, count.index]\n}}\n")
    };
    let resource = counted("resource \"terraform_data\" \"many\" {", "triggers_replace");
    let call = counted("module \"inner\" {\nsource = \"./inner\"", "value");
    let [a, b] =
        ["terraform_data.many", "module.inner"].map(|it| pick(rng, &USES).replace('X', it));
    let wait = pick(rng, &["", "depends_on = [terraform_data.many[0], module.keyed]"]);
    format!(
        r#"variable "names" {{}}
locals {{
list = {list}
on = true
map = {{ key_a = "1", key_b = "2" }}
whole = module.keyed
}}
{resource}{call}
module "keyed" {{
source = "./inner"
for_each = local.map
value = each.value
}}
resource "terraform_data" "keyed" {{
for_each = local.map
triggers_replace = each.value
}}
resource "terraform_data" "user" {{
triggers_replace = [{a}, {b}, sort([for it in local.whole : it.id])]
{wait}
}}
output "result" {{ value = terraform_data.user.id }}
"#
    )
}

fn generated(rng: &mut TestRng) -> Files {
    let inner = "variable \"value\" {}\nresource \"terraform_data\" \"it\" { triggers_replace = var.value }\n\
                 output \"id\" { value = terraform_data.it.id }\n";
    let mut files = Files::from([("terraform.tfvars".into(), b"given = [\"q\", \"p\"]\n".into())]);
    let mut root = "variable \"given\" { default = [] }\n".to_owned();
    for case in (0..6).map(|it| format!("case{it}")) {
        files.insert(format!("{case}/main.tf").into(), module(rng).into());
        files.insert(format!("{case}/inner/main.tf").into(), inner.into());
        root += &format!(
            "module \"{case}\" {{\nsource = \"./{case}\"\nnames = var.given\n}}\n\
             resource \"terraform_data\" \"{case}\" {{ triggers_replace = module.{case}.result }}\n"
        );
    }
    files.insert("main.tf".into(), root.into());
    files
}

fn analysed(folder: &Path) -> Analysis {
    let mut workspace = Workspace::new(vec![folder.to_owned()], Settings::default());
    workspace.load(&|_, _| {});
    Analysis::new(workspace.project().clone())
}

fn write(Refactoring { files, sources, .. }: Refactoring) -> Result<()> {
    for (file, source) in files.iter().zip(sources) {
        let mut text = source.text.clone();
        file.edits.iter().rev().for_each(|it| text.replace_range(it.range.clone(), &it.text));
        fs::write(&file.path, text)?;
    }
    Ok(())
}

/// Gives the reason if it is refused.
fn step(rng: &mut TestRng, folder: &Path) -> Result<Option<String>> {
    let analysis = analysed(folder);
    let mut files = Vec::from_iter(analysis.project.files());
    files.sort_by_key(|it| &it.path);
    let file = pick(rng, &files);
    let item = pick(rng, &Vec::from_iter(&file.lowered.items));
    let done = if refactor::counts_over_a_list(item) && pick(rng, &[true, true, false]) {
        refactor::to_for_each(&analysis, item)
    } else if item.key.kind.as_str() == "local" && file.slice(file.span(item.at())).contains("key_")
    {
        let key = pick(rng, &["key_a", "key_b"]);
        let mut now = analysis.project.clone();
        let renamed = file.text.replacen(&format!(" {key}"), &format!(" {key}x"), 1);
        now.set_text(&file.path, renamed.clone());
        let applied = Applied::new(analysis.project.clone());
        let predictions = applied.forecasts(&now).into_iter().flat_map(|it| it.predictions);
        let moves = Vec::from_iter(predictions.filter_map(|it| match it.remedy? {
            Remedy::Moved { from, to, after, .. } => Some(Move { from, to, after }),
            _ => None,
        }));
        ensure!(moves.len() == 2, "{} moves for a key of two blocks in\n{renamed}", moves.len());
        refactor::add_moved_blocks(&applied, &now, &moves, &|_| true)
    } else {
        let at = (&*file.path, file.span(item.header()).start as usize);
        refactor::rename(&analysis, &|path| read_text(path).ok(), at, pick(rng, &NAMES))
    };
    match done {
        Ok(refactoring) => write(refactoring).map(|()| None),
        Err(refusal) => Ok(Some(refusal.0)),
    }
}

#[test]
fn no_refactoring_changes_a_plan() -> Result<()> {
    let seed: u8 = std::env::var("SEED").map_or(Ok(0), |it| it.parse())?;
    for (index, engine) in ENGINES.into_iter().enumerate() {
        let rng = &mut TestRng::from_seed(
            RngAlgorithm::ChaCha,
            &[[seed; 16], [index as u8; 16]].concat(),
        );
        let live = Deployment::new(engine, &generated(rng))?;
        live.run("fmt", &["-recursive"])?;
        live.init()?;
        live.apply(&json!({}))?;
        fs::remove_file(live.path().join("variables.json"))?;
        let mut made = 0;
        for _ in 0..3 {
            for _ in 0..80 {
                let refusal = step(rng, &live.path().canonicalize()?)?;
                ensure!(refusal.as_ref().is_none_or(|it| it.contains("already")), "{refusal:?}");
                made += usize::from(refusal.is_none());
            }
            let judge = || {
                live.run("fmt", &["-check", "-diff", "-recursive"])?;
                live.init()?;
                let changes = live.planned_changes(&json!({}))?;
                ensure!(changes.is_empty(), "the plan changes {changes:?}");
                live.run("apply", &["saved.plan"])
            };
            let texts = read_files(live.path())?.into_iter().filter(|it| it.0.ends_with("main.tf"));
            let texts = String::from_iter(texts.map(|(path, it)| {
                format!("#- {}\n{}", path.display(), String::from_utf8_lossy(&it))
            }));
            judge().with_context(|| format!("{engine}:\n{texts}"))?;
        }
        println!("{engine}: {made} refactorings change no plan");
    }
    Ok(())
}
