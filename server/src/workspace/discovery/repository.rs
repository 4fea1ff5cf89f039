//! How far the repository around a workspace reaches.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::survey::Survey;

/// The folders to walk for the whole repository, outermost first. `given` are among them, since one
/// of those may lie in a hidden or ignored folder, which a walk from above would pass over.
pub(crate) fn tops(
    survey: &mut Survey,
    given: &[PathBuf],
    current: Option<&Path>,
) -> BTreeSet<PathBuf> {
    // Containers often start in `/`, and the whole disk is nobody's repository.
    let current = current.filter(|current| current.parent().is_some());
    let mut tops = BTreeSet::from_iter(given.iter().cloned());
    for folder in given {
        let context = &survey.folder(folder).context;
        if let Some(work_tree) = &context.repository {
            tops.insert(work_tree.to_path_buf());
        } else {
            tops.extend(context.config.folder.clone());
            tops.extend(current.filter(|current| folder.starts_with(current)).map(Path::to_owned));
        }
    }
    tops
}
