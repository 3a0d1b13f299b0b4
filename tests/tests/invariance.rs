//! Changes to the data that the mathematics says leave a fit as it is, or change it in a known way.

use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use wilks::{Fit, Model, Result, model};

/// A response, a covariate and a weight.
type Row = [f64; 3];

/// How a change in the response's units shows in the intercept `a` and the slope `b`.
#[derive(Clone, Copy, PartialEq)]
enum Response {
    /// They scale with it.
    Linear,
    /// The intercept moves by its logarithm.
    Logarithmic,
    /// It has no units.
    Pure,
}

/// Makes a response from the linear predictor and a draw of the standard logistic.
type Draw = fn(f64, f64) -> f64;

struct Case {
    name: &'static str,
    response: Response,
    draw: Draw,
    model: fn(&[Row]) -> Result<Model<'static>>,
}

/// A regression on `eta = a + b * x`, with further parameters and statements.
macro_rules! case {
    ($name:literal, $response:ident, $draw:expr, $($statements:tt)+) => {
        Case {
            name: $name,
            response: Response::$response,
            draw: $draw,
            model: |rows| {
                let column = |j: usize| rows.iter().map(|row| row[j]).collect::<Vec<f64>>();
                model! {
                    data y = column(0), x = column(1), w = column(2);
                    param a, b;
                    let eta = a + b * x;
                    $($statements)+
                }
            },
        }
    };
}

fn cases() -> [Case; 15] {
    let (real, positive): (Draw, Draw) = (|eta, z| eta + z, |eta, z| (eta + 0.4 * z).exp());
    [
        case!("normal", Linear, real, param s > 0; y ~ Normal(eta, s) weight w;),
        case!("student", Linear, |eta, z| eta + z * z.abs(), param nu > 0, s > 0; y ~ StudentT(nu, eta, s) weight w;),
        case!("laplace", Linear, real, param s > 0; y ~ Laplace(eta, s) weight w;),
        case!("gev", Linear, |eta, z| eta + (0.3 * z).exp(), param s > 0, xi; y ~ Gev(eta, s, xi) weight w;),
        case!("tobit", Linear, |eta, z| (eta + z).max(0.0), param s > 0;
            if y > 0 { y ~ Normal(eta, s) weight w; } else { ..y ~ Normal(eta, s) weight w; }),
        case!("contaminated", Linear, |eta, z| eta + if z.abs() > 2.0 { 8.0 * z } else { z }, param p in 0..1, s > 0;
            y ~ Mixture(p => Normal(eta, 10 * s), _ => Normal(eta, s)) weight w;),
        case!("gamma", Logarithmic, positive, param k > 0; y ~ Gamma(k, k / exp(eta)) weight w;),
        case!("log-logistic", Logarithmic, positive, param k > 0; y ~ LogLogistic(k, exp(eta)) weight w;),
        case!("censored weibull", Logarithmic, positive, param k > 0; y..2 * y ~ Weibull(k, exp(eta)) weight w;),
        case!("truncated lognormal", Logarithmic, positive, param s > 0;
            y ~ LogNormal(eta, s).truncated(min(y) / 2..) weight w;),
        case!("logistic", Pure, |eta, z| f64::from(eta + z > 1.0), y ~ Bernoulli(logistic(eta)) weight w;),
        case!("beta", Pure, |eta, z| 1.0 / (1.0 + (-eta - 0.4 * z).exp()), param k > 0;
            y ~ Beta(k * logistic(eta), k * logistic(-eta)) weight w;),
        case!("poisson", Pure, |eta, z| (eta + 0.3 * z).exp().floor(), y ~ Poisson(exp(eta)) weight w;),
        case!("negative binomial", Pure, |eta, z| (eta + 0.5 * z).exp().floor(), param phi > 0;
            y ~ NegativeBinomial(exp(eta), phi) weight w;),
        case!("zero-inflated", Pure, |eta, z| if z < -1.0 { 0.0 } else { (eta + 0.2 * z).exp().ceil() }, param p in 0..1;
            y ~ Mixture(p => Point(0), _ => Poisson(exp(eta))) weight w;),
    ]
}

