//! The JSON format: every prediction, once for each root and call.

use hcl_deps_config::Address;
use hcl_deps_impact::forecast::{
    Action, BlindSpot, FileAccount, Forecast, Instances, Prediction, Remedy, Spot, Stage,
    StateChange, Verdict,
};
use hcl_deps_knowledge::Harm;
use serde::Serialize;

use super::acceptance;
use super::effect::{Effect, moved_blocks};
use super::{Basis, Report};
use crate::cli::coverage;
use crate::cli::paths::Location;

#[derive(Serialize)]
pub struct Document<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    commit: Option<&'a str>,
    pub roots: Vec<Root<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    files: Option<Vec<File>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    trailers: Vec<String>,
    coverage: coverage::Json,
}

#[derive(Serialize)]
struct File {
    file: String,
    verdict: &'static str,
    roots: Vec<String>,
}

#[derive(Serialize)]
pub struct Root<'a> {
    root: String,
    needs_plan: bool,
    changed: Vec<Entry<'a>>,
    fails: Vec<Entry<'a>>,
    replaced: Vec<Entry<'a>>,
    destroyed: Vec<Entry<'a>>,
    deferred: Vec<Entry<'a>>,
    forgotten: Vec<Entry<'a>>,
    updated: Vec<Entry<'a>>,
    imported: Vec<Entry<'a>>,
    created: Vec<Entry<'a>>,
    with_other_values: Vec<Entry<'a>>,
    outputs: Vec<Output<'a>>,
    moved: Vec<Output<'a>>,
    blind_spots: Vec<Remark<'a>>,
}

#[derive(Serialize)]
struct Output<'a> {
    address: &'a Address,
    environments: &'a [String],
    #[serde(flatten)]
    place: Place,
}

#[derive(Serialize)]
struct Entry<'a> {
    address: &'a Address,
    action: &'static str,
    certain: bool,
    surprise: bool,
    harm: Harm,
    blocks: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    accepted: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    fails_apply: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    lost_children: Vec<String>,
    argument: Option<&'a str>,
    #[serde(skip_serializing_if = "hcl_deps_knowledge::Basis::is_measured")]
    basis: hcl_deps_knowledge::Basis,
    instances: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    instance_addresses: Option<&'a [Address]>,
    environments: &'a [String],
    #[serde(flatten)]
    place: Place,
    message: String,
    related: Vec<Remark<'a>>,
    remedy: Option<Advice>,
}

#[derive(Serialize)]
struct Place {
    #[serde(flatten)]
    location: Location,
    old: bool,
}

#[derive(Serialize)]
struct Remark<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    address: Option<&'a Address>,
    #[serde(flatten)]
    place: Place,
    message: String,
}

#[derive(Serialize)]
struct Advice {
    help: String,
    #[serde(flatten)]
    kind: AdviceKind,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum AdviceKind {
    Rewrite {
        command: String,
        #[serde(flatten)]
        location: Location,
    },
    Moved {
        from: Address,
        to: Address,
        block: String,
        #[serde(flatten)]
        location: Location,
    },
    Advice,
}

pub fn document<'a>(report: &Report<'a>) -> Document<'a> {
    let file = |FileAccount { path, verdict, roots }: &FileAccount| File {
        file: report.places.paths.show(path),
        verdict: match verdict {
            Verdict::Unused => "unused",
            Verdict::NoEffect => "no-effect",
            Verdict::Reaches => "reaches",
            Verdict::BlindSpot => "blind-spot",
        },
        roots: roots.iter().map(|it| report.places.paths.show(it)).collect(),
    };
    let (commit, files) = match report.basis {
        Basis::Revision { commit, files, .. } => {
            (Some(commit), Some(files.iter().map(file).collect()))
        }
        Basis::Plan => (None, None),
    };
    let roots = report.forecasts.iter().map(|one| root(report, one)).collect();
    Document {
        commit,
        roots,
        files,
        trailers: acceptance::trailers(report),
        coverage: coverage::json(&report.coverage),
    }
}

