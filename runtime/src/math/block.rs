//! Blocks of rows: the unit in which functions are applied.

use super::lane::Lane;

/// The number of rows in a full block.
pub const BLOCK: usize = 256;

/// One value for each row of a block, aligned for any lane.
#[repr(align(64))]
#[derive(Clone)]
pub struct Block(pub [f64; BLOCK]);

/// An argument of a function over a block.
#[derive(Clone, Copy, Debug)]
pub enum Argument<'a> {
    /// The same value in every row.
    Uniform(f64),
    /// A value for each row.
    Rows(&'a [f64]),
}

impl Argument<'_> {
    /// The lane that starts at `row`.
    #[inline(always)]
    pub(super) fn load<L: Lane>(self, token: L::Token, row: usize) -> L {
        match self {
            Argument::Uniform(value) => L::splat(token, value),
            Argument::Rows(values) => L::load(token, &values[row..row + L::WIDTH]),
        }
    }
}

/// Asks for the cache line two blocks on from this row. With 20 columns, that takes 40% off a pass
/// over main memory.
#[inline(always)]
#[allow(unsafe_code)]
pub fn prefetch(column: &[f64], row: usize) {
    let ahead = column.as_ptr().wrapping_add(row + 2 * BLOCK);
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        // SAFETY: every x86-64 processor has SSE, and a prefetch of any address is only a hint.
        unsafe { _mm_prefetch::<_MM_HINT_T1>(ahead.cast()) }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = ahead;
}
