//! Observations, and a few that can stand for many.

/// One row of a series.
#[derive(Clone, Copy, Debug)]
pub(super) struct Row {
    /// Which of the series' statements observes it.
    pub statement: u32,
    /// Its place in the row set.
    pub index: u32,
    /// The value is above this, unless the two ends are equal.
    pub lower: f64,
    /// The value is at most this.
    pub upper: f64,
    /// The width of a delay's exposure window, by which the two ends have been moved apart.
    pub exposure: f64,
    /// How many observations it stands for.
    pub weight: f64,
}

impl Row {
    pub fn is_exact(&self) -> bool {
        self.lower == self.upper
    }
}

pub(super) fn total_weight(rows: &[Row]) -> f64 {
    rows.iter().map(|row| row.weight).sum()
}

/// At most `most` rows, in order and with the same total weight: one from each of as many equal
/// slices of that weight. The golden ratio picks where in its slice, so no period in the rows aliases.
pub(super) fn thinned(rows: &[Row], most: usize) -> Vec<Row> {
    if rows.len() <= most {
        return rows.to_vec();
    }
    let weight = total_weight(rows) / most as f64;
    let (mut at, mut passed) = (0, rows[0].weight);
    let pick = |slice: usize| {
        let slice = slice as f64;
        let target = (slice + (0.5 + 0.618_033_988_749_895 * slice).fract()) * weight;
        while passed < target && at + 1 < rows.len() {
            at += 1;
            passed += rows[at].weight;
        }
        Row { weight, ..rows[at] }
    };
    (0..most).map(pick).collect()
}

/// `steps` + 1 evenly spaced values from one end to the other.
pub(super) fn grid([first, last]: [f64; 2], steps: usize) -> Vec<f64> {
    (0..=steps).map(|step| first + (last - first) * (step as f64 / steps as f64)).collect()
}
