//! Supports that depend on parameters. Expected values are closed forms.

use wilks::{ErrorKind, Model, Result, model};
use wilks_tests::checks::{assert_ends, assert_refused, assert_relative};

#[test]
fn an_edge_may_be_a_function_of_one_parameter() -> Result<()> {
    let (y, x) = ([1.0, -4.1, 2.5], [0.3, 3.0, 1.0]);
    // The profile of a width w is 3 ln w, which rises by half of χ²(0.95) over this factor.
    let reach = (3.841458820694124_f64 / 6.0).exp();
    let fit = model! { data y; param h > 0; y ~ Uniform(-h, h); }?.fit()?;
    assert_ends(fit.interval("h", 0.95)?, 4.1, 4.1 * reach);
    for (model, expected) in [
        (model! { data y; param h > 0; abs(y) ~ Uniform(0, 3 * h); }?, 4.1 / 3.0),
        (model! { data y; param h; y ~ Uniform(0.7 - h / 7, 5); }?, 33.6),
        (model! { data y; param h; abs(y) ~ Uniform(0, exp(h)); }?, 4.1_f64.ln()),
        (model! { data y, x; param h; abs(y) ~ Uniform(0, h * x); }?, 1.0 / 0.3),
        (model! { data y, x = x.map(|x| -x); param h; abs(y) ~ Uniform(0, h * x); }?, -1.0 / 0.3),
    ] {
        assert_relative(model.fit()?["h"], expected, 1e-12);
    }
    Ok(())
}

#[test]
fn a_mode_may_rest_on_the_edge_of_its_prior() -> Result<()> {
    let (y, site) = ([1.0, 4.0, 0.5, 5.0], ["a", "b", "a", "b"]);
    let model = model! { data y; param rate > 0; y ~ Exponential(rate); rate ~ Uniform(1, 2); }?;
    let fit = model.start("rate", 5.0)?.fit()?;
    assert_eq!((fit["rate"], fit.interval("rate", 0.95)?.lower), (1.0, 1.0));
    assert_relative(model.mle()?["rate"], 4.0 / 10.5, 1e-7);
    assert_relative(model.fix("rate", 3.0)?.fit()?.log_posterior(), 4.0 * 3_f64.ln() - 31.5, 1e-12);

    let model = model! {
        data y, site: factor, least: scalar = 2.0;
        param u[site];
        y ~ Normal(u[site], 1);
        u ~ Normal(0, 1).truncated(least..);
    }?;
    let fit = model.fit()?;
    assert_eq!(fit["u[a]"], 2.0);
    assert_relative(fit["u[b]"], 3.0, 1e-7);
    assert_relative(model.mle()?["u[a]"], 0.75, 1e-7);
    assert_eq!(model.fix("u[b]", 0.0)?.fit()?.column("u")?.values, [2.0, 0.0]);

    let fit = model! { data y; param mu; -y ~ Normal(mu, 1); mu ~ Exponential(1); }?.fit()?;
    assert_eq!(fit["mu"], 0.0);
    Ok(())
}

#[test]
fn a_prior_of_shape_one_includes_its_end() -> Result<()> {
    let y = [0, 0, 0];
    let flat = model! { data y; param p in 0..1; 1 - y ~ Bernoulli(p); p ~ Beta(1, 1); }?.fit()?;
    assert_eq!((flat["p"], flat.log_posterior()), (1.0, 0.0));
    let fit = model! { data y; param rate > 0; y ~ Poisson(rate); rate ~ Gamma(1, 2); }?.fit()?;
    assert_ends(fit.interval("rate", 0.95)?, 0.0, 3.841458820694124 / 10.0);

    // The mode is (a − 1) / (a + b + 1).
    for (a, b, mode, density) in [(1.0, 3.0, 0.0, 3.0), (3.0, 1.0, 0.4, 0.48 * 0.216_f64)] {
        let model = model! {
            data y, a: scalar, b: scalar;
            param p in 0..1;
            y ~ Bernoulli(p);
            p ~ Beta(a, b);
        }?;
        assert_relative(model.fit()?["p"], mode, 1e-7);
        assert_relative(model.fit()?.log_posterior(), density.ln(), 1e-10);
    }
    Ok(())
}

