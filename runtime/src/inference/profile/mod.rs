//! Profile likelihoods: intervals, curves and joint regions.

mod bracket;
mod ellipsoid;
mod path;

mod search;
mod span;

mod discrete;
mod limit;

mod extremes;
mod infinite;
mod pole;
mod rough;

mod curve;
mod region;

pub use curve::{Profile, ProfilePoint};
pub(super) use path::{Path, tolerate};
pub use region::{Contour, Region};
