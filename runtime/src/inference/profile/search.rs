//! The state of the search for one limit: what is known, and what to try next.

use super::bracket::{Splitter, is_between, roundest};
use super::path::Station;
use crate::inference::End;
use crate::{Error, Result};

/// Beyond this, squares overflow, and an end counts as infinite.
const HORIZON: f64 = 1e150;

/// One end of an interval.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limit {
    pub value: f64,
    pub end: End,
}

impl Limit {
    pub fn open(value: f64) -> Self {
        Self { value, end: End::Open }
    }

    pub fn closed(value: f64) -> Self {
        Self { value, end: End::Closed }
    }
}

/// When a search may end. Both are relative to the distance from the estimate or the pivot.
pub(super) struct Tolerance {
    /// The length of a step that need not be checked.
    pub last_step: f64,
    /// The width of a bracket that is as good as closed.
    pub bracket: f64,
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
pub(super) struct Search {
    direction: f64,
    /// The root of the cut-off.
    goal: f64,
    bound: f64,
    tolerance: Tolerance,
    splitter: Splitter,
    first_step: f64,
    /// The furthest point known to be in the connected piece.
    inside: Station,
    /// The nearest point known to be above the cut-off, if it is nearer the goal than `inside`.
    above: Option<Station>,
    barrier: Option<(f64, Barrier)>,
    /// The nearest value known to lie past a crest whose height is still in doubt.
    past_crest: Option<f64>,
    /// From how far away the barrier was last tried.
    tried_from: f64,
    /// The factor by which the distance from the origin may grow in the next step.
    growth: f64,
    /// The lengths of the last two steps within a bracket.
    steps: [f64; 2],
    /// The rise for a unit of log distance at the previous `inside`.
    elasticity: f64,
    /// The furthest distance at which the profile was still rising.
    risen_at: f64,
    /// How far the root was from the goal before the last step outward.
    shortfall: f64,
}

impl Search {
    pub fn new(
        start: Station,
        goal: f64,
        direction: f64,
        [pivot, bound]: [f64; 2],
        tolerance: Tolerance,
    ) -> Self {
        Self {
            direction,
            goal,
            bound,
            tolerance,
            splitter: Splitter::new(start.value, pivot),
            first_step: start.first_step(goal),
            inside: start,
            above: None,
            barrier: None,
            past_crest: None,
            tried_from: 0.0,
            growth: 2.0,
            steps: [f64::INFINITY; 2],
            elasticity: f64::INFINITY,
            risen_at: 0.0,
            shortfall: f64::INFINITY,
        }
    }

    /// Wald's limit, taken on the log scale if it would come near the pivot.
    pub fn first_trial(&self) -> f64 {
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
        let to_pivot = if self.is_past_pivot(value) {
            f64::INFINITY
        } else {
            (self.splitter.pivot - value).abs()
        };
        self.distance(value).min(to_pivot)
    }

    /// The furthest point known to be in the connected piece.
    pub fn furthest(&self) -> &Station {
        &self.inside
    }

    /// The best start for the minimum at `value`.
    pub fn nearest(&self, value: f64) -> &Station {
        let gap = |station: &Station| (station.value - value).abs();
        // At the end of a report's range, the parameters have run far away.
        let is_nearer =
            |above: &&Station| gap(above) < gap(&self.inside) && above.value != self.splitter.pivot;
        self.above.as_ref().filter(is_nearer).unwrap_or(&self.inside)
    }

    /// A value to try before `station`, if the profile may cross the cut-off and come back on the
    /// way there: it falls at the far end, or is steeper at both ends than in between.
    pub fn doubt(&mut self, station: &Station) -> Option<f64> {
        let length = (station.value - self.inside.value).abs();
        let (rate, mean_rate) = (self.inside.rate(), (station.root - self.inside.root) / length);
        let turns = station.slope < 0.0 || rate.min(station.rate()) > 1.3 * mean_rate;
        let may_hide_crest = station.root.is_finite()
            && turns
            && self.inside.root + 2.0 * rate * length > self.goal
            && length > 0.02 * self.distance(station.value)
            && length > 0.02 * self.first_step;
        let middle = self.inside.value.midpoint(station.value);
        let is_past_crest = self.is_past_crest(station, length);
        let is_doubtful = (may_hide_crest || is_past_crest)
            && is_between(middle, self.inside.value, station.value);
        if is_doubtful && is_past_crest {
            self.past_crest = Some(station.value);
        }
        is_doubtful.then_some(middle)
    }

