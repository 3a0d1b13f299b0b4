//! A polars data frame as a table.

use polars_core::prelude::{DataFrame, DataType, PolarsResult, Series, TimeUnit};

use super::table::{Cells, Source};
use super::text::{LAST_EXACT, excerpt};
use super::{Column, Table};
use crate::{Error, Result};

impl Table {
    /// Copies a polars data frame. Nulls are missing values, and dates, datetimes (in UTC) and
    /// durations count days. Columns of other types, such as lists, are left out.
    ///
    /// Fails if polars cannot cast a column to numbers or text. Needs the `polars` feature.
    pub fn from_polars(frame: &DataFrame) -> Result<Self> {
        let (mut columns, mut left_out) = (Vec::new(), Vec::new());
        for column in frame.columns() {
            let name = column.name().to_string();
            let failed = |error| Error::data(format!("cannot read column `{name}`: {error}"));
            match cells(column.as_materialized_series()).map_err(failed)? {
                Some(cells) => columns.push((name, cells)),
                None => {
                    left_out.push(format!("`{}` is of type {}", excerpt(&name), column.dtype()))
                }
            }
        }
        let note = (!left_out.is_empty()).then(|| format!("left out: {}", left_out.join(", ")));
        let source = Source { note, ..Source::default() };
        Ok(Self::from_cells(frame.height(), columns.into_iter()).with_source(source, None))
    }
}

fn cells(series: &Series) -> PolarsResult<Option<Cells>> {
    let per_day = |unit: &TimeUnit| match unit {
        TimeUnit::Milliseconds => 86_400e3,
        TimeUnit::Microseconds => 86_400e6,
        TimeUnit::Nanoseconds => 86_400e9,
    };
    let ticks = series.to_physical_repr();
    let column = match series.dtype() {
        DataType::Date => numbers(&ticks, 1.0)?.of_dates(),
        DataType::Datetime(unit, _) => numbers(&ticks, per_day(unit))?.of_dates(),
        DataType::Duration(unit) => numbers(&ticks, per_day(unit))?,
        kind if kind.is_primitive_numeric() || kind.is_decimal() || kind.is_null() => {
            let column = numbers(series, 1.0)?;
            // Identifiers too long for an `f64` stay distinct as text.
            if kind.is_integer() && column.values().iter().any(|x| x.abs() >= LAST_EXACT) {
                return text(series).map(Some);
            }
            column
        }
        kind if kind.is_string() || kind.is_bool() || kind.is_categorical() || kind.is_enum() => {
            return text(series).map(Some);
        }
        _ => return Ok(None),
    };
    Ok(Some(Cells::Numbers(column, None)))
}

fn numbers(series: &Series, divisor: f64) -> PolarsResult<Column<'static>> {
    let series = series.cast(&DataType::Float64)?;
    let values = series.f64()?.iter().map(|value| value.map_or(f64::NAN, |value| value / divisor));
    Ok(values.collect::<Vec<_>>().into())
}

fn text(series: &Series) -> PolarsResult<Cells> {
    let series = series.cast(&DataType::String)?;
    Ok(Cells::Text(series.str()?.iter().map(Option::unwrap_or_default).collect()))
}

#[cfg(test)]
mod tests {
    use polars_core::df;

    use super::*;

    #[test]
    fn a_frame_keeps_its_dates_and_nulls() -> PolarsResult<()> {
        let mut frame = df!(
            "y" => [Some(1.5), None, Some(3.0)],
            "sick" => [true, true, false],
            "site" => [Some("south"), Some("west"), None],
            "id" => [1i64 << 53, 0, (1 << 53) + 1],
            "onset" => [18292, 0, -1],
            "seen" => [64_800_000i64, 0, 86_400_000],
            "blob" => [&b"a"[..], b"b", b"c"],
        )?;
        frame.try_apply("onset", |days| days.cast(&DataType::Date))?;
        frame.try_apply("seen", |ms| ms.cast(&DataType::Datetime(TimeUnit::Milliseconds, None)))?;

        let table = Table::from_polars(&frame).unwrap().drop_missing(&["y"]).unwrap();
        let [y, sick, onset, seen] =
            ["y", "sick", "onset", "seen"].map(|n| table.column(n).unwrap());
        assert_eq!([y.values(), sick.values()], [[1.5, 3.0], [1.0, 0.0]]);
        assert_eq!([onset.values(), seen.values()], [[18292.0, -1.0], [0.75, 1.0]]);
        assert!(onset.is_date() && !seen.is_date());
        assert_eq!(y.locate(1), "row 3");
        assert_eq!(table.factor("site").unwrap().codes(), [0, crate::Factor::MISSING]);
        assert_eq!(table.factor("id").unwrap().levels().len(), 2);
        assert!(table.column("blob").unwrap_err().to_string().contains("`blob` is of type binary"));
        Ok(())
    }
}
