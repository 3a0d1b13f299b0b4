//! The rows of totals and means that spreadsheets put under their data.

use super::Table;

const TOTALS: [&str; 7] = ["total", "totals", "grand total", "sum", "summe", "gesamt", "totale"];
const MEANS: [&str; 7] = ["mean", "means", "average", "avg", "mittelwert", "moyenne", "media"];

/// What a row under the data holds.
#[derive(Clone, Copy, PartialEq)]
enum Summary {
    Total,
    Mean,
}

impl Summary {
    fn named(text: &str) -> Option<Self> {
        let is_it = |label: &&str| text.trim_end_matches([':', ' ']).eq_ignore_ascii_case(label);
        let total = TOTALS.iter().any(is_it).then_some(Self::Total);
        total.or(MEANS.iter().any(is_it).then_some(Self::Mean))
    }
}

impl Table {
    /// Leaves out the last rows, if each is labelled as a total or a mean and holds that of a column.
    pub(in crate::data) fn without_totals(self) -> Self {
        let is_footed_from = |&end: &usize| (end..self.len).all(|row| self.sums_up(row, end));
        match (self.len.saturating_sub(2).max(1)..self.len).find(is_footed_from) {
            Some(end) => self.keep((0..end).collect()),
            None => self,
        }
    }

    /// Whether `row` is a summary of the first `end` rows.
    fn sums_up(&self, row: usize, end: usize) -> bool {
        // "Total" is an ordinary level if it stands in other rows too.
        let labelled = self.fields.iter().filter_map(|field| field.texts()).find_map(|texts| {
            Summary::named(texts.get(row))
                .filter(|&own| texts.iter().take(end).all(|text| Summary::named(text) != Some(own)))
        });
        let Some(summary) = labelled else { return false };
        (0..self.fields.len()).any(|index| {
            self.read_numbers(index).is_ok_and(|column| {
                let above = || column.values()[..end].iter().filter(|value| !value.is_nan());
                let count = if summary == Summary::Mean { above().count() } else { 1 };
                let (expected, found) = (above().sum::<f64>() / count as f64, column.values()[row]);
                // Each cell may have been rounded on its way out of the spreadsheet.
                (expected - found).abs() <= 0.005 * found.abs()
            })
        })
    }
}
