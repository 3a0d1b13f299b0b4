//! Tables and plots.

mod text;

mod summary;

mod record;
mod tables;

#[cfg(feature = "plot")]
mod plot;
#[cfg(feature = "plot")]
pub use plot::Plot;
pub use record::{Estimate, Summary};
