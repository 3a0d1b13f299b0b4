//! Every family against statrs or its textbook formula, against itself, and at its hard points.

mod digits;
mod extremes;
mod properties;

use std::f64::consts::TAU;

use statrs::distribution::{self as rs, Continuous, ContinuousCDF, Discrete, DiscreteCDF};
use statrs::function::beta::ln_beta;
use statrs::function::factorial::ln_binomial;
use wilks::model;

use properties::{Case, Known};

fn continuous(d: impl Continuous<f64, f64> + ContinuousCDF<f64, f64>, x: f64) -> Known {
    Known { ln_pdf: d.ln_pdf(x), cdf: Some(d.cdf(x)) }
}

fn discrete(d: impl Discrete<u64, f64> + DiscreteCDF<u64, f64>, x: f64) -> Known {
    Known { ln_pdf: d.ln_pmf(x as u64), cdf: Some(d.cdf(x as u64)) }
}

fn textbook(pdf: f64, cdf: f64) -> Known {
    Known { ln_pdf: pdf.ln(), cdf: Some(cdf) }
}

const WITHOUT_INFORMATION: [&str; 5] =
    ["BetaBinomial", "Gev", "Gompertz", "NegativeBinomial", "Uniform"];

/// A test of one family, over these ranges of its parameters.
macro_rules! family {
    ($test:ident: $family:ident $arguments:tt, $is_discrete:literal,
     $($name:ident in $range:expr),+ => |$x:ident| $known:expr) => {
        #[test]
        fn $test() {
            properties::check(&Case {
                is_discrete: $is_discrete,
                has_information: !WITHOUT_INFORMATION.contains(&stringify!($family)),
                ranges: &[$($range),+],
                known: |theta, $x| {
                    let &[$($name),+] = theta else { unreachable!() };
                    $known
                },
                function: |function, x, w| model! {
                    data x, w, function: scalar;
                    param $($name),+;
                    let d = $family $arguments;
                    loglik += w * if function == 0 { ln_pdf(d, x) }
                        else if function == 1 { exp(ln_pdf(d, x)) }
                        else if function == 2 { cdf(d, x) }
                        else if function == 3 { sf(d, x) }
                        else if function == 4 { quantile(d, x) }
                        else if function == 5 { mean(d) }
                        else { sd(d) };
                },
                observed: |y| model! { data y; param $($name),+; y ~ $family $arguments; },
            });
        }
    };
}

family!(normal: Normal(mu, sigma), false, mu in -5.0..5.0, sigma in 0.1..5.0
    => |x| continuous(rs::Normal::new(mu, sigma).unwrap(), x));
family!(student_t: StudentT(nu, mu, sigma), false, nu in 3.0..40.0, mu in -5.0..5.0, sigma in 0.1..5.0
    => |x| continuous(rs::StudentsT::new(mu, sigma, nu).unwrap(), x));
family!(cauchy: Cauchy(mu, scale), false, mu in -5.0..5.0, scale in 0.1..5.0
    => |x| continuous(rs::Cauchy::new(mu, scale).unwrap(), x));
family!(logistic: Logistic(mu, scale), false, mu in -5.0..5.0, scale in 0.1..5.0 => |x| {
    let e = (-(x - mu) / scale).exp();
    textbook(e / (scale * (1.0 + e).powi(2)), 1.0 / (1.0 + e))
});
family!(laplace: Laplace(mu, scale), false, mu in -5.0..5.0, scale in 0.1..5.0
    => |x| continuous(rs::Laplace::new(mu, scale).unwrap(), x));
family!(gumbel: Gumbel(mu, scale), false, mu in -5.0..5.0, scale in 0.1..5.0
    => |x| continuous(rs::Gumbel::new(mu, scale).unwrap(), x));
family!(gev: Gev(mu, sigma, xi), false, mu in -5.0..5.0, sigma in 0.5..5.0, xi in -0.4..0.3 => |x| {
    let t = (1.0 + xi * (x - mu) / sigma).powf(-1.0 / xi);
    textbook(t.powf(xi + 1.0) * (-t).exp() / sigma, (-t).exp())
});

family!(exponential: Exponential(rate), false, rate in 0.1..5.0
    => |x| continuous(rs::Exp::new(rate).unwrap(), x));
