//! A matrix of covariates, held by column.

use std::sync::Arc;

use super::column::Column;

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

    pub(super) fn named(self, names: Vec<String>) -> Self {
        Self { names: Some(names.into()), ..self }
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
