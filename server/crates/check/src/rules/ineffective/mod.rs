//! `ineffective-depends-on`: an order that cannot do what was meant.

pub(super) mod file_functions;
pub(super) mod pauses;
pub(super) mod plan_time_api;
pub(super) mod reads;
