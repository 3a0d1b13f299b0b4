//! Wald, likelihood-ratio, score and F tests.

mod outcome;

mod null;

mod nested;
mod ratio;
mod score;
mod wald;

pub use nested::lr_test;
pub use outcome::{Boundary, Information, Test, TestKind};
