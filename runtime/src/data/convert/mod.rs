//! Users' own Rust values as columns, matrices, factors and scalars.
//!
//! `data x;` calls a `Borrow..` method on the variable. No reference type implements those traits,
//! so a reference is reborrowed for its whole lifetime. `data x = expr;` calls an `Into..` function.

mod cell;
mod misdeclared;
mod nalgebra;
#[cfg(feature = "ndarray")]
mod ndarray;
mod sequence;

use cell::Number;
pub use misdeclared::Misdeclared;

use super::{Column, Factor, Matrix};
use crate::Result;

/// What `data x;` accepts.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a column of numbers",
    note = "a column is a slice, array, `Vec` or nalgebra vector of numbers, `bool`s or `Option`s of them"
)]
pub trait BorrowColumn {
    /// The column, which borrows `f64`s and converts anything else.
    fn wilks_column(&self) -> Column<'_>;
}

/// What `data x: matrix;` accepts.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a matrix",
    note = "a matrix is a nalgebra matrix, a `Vec` or slice of rows, or `table.matrix(..)?`"
)]
pub trait BorrowMatrix {
    /// The matrix. Fails if its rows differ in length.
    fn wilks_matrix(&self) -> Result<Matrix<'_>>;
}

/// What `data x: factor;` accepts.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a factor",
    note = "a factor is a slice, array or `Vec` of strings, integers or `Option`s of them"
)]
pub trait BorrowFactor {
    /// The factor. Fails on a float that is not a whole number.
    fn wilks_factor(&self) -> Result<Factor<'_>>;
}

/// What `data n: scalar;` accepts, with or without `= expr`.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a number")]
pub trait BorrowScalar {
    /// The number, or NaN for `None`.
    fn wilks_scalar(&self) -> f64;
}

/// What `data x = expr;` accepts.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a column of numbers",
    note = "a column is a slice, array, `Vec`, range or nalgebra vector of numbers, or `table.column(..)?`",
    note = "other data need their kind: `data n: scalar`, `data x: matrix` or `data site: factor`"
)]
pub trait IntoColumn<'a> {
    /// The column, which borrows or moves `f64`s and converts anything else.
    fn into_column(self) -> Column<'a>;
}

/// What `data x: matrix = expr;` accepts.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a matrix",
    note = "a matrix is a nalgebra matrix, a `Vec` or slice of rows, or `table.matrix(..)?`"
)]
pub trait IntoMatrix<'a> {
    /// The matrix. Fails if its rows differ in length.
    fn into_matrix(self) -> Result<Matrix<'a>>;
}

/// What `data x: factor = expr;` accepts.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a factor",
    note = "a factor is a slice, array or `Vec` of strings or integers, or `table.factor(..)?`"
)]
pub trait IntoFactor<'a> {
    /// The factor. Fails on a float that is not a whole number.
    fn into_factor(self) -> Result<Factor<'a>>;
}

impl<T: Number> BorrowScalar for T {
    fn wilks_scalar(&self) -> f64 {
        self.to_f64()
    }
}

/// Ties a kind's two traits to its own type, and passes `Into..` through references.
macro_rules! kind {
    ($kind:ident, $borrow:ident::$lend:ident, $into:ident::$take:ident, $output:ty, $wrap:expr) => {
        impl<'a> $into<'a> for $kind<'a> {
            fn $take(self) -> $output {
                $wrap(self)
            }
        }

        #[diagnostic::do_not_recommend]
        impl<'a, T: $borrow + ?Sized> $into<'a> for &'a T {
            fn $take(self) -> $output {
                self.$lend()
            }
        }

        #[diagnostic::do_not_recommend]
        impl<'a, T: $borrow + ?Sized> $into<'a> for &'a mut T {
            fn $take(self) -> $output {
                T::$lend(self)
            }
        }
    };
}

kind!(Column, BorrowColumn::wilks_column, IntoColumn::into_column, Column<'a>, Column::from);
kind!(Matrix, BorrowMatrix::wilks_matrix, IntoMatrix::into_matrix, Result<Matrix<'a>>, Ok);
kind!(Factor, BorrowFactor::wilks_factor, IntoFactor::into_factor, Result<Factor<'a>>, Ok);

impl BorrowColumn for Column<'_> {
    fn wilks_column(&self) -> Column<'_> {
        self.clone()
    }
}

impl BorrowMatrix for Matrix<'_> {
    fn wilks_matrix(&self) -> Result<Matrix<'_>> {
        Ok(self.clone())
    }
}

impl BorrowFactor for Factor<'_> {
    fn wilks_factor(&self) -> Result<Factor<'_>> {
        Ok(self.clone())
    }
}

impl BorrowFactor for Column<'_> {
    fn wilks_factor(&self) -> Result<Factor<'_>> {
        self.clone().into_factor()
    }
}

impl<'a> IntoFactor<'a> for Column<'_> {
    fn into_factor(self) -> Result<Factor<'a>> {
        cell::factor(self.values(), self.origin.clone())
    }
}

#[cfg(test)]
mod tests {
    use ::nalgebra::DMatrix;

    use super::*;

    #[test]
    fn every_layout_gives_the_same_columns() {
        let cell = |i: usize, j: usize| (1000 * j + i) as f64;
        let rows: Vec<[f64; 3]> = (0..300).map(|i| [0, 1, 2].map(|j| cell(i, j))).collect();
        let dense = DMatrix::from_fn(300, 3, cell);
        for matrix in [rows.wilks_matrix(), dense.wilks_matrix(), dense.clone().into_matrix()] {
            let matrix = matrix.unwrap();
            let values = matrix.columns().iter().flat_map(|column| column.shared().iter());
            assert!(values.eq(dense.iter()));
        }
        let borrowed = dense.wilks_matrix().unwrap();
        assert_eq!(borrowed.columns()[0].values().as_ptr(), dense.as_ptr());
    }

    #[test]
    fn codes_follow_the_sorted_levels() {
        let factor = [Some(10), None, Some(2), Some(10)].into_factor().unwrap();
        assert_eq!(factor.codes(), [1, Factor::MISSING, 0, 1]);
        assert_eq!((factor.header(), factor.locate(1).as_str()), (None, "row 2"));
    }
}
