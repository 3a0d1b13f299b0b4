//! Families on an interval.

mod beta;
mod uniform;

pub use beta::Beta;
pub use uniform::Uniform;
