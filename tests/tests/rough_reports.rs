//! Intervals and tests of reports that have corners, steps or poles.

use wilks::ErrorKind::{Limit, NotConverged, Usage};
use wilks::{End, Result, model};
use wilks_tests::checks::{assert_ends, assert_refused, assert_relative};

const CUTOFF: f64 = 3.841458820694124;

/// The rate's limits are 3.128280 and 8.389776. The negative binomial's are from a grid in scipy.
#[test]
fn a_report_that_moves_in_steps_has_an_interval() -> Result<()> {
    let fit = model! {
        data y = [3, 9, 4], x = [0, 1];
        param rate > 0;
        y ~ Poisson(rate);
        report median = quantile(Poisson(rate), 0.5);
        report sloping = quantile(Poisson(rate), 0.9) + rate;
        report total = rate * x;
    }?
    .fit()?;
    assert_ends(fit.interval("median", 0.95)?, 3.0, 8.0);
    assert_ends(fit.interval("sloping", 0.95)?, 5.0 + 3.128280, 12.0 + 8.389776);
    assert_refused(fit.profile("median"), Usage, "no curve");
    assert_ends(fit.interval("total[0]", 0.95)?, 0.0, 0.0);

    let fit = model! {
        data y = [3, 9, 4, 0, 22, 7, 1, 13, 2, 5, 30, 8];
        param mu > 0, phi > 0;
        let d = NegativeBinomial(mu, phi);
        y ~ d;
        report median = quantile(d, 0.5);
        report q90 = quantile(d, 0.9);
        report sloping = median + mu;
    }?
    .fit()?;
    assert_ends(fit.interval("median", 0.95)?, 2.0, 11.0);
    assert_ends(fit.interval("q90", 0.95)?, 12.0, 43.0);
    assert_refused(fit.interval("sloping", 0.95), Usage, "both slopes and jumps");
    Ok(())
}

/// The region is an ellipsoid. Upper limits have a closed form, and lower ones are from SLSQP.
#[test]
fn a_report_with_corners_has_an_interval() -> Result<()> {
    let fit = model! {
        data x = [-2, -1, 0, 1, 2, 4], z = [1.0, -1.0, 0.5, 0.0, 2.0, 1.0];
        data y = [1.1, 0.3, 1.9, 0.8, 1.6, 1.0];
        param a, b, c, s > 0;
        y ~ Normal(a + b * x + c * z, s);
        report top = max(a + b * x);
        report size = abs(a) + abs(b) + abs(c);
        report steepness = abs(b);
    }?
    .fit()?;
    assert_ends(fit.interval("top", 0.95)?, 0.4908360242, 1.575645493);
    assert_ends(fit.interval("size", 0.95)?, 0.9112425060, 1.910247843);
    let steepness = fit.interval("steepness", 0.95)?;
    assert_ends(steepness, 0.0, -fit.interval("b", 0.95)?.lower);
    assert_eq!(steepness.lower_end, End::Open);
    let points = fit.profile("top")?.points;
    let lower = points.iter().find(|point| (point.deviance - CUTOFF).abs() < 1e-9).unwrap();
    assert_relative(lower.value, 0.4908360242, 1e-6);
    Ok(())
}

/// The data allow `phi` to be infinite. The quantile's limits are from a grid in scipy, and `top` is
/// least where `phi` equals `mu`.
#[test]
fn a_parameter_under_the_report_may_have_an_infinite_limit() -> Result<()> {
    let fit = model! {
        data y = [2, 7, 3, 9, 3, 1, 4, 6];
        param mu > 0, phi > 0;
        let d = NegativeBinomial(mu, phi);
        y ~ d;
        report q99 = quantile(d, 0.99);
        report top = max(phi, mu);
        report capped = min(phi, 10);
    }?
    .fit()?;
    assert_ends(fit.interval("q99", 0.95)?, 8.0, 26.0);
    assert_ends(fit.interval("top", 0.95)?, 2.773776, f64::INFINITY);
    assert_ends(fit.interval("capped", 0.95)?, fit.interval("phi", 0.95)?.lower, 10.0);
    Ok(())
}

/// Given `last` and the face, each rate's best value has a closed form.
#[test]
fn a_parameter_under_the_report_may_be_an_integer() -> Result<()> {
    let fit = model! {
        data day = 1..=14, y = [5, 4, 6, 3, 5, 4, 2, 3, 1, 2, 0, 1, 2, 1];
        param early > 0, late > 0, last: int in 1..=13;
        y ~ Poisson(if day <= last { early } else { late });
        report cost = max(early * last, 4 * late * (14 - last));
    }?
    .fit()?;
    assert_ends(fit.interval("cost", 0.95)?, 22.58614, 85.64775);
    Ok(())
}

