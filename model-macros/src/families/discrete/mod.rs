//! Families of counts.

mod bernoulli;
mod beta_binomial;
mod binomial;
mod categorical;
mod geometric;
mod negative_binomial;
mod poisson;

pub use bernoulli::Bernoulli;
pub use beta_binomial::BetaBinomial;
pub use binomial::Binomial;
pub use categorical::Categorical;
pub use geometric::Geometric;
pub use negative_binomial::NegativeBinomial;
pub use poisson::Poisson;
