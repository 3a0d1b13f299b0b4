//! Where a column and its rows came from, for error messages.

use std::sync::Arc;

use crate::Error;

/// The lines of a file on which its rows start.
#[derive(Clone, Debug, Default)]
pub(super) struct Lines {
    file: Option<String>,
    /// The first row and line of each run of rows on consecutive lines.
    runs: Vec<(usize, usize)>,
}

impl Lines {
    pub(super) fn new(file: Option<String>) -> Self {
        Self { file, runs: Vec::new() }
    }

    /// Adds the rows of a later part of the file, which counted rows and lines from 0.
    pub(super) fn append(&mut self, part: &Self, first_row: usize, first_line: usize) {
        for &(row, line) in &part.runs {
            self.push(first_row + row, first_line + line);
        }
    }

    /// Records a row's line. Rows come in order, and those left out follow on line by line.
    pub(super) fn push(&mut self, row: usize, line: usize) {
        if self.runs.last().is_none_or(|&(first, start)| start + (row - first) != line) {
            self.runs.push((row, line));
        }
    }

    fn line(&self, row: usize) -> usize {
        let (first, start) = self.runs[self.runs.partition_point(|&(first, _)| first <= row) - 1];
        start + (row - first)
    }

    pub(super) fn file(&self) -> &str {
        self.file.as_deref().unwrap_or("the file")
    }

    pub(super) fn unreadable(&self, error: &std::io::Error) -> Error {
        Error::data(format!("cannot read {}: {error}", self.file()))
    }

    /// "line 7 of cases.csv".
    pub(super) fn describe(&self, line: usize) -> String {
        match &self.file {
            Some(file) => format!("line {line} of {file}"),
            None => format!("line {line}"),
        }
    }
}

/// The rows of a table, as a selection of those that it was first built with.
#[derive(Clone, Debug, Default)]
pub(super) struct Rows {
    pub(super) lines: Option<Arc<Lines>>,
    /// The original number of each row, once some have been dropped.
    pub(super) kept: Option<Arc<Vec<usize>>>,
}

impl Rows {
    pub(super) fn original(&self, row: usize) -> usize {
        self.kept.as_ref().and_then(|kept| kept.get(row).copied()).unwrap_or(row)
    }

    pub(super) fn are_in_file(&self) -> bool {
        self.lines.is_some()
    }

    /// Words a row by its original number, which is the one that the user can look up.
    pub(super) fn locate(&self, row: usize) -> String {
        let row = self.original(row);
        match self.lines.as_ref().filter(|lines| !lines.runs.is_empty()) {
            Some(lines) => format!("row {} ({})", row + 1, lines.describe(lines.line(row))),
            None => format!("row {}", row + 1),
        }
    }
}

/// A column's name and rows in its table. The default is that of plain Rust data.
#[derive(Clone, Debug, Default)]
pub(super) struct Origin {
    pub(super) header: Option<Arc<str>>,
    pub(super) rows: Rows,
}
