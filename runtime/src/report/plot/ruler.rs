//! The range, ticks and tick labels of an axis.
//!
//! It stands in for plotters' own `f64` axis, whose search for ticks panics on NaN, and has an
//! absolute tolerance that fails on very small ranges.

use std::ops::Range;

use jiff::Span;
use jiff::civil::date;
use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};

use super::panel::Ticks;

/// The share of the range that is left empty at each end.
const PADDING: f64 = 0.04;

/// A range narrower than this share of its size is a single value after rounding.
const NARROWEST: f64 = 1e-13;

/// The least of 1, 2 or 5 times a power of ten that is at least `least`.
pub(super) fn round_step(least: f64) -> f64 {
    let power = 10f64.powf(least.log10().floor());
    let mut steps = [1.0, 2.0, 5.0].into_iter().map(|digit| digit * power);
    steps.find(|&step| step >= least).unwrap_or(10.0 * power)
}

/// The same range or, if it is a single value, one around that.
pub(super) fn widened([lower, upper]: [f64; 2]) -> [f64; 2] {
    let size = lower.abs().max(upper.abs());
    if upper - lower > (NARROWEST * size).max(1e-290) {
        return [lower, upper];
    }
    let margin = if size > 1e-280 { size / 10.0 } else { 1.0 };
    [lower - margin, upper + margin]
}

#[derive(Clone)]
pub(super) struct Ruler {
    range: [f64; 2],
    ticks: Vec<(f64, String)>,
}

impl Ruler {
    /// A ruler over `extent`, with at most about `count` ticks.
    pub fn new(extent: Option<[f64; 2]>, kind: &Ticks, count: usize) -> Self {
        let [lower, upper] = widened(extent.unwrap_or([0.0, 1.0]));
        let padding = PADDING * (upper - lower);
        let range = [lower - padding, upper + padding];
        let least = (upper - lower) / count.max(2) as f64;
        let ticks = match kind {
            Ticks::Real => numbers(range, round_step(least)),
            Ticks::Whole => numbers(range, round_step(least.max(1.0))),
            Ticks::Dates => {
                let ticks = numbers(range, round_step(least.max(1.0)));
                ticks
                    .into_iter()
                    .map(|(day, number)| (day, day_name(day).unwrap_or(number)))
                    .collect()
            }
            Ticks::Names(names) => (0..).map(f64::from).zip(names.iter().cloned()).collect(),
        };
        Self { range, ticks }
    }

    pub fn labels(&self) -> impl Iterator<Item = &str> {
        self.ticks.iter().map(|(_, label)| label.as_str())
    }
}

/// The multiples of `step` in a range, with an exponent only where that is much shorter.
fn numbers([lower, upper]: [f64; 2], step: f64) -> Vec<(f64, String)> {
    let multiples = (lower / step).ceil() as i64..=(upper / step).floor() as i64;
    let values: Vec<f64> = multiples.map(|multiple| multiple as f64 * step).collect();
    let exponent = |value: f64| (value.abs().log10() + 1e-14).floor();
    let decimals = (-exponent(step)).max(0.0) as usize;
    let fixed: Vec<_> = values.iter().map(|value| format!("{value:.decimals$}")).collect();
    let digits = (exponent(lower.abs().max(upper.abs())) - exponent(step)).max(0.0) as usize;
    let scientific = values.iter().map(|&value| match value {
        0.0 => "0".to_owned(),
        _ => format!("{value:.digits$e}"),
    });
    let scientific: Vec<_> = scientific.collect();
    let longest = |labels: &[String]| labels.iter().map(String::len).max().unwrap_or(0);
    let is_fixed = longest(&fixed) <= (longest(&scientific) + 1).max(7);
    let labels = if is_fixed { fixed } else { scientific };
    values.into_iter().zip(labels.iter().map(|label| label.replace('-', "−"))).collect()
}

fn day_name(day: f64) -> Option<String> {
    let days = Span::new().try_days(day as i64).ok()?;
    Some(date(1970, 1, 1).checked_add(days).ok()?.to_string())
}

impl Ranged for Ruler {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (start, end): (i32, i32)) -> i32 {
        let share = (value - self.range[0]) / (self.range[1] - self.range[0]);
        start + (share * f64::from(end - start)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        let is_minor = hint.weight().allow_light_points();
        self.ticks.iter().filter(|_| !is_minor).map(|&(value, _)| value).collect()
    }

    fn range(&self) -> Range<f64> {
        self.range[0]..self.range[1]
    }
}

impl ValueFormatter<f64> for Ruler {
    fn format_ext(&self, value: &f64) -> String {
        let tick = self.ticks.iter().find(|(tick, _)| tick == value);
        tick.map(|(_, label)| label.clone()).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(extent: [f64; 2], kind: Ticks) -> String {
        Ruler::new(Some(extent), &kind, 3).labels().collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn labels_suit_the_scale() {
        assert_eq!(labels([-0.1, 0.2], Ticks::Real), "0.0 0.2");
        assert_eq!(labels([0.0, 2.9e-9], Ticks::Real), "0 1e−9 2e−9 3e−9");
        assert_eq!(labels([0.0, 13e9], Ticks::Real), "0 5.0e9 1.0e10");
        assert_eq!(labels([1e9, 1e9 + 1.0], Ticks::Whole), "1000000000 1000000001");
        assert_eq!(labels([0.0, 0.0], Ticks::Real), "−1 0 1");
        assert_eq!(labels([18262.0, 18263.0], Ticks::Dates), "2020-01-01 2020-01-02");
    }
}
