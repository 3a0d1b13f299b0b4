//! One end of a profile interval, as the first root outward of the signed-root deviance.

use wilks_plan::Order;

use super::path::{Path, Station};
use super::search::{Limit, Search, Tolerance};
use crate::inference::End;
use crate::model::{Derivatives, Quantity};
use crate::optimize::{Accuracy, Solution, Target};
use crate::{Error, ErrorKind, Result};

/// Several times what closing any bracket takes.
const MOST_TRIALS: usize = 300;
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
        }
        // A report may be a rate or a probability, whose limits crowd against 0 or 1.
        let pivot = match self.target {
            Target::Report { .. } if start.value * direction < 0.0 => 0.0,
            Target::Report { .. } if start.value.abs() <= 1.0 => direction,
            _ => bound,
        };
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
                    if let Some(limit) = search.record(station) {
                        return Ok(limit);
                    }
                }
                Err(error) if error.kind() == ErrorKind::BetterOptimum => return Err(error),
                Err(error) => search.record_failure(next, error),
            }
            match search.propose(next) {
                Some(value) => next = value,
                None => {
                    let (last, value) =
                        (search.furthest().solution.point.clone(), search.furthest().value);
                    let limit = search.conclude();
                    let is_short = |limit: &Limit| {
                        limit.end == End::Open && ![pivot, bound].contains(&limit.value)
                    };
                    if limit.as_ref().map_or(true, is_short) {
                        self.check_not_cornered(last, value)?;
                    }
                    return limit;
                }
            }
        }
        let message = format!("the profile has no steady limit near {next:e}; look at `profile`");
        Err(Error::new(ErrorKind::NotConverged, message))
    }

    /// Fails if the profile stopped at `point` because another parameter met the edge of a support.
    /// The profile then goes on along that edge, where no solver here can follow it.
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
                if !found.value.is_finite() {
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
        let is_smooth =
            self.fit.model.plan().kinks.is_empty() && self.fit.optimum().integers.is_empty();
        match self.accuracy {
            Accuracy::Tight if is_smooth => Tolerance { last_step: 1e-3, bracket: 1e-8 },
            Accuracy::Tight => Tolerance { last_step: 1e-6, bracket: 1e-8 },
            Accuracy::Loose => Tolerance { last_step: 2e-2, bracket: 1e-3 },
        }
    }

    /// A finite point inside the interval, for an estimate that is infinite.
    fn leave_infinity(
        &mut self,
        start: &Station,
        goal: f64,
        direction: f64,
        bound: f64,
    ) -> Result<Option<Station>> {
        let base = if bound.is_finite() { bound } else { 0.0 };
        for power in (2..40).step_by(2) {
            let solution = self.move_to(base - direction * 10f64.powi(power), &start.solution)?;
            let station = self.station(solution, direction);
            if station.root < goal {
                return Ok(Some(station));
            }
        }
        Ok(None)
    }
}
