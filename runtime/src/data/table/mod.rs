//! Named columns of one length.

mod field;
mod interpret;
mod names;
mod serial;
mod totals;

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, OnceLock};

pub(super) use field::Cells;
use field::Field;
use interpret::TextColumn;

use super::origin::{Lines, Origin, Rows};
use super::text::{excerpt, is_missing_level, is_missing_value, is_value};
use super::{Column, DateOrder, DecimalMark, Factor, IntoColumn, IntoFactor, Matrix};
use crate::{Error, ErrorKind, Result};

/// Named columns of one length, from a file or from memory. It is cheap to clone.
///
/// A column is judged only when it is asked for, so those that go unused never cause an error.
/// A name matches exactly, or else but for case and stray spaces; an identifier such as `days_ill`
/// also finds `Days ill` or `days.ill`.
///
/// ```
/// let table = wilks::Table::from_csv("Days ill;Site\n2,5;north\nNA;south\n4;north\n")?;
/// let table = table.drop_missing(&["days_ill"])?;
/// assert_eq!(table.column("days_ill")?.values(), [2.5, 4.0]);
/// assert_eq!(table.factor("site")?.levels(), ["north"]);
/// # Ok::<(), wilks::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Table {
    names: Arc<[String]>,
    /// Where each name stands, once one has been asked for. `None` for a name that repeats.
    places: Arc<OnceLock<HashMap<String, Option<usize>>>>,
    /// The columns, with every row that the table was built with.
    fields: Arc<[Arc<Field>]>,
    full_len: usize,
    rows: Rows,
    len: usize,
    source: Arc<Source>,
    decimal_mark: Option<DecimalMark>,
    date_order: Option<DateOrder>,
    /// Whether the user has said that no numbers are serial dates.
    has_serials_settled: bool,
    /// Each column as numbers, once it has been asked for.
    numbers: Arc<[OnceLock<Result<Column<'static>>>]>,
}

/// What a table's file or data frame showed besides its cells.
pub(super) struct Source {
    /// The decimal mark that goes with its separator.
    pub(super) usual_mark: DecimalMark,
    /// Why a column might not be found, such as which line was taken for the header.
    pub(super) note: Option<String>,
}

impl Default for Source {
    fn default() -> Self {
        Self { usual_mark: DecimalMark::Point, note: None }
    }
}

impl Table {
    /// A table with no columns, to build on with [`with_column`](Self::with_column) and
    /// [`with_factor`](Self::with_factor).
    pub fn new() -> Self {
        Self::default()
    }

    /// Each column must have `len` rows.
    pub(super) fn from_cells(len: usize, columns: impl Iterator<Item = (String, Cells)>) -> Self {
        let (names, fields): (Vec<_>, Vec<_>) =
            columns.map(|(name, cells)| (name, Field::new(cells))).unzip();
        Self { names: names.into(), fields: fields.into(), full_len: len, len, ..Self::default() }
            .unread()
    }

    pub(super) fn with_source(self, source: Source, lines: Option<Lines>) -> Self {
        Self {
            source: Arc::new(source),
            rows: Rows { lines: lines.map(Arc::new), kept: None },
            ..self
        }
    }

    /// Forgets the columns that have been read, after a change that bears on them.
    fn unread(self) -> Self {
        let numbers = self.fields.iter().map(|_| OnceLock::new()).collect();
        Self { numbers, places: Arc::default(), ..self }
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The names of the columns, in order.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// A column of numbers, with NaN where one is missing. True and false are 1 and 0, and a date
    /// is its count of days since 1970-01-01.
    ///
    /// Fails if the name fits no column or several, or on a cell that is text or is ambiguous.
    pub fn column(&self, name: &str) -> Result<Column<'static>> {
        self.numbers(self.find(name)?)
    }

