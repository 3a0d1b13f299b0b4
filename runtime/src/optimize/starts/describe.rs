//! Weighted moments and quantiles of a sample.

use wilks_plan::StartStep;

use crate::math::{Columns, Lane, Vectorized};

/// A quantile's level may be out by this much, or by less where there are many rows.
const LEVEL_ERROR: f64 = 0.035;

/// Near its middle, a bell's quantile moves by about this many deviations from level 0 to level 1.
const SPAN: f64 = 2.6;
const GUESSES: usize = 3;

/// Fills `slots` as `StartStep::Describe` says, from its program's `outputs` on the rows that have
/// a weight and a finite value. Gives how many those are. It overwrites the other rows.
pub(super) struct Describe<'a> {
    pub outputs: &'a mut Columns,
    pub slots: &'a mut [f64],
}

impl Vectorized for Describe<'_> {
    type Output = usize;

    #[inline(always)]
    fn run<L: Lane>(self, token: L::Token) -> usize {
        let mut outputs = self.outputs.each_mut();
        let (Some(weights), Some(values)) = (outputs.next(), outputs.next()) else { return 0 };
        let first =
            weights.iter().zip(&*values).find(|&(&weight, x)| weight > 0.0 && x.is_finite());
        let first = first.map_or(f64::NAN, |(_, &value)| value);

        let (zero, origin) = (L::splat(token, 0.0), L::splat(token, first));
        let (mut useful, mut total, mut sum, mut ends) = (0, zero, zero, [origin; 2]);
        for (weights, values) in
            weights.chunks_exact_mut(L::WIDTH).zip(values.chunks_exact_mut(L::WIDTH))
        {
            let (weight, x) = (L::load(token, weights), L::load(token, values));
            let counts = weight.above(0.0) & x.abs().below(f64::INFINITY);
            let (weight, x) = (L::select(counts, weight, zero), L::select(counts, x, origin));
            weight.store(weights);
            x.store(values);
            useful += L::count(counts);
            (total, sum) = (total + weight, weight.mul_add(x - origin, sum));
            ends = [x.min(ends[0]), x.max(ends[1])];
        }
        let (total, least, greatest) = (total.sum(), ends[0].least(), ends[1].greatest());
        let mean = first + sum.sum() / total;

        // In units of the range, so that the squares neither overflow nor vanish.
        let (unit, mut squares) = ((greatest - least).recip(), zero);
        for (weights, values) in weights.chunks_exact(L::WIDTH).zip(values.chunks_exact(L::WIDTH)) {
            let deviation = (L::load(token, values) - mean) * unit;
            squares = (L::load(token, weights) * deviation).mul_add(deviation, squares);
        }
        let sds = [(squares.sum() / total).sqrt() / unit, 0.1 * mean.abs()];
        let sd = sds.into_iter().find(|&sd| sd > 0.0).unwrap_or(1.0);
        let (statistics, quantiles) = self.slots.split_at_mut(StartStep::STATISTICS);
        statistics.copy_from_slice(&[total, mean, sd, least, greatest]);

        let slack = total * LEVEL_ERROR.min(7.0 / useful as f64);
        for (level, slot) in outputs.zip(quantiles) {
            let bracket = [(f64::NEG_INFINITY, 0.0), (greatest, total)];
            let search = Search { weights, values, wanted: level[0] * total, slack, bracket };
            *slot = search.run::<L>(token, mean + SPAN * sd * (level[0] - 0.5), SPAN * sd / total);
        }
        useful
    }
}

/// The search for a value with `wanted` of the weight at or below it, give or take `slack`, or else
/// for the least that has more.
struct Search<'a> {
    weights: &'a [f64],
    values: &'a [f64],
    wanted: f64,
    slack: f64,
    /// A value on each side, with the weight at or below it.
    bracket: [(f64, f64); 2],
}

