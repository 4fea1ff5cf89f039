//! Reads what the commits of the compared range accept.

use hcl_deps_impact::forecast::{Applied, Changes};

use crate::cli::forecast::acceptance::{Acceptance, TRAILER, address};
use crate::cli::shared::Shared;
use crate::workspace::{Revision, Workspace};

pub(super) fn read(
    workspace: &Workspace,
    since: &Revision,
    (applied, changes): (&Applied, &Changes),
    shared: &Shared,
) -> anyhow::Result<Vec<Acceptance>> {
    let mut all = Vec::new();
    for (commit, values) in since.later_trailers(TRAILER)? {
        let warn =
            |error| shared.warn(format_args!("{TRAILER} in {}: {error}", commit.short_ids()));
        let addresses = values.iter().filter_map(|it| address(it).map_err(warn).ok()).collect();
        let then =
            workspace.history().load_beside(&commit, workspace.project(), applied.project())?;
        all.push(Acceptance {
            addresses,
            as_of: Some(applied.account_for(&then.project, changes).0),
        });
    }
    Ok(all)
}
