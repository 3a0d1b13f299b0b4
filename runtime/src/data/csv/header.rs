//! Telling a file's header from the titles above it and the data below.

use std::collections::{HashMap, HashSet};

use super::records::Records;
use crate::data::DecimalMark;
use crate::data::text::{Texts, is_missing_value, is_placeholder, is_unit, is_value, plain_number};

/// How many records are looked at, and how many of them may come before the header.
const SAMPLE_RECORDS: usize = 256;
const MAX_TITLE_RECORDS: usize = 128;
/// A sample of very long records stops here, once it has a few.
const SAMPLE_BYTES: usize = 1 << 18;

/// What a cell looks like.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Look {
    /// A plain number, if a point is the decimal mark.
    Plain,
    /// Any other number, or a date.
    Value,
    Text,
}

impl Look {
    fn of(cell: &str) -> Self {
        match plain_number(cell, Some(DecimalMark::Point)) {
            Some(_) => Self::Plain,
            None if is_value(cell) => Self::Value,
            None => Self::Text,
        }
    }
}

/// A record near the top of a file.
pub(super) struct Row {
    pub(super) cells: Texts,
    pub(super) looks: Vec<Look>,
    pub(super) starts_with_quote: bool,
    is_comment: bool,
    follows_blank: bool,
    /// Its line, from 1.
    pub(super) line: usize,
    /// The position of the record after it, and the line ends before that.
    pub(super) next: (usize, usize),
}

/// The first records that are not blank, up to any that is broken.
pub(super) fn sample(text: &str, separator: u8) -> Vec<Row> {
    let mut records = Records::new(text, separator, 0);
    let (mut rows, mut bytes, mut follows_blank) = (Vec::new(), 0, false);
    while records.position < text.len()
        && rows.len() < SAMPLE_RECORDS
        && (bytes < SAMPLE_BYTES || rows.len() < 16)
    {
        let line = records.lines + 1;
        if records.advance().is_err() {
            break;
        }
        // Excel reads a first line such as `sep=;` as the separator.
        if records.is_blank() || (line == 1 && records.raw.starts_with("sep=")) {
            follows_blank = true;
            continue;
        }
        bytes += records.raw.len();
        let mut cells = Texts::with_capacity(records.width(), records.raw.len());
        records.cells().for_each(|cell| cells.push(cell));
        rows.push(Row {
            looks: cells.iter().map(Look::of).collect(),
            cells,
            starts_with_quote: records.raw.starts_with('"'),
            is_comment: records.is_comment(),
            follows_blank: std::mem::take(&mut follows_blank),
            line,
            next: (records.position, records.lines),
        });
    }
    rows
}

impl Row {
    /// Whether a cell is a number or a date.
    pub(super) fn is_value(&self, column: usize) -> bool {
        self.looks[column] != Look::Text
    }

    /// The number of cells up to the last that is not empty.
    pub(super) fn extent(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    /// The number of cells that are not empty. The first counts anyway: row names have no header.
    fn filled(&self) -> usize {
        1 + self.cells.iter().skip(1).filter(|cell| !cell.is_empty()).count()
    }

    pub(super) fn is_all_values(&self) -> bool {
        self.cells.iter().enumerate().all(|(j, cell)| self.is_value(j) || is_missing_value(cell))
    }

    fn words(&self) -> usize {
        self.cells.iter().map(|cell| cell.split_whitespace().count()).sum()
    }

    fn is_annotation(&self) -> bool {
        let first = self.cells.get(0);
        self.is_comment || first.ends_with(':') || first.contains(": ")
    }

    fn shares_a_name(&self, other: &Self) -> bool {
        let names: HashSet<_> = self.cells.iter().map(|cell| cell.to_lowercase()).collect();
        other.cells.iter().any(|cell| !cell.is_empty() && names.contains(&cell.to_lowercase()))
    }
}

/// The shape of the data, from the later half of a sample, which is clear of titles.
pub(super) struct Body {
    pub(super) width: usize,
    /// How many cells a row usually fills.
    filled: usize,
    /// The columns that mostly hold numbers or dates.
    value_columns: Vec<usize>,
}

impl Body {
    pub(super) fn of(rows: &[Row]) -> Self {
        let rows: Vec<&Row> = rows.iter().filter(|row| !row.is_comment).collect();
        let half = rows.len() / 2;
        let mut counts = HashMap::<usize, (usize, usize)>::new();
        for (index, row) in rows.iter().enumerate() {
            let (later, all) = counts.entry(row.cells.len()).or_default();
            (*later, *all) = (*later + usize::from(index >= half), *all + 1);
        }
        let commonest = counts.into_iter().max_by_key(|&(width, count)| (count, width));
        let width = commonest.map_or(1, |(width, _)| width);

        let data: Vec<&Row> =
            rows[half..].iter().copied().filter(|r| r.cells.len() == width).collect();
        let mut filled: Vec<usize> = data.iter().map(|row| row.filled()).collect();
        filled.sort_unstable();
        let holds_values = |&column: &usize| {
            let others = || data.iter().filter(|row| !row.is_value(column));
            let words = others().filter(|row| !is_missing_value(row.cells.get(column))).count();
            data.len() - others().count() >= words.max(1)
        };
        let value_columns = (0..width).filter(holds_values).collect();
        Self { width, filled: filled.get(filled.len() / 2).copied().unwrap_or(1), value_columns }
    }

