//! Likelihood inference. Write a model as a textbook would, and [`model!`] compiles it, with exact
//! derivatives, into your program. Then fit it by maximum likelihood or MAP, with no starting values.
//!
//! ```
//! let days = [3.1, 4.5, 5.2, 2.4, 7.9, 6.0, 4.1, 9.6];
//! let model = wilks::model! {
//!     data days;
//!     param shape > 0, rate > 0;
//!     let incubation = Gamma(shape, rate);
//!     days ~ incubation;
//!     report q95 = quantile(incubation, 0.95);
//! }?;
//!
//! let fit = model.fit()?;
//! println!("{fit}");
//! let interval = fit.interval("q95", 0.95)?;
//! assert!(interval.lower < fit["q95"] && fit["q95"] < interval.upper);
//! # Ok::<(), wilks::Error>(())
//! ```
//!
//! A [`Fit`] is a verified local optimum. Bad data, separation and parameters that the data cannot
//! tell apart are each an [`Error`] that names the cause.
//!
//! # A map
//!
//! | To | Use |
//! | --- | --- |
//! | Write a model | [`model!`], whose page is the reference for the language |
//! | Load data | Slices and `Vec`s as they are, or [`Table::read_csv`] |
//! | Fit | [`Model::fit`], [`Model::mle`], and [`Model::fit_with`] under [`Options`] |
//! | Vary a model | [`Model::fix`], [`Model::start`] |
//! | Read estimates | [`Fit::estimate`], [`Fit::se`], [`Fit::covariance`], [`Fit::column`], [`Fit::summary`] |
//! | Get intervals | [`Fit::interval`], [`Fit::wald_interval`], [`Fit::profile`], [`Fit::contour`] |
//! | Test | [`Fit::lr_test`], [`Fit::wald_test`], [`Fit::score_test`], [`Fit::f_test`] |
//! | Choose a model | [`compare`], [`lr_test`], [`Fit::aic`], [`Fit::bic`] |
//! | Doubt the model | [`Fit::robust`], [`Fit::clustered`], [`Fit::bootstrap`], [`Fit::simulate`] |
//! | Use another solver | [`Model::objective`], [`Model::hessian`], or argmin's traits on [`Model`] |
//! | See what was compiled | [`Model::explain`] |
//! | Handle a failure | [`Error::kind`] |
//!
//! # Features
//!
//! | Feature | Default | Adds |
//! | --- | --- | --- |
//! | `plot` | Yes | `plot()` on a fit, profile, contour or comparison, saved as SVG |
//! | `progress` | Yes | A progress bar for long work, when stderr is a terminal |
//! | `ndarray` | No | ndarray's arrays as columns and matrices |
//! | `polars` | No | A polars data frame as a [`Table`] |
//! | `serde` | No | Serialisation of a [`Summary`], profiles, tests and comparisons |
//!
//! The repository's `docs` folder has a tutorial and the rest of the manual.

mod error;

#[cfg(feature = "serde")]
mod number;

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
pub use report::{Estimate, Summary};

/// What generated code uses. Not a public API.
#[doc(hidden)]
pub mod __private {
    pub use wilks_macros::model as compile_model;

    pub use crate::data::{
        BorrowColumn, BorrowFactor, BorrowMatrix, BorrowScalar, IntoColumn, IntoFactor, IntoMatrix,
        Misdeclared,
    };
    pub use crate::math::{Lane, Vectorized, dispatch_within, prefetch};
    pub use crate::model::{Checked, Compiled, Datum};
    pub use crate::ode::{Equations, Frame};
    pub use crate::program::KernelBlock;
    pub use wilks_plan::Function;
}
