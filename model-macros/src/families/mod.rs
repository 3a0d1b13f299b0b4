//! One definition for each distribution, and the combinators over them.
//!
//! A [`Family`] holds the formulas as a handbook gives them. A [`Distribution`] wraps them, so that
//! they hold everywhere. To add a family, write its file and give it a row in `table.rs`.

mod contribution;
mod domain;
mod family;

mod distribution;

mod combinators;
mod real;

mod table;

pub use contribution::*;
pub use distribution::Distribution;
pub use domain::{Requirement, Support};
pub use family::{Family, Structure};
pub use table::{Entry, lookup, names};