    /// A column of categories, from text or numbers.
    ///
    /// Fails if the name fits no column or several, on text that the file's encoding garbled, or
    /// if the file spells one level two ways, as `north` and `North`.
    pub fn factor(&self, name: &str) -> Result<Factor<'static>> {
        let index = self.find(name)?;
        let mut factor = if let Some(column) = self.text(index) {
            column.factor()?
        } else {
            let column = self.read_numbers(index)?;
            // Adding zero makes one level of 0 and -0.
            let levels = column.values().iter().map(|x| (!x.is_nan()).then(|| (x + 0.0).to_bits()));
            Factor::from_keys(levels, |bits| f64::from_bits(bits).to_string())
        };
        factor.origin = self.origin(index);
        Ok(factor)
    }

    /// A factor with a level, such as `north:drug`, for each combination of these columns that occurs.
    ///
    /// Fails as [`factor`](Self::factor) does, if no column is named, or if two combinations would
    /// be spelt alike.
    pub fn interaction(&self, names: &[impl AsRef<str>]) -> Result<Factor<'static>> {
        let mut factors = names.iter().map(|name| self.factor(name.as_ref()));
        let none = || Error::usage("an interaction of no columns has no levels; name at least one");
        let first = factors.next().ok_or_else(none)??;
        factors.try_fold(first, |crossed, next| crossed.crossed(&next?))
    }

    /// Columns side by side, named as they are asked for. Nothing is copied.
    ///
    /// Fails as [`column`](Self::column) does.
    pub fn matrix(&self, names: &[impl AsRef<str>]) -> Result<Matrix<'static>> {
        let mut columns = Vec::with_capacity(names.len());
        for name in names {
            columns.push(self.column(name.as_ref())?);
        }
        let names = names.iter().map(|name| name.as_ref().to_owned()).collect();
        Ok(Matrix::new(self.len, columns).named(names))
    }

    /// The table without the rows that lack a value in any of these columns. Errors go on
    /// numbering rows as the whole table did.
    ///
    /// Fails if a name fits no column or several.
    pub fn drop_missing(&self, names: &[impl AsRef<str>]) -> Result<Self> {
        let mut kept: Vec<usize> = (0..self.len).map(|row| self.rows.original(row)).collect();
        for name in names {
            match &self.fields[self.find(name.as_ref())?].cells {
                Cells::Numbers(column, _) => kept.retain(|&row| !column.values()[row].is_nan()),
                Cells::Text(texts) => {
                    let values = texts.iter().filter(|text| is_value(text)).count();
                    let present = texts.iter().filter(|text| !is_missing_value(text)).count();
                    let is_missing =
                        if 2 * values > present { is_missing_value } else { is_missing_level };
                    kept.retain(|&row| !is_missing(texts.get(row)));
                }
            }
        }
        Ok(if kept.len() == self.len { self.clone() } else { self.keep(kept) })
    }

    /// The table with numbers such as `1,234` read by this mark, where their column does not show it.
    #[must_use]
    pub fn with_decimal_mark(&self, mark: DecimalMark) -> Self {
        Self { decimal_mark: Some(mark), ..self.clone() }.unread()
    }

    /// The table with dates such as `03/04/2020` read in this order, where their column does not show it.
    #[must_use]
    pub fn with_date_order(&self, order: DateOrder) -> Self {
        Self { date_order: Some(order), ..self.clone() }.unread()
    }

    /// The table with a column of numbers added, or put in place of the one with exactly this name.
    /// `values` is anything that `data y = ..` takes.
    ///
    /// Fails if its length is not the table's.
    pub fn with_column<'a>(&self, name: &str, values: impl IntoColumn<'a>) -> Result<Self> {
        let mut column = values.into_column().into_owned();
        self.check_length(name, column.len())?;
        let len = column.len();
        if self.rows.kept.is_some() {
            column.values = self.spread(column.values().iter().copied(), f64::NAN).into();
        }
        Ok(self.with(name, len, Cells::Numbers(column, None)))
    }

    /// The table with a column of categories added, or put in place of the one with exactly this
    /// name. `values` is anything that `data site: factor = ..` takes.
    ///
    /// Fails if its length is not the table's, or on a float that is not a whole number.
    pub fn with_factor<'a>(&self, name: &str, values: impl IntoFactor<'a>) -> Result<Self> {
        let factor = values.into_factor()?;
        self.check_length(name, factor.len())?;
        let level = |&code: &u32| factor.levels().get(code as usize).map_or("", String::as_str);
        let texts = self.spread(factor.codes().iter().map(level), "").into_iter().collect();
        Ok(self.with(name, factor.len(), Cells::Text(texts)))
    }

    fn check_length(&self, name: &str, len: usize) -> Result<()> {
        if self.names.is_empty() || len == self.len {
            return Ok(());
        }
        Err(Error::data(format!(
            "column `{name}` has {len} rows, but the table has {}; give every column one length",
            self.len
        )))
    }

    /// A value for each kept row, with `gap` in the rows that were dropped.
    fn spread<T: Clone>(&self, values: impl Iterator<Item = T>, gap: T) -> Vec<T> {
        let Some(kept) = &self.rows.kept else { return values.collect() };
        let mut all = vec![gap; self.full_len];
        kept.iter().zip(values).for_each(|(&row, value)| all[row] = value);
        all
    }

    fn with(&self, name: &str, len: usize, cells: Cells) -> Self {
        let (mut names, mut fields) = (self.names.to_vec(), self.fields.to_vec());
        if let Some(index) = names.iter().position(|known| known == name) {
            fields[index] = Field::new(cells);
        } else {
            names.push(name.to_owned());
            fields.push(Field::new(cells));
        }
        let full_len = self.full_len.max(len);
        Self { names: names.into(), fields: fields.into(), len, full_len, ..self.clone() }.unread()
    }

    /// The table of these rows, by their original numbers.
    fn keep(&self, kept: Vec<usize>) -> Self {
        let len = kept.len();
        let rows = Rows { kept: Some(Arc::new(kept)), lines: self.rows.lines.clone() };
        Self { rows, len, ..self.clone() }.unread()
    }

    fn find(&self, name: &str) -> Result<usize> {
        if let Some(&Some(place)) = self.places.get_or_init(|| names::places(&self.names)).get(name)
        {
            return Ok(place);
        }
        names::find(&self.names, name)?.ok_or_else(|| {
            let known = self.names.iter().map(|name| excerpt(name));
            let error = Error::unknown(ErrorKind::Data, "column", name, known);
            match &self.source.note {
                Some(note) => Error::data(format!("{error} ({note})")),
                None => error,
            }
        })
    }

    fn origin(&self, index: usize) -> Origin {
        Origin { header: Some(self.names[index].as_str().into()), rows: self.rows.clone() }
    }

    fn text(&self, index: usize) -> Option<TextColumn<'_>> {
        self.fields[index].texts().map(|texts| TextColumn { table: self, index, texts })
    }

    fn numbers(&self, index: usize) -> Result<Column<'static>> {
        let read = || {
            let column = self.read_numbers(index)?;
            self.refuse_serials(index, &column)?;
            Ok(Column { origin: self.origin(index), ..column })
        };
        self.numbers[index].get_or_init(read).clone()
    }

    fn read_numbers(&self, index: usize) -> Result<Column<'static>> {
        match (&self.fields[index].cells, &self.rows.kept) {
            (Cells::Text(texts), _) => TextColumn { table: self, index, texts }.interpret(),
            (Cells::Numbers(column, _), None) => Ok(column.clone()),
            (Cells::Numbers(column, _), Some(kept)) => {
                let values: Vec<f64> = kept.iter().map(|&row| column.values()[row]).collect();
                Ok(Column { values: values.into(), ..column.clone() })
            }
        }
    }
}

impl fmt::Debug for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Table").field("rows", &self.len).field("names", &self.names).finish()
    }
}
