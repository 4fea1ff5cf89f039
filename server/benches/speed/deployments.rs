//! Many environments of one root against a single one.

use std::fs;
use std::path::Path;

use crate::cold::{in_turns, run_once};
use crate::measure::{milliseconds, row};
use crate::repository;

/// What is edited: its name, its file, and a text there with what takes its place.
const EDITS: [(&str, &str, &str, &str); 4] = [
    ("one resource", "main.tf", "index = 55", "index = 0"),
    ("every resource", "main.tf", "\"first\"", "\"second\""),
    ("those that differ", "main.tf", "\"none\"", "\"other\""),
    ("one variable file", "env/e0.tfvars", "e0", "renamed"),
];

pub fn run(count: usize) -> anyhow::Result<()> {
    let folder = tempfile::TempDir::with_prefix("hcl-deps-")?;
    let [one, many] = ["one", "many"].map(|name| folder.path().join(name));
    write(&one, 1)?;
    write(&many, count)?;
    let compare = |name: &str, command| {
        let [one, many] = in_turns([&|| run_once(command, &one), &|| run_once(command, &many)])?;
        let (ratio, time) = (many.time.div_duration_f64(one.time), milliseconds(many.time));
        row(name, format!("{time} for {count}: {ratio:.1} times one, {}", milliseconds(one.time)));
        anyhow::Ok(())
    };
    compare("check", "check")?;
    for (name, file, old, new) in EDITS {
        let (paths, text) =
            ([one.join(file), many.join(file)], fs::read_to_string(one.join(file))?);
        paths.iter().try_for_each(|path| fs::write(path, text.replace(old, new)))?;
        compare(&format!("impact, {name}"), "impact")?;
        paths.iter().try_for_each(|path| fs::write(path, &text))?;
    }
    Ok(())
}

/// 200 resources in chains of ten. The first of each uses the name of its environment.
pub fn module() -> String {
    let resource = |index: usize| {
        let (input, trigger) =
            (format!("{{ index = {index}, label = upper(\"r{index}\") }}"), "\"first\"");
        let (input, trigger) = match index % 10 {
            0 => ("[var.name, var.upstream]".to_owned(), trigger.to_owned()),
            1 => (input, trigger.to_owned()),
            _ => (input, format!("terraform_data.r{}.id", index - 1)),
        };
        format!(
            "resource \"terraform_data\" \"r{index}\" {{\n  input = {input}\n  triggers_replace = {trigger}\n}}\n"
        )
    };
    let variables = "variable \"name\" {}\nvariable \"upstream\" { default = \"none\" }\n";
    variables.to_owned() + &String::from_iter((0..200).map(resource))
}

fn write(dir: &Path, environments: usize) -> anyhow::Result<()> {
    fs::create_dir_all(dir.join("env"))?;
    fs::write(dir.join("main.tf"), module())?;
    let mut settings = String::new();
    for name in (0..environments).map(|index| format!("e{index}")) {
        fs::write(dir.join(format!("env/{name}.tfvars")), format!("name = \"{name}\"\n"))?;
        settings +=
            &format!("[[environments]]\nname = \"{name}\"\nvar-files = [\"env/{name}.tfvars\"]\n");
    }
    fs::write(dir.join(".hcl-deps.toml"), settings)?;
    repository::commit(dir)
}
