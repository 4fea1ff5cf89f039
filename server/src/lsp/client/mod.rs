//! What the client can do and wants, how it names files, and how we speak to it unasked.

pub(super) mod capabilities;
pub(super) mod encoding;
pub(super) mod from_proto;
pub(super) mod held;
pub(super) mod messages;
pub(super) mod names;
pub(super) mod places;
pub(super) mod preferences;
pub(super) mod progress;
pub(super) mod refresh;
