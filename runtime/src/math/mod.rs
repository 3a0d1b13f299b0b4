//! Lanes, and vector and special functions.

mod apply;
mod block;
mod lane;

pub use apply::{apply, apply_scalar};
pub use block::{Argument, BLOCK, Block};
pub use lane::{Lane, MAX_WIDTH, Vectorized, dispatch, dispatch_within};
