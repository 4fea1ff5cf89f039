//! Which forecasts make the exit status 1.

use std::process::ExitCode;

use clap::ValueEnum;
use hcl_deps_impact::forecast::{Action, Forecast, Prediction};

/// Each level includes those before it.
#[derive(Clone, Copy, ValueEnum)]
pub enum FailOn {
    /// Always 0
    Never,
    /// The plan or the apply will fail, or a resource will be replaced by surprise
    Certain,
    /// The same, also where it only may happen
    Surprise,
    /// Also any other replacement or destruction
    Destroy,
    /// Anything that needs a plan
    Change,
}

impl FailOn {
    pub fn status(self, forecasts: &[Forecast]) -> ExitCode {
        u8::from(forecasts.iter().any(|forecast| self.is_met_by(forecast))).into()
    }

    fn is_met_by(self, forecast: &Forecast) -> bool {
        let mut predictions = forecast.predictions.iter();
        match self {
            Self::Never => false,
            Self::Certain => predictions.any(|p| p.is_certain && is_alarming(p)),
            Self::Surprise => predictions.any(is_alarming),
            Self::Destroy => predictions.any(|p| is_harmful(p.action)),
            Self::Change => forecast.needs_plan(),
        }
    }
}

pub(super) fn is_alarming(prediction: &Prediction) -> bool {
    prediction.action.fails_the_plan()
        || prediction.obstacle.is_some()
        || (prediction.action == Action::Replace && prediction.is_surprise)
}

pub(super) fn is_harmful(action: Action) -> bool {
    action <= Action::Destroy
}
