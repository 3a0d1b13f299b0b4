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
