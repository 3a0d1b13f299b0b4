//! Optima that are hard to find or to judge. Expected values are closed forms, or from mpmath at
//! 30 digits where they are given to six decimals.

use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;
use wilks::ErrorKind::{NoFiniteOptimum, NotIdentified};
use wilks::{Fit, Model, Options, Result, model};
use wilks_tests::checks::{assert_decimals, assert_refused, assert_relative};
use wilks_tests::normals;

#[track_caller]
fn assert_interval(fit: &Fit, name: &str, lower: f64, upper: f64) {
    let interval = fit.interval(name, 0.95).unwrap();
    assert_decimals(interval.lower, lower);
    assert_decimals(interval.upper, upper);
}

fn gamma(y: &[f64]) -> Result<Model<'_>> {
    model! { data y; param shape > 0, rate > 0; y ~ Gamma(shape, rate); }
}

fn logistic<'a>(x: &'a [f64], y: &'a [f64]) -> Result<Model<'a>> {
    model! {
        data x, y;
        param intercept, slope;
        y ~ Bernoulli(logistic(intercept + slope * x));
        slope ~ Normal(0, 2.5);
    }
}

fn regression<'a>(x: &'a [Vec<f64>], y: &'a [f64]) -> Result<Model<'a>> {
    model! { data x: matrix, y; param b[x], sigma > 0; y ~ Normal(dot(x, b), sigma); }
}

fn mixture(y: &[f64]) -> Result<Model<'_>> {
    model! {
        data y;
        param w in 0..1, m1, m2, s1 > 0, s2 > 0;
        y ~ Mixture(w => Normal(m1, s1), _ => Normal(m2, s2));
    }
}

fn group_rates<'a>(group: &'a [usize], y: &'a [f64]) -> Result<Model<'a>> {
    model! { data group: factor, y; param b0, u[group] baseline; y ~ Poisson(exp(b0 + u[group])); }
}

#[test]
fn a_start_by_a_lesser_mode_still_finds_the_best() -> Result<()> {
    let y = [-2.2, -1.8, 1.6, 2.2, 2.9];
    let fit = model! { data y; param m start -1.6; y ~ Cauchy(m, 1); }?.fit()?;
    assert_decimals(fit["m"], 1.912562);
    assert_decimals(fit.log_likelihood(), -12.155854);
    assert_interval(&fit, "m", 0.173888, 3.084263);
    Ok(())
}

#[test]
fn units_and_far_starts_do_not_matter() -> Result<()> {
    for unit in [1e9, 1e-9] {
        let y = [1.0, 2.0, 3.0, 5.0, 8.0, 13.0].map(|y| y * unit);
        let far = gamma(&y)?.start("shape", 1e6)?.start("rate", 1.0)?;
        for fit in [gamma(&y)?.fit()?, far.fit_with(&Options::new().starts(1))?] {
            assert_decimals(fit["shape"], 1.648255);
            assert_decimals(fit.se("shape")?, 0.872321);
        }
    }
    Ok(())
}

#[test]
fn a_family_rests_at_its_limit() -> Result<()> {
    let y = [2, 3, 3, 4, 3, 2, 4, 3];
    let fit =
        model! { data y; param mean > 0, phi > 0; y ~ NegativeBinomial(mean, phi); }?.fit()?;
    assert_decimals(fit["mean"], 3.0);
    assert_eq!(fit["phi"], f64::INFINITY);
    assert_decimals(fit.log_likelihood(), -12.542745);
    assert_decimals(fit.se("mean")?, (3.0_f64 / 8.0).sqrt());
    assert_interval(&fit, "phi", 4.205566, f64::INFINITY);

    let y = [1, 2, 3, 4, 5, 6, 7];
    let fit =
        model! { data y; param nu > 0, mu, sigma > 0; y ~ StudentT(nu, mu, sigma); }?.fit()?;
    assert_eq!(fit["nu"], f64::INFINITY);
    assert_decimals(fit["sigma"], 2.0);
    Ok(())
}

