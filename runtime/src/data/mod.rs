//! Columns, matrices, factors and tables.

mod shared;

mod origin;

mod column;
mod factor;
mod matrix;

mod text;

mod convert;

mod table;

mod csv;
#[cfg(feature = "polars")]
mod polars;

pub use column::Column;
pub use convert::{
    BorrowColumn, BorrowFactor, BorrowMatrix, BorrowScalar, IntoColumn, IntoFactor, IntoMatrix,
    Misdeclared,
};
pub use factor::Factor;
pub use matrix::Matrix;
pub(crate) use shared::Shared;
pub use table::Table;
pub use text::{DateOrder, DecimalMark};
