//! The regularised incomplete gamma function.

use super::methods::{
    LARGE_SHAPE, MOST_TERMS, Place, TINY_SHAPE, Tail, continued_fraction, deviance, exp_remainder,
    is_shape, quadrature,
};
use crate::math::elementary::ln;
use crate::math::gamma::{HALF_LN_TAU, ln_gamma_1p, stirling_remainder};
use crate::math::jet::Jet;
use crate::math::lane::{Lane, compiled};

/// ln P(a, x), or ln Q(a, x) where `upper` is 1, at x = `rate` · `scale`, with derivatives in a and `rate`.
#[inline(never)]
pub fn ln_gamma_tail<L: Lane, const N: usize>([a, rate, upper, scale]: [L; 4]) -> [L; 6] {
    compiled!(a, {
        let x = rate * scale;
        let valid = is_shape(a) & x.constant(0.0).less_equal(x) & upper.equal(upper);
        let place = Place::<L> { valid, bottom: x.is(0.0), top: x.is(f64::INFINITY) };
        let (a, x) = (a.replace(place.trivial(), 1.0), x.replace(place.trivial(), 1e-9));
        let (upper, left) = (upper.above(0.5), (x - a).below(2.0));
        let tail = smaller_tail::<L, N>(a, x, left).complement((left & upper) | (!left & !upper));
        let first = tail.slope(upper) / rate;
        let results = [
            tail.log.value,
            tail.log.first(0),
            first,
            tail.log.second(0, 0),
            first * tail.log_hazard.first(0),
            first * ((a - 1.0 - x) / rate - first),
        ];
        place.settle(upper, results)
    })
}

/// P where `left`, and Q elsewhere.
#[inline(always)]
fn smaller_tail<L: Lane, const N: usize>(a: L, x: L, left: L::Mask) -> Tail<L, N> {
    let (shape, one) = (Jet::variable(a, 0), a.constant(1.0));
    let log_density = shape.chain(log_density(a, x));
    let (large, tiny) = (a.above(LARGE_SHAPE), left & a.below(TINY_SHAPE));
    let gap = Jet::constant(x) - shape;
    let mut ratio = Jet::constant(one);

    let by_series = left & !large & !tiny;
    if L::any(by_series) {
        // DLMF 8.7.1: the sum of xⁿ / (a (a + 1) .. (a + n)).
        let mut term = Jet::constant(one) / shape;
        let mut total = term;
        for n in 1..MOST_TERMS {
            term = term * (Jet::constant(x) / (shape + n as f64));
            total = total + term;
            if !L::any(by_series & term.matters_to(total)) {
                break;
            }
        }
        ratio = Jet::select(by_series, total, ratio);
    }

    let by_fraction = !left & !large;
    if L::any(by_fraction) {
        // Legendre's fraction: the even part of DLMF 8.9.2.
        let found = continued_fraction(
            by_fraction,
            gap + 1.0,
            #[inline(always)]
            |m| ((shape + -m).scale(one * m), gap + (2.0 * m + 1.0)),
        );
        ratio = Jet::select(by_fraction, found, ratio);
    }

    if L::any(large) {
        let outward = one.replace(left, -1.0);
        let found = quadrature(
            gap.scale(outward),
            Jet::constant(x),
            x,
            #[inline(always)]
            |t| exp_remainder(t * outward),
        );
        ratio = Jet::select(large, found, ratio);
    }

    let tail = Tail::from_ratio(log_density, ratio);
    if !L::any(tiny) {
        return tail;
    }
    // DLMF 8.7.3: P = xᵃ / Γ(1 + a) (1 + a Σ (−x)ⁿ / (n! (a + n))), over n ≥ 1.
    let (mut power, mut total) = (one, Jet::constant(a.constant(0.0)));
    for n in 1..MOST_TERMS {
        power = power * x * (-1.0 / n as f64);
        let term = Jet::constant(power) / (shape + n as f64);
        total = total + term;
        if !L::any(tiny & term.matters_to(total)) {
            break;
        }
    }
    tail.near_one(
        tiny,
        log_density,
        shape.scale(ln(x)) - shape.chain(ln_gamma_1p(a)),
        shape * total,
    )
}

/// ln(xᵃ e⁻ˣ / Γ(a)) with two derivatives in a, by Stirling's formula, which keeps large shapes accurate.
#[inline(always)]
fn log_density<L: Lane>(a: L, x: L) -> [L; 3] {
    let (log_ratio, deviance) = deviance(a, x - a, x, a.constant(1.0));
    let (remainder, w) = (stirling_remainder(a), a.reciprocal());
    [
        ln(a) * 0.5 - HALF_LN_TAU - remainder[0] - deviance,
        log_ratio + w * 0.5 - remainder[1],
        -w * (w * 0.5 + 1.0) - remainder[2],
    ]
}
