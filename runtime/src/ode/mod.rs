//! Integration of differential equations with their first and second sensitivities.

mod budget;
mod frame;
mod layout;
mod method;
mod record;
mod solver;
mod step;
mod tableau;

pub use frame::{Equations, Frame};
pub(crate) use layout::Layout;
pub(crate) use record::{Record, Track};
pub(crate) use solver::{Control, Problem, Solver, Trouble};
