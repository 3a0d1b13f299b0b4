//! Constrained minima along one target, each checked against the fit.

use crate::inference::fit::{Fit, kept};
use crate::optimize::{
    Accuracy, Branches, Constrained, Solution, Target, may_branch, other_hills, polish, spike_from,
};
use crate::progress::Progress;
use crate::{Error, ErrorKind, Result};

/// Minimises with some targets held, of which the last is the one that moves.
pub(in crate::inference) struct Path<'f, 'a> {
    pub(super) fit: &'f Fit<'a>,
    pub(super) target: Target,
    /// All that are held, `target` included.
    pub(super) held: Vec<Target>,
    pub(super) accuracy: Accuracy,
    solver: Constrained<'a>,
    /// `None` where there can be only one.
    branches: Option<Branches<'f, 'a>>,
    /// While no second branch has been seen, one in so many minima is checked for it.
    pub(super) period: usize,
    unchecked: usize,
    progress: Progress,
}

/// A constrained minimum, seen in one direction along the moving target.
#[derive(Clone)]
pub(super) struct Station {
    pub solution: Solution,
    /// The target's value.
    pub value: f64,
    /// The root r of the deviance, which is nearly linear in the target. It is +∞ out of reach.
    pub root: f64,
    /// The outward derivative of half the deviance, r r′: the constraint's multiplier.
    pub slope: f64,
    /// The second derivative of half the deviance, r′² + r r″.
    pub curvature: f64,
}

impl<'f, 'a> Path<'f, 'a> {
    pub fn new(fit: &'f Fit<'a>, targets: &[Target], accuracy: Accuracy) -> Self {
        let (model, optimum, options) = (&fit.model, fit.optimum(), fit.options());
        Self {
            fit,
            target: targets[targets.len() - 1],
            held: targets.to_vec(),
            accuracy,
            solver: Constrained::new(model, optimum, targets, options),
            branches: may_branch(model, targets).then(|| {
                let hills = kept(&fit.found.hills, || other_hills(model, optimum, options));
                Branches::new(model, optimum, targets, options, hills)
            }),
            period: 1,
            unchecked: 0,
            progress: Progress::new("profiling", None, options.progress),
        }
    }

    pub fn origin(&mut self) -> Solution {
        self.solver.origin()
    }

    /// Twice the rise of a minimum above the fit's.
    pub fn deviance(&self, solution: &Solution) -> f64 {
        (2.0 * (solution.minimum - self.fit.optimum().value)).max(0.0)
    }

    /// The minimum given `values`. One below the fit's is an error, which carries the better fit,
    /// unless it is on the flank of a spike.
    pub fn solve(&mut self, values: &[f64], from: &Solution) -> Result<Solution> {
        self.progress.step();
        let is_stranded = matches!(self.target, Target::Report { .. })
            && from.values.last().is_some_and(|value| value.is_infinite());
        let foothold = if is_stranded { self.foothold(from)? } else { None };
        let solution =
            self.solver.solve(values, foothold.as_ref().unwrap_or(from), self.accuracy)?;
        let (fit, Solution { minimum, point, .. }) = (self.fit, &solution);
        if fit.is_outdone_by(*minimum) && spike_from(&fit.model, point, fit.options()).is_none() {
            return Err(fit.outdone_at(point));
        }
        Ok(solution)
    }

    /// Whether the other parameters may have several minima.
    pub fn may_branch(&self) -> bool {
        self.branches.is_some()
    }

    /// Whether the next minimum is to be checked for a better branch.
    pub(super) fn is_due(&mut self) -> bool {
        self.unchecked = (self.unchecked + 1) % self.period;
        self.branches.as_ref().is_some_and(|own| self.unchecked == 0 || own.has_found_any())
    }

    /// A lower minimum at the same values, on another branch, if a search finds one.
    pub fn improve(&mut self, own: &Solution) -> Result<Option<Solution>> {
        let Some(branches) = self.branches.as_mut().filter(|_| own.minimum.is_finite()) else {
            return Ok(None);
        };
        let Some(branch) = branches.search(own)? else { return Ok(None) };
        self.fit.check_not_outdone(branch.summit.1, &branch.summit.0)?;
        let from = Solution { point: branch.point, ..own.clone() };
        Ok(self.try_solve(&own.values, &from)?.filter(|found| found.minimum < own.minimum))
    }

