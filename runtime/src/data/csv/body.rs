//! Reading a file's rows into columns, in parallel chunks.

use rayon::prelude::*;

use super::layout::{Layout, Reading};
use super::records::{Broken, MAX_COLUMNS, Records, next_line};
use super::window::Window;
use crate::data::DecimalMark;
use crate::data::origin::Lines;
use crate::data::text::{Texts, is_missing_level, plain_number};
use crate::{Error, ErrorKind, Result};

/// A chunk and its columns stay in cache.
const CHUNK_BYTES: usize = 1 << 17;

/// The cells of one column so far.
pub(super) enum Store {
    Numbers(Vec<f64>, Option<DecimalMark>),
    Text(Texts),
    /// Not wanted, or found not to be plain numbers.
    Skipped,
}

impl Store {
    fn new(reading: Reading, rows: usize) -> Self {
        match reading {
            Reading::Numbers(mark) => Self::Numbers(Vec::with_capacity(rows), mark),
            Reading::Text => Self::Text(Texts::with_capacity(rows, 0)),
            Reading::Skip => Self::Skipped,
        }
    }

    #[inline(always)]
    fn push(&mut self, cell: &str) {
        match self {
            Self::Numbers(values, mark) => match plain_number(cell, *mark) {
                Some(value) => values.push(value),
                None if is_missing_level(cell) => values.push(f64::NAN),
                None => *self = Self::Skipped,
            },
            Self::Text(texts) => texts.push(cell),
            Self::Skipped => {}
        }
    }

    fn append(&mut self, more: &Self) {
        match (&mut *self, more) {
            (Self::Numbers(values, _), Self::Numbers(more, _)) => values.extend_from_slice(more),
            (Self::Text(texts), Self::Text(more)) => texts.append(more),
            _ => *self = Self::Skipped,
        }
    }
}

/// The records that start in a stretch of the file.
struct Chunk {
    stores: Vec<Store>,
    rows: usize,
    /// Lines count from the start of the chunk.
    lines: Lines,
    line_count: usize,
    end: usize,
}

/// Something wrong with a record.
pub(super) struct Fault {
    /// The line ends before the record.
    line: usize,
    kind: ErrorKind,
    message: String,
}

impl Fault {
    pub(super) fn broken(line: usize, broken: Broken) -> Self {
        let (kind, message) = match broken {
            Broken::Unfinished | Broken::StrayQuote => (
                ErrorKind::Data,
                "opens a quote that is not closed at the end of a cell; close it or remove it"
                    .into(),
            ),
            Broken::TooWide => {
                (ErrorKind::Limit, format!("has more cells than the limit of {MAX_COLUMNS}"))
            }
        };
        Self { line, kind, message }
    }

    pub(super) fn into_error(self, lines: &Lines, lines_before: usize) -> Error {
        let place = lines.describe(lines_before + self.line + 1);
        Error::new(self.kind, format!("{place} {}", self.message))
    }
}

/// The columns of a file as they grow.
pub(super) struct Columns<'l> {
    layout: &'l Layout,
    readings: Vec<Reading>,
    pub(super) stores: Vec<Store>,
    pub(super) rows: usize,
    pub(super) lines: Lines,
    lines_passed: usize,
}

impl<'l> Columns<'l> {
    /// Reads every row. `window` is at the start of the file.
    pub(super) fn read(
        mut window: Window<'_>,
        layout: &'l Layout,
        readings: Vec<Reading>,
        lines: Lines,
    ) -> Result<Self> {
        let stores = readings.iter().map(|&reading| Store::new(reading, 0)).collect();
        let (mut start, lines_passed) = layout.header().next;
        let mut columns = Self { layout, readings, stores, rows: 0, lines, lines_passed };
        loop {
            let used = columns.extend(&window, start)?;
            if window.is_last {
                return Ok(columns);
            }
            window.slide(used).map_err(|error| columns.lines.unreadable(&error))?;
            start = 0;
        }
    }

    /// Adds the whole records in view from `position` on, and returns where they end.
    fn extend(&mut self, window: &Window<'_>, mut position: usize) -> Result<usize> {
        let (text, is_last) = (window.lines(), window.is_last);
        let (layout, readings) = (self.layout, &self.readings);
        let read_span = |span| read_chunk(text, is_last, layout, readings, span);
        let spans = spans(text, position);
        // Small files never wake the thread pool.
        let is_parallel = spans.len() > 1;
        let guesses: Vec<_> = if is_parallel {
            spans.par_iter().copied().map(read_span).collect()
        } else {
            spans.iter().copied().map(read_span).collect()
        };

        let mut chunks = Vec::with_capacity(spans.len());
        for ((start, end), guess) in spans.into_iter().zip(guesses) {
            // A chunk that began inside a quoted cell is read again from the end of that record.
            let chunk = if start == position { guess } else { read_span((position, end)) };
            let chunk = chunk.map_err(|fault| fault.into_error(&self.lines, self.lines_passed))?;
            self.lines.append(&chunk.lines, self.rows, self.lines_passed + 1);
            self.rows += chunk.rows;
            self.lines_passed += chunk.line_count;
            position = chunk.end;
            chunks.push(chunk.stores);
            if position < end {
                break;
            }
        }

        let expected_rows = (self.rows as f64 * window.scale()) as usize;
        let gather = |(column, store): (usize, &mut Store)| {
            if let Store::Numbers(values, _) = store {
                values.reserve(expected_rows.saturating_sub(values.len()));
            }
            chunks.iter().for_each(|chunk| store.append(&chunk[column]));
        };
        if is_parallel {
            self.stores.par_iter_mut().enumerate().for_each(gather);
        } else {
            self.stores.iter_mut().enumerate().for_each(gather);
        }
        Ok(position)
    }
}

/// Stretches of whole lines.
fn spans(text: &str, mut start: usize) -> Vec<(usize, usize)> {
    let mut spans = Vec::new();
    while start < text.len() {
        let end = next_line(text, start + CHUNK_BYTES);
        spans.push((start, end));
        start = end;
    }
    spans
}

/// Reads the records that start in a span. It stops short at one that runs out of the window.
fn read_chunk(
    text: &str,
    is_last: bool,
    layout: &Layout,
    readings: &[Reading],
    (start, end): (usize, usize),
) -> Result<Chunk, Fault> {
    let expected = layout.rows_in(end.saturating_sub(start).min(CHUNK_BYTES));
    let mut stores: Vec<_> = readings.iter().map(|&own| Store::new(own, expected)).collect();
    let mut records = Records::new(text, layout.separator, start);
    let (mut rows, mut lines) = (0, Lines::default());
    while records.position < end {
        let line = records.lines;
        match records.advance() {
            Err(Broken::Unfinished) if !is_last => break,
            result => result.map_err(|broken| Fault::broken(line, broken))?,
        }
        if records.is_blank() {
            continue;
        }
        if !layout.fits(&records) {
            if records.is_comment() {
                continue;
            }
            return Err(Fault { line, kind: ErrorKind::Data, message: layout.misfit(&records) });
        }
        stores.iter_mut().zip(records.cells()).for_each(|(store, cell)| store.push(cell));
        stores.iter_mut().skip(records.width()).for_each(|store| store.push(""));
        lines.push(rows, line);
        rows += 1;
    }
    Ok(Chunk { stores, rows, lines, line_count: records.lines, end: records.position })
}
