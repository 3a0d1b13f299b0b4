//! Profiles of small samples whose other parameters have several optima. Values are from
//! scipy: `brentq` on a profile that `minimize` gives from a grid of starts.

use std::collections::BTreeMap;

use argmin::core::{CostFunction, Executor};
use argmin::solver::neldermead::NelderMead;
use rand::{Rng, SeedableRng};
use rand_distr::{Cauchy, StandardNormal};
use rand_xoshiro::Xoshiro256PlusPlus;
use wilks::{End, ErrorKind, Fit, Model, Result, model};
use wilks_tests::checks::{assert_ends, assert_refused, assert_relative};

/// The 95th percentile of chi-squared with one degree of freedom.
const CUTOFF: f64 = 3.841458820694124;

fn cauchy_line(x: Vec<f64>, y: Vec<f64>) -> Result<Model<'static>> {
    model! {
        data x = x, y = y;
        param a, b, s > 0;
        y ~ Cauchy(a + b * x, s);
        report at_two = a + 2 * b;
    }
}

fn mixture(_: Vec<f64>, y: Vec<f64>) -> Result<Model<'static>> {
    model! {
        data y = y;
        param w in 0..1, m1, m2, s1 > 0, s2 > 0;
        y ~ Mixture(w => Normal(m1, s1), _ => Normal(m2, s2));
    }
}

fn peak(x: Vec<f64>, y: Vec<f64>) -> Result<Model<'static>> {
    model! {
        data x = x, y = y;
        param height, centre in -2..2, level, s > 0;
        y ~ Normal(level + height * exp(-pow((x - centre) / 0.4, 2)), s);
    }
}

fn two_lines() -> Result<Fit<'static>> {
    let x = vec![0.4, -0.28, -1.21, 1.54, -1.72, -1.46, -0.32];
    cauchy_line(x, vec![2.2, 0.07, -1.38, 2.39, -2.35, 1.49, 1.82])?.fit()
}

/// The branch through the estimate reaches the cut-off at 1.675, 0.087 and 2.277.
#[test]
fn a_limit_lies_on_the_highest_branch() -> Result<()> {
    let fit = two_lines()?;
    assert_ends(fit.interval("a", 0.95)?, -0.02403550096, 2.085554078);
    assert_ends(fit.interval("s", 0.95)?, 0.03086902084, 1.541267104);
    assert_ends(fit.interval("at_two", 0.95)?, 2.241584514, 6.332521086);

    let x = vec![1.25, 0.99, -1.6, 0.98, -1.26, 0.36, 1.95, 0.09, -1.61, -1.46, 1.68, -0.63];
    let y = vec![-0.79, -0.41, -0.94, -0.77, 0.15, 0.64, 1.22, 1.98, -1.35, 1.7, -0.48, -0.1];
    assert_ends(peak(x, y)?.fit()?.interval("level", 0.95)?, -0.7688000460, 0.7379572852);
    Ok(())
}

#[test]
fn tests_curves_and_contours_take_the_highest_branch() -> Result<()> {
    let fit = two_lines()?;
    for (name, value, statistic) in
        [("a", 2.0, 2.245506832), ("s", 0.06, 2.528143113), ("at_two", 2.25, 3.796057773)]
    {
        assert_relative(fit.lr_test(&[(name, value)])?.statistic, statistic, 1e-6);
    }
    for point in fit.profile("a")?.points {
        let statistic = fit.lr_test(&[("a", point.value)])?.statistic;
        assert!((point.deviance - statistic).abs() < 1e-5, "{point:?} against {statistic}");
    }
    // At this level the joint cut-off is that of a 95% interval.
    let contour = fit.contour_at("a", "s", &[1.0 - (-CUTOFF / 2.0).exp()])?;
    let boundary = &contour.regions[0].boundary;
    assert_relative(boundary.iter().map(|point| point[0]).fold(0.0, f64::max), 2.085554078, 1e-6);
    for &[a, s] in boundary {
        assert_relative(fit.lr_test(&[("a", a), ("s", s)])?.statistic, CUTOFF, 5e-3);
    }
    Ok(())
}

