//! Likelihoods whose supremum is only approached, told from optima and from ridges, in any units.
//! Each has no optimum for the reason that its comment gives.

use wilks::ErrorKind::{Data, NoFiniteOptimum, NotConverged, NotIdentified};
use wilks::{Result, model};
use wilks_tests::checks::assert_refused;

const UNITS: [f64; 4] = [1.0, 1e-6, 30.0, 1e7];

/// Windows that share an end are best explained by all the mass there, split between them.
#[test]
fn two_abutting_windows_leave_no_spread() -> Result<()> {
    for (unit, rows) in UNITS.into_iter().flat_map(|unit| [(unit, 6), (unit, 40)]) {
        let ends = |first: f64| -> Vec<f64> {
            (0..rows).map(|row| unit * (first + f64::from(row % 3 != 0))).collect()
        };
        let (lo, hi) = (ends(4.0), ends(5.0));
        let weibull = model! { data lo, hi; param k > 0, s > 0; lo..hi ~ Weibull(k, s); }?;
        assert_refused(weibull.fit(), NoFiniteOptimum, "as `k` goes to infinity;");
        let log_normal = model! { data lo, hi; param m, s > 0; lo..hi ~ LogNormal(m, s); }?;
        assert_refused(log_normal.fit(), NoFiniteOptimum, "as `s` goes to 0;");
        let unseen = model! { data lo; param m, s > 0; lo.. ~ LogNormal(m, s); }?;
        assert_refused(unseen.fit(), NoFiniteOptimum, "keeps rising");
    }
    Ok(())
}

/// A delay of exactly 5 puts every onset inside its window.
#[test]
fn a_delay_with_no_spread_is_named() -> Result<()> {
    let (early, late) = ([0.0, 2.0, 3.0, 7.0], [1.0, 4.5, 3.5, 9.0]);
    let (first, last) = ([4.2, 7.5, 7.0, 11.7], [6.4, 10.0, 9.9, 13.5]);
    let model = model! {
        data early, late, first, last;
        param k > 0, s > 0;
        (first..last) - (early..late) ~ Weibull(k, s);
    }?;
    assert_refused(model.fit(), NoFiniteOptimum, "`k` goes to infinity");
    Ok(())
}

#[test]
fn separation_is_found_however_the_model_is_written() -> Result<()> {
    for unit in UNITS {
        // Far out, y − logistic(η) rounds to 0 while the curvature does not.
        let (x, y) = ([0, 0, 0, 0, 1, 1].map(|x| unit * f64::from(x)), [0, 1, 1, 1, 1, 1]);
        let typed =
            model! { data x, y; param a, b; loglik += y * (a + b * x) - ln(1 + exp(a + b * x)); }?;
        assert_refused(typed.fit(), NoFiniteOptimum, "`b` goes to infinity");

        let dose = [1, 2, 3, 4, 5, 6].map(|dose| unit * f64::from(dose));
        let dead = [0, 0, 0, 6, 6, 6];
        let width = model! { data dose, dead; param m, w > 0; dead ~ Binomial(6, logistic((dose - m) / w)); }?;
        assert_refused(width.fit(), NoFiniteOptimum, "`w` goes to 0");
        let dead = [0, 0, 2, 6, 6, 6];
        let hill = model! { data dose, dead; param m > 0, h; dead ~ Binomial(6, 1 / (1 + pow(m / dose, h))); }?;
        assert_refused(hill.fit(), NoFiniteOptimum, "`h` goes to infinity");
    }
    Ok(())
}

#[test]
fn a_separated_ordinal_regression_is_named() -> Result<()> {
    for (trial, unit) in (1..=40).zip(UNITS.into_iter().cycle()) {
        let score: Vec<f64> =
            (0..10 + 4 * trial).map(|row| 2.0 * f64::from(row * row + trial).sin()).collect();
        let y: Vec<u8> = score.iter().map(|&x| u8::from(x > -0.6) + u8::from(x > 0.5)).collect();
        let x: Vec<f64> = score.iter().map(|x| unit * x).collect();
        let logit = model! {
            data x, y;
            param b, low, high;
            let below = |cut| logistic(cut - b * x);
            y ~ Categorical([below(low), below(high) - below(low), _]);
        }?;
        assert_refused(logit.fit(), NoFiniteOptimum, "`b` goes to infinity");
        let typed = model! {
            data x, y;
            param b, low, gap > 0;
            let below = |cut| logistic(cut - b * x);
            loglik += ln(if y == 0 { below(low) } else if y == 1 { below(low + gap) - below(low) } else { 1 - below(low + gap) });
        }?;
        assert_refused(typed.fit(), NoFiniteOptimum, "`b` goes to infinity");
    }
    Ok(())
}

