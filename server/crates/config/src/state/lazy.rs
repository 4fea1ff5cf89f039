//! A root's state as the workspace hands it over: found, but not read until a rule needs it.

use std::fmt;
use std::sync::{Arc, LazyLock};

use super::{State, StateError};

type Reading = Result<State, StateError>;

/// Clones share one reading, and only clones are equal.
#[derive(Clone)]
pub struct LazyState(Arc<LazyLock<Reading, Box<dyn FnOnce() -> Reading + Send>>>);

impl LazyState {
    pub fn new(read: impl FnOnce() -> Reading + Send + 'static) -> Self {
        Self(Arc::new(LazyLock::new(Box::new(read))))
    }

    pub fn get(&self) -> Result<&State, &StateError> {
        (**self.0).as_ref()
    }
}

impl PartialEq for LazyState {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for LazyState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("LazyState")
    }
}
