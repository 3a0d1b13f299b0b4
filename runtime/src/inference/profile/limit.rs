//! One end of a profile interval, as the first root outward of the signed-root deviance.

use super::bracket::{Splitter, is_between, roundest};
use super::path::{Path, Station};
use crate::inference::End;
use crate::optimize::{Accuracy, Solution, Target};
use crate::{Error, ErrorKind, Result};

/// Several times what closing any bracket takes.
const MOST_TRIALS: usize = 300;

/// Beyond this, squares overflow, and an end counts as infinite.
const HORIZON: f64 = 1e150;

/// One end of an interval.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limit {
    pub value: f64,
    pub end: End,
}

impl Limit {
    fn open(value: f64) -> Self {
        Self { value, end: End::Open }
    }

    fn closed(value: f64) -> Self {
        Self { value, end: End::Closed }
    }
}

/// Why the search does not go past a value.
enum Barrier {
    /// The deviance there is above the cut-off.
    Cutoff,
    /// The value is impossible, or out of a report's range.
    Unreachable,
    /// The minimum there could not be found.
    Failure(Error),
}

/// The state of the search in one direction.
struct Search {
    direction: f64,
    /// The root of the cut-off.
    goal: f64,
    bound: f64,
    splitter: Splitter,
    first_step: f64,
    /// The furthest point known to be in the connected piece.
    inside: Station,
    /// The nearest point known to be above the cut-off, if it is nearer the goal than `inside`.
    above: Option<Station>,
    barrier: Option<(f64, Barrier)>,
    /// The factor by which the distance from the origin may grow in the next step.
    growth: f64,
    /// The lengths of the last two steps within a bracket.
    steps: [f64; 2],
    /// The rise for a unit of log distance at the previous `inside`.
    elasticity: f64,
}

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
        let mut search = Search::new(start, self.target, goal, direction, bound);
        let tolerance = if self.accuracy == Accuracy::Tight { 1e-4 } else { 2e-2 };
        let mut next = search.first_trial();
        for _ in 0..MOST_TRIALS {
            match self.move_to(next, &search.nearest(next).solution) {
                Ok(solution) => {
                    let station = Station { value: next, ..self.station(solution, direction) };
                    if search.may_hide_crest(&station) {
                        next = search.inside.value.midpoint(next);
                        continue;
                    }
                    if let Some(limit) = search.root_beside(&station, tolerance) {
                        return Ok(limit);
                    }
                    if let Some(limit) = search.record(station) {
                        return Ok(limit);
                    }
                }
                Err(error) if error.kind() == ErrorKind::BetterOptimum => return Err(error),
                Err(error) => search.barrier = Some((next, Barrier::Failure(error))),
            }
            match search.propose(next, tolerance) {
                Some(value) => next = value,
                None => return search.conclude(),
            }
        }
        let message = format!("the profile has no steady limit near {next:e}; look at `profile`");
        Err(Error::new(ErrorKind::NotConverged, message))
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

impl Search {
    fn new(start: Station, target: Target, goal: f64, direction: f64, bound: f64) -> Self {
        let zero_is_ahead =
            matches!(target, Target::Report { .. }) && start.value * direction < 0.0;
        Self {
            direction,
            goal,
            bound,
            splitter: Splitter::new(start.value, if zero_is_ahead { 0.0 } else { bound }),
            first_step: start.first_step(goal),
            inside: start,
            above: None,
            barrier: None,
            growth: 2.0,
            steps: [f64::INFINITY; 2],
            elasticity: f64::INFINITY,
        }
    }

    /// Wald's limit, taken on the log scale if it would come near the pivot.
    fn first_trial(&self) -> f64 {
        let Splitter { origin, pivot, .. } = self.splitter;
        let share = self.first_step / (pivot - origin).abs();
        match share {
            0.5..3.0 => pivot + (origin - pivot) * (-share).exp(),
            _ => self.within_bound(origin + self.direction * self.first_step),
        }
    }

    fn within_bound(&self, value: f64) -> f64 {
        if self.direction > 0.0 { value.min(self.bound) } else { value.max(self.bound) }
    }

    fn distance(&self, value: f64) -> f64 {
        (value - self.splitter.origin).abs()
    }

    /// The length on which the profile bends near `value`.
    fn scale(&self, value: f64) -> f64 {
        let is_past_pivot = (self.splitter.pivot - value) * self.direction <= 0.0;
        let to_pivot =
            if is_past_pivot { f64::INFINITY } else { (self.splitter.pivot - value).abs() };
        self.distance(value).min(to_pivot)
    }

    fn nearest(&self, value: f64) -> &Station {
        let gap = |station: &Station| (station.value - value).abs();
        self.above.as_ref().filter(|above| gap(above) < gap(&self.inside)).unwrap_or(&self.inside)
    }

    /// Whether the profile may cross the cut-off and come back before `station`: it falls there,
    /// or is steeper at both ends than in between.
    fn may_hide_crest(&self, station: &Station) -> bool {
        let length = (station.value - self.inside.value).abs();
        let (rate, mean_rate) = (self.inside.rate(), (station.root - self.inside.root) / length);
        let turns = station.slope < 0.0 || rate.min(station.rate()) > 1.3 * mean_rate;
        station.root.is_finite()
            && turns
            && self.inside.root + 2.0 * rate * length > self.goal
            && length > 0.02 * self.distance(station.value)
            && length > 0.02 * self.first_step
    }

