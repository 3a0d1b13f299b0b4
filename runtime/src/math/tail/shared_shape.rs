//! The incomplete gamma function over a block of rows that share their shape.
//!
//! P = xᵃ e⁻ˣ S / Γ(a + 1), where S = Σ xⁿ / ((a + 1) .. (a + n)) (DLMF 8.7.1). With one shape, S and
//! its derivatives in a are polynomials in x, whose coefficients are found once.

use crate::math::block::{Argument, BLOCK, Block};
use crate::math::elementary::{exp, ln};
use crate::math::gamma::ln_gamma;
use crate::math::lane::{Lane, MAX_WIDTH, compiled};

/// More terms than the largest shape needs at its reach.
const CAPACITY: usize = 144;
/// How many lanes go through Horner's rule together, to hide its latency.
const IN_FLIGHT: usize = 4;

/// The coefficients of S and of its two derivatives in the shape.
struct Series {
    coefficients: [[f64; CAPACITY]; 3],
    terms: usize,
}

impl Series {
    /// Takes enough terms for x up to `reach`.
    fn new(shape: f64, reach: f64) -> Self {
        let mut series = Self { coefficients: [[0.0; CAPACITY]; 3], terms: 0 };
        let (mut coefficient, mut harmonic, mut squares) = (1.0, 0.0, 0.0);
        let (mut term, mut total) = (1.0, 0.0);
        for n in 0..CAPACITY {
            series.coefficients[0][n] = coefficient;
            series.coefficients[1][n] = -coefficient * harmonic;
            series.coefficients[2][n] = coefficient * (harmonic * harmonic + squares);
            series.terms = n + 1;
            let inverse = 1.0 / (shape + (n + 1) as f64);
            coefficient *= inverse;
            harmonic += inverse;
            squares += inverse * inverse;
            total += term;
            term *= reach * inverse;
            if term < 1e-16 * total {
                break;
            }
        }
        series
    }
}

/// Fills `results` as `ln_gamma_tail` would, for a positive shape up to `LARGE_SHAPE`, but leaves
/// a value of NaN where the series is not good to about 1e-11. Returns whether it filled every row.
#[inline(never)]
pub fn ln_gamma_tail_of_shape<L: Lane>(
    token: L::Token,
    shape: f64,
    [rate, upper, scale]: [Argument; 3],
    results: &mut [Block],
    rows: usize,
) -> bool {
    let a = L::splat(token, shape);
    let [log_gamma, digamma, trigamma] = ln_gamma(shape + 1.0);
    // Beyond this, Q is below about 2e-4, and 1 − P would have too few digits.
    let limit = shape + 4.0 + 3.6 * shape.sqrt();
    let [mut points, mut logs, mut lower] = [const { Block([0.0; BLOCK]) }; 3];
    compiled!(a, {
        // Points that the series cannot take become 0.
        let mut largest = a.constant(0.0);
        for row in (0..rows).step_by(L::WIDTH) {
            let (x, upper) = (
                rate.load::<L>(token, row) * scale.load::<L>(token, row),
                upper.load::<L>(token, row),
            );
            let x = x.replace(!(x.above(0.0) & x.below(limit) & upper.equal(upper)), 0.0);
            x.store(&mut points.0[row..]);
            ln(x.replace(x.is(0.0), 1.0)).store(&mut logs.0[row..]);
            largest = largest.max(x);
        }
        let mut reaches = [0.0; MAX_WIDTH];
        largest.store(&mut reaches);
        let series = Series::new(shape, reaches.into_iter().fold(0.0, f64::max));
        // S and its derivatives wait in the blocks of the value and of its derivatives in a.
        for (coefficients, position) in series.coefficients.iter().zip([0, 1, 3]) {
            if let Some(block) = results.get_mut(position) {
                horner::<L>(token, &coefficients[..series.terms], &points, block, rows);
            }
        }
        // Each exp and ln has a pass of its own: short loops overlap their iterations, long ones do not.
        for row in (0..rows).step_by(L::WIDTH) {
            let (x, log_x) = (L::load(token, &points.0[row..]), L::load(token, &logs.0[row..]));
            let sum = L::load(token, &results[0].0[row..]);
            (exp(a.mul_add(log_x, -x) - log_gamma) * sum).store(&mut lower.0[row..]);
        }
        let mut complete = true;
        for row in (0..rows).step_by(L::WIDTH) {
            let (x, log_x) = (L::load(token, &points.0[row..]), L::load(token, &logs.0[row..]));
            let (sum, p) = (L::load(token, &results[0].0[row..]), L::load(token, &lower.0[row..]));
            let (inside, upper) = (x.above(0.0), upper.load::<L>(token, row).above(0.5));
            let (lead, q) = (a.mul_add(log_x, -x) - log_gamma, -p + 1.0);
            // The terms of `lead` bound the rounding error of P.
            let accurate = inside & (((a * log_x).abs() + x + (log_gamma + 1.0)) * 1e-5).less(q);
            complete &= L::all(accurate);
            let value =
                ln(L::select(upper & accurate, q, sum)) + L::select(upper, -q + 1.0 - p, lead);
            value.replace(!accurate, f64::NAN).store(&mut results[0].0[row..]);

            let [_, in_a, in_rate, second @ ..] = results else { continue };
            let (over_sum, over_rate) = (sum.reciprocal(), rate.load::<L>(token, row).reciprocal());
            let weight = (-p / q).replace(!upper, 1.0);
            let relative = L::load(token, &in_a.0[row..]) * over_sum;
            let score = log_x - digamma + relative;
            let (by_a, by_rate) = (weight * score, weight * a * over_sum * over_rate);
            by_a.store(&mut in_a.0[row..]);
            by_rate.store(&mut in_rate.0[row..]);

            let [in_a_twice, in_both, in_rate_twice] = second else { continue };
            let bend =
                L::load(token, &in_a_twice.0[row..]) * over_sum - relative * relative - trigamma;
            (weight * bend + by_a * (score - by_a)).store(&mut in_a_twice.0[row..]);
            (by_rate * (log_x - (digamma - 1.0 / shape) - by_a)).store(&mut in_both.0[row..]);
            (by_rate * ((a - 1.0 - x) * over_rate - by_rate)).store(&mut in_rate_twice.0[row..]);
        }
        complete
    })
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
