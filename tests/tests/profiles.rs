//! Profile intervals, curves and contours. Unless a test says otherwise, limits are from scipy:
//! `brentq` on a profile that `minimize_scalar` or a closed form gives.

use rand::SeedableRng;
use rand_distr::{Distribution, Gamma};
use rand_xoshiro::Xoshiro256PlusPlus;
use statrs::distribution::ContinuousCDF;
use wilks::ErrorKind::{BetterOptimum, NotIdentified, Usage};
use wilks::{End, Model, Options, Result, model};
use wilks_tests::checks::{assert_ends, assert_refused, assert_relative};
use wilks_tests::line::{self, regression};

/// The 95th percentile of chi-squared with one degree of freedom.
const CUTOFF: f64 = 3.841458820694124;
const INFINITY: f64 = f64::INFINITY;
const SKEWED: [f64; 6] = [1., 2., 3., 5., 8., 13.];

fn gamma(y: Vec<f64>) -> Result<Model<'static>> {
    model! {
        data y = y;
        param shape > 0, rate > 0;
        let d = Gamma(shape, rate);
        y ~ d;
        report q95 = quantile(d, 0.95);
        report beyond = sf(d, 60);
    }
}

fn counts(y: &[f64]) -> Result<Model<'_>> {
    model! {
        data y;
        param mu > 0, phi > 0;
        y ~ NegativeBinomial(mu, phi);
        report dispersion = 1 / phi;
        report twice = 2 * mu;
    }
}

#[test]
fn limits_do_not_depend_on_units() -> Result<()> {
    for unit in [1.0, 1e9, 1e-9, 1e18] {
        let fit = gamma(SKEWED.map(|y| y * unit).into())?.fit()?;
        assert_ends(fit.interval("shape", 0.95)?, 0.4971592674, 4.046029032);
        assert_ends(fit.interval("rate", 0.95)?, 0.06265705334 / unit, 0.8361294304 / unit);
        assert_ends(fit.interval("q95", 0.95)?, 7.608265231 * unit, 37.79652962 * unit);
    }
    Ok(())
}

#[test]
fn a_tiny_probability_keeps_its_digits() -> Result<()> {
    let interval = gamma(SKEWED.into())?.fit()?.interval("beyond", 0.95)?;
    assert_ends(interval, (-41.26280730132f64).exp(), (-4.55435966836f64).exp());
    Ok(())
}

/// For anything linear in the coefficients, the deviance is n ln(1 + t² / n), with Wald's t.
#[test]
fn linear_limits_have_a_closed_form() -> Result<()> {
    let fit = regression()?.fit()?;
    for (level, cutoff) in [(0.95, CUTOFF), (0.5, 0.454936423119572), (0.999999, 23.92812697687947)]
    {
        let t = (12.0 * (cutoff / 12.0).exp_m1()).sqrt();
        for name in ["a", "b", "total", "fitted[0]", "fitted[11]"] {
            let margin = t * fit.se(name)?;
            assert_ends(fit.interval(name, level)?, fit[name] - margin, fit[name] + margin);
        }
    }
    let fitted = fit.column("fitted")?;
    assert_relative(
        fitted.values[3],
        fit["a"] + fit["b"] * line::X[3] + fit["c"] * line::Z[3],
        1e-12,
    );
    assert_relative(fitted.se[3], fit.se("fitted[3]")?, 1e-10);
    Ok(())
}

#[test]
fn an_estimate_on_a_bound_has_an_interval_and_no_error() -> Result<()> {
    let y = [0; 5];
    let fit = model! {
        data y;
        param rate > 0;
        y ~ Poisson(rate);
        report none = exp(-rate);
        report square = rate * rate;
    }?
    .fit()?;
    let upper = CUTOFF / 10.0;
    let interval = fit.interval("rate", 0.95)?;
    assert_ends(interval, 0.0, upper);
    assert_eq!((interval.lower_end, interval.upper_end), (End::Open, End::Closed));
    assert_ends(fit.interval("none", 0.95)?, (-upper).exp(), 1.0);
    assert_ends(fit.interval("square", 0.95)?, 0.0, upper * upper);
    for name in ["rate", "none", "square"] {
        assert_refused(fit.se(name), Usage, "on its lower bound");
    }
    assert_refused(fit.covariance(), Usage, "`rate` is on its lower bound");
    Ok(())
}