/// With the labels exchanged, `w` would reach 1 − 0.188, and 0.6 would be as good as its estimate.
#[test]
fn a_mixture_keeps_its_labels() -> Result<()> {
    let y = vec![
        -1.12, -0.68, -0.41, -0.2, 0.0, 0.2, 0.41, 0.68, 1.12, 1.83, 2.4, 2.73, 2.98, 3.2, 3.41,
        3.6, 3.79, 4.0, 4.22, 4.47, 4.8, 5.37,
    ];
    let fit = mixture(Vec::new(), y)?.fit()?;
    assert_ends(fit.interval("w", 0.95)?, 0.1878265457, 0.6325585309);
    assert_ends(fit.interval("s1", 0.95)?, 0.3803028417, 1.516000942);
    assert_relative(fit.lr_test(&[("w", 0.6)])?.statistic, 2.842032604, 1e-6);
    Ok(())
}

/// As `c` nears the least value the best `k` falls under 1, and the density there has no bound.
#[test]
fn a_profile_that_runs_into_a_spike_is_open_or_names_it() -> Result<()> {
    let fit = model! {
        data y = [10.9, 11.4, 11.8, 12.1, 12.3, 12.6, 12.9, 13.3, 13.8, 14.6, 15.5, 11.6];
        param c < min(y), k > 0, s > 0;
        y ~ Weibull(k, s).shifted(c);
    }?
    .fit()?;
    let interval = fit.interval("c", 0.95)?;
    assert_ends(interval, 5.808060620, 10.9);
    assert_eq!(interval.upper_end, End::Open);
    for name in ["k", "s"] {
        assert_refused(fit.interval(name, 0.95), ErrorKind::NoFiniteOptimum, "as `c` goes to 10.9");
    }
    Ok(())
}

/// A kind of sample, with its likelihood typed out.
struct Kind {
    label: &'static str,
    model: fn(Vec<f64>, Vec<f64>) -> Result<Model<'static>>,
    rows: [usize; 2],
    response: fn(f64, &mut Xoshiro256PlusPlus) -> f64,
    /// The log-density of y at x.
    density: fn(&[f64], f64, f64) -> f64,
    /// Each parameter, with the range of the brute force's starts.
    parameters: &'static [(&'static str, f64, f64)],
}

fn ln_normal(residual: f64, s: f64) -> f64 {
    -0.5 * ((residual / s).powi(2) + std::f64::consts::TAU.ln()) - s.ln()
}

const KINDS: [Kind; 3] = [
    Kind {
        label: "Cauchy line",
        model: cauchy_line,
        rows: [7, 30],
        response: |x, random| 1.0 + x + random.sample(Cauchy::new(0.0, 1.0).unwrap()),
        density: |p, x, y| {
            let spread = p[2] + (y - p[0] - p[1] * x).powi(2) / p[2];
            -(std::f64::consts::PI * spread).ln()
        },
        parameters: &[("a", -5.0, 7.0), ("b", -5.0, 7.0), ("s", 0.1, 2.0)],
    },
    Kind {
        label: "two normals",
        model: mixture,
        rows: [25, 90],
        response: |_, random| {
            3.5 * f64::from(random.random_bool(0.6)) + random.sample::<f64, _>(StandardNormal)
        },
        density: |p, _, y| {
            let arms = [ln_normal(y - p[1], p[3]).exp(), ln_normal(y - p[2], p[4]).exp()];
            let is_allowed = (0.0..=1.0).contains(&p[0]);
            if is_allowed { (p[0] * arms[0] + (1.0 - p[0]) * arms[1]).ln() } else { f64::NAN }
        },
        parameters: &[
            ("w", 0.1, 0.9),
            ("m1", -2.0, 5.0),
            ("m2", -2.0, 5.0),
            ("s1", 0.3, 2.0),
            ("s2", 0.3, 2.0),
        ],
    },
    Kind {
        label: "peak",
        model: peak,
        rows: [12, 40],
        response: |x, random| {
            1.5 * (-(x / 0.4).powi(2)).exp() + random.sample::<f64, _>(StandardNormal)
        },
        density: |p, x, y| {
            let mean = p[2] + p[0] * (-((x - p[1]) / 0.4).powi(2)).exp();
            if p[1].abs() <= 2.0 { ln_normal(y - mean, p[3]) } else { f64::NAN }
        },
        parameters: &[
            ("height", -3.0, 3.0),
            ("centre", -2.0, 2.0),
            ("level", -1.0, 1.0),
            ("s", 0.5, 2.0),
        ],
    },
];

struct Cost<F>(F);

