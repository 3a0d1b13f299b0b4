//! Tables and plots.

mod text;

mod summary;
mod tables;

#[cfg(feature = "plot")]
mod plot;
#[cfg(feature = "plot")]
pub use plot::Plot;
