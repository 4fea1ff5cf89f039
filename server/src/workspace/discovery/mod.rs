//! Finds the modules of a repository, and what the files beside them say about how they are run.

pub(super) mod coverage;
pub(super) mod downloads;
pub(super) mod engine;
pub(super) mod environments;
pub(super) mod folder;
pub(super) mod pins;
pub(super) mod pipelines;
pub(super) mod provider_tables;
pub(super) mod releases;
pub(super) mod standing;
pub(super) mod survey;
pub(super) mod tracked;
pub(super) mod walk;
