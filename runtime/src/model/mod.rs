//! A plan bound to data: blocks, threads and the chain rule.
//!
//! `binding` checks the data and does the work that depends on them alone. `term` chooses the rows
//! that each pass sweeps. `evaluator` runs the passes at a point, and `chain` turns their
//! derivatives in a few inputs into derivatives in the parameters.

mod basis;
mod binding;
mod chain;
mod collapse;
mod compiled;
mod coordinates;
mod derivation;
mod evaluator;
mod excerpt;
mod frame;
#[cfg(feature = "plot")]
mod grid;
mod handle;
mod objective;
mod products;
mod ranges;
mod rowwise;
mod screening;
mod sink;
mod slopes;
mod states;
mod strands;
mod sweep;
mod term;
mod variants;
mod walls;
mod work;

pub use compiled::{Checked, Compiled, Datum};
pub(crate) use coordinates::{Coordinate, State};
pub(crate) use evaluator::{Derivatives, Evaluator, Quantity, Settings};
pub(crate) use excerpt::{Excerpt, Slope};
pub use handle::Model;
pub(crate) use rowwise::Rowwise;
