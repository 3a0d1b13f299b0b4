//! A column of numbers.

use super::origin::Origin;
use super::shared::Shared;

/// A column of numbers, with NaN for a missing value. It is cheap to clone.
///
/// [`Table::column`](crate::Table::column) gives one, for `data y = ..` in a model.
#[derive(Clone, Debug)]
pub struct Column<'a> {
    pub(super) values: Shared<'a, f64>,
    pub(super) origin: Origin,
    pub(super) is_date: bool,
}

impl<'a> Column<'a> {
    pub(crate) fn new(values: Shared<'a, f64>) -> Self {
        Self { values, origin: Origin::default(), is_date: false }
    }

    /// Marks day numbers as dates. Spreadsheets and data frames write bare dates as midnights.
    pub(super) fn of_dates(self) -> Self {
        Self {
            is_date: self.values.iter().all(|days| days.is_nan() || days.fract() == 0.0),
            ..self
        }
    }

    /// The numbers. A date is its count of days since 1970-01-01.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.values.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// The same column, copied if it was borrowed.
    pub fn into_owned(self) -> Column<'static> {
        Column { values: self.values.into_owned(), origin: self.origin, is_date: self.is_date }
    }

    pub(crate) fn shared(&self) -> &Shared<'a, f64> {
        &self.values
    }

    /// Its name in the table that it came from.
    pub(crate) fn header(&self) -> Option<&str> {
        self.origin.header.as_deref()
    }

    /// Whether it holds bare dates, each standing for a whole day. Times of day are instants.
    pub fn is_date(&self) -> bool {
        self.is_date
    }

    /// Words a 0-based row for an error: "row 3", or "row 3 (line 7 of cases.csv)".
    pub(crate) fn locate(&self, row: usize) -> String {
        self.origin.rows.locate(row)
    }
}

impl From<Vec<f64>> for Column<'_> {
    fn from(values: Vec<f64>) -> Self {
        Self::new(values.into())
    }
}