    /// Whether a row has words over the columns of numbers.
    pub(super) fn is_labelled_by(&self, row: &Row) -> bool {
        let over_values = || self.value_columns.iter().filter(|&&column| column < row.cells.len());
        let is_word = |&j: &usize| !row.is_value(j) && !is_missing_value(row.cells.get(j));
        row.extent() <= self.width
            && over_values().any(is_word)
            && over_values().all(|j| is_word(j) || row.cells.get(*j).is_empty())
    }

    /// Whether a row holds nothing but units over the columns of numbers, and dashes for none.
    pub(super) fn has_units_in(&self, row: &Row) -> bool {
        let is_over_values = |column| self.value_columns.binary_search(&column).is_ok();
        let mut cells = row.cells.iter().enumerate();
        // In a single column, a dash is a missing value and a word may be the header.
        let is_ambiguous = self.width == 1 && !row.cells.get(0).starts_with(['[', '(']);
        // `t,y` is far likelier to be a header than tonnes and years.
        let is_letter = |cell: &str| cell.len() == 1 && cell != "-";
        !is_ambiguous
            && !row.cells.iter().all(is_letter)
            && cells.clone().any(|(column, cell)| is_over_values(column) && !cell.is_empty())
            && cells.all(|(j, cell)| is_placeholder(cell) || (is_over_values(j) && is_unit(cell)))
    }

    fn is_too_sparse(&self, row: &Row) -> bool {
        2 * row.filled() <= self.filled || (row.is_comment && row.cells.len() != self.width)
    }

    /// The index of the header: the first row, unless a later one is plainly better.
    ///
    /// A row that would do as a header never gives way to one that repeats any of its names, so a
    /// wrong choice shows as an unknown column, and not as rows that were quietly skipped.
    pub(super) fn header(&self, rows: &[Row]) -> usize {
        let mut best = 0;
        for (index, row) in rows.iter().enumerate().take(MAX_TITLE_RECORDS + 1).skip(1) {
            let above = &rows[best];
            let is_better = if self.is_too_sparse(above) {
                let labels_some =
                    above.filled() > 1 && !above.is_comment && self.is_labelled_by(above);
                !row.is_all_values() && (!labels_some || self.is_labelled_by(row))
            } else if self.is_labelled_by(row) {
                let is_title = !self.is_labelled_by(above)
                    || above.filled() < row.filled()
                    || above.is_annotation()
                    || row.follows_blank
                    || above.words() > row.words()
                    || (best > 0 && self.width == 2 && !above.follows_blank);
                // Columns may be named like units, but then a title would not fill every one.
                let is_units = self.is_labelled_by(above)
                    && above.filled() >= row.filled()
                    && !row.follows_blank
                    && self.has_units_in(row);
                is_title && !is_units && !row.is_comment && !above.shares_a_name(row)
            } else if self.has_started(&rows[index..]) {
                break;
            } else {
                false
            };
            if is_better {
                best = index;
            }
        }
        best
    }

    /// Whether the data start here. One row proves little: `Rows,25` looks like data of two columns.
    fn has_started(&self, rows: &[Row]) -> bool {
        let is_data = |row: &Row| row.cells.len() == self.width && !self.is_labelled_by(row);
        let needed = if self.value_columns.len() == self.width { 1 } else { 3 };
        let has_values = |row: &Row| self.value_columns.iter().all(|&column| row.is_value(column));
        rows.iter().take(needed).all(|row| is_data(row) && has_values(row))
    }
}
