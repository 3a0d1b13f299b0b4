//! The families by name.

use super::{Distribution, bounded, combinators, discrete, positive, real};
use crate::graph::Node;

/// A family that is written `Name(a, b)`.
pub struct Entry {
    pub name: &'static str,
    pub arguments: &'static [&'static str],
    build: fn(&[Node]) -> Distribution,
}

impl Entry {
    /// The distribution with these arguments, of which there must be the right number.
    pub fn build(&self, arguments: &[Node]) -> Distribution {
        (self.build)(arguments)
    }
}

macro_rules! table {
    ($($folder:ident::$name:ident($($argument:ident),+);)+) => {
        &[$(Entry {
            name: stringify!($name),
            arguments: &[$(stringify!($argument)),+],
            build: |arguments| {
                let &[$($argument),+] = arguments else { unreachable!("lowering counts them") };
                let family = $folder::$name { $($argument),+ };
                Distribution::new(stringify!($name), family, arguments.to_vec())
            },
        }),+]
    };
}

const TABLE: &[Entry] = table! {
    real::Normal(mu, sigma);
    real::StudentT(nu, mu, sigma);
    real::Cauchy(mu, scale);
    real::Logistic(mu, scale);
    real::Laplace(mu, scale);
    real::Gumbel(mu, scale);
    real::Gev(mu, sigma, xi);
    positive::Exponential(rate);
    positive::Gamma(shape, rate);
    positive::InverseGamma(shape, scale);
    positive::LogNormal(mu, sigma);
    positive::Weibull(shape, scale);
    positive::LogLogistic(shape, scale);
    positive::GeneralizedPareto(sigma, xi);
    positive::Gompertz(shape, rate);
    positive::InverseGaussian(mean, shape);
    bounded::Beta(a, b);
    bounded::Uniform(lo, hi);
    discrete::Bernoulli(p);
    discrete::Binomial(n, p);
    discrete::BetaBinomial(n, a, b);
    discrete::Poisson(rate);
    discrete::NegativeBinomial(mean, phi);
    discrete::Geometric(p);
    combinators::Point(value);
};

/// The family with this name. `Categorical` and `Mixture` have a syntax of their own.
pub fn lookup(name: &str) -> Option<&'static Entry> {
    TABLE.iter().find(|entry| entry.name == name)
}

/// The name of every distribution.
pub fn names() -> impl Iterator<Item = &'static str> {
    TABLE.iter().map(|entry| entry.name).chain(["Categorical", "Mixture"])
}
