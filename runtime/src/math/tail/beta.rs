//! The regularised incomplete beta function, and the Student and negative binomial tails that it gives.

use super::methods::{
    LARGE_SHAPE, MOST_TERMS, Place, TINY_SHAPE, Tail, continued_fraction, deviance, exp_remainder,
    is_shape, quadrature,
};
use crate::math::elementary::{ln, ln_1p};
use crate::math::gamma::{
    HALF_LN_TAU, RisingBase, ln_gamma_1p, ln_rising_ratio, stirling_remainder,
};
use crate::math::jet::Jet;
use crate::math::lane::{Lane, compiled};
use std::f64::consts::LN_2;

/// From here on, nu and phi are infinite as far as `f64` can tell.
const LIMIT: f64 = 1e120;

/// ln Iₓ(a, b), or ln(1 − Iₓ) where `upper` is 1, with derivatives in a, b and x. `y` is 1 − x.
#[inline(always)]
pub fn ln_beta_tail<L: Lane, const N: usize>([a, b, x, y, upper]: [L; 5]) -> [L; 10] {
    let zero = a.constant(0.0);
    let valid = is_shape(a)
        & is_shape(b)
        & zero.less_equal(x)
        & zero.less_equal(y)
        & (x + y - 1.0).abs().below(0.5)
        & upper.equal(upper);
    let (place, upper) =
        (Place::<L> { valid, bottom: x.is(0.0), top: y.is(0.0) }, upper.above(0.5));
    let tail = incomplete_beta::<L, N>([a, b, x, y], upper, place.trivial());
    let (log, first) = (tail.log, tail.slope(upper) / (x * y));
    let results = [
        log.value,
        log.first(0),
        log.first(1),
        first,
        log.second(0, 0),
        log.second(1, 0),
        log.second(1, 1),
        first * tail.log_hazard.first(0),
        first * tail.log_hazard.first(1),
        first * ((a - 1.0) / x - (b - 1.0) / y - first),
    ];
    place.settle(upper, results)
}

/// ln P(T ≤ t), where t is `given` to a `power` of ±1, with derivatives in nu and `given`.
/// P(T ≤ −|t|) = ½ Iₓ(nu / 2, ½) at x = nu / (nu + t²).
#[inline(always)]
pub fn ln_student_cdf<L: Lane, const N: usize>([nu, given, power]: [L; 3]) -> [L; 6] {
    let inverted = power.below(0.0);
    let t = L::select(inverted, given.reciprocal(), given * power);
    let place = Place::<L> {
        valid: nu.above(0.0) & t.equal(t),
        bottom: t.is(f64::NEG_INFINITY),
        top: t.is(f64::INFINITY),
    };
    let (nu, right, never) = (nu.within(0.0, LIMIT), t.above(0.0), t.less(t));
    let size = t.abs().within(1e-30, f64::MAX);
    // Before x can underflow the tail is a pure power of t, and is continued as such.
    let capped = size.min(nu.sqrt() * 1e80);
    let odds = capped / nu * capped;
    let (a, x) = (nu * 0.5, (odds + 1.0).reciprocal());
    let y = odds * x;
    let mut tail = incomplete_beta::<L, N>([a, a.constant(0.5), x, y], never, place.trivial());
    tail.log = tail.log + Jet::variable(a, 0).scale(ln(size / capped) * -2.0) + -LN_2;
    let tail = tail.complement(right);
    let (slope, t) = (tail.slope(right), L::select(right, size, -size));
    let (in_nu, in_nu_twice, mixing) = in_size(&tail, slope, a * y - x * 0.5, nu, 0.5);
    let first = slope * 2.0 * L::select(inverted, t, -t.reciprocal());
    let score = L::select(inverted, t * ((nu - 1.0) * y - x * 2.0), -(nu + 1.0) * y / t);
    let results =
        [tail.log.value, in_nu, first, in_nu_twice, first * mixing, first * (score - first)];
    place.settle(never, results)
}

