//! Survival curves that assume no family: Kaplan and Meier's, Turnbull's, and its like for delays.

use nalgebra::{DMatrix, DVector};

use super::sample::{Row, grid, thinned, total_weight};
use crate::report::plot::panel::extent;
use crate::report::plot::ruler::widened;

/// The most distinct rows, and the most places for probability, in an estimate found by iteration.
const MOST_ROWS: usize = 1500;
const MOST_CELLS: usize = 150;

/// The most products of a row and a cell, over all iterations.
const MOST_WORK: usize = 200_000_000;

/// A range of values, and the probability that lies somewhere in it.
type Cell = ([f64; 2], f64);

/// The line that falls from 1 through each cell in turn.
fn falling(cells: impl IntoIterator<Item = Cell>) -> Vec<[f64; 2]> {
    let mut survival = 1.0;
    let fall = |([first, last], probability): Cell| {
        let before = survival;
        survival = f64::max(before - probability, 0.0);
        [[first, before], [last, survival]]
    };
    cells.into_iter().flat_map(fall).collect()
}

/// The product-limit estimate from exact and right-censored rows, each at risk from its entry.
pub(super) fn kaplan_meier(rows: &[Row], entry: impl Fn(&Row) -> f64) -> Vec<[f64; 2]> {
    let sorted = |mut events: Vec<(f64, f64, f64)>| {
        events.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        events
    };
    let exit = |row: &Row| (row.lower, row.weight, row.weight * f64::from(row.is_exact()));
    let exits = sorted(rows.iter().map(exit).collect());
    let entries = sorted(rows.iter().map(|row| (entry(row), row.weight, 0.0)).collect());
    let (mut entries, mut at_risk, mut survival) = (entries.iter().peekable(), 0.0, 1.0);
    falling(exits.chunk_by(|a, b| a.0 == b.0).map(|tied| {
        let (time, leaving) = (tied[0].0, tied.iter().map(|exit| exit.1).sum::<f64>());
        while let Some(entry) = entries.next_if(|entry| entry.0 < time || at_risk < 0.999 * leaving)
        {
            at_risk += entry.1;
        }
        let events: f64 = tied.iter().map(|exit| exit.2).sum();
        let probability = survival * (events / at_risk).min(1.0);
        at_risk -= leaving;
        survival -= probability;
        ([time; 2], probability)
    }))
}

/// Turnbull's (1976) estimate from intervals. All probability lies in the innermost ones, where a
/// lower end is followed directly by an upper end, and the line slopes across those.
pub(super) fn turnbull(rows: &[Row]) -> Vec<[f64; 2]> {
    let rows = distinct(rows);
    // At one value an exact row opens first, then rows close, then intervals open.
    let opening = |row: &Row| (row.lower, if row.is_exact() { 0 } else { 2 });
    let mut ends: Vec<_> = rows.iter().flat_map(|row| [opening(row), (row.upper, 1)]).collect();
    ends.sort_by(|a, b| (a.0 + 0.0).total_cmp(&(b.0 + 0.0)).then(a.1.cmp(&b.1)));
    let innermost = ends.windows(2).filter(|pair| pair[0].1 != 1 && pair[1].1 == 1);
    let innermost: Vec<[f64; 2]> = innermost.map(|pair| [pair[0].0, pair[1].0]).collect();

    // Where there are too many, neighbours share their probability evenly.
    let groups: Vec<_> = innermost.chunks(innermost.len().div_ceil(MOST_CELLS).max(1)).collect();
    let probabilities = most_likely(&rows, groups.len(), |row, group| {
        let holds =
            |[_, last]: &&[f64; 2]| *last == row.upper || row.lower < *last && *last < row.upper;
        groups[group].iter().filter(holds).count() as f64 / groups[group].len() as f64
    });
    let cells = groups.iter().zip(&probabilities).flat_map(|(group, probability)| {
        group.iter().map(move |&cell| (cell, probability / group.len() as f64))
    });
    falling(cells)
}

/// The like for delays, on a grid: given a delay x, a row has the probability that x plus a
/// uniform time in its exposure window falls in its onset window. No delay is below `least`.
pub(super) fn deconvolved(rows: &[Row], least: f64) -> Vec<[f64; 2]> {
    let rows = distinct(rows);
    // That is a trapezoid in x. No probability lies before the first falls, or after the last rises.
    let corners = |pick: fn(f64, f64) -> f64| {
        extent(rows.iter().map(|row| pick(row.lower + row.exposure, row.upper - row.exposure)))
    };
    let ends = [corners(f64::max).map(|ends| ends[0]), corners(f64::min).map(|ends| ends[1])];
    let ends = extent(ends.into_iter().flatten().map(|end| end.max(least)));
    let [first, last] = widened(ends.unwrap_or_default());
    let margin = (last - first) / 20.0;
    let edges = grid([(first - margin).max(least), last + margin], MOST_CELLS);
    let step = edges[1] - edges[0];
    let mut cells: Vec<[f64; 2]> = edges.windows(2).map(|pair| [pair[0], pair[1]]).collect();
    cells.push([edges[MOST_CELLS], f64::INFINITY]);
    let probabilities = most_likely(&rows, cells.len(), |row, cell| {
        if cell == MOST_CELLS {
            return f64::from(row.upper == f64::INFINITY);
        }
        // A window narrower than a cell is widened about its middle, so that it meets one.
        let at_least = |a: f64, b: f64| {
            let growth = (step - (b - a)).max(0.0) / 2.0;
            [a - growth, b + growth]
        };
        let x = cells[cell][0] + step / 2.0;
        let onset = at_least(row.lower + row.exposure, row.upper);
        let exposure = at_least(x, x + row.exposure);
        (onset[1].min(exposure[1]) - onset[0].max(exposure[0])).max(0.0)
            / (exposure[1] - exposure[0])
    });
    falling(cells.into_iter().zip(probabilities.iter().copied()))
}