/// The statistic is ((u − 1) / 0.1)² + (v − 0.9)².
#[test]
fn a_test_finds_the_best_face() -> Result<()> {
    let fit = model! {
        data a = [1.0], b = [0.9];
        param u, v;
        a ~ Normal(u, 0.1);
        b ~ Normal(v, 1);
        report top = max(u, v);
        report count = quantile(Poisson(exp(v)), 0.5);
    }?
    .fit()?;
    for (top, statistic) in [(2.9, 4.0), (1.01, 0.01), (0.7, 9.04), (10.9, 100.0)] {
        assert_relative(fit.lr_test(&[("top", top)])?.statistic, statistic, 1e-5);
    }
    assert_relative(fit.score_test(&[("top", 2.9)])?.statistic, 4.0, 1e-5);
    assert_refused(fit.lr_test(&[("top", 2.9), ("v", 1.0)]), Usage, "test it alone");
    assert_refused(fit.lr_test(&[("count", 4.0)]), Usage, "moves in steps");
    assert_refused(fit.contour("top", "u"), Usage, "no contour");
    Ok(())
}

#[test]
fn a_region_that_cannot_be_searched_is_refused() -> Result<()> {
    let fit = model! {
        data g: factor = Vec::from_iter(0..31), y = 0..31;
        param u[g];
        y ~ Normal(u[g], 1);
        report top = max(u);
    }?
    .fit()?;
    assert_refused(fit.interval("top", 0.95), Limit, "over 30 parameters");

    let fit = model! {
        data x = 1..=6, y = [1.2, 1.7, 3.1, 3.3, 4.9, 4.8];
        param v > 0, k > 0, s > 0;
        y ~ Normal(v * x / (k + x), s);
        report slope = max(v / k, 1);
    }?
    .fit()?;
    assert_refused(fit.interval("slope", 0.95), NotConverged, "`v` and `k`");
    Ok(())
}

/// The estimate is 1e-9 from the pole, and the statistic is the square of m under the null.
#[test]
fn a_report_is_held_away_from_a_pole() -> Result<()> {
    let fit = model! {
        data y = [1e-9];
        param m;
        y ~ Normal(m, 1);
        report inverse = 1 / m;
        report logarithm = ln(m);
    }?
    .fit()?;
    assert_relative(fit.lr_test(&[("inverse", 0.5)])?.statistic, 4.0, 1e-6);
    assert_relative(fit.lr_test(&[("logarithm", 0.5)])?.statistic, 1_f64.exp(), 1e-6);
    assert_ends(fit.interval("inverse", 0.95)?, CUTOFF.sqrt().recip(), f64::INFINITY);
    assert_ends(fit.interval("logarithm", 0.95)?, f64::NEG_INFINITY, CUTOFF.sqrt().ln());
    Ok(())
}

/// Fieller's set is where (a − r b)² ≤ cut-off × (1 + r²). If b may be 0, it is the whole line or
/// two half-lines, and a step along the profile can leap the gap between those.
#[test]
fn a_ratio_has_the_piece_of_fiellers_set_that_holds_it() -> Result<()> {
    for a in [0.5, 1.5, 1.9, 2.0, 2.5, 4.0, 10.0, 100.0] {
        for b in [0.002, 0.01, 0.05, 0.2, 0.5, 1.0, 1.5, 1.9, 2.5] {
            let fit = model! {
                data y = [a], z = [b];
                param top, bottom;
                y ~ Normal(top, 1);
                z ~ Normal(bottom, 1);
                report ratio = top / bottom;
                report shifted = 50 - top / bottom;
            }?
            .fit()?;
            let spread = (CUTOFF * (a * a + b * b - CUTOFF)).sqrt();
            let [lower, upper] = [-spread, spread].map(|own| (a * b + own) / (b * b - CUTOFF));
            let lower = if spread.is_nan() { f64::NEG_INFINITY } else { lower };
            let upper = if b * b < CUTOFF { f64::INFINITY } else { upper };
            assert_ends(fit.interval("ratio", 0.95)?, lower, upper);
            assert_ends(fit.interval("shifted", 0.95)?, 50.0 - upper, 50.0 - lower);
        }
    }
    Ok(())
}

/// The two variances may be equal, so the logarithm of their difference has no lower limit. Exactly
/// half are cured, so the median is at its pole; its lower limit is from scipy.
#[test]
fn a_pole_within_the_cutoff_leaves_that_end_open() -> Result<()> {
    let fit = model! {
        data y = [1.2, 0.7, 2.1, 0.9], z = [1.0, 0.4, 1.6, 0.8];
        param a, b, v > 0, u > 0;
        y ~ Normal(a, sqrt(v));
        z ~ Normal(b, sqrt(u));
        report excess = v - u;
        report log_excess = ln(v - u);
    }?
    .fit()?;
    let upper = fit.interval("excess", 0.95)?.upper.ln();
    assert_ends(fit.interval("log_excess", 0.95)?, f64::NEG_INFINITY, upper);

    let fit = model! {
        data t = [1, 2, 3, 2, 50, 50, 50, 50], event = [1, 1, 1, 1, 0, 0, 0, 0];
        param p in 0..1, r > 0;
        let d = Mixture(p => Point(INFINITY), _ => Exponential(r));
        if event { t ~ d; } else { t.. ~ d; }
        report median = quantile(d, 0.5);
    }?
    .fit()?;
    assert_ends(fit.interval("median", 0.95)?, 1.237377743, f64::INFINITY);
    Ok(())
}
