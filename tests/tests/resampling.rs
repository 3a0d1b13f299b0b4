//! The sandwich, simulation and the bootstrap.

use wilks::ErrorKind::{Data, Limit, NoFiniteOptimum, Usage};
use wilks::{Model, Options, Result, model};
use wilks_tests::checks::{assert_refused, assert_relative};
use wilks_tests::line::{self, regression};

const VALUES: [f64; 4] = [0., 1., 3., 9.];
const TIMES: [f64; 4] = [10., 25., 10., 5.];

fn weighted(times: [f64; 4]) -> Result<Model<'static>> {
    model! {
        data y = VALUES, times = times;
        param rate > 0;
        y ~ Poisson(rate) weight times;
        report twice = 2 * rate;
    }
}

/// √(Σ w (y − mean)²) / n, which is both the sandwich and the ideal bootstrap error of a mean.
fn error_of_mean(values: &[f64], times: &[f64]) -> f64 {
    let sum = |term: &dyn Fn(f64) -> f64| {
        values.iter().zip(times).map(|(&y, w)| w * term(y)).sum::<f64>()
    };
    let (n, total) = (sum(&|_| 1.0), sum(&|y| y));
    sum(&|y| (y - total / n).powi(2)).sqrt() / n
}

/// The figures are statsmodels' HC0, and its cluster errors times √(G / (G − 1)).
#[test]
fn sandwich_errors_match_statsmodels() -> Result<()> {
    let fit = regression()?.fit()?;
    let groups = ["w", "w", "w", "x", "x", "x", "y", "y", "y", "z", "z", "z"];
    let cases = [
        (fit.robust()?, [0.256720336758, 0.058154890497, 0.057164082256]),
        (fit.clustered(groups)?, [0.143577774269, 0.012564270091, 0.050114682626]),
    ];
    for (robust, errors) in cases {
        let covariance = robust.covariance()?;
        assert_eq!(robust.theta(), fit.theta());
        for (at, name) in ["a", "b", "c"].into_iter().enumerate() {
            assert_relative(robust.se(name)?, errors[at], 1e-7);
            assert_relative(covariance[(at, at)].sqrt(), errors[at], 1e-7);
        }
        assert_relative(robust.se("total")?, covariance.view((1, 1), (2, 2)).sum().sqrt(), 1e-9);
    }
    assert_refused(fit.clustered(&groups[1..]), Data, "11 rows");
    assert_refused(fit.clustered([1; 12]), Data, "one cluster");
    assert_refused(
        fit.clustered((0..12).map(|row| (row != 4).then_some(row)).collect::<Vec<_>>()),
        Data,
        "missing",
    );
    Ok(())
}

#[test]
fn the_sandwich_survives_a_shifted_covariate() -> Result<()> {
    let fit = model! {
        data x = line::X.map(|x| x + 1e9), z = line::Z, y = line::Y;
        param a, b, c, sigma > 0;
        y ~ Normal(a + b * x + c * z, sigma);
    }?;
    assert_relative(fit.fit()?.robust()?.se("b")?, 0.058154890497, 1e-5);
    Ok(())
}

/// With a mean for each level, each one's sandwich is that of its own rows.
#[test]
fn a_wide_sandwich_is_summed_sparsely() -> Result<()> {
    let y: Vec<f64> = (0..400).map(|row| f64::from(1 + row * row % 7)).collect();
    let site: Vec<u32> = (0..400).map(|row| row / 4).collect();
    let model = model! { data y, site: factor; param rate[site] > 0; y ~ Poisson(rate[site]); }?;
    let robust = model.fit()?.robust()?;
    assert_relative(robust.se("rate[7]")?, error_of_mean(&y[28..32], &[1.0; 4]), 1e-7);
    Ok(())
}

/// The error of a standard error from 4,000 replicates is about 1.1%.
#[test]
fn weights_are_frequencies() -> Result<()> {
    for scale in [0.4, 1.0, 1e8] {
        let times = TIMES.map(|times| times * scale);
        let (fit, expected) = (weighted(times)?.fit()?, error_of_mean(&VALUES, &times));
        assert_relative(fit.robust()?.se("rate")?, expected, 1e-8);
        let bootstrap = fit.bootstrap(4000, 1)?;
        assert_relative(bootstrap.se("rate")?, expected, 0.04);
        assert_relative(bootstrap.se("twice")?, 2.0 * bootstrap.se("rate")?, 1e-9);
    }
    Ok(())
}

