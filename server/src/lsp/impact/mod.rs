//! What the user's edits since a git revision will do, in the form that the editor shows.
//!
//! It is made on another thread and arrives after the analysis. Until then the last one is shown,
//! whose marks follow their lines through the edits, so that nothing flickers or slips.

mod marks;
mod notices;
mod words;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use hcl_deps_check::{Analysis, Root};
use hcl_deps_impact::forecast::{Applied, Forecast};

use super::client::places::Places;
pub use marks::{Mark, Texts};
pub use notices::{HEAD, Level, Notice, Step};

#[derive(Clone, Debug, Default)]
pub struct Impact {
    pub notices: Arc<[Notice]>,
    pub applied: Option<Arc<Applied>>,
    /// The error in unsaved text for which the notices are those of an earlier text.
    pub half_typed: Option<String>,
    /// Each with the analysis of the root that it was made for.
    forecasts: Vec<(Arc<Root>, Arc<Forecast>)>,
}

impl Impact {
    /// `since` is named in messages unless it is `HEAD`.
    pub fn new(
        forecasts: Vec<(Arc<Root>, Arc<Forecast>)>,
        applied: &Arc<Applied>,
        analysis: &Analysis,
        places: &Places,
        since: &str,
    ) -> Self {
        let texts = Texts::new(&analysis.project, places);
        let writer = notices::Writer { applied: applied.project(), analysis, places, texts, since };
        let notices = writer.notices(&forecasts).into();
        Self { notices, applied: Some(applied.clone()), half_typed: None, forecasts }
    }

    pub fn kept_despite(&self, error: String) -> Self {
        Self { half_typed: Some(error), ..self.clone() }
    }

    /// `None` once the root has changed, since the forecast's anchors may then lead nowhere.
    pub fn forecast_of(&self, root: &Root) -> Option<&Forecast> {
        let (_, forecast) = self.forecasts.iter().find(|(of, _)| std::ptr::eq(&**of, root))?;
        Some(forecast)
    }

    pub fn may_differ_from(&self, other: &Self) -> bool {
        !std::ptr::eq(self, other)
            && [self, other].iter().any(|of| !of.forecasts.is_empty() || of.half_typed.is_some())
    }

    pub fn notices_in<'a>(&'a self, real_path: &'a Path) -> impl Iterator<Item = &'a Notice> {
        self.notices.iter().filter(move |notice| notice.at.real_path == real_path)
    }

    /// The real paths of the files with a notice.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.notices.iter().map(|notice| &notice.at.real_path)
    }
}