#[test]
fn a_support_edge_and_a_kink_have_intervals() -> Result<()> {
    let fit = model! { data y = [1.0, 4.0, 2.5]; param top > 0; y ~ Uniform(0, top); }?.fit()?;
    assert_ends(fit.interval("top", 0.95)?, 4.0, 4.0 * (CUTOFF / 6.0).exp());

    // The deviance is 2n ln(S / 24), where S = Σ |y − m| is 34 − 5m below 1 and 6 + 3m from 7 to 20.
    let fit = model! { data y = [1, 2, 4, 7, 20]; param m, b > 0; y ~ Laplace(m, b); }?.fit()?;
    let sum = 24.0 * (CUTOFF / 10.0).exp();
    assert_ends(fit.interval("m", 0.95)?, (34.0 - sum) / 5.0, (sum - 6.0) / 3.0);
    assert_refused(fit.se("m"), Usage, "on a kink");
    Ok(())
}

/// S = Σ |y − m| is level at 1000 × 10 between the middle values, and 1000 × |4m − 16| outside all.
#[test]
fn a_level_stretch_at_the_optimum_is_no_open_end() -> Result<()> {
    let model = model! { data y = [1e3, 2e3, 6e3, 7e3]; param m, b > 0; y ~ Laplace(m, b); }?;
    let half_width = 2500.0 * (CUTOFF / 8.0).exp();
    for start in [2e3, 4e3, 6e3] {
        let interval = model.start("m", start)?.fit()?.interval("m", 0.95)?;
        assert_ends(interval, 4e3 - half_width, 4e3 + half_width);
    }
    Ok(())
}

/// The limit for `phi` is from mpmath.
#[test]
fn a_family_at_its_limit_has_intervals() -> Result<()> {
    let fit = counts(&[2., 3., 3., 4., 3., 2., 4., 3.])?.fit()?;
    assert_ends(fit.interval("phi", 0.95)?, 4.205566, INFINITY);
    assert_ends(fit.interval("dispersion", 0.95)?, 0.0, 1.0 / 4.205566);
    assert_refused(fit.se("dispersion"), Usage, "`phi` is at its family's limit");
    assert_relative(fit.se("twice")?, 2.0 * (3.0f64 / 8.0).sqrt(), 1e-8);
    let profile = fit.profile("phi")?;
    assert!(profile.points.len() > 20);
    assert!(profile.points.windows(2).all(|pair| pair[0].deviance >= pair[1].deviance));
    assert!(fit.contour("mu", "phi")?.regions.iter().all(|region| region.is_open));
    assert!(fit.contour("phi", "mu")?.regions.iter().all(|region| region.is_open));
    Ok(())
}

#[test]
fn an_end_that_the_data_leave_open_is_the_end_of_the_range() -> Result<()> {
    let fit = model! {
        data dose = [1, 2, 3, 4, 5, 6], y = [1.1, 1.8, 3.3, 3.6, 5.1, 5.6];
        param top > 0, half > 0, sigma > 0;
        y ~ Normal(top * dose / (half + dose), sigma);
        report affinity = 1 / half;
        report unbound = 100 * half / (half + 10);
    }?
    .fit()?;
    let lower = 11.90740921;
    assert_ends(fit.interval("half", 0.95)?, lower, INFINITY);
    assert_ends(fit.interval("affinity", 0.95)?, 0.0, 1.0 / lower);
    assert_ends(fit.interval("unbound", 0.95)?, 100.0 * lower / (lower + 10.0), 100.0);
    assert!(fit.profile("half")?.points.iter().all(|point| point.value.is_finite()));
    Ok(())
}