#[test]
fn statements_on_the_same_rows_go_together_and_other_rows_apart() -> Result<()> {
    let fit = model! {
        data before = line::X, after = line::Y, other = VALUES;
        param a, b, c;
        let both = before + after;
        before ~ Normal(a, 1);
        both - before ~ Normal(b, 1);
        other ~ Normal(c, 1);
        report change = b - a;
    }?
    .fit()?;
    let changes: Vec<_> =
        line::Y.iter().zip(line::X).map(|(after, before)| after - before).collect();
    let (robust, bootstrap) = (fit.robust()?, fit.bootstrap(4000, 2)?);
    for (name, values) in [("change", &changes[..]), ("c", &VALUES)] {
        let expected = error_of_mean(values, &[1.0; 12]);
        assert_relative(robust.se(name)?, expected, 1e-8);
        assert_relative(bootstrap.se(name)?, expected, 0.04);
    }
    Ok(())
}

/// Each value stands twice in a cluster of its own, so the clusters are the sample.
#[test]
fn a_clustered_fit_resamples_clusters() -> Result<()> {
    let y = [line::Y, line::Y].concat();
    let fit = model! { data y; param mu; y ~ Normal(mu, 1); }?.fit()?;
    let bootstrap =
        fit.clustered((0..24).map(|row| row % 12).collect::<Vec<_>>())?.bootstrap(4000, 3)?;
    assert_relative(bootstrap.se("mu")?, error_of_mean(&line::Y, &[1.0; 12]), 0.04);
    Ok(())
}

#[test]
fn a_seed_gives_the_same_bootstrap_on_any_number_of_threads() -> Result<()> {
    let run = |threads, seed| {
        regression()?.fit_with(&Options::new().threads(threads))?.bootstrap(199, seed)
    };
    let bootstrap = run(1, 7)?;
    let mut values = bootstrap.values("ratio")?;
    assert_eq!(values, run(3, 7)?.values("ratio")?);
    assert_ne!(values, run(1, 8)?.values("ratio")?);
    assert_eq!(values.len(), 199);
    values.sort_by(f64::total_cmp);
    let interval = bootstrap.interval("ratio", 0.9)?;
    assert_eq!((interval.lower, interval.upper), (values[9], values[189]));
    assert_refused(bootstrap.interval("ratio", 90.0), Usage, "level");
    assert_refused(bootstrap.se("ration"), Usage, "the nearest is `ratio`");
    Ok(())
}

/// A resample of [1, 1, 2] is constant, so has no sigma, with probability (8 + 1) / 27.
#[test]
fn failed_refits_are_counted() -> Result<()> {
    let fit = model! { data y = [1, 1, 2]; param mu, sigma > 0; y ~ Normal(mu, sigma); }?.fit()?;
    let bootstrap = fit.bootstrap(900, 4)?;
    assert!(bootstrap.failures().abs_diff(300) < 50, "{} failed", bootstrap.failures());
    assert_eq!(bootstrap.values("mu")?.len() + bootstrap.failures(), bootstrap.replicates());
    assert_eq!(bootstrap.first_failure().map(wilks::Error::kind), Some(NoFiniteOptimum));
    assert_refused(fit.bootstrap(1, 4), Usage, "at least 2");
    assert_refused(fit.bootstrap(usize::MAX, 4), Limit, "limit");
    Ok(())
}

#[test]
fn a_simulation_draws_each_observation_from_the_fit() -> Result<()> {
    let fit = weighted(TIMES.map(|times| times * 400.0))?.fit()?;
    let simulated = fit.simulate(5)?;
    let draws = simulated.response("y")?;
    assert_eq!(draws.len(), 20_000);
    assert_eq!(draws, fit.simulate(5)?.response("y")?);
    assert_ne!(draws, fit.simulate(6)?.response("y")?);
    // The rate is 2, and a Poisson's variance is its mean.
    let refit = simulated.fit()?;
    assert_relative(refit["rate"], 2.0, 0.02);
    assert_relative(refit.robust()?.se("rate")?, 0.01, 0.03);
    assert_refused(simulated.response("yy"), Usage, "the nearest is `y`");
    Ok(())
}

