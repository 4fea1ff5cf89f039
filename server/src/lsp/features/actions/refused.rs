//! Why an action that was listed has no edit.

use hcl_deps_fix::Refusal;

#[derive(Debug, thiserror::Error)]
pub enum Refused {
    #[error("the text has changed; ask for the action again")]
    Outdated,
    #[error("other files have changed, and it is no longer on offer; ask for the actions again")]
    Withdrawn,
    #[error(transparent)]
    Unsound(#[from] Refusal),
}
