//! Shifted distributions.

use wilks::{ErrorKind, Result, model};
use wilks_tests::checks::{assert_refused, assert_relative};

/// Stopping distances from Ezekiel (1930), which are R's `cars`.
const FEET: [u8; 50] = [
    2, 10, 4, 22, 16, 10, 18, 26, 34, 17, 28, 14, 20, 24, 28, 26, 34, 34, 46, 26, 36, 60, 80, 20,
    26, 54, 32, 40, 32, 40, 50, 42, 56, 76, 84, 36, 46, 68, 32, 48, 52, 56, 64, 66, 54, 70, 92, 93,
    120, 85,
];

/// Against R's `optim` on `dweibull` and `pweibull`.
#[test]
fn a_three_parameter_weibull_needs_no_bound_or_start() -> Result<()> {
    let fit = |limit: f64| {
        model! {
            data feet = FEET, limit: scalar;
            param shape > 0, scale > 0, threshold;
            let d = Weibull(shape, scale).shifted(threshold);
            if feet < limit { feet ~ d; } else { limit.. ~ d; }
        }?
        .fit()
    };
    for (limit, expected) in
        [(200.0, [1.7455993, 48.610419, -0.353407]), (60.0, [1.7139025, 48.420719, -0.151258])]
    {
        let fit = fit(limit)?;
        for (name, value) in ["shape", "scale", "threshold"].into_iter().zip(expected) {
            assert_relative(fit[name], value, 1e-5);
        }
    }
    Ok(())
}

/// The threshold is the least value, and the rate is one over the mean excess.
#[test]
fn an_exponential_threshold_rests_on_the_least_value() -> Result<()> {
    let fit = model! {
        data y = [3.0, 4.5, 7.0, 3.5];
        param rate > 0, threshold;
        let d = Exponential(rate).shifted(threshold);
        y ~ d;
        report average = mean(d);
        report median = quantile(d, 0.5);
    }?
    .fit()?;
    assert_relative(fit["threshold"], 3.0, 1e-12);
    assert_relative(fit["average"], 4.5, 1e-9);
    assert_relative(fit["median"], 3.0 + 1.5 * 2f64.ln(), 1e-9);
    Ok(())
}

#[test]
fn counts_shift_by_whole_numbers() -> Result<()> {
    let trials = |trials: [u8; 4], by: f64| {
        model! { data trials = trials, by_: scalar = by; param p in 0..1; trials ~ Geometric(p).shifted(by_); }
    };
    assert_relative(trials([1, 4, 2, 3], 1.0)?.fit()?["p"], 0.4, 1e-9);
    assert_refused(trials([1, 0, 2, 3], 1.0), ErrorKind::Data, "is 0 in row 2, outside");
    assert_refused(trials([1, 4, 2, 3], 0.5), ErrorKind::Data, "a whole number");
    Ok(())
}

/// Shifting the distribution and shifting the data are the same model.
#[test]
fn a_mixture_and_its_truncation_move_together() -> Result<()> {
    let y = [5.0, 5.0, 5.5, 6.0, 8.5, 5.2, 7.0];
    let moved = model! {
        data y;
        param p in 0..1, rate > 0;
        let d = Mixture(p => Point(0), _ => Exponential(rate).truncated(..4)).shifted(5);
        y ~ d;
        report tail = sf(d, 6);
    }?
    .fit()?;
    let plain = model! {
        data y;
        param p in 0..1, rate > 0;
        let d = Mixture(p => Point(0), _ => Exponential(rate).truncated(..4));
        y - 5 ~ d;
        report tail = sf(d, 1);
    }?
    .fit()?;
    assert_relative(moved["p"], 2.0 / 7.0, 1e-9);
    assert_relative(moved["tail"], plain["tail"], 1e-9);
    assert_relative(moved.log_likelihood(), plain.log_likelihood(), 1e-12);
    Ok(())
}
