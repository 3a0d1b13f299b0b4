//! Lanes, and vector and special functions.

mod apply;
mod block;
mod elementary;
mod evaluate;
mod gamma;
mod jet;
mod lane;
mod normal;
mod polynomial;
mod selection;
mod stable;
mod tail;
#[cfg(test)]
mod tests;

pub use apply::{apply, apply_scalar};
pub use block::{Argument, BLOCK, Block};
pub use elementary::ln;
pub use lane::{Lane, MAX_WIDTH, Vectorized, dispatch, dispatch_within};
