//! Numbers, users' names and tables as text.

use std::fmt;

use comfy_table::{CellAlignment, ContentLineStyle, LineStyle, Table, TableStyle};

/// The significant digits of an estimate, unless its error is so small that it needs more.
const DIGITS: usize = 5;

/// A number to so many significant digits, with an exponent only where that is shorter.
pub(super) fn significant(value: f64, digits: usize) -> String {
    if value == 0.0 || !value.is_finite() {
        return format!("{}", value + 0.0);
    }
    let scientific = format!("{value:.0$e}", digits.max(1) - 1);
    let exponent = scientific.split_once('e').and_then(|(_, exponent)| exponent.parse().ok());
    match exponent {
        Some(exponent @ -4..) if exponent < digits.max(6) as i32 => {
            format!("{value:.0$}", (digits as i32 - 1 - exponent).max(0) as usize)
        }
        _ => scientific,
    }
}

/// An estimate or a limit, with enough digits to show a hundredth of its `uncertainty`.
pub(super) fn resolved(value: f64, uncertainty: f64) -> String {
    let extra = magnitude(value) - magnitude(uncertainty);
    let digits = if extra.is_finite() { (extra + 3.0).clamp(DIGITS as f64, 16.0) } else { 0.0 };
    significant(value, DIGITS.max(digits as usize))
}

/// As [`resolved`], but with no digit that is under a ten-thousandth of the standard error.
pub(super) fn beside_error(value: f64, se: f64) -> String {
    match magnitude(value) - magnitude(se) + DIGITS as f64 {
        ..1.0 if se.is_finite() => "0".to_owned(),
        digits @ 1.0..5.0 => significant(value, digits as usize),
        _ => resolved(value, se),
    }
}

fn magnitude(value: f64) -> f64 {
    value.abs().log10().floor()
}

/// A count, which may be fractional, as summed weights and an effective k are.
pub(super) fn count(value: f64) -> String {
    if value.fract() == 0.0 && value.abs() < 1e15 {
        format!("{}", value + 0.0)
    } else {
        resolved(value, 1.0)
    }
}

/// A log-likelihood or a criterion, in which only differences matter, so decimals are fixed.
pub(super) fn criterion(value: f64) -> String {
    if value.abs() < 1e12 { format!("{:.3}", value + 0.0) } else { significant(value, 15) }
}

/// A level as a percentage: 95% or 99.9%.
pub(super) fn percent(level: f64) -> String {
    let digits = format!("{:.10}", 100.0 * level);
    format!("{}%", digits.trim_end_matches('0').trim_end_matches('.'))
}

/// A user's text, with anything that would move the cursor or reorder the line spelt out.
pub(super) fn printable(text: &str) -> String {
    let is_layout = |c| matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        match character.is_control() || is_layout(character) {
            true => shown.extend(character.escape_default()),
            false => shown.push(character),
        }
    }
    shown
}

/// A table whose first column is text and whose others are numbers, but for a last of notes.
pub(super) struct Grid {
    table: Table,
    /// The columns before any notes.
    columns: usize,
}

impl Grid {
    pub fn new(header: &[&str]) -> Self {
        const RULED: TableStyle = TableStyle::new()
            .header_lines(ContentLineStyle::none())
            .header_separator(LineStyle::none().fill('-'))
            .content_lines(ContentLineStyle::none());
        let mut table = Table::new();
        table.load_style(RULED).set_header(header.iter().map(|title| printable(title)));
        Self { table, columns: header.len() }
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        self.table.add_row(cells.into_iter().map(|cell| printable(&cell)));
    }

    /// Writes it, with no final line break.
    pub fn write(mut self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, column) in self.table.column_iter_mut().enumerate() {
            column.set_padding((if index == 0 { 0 } else { 2 }, 0));
            if (1..self.columns).contains(&index) {
                column.set_cell_alignment(CellAlignment::Right);
            }
        }
        f.write_str(&self.table.trim_fmt())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digits_suit_the_scale() {
        assert_eq!(significant(24.2, 5), "24.200");
        assert_eq!(significant(9.99996, 5), "10.000");
        assert_eq!(significant(-0.00012345678, 4), "-0.0001235");
        assert_eq!(significant(1.5e-9, 3), "1.50e-9");
        assert_eq!(significant(5.3e9, 5), "5.3000e9");
        assert_eq!(significant(-0.0, 5), "0");
        assert_eq!(resolved(1e9 + 0.25, 0.3), "1000000000.250");
        assert_eq!([1e-17, 0.0123456].map(|value| beside_error(value, 1.2)), ["0", "0.0123"]);
        assert_eq!(percent(0.999), "99.9%");
    }
}
