//! Families of times and sizes.

mod exponential;
mod gamma;
mod generalized_pareto;
mod gompertz;
mod inverse_gamma;
mod inverse_gaussian;
mod log_logistic;
mod log_normal;
mod weibull;

pub use exponential::Exponential;
pub use gamma::Gamma;
pub use generalized_pareto::GeneralizedPareto;
pub use gompertz::Gompertz;
pub use inverse_gamma::InverseGamma;
pub use inverse_gaussian::InverseGaussian;
pub use log_logistic::LogLogistic;
pub use log_normal::LogNormal;
pub use weibull::Weibull;