/// ln P(Y ≤ count), or ln P(Y > count) where `upper` is 1, with derivatives in the mean and phi,
/// from P(Y ≤ count) = Iₓ(phi, count + 1) at x = phi / (phi + mean).
#[inline(always)]
pub fn ln_negative_binomial_tail<L: Lane, const N: usize>(
    [mean, phi, count, upper]: [L; 4],
) -> [L; 6] {
    let valid = mean.constant(0.0).less_equal(mean)
        & phi.above(0.0)
        & count.equal(count)
        & upper.equal(upper);
    let (phi, b, upper) = (phi.within(0.0, LIMIT), count.floor() + 1.0, upper.above(0.5));
    let (x, y) = (phi / (phi + mean), mean / (phi + mean));
    let endless = b.is(f64::INFINITY);
    let place = Place::<L> {
        valid,
        bottom: b.below(1.0) | (x.is(0.0) & !endless),
        top: y.is(0.0) | endless,
    };
    let tail = incomplete_beta::<L, N>([phi, b, x, y], upper, place.trivial());
    let slope = tail.slope(upper);
    let (in_phi, in_phi_twice, mixing) = in_size(&tail, slope, phi * y - b * x, phi, 1.0);
    let first = -slope / mean;
    let second = first * (((b - 1.0) * x - (phi + 1.0) * y) / mean - first);
    place.settle(upper, [tail.log.value, first, in_phi, second, first * mixing, in_phi_twice])
}

/// Derivatives of a log tail in a `size` v that sets a = `rate` v and adds ln v to logit x: the first,
/// the second, and that of the log hazard. `slope` and `score` are the derivatives in logit x of
/// the log tail and the log density.
#[inline(always)]
fn in_size<L: Lane, const N: usize>(
    tail: &Tail<L, N>,
    slope: L,
    score: L,
    size: L,
    rate: f64,
) -> (L, L, L) {
    let (inverse, through_shape) = (size.reciprocal(), tail.log_hazard.first(0) * rate);
    let (through_point, mixing) = (slope * inverse, through_shape + (score - slope) * inverse);
    let second =
        tail.log.second(0, 0) * (rate * rate) + through_point * (mixing + through_shape - inverse);
    (tail.log.first(0) * rate + through_point, second, mixing)
}

/// Iₓ(a, b), or its complement where `upper`. Elements to `skip` come out arbitrary.
#[inline(never)]
fn incomplete_beta<L: Lane, const N: usize>(
    [a, b, x, y]: [L; 4],
    upper: L::Mask,
    skip: L::Mask,
) -> Tail<L, N> {
    compiled!(a, {
        let (a, b) = (a.replace(skip, 1.0), b.replace(skip, 1.0));
        let (x, y) = (x.replace(skip, 1e-9), y.replace(skip, 1.0));
        if N < 2 && L::all(b.is(1.0)) {
            // Iₓ(a, 1) = xᵃ, which is what truncation at zero asks for.
            let (shape, log_x) = (Jet::variable(a, 0), -ln_1p(y / x));
            let log_hazard = shape.logarithm(ln(a * y));
            return Tail { log: shape.scale(log_x), log_hazard }.complement(upper);
        }
        // The split is moved from the mean towards ½, which shortens the slower of the two fractions.
        let swap = (y * (a + 3.0)).less(x * (b + 3.0));
        let (a, b) = (Jet::variable(a, 0), Jet::variable(b, 1));
        let (a, b) = (Jet::select(swap, b, a), Jet::select(swap, a, b));
        lower_tail(a, b, L::select(swap, y, x), L::select(swap, x, y))
            .complement((swap & !upper) | (!swap & upper))
    })
}

