//! Rust values as data, through the calls that `model!` emits.

use nalgebra::{DMatrix, DVector, Matrix2, RowDVector, Vector3};
use wilks::__private::{
    BorrowColumn, BorrowFactor, BorrowMatrix, BorrowScalar, IntoColumn, IntoFactor, IntoMatrix,
};
use wilks::{Column, ErrorKind, Factor, Matrix, Result, Table};

#[test]
fn untyped_literals_are_data() -> Result<()> {
    let (days, y, n, size, rows) = ([22, 25], vec![1.0, 2.5], 763, 1e5, [[1, 2], [3, 4], [5, 6]]);
    assert_eq!(days.wilks_column().values(), [22.0, 25.0]);
    assert_eq!(days.wilks_factor()?.levels(), ["22", "25"]);
    assert_eq!(y.wilks_column().values(), [1.0, 2.5]);
    assert_eq!([n.wilks_scalar(), size.wilks_scalar(), (2 + 3).wilks_scalar()], [763.0, 1e5, 5.0]);
    assert_eq!(rows.wilks_matrix()?.rows(), 3);
    assert_eq!(IntoColumn::into_column(1..=3).values(), [1.0, 2.0, 3.0]);
    assert_eq!(IntoColumn::into_column([true, false]).values(), [1.0, 0.0]);
    assert!(IntoColumn::into_column(vec![Some(1), None]).values()[1].is_nan());
    Ok(())
}

#[test]
fn references_are_reborrowed() -> Result<()> {
    fn bind<'a>(y: &'a [f64], x: &'a DMatrix<f64>, n: &f64) -> (Column<'a>, Result<Matrix<'a>>) {
        assert_eq!(n.wilks_scalar(), 2.0);
        (y.wilks_column(), x.wilks_matrix())
    }
    fn shorten<'a>(
        data: (Column<'static>, Matrix<'static>, Factor<'static>, Table),
    ) -> (Column<'a>, Matrix<'a>, Factor<'a>, impl Send + Sync) {
        data
    }
    let (y, x) = (vec![1.0, 2.0], DMatrix::zeros(2, 3));
    let (column, matrix) = bind(&y, &x, &2.0);
    let owned = (column.into_owned(), matrix?.into_owned(), ["a"].into_factor()?, Table::new());
    drop((y, x));
    assert_eq!(shorten(owned).0.values(), [1.0, 2.0]);
    Ok(())
}

#[test]
fn floats_are_never_copied() {
    let y = vec![1.0, 2.0, 3.0];
    let address = y.as_ptr();
    assert_eq!(y.wilks_column().values().as_ptr(), address);
    assert_eq!(IntoColumn::into_column(&y[..2]).values().as_ptr(), address);
    let twice_borrowed = &y.as_slice();
    assert_eq!(IntoColumn::into_column(twice_borrowed).values().as_ptr(), address);
    let y = DVector::from_vec(y);
    assert_eq!(y.wilks_column().values().as_ptr(), address);
    assert_eq!(IntoColumn::into_column(y.rows(0, 2)).values().as_ptr(), address);
    assert_eq!(IntoColumn::into_column(y).into_owned().values().as_ptr(), address);
}

#[test]
fn nalgebra_shapes_are_data() -> Result<()> {
    let x = DMatrix::from_row_slice(3, 2, &[1, 2, 3, 4, 5, 6]);
    assert_eq!(x.column(1).wilks_column().values(), [2.0, 4.0, 6.0]);
    assert_eq!(x.row(1).wilks_column().values(), [3.0, 4.0]);
    assert_eq!(x.column(0).rows_with_step(0, 2, 1).wilks_column().values(), [1.0, 5.0]);
    assert_eq!(RowDVector::from_vec(vec![7u8]).wilks_column().values(), [7.0]);
    assert_eq!(Vector3::new(1.0, 2.0, 3.0).wilks_column().values(), [1.0, 2.0, 3.0]);
    assert_eq!(IntoMatrix::into_matrix(x.rows(0, 2))?.rows(), 2);
    assert_eq!(IntoMatrix::into_matrix(Matrix2::<f32>::identity())?.rows(), 2);
    assert_eq!(IntoMatrix::into_matrix(x)?.rows(), 3);
    Ok(())
}

#[test]
fn a_ragged_row_is_named() {
    let error = vec![vec![1, 2], vec![3, 4], vec![5]].wilks_matrix().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Data);
    assert!(error.to_string().starts_with("row 3 of a matrix has 1 value"), "{error}");
}

#[test]
fn levels_are_sorted() -> Result<()> {
    assert_eq!([10, 2, -1, 2].wilks_factor()?.levels(), ["-1", "2", "10"]);
    assert_eq!(["10", "2", "1"].wilks_factor()?.levels(), ["1", "2", "10"]);
    assert_eq!([2.0, -0.0, 0.0, f64::NAN].wilks_factor()?.levels(), ["0", "2"]);
    assert_eq!([Some("b"), None, Some("NA"), Some("a")].wilks_factor()?.levels(), ["a", "b"]);
    assert_eq!(IntoFactor::into_factor(vec!["z".to_owned()])?.levels(), ["z"]);
    assert_eq!(IntoFactor::into_factor(['m', 'f'].as_slice())?.levels(), ["f", "m"]);
    assert_eq!([true, false].wilks_factor()?.levels(), ["false", "true"]);
    assert!([1.0, 2.5].wilks_factor().unwrap_err().to_string().contains("2.5 in row 2"));
    Ok(())
}
