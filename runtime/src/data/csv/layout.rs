//! Working out a file's separator, header and columns from its first records.

use std::collections::HashSet;

use super::header::{Body, Look, Row, sample};
use super::records::{NO_SEPARATOR, Records, SEPARATORS};
use crate::data::DecimalMark;
use crate::data::text::{Numeral, excerpt, is_missing_level, plain_number};

/// How a column is first read.
#[derive(Clone, Copy, Debug)]
pub(super) enum Reading {
    /// As plain numbers, until a cell is not one.
    Numbers(Option<DecimalMark>),
    Text,
    /// Not at all.
    Skip,
}

pub(super) struct Layout {
    pub(super) separator: u8,
    pub(super) names: Vec<String>,
    /// The cells in a row, with any empty ones that trail every row.
    width: usize,
    /// The cells up to the last with a name.
    named: usize,
    /// The sample, from the header on.
    rows: Vec<Row>,
    has_title: bool,
    /// Whether the row under the header might be the header itself.
    has_rival: bool,
}

impl Layout {
    /// The layout that explains most of the sample, or `None` if there is not even a header.
    pub(super) fn detect(text: &str) -> Option<Self> {
        let head = &text.as_bytes()[..text.len().min(1 << 20)];
        // Of equals the last wins: commas are the likeliest to stand inside cells.
        let present =
            SEPARATORS.iter().filter(|&&separator| memchr::memchr(separator, head).is_some());
        let layouts = present.filter_map(|&separator| Self::with(text, separator));
        let tables = layouts.filter(|layout| layout.width > 1);
        tables
            .max_by(|a, b| a.merit().total_cmp(&b.merit()))
            .or_else(|| Self::with(text, NO_SEPARATOR))
    }

    fn with(text: &str, separator: u8) -> Option<Self> {
        let mut rows = sample(text, separator);
        let body = Body::of(&rows);
        let title = body.header(&rows);
        rows.drain(..title);
        let has_rival = rows.get(1).is_some_and(|row| body.is_labelled_by(row));
        if rows.get(1).is_some_and(|row| body.has_units_in(row)) {
            rows[0].next = rows.remove(1).next;
        }
        let (header, data) = rows.split_first()?;

        let mut names: Vec<String> = header.cells.iter().map(str::to_owned).collect();
        let mut named = header.extent();
        let mut usual = data.iter().filter(|row| row.cells.len() == body.width);
        let width = if body.width >= named && usual.all(|row| row.extent() <= names.len()) {
            body.width
        } else {
            if has_row_names(data, names.len(), separator) {
                names.insert(0, String::new());
                named += 1;
            }
            names.len()
        };
        Some(Self { separator, names, width, named, rows, has_title: title > 0, has_rival })
    }

    /// A point for each row that fits and for each of its values, less for each misfit.
    fn merit(&self) -> f64 {
        let values = |row: &Row| row.looks.iter().filter(|&&look| look != Look::Text).count();
        let points = |row: &Row| {
            let fits = row.cells.len() == self.width;
            if fits { 1.0 + values(row) as f64 } else { -0.5 }
        };
        self.rows[1..].iter().map(points).sum()
    }

    pub(super) fn header(&self) -> &Row {
        &self.rows[0]
    }

    /// Why a user might not find a column, where the header is not the plain first line.
    pub(super) fn header_note(&self) -> Option<String> {
        let line = self.header().line;
        if self.header().is_all_values() {
            Some(format!("line {line} was read as the header; the file may lack one"))
        } else if self.has_rival {
            Some(format!("line {line} was read as the header; leave a blank line under a title"))
        } else {
            self.has_title.then(|| format!("line {line} was read as the header"))
        }
    }

    /// The decimal mark of each column, if the sample proves one.
    pub(super) fn marks(&self) -> Vec<Option<DecimalMark>> {
        let mark = |column| {
            let mut marked = self.sampled(column).filter(|(text, _)| text.contains(['.', ',']));
            marked.find_map(|(text, _)| Numeral::parse(text)?.mark())
        };
        (0..self.names.len()).map(mark).collect()
    }

    /// How to read a column whose sample proved `mark`.
    pub(super) fn reading(&self, column: usize, mark: Option<DecimalMark>) -> Reading {
        // Where commas separate cells, a bare 1.234 is never a thousand.
        let mark = mark.or((self.separator == b',').then_some(DecimalMark::Point));
        let is_plain = |(text, look)| {
            (look == Look::Plain && mark == Some(DecimalMark::Point))
                || plain_number(text, mark).is_some()
                || is_missing_level(text)
        };
        if self.sampled(column).all(is_plain) { Reading::Numbers(mark) } else { Reading::Text }
    }

    fn sampled(&self, column: usize) -> impl Iterator<Item = (&str, Look)> {
        let long_enough = self.rows[1..].iter().filter(move |row| column < row.cells.len());
        long_enough.map(move |row| (row.cells.get(column), row.looks[column]))
    }

    /// A generous guess at how many rows so many bytes hold.
    pub(super) fn rows_in(&self, bytes: usize) -> usize {
        let sampled = self.rows[self.rows.len() - 1].next.0 - self.header().next.0;
        let rows = bytes * (self.rows.len() - 1) / sampled.max(self.width);
        rows + rows / 8
    }

    /// Whether a record has a cell for each column, and nothing beyond them.
    #[inline]
    pub(super) fn fits(&self, record: &Records<'_>) -> bool {
        let columns = self.names.len();
        if record.width() == self.width {
            self.width <= columns || record.cells().skip(columns).all(str::is_empty)
        } else {
            // With its last cell empty, it could as well lack a cell and have the trailing separator.
            record.width() == self.named
                && record.cells().last().is_some_and(|last| !last.is_empty())
        }
    }

    /// What is wrong with a record that does not fit.
    pub(super) fn misfit(&self, record: &Records<'_>) -> String {
        let (found, text) = (record.width(), excerpt(record.raw));
        let name = |column: usize| excerpt(&self.names[column.min(self.names.len() - 1)]);
        let count = format!("has {found} cell{}", if found == 1 { "" } else { "s" });
        if found < self.width {
            format!(
                "{count} where {} are expected, and stops short of column `{}`: `{text}`; \
                 complete the row or remove it",
                self.width,
                name(found)
            )
        } else {
            format!(
                "{count} where {} are expected, and runs past column `{}`: `{text}`; \
                 put quotes around any cell that holds a separator",
                self.width.min(found - 1),
                name(self.named.saturating_sub(1))
            )
        }
    }
}

/// Whether each row starts with a name of its own that has no header, as R's `write.table` writes.
fn has_row_names(data: &[Row], headers: usize, separator: u8) -> bool {
    let mut seen = HashSet::new();
    let is_counted =
        data.len() > 2 && (1..).zip(data).all(|(n, row)| row.cells.get(0) == n.to_string());
    // Without quotes, one comma too many is more likely a decimal comma.
    let is_name = |row: &Row| {
        row.starts_with_quote || (separator != b',' && (is_counted || !row.is_value(0)))
    };
    !data.is_empty()
        && data.iter().all(|row| {
            row.cells.len() == headers + 1 && is_name(row) && seen.insert(row.cells.get(0))
        })
}