/// Iₓ(a, b) for x up to about the mean.
#[inline(always)]
fn lower_tail<L: Lane, const N: usize>(a: Jet<L, N>, b: Jet<L, N>, x: L, y: L) -> Tail<L, N> {
    let (one, sum, score) = (x.constant(1.0), a + b, a.scale(y) - b.scale(x));
    let log_density = Jet::chain_pair(a, b, log_density(a.value, b.value, x, y));
    let (large, tiny) = (a.value.min(b.value).above(LARGE_SHAPE), a.value.below(TINY_SHAPE));
    let mut ratio = Jet::constant(one);

    let by_fraction = !large & !tiny;
    if L::any(by_fraction) {
        // DiDonato and Morris (1992), ACM TOMS 18, eq. 40, which takes a y − b x whole and so
        // holds its accuracy as x nears 1. Factors are paired so that huge shapes do not overflow.
        let found = continued_fraction(
            by_fraction,
            (score + 1.0) * (a / (a + 1.0)),
            #[inline(always)]
            |m| {
                let (before, after) = (a + (2.0 * m - 1.0), a + (2.0 * m + 1.0));
                let shared = (b + -m).scale(x * m) / before;
                let numerator = (a + (m - 1.0)) / before * (sum + (m - 1.0)).scale(x) * shared;
                (numerator, shared + (a + m) / after * score.shift((y + 1.0) * m + 1.0) + m)
            },
        );
        ratio = Jet::select(by_fraction, found, ratio);
    }

    if L::any(large) {
        let found = quadrature(
            score,
            sum,
            sum.value * x * y,
            #[inline(always)]
            |t| ln_1p(y * exp_remainder(x * t) + x * exp_remainder(-y * t)),
        );
        ratio = Jet::select(large, found, ratio);
    }

    let tail = Tail::from_ratio(log_density, ratio);
    if !L::any(tiny) {
        return tail;
    }
    // DLMF 8.17.7: Iₓ = xᵃ / (a B(a, b)) (1 + a Σ (1 − b)ₙ xⁿ / (n! (a + n))), over n ≥ 1.
    let (mut power, mut total) = (Jet::constant(one), Jet::constant(x.constant(0.0)));
    for n in 1..MOST_TERMS {
        power = power * (b + -(n as f64)).scale(x * (-1.0 / n as f64));
        let term = power / (a + n as f64);
        total = total + term;
        if !L::any(tiny & term.matters_to(total)) {
            break;
        }
    }
    let rising = Jet::chain_pair(b, a, ln_rising_ratio(&RisingBase::new(b.value), a.value));
    let log_product = b.logarithm(deviance(one, b.value * x - 1.0, x, b.value).0);
    tail.near_one(
        tiny,
        log_density,
        a * log_product + rising - a.chain(ln_gamma_1p(a.value)),
        a * total,
    )
}

/// ln(xᵃ yᵇ / B(a, b)) with derivatives in a and b, by Stirling's formula, which keeps large shapes accurate.
#[inline(never)]
fn log_density<L: Lane>(a: L, b: L, x: L, y: L) -> [L; 6] {
    compiled!(a, {
        let (sum, score) = (a + b, a * y - b * x);
        let ((log_x, deviance_x), (log_y, deviance_y)) =
            (deviance(a, -score, x, sum), deviance(b, score, y, sum));
        let (of_a, of_b, of_sum) =
            (stirling_remainder(a), stirling_remainder(b), stirling_remainder(sum));
        let (w_a, w_b, w) = (a.reciprocal(), b.reciprocal(), sum.reciprocal());
        // 1 / a − 1 / (a + b), and the same for b.
        let (drop_a, drop_b) = (b * w * w_a, a * w * w_b);
        [
            ln(w_a + w_b) * -0.5 - HALF_LN_TAU + (of_sum[0] - of_a[0] - of_b[0])
                - deviance_x
                - deviance_y,
            log_x + drop_a * 0.5 + (of_sum[1] - of_a[1]),
            log_y + drop_b * 0.5 + (of_sum[1] - of_b[1]),
            of_sum[2] - of_a[2] - drop_a * ((w_a + w) * 0.5 + 1.0),
            of_sum[2] + w * (w * 0.5 + 1.0),
            of_sum[2] - of_b[2] - drop_b * ((w_b + w) * 0.5 + 1.0),
        ]
    })
}
