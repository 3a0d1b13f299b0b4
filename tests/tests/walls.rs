//! Optima and profiles on an edge that several parameters set.
//!
//! Expected values are closed forms, or come from SciPy: `linprog` where the fit is a linear
//! programme and SLSQP elsewhere, with `brentq` for the ends of intervals.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use wilks::{ErrorKind, Fit, Result, model};
use wilks_tests::checks::{assert_ends, assert_refused, assert_relative};

const CUTOFF: f64 = 3.841458820694124;
const X: [f64; 10] = [0.3, 1.1, 1.9, 3.2, 4.0, 5.4, 6.1, 7.7, 8.2, 9.5];
const Y: [f64; 10] = [1.9, 2.2, 3.9, 3.8, 5.6, 6.9, 6.4, 8.9, 8.1, 10.3];

#[track_caller]
fn assert_theta(fit: &Fit, expected: &[f64], tolerance: f64) {
    assert_eq!(fit.theta().len(), expected.len());
    fit.theta().iter().zip(expected).for_each(|(&a, &b)| assert_relative(a, b, tolerance));
}

#[test]
fn uniform_errors_give_the_chebyshev_line() -> Result<()> {
    let fit = model! {
        data x = X, y = Y;
        param a, b, h > 0;
        y ~ Uniform(a + b * x - h, a + b * x + h);
        report at_5 = a + 5 * b;
    }?
    .fit()?;
    assert_theta(&fit, &[1.663, 0.86, 0.615], 1e-12);
    assert_refused(fit.se("b"), ErrorKind::Usage, "use `interval`");
    assert_ends(fit.interval("a", 0.95)?, 1.43859676, 1.978450176);
    assert_ends(fit.interval("b", 0.95)?, 0.8021192338, 0.9032481663);
    assert_ends(fit.interval("h", 0.95)?, 0.615, 0.615 * (CUTOFF / 20.0).exp());
    assert_ends(fit.interval("at_5", 0.95)?, 5.827182069, 6.093231724);
    Ok(())
}

/// Three rows are put exactly on the edges of the band, alternately, so that it is the narrowest.
#[test]
fn the_chebyshev_line_at_any_size_and_scale() -> Result<()> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for (n, scale) in [(10, 1e-6), (100, 1e6), (1000, 1.0), (10_000, 1e-6)] {
        let others =
            (3..n).map(|_| (random.random_range(0.0..10.0), random.random_range(-1.0..1.0)));
        let rows = [(1.0, 1.0), (4.0, -1.0), (9.0, 1.0)].into_iter().chain(others);
        let (x, y): (Vec<f64>, Vec<f64>) =
            rows.map(|(x, error)| (x, scale * (2.0 + 0.5 * x + error))).unzip();
        let model =
            model! { data x, y; param a, b, h > 0; y ~ Uniform(a + b * x - h, a + b * x + h); }?;
        assert_theta(&model.fit()?, &[2.0 * scale, 0.5 * scale, scale], 1e-10);
    }
    Ok(())
}

#[test]
fn a_centre_and_a_half_width() -> Result<()> {
    let fit = model! { data y = Y; param c, h > 0; y ~ Uniform(c - h, c + h); }?.fit()?;
    assert_theta(&fit, &[6.1, 4.2], 1e-13);
    // Moving the centre by d widens h by |d|.
    let reach = 4.2 * (CUTOFF / 20.0).exp_m1();
    assert_ends(fit.interval("c", 0.95)?, 6.1 - reach, 6.1 + reach);
    Ok(())
}

#[test]
fn an_end_for_each_group() -> Result<()> {
    let g = ["a", "b", "a", "b", "a", "b", "a", "b", "a", "a"];
    let fit = model! { data y = Y, g: factor; param top[g]; y ~ Uniform(0, top[g]); }?.fit()?;
    assert_theta(&fit, &[10.3, 8.9], 1e-14);
    assert_ends(fit.interval("top[b]", 0.95)?, 8.9, 8.9 * (CUTOFF / 8.0).exp());
    Ok(())
}