#[test]
fn separation_is_named_and_a_prior_cures_it() -> Result<()> {
    let partial = ([0., 0., 0., 0., 1., 1., 1.], [0., 0., 1., 1., 1., 1., 1.]);
    let tied = ([1., 2., 3., 3., 4., 5., 6.], [0., 0., 0., 1., 1., 1., 1.]);
    let complete = ([1., 2., 3., 4., 5., 6., 7.], [0., 0., 0., 1., 1., 1., 1.]);
    for (x, y) in [partial, tied, complete] {
        logistic(&x, &y)?.fit()?;
        for (unit, shift) in [(1.0, 0.0), (1e9, 0.0), (1e-9, 0.0), (1.0, 1e6)] {
            let x = x.map(|x| x * unit + shift);
            assert_refused(logistic(&x, &y)?.mle(), NoFiniteOptimum, "`slope` goes to infinity");
            assert_refused(logistic(&x, &y)?.mle(), NoFiniteOptimum, "prior");
        }
    }
    let empty_level = group_rates(&[0, 0, 1, 1, 2, 2], &[3., 1., 0., 0., 2., 5.])?.fit();
    assert_refused(empty_level, NoFiniteOptimum, "as `u[1]` goes to minus infinity,");
    Ok(())
}

#[test]
fn a_runaway_along_a_curved_valley_is_named() -> Result<()> {
    let (x, y) = ([1, 2, 3, 4, 5, 6], [0.9, 2.1, 2.9, 4.2, 5.0, 6.4]);
    let model = model! {
        data x, y;
        param top > 0, half > 0, sigma > 0;
        y ~ Normal(top * x / (half + x), sigma);
    }?;
    assert_refused(model.fit(), NoFiniteOptimum, "`half` goes to infinity");
    Ok(())
}

/// With a deviation above the mean, the best truncated Normal is its limit, the Exponential.
#[test]
fn a_slow_runaway_is_not_taken_for_a_ridge() -> Result<()> {
    let y = [0.01, 0.05, 0.1, 0.3, 0.6, 1.0, 2.0, 6.0];
    let model = model! { data y; param m, s > 0; y ~ Normal(m, s).truncated(0..); }?;
    assert_refused(model.fit(), NoFiniteOptimum, "`m` goes to minus infinity");
    // Here the fit is finite, but the Exponential's log-likelihood, −8 (1 + ln mean), is nearly as high.
    let y = [0.1, 0.3, 0.5, 0.8, 1.0, 1.3, 1.9, 2.6];
    let fit = model! { data y; param m, s > 0; y ~ Normal(m, s).truncated(0..); }?.fit()?;
    assert!(fit.log_likelihood() + 8.0 * (1.0 + (8.5_f64 / 8.0).ln()) < 1.9);
    assert_eq!(fit.interval("m", 0.95)?.lower, f64::NEG_INFINITY);
    Ok(())
}

#[test]
fn map_has_no_jacobian() -> Result<()> {
    let y = [2, 0, 3, 1, 4];
    let model = model! { data y; param rate > 0; y ~ Poisson(rate); rate ~ Gamma(2, 3); }?;
    assert_relative(model.fit()?["rate"], 1.375, 1e-8);
    assert_decimals(model.mle()?.aic(), 19.462977);
    Ok(())
}

#[test]
fn ridges_are_named() -> Result<()> {
    let y = [2, 0, 3, 1, 4];
    let ridges = [
        model! { data y; param a > 0, b > 0; y ~ Poisson(a * b); }?,
        model! { data y; param a, b; y ~ Poisson(a * b); }?,
        model! { data y; param a > 0, b > 0; y ~ Poisson(a + b); }?,
        model! { data y; param a, b, s > 0; y ~ Normal(a + b * b * b, s); }?,
    ];
    for ridge in ridges {
        assert_refused(ridge.fit(), NotIdentified, "`a` and `b` are");
        assert_refused(
            ridge.start("a", 30.0)?.start("b", 0.1)?.fit(),
            NotIdentified,
            "`a` and `b` are",
        );
    }
    let (z, y) = (normals(60, 1), normals(20, 2));
    let x: Vec<_> = z.chunks(3).map(|z| vec![1.0, z[0], z[1], z[2], 0.1 * z[0] + z[2]]).collect();
    assert_refused(regression(&x, &y)?.fit(), NotIdentified, "`b[1]`, `b[3]` and `b[4]` are");
    let x: Vec<_> = z.chunks(3).map(|z| vec![1.0, 0.0, z[1]]).collect();
    assert_refused(regression(&x, &y)?.fit(), NotIdentified, "`b[1]` is");
    Ok(())
}

