//! The requests and commands. Each reads one snapshot.

pub(super) mod actions;
pub(super) mod commands;
mod downloads;
pub(super) mod graph_view;
pub(super) mod hierarchy;
pub(super) mod rename;
pub(super) mod requests;