#[test]
fn frontiers() -> Result<()> {
    let (x, y) = (X, Y);
    let fit = model! { data x, y; param a, b; y ~ Uniform(0, exp(a + b * x)); }?.fit()?;
    assert_theta(&fit, &[1.1263242724207878, 0.1491105813300789], 1e-12);
    assert_ends(fit.interval("b", 0.95)?, 0.06448792569, 0.2338749351);

    let model =
        model! { data x, y; param a, b, rate > 0; y ~ Exponential(rate).shifted(a + b * x); };
    let fit = model?.fit()?;
    assert_theta(&fit, &[1.048, 0.86, 1.480165778567201], 1e-7);
    assert_relative(fit.se("rate")?, 1.480165778567201 / 10_f64.sqrt(), 1e-6);
    assert_ends(fit.interval("b", 0.95)?, 0.7671010953, 0.9013480674);
    Ok(())
}

#[test]
fn a_remaining_weight_of_0() -> Result<()> {
    let y = [0, 0, 0, 1, 1, 1, 1, 1];
    let fit = model! { data y; param a in 0..1, b in 0..1; y ~ Categorical([a, b, _]); }?.fit()?;
    assert_theta(&fit, &[0.375, 0.625], 1e-7);
    let binomial = |a: f64| 3.0 * a.ln() + 5.0 * (1.0 - a).ln();
    let interval = fit.interval("a", 0.95)?;
    for end in [interval.lower, interval.upper] {
        assert_relative(2.0 * (binomial(0.375) - binomial(end)), CUTOFF, 1e-6);
    }

    let fit = model! {
        data y = [-0.5, 0.3, 1.1, -1.2, 0.2, 3.1, 2.4, 3.9];
        param a in 0..1, b in 0..1;
        y ~ Mixture(a => Normal(0, 1), b => Normal(3, 1), _ => Normal(6, 1));
    }?
    .fit()?;
    assert_theta(&fit, &[0.615203996, 0.384796004], 1e-7);
    assert_ends(fit.interval("a", 0.95)?, 0.256722013, 0.9024754515);
    Ok(())
}

#[test]
fn an_additive_rate() -> Result<()> {
    let line = |y: [i32; 5]| {
        model! { data x = [0, 1, 2, 3, 4], y = y.to_vec(); param a, b; y ~ Poisson(a + b * x); }?
            .fit()
    };
    // The optimum is inside, and only the profile meets the edge.
    let fit = line([0, 3, 2, 2, 3])?;
    assert_ends(fit.interval("b", 0.95)?, -0.3284733405, 1.731624095);
    let on_edge = 10.0 * (1.5_f64.ln() - 1.5) + (4.0 * 9.0 * 64.0 / 144.0_f64).ln();
    let statistic = fit.lr_test(&[("b", 1.5)])?.statistic;
    assert_relative(statistic, 2.0 * (fit.log_likelihood() - on_edge), 1e-7);

    // A declared bound gives the same profile.
    let bounded = model! {
        data x = [0, 1, 2, 3, 4], y = [0, 3, 2, 2, 3];
        param a > 0, b;
        y ~ Poisson(a + b * x);
    }?;
    assert_ends(bounded.fit()?.interval("b", 0.95)?, -0.3284733405, 1.731624095);

    let fit = line([4, 3, 3, 1, 0])?;
    assert_theta(&fit, &[4.4, -1.1], 1e-7);
    assert_ends(fit.interval("a", 0.95)?, 2.244154192, 7.535698523);
    assert_ends(fit.interval("b", 0.95)?, -1.883924631, -0.3306098527);
    Ok(())
}

#[test]
fn an_additive_risk() -> Result<()> {
    let (x, y) = ([0, 1, 2, 3, 4], [4, 7, 9, 12, 12]);
    let fit = model! { data x, y; param p, d; y ~ Binomial(12, p + d * x); }?.fit()?;
    assert_theta(&fit, &[0.4322037166, 0.1419490708], 1e-7);
    assert_ends(fit.interval("p", 0.95)?, 0.2287043637, 0.6310191653);
    assert_ends(fit.interval("d", 0.95)?, 0.0918936723, 0.1928239091);
    Ok(())
}

