//! One definition for each distribution, and the combinators over them.
//!
//! A [`Family`] holds the formulas as a handbook gives them. A [`Distribution`] wraps them, so that
//! they hold everywhere. To add a family, write its file and give it a row in `table.rs`.

mod contribution;
mod domain;
mod edge;
mod family;
mod formulas;
mod sample;

mod distribution;

mod bounded;
mod combinators;
mod discrete;
mod positive;
mod real;

mod table;
mod walls;

pub use contribution::*;
pub use distribution::Distribution;
pub use domain::{Requirement, Support};
pub use edge::Edge;
pub use family::{Concavity, Family, Structure};
pub use sample::{Sample, Summary};
pub use table::{lookup, names};