/// Calls `check` with each case, some seeded rows, and their fit.
fn for_each_fit(check: impl Fn(&Case, Vec<Row>, &Fit)) {
    for case in cases() {
        for seed in 0..8 {
            let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
            let mut row = || {
                // A multiple of 2⁻²⁰, so that adding 1e9 is exact.
                let x = f64::from(random.random_range(-1 << 20..1 << 20)) / f64::from(1 << 20);
                let u: f64 = random.random();
                [
                    (case.draw)(1.0 + 0.8 * x, (u / (1.0 - u)).ln()),
                    x,
                    f64::from(random.random_range(1..4)),
                ]
            };
            let rows: Vec<Row> = (0..90).map(|_| row()).collect();
            let fit = case.fit(&rows);
            check(&case, rows, &fit);
        }
    }
}

impl Case {
    fn fit(&self, rows: &[Row]) -> Fit<'static> {
        (self.model)(rows)
            .and_then(|model| model.fit())
            .unwrap_or_else(|error| panic!("{}: {error}", self.name))
    }

    /// Asserts that the fit of `rows` has the slope, and its error, of `fit` times `factor`.
    #[track_caller]
    fn assert_slope(&self, rows: &[Row], fit: &Fit, factor: f64) -> Fit<'static> {
        let changed = self.fit(rows);
        let (slope, error) = (changed["b"] / factor, changed.se("b").ok().map(|se| se / factor));
        let is_same = match (error, fit.se("b").ok()) {
            (Some(new), Some(old)) => {
                (slope - fit["b"]).abs() < 1e-5 * old && (new / old - 1.0).abs() < 1e-5
            }
            (new, old) => new == old && (slope - fit["b"]).abs() < 2e-6,
        };
        assert!(is_same, "{}, by a factor of {factor}:\n{fit}\n{changed}", self.name);
        changed
    }

    /// The same, and that the log-likelihood is the same to `tolerance`.
    #[track_caller]
    fn assert_same(&self, rows: &[Row], fit: &Fit, factor: f64, tolerance: f64) {
        let change = self.assert_slope(rows, fit, factor).log_likelihood() - fit.log_likelihood();
        assert!(
            change.abs() < tolerance,
            "{}: the log-likelihood changed by {change:e}",
            self.name
        );
    }
}

#[test]
fn the_units_of_a_covariate() {
    for_each_fit(|case, rows, fit| {
        for unit in [1e9, 1e-9] {
            let rows: Vec<Row> = rows.iter().map(|&[y, x, w]| [y, x * unit, w]).collect();
            case.assert_same(&rows, fit, 1.0 / unit, 1e-7);
        }
    });
}

#[test]
fn the_units_of_the_response() {
    for_each_fit(|case, rows, fit| {
        for unit in [1e9, 1e-9].into_iter().filter(|_| case.response != Response::Pure) {
            let rows: Vec<Row> = rows.iter().map(|&[y, x, w]| [y * unit, x, w]).collect();
            let is_linear = case.response == Response::Linear;
            let intercept = case.assert_slope(&rows, fit, if is_linear { unit } else { 1.0 })["a"];
            let intercept = if is_linear { intercept / unit } else { intercept - unit.ln() };
            assert!((intercept - fit["a"]).abs() < 1e-6, "{}: {intercept}\n{fit}", case.name);
        }
    });
}

/// The predictor then has a rounding error of 1e-7 in each row, and so has the log-likelihood.
#[test]
fn a_covariate_shifted_by_a_billion() {
    for_each_fit(|case, rows, fit| {
        let rows: Vec<Row> = rows.iter().map(|&[y, x, w]| [y, x + 1e9, w]).collect();
        case.assert_same(&rows, fit, 1.0, 2e-5);
    });
}

#[test]
fn the_order_of_rows() {
    for_each_fit(|case, mut rows, fit| {
        rows.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(1));
        case.assert_same(&rows, fit, 1.0, 1e-7);
    });
}

#[test]
fn repeats_for_weights() {
    for_each_fit(|case, rows, fit| {
        let repeats = |&[y, x, w]: &Row| std::iter::repeat_n([y, x, 1.0], w as usize);
        case.assert_same(&rows.iter().flat_map(repeats).collect::<Vec<_>>(), fit, 1.0, 1e-7);
    });
}
