//! The routines on functions whose integrals, sums and roots have closed forms.

use std::f64::consts::{LN_2, PI, TAU};

use wilks_plan::Order;

use super::Reader;
use super::integral::ln_integral;
use super::root::{IntegerSearch, RealSearch, Search, find};
use super::sum::{Terms, ln_sum};
use crate::math::Argument;

const INF: f64 = f64::INFINITY;

fn body<const N: usize>(function: impl Fn(f64) -> [f64; N]) -> impl Fn(&[f64], Reader) {
    move |points, read| {
        let outputs: [Vec<f64>; N] =
            std::array::from_fn(|at| points.iter().map(|&x| function(x)[at]).collect());
        read(&outputs.each_ref().map(|values| Argument::Rows(values)));
    }
}

fn integral(lo: f64, hi: f64, function: impl Fn(f64) -> f64) -> Option<f64> {
    let found = ln_integral(&body(|x| [function(x)]), Terms::new(0, Order::Value), lo, hi);
    found.map(|results| results[0])
}

fn root<S: Search>(controls: [f64; 3], function: impl Fn(f64) -> [f64; 2]) -> f64 {
    let mut roots = [f64::NAN];
    find::<S>(&body(function), |_| controls, &mut roots);
    roots[0]
}

#[track_caller]
fn assert_close(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected}");
}

#[test]
fn integrates_smooth_singular_and_kinked_functions() {
    assert_close(integral(0.0, 1.0, |x| 7.0 * x.ln()).unwrap(), -3.0 * LN_2, 1e-15);
    for power in [-0.85, -0.5, 0.01, 0.5, 300.0] {
        let found = integral(0.0, 1.0, |x| power * x.ln()).unwrap();
        assert_close(found, -f64::ln_1p(power), 1e-10);
    }
    for kink in (0..1000).map(|step| 0.001 * f64::from(step) + 3e-4) {
        let exact = (2.0 - (-kink).exp() - (kink - 1.0).exp()).ln();
        assert_close(integral(0.0, 1.0, |x| -(x - kink).abs()).unwrap(), exact, 1e-10);
    }
}

#[test]
fn finds_a_sharp_peak_in_a_wide_window() {
    for mode in [0.3, 1234.5, -4e5, 499_999.0] {
        let normal = integral(-1e6, 1e6, |x| -0.5 * (x - mode).powi(2) - 900.0).unwrap();
        assert_close(normal, 0.5 * TAU.ln() - 900.0, 1e-10);
        let cauchy = integral(-1e6, 1e6, |x| -(x - mode).powi(2).ln_1p()).unwrap();
        let outside = (1e6 - mode).recip().atan() + (1e6 + mode).recip().atan();
        assert_close(cauchy, (PI - outside).ln(), 1e-10);
    }
    assert_close(integral(0.0, 1.0, |x| -1e12 * x).unwrap(), -1e12f64.ln(), 1e-10);
}

#[test]
fn settles_for_the_rounding_of_its_integrand() {
    let found = integral(0.0, 1.0, |x| (1e9 + x) - 1e9).unwrap();
    assert_close(found, 1f64.exp_m1().ln(), 1e-7);
}

#[test]
fn gives_up_on_a_divergent_integral() {
    assert_eq!(integral(0.0, 1.0, |x| -x.ln()), None);
    assert_eq!(integral(0.0, 1.0, |_| f64::NAN), None);
    assert_eq!(integral(0.0, 1.0, |_| -INF), Some(-INF));
}

#[test]
fn differentiates_under_the_integral_and_the_sum() {
    let (rate, terms) = (0.5, Terms::new(1, Order::Hessian));
    let decay = body(|x| [-rate * x, -x, 0.0]);
    let (exponential, q) = (ln_integral(&decay, terms, 0.0, 200.0).unwrap(), (-rate).exp());
    let geometric = ln_sum(&decay, terms, 0.0, INF).unwrap();
    let expected = [LN_2, -2.0, 4.0, -(1.0 - q).ln(), -q / (1.0 - q), q / (1.0 - q).powi(2)];
    for (found, expected) in exponential.into_iter().chain(geometric).zip(expected) {
        assert_close(found, expected, 1e-11);
    }
}

/// ln ∫ xᵏ dx = −ln(k + 1), which the rules get exactly at k = 1 while they miss its derivatives.
#[test]
fn checks_derivatives_at_a_singular_end() {
    let power = body(|x| [x.ln(), x.ln(), 0.0]);
    let found = ln_integral(&power, Terms::new(1, Order::Hessian), 0.0, 1.0).unwrap();
    found.iter().zip([-LN_2, -0.5, 0.25]).for_each(|(&own, right)| assert_close(own, right, 1e-8));
}

#[test]
fn sums_short_ranges_and_gives_up_on_divergent_ones() {
    let (identity, terms) = (body(|x| [x.ln()]), Terms::new(0, Order::Value));
    assert_close(ln_sum(&identity, terms, 0.0, 1000.0).unwrap()[0], 500_500f64.ln(), 1e-14);
    assert_eq!(ln_sum(&identity, terms, 3.0, 2.0).unwrap()[0], -INF);
    assert_eq!(ln_sum(&identity, terms, 1.0, INF), None);
}

#[test]
fn finds_roots_of_every_size() {
    for target in [1e-300, 1e-20, 0.7, 3e9, 1e300] {
        let power = root::<RealSearch>([0.0, INF, 1.0], |x| [(x / target).ln(), x.recip()]);
        assert_close(power / target, 1.0, 1e-14);
        let blind = root::<RealSearch>([-INF, INF, f64::NAN], |x| [x + target, f64::NAN]);
        assert_eq!(blind, -target);
        let integer = root::<IntegerSearch>([0.0, INF, 5.0], |x| [x - target, 0.0]);
        assert_close(integer / target.ceil(), 1.0, 1e-15);
    }
    assert_eq!(root::<IntegerSearch>([0.0, 9.0, 2.0], |_| [-1.0, 0.0]), 9.0);
    assert!(root::<RealSearch>([f64::NAN, 1.0, 0.5], |x| [x, 1.0]).is_nan());
}
