//! The summary table of a fit.

use std::fmt;

use wilks_plan::Form;

use super::text::{Grid, beside_error, count, criterion, significant};
use crate::inference::{Censoring, Obstacle, describe};
use crate::model::State;
use crate::optimize::{Status, Target};
use crate::{Fit, Model};

/// A vector with more elements than this shows only its ends.
const LONGEST_VECTOR: usize = 30;

/// How many elements show at each end.
const ENDS: usize = 8;

/// The 97.5th percentile of the standard normal.
pub(super) const WALD_95: f64 = 1.959_963_984_540_054;

/// One line of a table of estimates.
pub(super) enum Line<'m> {
    Named(&'m str, Target),
    /// So many elements left out.
    Gap(usize),
}

/// A line for each parameter and scalar report that has an estimate. Long vectors are abridged
/// unless `in_full`.
pub(super) fn lines<'m>(model: &'m Model, in_full: bool) -> Vec<Line<'m>> {
    let plan = model.plan();
    let mut lines = Vec::new();
    for parameter in 0..plan.parameters.len() {
        let span = model.span(parameter);
        let is_long = span.len() > LONGEST_VECTOR && !in_full;
        let gap = if is_long { span.start + ENDS..span.end - ENDS } else { span.end..span.end };
        let named = |at| Line::Named(model.name(at), Target::Coordinate(at));
        if span.clone().any(|at| model.coordinates()[at].state != State::Unused) {
            lines.extend((span.start..gap.start).map(named));
            lines.extend(is_long.then_some(Line::Gap(gap.len())));
            lines.extend((gap.end..span.end).map(named));
        }
    }
    for (index, report) in plan.reports.iter().enumerate() {
        let target = Target::Report { report: index, row: 0 };
        if report.formula.rows.is_none() && target.input_in(model, State::Unused).is_none() {
            lines.push(Line::Named(&report.name, target));
        }
    }
    lines
}

impl Line<'_> {
    /// The cells of a line, given those that follow a target's name.
    pub fn cells(&self, rest: impl FnOnce(Target) -> Vec<String>) -> Vec<String> {
        match *self {
            Self::Named(name, target) => {
                [name.to_owned()].into_iter().chain(rest(target)).collect()
            }
            Self::Gap(elements) => vec![format!("({elements} more)")],
        }
    }
}

/// The summary table. Long vectors are abridged, except with `{:#}`.
impl fmt::Display for Fit<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if self.is_map() { "Maximum a posteriori (MAP)" } else { "Maximum likelihood" };
        match self.clusters() {
            Some(clusters) => {
                writeln!(f, "{kind} fit, with sandwich errors in {clusters} clusters\n")
            }
            None if self.is_robust() => writeln!(f, "{kind} fit, with sandwich errors\n"),
            None => writeln!(f, "{kind} fit\n"),
        }?;

        let mut grid = Grid::new(&["", "estimate", "std. error", "Wald 2.5%", "Wald 97.5%"]);
        for line in lines(self.model(), f.alternate()) {
            grid.row(line.cells(|target| self.cells(target)));
        }
        grid.write(f)?;

        write!(f, "\n\nlog-likelihood = {}", criterion(self.log_likelihood()))?;
        if self.is_map() {
            write!(f, ", log-posterior = {}", criterion(self.log_posterior()))?;
        }
        let effective = if self.is_map() { "effective " } else { "" };
        writeln!(f, ", n = {}, {effective}k = {}", count(self.n()), count(self.k()))?;
        let [aic, aicc, bic] = [self.aic(), self.aicc(), self.bic()].map(criterion);
        write!(f, "AIC = {aic}, AICc = {aicc}, BIC = {bic}")?;
        self.write_censoring(f)?;
        self.write_notes(f)
    }
}

impl Fit<'_> {
    /// The estimate, its standard error and Wald limits, and any note.
    fn cells(&self, target: Target) -> Vec<String> {
        let estimate = *self.value(target);
        let note = match self.se_of(target) {
            Ok(0.0) => "constant".to_owned(),
            Ok(se) => {
                let [least, greatest] = target.bounds(self.model());
                let limits = [-WALD_95, WALD_95].map(|z| estimate + z * se);
                let [lower, upper] = limits.map(|limit| match limit.clamp(least, greatest) {
                    bound if bound != limit && bound.fract() == 0.0 => count(bound),
                    limit => beside_error(limit, se),
                });
                let mut cells = vec![beside_error(estimate, se), significant(se, 4), lower, upper];
                let is_cut = limits[0] < least || limits[1] > greatest;
                cells.extend(is_cut.then(|| "cut at its bound".to_owned()));
                return cells;
            }
            Err(Obstacle::Level) => "moves in steps".to_owned(),
            Err(Obstacle::NotSmooth) => "has no finite derivative".to_owned(),
            Err(Obstacle::Coordinate(odd)) if target != Target::Coordinate(odd) => {
                format!("depends on {}", self.model().name(odd))
            }
            Err(Obstacle::Coordinate(own)) => match self.model().coordinates()[own].state {
                State::Baseline => "baseline".to_owned(),
                _ => describe(self.status(own)).to_owned(),
            },
        };
        let shown =
            if estimate.fract() == 0.0 { count(estimate) } else { significant(estimate, 6) };
        vec![shown, String::new(), String::new(), String::new(), note]
    }

    /// The count of each kind of observation, unless all are exact.
    fn write_censoring(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let observations = &self.model().plan().observations;
        if observations.iter().all(|observation| observation.form == Form::Exact) {
            return Ok(());
        }
        let Censoring { exact, left, right, interval } = Censoring::of(self.model());
        let [exact, left, right, interval] = [exact, left, right, interval].map(count);
        write!(f, "\nobservations: {exact} exact, {left} left-censored, ")?;
        write!(f, "{right} right-censored, {interval} interval-censored")
    }

    fn write_notes(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_pinned =
            |status: &Status| matches!(status, Status::Bound(_) | Status::Kink | Status::Limit);
        if self.optimum().status.iter().any(is_pinned) {
            f.write_str(
                "\nAn estimate on a bound, kink or limit has no standard error; use `interval`.",
            )?;
        }
        let has = |status: Status| self.optimum().status.contains(&status);
        if has(Status::Edge) {
            f.write_str("\nAn estimate on an edge has no standard error; use `interval`.")?;
        }
        if has(Status::Kink) && has(Status::Interior) {
            f.write_str("\nThe other standard errors take an estimate on a kink as known.")?;
        }
        if has(Status::Integer) && self.free().next().is_some() {
            f.write_str("\nStandard errors take integers as known; `interval` does not.")?;
        }
        Ok(())
    }
}
