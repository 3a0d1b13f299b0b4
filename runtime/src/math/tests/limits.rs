//! Ends of ranges, points outside them, and limiting distributions, against closed forms.

use super::*;
use std::f64::consts::LN_2;

const INF: f64 = f64::INFINITY;
const NAN: f64 = f64::NAN;

/// Checks the leading results.
#[track_caller]
fn check(function: Function, point: &[f64], expected: &[f64]) {
    for found in by_every_route(function, Order::Hessian, point) {
        let sizes: Vec<_> = expected.iter().map(|x| x.abs().max(f64::MIN_POSITIVE)).collect();
        assert!(agrees(function, &found, expected, &sizes), "{function:?}{point:?} gave {found:?}");
    }
}

#[test]
fn elementary_functions_keep_to_ieee_at_the_extremes() {
    type Standard = fn(f64) -> f64;
    let standard: [(_, Standard); 5] = [
        (Exp, f64::exp),
        (ExpM1, f64::exp_m1),
        (Ln, f64::ln),
        (Ln1p, f64::ln_1p),
        (Tanh, f64::tanh),
    ];
    let points = [
        0.0,
        5e-324,
        f64::MIN_POSITIVE,
        1.0,
        2.0,
        709.78,
        709.79,
        744.0,
        745.1,
        745.2,
        1e9,
        f64::MAX,
        INF,
        NAN,
    ];
    for x in points.into_iter().flat_map(|x| [x, -x]) {
        for (function, expected) in standard {
            check(function, &[x], &[expected(x)]);
        }
        for y in [0.0, 0.5, -3.0, INF, NAN] {
            check(Pow, &[x, y], &[x.powf(y)]);
        }
    }
}

#[test]
fn whole_powers_are_exact() {
    for (base, exponent) in
        (1..=12u64).flat_map(|base| (0..12).map(move |exponent| (base, exponent)))
    {
        for found in by_every_route(Pow, Order::Value, &[base as f64, f64::from(exponent)]) {
            assert_eq!(found[0], base.pow(exponent) as f64);
        }
    }
}

#[test]
fn special_points_give_their_limits() {
    check(LogAddExp, &[-INF, -INF], &[-INF, 0.5, 0.5]);
    check(LogAddExp, &[-INF, 2.0], &[2.0, 0.0, 1.0]);
    check(LogAddExp, &[INF, 2.0], &[INF, 1.0, 0.0]);
    check(LogAddExp, &[INF, INF], &[INF]);
    check(Ln1mExp, &[0.0], &[-INF]);
    check(Ln1mExp, &[-INF], &[0.0, 0.0, 0.0]);
    check(Ln1pOverX, &[0.0], &[1.0, -0.5, 2.0 / 3.0]);
    check(ExpM1OverX, &[0.0], &[1.0, 0.5, 1.0 / 3.0]);
    check(ExpM1OverX, &[-INF], &[0.0, 0.0, 0.0]);
    check(LnFactorialExcess, &[0.0], &[0.0]);
    check(NormalQuantile, &[0.0], &[-INF]);
    check(NormalQuantile, &[1.0], &[INF]);
    check(LnNormalCdf, &[0.0], &[-LN_2]);
    check(LnNormalCdf, &[INF], &[0.0, 0.0, 0.0]);
    check(LnNormalCdf, &[-INF], &[-INF]);
    for (x, value) in [(-2.0, INF), (0.0, INF), (1.0, 0.0), (2.0, 0.0), (INF, INF)] {
        check(LnGamma, &[x], &[value]);
    }
    for a in [1e-300, 0.3, 1e100] {
        check(LnRisingRatio, &[a, 0.0], &[0.0, 0.0]);
    }
}

