//! Applies a [`Function`] to a block of rows, doing no work twice and none for rows that are skipped.

use super::block::{Argument, BLOCK, Block};
use super::evaluate::{OMITTED, Points, Rows, Single, evaluate, map};
use super::gamma::{RisingBase, ln_rising_ratio};
use super::lane::{Lane, MAX_WIDTH, Vectorized, compiled, dispatch};
use super::scratch::with_blocks;
use super::selection::Selection;
use super::tail::{LARGE_SHAPE, ln_gamma_tail_of_shape};

use wilks_plan::{Function, Order};

/// The most arguments that a function takes.
const MOST_ARGUMENTS: usize = 5;

/// Computes `function` and its derivatives up to `order` for the first `rows` rows, a multiple of
/// [`MAX_WIDTH`]. `results` is laid out as [`Function::partials`] says, and its other rows are left
/// with arbitrary values. The tail functions spend no time on a row with a NaN argument.
pub fn apply(
    function: Function,
    order: Order,
    arguments: &[Argument],
    results: &mut [Block],
    rows: usize,
) {
    dispatch(Call { function, order, arguments, results, rows });
}

/// Computes `function` and its derivatives up to `order` at one point.
pub fn apply_scalar(function: Function, order: Order, arguments: &[f64], results: &mut [f64]) {
    evaluate::<f64>(function, order, Single { arguments, results });
}

/// The arguments of [`apply`].
pub(super) struct Call<'a> {
    pub function: Function,
    pub order: Order,
    pub arguments: &'a [Argument<'a>],
    pub results: &'a mut [Block],
    pub rows: usize,
}

impl Vectorized for Call<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lane>(mut self, token: L::Token) {
        use Function::*;
        match self.function {
            LnStudentCdf | LnGammaTail | LnBetaTail | LnNegativeBinomialTail => {
                self.tail::<L>(token)
            }
            LnRisingRatio | LnFactorialExcess => self.of_counts::<L>(token),
            _ => self.plain::<L>(token),
        }
    }
}

impl Call<'_> {
    /// Computes every row.
    #[inline(never)]
    fn plain<L: Lane>(&mut self, token: L::Token) {
        let points =
            Rows::<L> { token, arguments: self.arguments, results: self.results, rows: self.rows };
        match (self.function, self.arguments) {
            (Function::LnRisingRatio, &[Argument::Uniform(a), _]) => {
                let a = L::splat(token, a);
                let base = compiled!(a, { RisingBase::new(a) });
                map!(points, |[_, n]| ln_rising_ratio(&base, n));
            }
            _ => evaluate(self.function, self.order, points),
        }
    }

    /// Where only the last argument varies, over a few small integers, computes a table and looks rows up in it.
    fn of_counts<L: Lane>(&mut self, token: L::Token) {
        const COUNTS: [f64; BLOCK / 2] = {
            let (mut counts, mut n) = ([0.0; BLOCK / 2], 0);
            while n < counts.len() {
                counts[n] = n as f64;
                n += 1;
            }
            counts
        };
        let (counts, arguments) = match *self.arguments {
            [Argument::Rows(counts)] => (counts, &[Argument::Rows(&COUNTS)][..]),
            [a @ Argument::Uniform(_), Argument::Rows(counts)] => {
                (counts, &[a, Argument::Rows(&COUNTS)][..])
            }
            _ => return self.plain::<L>(token),
        };
        let (mut entries, mut whole) = ([0; BLOCK], true);
        for (entry, &count) in entries.iter_mut().zip(&counts[..self.rows]) {
            *entry = (count + (1u64 << 52) as f64).to_bits() as u8;
            whole &= f64::from(*entry) == count;
        }
        let size =
            (usize::from(entries.into_iter().fold(0, u8::max)) + 1).next_multiple_of(MAX_WIDTH);
        if !whole || 2 * size > self.rows {
            return self.plain::<L>(token);
        }
        Call { arguments, results: self.results, rows: size, ..*self }.plain::<L>(token);
        for block in self.results.iter_mut() {
            let table = block.clone();
            for (result, &entry) in block.0.iter_mut().zip(&entries[..self.rows]) {
                *result = table.0[usize::from(entry)];
            }
        }
    }

    /// Computes the rows that have no NaN argument.
    fn tail<L: Lane>(&mut self, token: L::Token) {
        let present = Selection::present::<L>(token, self.arguments, self.rows);
        if present.count == self.rows {
            return self.dense_tail::<L>(token);
        }
        self.results.iter_mut().for_each(|block| block.0[..self.rows].fill(f64::NAN));
        self.packed::<L>(token, &present, |call, token| call.dense_tail::<L>(token));
    }

    /// Takes the series of a shared gamma shape where it serves, and the general method elsewhere.
    fn dense_tail<L: Lane>(&mut self, token: L::Token) {
        let (Function::LnGammaTail, &[Argument::Uniform(shape), rate, upper, ref scale @ ..]) =
            (self.function, self.arguments)
        else {
            return self.plain::<L>(token);
        };
        let scale = *scale.first().unwrap_or(&Argument::Uniform(OMITTED));
        if shape > LARGE_SHAPE || shape.is_nan() || shape <= 0.0 {
            self.plain::<L>(token);
        } else if !ln_gamma_tail_of_shape::<L>(
            token,
            shape,
            [rate, upper, scale],
            self.results,
            self.rows,
        ) {
            let left = Selection::missing::<L>(token, &self.results[0], self.rows);
            self.packed::<L>(token, &left, |call, token| call.plain::<L>(token));
        }
    }

    /// Packs the selected rows together, runs `compute` on them, and puts their results back.
    #[inline(never)]
    fn packed<L: Lane>(
        &mut self,
        token: L::Token,
        selection: &Selection,
        compute: fn(&mut Call, L::Token),
    ) {
        if selection.count == 0 {
            return;
        }
        with_blocks(self.results.len() + self.arguments.len(), |buffers| {
            let (found, columns) = buffers.split_at_mut(self.results.len());
            let arguments = &mut [Argument::Uniform(0.0); MOST_ARGUMENTS][..self.arguments.len()];
            arguments.copy_from_slice(self.arguments);
            for (argument, column) in arguments.iter_mut().zip(columns) {
                if let Argument::Rows(values) = *argument {
                    selection.pack::<L>(token, values, column);
                    *argument = Argument::Rows(&column.0);
                }
            }
            let rows = selection.count.next_multiple_of(MAX_WIDTH);
            compute(&mut Call { arguments, results: found, rows, ..*self }, token);
            for (found, block) in found.iter().zip(self.results.iter_mut()) {
                selection.unpack::<L>(token, found, block);
            }
        });
    }
}
