//! Slices, arrays, `Vec`s and ranges as data.

use std::ops::{Range, RangeInclusive};

use super::cell::{self, Level, Number};
use super::{BorrowColumn, BorrowFactor, BorrowMatrix, IntoColumn, IntoFactor, IntoMatrix};
use crate::data::origin::Origin;
use crate::data::{Column, Factor, Matrix};
use crate::{Error, Result};

/// One row of a matrix.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a row of numbers")]
pub trait Row {
    /// What it holds.
    type Cell: Number;

    /// Its values.
    fn cells(&self) -> &[Self::Cell];
}

impl<R: Row + ?Sized> Row for &R {
    type Cell = R::Cell;

    fn cells(&self) -> &[R::Cell] {
        R::cells(self)
    }
}

fn transpose<R: Row>(rows: &[R]) -> Result<Matrix<'static>> {
    let width = rows.first().map_or(0, |row| row.cells().len());
    if let Some(row) = rows.iter().position(|row| row.cells().len() != width) {
        return Err(Error::data(format!(
            "row {} of a matrix has {} values, but row 1 has {width}; give every row the same length",
            row + 1,
            rows[row].cells().len()
        )));
    }
    Ok(Matrix::gather(rows.len(), width, |i, j| rows[i].cells()[j].to_f64()))
}

macro_rules! borrowed {
    ($sequence:ty $(, $length:ident)?) => {
        impl<T: Number $(, const $length: usize)?> BorrowColumn for $sequence {
            fn wilks_column(&self) -> Column<'_> {
                T::borrowed(self)
            }
        }

        impl<T: Row $(, const $length: usize)?> BorrowMatrix for $sequence {
            fn wilks_matrix(&self) -> Result<Matrix<'_>> {
                transpose(self)
            }
        }

        impl<T: Level $(, const $length: usize)?> BorrowFactor for $sequence {
            fn wilks_factor(&self) -> Result<Factor<'_>> {
                cell::factor(self, Origin::default())
            }
        }

        impl<T: Number $(, const $length: usize)?> Row for $sequence {
            type Cell = T;

            fn cells(&self) -> &[T] {
                self
            }
        }
    };
}

macro_rules! owned {
    ($sequence:ty $(, $length:ident)?) => {
        borrowed!($sequence $(, $length)?);

        impl<'a, T: Number $(, const $length: usize)?> IntoColumn<'a> for $sequence {
            fn into_column(self) -> Column<'a> {
                T::moved(self.into()).into()
            }
        }

        impl<'a, T: Row $(, const $length: usize)?> IntoMatrix<'a> for $sequence {
            fn into_matrix(self) -> Result<Matrix<'a>> {
                transpose(&self)
            }
        }

        impl<'a, T: Level $(, const $length: usize)?> IntoFactor<'a> for $sequence {
            fn into_factor(self) -> Result<Factor<'a>> {
                cell::factor(&self, Origin::default())
            }
        }
    };
}

borrowed!([T]);
owned!([T; N], N);
owned!(Vec<T>);
owned!(Box<[T]>);

// `&y` where `y` is already a slice.
impl<'a, T: Number> IntoColumn<'a> for &&'a [T] {
    fn into_column(self) -> Column<'a> {
        T::borrowed(self)
    }
}

impl<'a, T: Row> IntoMatrix<'a> for &&[T] {
    fn into_matrix(self) -> Result<Matrix<'a>> {
        transpose(self)
    }
}

impl<'a, T: Level> IntoFactor<'a> for &&[T] {
    fn into_factor(self) -> Result<Factor<'a>> {
        cell::factor(*self, Origin::default())
    }
}

macro_rules! ranges {
    ($($range:ident),*) => {$(
        impl<T: Number> BorrowColumn for $range<T> where Self: Iterator<Item = T> {
            fn wilks_column(&self) -> Column<'_> {
                cell::collect(self.clone())
            }
        }

        impl<'a, T: Number> IntoColumn<'a> for $range<T> where Self: Iterator<Item = T> {
            fn into_column(self) -> Column<'a> {
                cell::collect(self)
            }
        }
    )*};
}

ranges!(Range, RangeInclusive);
