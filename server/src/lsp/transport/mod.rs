//! What stands between tower-lsp and the streams of the client.

pub(super) mod guard;
pub(super) mod lifetime;
pub(super) mod surrogates;
