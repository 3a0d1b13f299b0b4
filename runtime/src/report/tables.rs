//! Intervals, profiles, tests, comparisons and bootstraps as text.

use std::fmt;

use super::summary::lines;
use super::text::{Grid, count, criterion, percent, printable, resolved, significant};
use crate::inference::standard_deviation;
use crate::{
    Bootstrap, Boundary, Comparison, End, Information, Interval, IntervalMethod, Profile, Test,
    TestKind,
};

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

/// As `Wald test of b = 0: chi-squared 6.9934 on 1 df, p = 0.008181`.
impl fmt::Display for Test {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.kind {
            TestKind::Wald => "Wald test",
            TestKind::RobustWald => "Wald test (sandwich)",
            TestKind::LikelihoodRatio => "Likelihood-ratio test",
            TestKind::Score(Information::Expected) => "Score test (expected information)",
            TestKind::Score(Information::OuterProduct) => "Score test (outer product of scores)",
            TestKind::Score(Information::Observed) => "Score test (observed information)",
            TestKind::F { .. } => "F test",
        })?;
        for (index, (name, value)) in self.hypothesis.iter().enumerate() {
            let joint = if index == 0 { " of" } else { "," };
            let value = if value.abs() < 1e-4 || value.abs() > 1e9 {
                significant(*value, 5)
            } else {
                value.to_string()
            };
            write!(f, "{joint} {} = {value}", printable(name))?;
        }
        let (statistic, df) = (significant(self.statistic, 5), count(self.df));
        match self.kind {
            TestKind::F { residual_df } => {
                write!(f, ": F {statistic} on {df} and {} df", count(residual_df))
            }
            _ => write!(f, ": chi-squared {statistic} on {df} df"),
        }?;
        match self.p_value < 1e-300 && self.statistic.is_finite() {
            true => f.write_str(", p < 1e-300"),
            false => write!(f, ", p = {}", significant(self.p_value, 4)),
        }?;
        f.write_str(match self.boundary {
            Boundary::Interior => "",
            Boundary::HalfAndHalf => " (half-and-half, since the null is on a bound)",
            Boundary::Conservative => " (conservative, since the null is on several bounds)",
        })
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut grid = Grid::new(&[
            "",
            "log-likelihood",
            "k",
            "AIC",
            "ΔAIC",
            "weight",
            "AICc",
            "ΔAICc",
            "BIC",
            "ΔBIC",
        ]);
        for row in &self.rows {
            let (aic, aicc, bic) = (row.aic, row.aicc, row.bic);
            let scores = [
                aic.value,
                aic.difference,
                aic.weight,
                aicc.value,
                aicc.difference,
                bic.value,
                bic.difference,
            ];
            let first = [row.name.clone(), criterion(row.log_likelihood), count(row.k)];
            let note = row.is_map.then(|| "MAP, effective k".to_owned());
            grid.row(first.into_iter().chain(scores.map(criterion)).chain(note));
        }
        writeln!(f, "Fits of {} observations, ranked by AIC\n", count(self.n))?;
        grid.write(f)
    }
}

/// Long vectors are abridged, except with `{:#}`.
impl fmt::Display for Bootstrap<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (replicates, failures) = (self.replicates(), self.failures());
        writeln!(f, "Bootstrap of {replicates} replicates, of which {failures} failed\n")?;
        let mut grid = Grid::new(&["", "estimate", "std. error", "2.5%", "97.5%"]);
        for line in lines(self.fit().model(), f.alternate()) {
            grid.row(line.cells(|target| {
                let values = self.values_of(target);
                let se = standard_deviation(&values);
                let show = |value: f64| {
                    if value.fract() == 0.0 { count(value) } else { resolved(value, se) }
                };
                let mut cells = vec![show(*self.fit().value(target))];
                if self.is_pinned(target, &values) {
                    cells.resize(4, String::new());
                    cells.push("on its bound in every refit".to_owned());
                } else if !values.iter().any(|value| value.is_nan()) {
                    cells.push(if se.is_finite() { significant(se, 4) } else { String::new() });
                    cells.extend(self.percentiles(target, values, 0.95).map(show));
                }
                cells
            }));
        }
        grid.write(f)?;
        match self.first_failure() {
            Some(error) => write!(
                f,
                "\n\nFailed refits are left out. The first: {}",
                printable(&error.to_string())
            ),
            None => Ok(()),
        }
    }
}
