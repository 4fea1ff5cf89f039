//! Has an engine apply each case until nothing changes, and then plan its edit.

use anyhow::bail;
use hcl_deps_config::Engine;

use super::case::{Case, Version};
use super::generate;
use super::plan::EnginePlan;
use crate::rewrites::BATCH;
use crate::rewrites::answers::{Answers, Unanswered};
use crate::rewrites::batch::{Deployment, Runner, Step};
use crate::rewrites::case::{below, data_folder};

/// How many configurations a seed may draw until one can be applied.
const ATTEMPTS: u64 = 8;
/// How many plans may pass before one must be empty.
const ROUNDS: usize = 3;

pub fn plan_all(
    seeds: &[u64],
    engine: Engine,
    version: &str,
) -> anyhow::Result<Vec<(Case, EnginePlan)>> {
    let mut answers = Answers::new(version)?;
    let mut runner = None;
    loop {
        let (mut planned, mut steps) = (Vec::new(), Vec::new());
        for &seed in seeds {
            match plan_seed(seed, &mut answers) {
                Ok(Ok(found)) => planned.push(found),
                Ok(Err(error)) => bail!("seed {seed} gives nothing that applies: {error}"),
                Err(Unanswered(step)) => steps.push(*step),
            }
        }
        if steps.is_empty() {
            return Ok(planned);
        }
        // A run either applies or plans. Plans wait for the last apply, so that they fill batches.
        if steps.iter().any(|step| !step.only_plans) {
            steps.retain(|step| !step.only_plans);
        }
        let runner = match &mut runner {
            Some(runner) => runner,
            None => runner.insert(Runner::new(engine)?),
        };
        for batch in steps.chunks(BATCH) {
            answers.ask(runner, batch)?;
        }
    }
}

fn plan_seed(
    seed: u64,
    answers: &mut Answers,
) -> Result<Result<(Case, EnginePlan), String>, Unanswered> {
    let mut last_error = String::new();
    for attempt in 0..ATTEMPTS {
        let case = generate::case(seed, attempt);
        match converge(&case, answers)? {
            Ok(applied) => {
                let plan = Step { only_plans: true, ..step(seed, &case.after, &applied) };
                return Ok(Ok((case, EnginePlan::new(answers.outcome(plan)?, &applied))));
            }
            Err(error) => last_error = error,
        }
    }
    Ok(Err(last_error))
}

/// The deployment for which the version before the edit has an empty plan.
fn converge(case: &Case, answers: &mut Answers) -> Result<Result<Deployment, String>, Unanswered> {
    let nothing = Deployment { resources: Vec::new(), files: Default::default() };
    let mut deployment = match answers.outcome(step(case.seed, &case.groundwork, &nothing))? {
        Ok(applied) => applied.deployment,
        Err(error) => return Ok(Err(error)),
    };
    for _ in 0..ROUNDS {
        match answers.outcome(step(case.seed, &case.before, &deployment))? {
            Ok(applied) if applied.changes.is_empty() && applied.deferred.is_empty() => {
                return Ok(Ok(applied.deployment));
            }
            Ok(applied) => deployment = applied.deployment,
            Err(error) => return Ok(Err(error)),
        }
    }
    Ok(Err("its plan never becomes empty".to_owned()))
}

fn step(seed: u64, version: &Version, from: &Deployment) -> Step {
    let mut from = from.clone();
    from.files.extend(below(&data_folder(seed), &version.files));
    Step::apply(seed, version.files.clone(), version.variables.clone(), from)
}
