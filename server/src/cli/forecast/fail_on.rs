//! Which forecasts make the exit status 1.

use std::process::ExitCode;

use clap::ValueEnum;
use hcl_deps_impact::forecast::{Action, Forecast, Prediction};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum FailOn {
    /// Always 0
    Never,
    /// The plan or the apply fails, data is lost, or a surprise is not routine; will or may
    Harm,
    /// The plan or the apply will fail, or any resource will be replaced by surprise
    Certain,
    /// The same, also where it only may happen
    Surprise,
    /// Any failure, replacement or destruction
    Destroy,
    /// Anything that needs a plan
    Change,
}

impl FailOn {
    pub fn status(self, forecasts: &[Forecast]) -> ExitCode {
        let is_met = |forecast: &Forecast| match self {
            Self::Change => forecast.needs_plan(),
            _ => forecast.predictions.iter().any(|it| self.is_met_by(it)),
        };
        u8::from(forecasts.iter().any(is_met)).into()
    }

    /// False at the level `change`, which no single result decides.
    pub fn is_met_by(self, prediction: &Prediction) -> bool {
        let is_alarming = prediction.action.fails_the_plan()
            || prediction.obstacle.is_some()
            || (prediction.action == Action::Replace && prediction.is_surprise);
        let is_met = match self {
            Self::Never | Self::Change => false,
            Self::Harm => prediction.is_harm(),
            Self::Certain => is_alarming && prediction.is_certain,
            Self::Surprise => is_alarming,
            Self::Destroy => is_harmful(prediction.action),
        };
        is_met && !prediction.is_accepted
    }
}

pub(super) fn is_harmful(action: Action) -> bool {
    action <= Action::Destroy
}