    /// The minimum given `values`, if it is finite and can be found.
    pub fn try_solve(&mut self, values: &[f64], from: &Solution) -> Result<Option<Solution>> {
        Ok(tolerate(self.solve(values, from))?.filter(|solution| solution.minimum.is_finite()))
    }

    /// The minimum with the moving target at `value`, and the others as in `from`.
    pub(super) fn move_to(&mut self, value: f64, from: &Solution) -> Result<Solution> {
        let held = &from.values[..from.values.len() - 1];
        let values: smallvec::SmallVec<[f64; 2]> = held.iter().copied().chain([value]).collect();
        self.solve(&values, from)
    }

    pub(super) fn station(&self, solution: Solution, direction: f64) -> Station {
        let moving = solution.values.len() - 1;
        Station {
            value: solution.values[moving],
            root: self.deviance(&solution).sqrt(),
            slope: direction * solution.slopes[moving],
            curvature: solution.curvature[(moving, moving)],
            solution,
        }
    }
}

/// For work that can do without a result, but must not overlook a better optimum.
pub(in crate::inference) fn tolerate<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::BetterOptimum => Err(error),
        result => Ok(result.ok()),
    }
}

impl Station {
    /// The outward derivative of the root, r′.
    pub fn rate(&self) -> f64 {
        if self.root > 0.0 { self.slope / self.root } else { self.curvature.sqrt() }
    }

    /// The outward step to where the root is `goal`, by Halley's method, or by Newton's where the
    /// curvature is no guide. There is none unless the profile rises.
    pub fn step_to(&self, goal: f64) -> Option<f64> {
        let rate = self.rate();
        let newton = (goal - self.root) / rate;
        let bend = (self.curvature - rate * rate) / self.root;
        let factor = 1.0 + newton * bend / (2.0 * rate);
        let step = if (0.5..=2.0).contains(&factor) { newton / factor } else { newton };
        (rate > 0.0 && rate.is_finite() && step.is_finite()).then_some(step)
    }

    /// A first outward step to where the root is `goal`, from the quadratic that fits here. Where
    /// that is flat, as at a corner, any guess will do, since brackets close geometrically.
    pub fn first_step(&self, goal: f64) -> f64 {
        let gap = (goal * goal - self.root * self.root) / 2.0;
        let (slope, curvature) = (self.slope.max(0.0), self.curvature.max(0.0));
        let step = 2.0 * gap / (slope + (slope * slope + 2.0 * gap * curvature).sqrt());
        match self.value.abs() {
            _ if step > 0.0 && step.is_finite() => step.max(4.0 * f64::EPSILON * self.value.abs()),
            0.0 | f64::INFINITY => 1.0,
            size => size / 4.0,
        }
    }
}

impl Fit<'_> {
    /// How far rounding and the solvers' error may move the log-posterior.
    pub(in crate::inference) fn noise(&self) -> f64 {
        1e-5 + 1e-11 * self.optimum().value.abs()
    }

    /// Fails if `point`, where the negative log-posterior is `value`, is better than the fit.
    pub(in crate::inference) fn check_not_outdone(&self, value: f64, point: &[f64]) -> Result<()> {
        if self.is_outdone_by(value) { Err(self.outdone_at(point)) } else { Ok(()) }
    }

    pub(super) fn is_outdone_by(&self, value: f64) -> bool {
        value < self.optimum().value - self.noise()
    }

    fn outdone_at(&self, point: &[f64]) -> Error {
        let optimum = match polish(&self.model, point, self.options()) {
            Ok(optimum) if self.is_outdone_by(optimum.value) => optimum,
            failure => {
                let cause = failure.err().map(|error| format!(": {error}"));
                let message = format!(
                    "profiling found a point above the fit that leads to no optimum{}",
                    cause.as_deref().unwrap_or("; add a prior, or tighten the bounds")
                );
                return Error::new(ErrorKind::NoFiniteOptimum, message);
            }
        };
        let message = format!(
            "profiling found a better optimum, {:.6} against the fit's {:.6}; \
             carry on with this error's `better_fit()`",
            -optimum.value,
            self.log_posterior()
        );
        let better = Fit::new(self.model.clone().into_owned(), optimum, self.options().clone());
        Error::new(ErrorKind::BetterOptimum, message).attach(better)
    }
}
