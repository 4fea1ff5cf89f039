//! What editors and `explain` show of an analysis. A view is made on request, as plain data.

pub mod across_roots;
pub mod explain;
pub mod hints;
pub mod hover;
pub mod lenses;
pub mod neighbourhood;
