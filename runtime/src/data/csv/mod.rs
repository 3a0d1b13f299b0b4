//! Reading a table from delimited text, as people and spreadsheets save it.

mod records;

mod header;

mod layout;

mod body;

use std::io::Read;
use std::path::Path;

use body::{Fault, Store};
use layout::{Layout, Reading};
use records::Records;

use super::origin::Lines;
use super::table::{Cells, Source};
use super::{DecimalMark, Table};
use crate::{Error, ErrorKind, Result};

/// The largest file, in GiB.
const MAX_GIB: u64 = 16;

impl Table {
    /// Reads a file of values separated by commas, semicolons, tabs or bars, under a header.
    ///
    /// The separator and the decimal mark are detected. Titles above the header, blank rows and a
    /// last row of totals are left out. The file is UTF-8, or UTF-16 with a byte-order mark.
    ///
    /// Fails if the file cannot be read or is empty, if a row has too many or too few cells or an
    /// open quote, and past 16 GiB or 1,000,000 columns. Cells are judged only when their column is
    /// asked for.
    pub fn read_csv(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy();
        parse(&read_file(path)?, Some(&name))
    }

    /// Reads the contents of a file from a string or bytes, as [`read_csv`](Self::read_csv) would.
    pub fn from_csv(contents: impl AsRef<[u8]>) -> Result<Self> {
        parse(contents.as_ref(), None)
    }
}

fn read_file(path: &Path) -> Result<Vec<u8>> {
    let unreadable = |error| Error::data(format!("cannot read {}: {error}", path.display()));
    let file = std::fs::File::open(path).map_err(unreadable)?;
    let size = file.metadata().map_err(unreadable)?.len();
    check_size(size)?;
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size as usize).map_err(|error| unreadable(error.into()))?;
    // A pipe has no size to check beforehand.
    file.take((MAX_GIB << 30) + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    Ok(bytes)
}

fn check_size(bytes: u64) -> Result<()> {
    if bytes <= MAX_GIB << 30 {
        return Ok(());
    }
    let message =
        format!("the file is past the limit of {MAX_GIB} GiB; keep only the columns in use");
    Err(Error::new(ErrorKind::Limit, message))
}

fn parse(bytes: &[u8], file: Option<&str>) -> Result<Table> {
    check_size(bytes.len() as u64)?;
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let subject = file.unwrap_or("the file");
    // A workbook, an archive or UTF-16 with no mark has a NUL among its first few bytes.
    if text.bytes().take(12).any(|byte| byte == 0) {
        return Err(Error::data(format!("{subject} is not text; save it as CSV in UTF-8")));
    }
    let mut lines = Lines::new(file.map(str::to_owned));
    let Some(layout) = Layout::detect(&text) else {
        let mut records = Records::new(&text, b',', 0);
        while records.position < text.len() {
            let line = records.lines;
            records
                .advance()
                .map_err(|broken| Fault::broken(line, broken).into_error(&lines, 0))?;
        }
        return Err(Error::data(format!("{subject} is empty; it needs a header and rows")));
    };

    let marks = layout.marks();
    let readings: Vec<_> =
        marks.iter().enumerate().map(|(j, &mark)| layout.reading(j, mark)).collect();
    let (mut stores, rows) = body::read(&text, &layout, &readings, &mut lines)?;

    // Columns that stopped being plain numbers after the sample are read again, as text.
    let is_skipped = |store: &Store| matches!(store, Store::Skipped);
    if stores.iter().any(is_skipped) {
        let reading = |store| if is_skipped(store) { Reading::Text } else { Reading::Skip };
        let readings: Vec<_> = stores.iter().map(reading).collect();
        let (texts, _) = body::read(&text, &layout, &readings, &mut Lines::default())?;
        for (store, text) in stores.iter_mut().zip(texts).filter(|(store, _)| is_skipped(store)) {
            *store = text;
        }
    }

    let cells = stores.into_iter().zip(marks).map(|(store, mark)| match store {
        Store::Numbers(mut values, _) => {
            values.shrink_to_fit();
            Cells::Numbers(values.into(), mark)
        }
        Store::Text(texts) => Cells::Text(texts),
        Store::Skipped => unreachable!("text is never skipped"),
    });
    let usual_mark = if layout.separator == b';' { DecimalMark::Comma } else { DecimalMark::Point };
    let source = Source { usual_mark, note: layout.header_note() };
    Ok(Table::from_cells(rows, layout.names.into_iter().zip(cells))
        .with_source(source, Some(lines))
        .without_totals())
}
