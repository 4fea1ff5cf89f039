//! Tells a repeated finding once: over the roots and calls of one line, and over copies of a line.

use hcl_deps_check::{Finding, grouped};
use hcl_deps_config::project::Project;
use hcl_deps_semantics::wording::{counted, listed};

use crate::cli::gathering::gathered;
use crate::cli::paths::Paths;
use crate::workspace::{Fingerprint, reach};

/// The findings of one rule at one place, worst first.
pub(super) struct Group<'a>(Vec<&'a Finding>);

pub(super) fn by_place<'a>(project: &Project, findings: &'a [Finding]) -> Vec<Group<'a>> {
    grouped(project, findings).into_iter().map(Group).collect()
}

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

/// The note that stands for the copies that are not shown.
pub(super) fn other_places(project: &Project, paths: &Paths, copies: &[&Group]) -> Option<String> {
    let places = listed(copies.iter().map(|copy| paths.line(project, copy.first().at)), "and");
    (!copies.is_empty())
        .then(|| format!("the same in {}: {places}", counted(copies.len(), "other place")))
}
