//! Each family's and function's compiled loops: every vector lane against the `f64` lane, and a
//! whole column against its rows one at a time, at lengths that end raggedly.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use wilks::{Model, Result, model};

/// The value and gradient on lanes of at most `width`.
fn evaluate(model: &Model, theta: &[f64; 3], width: usize) -> [f64; 4] {
    let mut numbers = [0.0; 4];
    numbers[0] = model.objective_within(width)(theta, &mut numbers[1..]);
    numbers
}

fn check(build: for<'a> fn(&'a [f64], &'a [f64]) -> Result<Model<'a>>, response: fn(f64) -> f64) {
    const { assert!(!cfg!(debug_assertions), "the workspace turns them off for this crate") };
    let config = Config {
        cases: 6,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    let rows = prop::collection::vec((-1.0..1.0f64, 0.02..0.98f64), 1..600);
    let property = |(rows, theta): (Vec<(f64, f64)>, [f64; 3])| {
        let (x, y): (Vec<f64>, Vec<f64>) = rows.iter().map(|&(x, u)| (x, response(u))).unzip();
        let model = build(&x, &y)?;
        let (mut by_row, mut size) = ([0.0; 4], [1.0; 4]);
        for row in 0..x.len() {
            for (at, own) in
                evaluate(&build(&x[row..=row], &y[row..=row])?, &theta, 1).into_iter().enumerate()
            {
                (by_row[at], size[at]) = (by_row[at] + own, size[at] + own.abs());
            }
        }
        for width in [1, 2, 4, 8] {
            for (at, own) in evaluate(&model, &theta, width).into_iter().enumerate() {
                prop_assert!(
                    (own - by_row[at]).abs() < 1e-12 * size[at],
                    "width {width}: {own} for {}",
                    by_row[at]
                );
            }
        }
        Ok(())
    };
    TestRunner::new(config).run(&(rows, [0.1..0.5f64, 0.1..0.5, 0.6..2.0]), property).unwrap();
}

/// A test for each statement on `y`, which may use `eta`, `m` = exp(eta), `p` = logistic(eta) and `s`.
macro_rules! lanes {
    ($($test:ident($response:expr) { $($statement:tt)* })*) => {$(
        #[test]
        fn $test() {
            fn build<'a>(x: &'a [f64], y: &'a [f64]) -> Result<Model<'a>> {
                model! {
                    data x, y;
                    param a, b, s > 0;
                    let eta = a + b * x;
                    let m = exp(eta);
                    let p = logistic(eta);
                    $($statement)*
                }
            }
            check(build, $response);
        }
    )*};
}

fn unit(u: f64) -> f64 {
    u
}

fn count(u: f64) -> f64 {
    (3.0 * u).floor()
}

lanes! {
    normal(unit) { y ~ Normal(eta, s); }
    student_t(unit) { y ~ StudentT(3 * s, eta, s); }
    cauchy(unit) { y ~ Cauchy(eta, s); }
    logistic(unit) { y ~ Logistic(eta, s); }
    laplace(unit) { y ~ Laplace(eta, s); }
    gumbel(unit) { y ~ Gumbel(eta, s); }
    gev(unit) { y ~ Gev(eta, 2, s / 10); }
    exponential(unit) { y ~ Exponential(m * s); }
    gamma(unit) { y ~ Gamma(s, m); }
    inverse_gamma(unit) { y ~ InverseGamma(s, m); }
    inverse_gaussian(unit) { y ~ InverseGaussian(m, s); }
    gompertz(unit) { y ~ Gompertz(s, m); }
    log_normal(unit) { y ~ LogNormal(eta, s); }
    weibull(unit) { if x < 0 { y ~ Weibull(s, m); } else { y.. ~ Weibull(s, m); } }
    log_logistic(unit) { y ~ LogLogistic(s, m); }
    generalized_pareto(unit) { y ~ GeneralizedPareto(m, s); }
    beta(unit) { y ~ Beta(m, s); }
    uniform(unit) { y ~ Uniform(-m, 1 + s); }
    bernoulli(f64::round) { y ~ Bernoulli(logistic(eta * s)); }
    binomial(count) { y ~ Binomial(4, p / (1 + s)); }
    beta_binomial(count) { y ~ BetaBinomial(4, m, s); }
    poisson(count) { y ~ Poisson(m * s); }
    negative_binomial(count) { y ~ NegativeBinomial(m, s); }
    geometric(count) { y ~ Geometric(p / (1 + s)); }
    categorical(count) { y ~ Categorical([m, s, 1]); }
    mixture(count) { y ~ Mixture(p => Point(0), _ => Poisson(s)); }
    truncated(unit) { y ~ Normal(eta, s).truncated(0..); }
    functions(unit) {
        loglik += exp_m1(eta) * ln_1p(m) + log10(m + y) * sqrt(m + s) + pow(y + s, eta) + abs(eta - y)
            + sin(m) * cos(eta) + tan(p) * atan(m) + tanh(eta) * ln_gamma(m + y) + erf(eta) * logit(p * y)
            + softplus(eta) * log_sum_exp(m, y) + min(m, s) * max(eta, y);
    }
}
