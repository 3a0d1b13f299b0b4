//! Hash-consed expressions, their simplification, and the rules for their derivatives.
//!
//! A [`Node`] is a handle into the current thread's graph, so formulas are written with ordinary
//! operators. Equal expressions are the same node, and a node is younger than its arguments.

mod arithmetic;
mod derivative;
mod elementary;
mod leaves;
mod node;
mod predictor;
mod routine;
mod rows;
mod special;
mod walk;

pub use derivative::{Differentiator, Products};
pub use node::{Kink, Node, Op, reset, size};

pub use rows::Rows;
pub use special::Divergence;
pub use walk::{operands_first, reachable, rewrite};
