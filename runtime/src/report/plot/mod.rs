//! Pictures of fits, profiles, contours and comparisons, as SVG.
//!
//! `fit` and `results` say what to show, as the plain values of `panel`. `draw` lays those out.

mod panel;
mod ruler;

mod marks;

mod draw;

mod picture;

mod fit;
mod results;

pub use picture::Plot;
