//! Named columns of one length.

mod names;

use std::sync::Arc;

use super::convert::is_missing_level;
use super::origin::{Origin, Rows};
use super::text::Texts;
use super::{Column, Factor, IntoColumn, IntoFactor, Matrix};
use crate::{Error, Result};

#[derive(Clone, Debug)]
enum Cells {
    Numbers(Column<'static>),
    Text(Arc<Texts>),
}

/// Named columns of one length.
#[derive(Clone, Debug, Default)]
pub struct Table {
    names: Vec<String>,
    cells: Vec<Cells>,
    len: usize,
    rows: Rows,
}

impl Table {
    /// A table with no columns.
    pub fn new() -> Self {
        Self::default()
    }

    /// The table with one more column of numbers.
    pub fn with_column<'a>(&self, name: &str, values: impl IntoColumn<'a>) -> Result<Self> {
        let column = values.into_column().into_owned();
        self.with(name, column.len(), Cells::Numbers(column))
    }

    /// The table with one more column of categories.
    pub fn with_factor<'a>(&self, name: &str, values: impl IntoFactor<'a>) -> Result<Self> {
        let factor = values.into_factor()?;
        let mut texts = Texts::default();
        for &code in factor.codes() {
            texts.push(factor.levels().get(code as usize).map_or("", String::as_str));
        }
        self.with(name, factor.len(), Cells::Text(Arc::new(texts)))
    }

    fn with(&self, name: &str, len: usize, cells: Cells) -> Result<Self> {
        if !self.names.is_empty() && len != self.len {
            return Err(Error::data(format!("`{name}` has {len} rows, not {}", self.len)));
        }
        let mut table = Self { len, ..self.clone() };
        table.names.push(name.to_owned());
        table.cells.push(cells);
        Ok(table)
    }

    fn origin(&self, j: usize) -> Origin {
        Origin { header: Some(self.names[j].as_str().into()), rows: self.rows.clone() }
    }

    /// A column of numbers.
    pub fn column(&self, name: &str) -> Result<Column<'static>> {
        let j = names::find(&self.names, name)?;
        match &self.cells[j] {
            Cells::Numbers(column) => Ok(Column { origin: self.origin(j), ..column.clone() }),
            Cells::Text(_) => Err(Error::data(format!("`{name}` holds text"))),
        }
    }

    /// A column of categories.
    pub fn factor(&self, name: &str) -> Result<Factor<'static>> {
        let j = names::find(&self.names, name)?;
        let mut factor = match &self.cells[j] {
            Cells::Numbers(column) => column.clone().into_factor()?,
            Cells::Text(texts) => Factor::from_keys(
                (0..self.len).map(|row| Some(texts.get(row)).filter(|t| !is_missing_level(t))),
                str::to_owned,
            ),
        };
        factor.origin = self.origin(j);
        Ok(factor)
    }

    /// Columns side by side.
    pub fn matrix(&self, names: impl IntoIterator<Item: AsRef<str>>) -> Result<Matrix<'static>> {
        let names: Vec<String> = names.into_iter().map(|name| name.as_ref().to_owned()).collect();
        let columns: Vec<_> = names.iter().map(|name| self.column(name)).collect::<Result<_>>()?;
        Ok(Matrix::new(self.len, columns).named(names))
    }
}
