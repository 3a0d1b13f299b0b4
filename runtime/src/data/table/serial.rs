//! Dates that a spreadsheet saved as its serial numbers, such as 43861 for 2020-01-31.

use std::ops::Range;

use super::names::words;
use super::{Cells, Table};
use crate::data::Column;
use crate::data::text::excerpt;
use crate::{Error, Result};

/// The serial numbers from 1970 to 2100. No date before 2040 is as many days after 1970.
const LIKELY: Range<f64> = 25_569.0..73_051.0;

/// Headers with one of these words are of dates.
const WORDS: [&str; 4] = ["DATE", "DATUM", "FECHA", "DOB"];

/// Numbers that are all within this many days of another column's dates are dates too.
const NEAR: f64 = 366.0;

impl Table {
    /// The table with these columns read as a spreadsheet's serial dates, in which 43861 is
    /// 2020-01-31. With no names, all numbers are plain, even if they look like serial dates.
    ///
    /// Fails as [`column`](Self::column) does.
    pub fn with_serial_dates(&self, names: &[&str]) -> Result<Self> {
        let plain = Self { has_serials_settled: true, ..self.clone() }.unread();
        // A column that was forgotten is still caught, beside those that are named.
        let start = if names.is_empty() { &plain } else { self };
        names.iter().try_fold(start.clone(), |table, name| {
            let index = self.find(name)?;
            let column = plain.numbers(index)?;
            if self.has_dates(index) {
                return Ok(table);
            }
            let days: Vec<f64> = column.values().iter().map(|day| day - LIKELY.start).collect();
            table.with_column(&self.names[index], Column::from(days).of_dates())
        })
    }

    /// Fails if a file's numbers may be serial dates, which would be 70 years off beside others.
    pub(super) fn refuse_serials(&self, index: usize, column: &Column) -> Result<()> {
        if self.has_serials_settled || !self.rows.are_in_file() {
            return Ok(());
        }
        let header = &self.names[index];
        let is_named = header.contains("Date")
            || words(header, |c| !c.is_alphabetic()).iter().any(|word| WORDS.contains(&&word[..]));
        let lowest = if is_named { 1.0 } else { LIKELY.start };
        let is_near = |other: usize| {
            let [first, last] = self.read_numbers(other).ok().map(|dates| ends(&dates))?;
            let near = first + LIKELY.start - NEAR..last + LIKELY.start + NEAR;
            Some(are_within(column, near))
        };
        let mut dated = (0..self.names.len()).filter(|&other| self.has_dates(other));
        let is_suspect = are_within(column, lowest..LIKELY.end)
            && !self.has_dates(index)
            && (is_named || dated.any(|other| is_near(other) == Some(true)));
        let row = is_suspect.then(|| column.values().iter().position(|day| LIKELY.contains(day)));
        let Some(row) = row.flatten() else { return Ok(()) };
        Err(Error::data(format!(
            "column `{name}` holds `{}` in {}, which may be a spreadsheet's serial number for a \
             date; choose with `table.with_serial_dates(&[\"{name}\"])?`, or `&[]` if it is not",
            column.values()[row],
            self.rows.locate(row),
            name = excerpt(header),
        )))
    }

    /// Whether a column is known to be of dates.
    fn has_dates(&self, index: usize) -> bool {
        match &self.fields[index].cells {
            Cells::Numbers(column, _) => column.is_date(),
            Cells::Text(_) => self.fields[index].dates().fill_column,
        }
    }
}

fn are_within(column: &Column, range: Range<f64>) -> bool {
    column.values().iter().all(|day| day.is_nan() || range.contains(day))
}

/// The least and the greatest value.
fn ends(column: &Column) -> [f64; 2] {
    [f64::min, f64::max].map(|pick| column.values().iter().copied().fold(f64::NAN, pick))
}
