//! Blocks of working memory that each thread keeps, so that an evaluation allocates none.

use std::cell::RefCell;

use super::block::{BLOCK, Block};

/// A larger set (2 MB) is given back to the allocator.
const MOST_KEPT: usize = 1024;

thread_local! {
    /// A stack, since sweeps nest: in routines, and when rayon runs a stolen task during a wait.
    static SPARE: RefCell<Vec<Vec<Block>>> = const { RefCell::new(Vec::new()) };
}

/// Lends `count` blocks, which hold whatever was last in them.
pub fn with_blocks<T>(count: usize, work: impl FnOnce(&mut [Block]) -> T) -> T {
    let mut blocks = SPARE.with_borrow_mut(Vec::pop).unwrap_or_default();
    if blocks.len() < count {
        blocks.resize(count, Block([0.0; BLOCK]));
    }
    let result = work(&mut blocks[..count]);
    if blocks.len() <= MOST_KEPT {
        SPARE.with_borrow_mut(|spare| spare.push(blocks));
    }
    result
}
