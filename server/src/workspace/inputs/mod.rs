//! What a root takes from outside its configuration: variable values, state and other files.

pub(super) mod data_files;
pub(super) mod setup;
pub(super) mod state;
pub(super) mod test_files;
pub(super) mod variable_files;
pub(super) mod variables;