#[test]
fn a_ridge_is_found_from_its_end_on_a_bound() -> Result<()> {
    for seed in 0..40 {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let unit = 10_f64.powi(seed as i32 % 10 - 5);
        let y: Vec<f64> = (0..40).map(|_| unit * random.sample::<f64, _>(StandardNormal)).collect();
        let model = model! { data y; param m, s > 0, u > 0; y ~ Normal(m, sqrt(s * s + u * u)); }?;
        assert_refused(model.fit(), NotIdentified, "`s`");
        // Known errors that exceed the spread leave nothing to `s`.
        assert_eq!(model.fix("u", 3.0 * unit)?.fit()?["s"], 0.0);
    }
    Ok(())
}

#[test]
fn separation_is_not_taken_for_a_ridge() -> Result<()> {
    for (seed, n) in [30, 300, 3000].into_iter().cycle().take(12).enumerate() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed as u64);
        let x: Vec<f64> = (0..n).map(|_| random.sample(StandardNormal)).collect();
        let site: Vec<usize> = (0..n).map(|row| row % 2).collect();
        for cut in [0.3, f64::INFINITY] {
            let model = model! {
                data x, cut: scalar, site: factor;
                param a, b, u[site] baseline;
                x > cut ~ Bernoulli(logistic(a + b * x + u[site]));
            }?;
            assert_refused(model.fit(), NoFiniteOptimum, "prior");
        }
        let threshold =
            model! { data x; param m, h > 0; x > 0.1 ~ Bernoulli(logistic(h * (x - m))); }?;
        assert_refused(threshold.fit(), NoFiniteOptimum, "`h`");
        let interaction = model! {
            data x, site;
            param a, b, u, v;
            site == 1 || sin(99 * x) > 0 ~ Bernoulli(logistic(a + b * x + site * (u + v * x)));
        }?;
        assert_refused(interaction.fit(), NoFiniteOptimum, "prior");
    }
    Ok(())
}

#[test]
fn estimates_rest_on_bounds_and_edges() -> Result<()> {
    let y = [0; 5];
    let fit = model! { data y; param rate > 0; y ~ Poisson(rate); }?.fit()?;
    assert_eq!((fit["rate"], fit.log_likelihood()), (0.0, 0.0));
    assert_interval(&fit, "rate", 0.0, 0.384146);
    assert!(fit.se("rate").is_err());

    let y = [1.0, 4.0, 2.5];
    let fit = model! { data y; param top > 0; y ~ Uniform(0, top); }?.fit()?;
    assert_eq!(fit["top"], 4.0);
    assert_interval(&fit, "top", 4.0, 7.587768);

    let y = [1, 2, 3, 2, 1, 0, 3, 4];
    let inflated = model! {
        data y;
        param p in 0..1, rate > 0;
        y ~ Mixture(p => Point(0), _ => Poisson(rate));
    }?;
    assert_eq!(inflated.fit()?["p"], 0.0);
    assert_decimals(inflated.fit()?.se("rate")?, 0.5);

    // The slope in `extra` is 0 on its bound, so only the curvature says to stay.
    let y = [0.5, -0.5, 0.2, -0.2];
    let fit =
        model! { data y; param mu, extra > 0; y ~ Normal(mu, sqrt(1 + extra * extra)); }?.fit()?;
    assert_eq!(fit["extra"], 0.0);
    Ok(())
}

#[test]
fn many_rates_rest_on_their_bound_at_once() -> Result<()> {
    let group: Vec<usize> = (0..600).map(|row| row / 2).collect();
    let y: Vec<usize> = group.iter().map(|group| group % 3).collect();
    let fit = model! { data group: factor, y; param rate[group] > 0; y ~ Poisson(rate[group]); }?
        .fit()?;
    fit.theta()
        .iter()
        .zip(0..)
        .for_each(|(&rate, group)| assert_relative(rate, f64::from(group % 3), 1e-7));
    Ok(())
}

#[test]
fn an_exact_match_has_no_finite_optimum() -> Result<()> {
    for y in [&[3.0, 3.0, 3.0][..], &[3.0], &[0.0, 0.0], &[0.1; 7]] {
        let fit = model! { data y; param mu, sigma > 0; y ~ Normal(mu, sigma); }?.fit();
        assert_refused(fit, NoFiniteOptimum, "`sigma` goes to 0");
    }
    assert_refused(gamma(&[3.0, 3.0, 3.0])?.fit(), NoFiniteOptimum, "`shape` goes to infinity");
    let x: Vec<_> = normals(10, 3).iter().map(|&x| vec![1.0, x]).collect();
    let y: Vec<f64> = x.iter().map(|x| 0.3 + 1.7 * x[1]).collect();
    assert_refused(regression(&x, &y)?.fit(), NoFiniteOptimum, "`sigma` goes to 0");
    Ok(())
}

