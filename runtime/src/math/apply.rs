//! Applies a [`Function`] to a block of rows, doing no work twice and none for rows that are skipped.

use super::block::{Argument, BLOCK, Block};
use super::evaluate::{Points, Rows, Single, evaluate, map};
use super::gamma::{RisingBase, ln_rising_ratio};
use super::lane::{Lane, MAX_WIDTH, Vectorized, compiled, dispatch};
use super::tail::GammaSeries;
use smallvec::SmallVec;
use wilks_plan::{Function, Order};

/// The most arguments that a function takes, and the most results that it gives.
const MOST_ARGUMENTS: usize = 5;
const MOST_RESULTS: usize = 10;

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
        let mut wanted = [true; BLOCK];
        for argument in self.arguments {
            if let Argument::Rows(values) = argument {
                wanted
                    .iter_mut()
                    .zip(&values[..self.rows])
                    .for_each(|(wanted, x)| *wanted &= !x.is_nan());
            }
        }
        if wanted == [true; BLOCK] {
            return self.dense_tail::<L>(token);
        }
        self.results.iter_mut().for_each(|block| block.0[..self.rows].fill(f64::NAN));
        self.packed(&wanted, &|call| call.dense_tail::<L>(token));
    }

    /// Takes the series of a shared gamma shape where it serves, and the general method elsewhere.
    fn dense_tail<L: Lane>(&mut self, token: L::Token) {
        if let (Function::LnGammaTail, &[Argument::Uniform(shape), Argument::Rows(x), upper]) =
            (self.function, self.arguments)
            && let Some(series) = GammaSeries::new(shape, &x[..self.rows])
        {
            if !series.fill::<L>(token, &x[..self.rows], upper, self.results) {
                let left = std::array::from_fn(|row| self.results[0].0[row].is_nan());
                self.packed(&left, &|call| call.plain::<L>(token));
            }
        } else {
            self.plain::<L>(token);
        }
    }

    /// Packs the `wanted` rows together, runs `compute` on them, and puts their results back.
    fn packed(&mut self, wanted: &[bool; BLOCK], compute: &dyn Fn(&mut Call)) {
        let (mut chosen, mut count) = ([0u8; BLOCK], 0);
        for (row, &wanted) in wanted[..self.rows].iter().enumerate() {
            chosen[count % BLOCK] = row as u8;
            count += usize::from(wanted);
        }
        if count == 0 {
            return;
        }
        let (rows, filler) = (count.next_multiple_of(MAX_WIDTH), chosen[0]);
        chosen[count..rows].fill(filler);
        let blank = || Block([0.0; BLOCK]);
        let mut columns: SmallVec<[Block; MOST_ARGUMENTS]> = SmallVec::new();
        columns.resize_with(self.arguments.len(), blank);
        let mut arguments = [Argument::Uniform(0.0); MOST_ARGUMENTS];
        for ((packed, column), &argument) in
            arguments.iter_mut().zip(&mut columns).zip(self.arguments)
        {
            *packed = argument;
            if let Argument::Rows(values) = argument {
                column
                    .0
                    .iter_mut()
                    .zip(&chosen[..rows])
                    .for_each(|(x, &row)| *x = values[usize::from(row)]);
                *packed = Argument::Rows(&column.0);
            }
        }
        let mut found: SmallVec<[Block; MOST_RESULTS]> = SmallVec::new();
        found.resize_with(self.results.len(), blank);
        compute(&mut Call {
            arguments: &arguments[..self.arguments.len()],
            results: &mut found,
            rows,
            ..*self
        });
        for (block, found) in self.results.iter_mut().zip(&found) {
            chosen[..count]
                .iter()
                .zip(&found.0)
                .for_each(|(&row, &value)| block.0[usize::from(row)] = value);
        }
    }
}
