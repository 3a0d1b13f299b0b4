//! The row of totals that spreadsheets put under their data.

use super::Table;

const LABELS: [&str; 7] = ["total", "totals", "grand total", "sum", "summe", "gesamt", "totale"];

impl Table {
    /// Leaves out a last row that is labelled as a total and holds the sum of a column.
    pub(in crate::data) fn without_totals(self) -> Self {
        let Some(last) = self.len.checked_sub(1).filter(|&last| last > 0) else { return self };
        let is_label = |text: &str| {
            LABELS.iter().any(|label| text.trim_end_matches([':', ' ']).eq_ignore_ascii_case(label))
        };
        // "Total" is an ordinary level if it stands in other rows too.
        let is_labelled = self
            .fields
            .iter()
            .filter_map(|field| field.texts())
            .any(|texts| is_label(texts.get(last)) && !texts.iter().take(last).any(is_label));
        let holds_sum = |index| {
            self.read_numbers(index).is_ok_and(|column| {
                let (above, total) = (&column.values()[..last], column.values()[last]);
                let sum: f64 = above.iter().filter(|value| !value.is_nan()).sum();
                // Each cell may have been rounded on its way out of the spreadsheet.
                (sum - total).abs() <= 0.005 * total.abs()
            })
        };
        if is_labelled && (0..self.fields.len()).any(holds_sum) {
            self.keep((0..last).collect())
        } else {
            self
        }
    }
}
