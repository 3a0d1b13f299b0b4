//! Intervals, profiles, tests, comparisons and bootstraps as text.

use std::fmt;

use super::text::{Grid, count, criterion, percent, printable, resolved, significant};
use crate::{End, Interval, IntervalMethod, Profile};

/// A profile with more points than this shows an even selection of them, except with `{:#}`.
const MOST_PROFILE_ROWS: usize = 15;

/// As `[1.25, 4.5] (95% profile)`. A precision, as in `{:.2}`, sets the decimals.
impl fmt::Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_whole = self.lower.fract() == 0.0 && self.upper.fract() == 0.0;
        let [lower, upper] = [self.lower, self.upper].map(|end| match f.precision() {
            Some(decimals) => format!("{end:.decimals$}"),
            None if is_whole => count(end),
            None => resolved(end, (self.upper - self.lower) / 4.0),
        });
        let method = match self.method {
            IntervalMethod::Profile => "profile",
            IntervalMethod::Wald => "Wald",
            IntervalMethod::Bootstrap => "bootstrap percentile",
        };
        let open = match (self.lower_end, self.upper_end) {
            (End::Closed, End::Closed) => "",
            (End::Open, End::Closed) => ", open below",
            (End::Closed, End::Open) => ", open above",
            (End::Open, End::Open) => ", open at both ends",
        };
        write!(f, "[{lower}, {upper}] ({} {method}{open})", percent(self.level))
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, points, interval, .. } = self;
        let width = (interval.upper - interval.lower) / 4.0;
        let show = |value: f64| match self.is_discrete && value.fract() == 0.0 {
            true => count(value),
            false => resolved(value, width),
        };
        let estimate = show(interval.estimate);
        writeln!(f, "Profile of {}: estimate {estimate}, interval {interval}\n", printable(name))?;

        let height = if self.is_map { "log-posterior" } else { "log-likelihood" };
        let mut grid = Grid::new(&[name, height, "deviance"]);
        let stride = if f.alternate() { 1 } else { points.len().div_ceil(MOST_PROFILE_ROWS) };
        let marks = [
            (interval.estimate, "estimate"),
            (interval.lower, "lower limit"),
            (interval.upper, "upper limit"),
        ];
        for (index, point) in points.iter().enumerate() {
            let mark = marks.iter().find(|(value, _)| *value == point.value);
            if mark.is_some() || index % stride == 0 {
                let cells =
                    [show(point.value), criterion(point.log_likelihood), criterion(point.deviance)];
                grid.row(cells.into_iter().chain(mark.map(|(_, mark)| (*mark).to_owned())));
            }
        }
        grid.write(f)?;
        write!(f, "\n\nThe interval ends at a deviance of {}.", significant(self.cutoff, 4))
    }
}