fn rivals(y: &[f64]) -> Result<Model<'_>> {
    model! {
        data y;
        param h: int in 0..=2, mu;
        if h == 0 { y ~ LogNormal(mu, 1); }
        else if h == 1 { y ~ Uniform(0, 30); }
        else { y ~ Exponential(exp(-mu)); }
    }
}

#[test]
fn a_value_outside_one_support_rules_out_that_hypothesis() -> Result<()> {
    for y in [[0.0, 1.0, 5.0], [0.0, 1.0, 35.0]] {
        let (fit, mean) = (rivals(&y)?.fit()?, y.iter().sum::<f64>() / 3.0);
        assert_eq!(fit["h"], 2.0);
        assert_relative(fit.log_likelihood(), -3.0 * (mean.ln() + 1.0), 1e-9);
    }
    assert_refused(rivals(&[1.0, -1.0]), ErrorKind::Data, "row 2");

    let (y, day) = ([2.0, 4.0, 0.5, 1.5], [1, 2, 3, 4]);
    let fit = model! {
        data y, day;
        param tau: int in 2..=4, rate > 0;
        if day < tau { y ~ Poisson(rate); } else { y ~ Uniform(0, 2); }
    }?
    .fit()?;
    assert_eq!(fit["tau"], 3.0);
    assert_relative(fit["rate"], 3.0, 1e-7);
    Ok(())
}

/// The likelihood of these wide windows rises for ever as the Gamma narrows to a point.
#[test]
fn rounding_far_along_a_runaway_is_no_optimum() -> Result<()> {
    let model = model! {
        data width = [6.443926086036704, 12.36932737229843, 0.8970398101832047, 3.3174426752072166,
            0.9265828736534774, 13.786550001365859, 3.6982029957102522, 0.2550796176596202,
            10.43975666768826, 5.057696426109781];
        data lo = [8.175591629838957, 5.026266604312692, -0.06543518906212609, 3.2581716177680464,
            0.6412216619775872, 2.3789273114814122, 4.630503322971842, 1.6199886299519137,
            1.0115018578054653, 1.9067389111267719];
        param shape > 0, rate > 0;
        (lo..lo + 3.775818270125734) - (0..width) ~ Gamma(shape, rate);
    }?;
    assert_refused(model.fit(), ErrorKind::NoFiniteOptimum, "`shape`");
    Ok(())
}

#[test]
fn a_spread_of_nothing_is_refused() -> Result<()> {
    let y = [3, 5, 4, 8, 2, 6];
    let counts =
        model! { data y; param r > 0; y ~ Poisson(r); report q = quantile(Poisson(r), 0.9); }?;
    assert_refused(counts.fit()?.se("q"), ErrorKind::Usage, "level at the estimate");
    let shifted = model! { data y; param c < 1, r > 0; loglik += ln_pdf(Exponential(r), y - c); }?;
    let refits = shifted.fit()?.bootstrap(50, 1)?;
    assert_refused(refits.se("c"), ErrorKind::Usage, "on its bound");
    assert!(refits.to_string().contains("on its bound in every refit"));
    Ok(())
}

/// Over half are cured at the estimate, but not at every point that the data allow. The values
/// are from scipy.
#[test]
fn an_infinite_median_has_a_finite_lower_limit() -> Result<()> {
    let fit = model! {
        data t = [1, 2, 3, 2, 50, 50, 50, 50, 50], event = [1, 1, 1, 1, 0, 0, 0, 0, 0];
        param p in 0..1, r > 0;
        let d = Mixture(p => Point(INFINITY), _ => Exponential(r));
        if event { t ~ d; } else { t.. ~ d; }
        report median = quantile(d, 0.5);
        report late = quantile(d, 0.95);
    }?
    .fit()?;
    assert_ends(fit.interval("median", 0.95)?, 1.470027479, f64::INFINITY);
    assert_relative(fit.lr_test(&[("median", 2.0)])?.statistic, 2.231341298, 1e-6);
    assert_ends(fit.interval("late", 0.95)?, f64::INFINITY, f64::INFINITY);
    Ok(())
}
