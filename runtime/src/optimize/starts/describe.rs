//! Weighted moments and quantiles of a sample.

use wilks_plan::StartStep;

use crate::math::{Columns, Lane, Vectorized};

/// A quantile's level may be out by this much, or by less where there are many rows.
const LEVEL_ERROR: f64 = 0.035;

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
        let (total, least, greatest) = (total.sum(), ends[0].least(), -(-ends[1]).least());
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
            *slot = quantile::<L>(token, weights, values, level[0] * total, slack, greatest);
        }
        useful
    }
}

/// A value with `wanted` of the weight at or below it, give or take `slack`, or else the least that
/// has more. This is quickselect, with a pass that only counts in place of each partition.
#[inline(always)]
fn quantile<L: Lane>(
    token: L::Token,
    weights: &[f64],
    values: &[f64],
    wanted: f64,
    slack: f64,
    greatest: f64,
) -> f64 {
    let zero = L::splat(token, 0.0);
    let (mut low, mut high) = (f64::NEG_INFINITY, greatest);
    let (lanes, mut place) = (values.len() / L::WIDTH, 0);
    // Lanes are visited far apart, so that sorted rows give good pivots too.
    let leap = (1..).map(|more| lanes * 3 / 8 + more).find(|&leap| is_coprime(leap, lanes));
    for _ in 0..lanes {
        place += leap.unwrap_or(1);
        place -= if place >= lanes { lanes } else { 0 };
        let candidates = L::load(token, &values[place * L::WIDTH..]);
        loop {
            let is_inside = candidates.above(low) & candidates.below(high);
            if !L::any(is_inside) {
                break;
            }
            let pivot = candidates.compress(is_inside).first();
            let mut below = [zero; 2];
            for (weights, values) in
                weights.chunks_exact(L::WIDTH).zip(values.chunks_exact(L::WIDTH))
            {
                let weight =
                    L::load(token, weights).replace(L::load(token, values).above(pivot), 0.0);
                below = [below[1], below[0] + weight];
            }
            let excess = (below[0] + below[1]).sum() - wanted;
            if excess.abs() < slack {
                return pivot;
            }
            (low, high) = if excess < 0.0 { (pivot, high) } else { (low, pivot) };
        }
    }
    high
}

fn is_coprime(mut a: usize, mut b: usize) -> bool {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a == 1
}
