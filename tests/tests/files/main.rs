//! Users' data: Rust values, tables and files.

mod cells;
mod dates;
mod fuzz;
mod layouts;
mod tables;
mod values;

use wilks::{ErrorKind, Result, Table};

/// A column of a file, with `None` where a value is missing.
#[track_caller]
fn read(file: impl AsRef<[u8]>, name: &str) -> Vec<Option<f64>> {
    values(&Table::from_csv(file).unwrap(), name)
}

#[track_caller]
fn values(table: &Table, name: &str) -> Vec<Option<f64>> {
    table.column(name).unwrap().values().iter().map(|&x| (!x.is_nan()).then_some(x)).collect()
}

fn all<const N: usize>(values: [f64; N]) -> Vec<Option<f64>> {
    values.map(Some).into()
}

/// Checks for a data error, on one line, that holds each of `parts`.
#[track_caller]
fn assert_error<T: std::fmt::Debug>(result: Result<T>, parts: &[&str]) {
    let error = result.unwrap_err();
    let message = error.to_string();
    assert_eq!(error.kind(), ErrorKind::Data, "{message}");
    assert!(parts.iter().all(|part| message.contains(part)), "{message} lacks one of {parts:?}");
    assert!(!message.contains(['\n', '\r']), "{message}");
}

#[track_caller]
fn assert_refused(file: impl AsRef<[u8]>, name: &str, parts: &[&str]) {
    assert_error(Table::from_csv(file).and_then(|table| table.column(name)), parts);
}
