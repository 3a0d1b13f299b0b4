//! The log of a sum of exponentials, with its derivatives.

use smallvec::smallvec;
use wilks_plan::{Order, Partials};

use super::{Body, Results, at};
use crate::math::{BLOCK, MAX_WIDTH};

/// A sum that needs more terms than this gives NaN.
const MAX_TERMS: usize = 1 << 22;

/// With no more terms than this to go, a sum is finished however small they have become.
const FEW_TERMS: f64 = 4096.0;

/// The log of a share that changes neither a sum nor its derivatives.
const LN_NEGLIGIBLE: f64 = -45.0;

/// Which derivatives each term of a sum carries.
#[derive(Clone, Copy)]
pub(super) struct Terms {
    layout: Partials,
    order: Order,
}

impl Terms {
    pub fn new(variables: usize, order: Order) -> Self {
        Self { layout: Partials(if order == Order::Value { 0 } else { variables }), order }
    }

    /// The positions of the first derivatives.
    pub fn slopes(self) -> std::ops::Range<usize> {
        1..self.layout.count(Order::Gradient)
    }

    /// The log of an empty sum.
    pub fn none(self) -> Results {
        let mut results: Results = smallvec![0.0; self.layout.count(self.order)];
        results[0] = f64::NEG_INFINITY;
        results
    }

    /// ln Σ exp(gₖ), where `term(k, position)` is gₖ or one of its derivatives.
    pub fn add(self, count: usize, term: impl Fn(usize, usize) -> f64) -> Results {
        let mut weights = [0.0; BLOCK];
        let weights = &mut weights[..count];
        weights.iter_mut().enumerate().for_each(|(k, weight)| *weight = term(k, 0));
        let ln_scale = exponentiate(weights);
        self.weigh(ln_scale, weights, term)
    }

    /// The same, given `weights`, which are exp(gₖ − `ln_scale`). With E the weighted mean, the
    /// derivatives are E[gᵢ] and E[gᵢⱼ] + Cov(gᵢ, gⱼ). Terms of no weight are never read.
    pub fn weigh(
        self,
        ln_scale: f64,
        weights: &[f64],
        term: impl Fn(usize, usize) -> f64,
    ) -> Results {
        let (layout, mut results) = (self.layout, self.none());
        let total: f64 = weights.iter().sum();
        if total == 0.0 {
            return results;
        }
        let live = || weights.iter().enumerate().filter(|(_, weight)| **weight != 0.0);
        results[0] = ln_scale + total.ln();
        for first in (0..layout.0).map(|i| layout.first(i)) {
            results[first] = live().map(|(k, w)| w * term(k, first)).sum::<f64>() / total;
        }
        if self.order == Order::Hessian {
            for (i, j) in (0..layout.0).flat_map(|i| (0..=i).map(move |j| (i, j))) {
                let centred = |k, i| term(k, layout.first(i)) - results[layout.first(i)];
                let second = layout.second(i, j);
                let each = |(k, w)| w * term(k, second) + w * centred(k, i) * centred(k, j);
                results[second] = live().map(each).sum::<f64>() / total;
            }
        }
        results
    }

    /// ln(eᵃ + eᵇ).
    pub fn add_pair(self, a: &Results, b: &Results) -> Results {
        let mut weights = [a[0], b[0]];
        let ln_scale = exponentiate(&mut weights);
        self.weigh(ln_scale, &weights, |k, position| [a, b][k][position])
    }
}

/// Replaces logs by their exponentials as shares of the greatest, whose log it returns.
pub(super) fn exponentiate(logs: &mut [f64]) -> f64 {
    let greatest = logs.iter().fold(f64::MIN, |greatest, &log| greatest.max(log));
    logs.iter_mut().for_each(|log| *log = (*log - greatest).exp());
    greatest
}

/// ln Σ exp(body) over the integers from `lo` to `hi`. A long sum stops once its terms are falling
/// and a geometric series through the last two is negligible.
pub(super) fn ln_sum(body: Body, terms: Terms, lo: f64, hi: f64) -> Option<Results> {
    let (mut next, last, mut total) = (lo.ceil(), hi.floor(), terms.none());
    let (mut points, mut length, mut used) = ([0.0; BLOCK], 32, 0);
    if last.is_nan() {
        return None;
    }
    while next <= last {
        if used > MAX_TERMS || next + 1.0 == next {
            return None;
        }
        let count = (last - next + 1.0).min(length as f64) as usize;
        let points = &mut points[..count.next_multiple_of(MAX_WIDTH)];
        points[..count].iter_mut().enumerate().for_each(|(k, x)| *x = next + k as f64);
        points[count..].fill(f64::NAN);
        let mut ln_rest = f64::NAN;
        body(points, &mut |outputs| {
            let part = terms.add(count, |k, position| at(outputs[position], k));
            total = terms.add_pair(&total, &part);
            let [before, end] = [2, 1].map(|back| at(outputs[0], count.saturating_sub(back)));
            ln_rest = if end.is_finite() { end - (before - end).exp_m1().ln() } else { end };
        });
        (next, used, length) = (next + count as f64, used + count, BLOCK.min(2 * length));
        if total[0].is_nan() {
            return None;
        }
        if last - next > FEW_TERMS && ln_rest - total[0] < LN_NEGLIGIBLE {
            break;
        }
    }
    Some(total)
}