#[test]
fn tails_are_flat_at_the_ends_of_the_support() {
    let flat = |value| [value, 0.0, 0.0, 0.0, 0.0, 0.0];
    for (upper, bottom, top) in [(0.0, flat(-INF), flat(0.0)), (1.0, flat(0.0), flat(-INF))] {
        for shape in [0.01, 3.0, 1e6] {
            check(LnGammaTail, &[shape, 0.0, upper], &bottom);
            check(LnGammaTail, &[shape, INF, upper], &top);
            check(LnBetaTail, &[shape, 2.0, 0.0, 1.0, upper], &bottom);
            check(LnBetaTail, &[shape, 2.0, 1.0, 0.0, upper], &top);
            check(LnNegativeBinomialTail, &[4.0, shape, -1.0, upper], &bottom);
            check(LnNegativeBinomialTail, &[4.0, shape, INF, upper], &top);
        }
    }
    check(LnStudentCdf, &[3.0, -INF], &flat(-INF));
    check(LnStudentCdf, &[3.0, INF], &flat(0.0));
}

#[test]
fn outside_the_domain_is_nan() {
    for (function, arity) in FUNCTIONS.into_iter().filter(|&(function, _)| function != Pow) {
        for position in 0..arity {
            let mut point = vec![0.5; arity];
            point[position] = NAN;
            check(function, &point, &[NAN]);
        }
    }
    for function in [NormalQuantile, LnFactorialExcess, Ln1pOverX, StirlingRemainder] {
        check(function, &[-1.5], &[NAN]);
    }
    check(Ln1mExp, &[0.1], &[NAN]);
    check(LnRisingRatio, &[-1.0, 2.0], &[NAN]);
    check(LnStudentCdf, &[0.0, 1.0], &[NAN]);
    check(LnGammaTail, &[-1.0, 1.0, 0.0], &[NAN]);
    check(LnGammaTail, &[1.0, -1.0, 0.0], &[NAN]);
    check(LnBetaTail, &[1.0, 1.0, 1.5, -0.5, 0.0], &[NAN]);
    check(LnNegativeBinomialTail, &[-1.0, 1.0, 1.0, 0.0], &[NAN]);
}

#[test]
fn the_cauchy_cdf_is_smooth_through_zero() {
    let slope = 2.0 / std::f64::consts::PI;
    for found in by_every_route(LnStudentCdf, Order::Hessian, &[1.0, 0.0]) {
        for (position, expected) in [(0, -LN_2), (1, 0.0), (2, slope), (5, -slope * slope)] {
            assert!((found[position] - expected).abs() < 1e-13, "{found:?}");
        }
    }
}

#[test]
fn huge_nu_and_phi_give_the_normal_and_the_poisson() {
    let close = |found: f64, expected: f64| (found / expected - 1.0).abs() < 1e-11;
    for size in [1e18, 1e50, 1e100] {
        for t in [-6.0, -2.4, 0.3, 2.7] {
            let normal = scalar(LnNormalCdf, Order::Hessian, &[t]);
            for found in by_every_route(LnStudentCdf, Order::Hessian, &[size, t]) {
                assert!(
                    close(found[0], normal[0])
                        && close(found[2], normal[1])
                        && close(found[5], normal[2])
                );
                assert!(
                    (found[1] * size).abs() < 2e-13 && (found[3] * size * size).abs() < 1e-11,
                    "{found:?}"
                );
            }
        }
        for (mean, count, upper) in
            [(0.01, 0.0, 1.0), (3.0, 5.0, 0.0), (24.0, 15.0, 0.0), (200.0, 210.0, 1.0)]
        {
            let poisson = scalar(LnGammaTail, Order::Gradient, &[count + 1.0, mean, 1.0 - upper]);
            for found in
                by_every_route(LnNegativeBinomialTail, Order::Hessian, &[mean, size, count, upper])
            {
                assert!(close(found[0], poisson[0]) && close(found[1], poisson[2]), "{found:?}");
                assert!(
                    (found[2] * size).abs() < 2e-13 && (found[5] * size * size).abs() < 1e-11,
                    "{found:?}"
                );
            }
        }
    }
}