/// The rows in order with repeats merged, and thinned if they are still too many.
fn distinct(rows: &[Row]) -> Vec<Row> {
    let mut rows = rows.to_vec();
    let key = |row: &Row| [row.lower, row.upper, row.exposure];
    rows.sort_unstable_by(|a, b| key(a).partial_cmp(&key(b)).unwrap_or(std::cmp::Ordering::Equal));
    rows.dedup_by(|later, kept| {
        let is_repeat = key(later) == key(kept);
        kept.weight += if is_repeat { later.weight } else { 0.0 };
        is_repeat
    });
    thinned(&rows, MOST_ROWS)
}

/// The probabilities p of the cells that maximise Σ weight × ln Σ p × `likelihood`, by the EM
/// algorithm. At the optimum no cell's multiplier is above 1.
fn most_likely(
    rows: &[Row],
    cells: usize,
    likelihood: impl Fn(&Row, usize) -> f64,
) -> DVector<f64> {
    let matrix = DMatrix::from_fn(rows.len(), cells, |row, cell| likelihood(&rows[row], cell));
    let total = total_weight(rows);
    let weights = DVector::from_iterator(rows.len(), rows.iter().map(|row| row.weight / total));
    let mut probabilities = DVector::from_element(cells, 1.0 / cells as f64);
    for _ in 0..(MOST_WORK / matrix.len().max(1)).min(10_000) {
        let share = |weight: f64, chance: f64| if chance > 0.0 { weight / chance } else { 0.0 };
        let multipliers = matrix.tr_mul(&weights.zip_map(&(&matrix * &probabilities), share));
        // The floor keeps a dying cell out of the slow subnormal numbers.
        probabilities
            .zip_apply(&multipliers, |own, multiplier| *own = (*own * multiplier).max(1e-100));
        if multipliers.max() < 1.0 + 1e-5 {
            break;
        }
    }
    probabilities
}

#[cfg(test)]
mod tests {
    use super::*;

    const OPEN: f64 = f64::INFINITY;

    fn rows(ends: &[(f64, f64)]) -> Vec<Row> {
        let row = |(&(lower, upper), index)| Row {
            statement: 0,
            index,
            lower,
            upper,
            exposure: 0.0,
            weight: 1.0,
        };
        ends.iter().zip(0..).map(row).collect()
    }

    fn assert_passes(line: &[[f64; 2]], expected: &[[f64; 2]], tolerance: f64) {
        for &[time, survival] in expected {
            let found = line.iter().rfind(|point| point[0] <= time).map_or(1.0, |point| point[1]);
            assert!((found - survival).abs() < tolerance, "{found} at {time}, not {survival}");
        }
    }

    /// By hand: 4/5, then × 2/3 and × 1/2. Turnbull's estimate is the same on such data.
    #[test]
    fn right_censoring_gives_the_product_limit() {
        let rows = rows(&[(1.0, 1.0), (1.0, OPEN), (3.0, 3.0), (4.0, 4.0), (5.0, OPEN)]);
        let expected = [[1.0, 0.8], [3.0, 8.0 / 15.0], [4.0, 4.0 / 15.0]];
        assert_passes(&kaplan_meier(&rows, |_| 0.0), &expected, 1e-12);
        assert_passes(&turnbull(&rows), &expected, 1e-4);
    }

    /// Two are at risk at time 1, and two at time 3.
    #[test]
    fn a_late_entry_is_not_at_risk_before_it() {
        let rows = rows(&[(1.0, 1.0), (3.0, 3.0), (4.0, OPEN)]);
        let line = kaplan_meier(&rows, |row| [0.0, 0.0, 2.0][row.index as usize]);
        assert_passes(&line, &[[1.0, 0.5], [3.0, 0.25]], 1e-12);
    }

    /// With p on 0..1 and q on 2..3 the likelihood is p² q (p + q), so p = 2/3.
    #[test]
    fn intervals_share_their_probability() {
        let rows = rows(&[(0.0, 1.0), (0.0, 1.0), (2.0, 3.0), (0.0, 3.0)]);
        assert_passes(&turnbull(&rows), &[[1.0, 1.0 / 3.0], [3.0, 0.0]], 1e-4);
    }

    /// Onset in 5..6 after exposure in 0..2 is likeliest for a delay in 4..5, as is 9..10 for 8..9.
    #[test]
    fn a_delay_lies_where_its_trapezoid_is_highest() {
        let mut rows = rows(&[(3.0, 6.0), (7.0, 10.0)]);
        rows.iter_mut().for_each(|row| row.exposure = 2.0);
        let expected = [[3.8, 1.0], [5.2, 0.5], [7.8, 0.5], [9.2, 0.0]];
        assert_passes(&deconvolved(&rows, 0.0), &expected, 1e-2);
    }
}
