//! Wald, likelihood-ratio, score and F tests, against closed forms, statsmodels and scipy.

use statrs::distribution::{ChiSquared, ContinuousCDF};
use wilks::ErrorKind::Usage;
use wilks::{Boundary, Information, Model, Result, TestKind, lr_test, model};
use wilks_tests::checks::{assert_refused, assert_relative};
use wilks_tests::line::{SSE, SSE_WITHOUT_Z, regression};

const OVERDISPERSED: [u8; 10] = [0, 0, 1, 1, 2, 3, 5, 8, 0, 12];

fn tail(df: f64, statistic: f64) -> f64 {
    ChiSquared::new(df).unwrap().sf(statistic)
}

#[test]
fn tests_in_a_regression_are_functions_of_the_sums_of_squares() -> Result<()> {
    let fit = regression()?.fit()?;
    let (null, gain) = (&[("c", 0.0)], SSE_WITHOUT_Z - SSE);
    let tests = [
        (fit.wald_test(null)?, 12.0 * gain / SSE),
        (fit.lr_test(null)?, 12.0 * (SSE_WITHOUT_Z / SSE).ln()),
        (fit.score_test(null)?, 12.0 * gain / SSE_WITHOUT_Z),
        (lr_test(&regression()?.fix("c", 0.0)?.fit()?, &fit)?, 12.0 * (SSE_WITHOUT_Z / SSE).ln()),
    ];
    for (test, statistic) in tests {
        assert_relative(test.statistic, statistic, 1e-7);
        assert_relative(test.p_value, tail(1.0, statistic), 1e-5);
        assert_eq!((test.df, test.boundary), (1.0, Boundary::Interior));
    }
    assert_eq!(fit.score_test(null)?.kind, TestKind::Score(Information::Expected));
    Ok(())
}

/// The figures are from statsmodels' `f_test` and `wald_test`.
#[test]
fn f_and_robust_tests_match_statsmodels() -> Result<()> {
    let fit = regression()?.fit()?;
    assert_relative(fit.f_test(&[("c", 0.0)])?.p_value, 0.0012073849967756626, 1e-7);
    let joint = fit.f_test(&[("b", 1.0), ("c", 0.0)])?;
    assert_eq!((joint.df, joint.kind), (2.0, TestKind::F { residual_df: 9.0 }));
    assert_relative(joint.statistic, 26.077341780454066, 1e-7);
    assert_relative(joint.p_value, 0.0001799523562783661, 1e-6);
    assert_relative(fit.f_test(&[("total", 1.5)])?.p_value, 0.9565111116051644, 1e-6);
    let robust = fit.robust()?.wald_test(&[("b", 1.0), ("c", 0.0)])?;
    assert_relative(robust.statistic, 110.04233945924601, 1e-7);
    assert_relative(robust.p_value, 1.2723588020615647e-24, 1e-5);
    Ok(())
}

#[test]
fn ratio_and_score_tests_do_not_depend_on_how_the_null_is_written() -> Result<()> {
    let fit = regression()?.fit()?;
    let (plain, derived) = (&[("c", 0.0)], &[("ratio", 0.0)]);
    assert_relative(fit.lr_test(derived)?.statistic, fit.lr_test(plain)?.statistic, 1e-7);
    assert_relative(fit.score_test(derived)?.statistic, fit.score_test(plain)?.statistic, 1e-5);
    Ok(())
}

fn positive_means() -> Result<Model<'static>> {
    model! {
        data y = [0.5, 1.5, 0.0, 2.0], z = [-1.0, 0.5, -1.5, 0.0];
        param up > 0, down > 0;
        y ~ Normal(up, 1);
        z ~ Normal(down, 1);
    }
}

/// With a known sigma, all three statistics are n (mean − null)².
#[test]
fn a_null_on_a_bound_gets_the_half_and_half_reference() -> Result<()> {
    let fit = positive_means()?.fit()?;
    let null = &[("up", 0.0)];
    let restricted = positive_means()?.fix("up", 0.0)?.fit()?;
    for test in [
        fit.wald_test(null)?,
        fit.lr_test(null)?,
        fit.score_test(null)?,
        lr_test(&restricted, &fit)?,
    ] {
        assert_relative(test.statistic, 4.0, 1e-8);
        assert_relative(test.p_value, tail(1.0, 4.0) / 2.0, 1e-7);
        assert_eq!(test.boundary, Boundary::HalfAndHalf);
    }
    for test in [fit.lr_test(&[("down", 0.0)])?, fit.score_test(&[("down", 0.0)])?] {
        assert_eq!((test.statistic, test.p_value), (0.0, 1.0));
    }
    let one = fit.score_test(&[("up", 0.5), ("down", 0.0)])?;
    assert_relative(one.p_value, (tail(1.0, 1.0) + tail(2.0, 1.0)) / 2.0, 1e-7);
    let both = fit.lr_test(&[("up", 0.0), ("down", 0.0)])?;
    assert_eq!(both.boundary, Boundary::Conservative);
    assert_relative(both.p_value, tail(2.0, 4.0), 1e-7);
    Ok(())
}

