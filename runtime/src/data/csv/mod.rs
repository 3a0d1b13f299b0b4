//! Reading a table from delimited text, as people and spreadsheets save it.

mod records;
mod window;

mod header;

mod layout;

mod body;

use std::io::{Cursor, Read};
use std::path::Path;

use body::{Columns, Fault, Store};
use layout::{Layout, Reading};
use records::{Broken, MAX_COLUMNS, Records, SEPARATORS};
use window::{Input, Window};

use super::origin::Lines;
use super::table::{Cells, Source};
use super::{DecimalMark, Table};
use crate::{Error, ErrorKind, Result};

/// The largest file, in GiB.
const MAX_GIB: u64 = 16;

impl Table {
    /// Reads a file of values separated by commas, semicolons, tabs or bars, under a header.
    ///
    /// The separator and the decimal mark are detected. Titles above the header, a row of units
    /// under it, blank rows and last rows of totals or means are left out. The file is UTF-8, or UTF-16
    /// with a byte-order mark.
    ///
    /// Fails if the file cannot be read or is empty, if a row has too many or too few cells or an
    /// open quote, and past 16 GiB or 1,000,000 columns. Cells are judged only when their column is
    /// asked for.
    pub fn read_csv(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy();
        let lines = Lines::new(Some(name.into_owned()));
        let unreadable = |error| Error::data(format!("cannot read {}: {error}", path.display()));
        let mut file = std::fs::File::open(path).map_err(unreadable)?;
        let metadata = file.metadata().map_err(unreadable)?;
        if metadata.is_file() {
            return parse(&mut file, metadata.len(), lines);
        }
        // A pipe has no size, and cannot be read twice.
        let mut bytes = Vec::new();
        file.take((MAX_GIB << 30) + 1).read_to_end(&mut bytes).map_err(unreadable)?;
        parse(&mut Cursor::new(&bytes), bytes.len() as u64, lines)
    }

    /// Reads the contents of a file from a string or bytes, as [`read_csv`](Self::read_csv) would.
    pub fn from_csv(contents: impl AsRef<[u8]>) -> Result<Self> {
        let bytes = contents.as_ref();
        parse(&mut Cursor::new(bytes), bytes.len() as u64, Lines::default())
    }
}

fn parse(input: &mut dyn Input, size: u64, lines: Lines) -> Result<Table> {
    if size > MAX_GIB << 30 {
        let file = lines.file();
        let message =
            format!("{file} is past the limit of {MAX_GIB} GiB; keep only the columns in use");
        return Err(Error::new(ErrorKind::Limit, message));
    }
    let unreadable = |error| lines.unreadable(&error);
    let window = Window::open(input, size).map_err(unreadable)?;
    let layout = layout(window.lines(), &lines)?;
    let marks = layout.marks();
    let readings = marks.iter().enumerate().map(|(j, &mark)| layout.reading(j, mark)).collect();
    let mut columns = Columns::read(window, &layout, readings, lines.clone())?;

    // Columns that stopped being plain numbers after the sample are read again, as text.
    let is_skipped = |store: &Store| matches!(store, Store::Skipped);
    if columns.stores.iter().any(is_skipped) {
        let reading = |store| if is_skipped(store) { Reading::Text } else { Reading::Skip };
        let readings = columns.stores.iter().map(reading).collect();
        let window = Window::open(input, size).map_err(unreadable)?;
        let again = Columns::read(window, &layout, readings, lines.clone())?;
        if again.rows != columns.rows {
            return Err(Error::data(format!(
                "{} changed while it was read; try again",
                lines.file()
            )));
        }
        for (store, text) in columns.stores.iter_mut().zip(again.stores) {
            if is_skipped(store) {
                *store = text;
            }
        }
    }

    let cells = columns.stores.into_iter().zip(marks).map(|(store, mark)| match store {
        Store::Numbers(mut values, _) => {
            values.shrink_to_fit();
            Cells::Numbers(values.into(), mark)
        }
        Store::Text(texts) => Cells::Text(texts),
        Store::Skipped => unreachable!("text is never skipped"),
    });
    let usual_mark = if layout.separator == b';' { DecimalMark::Comma } else { DecimalMark::Point };
    let source = Source { usual_mark, note: layout.header_note() };
    let table = Table::from_cells(columns.rows, layout.names.iter().cloned().zip(cells));
    Ok(table.with_source(source, Some(columns.lines)).without_totals())
}

/// The layout of a file that starts with `text`, or the reason that it has none.
fn layout(text: &str, lines: &Lines) -> Result<Layout> {
    // A workbook, an archive or UTF-16 with no mark has a NUL among its first few bytes.
    if text.bytes().take(12).any(|byte| byte == 0) {
        return Err(Error::data(format!("{} is not text; save it as CSV in UTF-8", lines.file())));
    }
    // A header that is too wide would otherwise pass for a single column.
    for &separator in SEPARATORS.iter().filter(|_| text.len() >= MAX_COLUMNS) {
        if let Err(broken @ Broken::TooWide) = Records::new(text, separator, 0).advance() {
            return Err(Fault::broken(0, broken).into_error(lines, 0));
        }
    }
    if let Some(layout) = Layout::detect(text) {
        return Ok(layout);
    }
    let mut records = Records::new(text, b',', 0);
    while records.position < text.len() {
        let line = records.lines;
        records.advance().map_err(|broken| Fault::broken(line, broken).into_error(lines, 0))?;
    }
    Err(Error::data(format!("{} is empty; it needs a header and rows", lines.file())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_remember_their_header_lines_and_kind() -> Result<()> {
        let file = "Onset,Seen,Site\nNA,NA,a\n\n2020-01-31 00:00,2020-01-31 09:00,b\n";
        let table = Table::from_csv(file)?.drop_missing(&["onset"])?;
        let (onset, site) = (table.column("onset")?, table.factor("site")?);
        assert_eq!([onset.header(), site.header()], [Some("Onset"), Some("Site")]);
        assert_eq!([onset.locate(0), site.locate(0)], ["row 2 (line 4)"; 2]);
        assert!(onset.is_date() && !table.column("seen")?.is_date());
        Ok(())
    }
}