impl Search<'_> {
    /// Tries a guess and a few corrections, at about `rate` for each unit of weight, which settle most
    /// samples. Then it is quickselect, with a pass that only counts in place of each partition.
    #[inline(always)]
    fn run<L: Lane>(mut self, token: L::Token, mut guess: f64, rate: f64) -> f64 {
        for _ in 0..GUESSES {
            if !(self.bracket[0].0 < guess && guess < self.bracket[1].0) {
                break;
            }
            let Some(excess) = self.narrow::<L>(token, guess) else { return guess };
            let [(low, below), (high, above)] = self.bracket;
            guess -= excess * rate.min((high - low) / (above - below));
        }
        let (lanes, mut place) = (self.values.len() / L::WIDTH, 0);
        // Lanes are visited far apart, so that sorted rows give good pivots too.
        let leap = (lanes * 3 / 8 + 1..).find(|&leap| is_coprime(leap, lanes)).unwrap_or(1);
        for _ in 0..lanes {
            place = if place + leap < lanes { place + leap } else { place + leap - lanes };
            let candidates = L::load(token, &self.values[place * L::WIDTH..]);
            loop {
                let inside =
                    candidates.above(self.bracket[0].0) & candidates.below(self.bracket[1].0);
                if !L::any(inside) {
                    break;
                }
                let pivot = candidates.compress(inside).first();
                if self.narrow::<L>(token, pivot).is_none() {
                    return pivot;
                }
            }
        }
        self.bracket[1].0
    }

    /// Makes `pivot` an end of the bracket, and gives its excess of weight. `None` if it will do.
    #[inline(always)]
    fn narrow<L: Lane>(&mut self, token: L::Token, pivot: f64) -> Option<f64> {
        let mut parts = [L::splat(token, 0.0); 2];
        for (weights, values) in
            self.weights.chunks_exact(L::WIDTH).zip(self.values.chunks_exact(L::WIDTH))
        {
            let weight = L::load(token, weights).replace(L::load(token, values).above(pivot), 0.0);
            parts = [parts[1], parts[0] + weight];
        }
        let weight = (parts[0] + parts[1]).sum();
        self.bracket[usize::from(weight >= self.wanted)] = (pivot, weight);
        let is_near = weight > 0.0 && (weight - self.wanted).abs() < self.slack;
        (!is_near).then_some(weight - self.wanted)
    }
}

fn is_coprime(mut a: usize, mut b: usize) -> bool {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a == 1
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::dispatch_within;

    /// Expected values come from counting the rows.
    #[test]
    fn quantiles_are_near_their_levels() {
        let shapes: [fn(f64) -> f64; 4] =
            [|u| u, |u| (3.1 * (u - 0.5)).tan(), |u| (200.0 * u).exp(), |u| (4.0 * u).floor()];
        let levels = [0.02, 0.25, 0.5, 0.97];
        for (shape, rows) in
            shapes.into_iter().flat_map(|shape| [1, 9, 203, 1000].map(|n| (shape, n)))
        {
            let values: Vec<f64> = (0..rows).map(|row| shape(row as f64 / rows as f64)).collect();
            let share = |test: &dyn Fn(&&f64) -> bool| {
                values.iter().filter(test).count() as f64 / rows as f64
            };
            for width in [1, 4, 8] {
                let (mut outputs, mut slots) = (Columns::default(), [0.0; 9]);
                outputs.reshape(6, rows);
                for (at, column) in outputs.each_mut().enumerate() {
                    match at {
                        0 => column[..rows].fill(2.0),
                        1 => column[..rows].copy_from_slice(&values),
                        _ => column[0] = levels[at - 2],
                    }
                }
                assert_eq!(
                    dispatch_within(width, Describe { outputs: &mut outputs, slots: &mut slots }),
                    rows
                );
                for (level, &found) in levels.iter().zip(&slots[StartStep::STATISTICS..]) {
                    assert!(share(&|&&x| x < found) < level + LEVEL_ERROR);
                    assert!(share(&|&&x| x <= found) > level - LEVEL_ERROR && found >= values[0]);
                }
            }
        }
    }
}
