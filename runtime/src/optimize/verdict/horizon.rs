//! Follows the profile of a coordinate over orders of magnitude, to find a runaway that the descent
//! left no trace of: one that it began on, or went so far along that rounding levelled it.

use super::messages::runaway;
use super::probe::{refit_around, step_inside, tolerance};
use crate::model::Coordinate;
use crate::optimize::local::{Chart, Descent, Ending, Stop};
use crate::{Error, Model};

/// The distances, as logs, over which a profile must not get worse. The last is for one that gains.
const OUTWARD: [f64; 4] = [0.25, 1.0, 2.0, 5.0];
/// Those at which the other side is searched for a worse value.
const INWARD: [f64; 5] = [1.0, 2.0, 4.0, 8.0, 16.0];
/// How closely the start of that rise is found.
const ONSET: f64 = 0.1;

/// The error for the first of the `suspects` whose profile gets no worse one way, and worse the other.
pub(super) fn find(descent: &mut Descent, ending: &Ending, suspects: &[usize]) -> Option<Error> {
    let is_movable = |i: &&usize| ending.point[**i].is_normal();
    for &i in suspects.iter().filter(is_movable) {
        let ends = [1.0, -1.0].map(|way| Walk::new(ending, i, way).outward(descent));
        // A profile that is level both ways may still turn, further out.
        for (way, end) in [1.0, -1.0].into_iter().zip(ends) {
            let Some(end) = end else { continue };
            let has_gained = end.value < ending.value - tolerance(ending);
            if has_gained || Walk::new(ending, i, -way).rises_smoothly(descent) {
                return Some(blame(&descent.problem.model, ending, end.point, i));
            }
        }
    }
    None
}

/// The error for a bound from which the objective rises more slowly than any power, as it does
/// from a logistic curve's width of 0. Such a bound is a limit that the model only approaches.
pub(super) fn on_bound(descent: &mut Descent, ending: &Ending) -> Option<Error> {
    ending.resting.iter().take(3).find_map(|&i| {
        let mut towards = step_inside(descent, ending, i)?;
        let (own, distance) = (ending.point[i], towards[i] - ending.point[i]);
        towards[i] = own + 0.03 * distance;
        let is_flat = (descent.value_at(&towards) - ending.value).abs() < 0.1 * tolerance(ending);
        towards[i] = own - distance;
        is_flat.then(|| runaway(&descent.problem.model, &[i], &ending.point, &towards))
    })
}

/// Names coordinate `i`, and those that kept pace with it on the way to `towards`.
fn blame(model: &Model, ending: &Ending, mut towards: Vec<f64>, i: usize) -> Error {
    let travel = |j: usize| scale(model, &ending.point, j).step_to(towards[j]);
    let keeps_pace = |&j: &usize| {
        let is_bounded = Chart::natural(ending.point[j], &model.coordinates()[j]).is_curved();
        j == i || 0.2 * travel(i).abs() < if is_bounded { travel(j).abs() } else { travel(j) }
    };
    let coordinates: Vec<usize> = (0..towards.len()).filter(keeps_pace).collect();
    if !Chart::natural(ending.point[i], &model.coordinates()[i]).is_curved() && travel(i) < 0.0 {
        towards[i] = 0.0;
    }
    runaway(model, &coordinates, &ending.point, &towards)
}

/// The log of the distance to a bound or, for a coordinate that has none, to 0.
#[derive(Clone, Copy)]
struct Scale(Chart);

fn scale(model: &Model, point: &[f64], i: usize) -> Scale {
    Scale(Chart::natural(point[i], &model.coordinates()[i]))
}

impl Scale {
    fn moved(self, step: f64) -> f64 {
        if self.0.is_curved() { self.0.moved(step) } else { self.0.value * step.exp() }
    }

    fn step_to(self, value: f64) -> f64 {
        if self.0.is_curved() { self.0.step_to(value) } else { (value / self.0.value).ln() }
    }
}

/// A profile on one side of an ending.
struct Walk<'e> {
    ending: &'e Ending,
    coordinate: usize,
    /// ±1, on the coordinate's scale.
    way: f64,
    /// The last refit that was no worse than the ending.
    last: Vec<f64>,
}

impl<'e> Walk<'e> {
    fn new(ending: &'e Ending, coordinate: usize, way: f64) -> Self {
        Self { ending, coordinate, way, last: ending.point.clone() }
    }