/// The linear predictor's upper limit is so high that its probability rounds to 1.
#[test]
fn a_probability_may_come_close_to_one_or_reach_it() -> Result<()> {
    let model = model! {
        data x = [-2.0, -1.0, -0.5, -0.1, 0.1, 0.5, 1.0, 2.0], y = [0, 0, 0, 1, 0, 1, 1, 1];
        param a, b;
        y ~ Bernoulli(logistic(a + b * x));
        report eta = a + 4 * b;
        report p = logistic(eta);
        report certain = logistic(a + 12 * b);
        report near_eta = a + 0.8 * b;
        report near = logistic(near_eta);
    }?;
    let fit = model.fit()?;
    let (eta, p) = (fit.interval("eta", 0.95)?, fit.interval("p", 0.95)?);
    assert!(eta.upper > 40.0);
    assert_relative(p.lower, 1.0 / (1.0 + (-eta.lower).exp()), 1e-7);
    assert_eq!(p.upper, 1.0);
    assert_refused(fit.interval("certain", 0.95), Usage, "less than its rounding");
    let (eta, p) = (fit.interval("near_eta", 0.95)?, fit.interval("near", 0.95)?);
    assert_relative(1.0 - p.upper, 1.0 / (1.0 + eta.upper.exp()), 1e-6);
    Ok(())
}

fn two_modes() -> Result<Model<'static>> {
    model! { data y = [-2.2, -1.8, 1.6, 2.2, 2.9]; param m; y ~ Cauchy(m, 1); }
}

/// The limits are from mpmath.
#[test]
fn the_interval_is_the_piece_around_the_estimate() -> Result<()> {
    let interval = two_modes()?.fit()?.interval("m", 0.95)?;
    assert_relative(interval.lower, 0.173888, 5e-6);
    assert_relative(interval.upper, 3.084263, 1e-6);
    Ok(())
}

#[test]
fn a_better_optimum_is_an_error_that_carries_it() -> Result<()> {
    let fit = two_modes()?.start("m", -1.6)?.fit_with(&Options::new().starts(1))?;
    assert_relative(fit["m"], -1.480903, 1e-6);
    let error = fit.interval("m", 0.95).unwrap_err();
    assert_eq!(error.kind(), BetterOptimum);
    assert_relative(error.better_fit().unwrap()["m"], 1.912562, 1e-6);
    assert_refused(fit.lr_test(&[("m", 2.0)]), BetterOptimum, "better_fit");
    Ok(())
}

/// The deviances are by enumeration.
#[test]
fn profiles_maximise_over_integers() -> Result<()> {
    let fit = model! {
        data day = 1..=14, y = [5, 4, 6, 3, 5, 4, 2, 3, 1, 2, 0, 1, 2, 1];
        param early > 0, late > 0, last: int in 1..=13;
        y ~ Poisson(if day <= last { early } else { late });
        report year = 2000 + last;
    }?
    .fit()?;
    assert_eq!((fit["last"], fit.k(), fit.theta().len()), (6.0, 3.0, 2));
    // With `last` held at 6, the lower limit would be 3.008983.
    assert_ends(fit.interval("early", 0.95)?, 2.779276015, 6.417172445);
    assert_ends(fit.interval("last", 0.95)?, 5.0, 10.0);
    assert_ends(fit.interval("year", 0.95)?, 2005.0, 2010.0);
    // Day 8 is within this cut-off, but day 7 is not.
    assert_ends(fit.interval("last", 0.5)?, 6.0, 6.0);
    let profile = fit.profile("last")?;
    assert!(profile.is_discrete && profile.points.len() == 13);
    assert_relative(profile.points[0].deviance, 9.481003529659, 1e-6);
    assert_refused(fit.se("last"), Usage, "an integer");
    assert_refused(fit.se("year"), Usage, "`last` is an integer");
    assert_refused(fit.contour("early", "last"), Usage, "discrete");
    Ok(())
}

