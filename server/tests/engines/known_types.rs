//! The aws and local rows of `known_types.txt`, against a real apply of each type and its lookup.

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::deployment::{Deployment, Files, list};
use crate::moto;

const ROWS: &str = include_str!("../../crates/knowledge/data/known_types.txt");
/// One resource and one lookup of it for each row. A lookup that takes an id is given just that.
const CONFIGURATION: &str = concat!(include_str!("moto.tf"), include_str!("known_types.tf"));

/// The providers do the work, so one engine is enough.
const ENGINE: &str = "terraform";

#[test]
fn each_lookup_returns_what_its_row_says() -> Result<()> {
    let deployment =
        Deployment::new(ENGINE, &Files::from([("main.tf".into(), CONFIGURATION.into())]))?;
    let _turn = moto::take_turn(ENGINE);
    moto::reset(ENGINE)?;
    deployment.init()?;
    deployment.apply(&json!({"moto_url": moto::url(ENGINE)?}))?;
    let state = deployment.state()?;
    let attributes = |mode: &str, type_name: &str| {
        let is_it = |each: &&Value| {
            each["mode"] == mode && each["type"] == type_name && each["name"] == "it"
        };
        let found = list(&state["resources"]).find(is_it);
        found
            .map(|each| &each["instances"][0]["attributes"])
            .with_context(|| format!("no {mode} {type_name}"))
    };
    let mut faults = Vec::new();
    for row in ROWS.lines().filter(|row| row.starts_with("aws_") || row.starts_with("local_")) {
        let [type_name, handle, _, ref same @ ..] = Vec::from_iter(row.split(' '))[..] else {
            anyhow::bail!("malformed row {row}");
        };
        if same.is_empty() {
            continue;
        }
        let (managed, data) = (attributes("managed", type_name)?, attributes("data", type_name)?);
        let differs = |name: &&&str| managed[**name].is_null() || managed[**name] != data[**name];
        faults.extend(same.iter().filter(differs).map(|name| format!("{type_name}.{name}")));
        let argument = handle.split_once(':').map(|(_, argument)| argument);
        faults.extend(
            argument
                .filter(|name| data[name] != managed["id"])
                .map(|_| format!("{type_name} {handle}")),
        );
    }
    ensure!(faults.is_empty(), "not the same: {faults:?}");
    Ok(())
}
