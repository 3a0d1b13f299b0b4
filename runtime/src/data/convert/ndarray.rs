//! ndarray's arrays and views as data.

use ndarray::{Array1, Array2, ArrayBase, ArrayRef, ArrayView1, ArrayView2, Data, Ix1, Ix2};

use super::cell::{self, Level, Number};
use super::{BorrowColumn, BorrowFactor, BorrowMatrix, IntoColumn, IntoFactor, IntoMatrix};
use crate::Result;
use crate::data::origin::Origin;
use crate::data::{Column, Factor, Matrix};

impl<'a, T: Number> IntoColumn<'a> for ArrayView1<'a, T> {
    fn into_column(self) -> Column<'a> {
        self.to_slice().map_or_else(|| cell::collect(self.iter().copied()), T::borrowed)
    }
}

impl<'a, T: Number> IntoMatrix<'a> for ArrayView2<'a, T> {
    fn into_matrix(self) -> Result<Matrix<'a>> {
        let (rows, width) = self.dim();
        Ok(if self.strides()[0] == 1 {
            let column = |j| self.index_axis_move(ndarray::Axis(1), j).into_column();
            Matrix::new(rows, (0..width).map(column))
        } else {
            Matrix::gather(rows, width, |i, j| self[[i, j]].to_f64())
        })
    }
}

/// The values of an array in standard layout. Slicing may have left others around them.
fn take<T: Number, D: ndarray::Dimension>(array: ndarray::Array<T, D>) -> Vec<f64> {
    let len = array.len();
    let (mut buffer, offset) = array.into_raw_vec_and_offset();
    buffer.drain(..offset.unwrap_or(0));
    buffer.truncate(len);
    T::moved(buffer)
}

impl<'a, T: Number> IntoColumn<'a> for Array1<T> {
    fn into_column(self) -> Column<'a> {
        if self.is_standard_layout() { take(self).into() } else { self.wilks_column().into_owned() }
    }
}

impl<'a, T: Number> IntoMatrix<'a> for Array2<T> {
    fn into_matrix(self) -> Result<Matrix<'a>> {
        if self.t().is_standard_layout() {
            Ok(Matrix::column_major(self.nrows(), self.ncols(), take(self)))
        } else {
            self.wilks_matrix().map(Matrix::into_owned)
        }
    }
}

impl<'a, S: Data<Elem: Level>> IntoFactor<'a> for ArrayBase<S, Ix1> {
    fn into_factor(self) -> Result<Factor<'a>> {
        self.wilks_factor().map(Factor::into_owned)
    }
}

macro_rules! borrowed {
    ($array:ident<$first:ident> $(where $($bound:tt)*)?) => {
        impl<T: Number $(, $($bound)*)?> BorrowColumn for $array<$first, Ix1> {
            fn wilks_column(&self) -> Column<'_> {
                self.view().into_column()
            }
        }

        impl<T: Number $(, $($bound)*)?> BorrowMatrix for $array<$first, Ix2> {
            fn wilks_matrix(&self) -> Result<Matrix<'_>> {
                self.view().into_matrix()
            }
        }

        impl<T: Level $(, $($bound)*)?> BorrowFactor for $array<$first, Ix1> {
            fn wilks_factor(&self) -> Result<Factor<'_>> {
                cell::factor(self.iter(), Origin::default())
            }
        }
    };
}

borrowed!(ArrayRef<T>);
borrowed!(ArrayBase<S> where S: Data<Elem = T>);

#[cfg(test)]
mod tests {
    use ndarray::{ShapeBuilder, array, s};

    use super::*;

    fn columns(matrix: Result<Matrix<'_>>) -> Vec<Vec<f64>> {
        matrix.unwrap().columns().iter().map(|column| column.values().to_vec()).collect()
    }

    #[test]
    fn vectors_of_any_stride_are_columns() {
        let y = array![1.0, 2.0, 3.0, 4.0];
        assert_eq!(y.wilks_column().values().as_ptr(), y.as_ptr());
        assert_eq!(y.slice(s![..;-2]).into_column().values(), [4.0, 2.0]);
        assert_eq!(y.clone().slice_move(s![1..3]).into_column().values(), [2.0, 3.0]);
        assert_eq!(y.clone().slice_move(s![..;-1]).into_column().values(), [4.0, 3.0, 2.0, 1.0]);
        let address = y.as_ptr();
        assert_eq!(y.into_column().values().as_ptr(), address);
        assert_eq!(array![10, 2].into_factor().unwrap().levels(), ["2", "10"]);
    }

    #[test]
    fn either_order_is_a_matrix() {
        let expected = [[1.0, 3.0, 5.0], [2.0, 4.0, 6.0]];
        let by_row = array![[1, 2], [3, 4], [5, 6]];
        let by_column = Array2::from_shape_vec((3, 2).f(), expected.concat()).unwrap();
        assert_eq!(columns(by_row.wilks_matrix()), expected);
        assert_eq!(columns(by_row.into_matrix()), expected);
        let borrowed = by_column.wilks_matrix().unwrap();
        assert_eq!(borrowed.columns()[0].values().as_ptr(), by_column.as_ptr());
        assert_eq!(
            columns(by_column.slice(s![1.., ..;-1]).into_matrix()),
            [[4.0, 6.0], [3.0, 5.0]]
        );
        assert_eq!(columns(by_column.clone().slice_move(s![.., 1..]).into_matrix()), expected[1..]);
        assert_eq!(columns(by_column.into_matrix()), expected);
    }
}
