//! Profile likelihoods: intervals, curves and joint regions.

mod bracket;
mod ellipsoid;
mod path;

mod search;

mod discrete;
mod limit;

mod extremes;
mod infinite;

mod curve;
mod region;

pub use curve::{Profile, ProfilePoint};
pub(super) use path::Path;
pub use region::{Contour, Region};
