//! Log tail probabilities, with derivatives in the shapes and the point.
//!
//! Each method finds the smaller tail as a multiple of the density, carrying derivatives in the
//! shapes as jets; the other tail is its complement. Derivatives in the point follow from the hazard.
//! `N` counts the shapes that are differentiated, and is 0 where only the value is wanted.

mod beta;
mod gamma;
mod methods;
mod shared_shape;

pub use beta::{ln_beta_tail, ln_negative_binomial_tail, ln_student_cdf};
pub use gamma::ln_gamma_tail;
pub use methods::LARGE_SHAPE;
pub use shared_shape::ln_gamma_tail_of_shape;
