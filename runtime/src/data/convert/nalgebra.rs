//! nalgebra's vectors, matrices and views as data.

use nalgebra::{
    ArrayStorage, Const, Dim, Dyn, Matrix as Array, MatrixView, RawStorage, U1, VecStorage, Vector,
};

use super::cell::{self, Level, Number};
use super::{BorrowColumn, BorrowFactor, BorrowMatrix, IntoColumn, IntoFactor, IntoMatrix};
use crate::Result;
use crate::data::origin::Origin;
use crate::data::{Column, Factor, Matrix};

/// The step between rows: one, which lets a column be borrowed, or known only at run time.
pub trait RowStride: Dim {
    /// The view's values.
    fn column<T: Number, R: Dim, S: Dim>(view: MatrixView<'_, T, R, U1, Self, S>) -> Column<'_>;
}

impl RowStride for U1 {
    fn column<T: Number, R: Dim, S: Dim>(view: MatrixView<'_, T, R, U1, U1, S>) -> Column<'_> {
        T::borrowed(view.data.into_slice())
    }
}

impl RowStride for Dyn {
    fn column<T: Number, R: Dim, S: Dim>(view: MatrixView<'_, T, R, U1, Dyn, S>) -> Column<'_> {
        cell::collect(view.iter().copied())
    }
}

impl<T: Number, R: Dim, S: RawStorage<T, R, RStride: RowStride>> BorrowColumn for Vector<T, R, S> {
    fn wilks_column(&self) -> Column<'_> {
        RowStride::column(self.column(0))
    }
}

impl<T: Number, S: RawStorage<T, U1, Dyn>> BorrowColumn for Array<T, U1, Dyn, S> {
    fn wilks_column(&self) -> Column<'_> {
        cell::collect(self.iter().copied())
    }
}

impl<T: Number, R: Dim, C: Dim, S> BorrowMatrix for Array<T, R, C, S>
where
    S: RawStorage<T, R, C, RStride: RowStride>,
{
    fn wilks_matrix(&self) -> Result<Matrix<'_>> {
        Ok(Matrix::new(self.nrows(), (0..self.ncols()).map(|j| RowStride::column(self.column(j)))))
    }
}

impl<T: Level, R: Dim, S: RawStorage<T, R>> BorrowFactor for Vector<T, R, S> {
    fn wilks_factor(&self) -> Result<Factor<'_>> {
        cell::factor(self.iter(), Origin::default())
    }
}

impl<'a, T: Number> IntoColumn<'a> for Vector<T, Dyn, VecStorage<T, Dyn, U1>> {
    fn into_column(self) -> Column<'a> {
        Vec::from(self.data).into_column()
    }
}

impl<'a, T: Number, const R: usize> IntoColumn<'a> for Vector<T, Const<R>, ArrayStorage<T, R, 1>> {
    fn into_column(self) -> Column<'a> {
        cell::collect(self.iter().copied())
    }
}

impl<'a, T: Number, R: Dim, RS: RowStride, CS: Dim> IntoColumn<'a>
    for MatrixView<'a, T, R, U1, RS, CS>
{
    fn into_column(self) -> Column<'a> {
        RowStride::column(self)
    }
}

impl<'a, T: Number, R: Dim, C: Dim> IntoMatrix<'a> for Array<T, R, C, VecStorage<T, R, C>>
where
    VecStorage<T, R, C>: RawStorage<T, R, C>,
{
    fn into_matrix(self) -> Result<Matrix<'a>> {
        Ok(Matrix::column_major(self.nrows(), self.ncols(), T::moved(self.data.into())))
    }
}

impl<'a, T: Number, const R: usize, const C: usize> IntoMatrix<'a> for nalgebra::SMatrix<T, R, C> {
    fn into_matrix(self) -> Result<Matrix<'a>> {
        self.wilks_matrix().map(Matrix::into_owned)
    }
}

impl<'a, T: Number, R: Dim, C: Dim, RS: RowStride, CS: Dim> IntoMatrix<'a>
    for MatrixView<'_, T, R, C, RS, CS>
{
    fn into_matrix(self) -> Result<Matrix<'a>> {
        self.wilks_matrix().map(Matrix::into_owned)
    }
}

impl<'a, T: Level, R: Dim, S: RawStorage<T, R>> IntoFactor<'a> for Vector<T, R, S> {
    fn into_factor(self) -> Result<Factor<'a>> {
        self.wilks_factor().map(Factor::into_owned)
    }
}
