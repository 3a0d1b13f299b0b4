//! Splitting text into records and cells, while counting lines.

use csv_core::{ReadRecordResult, Reader, ReaderBuilder};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};
use memchr::{memchr2, memchr3};

/// The most cells in a record.
pub(super) const MAX_COLUMNS: usize = 1_000_000;

/// The separators that are tried.
pub(super) const SEPARATORS: &[u8] = b",|;\t";

/// The separator of a file with one column: a byte that UTF-8 never uses.
pub(super) const NO_SEPARATOR: u8 = 0xff;

/// Why a record cannot be split.
#[derive(Clone, Copy, Debug)]
pub(super) enum Broken {
    /// The text ends inside quotes, though the file may go on to close them.
    Unfinished,
    StrayQuote,
    TooWide,
}

/// A cursor over the records of a file, which holds the one last read.
pub(super) struct Records<'t> {
    text: &'t str,
    separator: u8,
    /// Where the next record starts.
    pub(super) position: usize,
    /// The line ends passed so far.
    pub(super) lines: usize,
    /// The record as it stands in the file, without its line end.
    pub(super) raw: &'t str,
    /// The record's cells run together, if it has quotes. Otherwise they are read from `raw`.
    unquoted: Option<String>,
    ends: Vec<usize>,
    reader: Option<Box<Reader>>,
}

impl<'t> Records<'t> {
    pub(super) fn new(text: &'t str, separator: u8, position: usize) -> Self {
        let ends = Vec::new();
        Self { text, separator, position, lines: 0, raw: "", unquoted: None, ends, reader: None }
    }

    /// Reads the record at `position`. An empty line is a record of one empty cell.
    pub(super) fn advance(&mut self) -> Result<(), Broken> {
        let rest = &self.text[self.position..];
        let stop = memchr3(b'\n', b'\r', b'"', rest.as_bytes()).unwrap_or(rest.len());
        self.raw = &rest[..stop];
        if rest[stop..].starts_with('"') {
            self.split_quoted(rest)?;
        } else {
            // A line with no quote needs neither a state machine nor a copy.
            self.unquoted = None;
            self.ends.clear();
            let (bytes, ends) = (rest.as_bytes(), &mut self.ends);
            dispatch!(Level::new(), simd => find_all(simd, self.separator, bytes, stop, ends));
            self.ends.push(stop);
        }
        if self.ends.len() > MAX_COLUMNS {
            return Err(Broken::TooWide);
        }
        self.position = next_line(self.text, self.position + self.raw.len());
        self.lines += 1;
        Ok(())
    }

    fn split_quoted(&mut self, rest: &'t str) -> Result<(), Broken> {
        let separator = self.separator;
        let build = || Box::new(ReaderBuilder::new().delimiter(separator).build());
        let reader = self.reader.get_or_insert_with(build);
        reader.reset();
        let mut output = self.unquoted.take().unwrap_or_default().into_bytes();
        let (mut read, mut written, mut cells) = (0, 0, 0);
        loop {
            if read == rest.len() && rest.ends_with(['\n', '\r']) {
                return Err(Broken::Unfinished);
            }
            output.resize(2 * written + 256, 0);
            self.ends.resize(2 * cells + 32, 0);
            let (result, more_read, more_written, more_cells) = reader.read_record(
                &rest.as_bytes()[read..],
                &mut output[written..],
                &mut self.ends[cells..],
            );
            (read, written, cells) = (read + more_read, written + more_written, cells + more_cells);
            if cells > MAX_COLUMNS {
                return Err(Broken::TooWide);
            }
            if matches!(result, ReadRecordResult::Record | ReadRecordResult::End) {
                break;
            }
        }
        output.truncate(written);
        self.ends.truncate(cells);
        self.raw = rest[..read].trim_end_matches(['\n', '\r']);
        self.unquoted =
            Some(String::from_utf8(output).expect("only whole characters are left out"));

        if memchr2(b'\n', b'\r', self.raw.as_bytes()).is_some() {
            if !quotes_pair_up(self.raw, separator) {
                return Err(Broken::StrayQuote);
            }
            self.lines += self.raw.matches(['\n', '\r']).count() - self.raw.matches("\r\n").count();
        }
        Ok(())
    }

    pub(super) fn width(&self) -> usize {
        self.ends.len()
    }

    /// The cells, without the spaces around them.
    #[inline]
    pub(super) fn cells(&self) -> impl Iterator<Item = &str> {
        let (text, gap) = self.unquoted.as_deref().map_or((self.raw, 1), |text| (text, 0));
        let mut start = 0;
        self.ends.iter().map(
            #[inline(always)]
            move |&end| {
                let cell = &text[start..end];
                start = end + gap;
                tidy(cell)
            },
        )
    }

    /// Whether it holds nothing. A lone `""` is how a missing value is written in a single column.
    pub(super) fn is_blank(&self) -> bool {
        self.cells().all(str::is_empty) && (self.width() > 1 || self.unquoted.is_none())
    }

    pub(super) fn is_comment(&self) -> bool {
        self.raw == "#" || ["# ", "##", "```"].iter().any(|mark| self.raw.starts_with(mark))
    }
}

/// Adds each position of `separator` before `stop`, until there are too many. Cells are so short
/// that a search for each costs several times as much.
#[inline(always)]
fn find_all<S: Simd>(simd: S, separator: u8, bytes: &[u8], stop: usize, found: &mut Vec<usize>) {
    for start in (0..stop).step_by(64) {
        let block = bytes[start..].first_chunk().copied().unwrap_or_else(|| {
            std::array::from_fn::<_, 64, _>(|at| bytes.get(start + at).copied().unwrap_or(0))
        });
        let hits = u8x64::from_slice(simd, &block).simd_eq(separator).to_bitmask();
        let mut hits = hits & (u64::MAX >> (start + 64).saturating_sub(stop));
        while hits != 0 {
            found.push(start + hits.trailing_zeros() as usize);
            hits &= hits - 1;
        }
        if found.len() >= MAX_COLUMNS {
            return;
        }
    }
}

/// The start of the line after the one that holds `position`.
pub(super) fn next_line(text: &str, position: usize) -> usize {
    let rest = text.as_bytes().get(position..).unwrap_or_default();
    match memchr2(b'\n', b'\r', rest) {
        Some(end) => position + end + if rest[end..].starts_with(b"\r\n") { 2 } else { 1 },
        None => text.len(),
    }
}

/// Whether quotes only wrap whole cells. A stray one would swallow the rows up to the next.
fn quotes_pair_up(record: &str, separator: u8) -> bool {
    let quotes = record.matches('"').count();
    let mut outside = record.split('"').enumerate().step_by(2);
    quotes.is_multiple_of(2)
        && outside.all(|(index, between)| {
            let between = between.trim_matches(' ').as_bytes();
            between.is_empty()
                || ((index == 0 || between.starts_with(&[separator]))
                    && (index == quotes || between.ends_with(&[separator])))
        })
}

#[inline(always)]
fn tidy(cell: &str) -> &str {
    let is_tidy = |byte: Option<&u8>| byte.is_none_or(u8::is_ascii_graphic);
    if is_tidy(cell.as_bytes().first()) && is_tidy(cell.as_bytes().last()) {
        return cell;
    }
    trimmed(cell)
}

fn trimmed(cell: &str) -> &str {
    let cell = cell.trim_matches(|c: char| c.is_whitespace() || c == '\0' || c == '\u{feff}');
    // A space after the separator hides a cell's quotes from the splitter.
    cell.strip_prefix('"').and_then(|inner| inner.strip_suffix('"')).map_or(cell, str::trim)
}
