//! Starts, solvers and the verdict on an optimum.

mod api;
mod options;

pub(crate) use api::*;
pub use options::Options;

pub(crate) mod starts;
