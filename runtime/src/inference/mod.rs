//! A fit and what follows from it: errors, profiles, tests, criteria and resampling.

mod names;
mod observed;
mod reference;

mod fit;

mod criteria;
mod interval;
mod sample;
mod scores;
mod uncertainty;

mod comparison;
mod profile;

mod hypotheses;

mod resample;

mod bootstrap;
mod robust;
mod simulate;

pub use bootstrap::Bootstrap;
pub(crate) use bootstrap::standard_deviation;
pub use comparison::{Comparison, ComparisonRow, Criterion, compare};
pub use fit::Fit;
pub use hypotheses::{Boundary, Information, Test, TestKind, lr_test};
pub use interval::{End, Interval, IntervalMethod};
pub(crate) use observed::Censoring;
#[cfg(feature = "plot")]
pub(crate) use observed::Seen;
pub use profile::{Contour, Profile, ProfilePoint, Region};
pub use uncertainty::ReportColumn;
pub(crate) use uncertainty::{Obstacle, describe};
