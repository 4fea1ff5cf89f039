//! The names that clients know our commands and our kind of action by. They must not change.

use tower_lsp::lsp_types::CodeActionKind;

/// `[code]`
pub const EXPLAIN_RULE: &str = "hcl-deps.explainRule";
/// `[uri, position]` of a lens.
pub const SHOW_EXPLANATION: &str = "hcl-deps.tellStory";
/// `[data]` of a code action that was just chosen.
pub const REPORT_ACTION: &str = "hcl-deps.reportAction";
/// `[text]` that says why no fix is on offer, or none is proven.
pub const SHOW_REASON: &str = "hcl-deps.showReason";
/// No arguments.
pub const GET_MODULES: &str = "hcl-deps.getModules";
pub const COMMANDS: [&str; 5] =
    [GET_MODULES, EXPLAIN_RULE, SHOW_EXPLANATION, REPORT_ACTION, SHOW_REASON];
/// The client's own, with the arguments of `SHOW_EXPLANATION`.
pub const SHOW_GRAPH: &str = "hcl-deps.showGraph";

pub const FIX_ALL: CodeActionKind = CodeActionKind::new("source.fixAll.hcl-deps");
