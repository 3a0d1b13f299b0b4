//! Lanes, and vector and special functions.

mod apply;
mod block;
mod columns;
mod elementary;
mod evaluate;
mod gamma;
mod jet;
mod lane;
mod memory;
mod normal;
mod polynomial;
mod scratch;
mod selection;
mod stable;
mod tail;
#[cfg(test)]
mod tests;

pub use apply::{apply, apply_scalar};
pub use block::{Argument, BLOCK, Block, prefetch};
pub use columns::{Columns, dot_of_lanes};
pub use elementary::{ln, ln_1p, split_ln};
pub use lane::{Lane, MAX_WIDTH, Vectorized, dispatch, dispatch_within};
pub use memory::zeros;
pub use scratch::with_blocks;
