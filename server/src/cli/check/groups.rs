//! Tells a repeated finding once: over the roots and calls of one line, and over copies of a line.

use hcl_deps_check::Finding;
use hcl_deps_config::project::Project;

use crate::cli::gathering::{gathered, other_places};
use crate::cli::paths::Paths;
use crate::workspace::{Fingerprint, reach};

/// The findings of one rule at one place, worst first.
pub(super) struct Group<'a>(pub Vec<&'a Finding>);

impl<'a> Group<'a> {
    pub fn first(&self) -> &'a Finding {
        self.0[0]
    }

    pub fn reach(&self, project: &Project, paths: &Paths) -> Option<String> {
        reach(project, &self.0, |root| paths.show(root))
    }
}

/// Gathers the groups that say the same about the same words in a block of the same name,
/// unless the user asked to see each.
pub(super) fn by_copy<'g, 'a>(
    project: &Project,
    groups: impl IntoIterator<Item = &'g Group<'a>>,
    shows_each: bool,
) -> Vec<Vec<&'g Group<'a>>> {
    if shows_each {
        return groups.into_iter().map(|group| vec![group]).collect();
    }
    gathered(groups, |group| {
        let finding = group.first();
        let Fingerprint { block, hash, .. } = Fingerprint::of(project, finding, &finding.root);
        (finding.code, finding.severity, &finding.message, block, hash)
    })
}

/// The notes that say where else the first of some copies holds.
pub(super) fn notes(project: &Project, paths: &Paths, copies: &[&Group]) -> Vec<String> {
    let others = copies[1..].iter().map(|copy| paths.line(project, copy.first().at));
    copies[0].reach(project, paths).into_iter().chain(other_places(others.collect())).collect()
}