#[test]
fn a_simulation_follows_branches_and_transformations() -> Result<()> {
    let is_large: Vec<bool> = (0..40).map(|row| row % 2 == 1).collect();
    let y: Vec<f64> =
        (0..40).map(|row| 1000f64.powi(row % 2) * (1.0 + f64::from(row) / 100.0)).collect();
    let fit = model! {
        data y, is_large;
        param small, large, sigma > 0;
        if is_large { ln(y) ~ Normal(large, sigma); } else { ln(y) ~ Normal(small, sigma); }
    }?
    .fit()?;
    for (draw, &is_large) in fit.simulate(1)?.response("ln(y)")?.iter().zip(&is_large) {
        let mean = fit[if is_large { "large" } else { "small" }];
        assert!((draw - mean).abs() < 5.0 * fit["sigma"]);
    }
    Ok(())
}

#[test]
fn what_would_mislead_is_refused() -> Result<()> {
    let y = line::Y;
    let mixed = model! { data y; param mu; y ~ Normal(mu, 1); loglik += -mu * mu; }?.fit()?;
    assert_refused(mixed.robust(), Usage, "beside `~`");
    assert_refused(mixed.simulate(1), Usage, "beside `~`");
    assert_refused(mixed.bootstrap(10, 1), Usage, "beside `~`");

    let custom = model! { data y; param mu; loglik += -pow(y - mu, 2) / 2; }?.fit()?;
    assert_relative(custom.robust()?.se("mu")?, error_of_mean(&y, &[1.0; 12]), 1e-8);
    assert_refused(custom.simulate(1), Usage, "no distribution");
    let reduced = model! { data y; param mu; loglik += -6 * ln(sum(pow(y - mu, 2))); }?.fit()?;
    assert_refused(reduced.bootstrap(10, 1), Usage, "a sum over rows");

    let total = model! { data k: scalar = 3; param p in 0..1; k ~ Binomial(10, p); }?.fit()?;
    assert_refused(total.robust(), Usage, "at least 2 observations");
    let censored = model! { data y; param mu; y..y + 1 ~ Normal(mu, 5); }?.fit()?;
    assert_refused(censored.simulate(1), Usage, "censored");
    assert_eq!(censored.bootstrap(10, 1)?.failures(), 0);
    Ok(())
}

/// For a line through x = ±1 the two fitted values are the groups' means, whose errors are known.
#[test]
fn many_rows_give_the_same_errors_on_any_threads() -> Result<()> {
    let x: Vec<f64> = (0..100_001).map(|row| f64::from(row % 2 * 2 - 1)).collect();
    let y: Vec<f64> = x.iter().zip(0..).map(|(x, row)| (2.0 + x) * f64::from(row).sin()).collect();
    let times: Vec<f64> = (0..x.len()).map(|row| (row % 3) as f64).collect();
    let model = model! {
        data x, y, times;
        param a, b, s > 0;
        y ~ Normal(a + b * x, s) weight times;
        report fitted = a + b * x;
    }?;
    let columns = |threads| {
        let fit = model.fit_with(&Options::new().threads(threads))?;
        Ok((fit["s"], fit.column("fitted")?, fit.robust()?.column("fitted")?))
    };
    let serial: Result<_> = columns(1);
    let (s, plain, robust) = serial?;
    for row in [0, 1, 99_999, 100_000] {
        let group = |all: &[f64]| all[row % 2..].iter().step_by(2).copied().collect::<Vec<_>>();
        assert_relative(plain.se[row], s / group(&times).iter().sum::<f64>().sqrt(), 1e-4);
        assert_relative(robust.se[row], error_of_mean(&group(&y), &group(&times)), 1e-4);
    }
    assert_eq!(columns(3)?, (s, plain, robust));
    Ok(())
}

/// The estimate of the shift is the least value drawn, which is the least of all in a share
/// 1 − (1 − 1/n)ⁿ of the resamples.
#[test]
fn a_bound_from_the_data_follows_each_resample() -> Result<()> {
    let y = [3.2, 3.9, 4.1, 5.0, 5.5, 6.8, 7.7, 9.4];
    let fit = model! {
        data y;
        param c < min(y), rate > 0;
        loglik += ln(rate) - rate * (y - c);
    }?
    .fit()?;
    let shifts = fit.bootstrap(4000, 1)?.values("c")?;
    assert!(shifts.iter().all(|shift| y.contains(shift)));
    let share = shifts.iter().filter(|&&shift| shift == 3.2).count() as f64 / 4000.0;
    assert_relative(share, 1.0 - 0.875_f64.powi(8), 0.04);
    Ok(())
}