    /// Whether the profile rises at `inside` and falls at `station`. False if the crest between is
    /// under the goal, which tangents show only where the root is concave: a ratio's has flat
    /// flanks.
    fn is_past_crest(&self, station: &Station, length: f64) -> bool {
        let Station { value, root, slope, .. } = self.inside;
        // Far out, rounding gives a level profile a slope.
        let least_fall = if self.distance(value) < self.first_step { 1e-8 } else { 1e-4 };
        let is_concave = |own: &Station| own.root > 1e-4 && own.curvature < own.rate().powi(2);
        let highest =
            (root + self.inside.rate() * length).min(station.root - station.rate() * length);
        (slope > 0.0 || value == self.splitter.origin)
            && root.max(station.root) < self.goal
            && station.root > 1e-4
            && !(is_concave(&self.inside) && is_concave(station) && highest < self.goal)
            && station.rate() * length < -least_fall
    }

    /// The root, if one more step from `station` is so short that its own error is negligible.
    pub fn root_beside(&self, station: &Station) -> Option<f64> {
        let (step, miss) = (station.step_to(self.goal)?, (station.root / self.goal - 1.0).abs());
        let is_short = step.abs() <= self.tolerance.last_step * self.scale(station.value);
        let root = self.within_bound(station.value + self.direction * step);
        let is_near = is_short && miss <= 3.0 * self.tolerance.last_step || miss <= 1e-12;
        is_near.then_some(self.snapped(root))
    }

    /// Notes that the minimum at `value` could not be found.
    pub fn record_failure(&mut self, value: f64, error: Error) {
        self.block(value, Barrier::Failure(error));
    }

    fn block(&mut self, value: f64, barrier: Barrier) {
        self.tried_from = (value - self.inside.value).abs();
        (self.barrier, self.above) = (Some((value, barrier)), None);
    }

    /// Narrows the bracket. Gives the end, if it proves to be open.
    pub fn record(&mut self, station: Station) -> Option<f64> {
        if station.root == f64::INFINITY {
            self.block(station.value, Barrier::Unreachable);
        } else if station.root > self.goal {
            self.block(station.value, Barrier::Cutoff);
            self.above = Some(station);
        } else {
            self.barrier.take_if(|(at, _)| *at == station.value);
            let rise = (station.root.powi(2) - self.inside.root.powi(2)) / 2.0;
            self.inside = station;
            return self.open_end(rise);
        }
        None
    }

