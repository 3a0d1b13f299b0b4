//! Cells of text, and the numbers and dates that they spell.

/// A column of strings in one buffer.
#[derive(Clone, Debug, Default)]
pub(super) struct Texts {
    buffer: String,
    ends: Vec<usize>,
}

impl Texts {
    pub(super) fn push(&mut self, text: &str) {
        self.buffer.push_str(text.trim());
        self.ends.push(self.buffer.len());
    }

    pub(super) fn get(&self, row: usize) -> &str {
        &self.buffer[row.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[row]]
    }
}
