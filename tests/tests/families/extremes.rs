//! Values at which the textbook formulas cancel or overflow, limits, edges, and bad data.
//! Expected values are closed forms, or from mpmath at 60 digits where they are typed in.

use std::f64::consts::TAU;

use wilks::{ErrorKind, Model, Result, model};
use wilks_tests::surface::assert_close;

use crate::properties::{assert_derivatives, log_likelihood};

#[track_caller]
fn assert_value(model: &Model, theta: &[f64], expected: f64, tolerance: f64) {
    let mut gradient = vec![0.0; theta.len()];
    assert_close("value", -model.objective()(theta, &mut gradient), expected, tolerance);
    assert!(gradient.iter().all(|slope| slope.is_finite()), "{gradient:?}");
}

#[test]
fn large_shapes_and_counts_do_not_cancel() -> Result<()> {
    let y = [1e9 - 1.0, 1e9, 1e9 + 1.0, 1e9 + 2.0];
    let gamma = model! { data y; param k, rate; y ~ Gamma(k, rate); }?;
    assert_value(&gamma, &[1e18, 1e9], -6.675_754_132_152_02, 1e-6);

    let (y, n) = ([0.5 + 2.0_f64.powi(-21)], 2.0_f64.powi(40));
    let beta = model! { data y; param a, b; y ~ Beta(a, b); }?;
    assert_value(&beta, &[n, n], 12.983_725_848_834_5, 1e-12);

    let y = [n / 4.0 + 2.0_f64.powi(19)];
    let binomial = model! { data y, n: scalar; param p; y ~ Binomial(n, p); }?;
    assert_value(&binomial, &[0.25], -14.611_560_947_496_8, 1e-12);

    let y = [1e12 + 1e6];
    let poisson = model! { data y; param rate; y ~ Poisson(rate); }?;
    assert_value(&poisson, &[1e12], -15.234_449_424_502_2, 1e-12);
    Ok(())
}

#[test]
fn links_stay_exact_far_out() -> Result<()> {
    let (y, x) = ([1, 0], [-700, 700]);
    let logit = model! { data y, x; param b; y ~ Bernoulli(logistic(b * x)); }?;
    assert_value(&logit, &[1.0], -1400.0, 1e-14);
    let probit = model! { data y, x; param b; y ~ Bernoulli(cdf(Normal(0, 1), b * x)); }?;
    assert_value(&probit, &[1.0], 2.0 * -245_007.470_020_909_05, 1e-14);
    let binomial = model! { data y, x; param b; y ~ Binomial(1, logistic(b * x)); }?;
    assert_value(&binomial, &[2.0], -2800.0, 1e-14);
    let poisson = model! { data y = [2], x = [-800]; param b; y ~ Poisson(exp(b * x)); }?;
    assert_value(&poisson, &[1.0], -1600.0 - 2.0_f64.ln(), 1e-14);
    Ok(())
}

#[test]
fn far_tails_keep_their_digits() -> Result<()> {
    let cauchy = model! { data t = [1e20]; param m; t.. ~ Cauchy(m, 1); }?;
    assert_value(&cauchy, &[0.0], -47.196_431_745_730_3, 1e-13);
    let gumbel = model! { data t = [900]; param m; t.. ~ Gumbel(m, 1); }?;
    assert_value(&gumbel, &[0.0], -900.0, 1e-14);
    let weibull = model! { data t = [1e-100]; param k; ..t ~ Weibull(k, 1); }?;
    assert_value(&weibull, &[5.0], -500.0 * 10.0_f64.ln(), 1e-14);
    let wald = model! { data t = [200]; param m; t.. ~ InverseGaussian(m, 2); }?;
    assert_value(&wald, &[1.0], -206.532_251_848_6, 1e-11);
    Ok(())
}

#[test]
fn a_family_at_its_limit_is_the_simpler_one() -> Result<()> {
    let y = [3];
    let counts = model! { data y; param m, phi; y ~ NegativeBinomial(m, phi); }?;
    assert_value(&counts, &[2.0, f64::INFINITY], (8.0_f64 / 6.0).ln() - 2.0, 1e-14);
    let student = model! { data y; param nu; y ~ StudentT(nu, 1, 2); }?;
    assert_value(&student, &[f64::INFINITY], -0.5 - (2.0 * TAU.sqrt()).ln(), 1e-14);
    let trials = model! { data y; param m, phi; y ~ BetaBinomial(4, m * phi, (1 - m) * phi); }?;
    assert_value(&trials, &[0.5, f64::INFINITY], 0.25_f64.ln(), 1e-14);

    let gev = model! { data y; param xi; y ~ Gev(1, 2, xi); }?;
    let pareto = model! { data y; param xi; y ~ GeneralizedPareto(3, xi); }?;
    let gompertz = model! { data y; param shape; y ~ Gompertz(shape, 2); }?;
    let values = [-1.0 - (-1.0_f64).exp() - 2.0_f64.ln(), -1.0 - 3.0_f64.ln(), 2.0_f64.ln() - 6.0];
    for (model, value) in [gev, pareto, gompertz].iter().zip(values) {
        assert_value(model, &[0.0], value, 1e-14);
        assert_derivatives("at a shape of 0", model, &[0.0]);
    }
    Ok(())
}

#[test]
fn a_gompertz_with_a_negative_shape_leaves_survivors() -> Result<()> {
    let model = model! { data t = [1e3]; param shape; t.. ~ Gompertz(shape, 1); }?;
    assert_value(&model, &[-0.5], -2.0, 1e-14);
    Ok(())
}

#[test]
fn a_bound_is_possible_and_beyond_it_is_not() -> Result<()> {
    let y = [0, 0];
    let poisson = model! { data y; param rate; y ~ Poisson(rate); }?;
    let binomial = model! { data y; param p; y ~ Binomial(3, p); }?;
    let bernoulli = model! { data y; param p; y ~ Bernoulli(p); }?;
    for (model, slope) in [(poisson, 2.0), (binomial, 6.0), (bernoulli, 2.0)] {
        let mut gradient = [0.0];
        assert_close("value", model.objective()(&[0.0], &mut gradient), 0.0, 1e-15);
        assert_close("slope", gradient[0], slope, 1e-9);
        assert_eq!(log_likelihood(&model, &[-0.1]), f64::NEG_INFINITY);
    }
    let gev = model! { data y = [5]; param xi; y ~ Gev(0, 1, xi); }?;
    assert_eq!(log_likelihood(&gev, &[-0.25]), f64::NEG_INFINITY);
    Ok(())
}

#[test]
fn data_outside_a_support_are_named() {
    let failures = [
        (model! { data y = [1, 0]; param m; y ~ LogNormal(m, 1); }, "row 2", "give intervals"),
        (model! { data y = [1.5]; param m; y ~ Poisson(m); }, "1.5", "the whole numbers from 0 up"),
        (model! { data y = [0, 2]; param p; y ~ Bernoulli(p); }, "row 2", "from 0 to 1"),
        (
            model! { data y = [4], n = [3]; param p; y ~ Binomial(n, p); },
            "`y`",
            "support of Binomial",
        ),
        (model! { data y = [1], s = [-1]; param m; y ~ Normal(m, s); }, "`s`", "above 0"),
    ];
    for (model, place, cause) in failures {
        let error = model.unwrap_err();
        let message = error.to_string();
        assert_eq!(error.kind(), ErrorKind::Data);
        assert!(message.contains(place) && message.contains(cause), "{message}");
    }
}