#[test]
fn a_mixture_leaves_the_spike_for_the_interior_optimum() -> Result<()> {
    let y: Vec<f64> =
        normals(60, 4).iter().zip([0.0, 40.0].into_iter().cycle()).map(|(z, m)| z + m).collect();
    let spike = [("w", 0.02), ("m1", y[0]), ("s1", 1e-5), ("m2", 20.0), ("s2", 20.0)];
    let model =
        spike.iter().try_fold(mixture(&y)?, |model, &(name, value)| model.start(name, value))?;
    assert_refused(model.fit_with(&Options::new().starts(1)), NoFiniteOptimum, "`s1` goes to 0");
    let fit = model.fit()?;
    assert_decimals(fit["w"], 0.5);
    assert_decimals(fit["m1"].min(fit["m2"]), y.iter().step_by(2).sum::<f64>() / 30.0);
    Ok(())
}

#[test]
fn the_users_start_wins_a_tie() -> Result<()> {
    let y: Vec<f64> =
        normals(80, 5).iter().zip([0.0, 6.0].into_iter().cycle()).map(|(z, m)| z + m).collect();
    for (first, second) in [(0.0, 6.0), (6.0, 0.0)] {
        let fit = mixture(&y)?.start("m1", first)?.start("m2", second)?.fit()?;
        assert!((fit["m1"] - first).abs() < 1.0, "{fit}");
    }
    Ok(())
}

/// At the ends of the range one side has one value or none, and so no optimum.
#[test]
fn integers_pass_over_degenerate_values() -> Result<()> {
    let (t, y) = ([1, 2, 3, 4, 5, 6, 7, 8], [1.0, 1.2, 0.8, 1.0, 5.0, 7.0, 3.0, 5.0]);
    let fit = model! {
        data t, y;
        param tau: int in 0..=8, m1, m2, s1 > 0, s2 > 0;
        if t <= tau { y ~ Normal(m1, s1); } else { y ~ Normal(m2, s2); }
    }?
    .fit()?;
    assert_eq!(fit["tau"], 4.0);
    assert_relative(fit["s2"], 2_f64.sqrt(), 1e-7);
    Ok(())
}

/// Each level's estimate is the log of its mean over the first level's.
#[test]
fn thousands_of_levels_are_fitted() -> Result<()> {
    let group: Vec<usize> = (0..6000).map(|row| row % 2000).collect();
    let y: Vec<f64> = group.iter().map(|group| (1 + group % 7) as f64).collect();
    let fit = group_rates(&group, &y)?.fit()?;
    assert_decimals(fit["u[1999]"], 5_f64.ln());
    assert_decimals(fit.se("u[1999]")?, (1.0_f64 / 3.0 + 1.0 / 15.0).sqrt());
    Ok(())
}

/// A 2 × 2 table has a closed form, and here any subsample misses one of its cells.
#[test]
fn a_subsample_does_not_mislead() -> Result<()> {
    let rows = 200_000;
    let table = |exposed_without: usize| {
        let x: Vec<f64> = (0..rows).map(|row| f64::from((777..781).contains(&row))).collect();
        let y = (0..rows)
            .map(|row| if x[row] == 1.0 { row >= 777 + exposed_without } else { row % 4 == 0 });
        // A covariate too small to matter keeps the rows from collapsing into weights.
        let blurred: Vec<f64> =
            x.iter().zip(0..).map(|(x, row)| x + 1e-19 * f64::from(row)).collect();
        (y.map(f64::from).collect::<Vec<_>>(), blurred)
    };
    let (y, x) = table(1);
    let fit = logistic(&x, &y)?.mle()?;
    assert_decimals(fit["slope"], (3.0_f64 * 149_997.0 / 49_999.0).ln());
    assert_relative(
        fit.se("slope")?,
        (4.0_f64 / 3.0 + 1.0 / 149_997.0 + 1.0 / 49_999.0).sqrt(),
        1e-4,
    );
    let (y, x) = table(0);
    assert_refused(logistic(&x, &y)?.mle(), NoFiniteOptimum, "`slope`");
    Ok(())
}
