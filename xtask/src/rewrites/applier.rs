//! Applies any version of one case, as far as the answers so far allow.

use super::answers::{Answers, Unanswered};
use super::batch::{Deployment, Step, StepResult};
use super::case::{Case, Files, Variables};

pub struct Applier<'a> {
    pub case: &'a Case,
    pub answers: &'a mut Answers,
}

impl Applier<'_> {
    /// Where the original needs `-target` first, a rewrite may use the same, or do without.
    pub fn first_apply(&mut self, files: &Files) -> Result<StepResult, Unanswered> {
        let (case, nothing) = (self.case, Deployment::empty(self.case));
        if case.first_targets.is_empty() {
            return self.apply(files, &case.initial, &nothing);
        }
        let step = self.step(files, &case.initial, &nothing);
        let staged =
            match self.answers.outcome(Step { targets: case.first_targets.clone(), ..step })? {
                Ok(part) => self.apply(files, &case.initial, &part.deployment)?,
                failure => failure,
            };
        let Err(error) = staged else { return Ok(staged) };
        let at_once = self.apply(files, &case.initial, &nothing)?;
        Ok(at_once.map_err(|_| format!("with -target first: {error}")))
    }

    pub fn apply(
        &mut self,
        files: &Files,
        variables: &Variables,
        from: &Deployment,
    ) -> Result<StepResult, Unanswered> {
        self.answers.outcome(self.step(files, variables, from))
    }

    fn step(&self, files: &Files, variables: &Variables, from: &Deployment) -> Step {
        let (configuration, variables, from) = (files.clone(), variables.clone(), from.clone());
        Step::apply(self.case.seed, configuration, variables, from)
    }
}
