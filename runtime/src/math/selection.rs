//! Some of a block's rows, which can be packed together so that the others cost no work.

use super::block::{Argument, BLOCK, Block};
use super::lane::{Lane, MAX_WIDTH, compiled};

/// A choice among the first rows of a block.
pub struct Selection {
    /// 1 in each chosen row, and 0 in the others.
    flags: Block,
    rows: usize,
    /// How many are chosen.
    pub count: usize,
}

impl Selection {
    /// The rows in which no argument is NaN.
    pub fn present<L: Lane>(token: L::Token, arguments: &[Argument], rows: usize) -> Self {
        Self::new::<L>(token, arguments, rows, 1.0)
    }

    /// The rows in which `values` is NaN.
    pub fn missing<L: Lane>(token: L::Token, values: &Block, rows: usize) -> Self {
        Self::new::<L>(token, &[Argument::Rows(&values.0)], rows, 0.0)
    }

    #[inline(never)]
    fn new<L: Lane>(token: L::Token, arguments: &[Argument], rows: usize, if_present: f64) -> Self {
        let mut selection = Self { flags: Block([0.0; BLOCK]), rows, count: 0 };
        let usual = L::splat(token, if_present);
        compiled!(usual, {
            for row in (0..rows).step_by(L::WIDTH) {
                let mut flags = usual;
                for argument in arguments {
                    let x = argument.load::<L>(token, row);
                    flags = flags.replace(!x.equal(x), 1.0 - if_present);
                }
                flags.store(&mut selection.flags.0[row..]);
                selection.count += L::count(flags.is(1.0));
            }
        });
        selection
    }

    /// Moves the chosen rows of `values` to the front of `packed`, and fills the last lane with copies of the first row.
    #[inline(never)]
    pub fn pack<L: Lane>(&self, token: L::Token, values: &[f64], packed: &mut Block) {
        L::enter(
            token,
            #[inline(always)]
            || {
                let mut end = 0;
                for row in (0..self.rows).step_by(L::WIDTH) {
                    let chosen = L::load(token, &self.flags.0[row..]).is(1.0);
                    L::load(token, &values[row..]).compress(chosen).store(&mut packed.0[end..]);
                    end += L::count(chosen);
                }
            },
        );
        let first = packed.0[0];
        packed.0[self.count..self.count.next_multiple_of(MAX_WIDTH)].fill(first);
    }

    /// Moves the front of `packed` to the chosen rows of `values`.
    #[inline(never)]
    pub fn unpack<L: Lane>(&self, token: L::Token, packed: &Block, values: &mut Block) {
        L::enter(
            token,
            #[inline(always)]
            || {
                let mut start = 0;
                for row in (0..self.rows).step_by(L::WIDTH) {
                    let chosen = L::load(token, &self.flags.0[row..]).is(1.0);
                    let others = L::load(token, &values.0[row..]);
                    L::load(token, &packed.0[start..])
                        .expand(chosen, others)
                        .store(&mut values.0[row..]);
                    start += L::count(chosen);
                }
            },
        );
    }
}