/// Given the last early day, each rate is its stretch's mean.
#[test]
fn a_long_search_of_integers_is_the_same_on_any_threads() -> Result<()> {
    let y: Vec<u32> = (0..300).map(|day| day * day % 7 + if day < 170 { 3 } else { 0 }).collect();
    let model = model! {
        data day = 1..=300, y;
        param early > 0, late > 0, last: int in 1..=299;
        y ~ Poisson(if day <= last { early } else { late });
    }?;
    let profile = |threads| model.fit_with(&Options::new().threads(threads))?.profile("last");
    let height = |last: usize| {
        let parts =
            [&y[..last], &y[last..]].map(|part| (f64::from(part.iter().sum::<u32>()), part.len()));
        parts.iter().map(|&(sum, days)| 2.0 * sum * (sum / days as f64).ln()).sum::<f64>()
    };
    let (serial, best) = (profile(1)?, (1..300).map(height).fold(0.0, f64::max));
    assert_eq!(serial.points.len(), 299);
    for point in &serial.points {
        assert!((point.deviance - (best - height(point.value as usize))).abs() < 1e-7);
    }
    assert_eq!(profile(3)?, serial);
    Ok(())
}

#[test]
fn a_parameter_that_the_best_integers_leave_idle_is_named_with_them() -> Result<()> {
    let model = model! {
        data y = [0.1, -0.3, 0.2, -0.1];
        param shifted: int in 0..=1, gap > 1;
        y ~ Normal(if shifted == 1 { gap } else { 0 }, 1);
    }?;
    let words = "the best fit has `shifted` = 0, and there `gap` is not identified";
    assert_refused(model.fit(), NotIdentified, words);
    Ok(())
}

/// The posterior is Gamma(12, 8), and the effective k is the likelihood's share of the curvature.
#[test]
fn a_map_fit_profiles_the_posterior() -> Result<()> {
    let model = model! {
        data y = [2, 0, 3, 1, 4];
        param rate > 0, spare;
        y ~ Poisson(rate);
        rate ~ Gamma(2, 3);
        spare ~ Normal(1, 2);
        report both = rate + spare;
    }?;
    let fit = model.fit()?;
    assert_relative(fit.k(), 10.0 / 11.0, 1e-8);
    let deviance = |rate: f64| 2.0 * (11.0 * (1.375 / rate).ln() + 8.0 * (rate - 1.375));
    let interval = fit.interval("rate", 0.95)?;
    assert_relative(deviance(interval.lower), CUTOFF, 1e-6);
    assert_relative(deviance(interval.upper), CUTOFF, 1e-6);
    for point in fit.profile("rate")?.points {
        assert!((point.deviance - deviance(point.value)).abs() < 1e-7);
    }
    let mle = model.mle()?;
    assert_eq!((mle.k(), mle.theta().len()), (1.0, 1));
    assert_refused(mle.estimate("both"), Usage, "does not use `spare`");
    Ok(())
}

/// With c at 0 the deviance of the sum s is that of b alone. Its slope is 4(s − 1) + 2 for s > 0.
#[test]
fn a_report_of_a_lasso_has_an_interval() -> Result<()> {
    let fit = model! {
        data y = [1, 1, 1, 1], z = [0, 0, 0, 0];
        param b, c;
        y ~ Normal(b, 1);
        z ~ Normal(c, 1);
        b ~ Laplace(0, 0.5);
        c ~ Laplace(0, 0.05);
        report sum = b + c;
    }?
    .fit()?;
    // Below 0 the deviance is 1 − 12s + 4s².
    let lower = (3.0 - (8.0 + CUTOFF).sqrt()) / 2.0;
    assert_ends(fit.interval("sum", 0.95)?, lower, 0.5 + CUTOFF.sqrt() / 2.0);
    assert_refused(fit.se("sum"), Usage, "`c` is on a kink");
    Ok(())
}

#[test]
fn a_profile_runs_past_its_limits() -> Result<()> {
    let profile = gamma(SKEWED.into())?.fit()?.profile("q95")?;
    assert_relative(profile.cutoff, CUTOFF, 1e-12);
    let points = &profile.points;
    assert!(points.windows(2).all(|pair| pair[0].value < pair[1].value));
    assert!(points[0].deviance > 5.0 && points[points.len() - 1].deviance > 5.0);
    for limit in [profile.interval.lower, profile.interval.upper] {
        let point = points.iter().find(|point| point.value == limit).unwrap();
        assert_relative(point.deviance, CUTOFF, 1e-6);
    }
    Ok(())
}