#[test]
fn a_relative_risk_whose_profile_meets_a_risk_of_1() -> Result<()> {
    let fit = model! {
        data x = [0, 1, 2, 3], n = [20, 20, 20, 2], cases = [5, 8, 10, 2];
        param a, b;
        cases ~ Binomial(n, exp(a + b * x));
        report relative_risk = exp(b);
    }?
    .fit()?;
    let (lower, upper) = (0.07206764985_f64, 0.7038518477_f64);
    assert_ends(fit.interval("a", 0.95)?, -2.111555543, -0.8828718788);
    assert_ends(fit.interval("b", 0.95)?, lower, upper);
    assert_ends(fit.interval("relative_risk", 0.95)?, lower.exp(), upper.exp());
    Ok(())
}

#[test]
fn a_fitted_risk_of_1() -> Result<()> {
    let (x, z, y) = ([0, 1, 2, 3, 0, 1, 2], [0, 0, 0, 0, 1, 1, 1], [5, 9, 14, 20, 3, 4, 9]);
    let fit =
        model! { data x, z, y; param a, b, c; y ~ Binomial(20, exp(a + b * x + c * z)); }?.fit()?;
    // From mpmath, with a = −3b.
    assert_theta(&fit, &[-1.284282327463, 0.428094109154, -0.507486210713], 1e-8);
    assert_ends(fit.interval("b", 0.95)?, 0.2960922276, 0.594850001);
    assert_ends(fit.interval("c", 0.95)?, -1.026948095, -0.06458492771);
    // That of the regression on x − 3 and z, which is the model along the edge.
    assert_relative(fit.se("c")?, 0.2434976031, 1e-6);
    assert_refused(fit.se("a"), ErrorKind::Usage, "use `interval`");
    Ok(())
}

#[test]
fn ridges_runaways_and_exact_fits_are_still_refused() -> Result<()> {
    let (x, y) = (X, Y);
    let ridge = model! { data y; param a, b; y ~ Uniform(0, a + b); }?;
    assert_refused(ridge.fit(), ErrorKind::NotIdentified, "`a` and `b`");
    let exact =
        model! { data x; param a, b, h > 0; 2 * x ~ Uniform(a + b * x - h, a + b * x + h); }?;
    assert_refused(exact.fit(), ErrorKind::NoFiniteOptimum, "without bound");
    let (x, z, y) = ([0, 1, 2, 3, 0], [0, 0, 0, 0, 1], [5, 9, 14, 20, 0]);
    let runaway =
        model! { data x, z, y; param a, b, c; y ~ Binomial(20, exp(a + b * x + c * z)); }?;
    assert_refused(runaway.fit(), ErrorKind::NoFiniteOptimum, "`c`");
    Ok(())
}

#[test]
fn a_report_may_end_on_the_edge() -> Result<()> {
    let fit = model! {
        data x = [0, 1, 2, 3], y = [5, 9, 14, 20];
        param a, b;
        y ~ Binomial(20, exp(a + b * x));
        report top = exp(a + 3 * b);
    }?
    .fit()?;
    assert_refused(fit.se("top"), ErrorKind::Usage, "is on an edge");
    // From mpmath.
    assert_ends(fit.interval("top", 0.95)?, 0.9169042804, 1.0);
    Ok(())
}

/// Under a prior too wide to matter, the effective number of parameters is their number.
#[test]
fn an_edge_counts_as_a_parameter() -> Result<()> {
    let (x, y) = ([0, 1, 2, 3, 4], [4, 3, 3, 1, 0]);
    let fit =
        model! { data x, y; param a, b; y ~ Poisson(a + b * x); b ~ Normal(0, 1e4); }?.fit()?;
    assert_relative(fit.k(), 2.0, 1e-6);
    Ok(())
}