    /// The furthest refit, if none on the way is worse than one before it.
    fn outward(mut self, descent: &mut Descent) -> Option<Ending> {
        let mut best = self.ending.clone();
        for distance in OUTWARD {
            if distance > 2.0 && best.value >= self.ending.value - tolerance(self.ending) {
                break;
            }
            let pinned = self.pin(descent, distance);
            if pinned.value > best.value + tolerance(self.ending) {
                return None;
            }
            best = pinned;
        }
        Some(best)
    }

    /// Whether the profile leaves the level as an asymptote does, by a steady factor a step. From
    /// the end of a ridge that factor soon falls, and from an optimum at 0 or a bound it is a square's.
    fn rises_smoothly(mut self, descent: &mut Descent) -> bool {
        let Some(mut far) =
            INWARD.into_iter().find(|&distance| self.rise(descent, distance) != 0.0)
        else {
            return false;
        };
        let mut near = if far > INWARD[0] { 0.5 * far } else { 0.0 };
        while far - near > ONSET {
            let middle = near.midpoint(far);
            *if self.rise(descent, middle) == 0.0 { &mut near } else { &mut far } = middle;
        }
        let rises = [0.0, 1.0, 2.0].map(|steps| self.rise(descent, far + steps * ONSET));
        let growths = [rises[1] / rises[0], rises[2] / rises[1]].map(f64::ln);
        let (model, i) = (&descent.problem.model, self.coordinate);
        let (own, bounds) = (scale(model, &self.ending.point, i), &model.coordinates()[i]);
        let is_from_infinity = match own.moved(-self.way) > own.0.value {
            _ if !own.0.is_curved() => self.way < 0.0,
            true => bounds.upper.is_infinite(),
            false => bounds.lower.is_infinite(),
        };
        let least_growth = if is_from_infinity { 0.2 * ONSET } else { 3.0 * ONSET };
        rises[0] > 0.0
            && rises[1] < 1e4 * tolerance(self.ending)
            && growths[0] > least_growth
            && growths[1] > 0.7 * growths[0]
    }

    /// How far the profile is above the ending: 0 if too little to tell, and NaN if a refit fails.
    fn rise(&mut self, descent: &mut Descent, distance: f64) -> f64 {
        let pinned = self.pin(descent, distance);
        match pinned.value - self.ending.value {
            rise if rise.abs() <= tolerance(self.ending).max(tolerance(&pinned)) => 0.0,
            rise if matches!(pinned.stop, Stop::Regular | Stop::Flat) => rise,
            _ => f64::NAN,
        }
    }

    fn pin(&mut self, descent: &mut Descent, distance: f64) -> Ending {
        let (model, i, from) = (descent.problem.model.clone(), self.coordinate, &self.ending.point);
        let (own, last) = (scale(&model, from, i), &self.last);
        let value = own.moved(self.way * distance);
        // The others stay, or grow in proportion, or go on as they came in their logs or in a line.
        let in_logs = self.way * distance / own.step_to(last[i]);
        let in_line = (value - from[i]) / (last[i] - from[i]);
        let ways: [&dyn Fn(usize) -> f64; 4] = [
            &|j| last[j],
            &|j| last[j] * value / last[i],
            &|j| scale(&model, from, j).moved(in_logs * scale(&model, from, j).step_to(last[j])),
            &|j| from[j] + in_line * (last[j] - from[j]),
        ];
        let starts = ways.map(|way| {
            let follow = |(j, bounds): (usize, &Coordinate)| match way(j) {
                _ if j == i => value,
                moved if descent.problem.held[j] || !moved.is_finite() => last[j],
                moved => moved.clamp(bounds.lower, bounds.upper),
            };
            let point: Vec<f64> = model.coordinates().iter().enumerate().map(follow).collect();
            (descent.value_at(&point), point)
        });
        let best = starts.iter().min_by(|a, b| a.0.total_cmp(&b.0)).expect("there are four");
        let mut pinned = refit_around(descent, &best.1, i);
        // Where derivatives overflow, the start still bounds the profile.
        if pinned.value > best.0 {
            (pinned.value, pinned.point) = best.clone();
        }
        if pinned.value <= self.ending.value + tolerance(self.ending) {
            self.last.clone_from(&pinned.point);
        }
        pinned
    }
}
