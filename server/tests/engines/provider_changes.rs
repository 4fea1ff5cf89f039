//! What `impact` says of known values, against real plans of the aws provider.

use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::json;

use crate::deployment::{Deployment, ENGINES, Files, list, text};
use crate::git::commit;
use crate::moto;

fn version(side: usize) -> Files {
    let pieces = include_str!("provider_changes.tf").split(['«', '»']).enumerate();
    let text =
        pieces.map(|(at, it)| if at % 2 == 0 { it } else { it.split('¦').nth(side).unwrap() });
    Files::from([(
        "main.tf".into(),
        format!("{}{}", moto::PROVIDER, String::from_iter(text)).into(),
    )])
}

#[test]
fn defaults_directions_spellings_and_write_only_arguments_plan_as_forecast() -> Result<()> {
    for engine in ENGINES {
        let deployment = Deployment::new(engine, &version(0))?;
        deployment.write(&Files::from([(".gitignore".into(), "*\n!main.tf\n".into())]))?;
        commit(deployment.path());
        let (_turn, variables) = (moto::take_turn(engine), json!({"moto_url": moto::url(engine)?}));
        moto::reset(engine)?;
        deployment.init()?;
        deployment.apply(&variables)?;
        deployment.write(&version(1))?;

        let plan = deployment.plan(&variables)?;
        let replaced = list(&plan["resource_changes"])
            .filter(|each| list(&each["change"]["actions"]).any(|action| action == "delete"));
        let replaced = BTreeSet::from_iter(replaced.map(|each| text(&each["address"])));
        let report = deployment.ask(&["impact", "--fail-on", "never"])?;
        let said =
            list(&report["roots"][0]["replaced"]).flat_map(|it| list(&it["instance_addresses"]));
        assert_eq!(BTreeSet::from_iter(said.map(text)), replaced, "{engine}");
        assert_eq!(replaced.len(), 5, "{replaced:?}");
    }
    Ok(())
}

#[test]
fn an_object_cannot_be_destroyed_together_with_its_provider_block() -> Result<()> {
    let own = "provider \"null\" { alias = \"b\" }\nresource \"null_resource\" \"a\" { provider = null.b }\n";
    let files =
        |text: &str| Files::from([("main.tf".into(), format!("{text}locals {{}}\n").into())]);
    for engine in ENGINES {
        let deployment = Deployment::new(engine, &files(own))?;
        commit(deployment.path());
        deployment.init()?;
        deployment.apply(&json!({}))?;
        deployment.write(&files(""))?;
        let error = format!("{:#}", deployment.plan(&json!({})).unwrap_err());
        assert!(error.contains("Provider configuration not present"), "{error}");
        let report = deployment.ask(&["impact", "--fail-on", "never"])?;
        assert_eq!(report["roots"][0]["fails"][0]["certain"], true, "{report}");
    }
    Ok(())
}
