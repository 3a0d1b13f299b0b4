//! Weighted moments and quantiles of a sample.

use wilks_plan::StartStep;

use super::draws::draw;

/// Sums are kept in this many parts, so that the compiler can use vectors.
const PARTS: usize = 8;

/// Quantiles are those of a third of the rows, or of this many draws if that is more.
const FEWEST_DRAWS: usize = 47;

/// Fills `slots` as `StartStep::Describe` says, from the rows that have a weight and a finite
/// value. Gives how many those are. It overwrites the other rows.
pub(super) fn describe(
    weights: &mut [f64],
    values: &mut [f64],
    levels: &[f64],
    slots: &mut [f64],
) -> usize {
    let is_useful = |weight: f64, value: f64| (weight > 0.0) & value.is_finite();
    let first = weights.iter().zip(&*values).find(|&(&weight, &value)| is_useful(weight, value));
    let first = first.map_or(f64::NAN, |(_, &value)| value);
    let mut useful = 0;
    for (weight, value) in weights.iter_mut().zip(&mut *values) {
        let counts = is_useful(*weight, *value);
        (*weight, *value) = if counts { (*weight, *value) } else { (0.0, first) };
        useful += usize::from(counts);
    }
    let rows = (&*weights, &*values);
    let add = |a: f64, b: f64| a + b;
    let total = fold(rows, 0.0, |weight, _| weight, add);
    let mean = first + fold(rows, 0.0, |weight, x| weight * (x - first), add) / total;
    let least = fold(rows, first, |_, x| x, |a, b| if b < a { b } else { a });
    let greatest = fold(rows, first, |_, x| x, |a, b| if b > a { b } else { a });
    // In units of the range, so that the squares neither overflow nor vanish.
    let unit = (greatest - least).recip();
    let squares = fold(rows, 0.0, |weight, x| weight * ((x - mean) * unit).powi(2), add);
    let sd = [(squares / total).sqrt() / unit, 0.1 * mean.abs()].into_iter().find(|&sd| sd > 0.0);
    let (statistics, quantiles) = slots.split_at_mut(StartStep::STATISTICS);
    statistics.copy_from_slice(&[total, mean, sd.unwrap_or(1.0), least, greatest]);

    if !levels.is_empty() {
        let mut draws = resample(rows, total);
        for (level, quantile) in levels.iter().zip(quantiles) {
            let at = ((level * draws.len() as f64) as usize).min(draws.len() - 1);
            *quantile = *draws.select_nth_unstable_by(at, f64::total_cmp).1;
        }
    }
    useful
}

fn fold(
    (weights, values): (&[f64], &[f64]),
    initial: f64,
    term: impl Fn(f64, f64) -> f64,
    combine: impl Fn(f64, f64) -> f64,
) -> f64 {
    let mut parts = [initial; PARTS];
    let mut take = |weights: &[f64], values: &[f64]| {
        for (part, (&weight, &value)) in parts.iter_mut().zip(weights.iter().zip(values)) {
            *part = combine(*part, term(weight, value));
        }
    };
    let (weights, values) = (weights.chunks_exact(PARTS), values.chunks_exact(PARTS));
    take(weights.remainder(), values.remainder());
    weights.zip(values).for_each(|(weights, values)| take(weights, values));
    parts.into_iter().fold(initial, combine)
}

/// Values of equal weight that stand for the rows: one from each equal stretch of their weight.
fn resample((weights, values): (&[f64], &[f64]), total: f64) -> Vec<f64> {
    let count = (values.len() / 3).max(FEWEST_DRAWS);
    let (mut row, mut passed) = (0, 0.0);
    let pick = |number: usize| {
        let place = (number as f64 + draw(number, 0)) * (total / count as f64);
        while row + 1 < weights.len() && passed + weights[row] <= place {
            passed += weights[row];
            row += 1;
        }
        values.get(row).copied().unwrap_or(f64::NAN)
    };
    (0..count).map(pick).collect()
}
