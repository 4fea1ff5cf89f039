//! Writes the `moved` blocks that a forecast advises.

use hcl_deps_config::project::Project;
use hcl_deps_syntax::Anchor;

use super::edit::layout;
use super::{Draft, FileEdit, Refusal, changes, refuse};

/// Each move is its `from`, its `to` and a place in the block that it is to follow.
pub fn add_moved_blocks(
    project: &Project,
    moves: &[(String, String, Anchor)],
) -> Result<Vec<FileEdit>, Refusal> {
    let mut draft = Draft::new(project);
    for (from, to, after) in moves {
        // A quoted label may hold anything, and must not turn into code.
        let is_plain = |c: char| c.is_alphanumeric() || "_-.[]\"".contains(c);
        if !from.chars().chain(to.chars()).all(is_plain) {
            refuse!("{from} or {to} is no address that a moved block can hold");
        }
        let after = project.span(*after);
        let block = project.file(after.file).block_at(after.start).map_or(after, |block| block.at);
        draft.add_block_after(block, &layout::moved(from, to));
    }
    Ok(changes(project, &draft.checked()?.apply()?))
}
