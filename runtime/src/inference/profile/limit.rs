//! One end of a profile interval, as the first root outward of the signed-root deviance.

use wilks_plan::Order;

use super::bracket::roundest;
use super::path::{Path, Station, tolerate};
use super::search::{Limit, Search, Tolerance};
use crate::inference::End;
use crate::model::{Derivatives, Quantity};
use crate::optimize::{Accuracy, Solution, Target, spike_from};
use crate::{Error, ErrorKind, Result};

/// Several times what closing any bracket takes.
const MOST_TRIALS: usize = 300;
/// The most branches that one end is followed along.
const MOST_BRANCHES: usize = 32;
/// The share of a standard error within which a parameter is at an edge.
const NUDGE: f64 = 0.02;

impl Path<'_, '_> {
    /// Both ends of the piece around `from` where the deviance is at most `goal`².
    pub(super) fn limits(&mut self, from: &Solution, goal: f64) -> Result<[Limit; 2]> {
        let [lower, upper] = self.target.bounds(&self.fit.model);
        Ok([self.limit(from, goal, -1.0, lower)?, self.limit(from, goal, 1.0, upper)?])
    }

    fn limit(&mut self, from: &Solution, goal: f64, direction: f64, bound: f64) -> Result<Limit> {
        let mut start = self.station(from.clone(), direction);
        if start.value == bound {
            return Ok(Limit::open(bound));
        }
        if start.value.is_infinite() {
            match self.leave_infinity(&start, goal, direction, bound)? {
                Some(finite) => start = finite,
                None => return Ok(Limit::closed(start.value)),
            }
        } else if let Some(clear) = self.leave_pole(&start, goal, direction)? {
            start = clear;
        }
        // A report may be a rate or a probability, whose limits crowd against 0 or 1.
        let pivot = match self.target {
            Target::Report { .. } if start.value * direction < 0.0 => 0.0,
            Target::Report { .. } if start.value.abs() <= 1.0 => direction,
            _ => bound,
        };
        for _ in 0..MOST_BRANCHES {
            let from = start.value;
            let (limit, mut last) = self.follow(start, goal, direction, [pivot, bound])?;
            let is_whole = |limit: &Limit| limit.end == End::Open && limit.value == bound;
            if limit.as_ref().is_ok_and(is_whole) {
                return limit;
            }
            let is_short = self.deviance(&last) < 0.9 * goal * goal;
            if is_short && self.pole_beside(&last, goal, direction).is_some() {
                return Ok(Limit::open(bound));
            } else if !self.is_due() {
                return limit;
            }
            if let Ok(Limit { value, end: End::Closed }) = limit {
                last = tolerate(self.move_to(value, &last))?.unwrap_or(last);
            }
            let better = self.improve(&last)?;
            // The bracket may also have closed on a leap from this branch to a worse one.
            let has_leapt = limit.as_ref().is_ok_and(|limit| {
                limit.end == End::Closed && (limit.value - from).abs() > 1e-6 * from.abs()
            });
            let margin = if better.is_some() { 1e-6 } else { 3.0 * self.tolerance().last_step };
            let Some(next) = better.or(has_leapt.then_some(last)) else { return limit };
            start = self.station(next, direction);
            if start.root > goal * (1.0 - margin) {
                return limit;
            }
        }
        Err(unsteady(start.value))
    }

    /// Follows one branch outward. Gives where it ends or why that is not known, and a minimum
    /// beside that place. Fails if there is a better optimum.
    fn follow(
        &mut self,
        start: Station,
        goal: f64,
        direction: f64,
        [pivot, bound]: [f64; 2],
    ) -> Result<(Result<Limit>, Solution)> {
        let mut search = Search::new(start, goal, direction, [pivot, bound], self.tolerance());
        let mut next = search.first_trial();
        for _ in 0..MOST_TRIALS {
            match self.move_to(next, &search.nearest(next).solution) {
                Ok(solution) => {
                    let station = self.station(solution, direction);
                    if let Some(between) = search.doubt(&station) {
                        next = between;
                        continue;
                    }
                    if let Some(root) = search.root_beside(&station) {
                        return Ok((Ok(Limit::closed(root)), station.solution));
                    }
                    if let Some(end) = search.record(station) {
                        return Ok((Ok(Limit::open(end)), search.furthest().solution.clone()));
                    }
                }
                Err(error) if error.kind() == ErrorKind::BetterOptimum => return Err(error),
                Err(error) => search.record_failure(next, error),
            }
            match search.propose(next) {
                Some(value) => next = value,
                None => return Ok(self.conclude(search, [pivot, bound])),
            }
        }
        Ok((Err(unsteady(next)), search.furthest().solution.clone()))
    }

