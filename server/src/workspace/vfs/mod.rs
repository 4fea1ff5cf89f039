//! Files as the workspace reads and writes them: on disk, or as an editor has them.

pub(super) mod disk;
pub(super) mod files;
pub(super) mod metered;
pub(super) mod tracked;
pub(super) mod unsaved;
pub(super) mod write;
