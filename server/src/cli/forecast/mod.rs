//! Writes forecasts in every format, for `impact` and for `explain --plan`.
//!
//! JSON has every prediction as it is. The other formats share a `Digest`, which is what a reader
//! needs: `copies` folds what repeats, and `tree` joins the chains that begin alike.

pub(super) mod acceptance;
mod alerts;
mod copies;
mod digest;
mod effect;
mod fail_on;
mod json;
mod markdown;
mod phrases;
mod places;
mod story;
mod text;
mod tree;

use std::io;
use std::path::PathBuf;

use hcl_deps_impact::forecast::{FileAccount, Forecast};

use super::coverage;
use super::output::Output;
use super::shared::{Format, Shared};
use crate::workspace::Coverage;
use digest::Digest;
pub(super) use fail_on::FailOn;
pub(super) use places::Places;

pub(super) const FORMATS: &[Format] =
    &[Format::Text, Format::Json, Format::Markdown, Format::Github, Format::Sarif];

pub(super) struct Report<'a> {
    pub forecasts: &'a [Forecast],
    pub places: Places<'a>,
    pub basis: Basis<'a>,
    /// Its calls are those of the roots in `forecasts`.
    pub coverage: Coverage,
    /// Folds nothing and cuts nothing.
    pub shows_all: bool,
    /// The level at which the user can accept a result, if any.
    pub gate: FailOn,
    /// The paths and flags that a suggested command repeats.
    pub given: &'a [PathBuf],
    pub shared: &'a Shared,
}

/// What the forecasts were made from.
#[derive(Clone, Copy)]
pub(super) enum Basis<'a> {
    /// The difference from a revision, as the user named it, and its commit.
    Revision {
        name: &'a str,
        commit: &'a str,
        files: &'a [FileAccount],
    },
    Plan,
}

impl<'a> Report<'a> {
    pub fn json(&self) -> json::Document<'a> {
        json::document(self)
    }

    pub fn write(&self, out: &mut Output, format: Format) -> io::Result<()> {
        match format {
            Format::Json => out.json(&self.json()),
            Format::Markdown => markdown::write(out, &Digest::new(self).shortened()),
            Format::Github => {
                coverage::annotate(out, &self.coverage)?;
                alerts::github(out, &Digest::new(self), &self.places)
            }
            Format::Sarif => {
                coverage::warn(self.shared, &self.coverage);
                alerts::sarif(out, &Digest::new(self), &self.places, self.shared)
            }
            _ => text::write(out, &Digest::new(self).shortened()),
        }
    }
}
