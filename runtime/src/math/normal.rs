//! The normal distribution's log cdf and quantile.

use super::elementary::{exp, ln};
use super::lane::Lane;
use super::polynomial::polynomial;
use std::f64::consts::SQRT_2;

const SQRT_TAU: f64 = 2.506_628_274_631_000_7;
/// The ratio of these is φ(t) / Φ(−t) − t for all t ≥ 0, to a relative 1e-15: a least-squares fit
/// to mpmath's values.
const NUMERATOR: [f64; 10] = [
    705485.2322809612,
    943107.4891889318,
    636530.4968112933,
    278124.4963118066,
    85738.48188201294,
    19241.830768737316,
    3142.2611221020047,
    361.46590936423024,
    26.834345394018555,
    1.0,
];
const DENOMINATOR: [f64; 11] = [
    884194.6152850392,
    1584698.3284024901,
    1398692.6920253662,
    790279.8988329717,
    314481.40281661117,
    91861.99694560716,
    19958.762607465887,
    3195.929812675272,
    363.46590936538627,
    26.834345394016413,
    1.0,
];

/// ln Φ(z) and two derivatives, from the hazard at |z|, so that nothing cancels in either tail.
#[inline(always)]
pub fn ln_normal_cdf<L: Lane>(z: L) -> [L; 3] {
    let t = z.abs().within(0.0, 1e20);
    let (numerator, denominator) = (polynomial(t, &NUMERATOR), polynomial(t, &DENOMINATOR));
    let excess = numerator / denominator;
    let hazard = t + excess;
    let (left, exponent) = (z.below(0.0), z * (z * -0.5));
    let density = exp(exponent.replace(left, 0.0)) * (1.0 / SQRT_TAU);
    let beyond = density / hazard;
    let cdf = -beyond + 1.0;
    // Dividing the rounding error of the cdf by the cdf would change the result by under an ulp.
    let rest = L::select(left, exponent, -cdf + 1.0 - beyond);
    let logarithm = ln(L::select(left, hazard * SQRT_TAU, cdf));
    let first = density / cdf;
    [
        rest + L::select(left, -logarithm, logarithm),
        L::select(left, excess - z, first),
        -L::select(left, hazard * excess, first * (t + first)),
    ]
}

/// Φ⁻¹(p).
pub fn normal_quantile(p: f64) -> f64 {
    if !(0.0..=1.0).contains(&p) {
        return f64::NAN;
    }
    0.0 - SQRT_2 * statrs::function::erf::erfc_inv(2.0 * p)
}