    /// Where a branch ends whose bracket has closed without a root, and its last minimum.
    fn conclude(&self, search: Search, [pivot, bound]: [f64; 2]) -> (Result<Limit>, Solution) {
        let (fit, Station { solution, value, .. }) = (self.fit, search.furthest().clone());
        let origin = *fit.value(self.target);
        let distance = if origin.is_finite() { (value - origin).abs() } else { value.abs() };
        let is_beside = |other: f64| (other - value).abs() <= 1e-2 * distance;
        let limit = match search.conclude() {
            Ok(limit) if limit.end == End::Closed || [pivot, bound].contains(&limit.value) => {
                Ok(limit)
            }
            // The profile has climbed a spike that stands at the end of the range.
            Err(_) if fit.is_outdone_by(solution.minimum) && is_beside(pivot) => {
                Ok(Limit::open(pivot))
            }
            Ok(_) if !is_beside(self.target.value_at(&mut fit.evaluator(), &solution.point)) => {
                Err(unsteady(value))
            }
            Ok(limit) => self.check_not_cornered(solution.point.clone(), value).map(|()| limit),
            Err(error) => {
                let is_unbounded = error.kind() == ErrorKind::NoFiniteOptimum;
                let spike = spike_from(&fit.model, &solution.point, fit.options());
                match spike.or(is_unbounded.then(|| error.clone())) {
                    Some(cause) => Err(at_spike(roundest(value, 1e-3 * distance), &cause)),
                    None => self.check_not_cornered(solution.point.clone(), value).and(Err(error)),
                }
            }
        };
        (limit, solution)
    }

    /// Fails if the profile stopped at `point` because another parameter met the edge of a support.
    /// The profile then goes on along that edge, which the solver follows only if it is a wall.
    fn check_not_cornered(&self, mut point: Vec<f64>, value: f64) -> Result<()> {
        let (model, covariance) = (&self.fit.model, &self.fit.optimum().covariance);
        if self.fit.free().count() <= self.held.len() {
            return Ok(());
        }
        let (mut evaluator, mut found) = (self.fit.evaluator(), Derivatives::default());
        for at in self.fit.free().filter(|&at| !self.held.contains(&Target::Coordinate(at))) {
            let (own, step) = (point[at], NUDGE * covariance.variance(at).sqrt());
            let range = model.coordinates()[at].lower..model.coordinates()[at].upper;
            for moved in [own - step, own + step].into_iter().filter(|x| range.contains(x)) {
                point[at] = moved;
                evaluator.evaluate(Quantity::Posterior, &point, Order::Value, &mut found);
                if !found.value.is_finite() && !evaluator.is_beyond_a_wall(&point) {
                    let message = format!(
                        "the profile cannot be followed past {value:.4}, where `{}` meets the edge of \
                         a support, such as a rate of 0 or a probability of 1; make that edge a \
                         parameter with a declared bound, or use a link that cannot reach it",
                        model.name(at)
                    );
                    return Err(Error::new(ErrorKind::NotConverged, message));
                }
            }
            point[at] = own;
        }
        Ok(())
    }

    /// Halley's last step leaves an error of about its cube, unless the profile has a corner there.
    fn tolerance(&self) -> Tolerance {
        let is_smooth = self.fit.model.plan().kinks.is_empty()
            && self.fit.model.plan().walls.is_empty()
            && self.fit.optimum().integers.is_empty();
        match self.accuracy {
            Accuracy::Tight if is_smooth => Tolerance { last_step: 1e-3, bracket: 1e-8 },
            Accuracy::Tight => Tolerance { last_step: 1e-6, bracket: 1e-8 },
            Accuracy::Loose => Tolerance { last_step: 2e-2, bracket: 1e-3 },
        }
    }
}

fn unsteady(value: f64) -> Error {
    let message = format!("the profile has no steady limit near {value:e}; look at `profile`");
    Error::new(ErrorKind::NotConverged, message)
}

fn at_spike(value: f64, cause: &Error) -> Error {
    let message = format!(
        "the profile is still under its cut-off at {value}, and past that there is {cause}"
    );
    Error::new(ErrorKind::NoFiniteOptimum, message)
}