/// The values beside the jump overshoot it, so any width makes the fit worse.
#[test]
fn a_step_with_no_width_is_named() -> Result<()> {
    for (unit, after) in UNITS.into_iter().flat_map(|unit| [(unit, 5.3), (unit, 4.5)]) {
        let x: Vec<f64> = (0..10).map(|row| unit * f64::from(row)).collect();
        let y = [0.1, -0.1, 0.05, 0.0, -0.3, after, 5.2, 4.9, 5.1, 5.0];
        let model = model! {
            data x, y;
            param a, b, m, w > 0, s > 0;
            y ~ Normal(a + b * logistic((x - m) / w), s);
        }?;
        assert_refused(model.fit(), NoFiniteOptimum, "`w` goes to 0");
    }
    Ok(())
}

/// The logs vary more than an exponential's, so the best log-normal is its limit, a power law.
#[test]
fn a_truncated_log_normal_runs_away_to_a_power_law() -> Result<()> {
    for least in UNITS {
        let y = [0.01_f64, 0.05, 0.1, 0.3, 0.6, 1.0, 2.0, 6.0].map(|ln| least * ln.exp());
        let model = model! { data y, least: scalar; param m, s > 0; y ~ LogNormal(m, s).truncated(least..); }?;
        assert_refused(model.fit(), NoFiniteOptimum, "`m` goes to minus infinity");
    }
    Ok(())
}

/// The sum of so many rounds, so their mean differs from each of them.
#[test]
fn many_equal_values_have_no_spread() -> Result<()> {
    for value in [0.1, 0.567_976_596_313_501_2, 0.7e-6] {
        let y = vec![value; 1500];
        let models = [
            model! { data y; param m, s; y ~ Normal(m, s); }?,
            model! { data y; param k > 0, rate > 0; y ~ Gamma(k, rate); }?,
            model! { data y; param a > 0, b > 0; y ~ Beta(a, b); }?,
            model! { data y; param m > 0, k > 0; y ~ InverseGaussian(m, k); }?,
        ];
        models.iter().for_each(|model| assert_refused(model.fit(), NoFiniteOptimum, "no finite"));
    }
    Ok(())
}

/// Each is level out to infinity on one side, and ends on the other.
#[test]
fn a_ridge_with_one_end_is_no_runaway() -> Result<()> {
    for unit in UNITS {
        let y = [0.3, 1.1, 2.0, 0.7, 4.1, 1.5].map(|y| unit * y);
        let ridges = [
            model! { data y; param a, b, s > 0; y ~ Normal(a + b * b, s); }?,
            model! { data y; param a > 0, b; y ~ Exponential(a + exp(b)); }?,
            model! { data y; param a, b; y > mean(y) ~ Bernoulli(logistic(a) * logistic(b)); }?,
        ];
        ridges.iter().for_each(|ridge| assert_refused(ridge.fit(), NotIdentified, "`b`"));
    }
    Ok(())
}

#[test]
fn the_log_of_a_zero_is_traced_to_its_row() -> Result<()> {
    let (time, y) = ([2, 0, 1, 3], [3, 1, 2, 5]);
    let covariate = model! { data time, y; param a, b, s > 0; y ~ Normal(a + b * ln(time), s); }?;
    assert_refused(covariate.fit(), Data, "in row 2, where `time` is 0");
    let offset = model! { data time, y; param a; y ~ Poisson(exp(a + ln(time))); }?;
    assert_refused(offset.fit(), NotConverged, "where `time` is 0; leave the row out");
    Ok(())
}
