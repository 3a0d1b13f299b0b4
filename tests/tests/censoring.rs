//! Censored and truncated values. Expected values are mpmath's at 60 digits, from each family's
//! cdf or by quadrature of its density, unless a test gives a closed form.

use wilks::ErrorKind::Data;
use wilks::{Model, Result, model};
use wilks_tests::checks::{assert_decimals, assert_refused, assert_relative};
use wilks_tests::surface::{assert_surface, evaluate};

const INF: f64 = f64::INFINITY;
const NAN: f64 = f64::NAN;

/// A function from windows to their model, in which the distribution has parameters `a` and `b`.
macro_rules! windows {
    ($dots:tt, $($distribution:tt)+) => {
        |rows: &[[f64; 2]]| -> Result<Model<'static>> {
            let [lo, hi] = [0, 1].map(|end| rows.iter().map(|row| row[end]).collect::<Vec<_>>());
            model! { data lo = lo; data hi = hi; param a, b; lo $dots hi ~ $($distribution)+; }
        }
    };
}

/// An exact value, each way to leave an end open, and windows in each half and across both.
const MIXED: &[[f64; 2]] = &[
    [2.0, 2.0],
    [NAN, 1.5],
    [-INF, 4.0],
    [3.0, NAN],
    [0.5, INF],
    [0.0, 2.0],
    [0.3, 0.9],
    [1.0, 6.0],
    [5.0, 7.0],
];

const NARROW: &[[f64; 2]] =
    &[[2.0, 2.000_000_000_001], [0.7, 0.700_000_1], [4.0, 4.000_1], [1.5, 1.501]];

#[test]
fn every_kind_of_row_in_one_pair_of_columns() {
    let check = |of: &dyn Fn(&[[f64; 2]]) -> Result<Model<'static>>, theta, expected: [f64; 2]| {
        assert_surface(of(MIXED), theta, expected[0]);
        assert_surface(of(NARROW), theta, expected[1]);
    };
    check(&windows!(.., Gamma(a, b)), &[2.5, 0.8], [-10.27611927803, -66.60486424924]);
    check(&windows!(.., LogNormal(a, b)), &[0.9, 0.6], [-10.74756704422, -66.54863807812]);
    check(&windows!(.., Weibull(a, b)), &[0.7, 3.0], [-10.33375810256, -67.96128543749]);
    check(&windows!(.., StudentT(a, 2, b)), &[3.5, 1.2], [-11.08977518857, -66.62826851808]);
    check(&windows!(.., Laplace(a, b)), &[2.5, 1.2], [-11.63313797616, -67.36862339916]);
    check(&windows!(.., Uniform(a, b)), &[0.4, 6.5], [-10.0620730084, -67.10027860535]);
}

#[test]
fn counts_keep_their_ends_as_in_rust() {
    let rows = &[[0.0, 2.0], [3.0, 4.0], [NAN, 5.0], [6.0, INF], [2.5, 7.5], [200.0, 203.0]];
    assert_surface(windows!(.., NegativeBinomial(a, b))(rows), &[3.0, 1.5], -85.30027349525);
    assert_surface(windows!(..=, NegativeBinomial(a, b))(rows), &[3.0, 1.5], -84.17428720843);
    let wide = windows!(..=, NegativeBinomial(a, b))(&[[5e5, 5e5], [5e5, 500_003.0]]);
    assert_surface(wide, &[1e6, 2.0], -26.8584343937);
}

#[test]
fn far_tails() -> Result<()> {
    let normal = windows!(.., Normal(a, b));
    assert_surface(normal(&[[10.0, INF]]), &[0.0, 1.0], -53.23128515051);
    assert_surface(normal(&[[10.0, 11.0]]), &[0.0, 1.0], -53.23131022558);
    assert_surface(normal(&[[-301.0, -300.0]]), &[0.0, 1.0], -45006.62273212);
    assert_surface(normal(&[[45.0, 45.000_001]]), &[0.0, 1.0], -1027.234471594);
    let (value, gradient) = evaluate(&model! { param mu; 45.. ~ Normal(mu, 1); }?, &[0.0]);
    assert_relative(value, -1_017.226_094, 1e-9);
    assert_relative(gradient[0], 45.022_200_33, 1e-9);
    Ok(())
}

#[test]
fn derivatives_in_a_shape() -> Result<()> {
    for (shape, t, expected) in [
        (50.0, 60.0, [-2.472_108_721, 0.252_171_895_8, -0.017_545_923_1]),
        (2.0, 800.0, [-793.314_139_1, 6.263_077_391, -0.644_932_508_2]),
    ] {
        let model = model! { data t: scalar; param shape > 0; t.. ~ Gamma(shape, 1); }?;
        let (value, gradient) = evaluate(&model, &[shape]);
        let found = [value, gradient[0], -model.hessian(&[shape])?[(0, 0)]];
        found.iter().zip(expected).for_each(|(&own, right)| assert_relative(own, right, 1e-9));
    }
    Ok(())
}

