//! Refactorings that keep the state. Each writes the `moved` blocks that it needs, and is given out only
//! if a forecast finds that it does no harm.

mod edits;
mod for_each;
mod moves;
mod occurrences;
mod origins;
mod rename;
mod side_files;

use std::path::Path;
use std::sync::Arc;

use hcl_deps_config::project::{Project, SourceFile};
use hcl_deps_impact::forecast::{Action, Applied, Forecast, Prediction};

use super::{FileEdit, Refusal, refuse};
pub use for_each::{counts_over_a_list, to_for_each};
pub use moves::{Move, add_moved_blocks};
pub use rename::{name_at, rename};

/// Gives the present text of a file that the project does not hold, such as a variable file.
pub type ReadText<'a> = &'a (dyn Fn(&Path) -> Option<String> + Sync);

#[derive(Debug)]
pub struct Refactoring {
    pub files: Vec<FileEdit>,
    /// The texts that those edits are for.
    pub sources: Vec<Arc<SourceFile>>,
    /// What the files cannot show and the user has to see to, a sentence each.
    pub notes: Vec<String>,
}

/// How a name is written at some place.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    Declaration,
    Plain,
    /// An address in an `import`, a `removed` block or an override of a test.
    Address,
    /// It may stand for the symbol, or for something else.
    Doubtful,
}

/// Refuses an edit after which a plan would not be empty, apart from moves and what `is_excused`.
fn ensure_harmless(
    before: &Project,
    after: &Project,
    is_excused: impl Fn(&Prediction) -> bool,
) -> Result<Vec<Forecast>, Refusal> {
    let forecasts = Applied::new(before.clone()).forecasts(after);
    let is_fault = |it: &&Prediction| it.is_certain || it.action <= Action::Destroy;
    for Forecast { root, predictions, .. } in &forecasts {
        if let Some(fault) = predictions.iter().filter(is_fault).find(|it| !is_excused(it)) {
            refuse!("in {}, {}", root.file_name().unwrap_or_default().display(), fault.message());
        }
    }
    Ok(forecasts)
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '-'
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| c.is_alphabetic() || c == '_') && name.chars().all(is_in_name)
}