fn root<'a>(report: &Report, forecast: &'a Forecast) -> Root<'a> {
    let entry = |prediction: &'a Prediction| {
        let effect = Effect::new(forecast, prediction);
        let of_each = prediction.instances.iter().map(Some);
        let sets = of_each.chain(prediction.instances.is_empty().then_some(None));
        sets.map(move |instances| entry(report, effect, instances))
    };
    let those = |is_wanted: &dyn Fn(&Prediction) -> bool| {
        forecast.predictions.iter().filter(|&p| is_wanted(p)).flat_map(entry).collect()
    };
    let with = |action| those(&|p| p.action == action);
    let blind_spot = |spot: &'a BlindSpot| Remark {
        address: None,
        place: place(report, &spot.at),
        message: spot.text(),
    };
    let output = |StateChange { address, at, environments }: &'a StateChange| Output {
        address,
        environments,
        place: place(report, at),
    };
    Root {
        root: report.places.paths.show(&forecast.root),
        needs_plan: forecast.needs_plan(),
        changed: those(&|p| p.is_direct && !p.action.fails_the_plan() && p.action != Action::Defer),
        fails: those(&|p| p.action.fails_the_plan()),
        replaced: with(Action::Replace),
        destroyed: with(Action::Destroy),
        deferred: with(Action::Defer),
        forgotten: with(Action::Forget),
        updated: with(Action::Update),
        imported: with(Action::Import),
        created: with(Action::Create),
        with_other_values: forecast
            .with_other_values
            .iter()
            .flat_map(entry)
            .map(|it| Entry { blocks: false, ..it })
            .collect(),
        outputs: forecast.outputs.iter().map(output).collect(),
        moved: forecast.moved.iter().map(output).collect(),
        blind_spots: forecast.blind_spots.iter().map(blind_spot).collect(),
    }
}

fn entry<'a>(report: &Report, effect: Effect<'a>, instances: Option<&'a Instances>) -> Entry<'a> {
    let prediction = effect.prediction;
    let addresses = instances.and_then(Instances::known);
    let related = |stage: &'a Stage| Remark {
        address: Some(&stage.address),
        place: place(report, &stage.at),
        message: stage.message.clone(),
    };
    Entry {
        address: &prediction.address,
        action: prediction.action.as_str(),
        certain: prediction.is_certain,
        surprise: prediction.is_surprise,
        harm: prediction.harm,
        blocks: report.gate.is_met_by(prediction),
        accepted: prediction.is_accepted,
        fails_apply: prediction.obstacle.is_some(),
        lost_children: prediction.lost_children.clone(),
        argument: prediction.argument.as_deref(),
        basis: prediction.basis,
        instances: addresses.map(<[_]>::len),
        instance_addresses: addresses,
        environments: instances.map_or(&prediction.environments, |it| &it.environments),
        place: place(report, &prediction.at),
        message: prediction.message(),
        related: prediction.chain.iter().map(related).collect(),
        remedy: prediction.remedy.as_ref().map(|remedy| advice(report, effect, remedy)),
    }
}

fn advice(report: &Report, effect: Effect, remedy: &Remedy) -> Advice {
    let location = |at| report.places.location(&Spot::Now(at));
    let kind = match remedy {
        Remedy::Rewrite { at, .. } => AdviceKind::Rewrite {
            command: effect.listing_command(report, *at),
            location: location(*at),
        },
        Remedy::Moved { from, to, more, after } => AdviceKind::Moved {
            from: from.clone(),
            to: to.clone(),
            block: moved_blocks(from, to, more).join("\n"),
            location: location(*after),
        },
        Remedy::Advice(_) => AdviceKind::Advice,
    };
    Advice { help: remedy.help(), kind }
}

fn place(report: &Report, spot: &Spot) -> Place {
    Place { location: report.places.location(spot), old: matches!(spot, Spot::Before(_)) }
}