/// The statistic and p-value are from scipy.
#[test]
fn a_poisson_is_the_edge_of_a_negative_binomial_and_a_geometric_is_not() -> Result<()> {
    let y = OVERDISPERSED;
    let full = model! { data y; param mu > 0, phi > 0; y ~ NegativeBinomial(mu, phi); }?.fit()?;
    let poisson = model! { data y; param rate > 0; y ~ Poisson(rate); }?.fit()?;
    for test in [lr_test(&poisson, &full)?, full.lr_test(&[("phi", f64::INFINITY)])?] {
        assert_relative(test.statistic, 19.51033853329958, 1e-8);
        assert_relative(test.p_value, 5.002834055227641e-06, 1e-6);
    }
    let geometric = model! { data y; param p in 0..1; y ~ Geometric(p); }?.fit()?;
    assert_eq!(lr_test(&geometric, &full)?.boundary, Boundary::Interior);
    assert_refused(lr_test(&full, &poisson), Usage, "the restricted fit first");
    assert_refused(lr_test(&geometric, &poisson), Usage, "use `compare`");
    assert_refused(full.f_test(&[("mu", 3.0)]), Usage, "needs a normal model");
    let worse = model! {
        data y, odd = [0, 1, 0, 1, 0, 1, 0, 1, 0, 1];
        param a, b;
        y ~ Poisson(exp(a + b * odd));
    }?;
    assert_refused(lr_test(&geometric, &worse.fit()?), Usage, "the higher log-likelihood");
    Ok(())
}

/// A row's score is y / rate − 1.
#[test]
fn without_expected_information_the_score_test_uses_row_scores() -> Result<()> {
    let y = OVERDISPERSED;
    let fit = model! { data y; param rate > 0; loglik += y * ln(rate) - rate; }?.fit()?;
    let test = fit.score_test(&[("rate", 2.0)])?;
    let scores = y.map(|y| f64::from(y) / 2.0 - 1.0);
    let (sum, squares) = (scores.iter().sum::<f64>(), scores.iter().map(|s| s * s).sum::<f64>());
    assert_eq!(test.kind, TestKind::Score(Information::OuterProduct));
    assert_relative(test.statistic, sum * sum / squares, 1e-10);
    Ok(())
}

/// The p-value is scipy's 2 × norm.sf(30).
#[test]
fn a_tiny_p_value_is_accurate() -> Result<()> {
    let fit = positive_means()?.fit()?;
    assert_relative(fit.wald_test(&[("up", 16.0)])?.p_value, 9.813427854295816e-198, 1e-6);
    Ok(())
}

#[test]
fn an_impossible_null_is_rejected_outright() -> Result<()> {
    let model = model! { data y = OVERDISPERSED; param rate > 0; y ~ Poisson(rate); report none = exp(-rate); }?;
    let fit = model.fit()?;
    assert_refused(fit.lr_test(&[("none", 2.0)]), Usage, "within its range");
    let test = fit.lr_test(&[("rate", 0.0)])?;
    assert_eq!((test.statistic, test.p_value), (f64::INFINITY, 0.0));
    assert_refused(fit.score_test(&[("rate", 0.0)]), Usage, "impossible");
    Ok(())
}

#[test]
fn what_would_mislead_is_refused() -> Result<()> {
    let fit = regression()?.fit()?;
    for test in
        [wilks::Fit::wald_test, wilks::Fit::lr_test, wilks::Fit::score_test, wilks::Fit::f_test]
    {
        assert_refused(test(&fit, &[]), Usage, "empty");
        assert_refused(test(&fit, &[("bb", 0.0)]), Usage, "the nearest is `b`");
        assert_refused(test(&fit, &[("b", 0.0), ("b", 1.0)]), Usage, "named twice");
        assert_refused(test(&fit, &[("sigma", -1.0)]), Usage, "outside its bounds");
        assert_refused(test(&fit, &[("b", f64::NAN)]), Usage, "not finite");
        let redundant = [("b", 1.0), ("c", 0.0), ("total", 1.0)];
        assert_refused(test(&fit, &redundant), Usage, "determine each other");
    }
    assert_refused(fit.f_test(&[("sigma", 1.0)]), Usage, "not linear");
    assert_refused(fit.f_test(&[("ratio", 1.0)]), Usage, "not linear");
    let robust = fit.robust()?;
    assert_refused(robust.lr_test(&[("c", 0.0)]), Usage, "robust");
    assert_refused(robust.score_test(&[("c", 0.0)]), Usage, "robust");
    assert_refused(lr_test(&fit, &robust), Usage, "robust");

    let map =
        model! { data y = [2, 0, 3]; param rate > 0; y ~ Poisson(rate); rate ~ Gamma(2, 3); }?
            .fit()?;
    assert_refused(map.lr_test(&[("rate", 1.0)]), Usage, "MAP");
    assert_refused(map.score_test(&[("rate", 1.0)]), Usage, "MAP");
    // The posterior is Gamma(7, 6), with mode 1 and curvature 6.
    assert_relative(map.wald_test(&[("rate", 2.0)])?.statistic, 6.0, 1e-7);
    Ok(())
}
