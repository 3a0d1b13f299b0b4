//! A fit and what follows from it: errors, profiles, tests, criteria and resampling.

mod names;
mod observed;
mod reference;

mod fit;

mod criteria;
mod interval;
mod uncertainty;

mod profile;

pub use fit::Fit;
pub use interval::{End, Interval, IntervalMethod};
pub(crate) use observed::Censoring;
pub use profile::{Contour, Profile, ProfilePoint, Region};
pub use uncertainty::ReportColumn;
pub(crate) use uncertainty::{Obstacle, describe};
