//! The incomplete gamma function over a block of rows that share their shape.
//!
//! P = xᵃ e⁻ˣ S / Γ(a + 1), where S = Σ xⁿ / ((a + 1) .. (a + n)) (DLMF 8.7.1). With one shape, S and
//! its derivatives in a are polynomials in x, whose coefficients are found once.

use super::methods::LARGE_SHAPE;
use crate::math::block::{Argument, BLOCK, Block};
use crate::math::elementary::{exp, ln};
use crate::math::gamma::ln_gamma;
use crate::math::lane::{Lane, MAX_WIDTH, compiled};

/// More terms than the largest shape needs at its reach.
const CAPACITY: usize = 144;
/// How many lanes go through Horner's rule together, to hide its latency.
const IN_FLIGHT: usize = 8;

/// The series for one shape.
pub struct GammaSeries {
    shape: f64,
    /// The largest x for which there are enough terms.
    reach: f64,
    /// The coefficients of S and of its two derivatives.
    coefficients: [[f64; CAPACITY]; 3],
    terms: usize,
}

impl GammaSeries {
    /// The series that covers most of `points`, unless the shape is too large, or invalid.
    pub fn new(shape: f64, points: &[f64]) -> Option<Self> {
        if !(shape > 0.0 && shape <= LARGE_SHAPE) {
            return None;
        }
        // Beyond this, Q is below about 2e-4, and 1 − P would have too few digits.
        let limit = shape + 4.0 + 3.6 * shape.sqrt();
        let mut largest = [0.0; MAX_WIDTH];
        for chunk in points.as_chunks::<MAX_WIDTH>().0 {
            for (largest, &x) in largest.iter_mut().zip(chunk) {
                *largest = Lane::max(x, *largest);
            }
        }
        let reach = largest.into_iter().fold(0.0, f64::max).min(limit);
        let mut series = Self { shape, reach, coefficients: [[0.0; CAPACITY]; 3], terms: 0 };
        let (mut coefficient, mut harmonic, mut squares) = (1.0, 0.0, 0.0);
        let (mut term, mut total) = (1.0, 0.0);
        for n in 0..CAPACITY {
            series.coefficients[0][n] = coefficient;
            series.coefficients[1][n] = -coefficient * harmonic;
            series.coefficients[2][n] = coefficient * (harmonic * harmonic + squares);
            series.terms = n + 1;
            let inverse = 1.0 / (shape + (n + 1) as f64);
            (coefficient, harmonic, squares) =
                (coefficient * inverse, harmonic + inverse, squares + inverse * inverse);
            (total, term) = (total + term, term * (reach * inverse));
            if term < 1e-16 * total {
                break;
            }
        }
        Some(series)
    }

    /// Fills `results` as `ln_gamma_tail` would, but leaves a value of NaN in the rows where the
    /// series is not good to about 1e-11. Returns whether it filled every row.
    #[inline(never)]
    pub fn fill<L: Lane>(
        &self,
        token: L::Token,
        points: &[f64],
        upper: Argument,
        results: &mut [Block],
    ) -> bool {
        let a = L::splat(token, self.shape);
        let [log_gamma, digamma, trigamma] = ln_gamma(self.shape + 1.0);
        let mut bounded = Block([0.0; BLOCK]);
        compiled!(a, {
            for row in (0..points.len()).step_by(L::WIDTH) {
                let x = L::load(token, &points[row..]);
                x.max(x.constant(0.0)).min(x.constant(self.reach)).store(&mut bounded.0[row..]);
            }
            let mut complete = true;
            // S and its derivatives wait in the blocks of the value and of its derivatives in a.
            for (coefficients, position) in self.coefficients.iter().zip([0, 1, 3]) {
                if let Some(block) = results.get_mut(position) {
                    horner::<L>(token, &coefficients[..self.terms], &bounded, block, points.len());
                }
            }
            for row in (0..points.len()).step_by(L::WIDTH) {
                let (x, upper) = (L::load(token, &points[row..]), upper.load::<L>(token, row));
                let inside =
                    x.above(0.0) & x.less_equal(x.constant(self.reach)) & upper.equal(upper);
                let (x, upper) = (x.replace(!inside, 1.0), upper.above(0.5));
                let (log_x, sum) = (ln(x), L::load(token, &results[0].0[row..]));
                let lead = a.mul_add(log_x, -x) - log_gamma;
                let p = exp(lead) * sum;
                let q = -p + 1.0;
                // The terms of `lead` bound the rounding error of P.
                let accurate =
                    inside & (((a * log_x).abs() + x + (log_gamma + 1.0)) * 1e-5).less(q);
                complete &= L::all(accurate);
                let value =
                    ln(L::select(upper & accurate, q, sum)) + L::select(upper, -q + 1.0 - p, lead);
                value.replace(!accurate, f64::NAN).store(&mut results[0].0[row..]);

                let [_, in_a, in_x, second @ ..] = results else { continue };
                let inverse = (sum * x).reciprocal();
                let (over_sum, over_x) = (inverse * x, inverse * sum);
                let weight = (-p / q).replace(!upper, 1.0);
                let relative = L::load(token, &in_a.0[row..]) * over_sum;
                let score = log_x - digamma + relative;
                let (first_a, first_x) = (weight * score, weight * a * inverse);
                first_a.store(&mut in_a.0[row..]);
                first_x.store(&mut in_x.0[row..]);

                let [in_a_a, in_a_x, in_x_x] = second else { continue };
                let bend =
                    L::load(token, &in_a_a.0[row..]) * over_sum - relative * relative - trigamma;
                (weight * bend + first_a * (score - first_a)).store(&mut in_a_a.0[row..]);
                (first_x * (log_x - (digamma - 1.0 / self.shape) - first_a))
                    .store(&mut in_a_x.0[row..]);
                (first_x * ((a - 1.0) * over_x - 1.0 - first_x)).store(&mut in_x_x.0[row..]);
            }
            complete
        })
    }
}

/// The polynomial at the first `rows` of `points`, and perhaps a few more.
#[inline(always)]
fn horner<L: Lane>(
    token: L::Token,
    coefficients: &[f64],
    points: &Block,
    values: &mut Block,
    rows: usize,
) {
    for start in (0..rows).step_by(IN_FLIGHT * L::WIDTH) {
        let mut totals = [L::splat(token, 0.0); IN_FLIGHT];
        let mut x = totals;
        for (i, x) in x.iter_mut().enumerate() {
            *x = L::load(token, &points.0[start + i * L::WIDTH..]);
        }
        for &coefficient in coefficients.iter().rev() {
            for i in 0..IN_FLIGHT {
                totals[i] = totals[i].mul_add(x[i], L::splat(token, coefficient));
            }
        }
        for (i, total) in totals.iter().enumerate() {
            total.store(&mut values.0[start + i * L::WIDTH..]);
        }
    }
}