family!(gamma: Gamma(shape, rate), false, shape in 0.6..30.0, rate in 0.1..5.0
    => |x| continuous(rs::Gamma::new(shape, rate).unwrap(), x));
family!(inverse_gamma: InverseGamma(shape, scale), false, shape in 3.0..30.0, scale in 0.1..5.0
    => |x| continuous(rs::InverseGamma::new(shape, scale).unwrap(), x));
family!(log_normal: LogNormal(mu, sigma), false, mu in -3.0..3.0, sigma in 0.1..1.5
    => |x| continuous(rs::LogNormal::new(mu, sigma).unwrap(), x));
family!(weibull: Weibull(shape, scale), false, shape in 0.6..8.0, scale in 0.1..5.0
    => |x| continuous(rs::Weibull::new(shape, scale).unwrap(), x));
family!(log_logistic: LogLogistic(shape, scale), false, shape in 3.0..10.0, scale in 0.1..5.0 => |x| {
    let odds = (x / scale).powf(shape);
    textbook(shape / x * odds / (1.0 + odds).powi(2), odds / (1.0 + odds))
});
family!(generalized_pareto: GeneralizedPareto(sigma, xi), false, sigma in 0.5..5.0, xi in -0.4..0.3 => |x| {
    let base = 1.0 + xi * x / sigma;
    textbook(base.powf(-1.0 / xi - 1.0) / sigma, 1.0 - base.powf(-1.0 / xi))
});
family!(gompertz: Gompertz(shape, rate), false, shape in 0.05..2.0, rate in 0.01..2.0 => |x| {
    let survival = (-rate / shape * ((shape * x).exp() - 1.0)).exp();
    textbook(rate * (shape * x).exp() * survival, 1.0 - survival)
});
family!(inverse_gaussian: InverseGaussian(m, shape), false, m in 0.2..5.0, shape in 0.2..20.0 => |x| {
    let exponent = -shape * (x - m).powi(2) / (2.0 * m * m * x);
    Known { ln_pdf: 0.5 * (shape / (TAU * x.powi(3))).ln() + exponent, cdf: None }
});

family!(beta: Beta(a, b), false, a in 0.6..20.0, b in 0.6..20.0
    => |x| continuous(rs::Beta::new(a, b).unwrap(), x));
family!(beta_by_its_mean: Beta(m * phi, (1 - m) * phi), false, m in 0.2..0.8, phi in 3.0..50.0
    => |x| continuous(rs::Beta::new(m * phi, (1.0 - m) * phi).unwrap(), x));
family!(uniform: Uniform(lo, hi), false, lo in -5.0..0.0, hi in 1.0..5.0
    => |x| continuous(rs::Uniform::new(lo, hi).unwrap(), x));

family!(bernoulli: Bernoulli(p), true, p in 0.02..0.98
    => |x| discrete(rs::Bernoulli::new(p).unwrap(), x));
family!(binomial: Binomial(17, p), true, p in 0.02..0.98
    => |x| discrete(rs::Binomial::new(p, 17).unwrap(), x));
family!(beta_binomial: BetaBinomial(12, a, b), true, a in 0.3..20.0, b in 0.3..20.0 => |x| {
    let ln_pdf = ln_binomial(12, x as u64) + ln_beta(a + x, b + 12.0 - x) - ln_beta(a, b);
    Known { ln_pdf, cdf: None }
});
family!(poisson: Poisson(rate), true, rate in 0.1..60.0
    => |x| discrete(rs::Poisson::new(rate).unwrap(), x));
family!(negative_binomial: NegativeBinomial(m, phi), true, m in 0.1..20.0, phi in 0.5..30.0
    => |x| discrete(rs::NegativeBinomial::new(phi, phi / (phi + m)).unwrap(), x));
// statrs counts the success too.
family!(geometric: Geometric(p), true, p in 0.05..0.95
    => |x| discrete(rs::Geometric::new(p).unwrap(), x + 1.0));
family!(categorical: Categorical([a, _, b]), true, a in 0.05..0.45, b in 0.05..0.45
    => |x| discrete(rs::Categorical::new(&[a, 1.0 - a - b, b]).unwrap(), x));
family!(softmax: Categorical([1, exp(a), exp(b)]), true, a in -2.0..2.0, b in -2.0..2.0
    => |x| discrete(rs::Categorical::new(&[1.0, a.exp(), b.exp()]).unwrap(), x));
