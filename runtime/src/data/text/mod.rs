//! Cells of text, and the numbers and dates that they spell.

mod date;
mod number;
mod unit;

pub use date::DateOrder;
pub(super) use date::{DateText, Orders};
pub use number::DecimalMark;
#[cfg(feature = "polars")]
pub(super) use number::LAST_EXACT;
pub(super) use number::{Numeral, plain_number};
pub(super) use unit::{is_placeholder, is_unit};

/// A column of strings in one buffer.
#[derive(Clone, Debug, Default)]
pub(super) struct Texts {
    buffer: String,
    ends: Vec<usize>,
}

impl Texts {
    pub(super) fn with_capacity(cells: usize, bytes: usize) -> Self {
        Self { buffer: String::with_capacity(bytes), ends: Vec::with_capacity(cells) }
    }

    pub(super) fn len(&self) -> usize {
        self.ends.len()
    }

    #[inline]
    pub(super) fn push(&mut self, text: &str) {
        self.buffer.push_str(text);
        self.ends.push(self.buffer.len());
    }

    pub(super) fn append(&mut self, more: &Self) {
        self.ends.extend(more.ends.iter().map(|end| end + self.buffer.len()));
        self.buffer.push_str(&more.buffer);
    }

    #[inline]
    pub(super) fn get(&self, row: usize) -> &str {
        &self.buffer[row.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[row]]
    }

    pub(super) fn iter(&self) -> impl DoubleEndedIterator<Item = &str> + ExactSizeIterator + Clone {
        (0..self.ends.len()).map(|row| self.get(row))
    }
}

impl<'t> FromIterator<&'t str> for Texts {
    fn from_iter<I: IntoIterator<Item = &'t str>>(cells: I) -> Self {
        let mut texts = Self::default();
        cells.into_iter().for_each(|cell| texts.push(cell.trim()));
        texts
    }
}

/// Whether a category is missing. "None", "Na" and "-" are real categories too often to count.
pub(super) fn is_missing_level(text: &str) -> bool {
    matches!(
        text,
        "" | "NA" | "N/A" | "n/a" | "#N/A" | "<NA>" | "NaN" | "nan" | "NULL" | "null" | "." | "\\N"
    )
}

/// Whether a cell among numbers or dates is missing.
pub(super) fn is_missing_value(text: &str) -> bool {
    const ANY_CASE: [&str; 8] = ["na", "n/a", "n.a.", "nan", "-nan", "nat", "null", "missing"];
    if text.as_bytes().last().is_some_and(u8::is_ascii_digit) {
        return false;
    }
    is_missing_level(text)
        || matches!(text, "None" | "-" | "--" | "–" | "—" | "?" | "..")
        || ANY_CASE.iter().any(|word| text.eq_ignore_ascii_case(word))
}

/// Whether a cell is a number or a date.
pub(super) fn is_value(text: &str) -> bool {
    Numeral::parse(text).is_some() || DateText::parse(text).is_some()
}

/// 1 for true or yes, and 0 for false or no.
pub(super) fn truth(text: &str) -> Option<f64> {
    let words = [("true", 1.0), ("false", 0.0), ("yes", 1.0), ("no", 0.0)];
    words.iter().find(|(word, _)| text.eq_ignore_ascii_case(word)).map(|&(_, value)| value)
}

/// Users' text made fit for a one-line message: short, and with control characters spelled out.
pub(super) fn excerpt(text: &str) -> String {
    const LONGEST: usize = 60;
    let mut shown = String::new();
    for (count, letter) in text.chars().take(LONGEST + 1).enumerate() {
        match letter {
            _ if count == LONGEST => shown.push('…'),
            _ if letter.is_control() => shown.extend(letter.escape_default()),
            _ => shown.push(letter),
        }
    }
    shown
}
