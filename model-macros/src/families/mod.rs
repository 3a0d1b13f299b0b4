//! One definition for each distribution, and the combinators over them.

mod contribution;

pub use contribution::*;

/// A distribution with its arguments.
#[derive(Clone)]
pub struct Distribution;
