//! Runs the compiler's programs on scalars and on blocks of rows.

mod arithmetic;
mod block;
mod logarithms;
mod routine;
mod scalar;

pub use block::{KernelBlock, RowKernel};
pub(crate) use block::{Machine, ONES, run_body};
pub(crate) use scalar::{Slots, run_scalar};