    /// The open end, if `inside` has reached it or the profile has levelled off on the way.
    fn open_end(&mut self, rise: f64) -> Option<f64> {
        let (value, pivot) = (self.inside.value, self.splitter.pivot);
        if value == self.bound || value.abs() > HORIZON {
            return Some(self.bound);
        }
        let (end, length, is_far) = match self.barrier {
            None | Some((_, Barrier::Failure(_)))
                if self.bound.is_infinite()
                    && (pivot.is_infinite() || self.is_past_pivot(value)) =>
            {
                let distance = self.distance(value);
                (self.bound, distance, distance > 30.0 * self.first_step.max(self.risen_at))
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
        if elasticity >= 1e-3 * gap {
            self.risen_at = self.distance(value);
        }
        // A level stretch at the optimum itself, as around a median, says nothing of the end.
        let has_risen = self.inside.root > 1e-3;
        // Far out, rounding spoils the slope before it spoils the last step's rise.
        let fades = elasticity.min(rise.abs()) <= previous.max(1e-9);
        let plunges = previous < 0.03 * gap && elasticity < 0.03 * previous;
        let is_level = has_risen && (previous < 1e-3 * gap && fades || plunges);
        (is_far && is_level || length < self.distance(value) / HORIZON).then_some(end)
    }

    fn is_past_pivot(&self, value: f64) -> bool {
        (value - self.splitter.pivot) * self.direction >= 0.0
    }

    /// Whether only rounding parts `value` from the pivot, as it parts a probability from 1.
    fn is_at_pivot(&self, value: f64) -> bool {
        (value - self.splitter.pivot).abs() <= 64.0 * f64::EPSILON * value.abs()
    }

    fn snapped(&self, value: f64) -> f64 {
        if self.is_at_pivot(value) { self.splitter.pivot } else { value }
    }

    /// The value to try after `last`, or `None` if the bracket has closed.
    pub fn propose(&mut self, last: f64) -> Option<f64> {
        let inside = self.inside.value;
        let wall = self.barrier.as_ref().map_or(self.bound, |(at, _)| *at);
        if let Some(value) = self.past_crest.take().filter(|&at| is_between(at, inside, wall)) {
            return Some(value);
        }
        let miss = |station: &Station| (station.root - self.goal).abs();
        let best = self.above.as_ref().filter(|above| miss(above) < miss(&self.inside));
        let best = best.unwrap_or(&self.inside);
        let newton = best.step_to(self.goal).map(|step| best.value + self.direction * step);
        let Some((outside, ref barrier)) = self.barrier else { return Some(self.extend(newton)) };

        let width = (outside - inside).abs();
        // A value that the solver could not reach from afar may be in reach from here.
        let is_doubtful = !matches!(barrier, Barrier::Cutoff) && outside != self.bound;
        if is_doubtful && width < self.tried_from / 20.0 {
            return Some(outside);
        }
        let finest = self.tolerance.bracket;
        let is_closed = match barrier {
            Barrier::Cutoff => width <= finest * self.scale(inside),
            // Rounding may let the search a hair past an estimate on an edge.
            _ if self.distance(inside) <= finest * self.first_step => {
                width <= finest * self.first_step
            }
            _ if self.is_at_pivot(inside) => width <= finest * self.distance(inside),
            Barrier::Unreachable => width <= finest * self.scale(inside),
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
        let shortfall = self.goal - self.inside.root;
        let converges = shortfall < 0.99 * std::mem::replace(&mut self.shortfall, shortfall);
        // While the root is small, a longer step still leaves it far short of the goal.
        let growth = self.growth.max((0.5 * self.goal / self.inside.root).min(100.0));
        let furthest = self.splitter.origin + self.direction * growth * distance;
        let next =
            newton.filter(|&value| converges && is_between(value, self.inside.value, furthest));
        if next.is_none() {
            let factor = if distance < 8.0 * self.first_step { 1.0 } else { self.growth };
            self.growth = (self.growth * factor).min(1e4);
        }
        self.within_bound(next.unwrap_or(furthest))
    }

    /// The limit, once the bracket has closed without a root.
    pub fn conclude(self) -> Result<Limit> {
        let (inside, origin) = (self.inside.value, self.splitter.origin);
        let slack = 1e-7 * self.distance(inside).max(self.first_step);
        let is_at_pivot = self.is_at_pivot(inside);
        match self.barrier {
            Some((_, Barrier::Unreachable | Barrier::Failure(_))) if is_at_pivot => {
                Ok(Limit::open(self.splitter.pivot))
            }
            Some((at, Barrier::Unreachable | Barrier::Failure(_))) if at == self.bound => {
                Ok(Limit::open(at))
            }
            Some((_, Barrier::Failure(error))) => Err(error),
            Some((_, Barrier::Unreachable)) if (inside - origin).abs() <= slack => {
                Ok(Limit::open(origin))
            }
            Some((_, Barrier::Unreachable)) => Ok(Limit::open(roundest(inside, slack))),
            Some((_, Barrier::Cutoff)) | None => Ok(Limit::closed(self.snapped(inside))),
        }
    }
}