/// For two linear names, the deviance is n ln(1 + W / n), with Wald's statistic W.
#[test]
fn a_contour_lies_on_its_cut_off() -> Result<()> {
    let fit = regression()?.fit()?;
    for names in [["a", "b"], ["total", "a"], ["fitted[0]", "total"]] {
        for region in fit.contour(names[0], names[1])?.regions {
            let boundary = &region.boundary;
            assert!(!region.is_open && boundary.len() > 50);
            assert_eq!(boundary.first(), boundary.last());
            assert_relative(region.cutoff, -2.0 * (1.0 - region.level).ln(), 1e-12);
            for &[first, second] in boundary {
                let wald = fit.wald_test(&[(names[0], first), (names[1], second)])?.statistic;
                assert_relative(12.0 * (wald / 12.0).ln_1p(), region.cutoff, 2e-3);
            }
        }
    }
    Ok(())
}

#[test]
fn rows_of_a_report_go_by_name() -> Result<()> {
    let fit = model! {
        data y = [3, 5, 10, 14], site: factor = ["north", "north", "south", "south"];
        param u[site];
        y ~ Poisson(exp(u[site]));
        report rate = exp(u);
        report capped = min(exp(u), 5);
    }?
    .fit()?;
    assert_relative(fit["rate[south]"], 12.0, 1e-8);
    assert_eq!(fit["rate[1]"], fit["rate[south]"]);
    let logs = fit.interval("u[north]", 0.95)?;
    assert_ends(fit.interval("rate[north]", 0.95)?, logs.lower.exp(), logs.upper.exp());
    assert_ends(fit.interval("capped[north]", 0.95)?, logs.lower.exp(), 5.0);
    assert_refused(fit.se("rate[sooth]"), Usage, "the nearest is `rate[south]`");
    assert_refused(fit.se("u"), Usage, "such as `u[north]`");
    Ok(())
}

#[test]
fn bad_requests_name_their_cause() -> Result<()> {
    let fit = regression()?.fit()?;
    for level in [0.0, 1.0, 95.0, -0.5, f64::NAN] {
        assert_refused(fit.interval("b", level), Usage, "not between 0 and 1");
        assert_refused(fit.wald_interval("b", level), Usage, "not between 0 and 1");
    }
    assert_refused(fit.interval("sigme", 0.95), Usage, "the nearest is `sigma`");
    assert_refused(fit.interval("fitted", 0.95), Usage, "is a column");
    assert_refused(fit.interval("fitted[12]", 0.95), Usage, "no row `12`");
    assert_refused(fit.interval("total[0]", 0.95), Usage, "is one number");
    assert_refused(fit.column("fited"), Usage, "the nearest is `fitted`");
    assert_refused(fit.contour("a", "a"), Usage, "named twice");
    assert_refused(fit.robust()?.interval("b", 0.95), Usage, "wald_interval");
    let held = regression()?.fix("c", 0.0)?.fit()?;
    assert_refused(held.interval("c", 0.95), Usage, "is constant");
    assert_refused(held.contour("b", "total"), Usage, "determine each other");
    Ok(())
}

/// The binomial standard error of the coverage is half a point.
#[test]
fn intervals_for_a_percentile_cover() -> Result<()> {
    let truth = statrs::distribution::Gamma::new(2.0, 0.5).unwrap().inverse_cdf(0.95);
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let (mut profile, mut wald) = (0.0, 0.0);
    for _ in 0..2000 {
        let y = Gamma::new(2.0, 2.0).unwrap().sample_iter(&mut random).take(50).collect();
        let fit = gamma(y)?.fit()?;
        profile += f64::from(fit.interval("q95", 0.95)?.contains(truth)) / 20.0;
        wald += f64::from(fit.wald_interval("q95", 0.95)?.contains(truth)) / 20.0;
    }
    println!("coverage: profile {profile:.2}%, Wald {wald:.2}%");
    assert!((profile - 95.0).abs() <= 1.5 && wald < profile, "profile {profile}, Wald {wald}");
    Ok(())
}
