//! Likelihood inference.

mod error;

mod progress;

mod math;

mod program;

mod data;

mod ode;

mod model;

mod optimize;

mod inference;

mod report;

mod language;

pub use data::{Column, DateOrder, DecimalMark, Factor, Matrix, Table};
pub use error::{Error, ErrorKind, Result};
pub use inference::{
    Bootstrap, Boundary, Comparison, ComparisonRow, Contour, Criterion, End, Fit, Information,
    Interval, IntervalMethod, Profile, ProfilePoint, Region, ReportColumn, Test, TestKind, compare,
    lr_test,
};
pub use model::Model;
pub use optimize::Options;
#[cfg(feature = "plot")]
pub use report::Plot;

/// What generated code uses. Not a public API.
#[doc(hidden)]
pub mod __private {
    pub use wilks_macros::model as compile_model;

    pub use crate::data::{
        BorrowColumn, BorrowFactor, BorrowMatrix, BorrowScalar, IntoColumn, IntoFactor, IntoMatrix,
        Misdeclared,
    };
    pub use crate::math::{Lane, Vectorized, dispatch_within};
    pub use crate::model::{Checked, Compiled, Datum};
    pub use crate::ode::{Equations, Frame};
    pub use crate::program::KernelBlock;
    pub use wilks_plan::Function;
}