#[test]
fn ends_at_zero_and_infinity() -> Result<()> {
    let (lo, hi) = ([0.0, 1.0, 2.0, 3.0, 5.0], [2.0, 3.0, 4.0, 6.0, INF]);
    let fit = model! { data lo, hi; param mu, sigma > 0; lo..hi ~ LogNormal(mu, sigma); }?.fit()?;
    let found = [fit["mu"], fit.se("mu")?, fit["sigma"], fit.se("sigma")?, fit.log_likelihood()];
    for (found, expected) in
        found.into_iter().zip([1.077268, 0.313142, 0.635561, 0.307725, -5.575793])
    {
        assert_decimals(found, expected);
    }

    let y = [0, 1, 2, 2, 3, 5];
    let fit = model! { data y; param mu, sigma > 0; y..y + 1 ~ LogNormal(mu, sigma); }?.fit()?;
    assert_decimals(fit["mu"], 0.797486);
    assert_decimals(fit["sigma"], 0.655325);
    assert_decimals(fit.log_likelihood(), -11.288725);
    Ok(())
}

#[test]
fn windows_are_clipped_to_a_truncation() {
    let gamma = windows!(.., Gamma(a, b).truncated(0.4..6.5));
    assert_surface(gamma(MIXED), &[2.5, 0.8], -10.16616693043);
    let moving = windows!(.., Normal(2, a).truncated(b..));
    assert_surface(moving(MIXED), &[1.5, 0.4], -10.78850249043);
    let count = windows!(..=, Poisson(a * b).truncated(2..=6));
    let rows = &[[2.0, 2.0], [6.0, 6.0], [0.0, 3.0], [5.0, INF]];
    assert_surface(count(rows), &[2.0, 1.5], -6.115956171184);
}

/// With late entry, an exponential's rate is the events over the time at risk.
#[test]
fn late_entry() -> Result<()> {
    let (entry, time, event) = ([0.0, 2.0, 900.0, 1.0], [3.0, 2.0, 904.0, 6.0], [1, 1, 0, 1]);
    let model = model! {
        data entry, time, event;
        param rate > 0;
        let d = Exponential(rate).truncated(entry..);
        if event { time ~ d; } else { time.. ~ d; }
    }?;
    assert_relative(model.fit()?["rate"], 3.0 / 12.0, 1e-8);
    Ok(())
}

/// Beyond an unknown start, an exponential's start is the least value, and its mean the excess.
#[test]
fn a_truncation_at_a_parameter_is_an_edge() -> Result<()> {
    let y = [2.0, 3.0, 5.0, 10.0];
    let fit =
        model! { data y; param lo, rate > 0; y ~ Exponential(rate).truncated(lo..); }?.fit()?;
    assert_eq!(fit["lo"], 2.0);
    assert_relative(fit["rate"], 1.0 / 3.0, 1e-8);
    Ok(())
}

#[test]
fn moments_and_quantiles_of_truncations() {
    macro_rules! check {
        ($distribution:tt, $theta:expr, $expected:expr) => {
            let model = |which: f64| model! {
                data which: scalar;
                param a, b;
                let d = $distribution;
                loglik += if which == 0 { mean(d) } else if which == 1 { sd(d) } else { quantile(d, which - 2) };
            };
            for (which, expected) in [0.0, 1.0, 2.125, 2.875].into_iter().zip($expected) {
                assert_surface(model(which), &$theta, expected);
            }
        };
    }
    check!(
        (Normal(a, b).truncated(9..)),
        [1.0, 0.5],
        [9.031010494827, 0.03089321272617, 9.004155672107, 9.064473809717]
    );
    check!(
        (Gamma(a, b).truncated(..3)),
        [0.4, 0.7],
        [0.4621352023496, 0.6187255871642, 0.005450715784188, 1.195800297609]
    );
    check!(
        (StudentT(5, 0, a).truncated(..b)),
        [2.0, 1.0],
        [-1.264280577867, 1.839172055556, -3.202575339876, 0.5110082087194]
    );
    check!((Poisson(a * b).truncated(1..)), [2.0, 1.5], [3.157187089474, 1.631232061957, 1.0, 5.0]);
}

#[test]
fn bad_windows_name_their_row() {
    let gamma = windows!(.., Gamma(a, b));
    let truncated = windows!(.., Gamma(a, b).truncated(1..5));
    let mut failures = vec![
        (gamma(&[[1.0, 2.0], [3.0, 2.0]]), "lo..hi"),
        (gamma(&[[1.0, 2.0], [3.0, 2.0]]), "ends before"),
        (gamma(&[[1.0, 2.0], [NAN, INF]]), "open at both ends"),
        (gamma(&[[1.0, 2.0], [-1.0, 0.0]]), "outside the support"),
        (gamma(&[[1.0, 2.0], [0.0, 0.0]]), "outside the support"),
        (windows!(.., Poisson(a * b))(&[[1.0, 2.0], [3.0, 3.0]]), "..="),
        (
            model! { data y = [1, 0]; param rate > 0; y ~ Poisson(rate).truncated(1..); },
            "truncation range",
        ),
    ];
    for row in [[0.5, 0.5], [6.0, 6.0], [5.0, INF], [0.0, 1.0]] {
        failures.push((truncated(&[[1.0, 1.0], row]), "truncation range"));
    }
    for (model, cause) in failures {
        assert_refused(model.clone(), Data, "row 2");
        assert_refused(model, Data, cause);
    }
}
