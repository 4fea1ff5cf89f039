//! The one implementation of HCL's meaning: values, types, operators and functions.
//!
//! It evaluates as a plan does, without state, providers or every input. So a [`Value`] may be
//! only partly there:
//!
//! ```hcl
//! upper("a")                        # known
//! { name = "a", id = aws_vpc.a.id } # partly known: `id` is unknown until the VPC exists
//! var.on ? 1 : 0                    # 1 or 0, while nothing gives var.on a value
//! provider::acme::parse("a")        # not known to us, and so never the ground for a claim
//! ```
//!
//! The crate knows no modules and no graph. [`Names`] says what a reference stands for.

// Values and causes compare by their hash, so the two cannot disagree.
#![allow(clippy::derived_hash_with_manual_eq)]

mod access;
mod cause;
mod convert;
mod evaluator;
mod functions;
mod operators;
mod provenance;
mod sorted_set;
mod types;
mod value;

pub use cause::{Event, Impure, NodeKey, Origin, UnknownCause};
pub use evaluator::{Evaluator, Names, constant, held_value, is_file_function};
pub use functions::{call, is_pure};
pub use provenance::Listed;
pub use types::Type;
pub use value::{
    BlockType, Collection, Difference, Form, Instance, KeysInSight, LostAttribute, ObjectSymbols,
    PendingChange, Primitive, Shape, Value,
};

/// The syntax tree without spans.
pub type Expr = hcl_deps_syntax::Expr<hcl_deps_syntax::Anchor>;
pub type Step = hcl_deps_syntax::Step<hcl_deps_syntax::Anchor>;
