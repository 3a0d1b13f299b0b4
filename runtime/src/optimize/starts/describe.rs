//! Weighted moments and quantiles of a sample.

use wilks_plan::StartStep;

/// Fills `slots` as `StartStep::Describe` says, from the rows that have a weight and a finite
/// value. Gives how many those are.
pub(super) fn describe(
    weights: &[f64],
    values: &[f64],
    levels: impl Iterator<Item = f64>,
    slots: &mut [f64],
) -> usize {
    let mut rows = Vec::with_capacity(values.len());
    let all = values.iter().copied().zip(weights.iter().copied());
    rows.extend(all.filter(|&(value, weight)| weight > 0.0 && value.is_finite()));
    let (mut total, mut sum) = (0.0, 0.0);
    let (mut least, mut greatest) = (f64::INFINITY, f64::NEG_INFINITY);
    for &(value, weight) in &rows {
        total += weight;
        sum += weight * value;
        least = if value < least { value } else { least };
        greatest = if value > greatest { value } else { greatest };
    }
    let mean = sum / total;
    // In units of the range, so that the squares neither overflow nor vanish.
    let unit = (greatest - least).recip();
    let squares: f64 = rows.iter().map(|(x, weight)| weight * ((x - mean) * unit).powi(2)).sum();
    let sd = [(squares / total).sqrt() / unit, 0.1 * mean.abs()].into_iter().find(|&sd| sd > 0.0);
    let (statistics, quantiles) = slots.split_at_mut(StartStep::STATISTICS);
    statistics.copy_from_slice(&[total, mean, sd.unwrap_or(1.0), least, greatest]);

    for (number, (level, quantile)) in levels.zip(quantiles).enumerate() {
        if number == 0 {
            rows.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        }
        let mut below = 0.0;
        let reached = rows.iter().find(|(_, weight)| {
            below += weight;
            below >= level * total
        });
        *quantile = reached.or(rows.last()).map_or(f64::NAN, |&(value, _)| value);
    }
    rows.len()
}