impl<F: Fn(&[f64]) -> f64> CostFunction for Cost<F> {
    type Param = Vec<f64>;
    type Output = f64;

    fn cost(&self, point: &Vec<f64>) -> Result<f64, argmin::core::Error> {
        Ok(self.0(point).min(1e10))
    }
}

/// Nelder and Mead's minimum, with the `held` parameter left as it is.
fn minimise(cost: &dyn Fn(&[f64]) -> f64, start: &[f64], held: Option<usize>) -> (f64, Vec<f64>) {
    let corner = |at: usize| start.iter().zip(0..).map(move |(x, i)| x + 0.05 * f64::from(i == at));
    let corners = (0..=start.len()).filter(|&at| Some(at) != held).map(|at| corner(at).collect());
    let solver = NelderMead::new(corners.collect()).with_sd_tolerance(1e-7).unwrap();
    let executor = Executor::new(Cost(cost), solver).ctrlc(false);
    let state = executor.configure(|state| state.max_iters(1500)).run().unwrap().state;
    (state.best_cost, state.best_param.unwrap())
}

/// Whether a mixture's summit is no spike, and has its arms the same way round as the fit.
fn counts(fit: &Fit, summit: &[f64]) -> bool {
    let agreement = |a: &str, b: &str, gap: f64| {
        let variance = [a, b].map(|name| fit.se(name).unwrap_or(f64::NAN).powi(2));
        (fit[a] - fit[b]) * gap / (variance[0] + variance[1])
    };
    let [_, m1, m2, s1, s2] = *summit else { return true };
    s1.min(s2) > 1e-4 && agreement("m1", "m2", m1 - m2) + agreement("s1", "s2", s1 - s2) > 0.0
}

/// Counts the limits at which 40 random starts of another solver find a deviance under the cut-off.
#[test]
#[ignore = "takes a minute, and has all its samples only with --release"]
fn survey() -> Result<()> {
    for kind in &KINDS {
        let mut tally = BTreeMap::<String, usize>::new();
        for seed in (0..100).step_by(if cfg!(debug_assertions) { 50 } else { 1 }) {
            let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
            let rows =
                kind.rows[0] + (kind.rows[1] - kind.rows[0]) * (seed * seed) as usize / 10_000;
            let round = |value: f64| (100.0 * value).round() / 100.0;
            let x: Vec<f64> = (0..rows).map(|_| round(random.random_range(-2.0..2.0))).collect();
            let y: Vec<f64> = x.iter().map(|&x| round((kind.response)(x, &mut random))).collect();
            let Ok(fit) = (kind.model)(x.clone(), y.clone())?.fit() else { continue };
            let names = kind.parameters.iter().map(|parameter| parameter.0);
            for (at, name) in names.chain(fit.estimate("at_two").map(|_| "at_two")).enumerate() {
                // The report takes the place of the intercept.
                let (held, shift) = if name == "at_two" { (0, 2.0) } else { (at, 0.0) };
                let cost = |point: &[f64]| {
                    let point = [&[point[0] - shift * point[1]], &point[1..]].concat();
                    -x.iter().zip(&y).map(|(&x, &y)| (kind.density)(&point, x, y)).sum::<f64>()
                };
                let interval = match fit.interval(name, 0.95) {
                    Ok(interval) => interval,
                    Err(error) => {
                        *tally.entry(format!("{:?}", error.kind())).or_default() += 1;
                        continue;
                    }
                };
                let ends =
                    [(interval.lower, interval.lower_end), (interval.upper, interval.upper_end)];
                for (limit, _) in ends.into_iter().filter(|end| end.1 == End::Closed) {
                    let is_under =
                        |value: f64| 2.0 * (value + fit.log_likelihood()) < CUTOFF - 0.01;
                    let is_short = (0..40).any(|_| {
                        let ranges = kind.parameters.iter();
                        let mut start: Vec<_> =
                            ranges.map(|own| random.random_range(own.1..own.2)).collect();
                        start[held] = limit;
                        let (value, point) = minimise(&cost, &start, Some(held));
                        is_under(value) && counts(&fit, &minimise(&cost, &point, None).1)
                    });
                    *tally.entry(if is_short { "short" } else { "right" }.into()).or_default() += 1;
                }
            }
        }
        println!("{}: {tally:?}", kind.label);
        assert!(40 * tally.get("short").unwrap_or(&0) < tally["right"]);
    }
    Ok(())
}
