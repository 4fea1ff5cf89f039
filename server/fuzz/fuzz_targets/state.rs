//! The state reader, and the rules that use what it read.

#![no_main]

use std::sync::LazyLock;

use hcl_deps_config::project::{Project, Setup, StateInput};
use hcl_deps_config::state::{LazyState, State};
use hcl_deps_fuzz::{examine, project, with_setup};

const CONFIGURATION: &str =
    include_str!("../../tests/cases/ordering/create-first-missing-from-state/main.tf");
static PROJECT: LazyLock<Project> = LazyLock::new(|| project("main.tf", CONFIGURATION));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let reading = State::read(bytes);
    let state = Some(StateInput {
        name: "terraform.tfstate".to_owned(),
        is_requested: true,
        state: LazyState::new(|| reading),
        other_variable_files: Vec::new(),
    });
    examine(with_setup(PROJECT.clone(), Setup { state, ..Setup::default() }));
});
