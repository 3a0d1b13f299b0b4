//! Likelihood inference.

mod error;

mod math;

mod data;

mod ode;

mod model;

mod optimize;

mod inference;

mod report;

pub use error::{Error, ErrorKind, Result};

/// What generated code uses. Not a public API.
#[doc(hidden)]
pub mod __private {}
