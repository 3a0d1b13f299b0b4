//! The syntax tree as a graph: names, shapes and every compile error.

mod lowered;

pub use lowered::*;
