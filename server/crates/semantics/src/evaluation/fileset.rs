//! Lists the files that a pattern of `fileset` matches.

use std::sync::Arc;

use globset::GlobBuilder;
use hcl_deps_config::project::LISTING;

/// Also ends a walk through a circle of symlinks.
const MAX_FOLDERS: usize = 512;

/// `None` if the walk is too long, or finds nothing: a build may fill the folder before the plan.
pub(super) fn matching(
    base: &str,
    pattern: &str,
    read: &mut dyn FnMut(&str) -> Option<Arc<str>>,
) -> Option<Vec<String>> {
    let pattern = pattern.trim_start_matches("./").trim_start_matches('/');
    let glob = GlobBuilder::new(pattern).literal_separator(true).empty_alternates(true).build();
    let matcher = glob.ok()?.compile_matcher();
    let plain = &pattern[..pattern.find(['*', '?', '[', '{', '\\']).unwrap_or(pattern.len())];
    let start = &plain[..plain.rfind('/').map_or(0, |slash| slash + 1)];
    // The engines tidy such a path in ways that the pattern does not show.
    (!start.split('/').any(|it| it == "." || it == "..")).then_some(())?;
    let depth = |path: &str| path.matches('/').count();
    let (mut folders, mut found) = (vec![start.to_owned()], Vec::new());
    for _ in 0..MAX_FOLDERS {
        let Some(folder) = folders.pop() else { return Some(found).filter(|it| !it.is_empty()) };
        for name in read(&format!("{base}/{folder}{LISTING}"))?.split_terminator('\n') {
            let path = format!("{folder}{name}");
            if !name.ends_with('/') {
                found.extend(matcher.is_match(&path).then_some(path));
            } else if pattern.contains("**") || depth(&path) <= depth(pattern) {
                folders.push(path);
            }
        }
    }
    None
}
