//! Input past these limits gets a [`ProblemKind::Limit`](crate::ProblemKind::Limit) problem.

/// A syntax tree takes about 60 times its source.
pub const FILE_BYTES: usize = 8 * 1024 * 1024;

/// Open blocks, brackets, strings, interpolations and directives at any one point. The grammar
/// loses track of strings at 127 levels.
pub const NESTING: usize = 100;

/// A taller tree of operators is not refused: it becomes a flat list of its operands.
pub const OPERATOR_DEPTH: usize = 64;

/// Each syntax error can cost a scan to the end of the file.
pub const SYNTAX_ERRORS: usize = 100;

/// Recovery reads a damaged block again at each level of nesting. It may read the file this many
/// times over, and [`REREAD_BYTES`] besides. Text without an error costs nothing.
pub const REREADS: usize = 4;
pub const REREAD_BYTES: usize = 1024 * 1024;
