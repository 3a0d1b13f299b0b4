//! Derivatives and fits where the terms of the textbook formulas cancel. Every expected value is
//! from those formulas in mpmath, at 80 digits.

use wilks::{Model, Result, model};
use wilks_tests::checks::assert_relative;
use wilks_tests::surface::evaluate;

/// Checks the log-likelihood of two parameters, its slopes, and its curvature in each.
#[track_caller]
fn assert_partials(model: &Model, theta: [f64; 2], expected: [f64; 5]) {
    let ((value, gradient), hessian) = (evaluate(model, &theta), -model.hessian(&theta).unwrap());
    assert_relative(value, expected[0], 1e-12);
    let found = [gradient[0], gradient[1], hessian[(0, 0)], hessian[(1, 1)]];
    found.iter().zip(&expected[1..]).for_each(|(&a, &b)| assert_relative(a, b, 1e-8));
}

#[test]
#[rustfmt::skip]
fn huge_overdispersed_counts_keep_their_digits() -> Result<()> {
    let counts = |y: &'static [f64]| model! { data y; param m, phi; y ~ NegativeBinomial(m, phi); };
    assert_partials(&counts(&[1.001e9])?, [1e9, 1e4],
        [-17.04304363202457, 9.999900001e-9, 4.950067691e-5, -1.00198997e-14, -5.000165667e-9]);
    assert_partials(&counts(&[0.0, 3.0, 2e15])?, [1e15, 0.5],
        [-73.19936290367164, -5e-16, -64.43367046, -5e-31, -3.539246645]);
    assert_partials(&counts(&[1e12 + 1e6, 1e12 - 3e6])?, [1e12, 1e14],
        [-34.42934688570806, -1.98019802e-6, -3.911382302e-16, -1.98019602e-12, 7.735508611e-30]);

    let trials = model! { data y = [3e11, 0.0]; param a, b; y ~ BetaBinomial(1e12, a, b); }?;
    assert_partials(&trials, [2.0, 5.0],
        [-78.72134116455658, -25.51220959, 0.3766583894, -0.3378437109, -0.1355555556]);
    Ok(())
}

#[test]
fn huge_counts_with_no_excess_variance_are_poisson() -> Result<()> {
    let (y, x) = ([1e12 + 1e5, 1e12 - 1e5, 3e12 + 2e5, 3e12 - 2e5], [0, 0, 1, 1]);
    let fit =
        model! { data y, x; param a, b, phi > 0; y ~ NegativeBinomial(exp(a + b * x), phi); }?
            .fit()?;
    let poisson = model! { data y, x; param a, b; y ~ Poisson(exp(a + b * x)); }?.fit()?;
    assert_eq!(fit["phi"], f64::INFINITY);
    assert_relative(fit["b"], 3.0_f64.ln(), 1e-12);
    assert_relative(fit.log_likelihood(), poisson.log_likelihood(), 1e-9);
    Ok(())
}

#[test]
#[rustfmt::skip]
fn a_truncation_far_from_the_mean_keeps_its_digits() -> Result<()> {
    let normal = model! {
        data lo = [0.5, 1.0], hi = [0.5, 2.0];
        param m, s;
        lo..hi ~ Normal(m, s).truncated(0..3);
    }?;
    assert_partials(&normal, [-1e12, 1e6],
        [-1.8565367835016346, 2.323974721e-13, 4.647949442e-7, -9.281354952e-25, -5.106926813e-12]);
    assert_partials(&normal, [-21.0, 1.0],
        [-29.12454340791851, 1.450457635, 62.25487896, -0.002433649691, -190.7452375]);
    assert_partials(&normal, [-19.0, 1.0],
        [-26.228836567170898, 1.445065169, 56.25599125, -0.00298689203, -172.7441848]);

    let power = model! { data y = [0.5]; param m, s; y ~ LogNormal(m, s).truncated(..2); }?;
    assert_partials(&power, [1e12, 1e6],
        [-0.6931471805596384, -3.862943611e-13, 7.725887222e-7, -1e-24, -6.317766167e-12]);
    Ok(())
}

#[test]
fn a_shape_is_identified_however_narrow_the_data() -> Result<()> {
    let gaps = [1.0, 2.0, 3.0, 5.0, 8.0, 13.0];
    let assert_shape = |model: Model, shape: f64, se: f64| -> Result<()> {
        let fit = model.fit()?;
        assert_relative(fit["k"], shape, 1e-5);
        assert_relative(fit.se("k")?, se, 1e-4);
        Ok(())
    };
    for (level, shape, se) in
        [(1e7, 5.92106027e12, 3.41852574e12), (1e9, 5.9210527e16, 3.4185214e16)]
    {
        let y = gaps.map(|gap| level + gap);
        assert_shape(model! { data y; param k > 0, rate > 0; y ~ Gamma(k, rate); }?, shape, se)?;
        let y = y.map(f64::recip);
        assert_shape(model! { data y; param k > 0, s > 0; y ~ InverseGamma(k, s); }?, shape, se)?;
    }
    // At such shapes the estimate is mean² / variance, and its error √(2 / n) of that.
    let y = [-1.0, 0.0, 1.0, 0.5, -0.5].map(|gap| 1e9 + gap);
    let narrowest = model! { data y; param k > 0, rate > 0; y ~ Gamma(k, rate); }?;
    assert_relative(narrowest.fit()?.se("k")?, 2e18 * 0.4_f64.sqrt(), 1e-3);
    let y = gaps.map(|gap| 0.25 + gap / 2.0_f64.powi(27));
    assert_shape(model! { data y; param k > 0, b > 0; y ~ Beta(k, b); }?, 4.999886e13, 2.8866855e13)
}
