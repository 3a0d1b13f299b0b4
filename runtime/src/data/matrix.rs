//! A matrix of covariates, held by column.

use std::sync::Arc;

use super::column::Column;
use super::shared::Shared;

/// A row of covariates for each observation. It is cheap to clone.
///
/// [`Table::matrix`](crate::Table::matrix) gives one, for `data x: matrix = ..` in a model.
#[derive(Clone, Debug)]
pub struct Matrix<'a> {
    columns: Arc<[Column<'a>]>,
    names: Option<Arc<[String]>>,
    rows: usize,
}

impl<'a> Matrix<'a> {
    /// Each column must have `rows` values.
    pub(crate) fn new(rows: usize, columns: impl IntoIterator<Item = Column<'a>>) -> Self {
        Self { columns: columns.into_iter().collect(), names: None, rows }
    }

    /// Keeps a buffer that is laid out column after column.
    pub(super) fn column_major(rows: usize, width: usize, cells: Vec<f64>) -> Self {
        let buffer = Arc::new(cells);
        let column = |j| Column::new(Shared::Part(buffer.clone(), j * rows..(j + 1) * rows));
        Self::new(rows, (0..width).map(column))
    }

    /// Copies data held by row, in blocks that stay in cache while each column takes its share.
    pub(super) fn gather(rows: usize, width: usize, cell: impl Fn(usize, usize) -> f64) -> Self {
        const BLOCK: usize = 128;
        let mut columns: Vec<_> = (0..width).map(|_| Vec::with_capacity(rows)).collect();
        for first in (0..rows).step_by(BLOCK) {
            for (j, column) in columns.iter_mut().enumerate() {
                column.extend((first..rows.min(first + BLOCK)).map(|i| cell(i, j)));
            }
        }
        Self::new(rows, columns.into_iter().map(Column::from))
    }

    pub(super) fn named(self, names: Arc<[String]>) -> Self {
        Self { names: Some(names), ..self }
    }

    /// The names of the columns, if the matrix came from a table.
    pub fn names(&self) -> Option<&[String]> {
        self.names.as_deref()
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The same matrix, copied if it was borrowed.
    pub fn into_owned(self) -> Matrix<'static> {
        let columns = self.columns.iter().cloned().map(Column::into_owned).collect();
        Matrix { columns, names: self.names, rows: self.rows }
    }

    pub(crate) fn columns(&self) -> &[Column<'a>] {
        &self.columns
    }
}