    /// The root, if one more step from `station` is so short that its own error is negligible.
    fn root_beside(&self, station: &Station, tolerance: f64) -> Option<Limit> {
        let step = station.step_to(self.goal)?;
        let is_near = step.abs() <= tolerance * self.scale(station.value)
            && (station.root - self.goal).abs() <= 10.0 * tolerance * self.goal;
        is_near.then(|| Limit::closed(self.within_bound(station.value + self.direction * step)))
    }

    /// Narrows the bracket. Gives the limit if that shows the end to be open.
    fn record(&mut self, station: Station) -> Option<Limit> {
        if station.root == f64::INFINITY {
            self.barrier = Some((station.value, Barrier::Unreachable));
            self.above = None;
        } else if station.root > self.goal {
            self.barrier = Some((station.value, Barrier::Cutoff));
            self.above = Some(station);
        } else {
            self.inside = station;
            return self.open_end().map(Limit::open);
        }
        None
    }

    /// The open end, if `inside` has reached it or the profile has levelled off on the way.
    fn open_end(&mut self) -> Option<f64> {
        let (value, pivot) = (self.inside.value, self.splitter.pivot);
        if value == self.bound || value.abs() > HORIZON {
            return Some(self.bound);
        }
        let (end, length, is_far) = match self.barrier {
            None | Some((_, Barrier::Failure(_)))
                if self.bound.is_infinite() && self.is_past(pivot) =>
            {
                let distance = self.distance(value);
                (self.bound, distance, distance > 100.0 * self.first_step)
            }
            Some((at, Barrier::Unreachable | Barrier::Failure(_))) if at == pivot => {
                let left = (pivot - value).abs();
                (pivot, left, left < 1e-2 * self.distance(pivot))
            }
            _ => return None,
        };
        // A rise that dies away as a power of the distance has about its elasticity still to go.
        let elasticity = (self.inside.slope * length).abs();
        let previous = std::mem::replace(&mut self.elasticity, elasticity);
        let gap = (self.goal.powi(2) - self.inside.root.powi(2)) / 2.0;
        let is_level = previous < 1e-3 * gap && elasticity <= previous.max(1e-9);
        (is_far && is_level || length < self.distance(value) / HORIZON).then_some(end)
    }

    /// Whether `inside` has left `pivot` behind, as it has any that is infinite.
    fn is_past(&self, pivot: f64) -> bool {
        pivot.is_infinite() || (self.inside.value - pivot) * self.direction >= 0.0
    }

    /// The value to try after `last`, or `None` if the bracket has closed.
    fn propose(&mut self, last: f64, tolerance: f64) -> Option<f64> {
        let inside = self.inside.value;
        let miss = |station: &Station| (station.root - self.goal).abs();
        let best = self.above.as_ref().filter(|above| miss(above) < miss(&self.inside));
        let best = best.unwrap_or(&self.inside);
        let newton = best.step_to(self.goal).map(|step| best.value + self.direction * step);
        let Some((outside, ref barrier)) = self.barrier else { return Some(self.extend(newton)) };

        let width = (outside - inside).abs();
        let is_closed = match barrier {
            Barrier::Cutoff => width <= tolerance.powi(2) * self.scale(inside),
            _ if inside == self.splitter.origin => width <= tolerance.powi(2) * self.first_step,
            Barrier::Unreachable => width <= tolerance.powi(2) * self.scale(inside),
            Barrier::Failure(_) => width <= 1e-2 * self.scale(inside),
        };
        // As in Brent's method, a step must be under half of the one before the last.
        let converges = |&value: &f64| {
            is_between(value, inside, outside) && (value - last).abs() < self.steps[0] / 2.0
        };
        let next = newton.filter(converges).unwrap_or_else(|| self.splitter.split(inside, outside));
        self.steps = [self.steps[1], (next - last).abs()];
        (!is_closed && is_between(next, inside, outside)).then_some(next)
    }

    /// A step outward while there is no bracket: short at first, so as to stay in one piece.
    fn extend(&mut self, newton: Option<f64>) -> f64 {
        let distance = self.distance(self.inside.value);
        let furthest = self.splitter.origin + self.direction * self.growth * distance;
        let next = newton.filter(|&value| is_between(value, self.inside.value, furthest));
        if next.is_none() {
            let factor = if distance < 8.0 * self.first_step { 1.0 } else { self.growth };
            self.growth = (self.growth * factor).min(1e4);
        }
        self.within_bound(next.unwrap_or(furthest))
    }

    /// The limit, once the bracket has closed without a root.
    fn conclude(self) -> Result<Limit> {
        let (inside, origin) = (self.inside.value, self.splitter.origin);
        let slack = 1e-7 * self.distance(inside).max(self.first_step);
        match self.barrier {
            Some((at, Barrier::Unreachable | Barrier::Failure(_))) if at == self.bound => {
                Ok(Limit::open(at))
            }
            Some((_, Barrier::Failure(error))) => Err(error),
            Some((_, Barrier::Unreachable)) if (inside - origin).abs() <= slack => {
                Ok(Limit::open(origin))
            }
            Some((_, Barrier::Unreachable)) => Ok(Limit::open(roundest(inside, slack))),
            Some((_, Barrier::Cutoff)) | None => Ok(Limit::closed(inside)),
        }
    }
}
