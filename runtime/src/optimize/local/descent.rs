//! One whole descent: the stages that take a starting point to its ending.

use wilks_plan::Order;

use super::convergence::{Finish, Goal, Stop};
use super::face::{Axis, Face};
use super::newton::Newton;
use super::problem::Problem;
use super::trust::Curvature;
use super::whitening::whitened;
use crate::optimize::Covariance;
use crate::optimize::algebra::Factor;
use crate::{Model, Options};

/// A variance inflation above which the plain Hessian gives standard errors to under 7 digits.
const ILL_CONDITIONED: f64 = 1e8;

/// Where and why a descent ended.
#[derive(Clone, Debug)]
pub(crate) struct Ending {
    pub stop: Stop,
    pub point: Vec<f64>,
    pub value: f64,
    /// The error in `value`.
    pub noise: f64,
    /// For a verified goal, if the Hessian was positive definite.
    pub covariance: Option<Covariance>,
    /// At a regular ending, if asked for: the quadratic model, by which to know its basin.
    pub face: Option<Face>,
    /// The relative change in the Hessian for each standard error moved, on the last step.
    pub skew: f64,
    /// Unless the ending is regular: the point before the last real gain.
    pub mark: Vec<f64>,
    /// If the objective is unbounded: the coordinates that went furthest, and whether each rose.
    pub escaped: Vec<(usize, bool)>,
    /// The coordinates with a lower bound that grew a billionfold on the way.
    pub soared: Vec<usize>,
    /// The coordinates on a wall that nothing presses them against.
    pub resting: Vec<usize>,
    /// The coordinates that smoothed kinks or walls pin.
    pub kinked: Vec<usize>,
    /// The widths of the kinks and the weights of the walls, if the descent ended before they were taken away.
    pub smoothing: Vec<f64>,
    /// On walls: the minimum under the first barrier, by which to know the path here. Else NaN.
    pub path: f64,
}

/// A problem with the working memory to descend on it.
pub(crate) struct Descent<'a> {
    pub problem: Problem<'a>,
    pub newton: Newton,
}

impl<'a> Descent<'a> {
    pub fn new(model: &Model<'a>, options: &Options) -> Self {
        Self { problem: Problem::new(model, options), newton: Newton::default() }
    }

    /// Descends from a point that may be far from any optimum.
    pub fn run(&mut self, start: &[f64], goal: Goal) -> Ending {
        self.begin(start);
        if !self.problem.corners.general.is_empty() {
            return self.run_smoothed(goal);
        }
        self.approach(goal)
    }

    /// Descends from where the descent stands, which may be far off. The kinks stay as they are.
    pub fn approach(&mut self, goal: Goal) -> Ending {
        match self.newton.score(&mut self.problem, goal) {
            Some(stop @ (Stop::Unbounded | Stop::Repeated | Stop::Outdone)) => self.ending(stop),
            _ => self.finish(goal),
        }
    }

    /// Descends from a point that should be near an optimum.
    pub fn run_warm(&mut self, start: &[f64], goal: Goal) -> Ending {
        self.begin(start);
        if self.problem.corners.general.is_empty() {
            self.finish(goal)
        } else {
            self.run_smoothed(goal)
        }
    }

    /// Stands at the point nearest to `start` within the bounds.
    pub fn begin(&mut self, start: &[f64]) {
        self.newton.begin(start);
        let coordinates = self.problem.model.coordinates().iter().zip(&self.problem.held);
        for (value, (coordinate, _)) in
            self.newton.here.point.iter_mut().zip(coordinates).filter(|(_, (_, held))| !**held)
        {
            *value = value.max(coordinate.lower).min(coordinate.upper);
        }
        self.problem.sort_kinks(start);
    }

    /// The objective at a point.
    pub fn value_at(&mut self, point: &[f64]) -> f64 {
        point.clone_into(&mut self.newton.trial.point);
        self.problem.evaluate(&mut self.newton.trial, Order::Value, None);
        self.newton.trial.value()
    }

    /// Builds the quadratic model at a point, without moving. False if it is not finite.
    pub fn survey(&mut self, point: &[f64]) -> bool {
        self.newton.begin(point);
        self.newton.region.reset(point.len());
        self.problem.evaluate(&mut self.newton.here, Order::Hessian, None);
        self.newton.here.value().is_finite() && self.newton.survey(&mut self.problem)
    }

    /// Descends from where the descent stands, along any walls that it meets. The kinks stay as
    /// they are.
    pub fn finish(&mut self, goal: Goal) -> Ending {
        let has_walls = self.problem.model.walls().next().is_some();
        if !has_walls || self.problem.evaluator.softness().iter().any(|&weight| weight > 0.0) {
            return self.finish_inside(goal);
        }
        self.newton.has_no_room = false;
        let mut ending = self.finish_heeding_walls(goal);
        // Once some start has been possible, the others are not worth the work.
        if ending.stop == Stop::Impossible
            && goal.rivals.iter().all(|rival| rival.stop == Stop::Impossible)
            && self.problem.evaluator.is_beyond_a_wall(&ending.point)
            && self.step_inside(goal)
        {
            ending = self.finish_heeding_walls(goal);
        }
        if !std::mem::take(&mut self.newton.is_blocked) {
            return ending;
        }
        self.follow_barrier(goal, ending.value).unwrap_or_else(|| {
            self.newton.here.point = ending.point;
            self.finish_inside(goal)
        })
    }

    fn finish_heeding_walls(&mut self, goal: Goal) -> Ending {
        self.newton.heeds_walls = true;
        let ending = self.finish_inside(goal);
        self.newton.heeds_walls = false;
        ending
    }

    /// Exact Newton steps from where the descent stands, in a whitened basis if need be.
    pub(super) fn finish_inside(&mut self, goal: Goal) -> Ending {
        let mut value = f64::INFINITY;
        let mut round = 0;
        loop {
            round += 1;
            let mut ending = self.finish_plain(goal);
            if self.newton.is_blocked {
                return ending;
            }
            let is_doubtful = match ending.stop {
                Stop::Regular => self.inflation(&ending) > ILL_CONDITIONED,
                Stop::Flat | Stop::Stalled | Stop::Exhausted => self.is_nearly_singular(),
                _ => false,
            };
            let (plain_value, Self { problem, newton }) = (ending.value, &mut *self);
            if is_doubtful && let Some(stop) = newton.run_whitened(problem, goal) {
                let has_gained = newton.here.value() < ending.value - 1e-6 - newton.noise;
                let has_walls =
                    newton.face.axes.len() < problem.held.iter().filter(|held| !**held).count();
                // Without a gain or an optimum, the basis has shown only that the Hessian is in doubt.
                let stop = match ending.stop {
                    _ if has_gained || matches!(stop, Stop::Regular | Stop::Unbounded) => stop,
                    Stop::Regular => Stop::Flat,
                    plain => plain,
                };
                ending = self.ending(stop);
                // The gain may have freed a coordinate from its wall, or changed the noise.
                let is_noisier = stop != Stop::Regular && ending.value < plain_value - 1.0;
                if has_gained && (is_noisier || (stop == Stop::Regular && has_walls)) && round < 4 {
                    continue;
                }
            }
            // A trust region that has lost its shape gets a new one, for as long as that helps.
            let is_stuck = matches!(ending.stop, Stop::Stalled | Stop::Exhausted);
            if !is_stuck
                || self.has_levelled()
                || round >= 3
                || ending.value > value - 1e-3
                || self.problem.budget.is_spent()
            {
                return ending;
            }
            value = ending.value;
        }
    }

    /// Exact Newton steps along the axes, onto bounds and off them again.
    pub(super) fn finish_plain(&mut self, goal: Goal) -> Ending {
        let Self { problem, newton } = self;
        newton.basis = None;
        let mut stop = newton.run(problem, goal);
        for _ in 0..8 {
            let has_ended = matches!(stop, Stop::Regular | Stop::Flat);
            if newton.is_blocked {
                break;
            } else if matches!(stop, Stop::Flat | Stop::Stalled) && newton.land_stragglers(problem)
            {
                stop = newton.resume(problem, goal);
            } else if has_ended && newton.release(problem) {
                stop = newton.run(problem, goal);
            } else {
                break;
            }
        }
        let mut ending = self.ending(stop);
        if matches!(goal.finish, Finish::Verified { .. })
            && matches!(stop, Stop::Regular | Stop::Flat)
        {
            ending.covariance = self.covariance();
        }
        ending
    }

    /// The inverse of the last Hessian, if that is positive definite.
    pub(super) fn covariance(&self) -> Option<Covariance> {
        let Newton { here, face, region, basis, .. } = &self.newton;
        let factor = &region.trust.factor;
        (region.trust.curvature == Curvature::Positive).then(|| match basis {
            Some(basis) => {
                let interior: Vec<usize> = face.axes.iter().map(|axis| axis.coordinate).collect();
                Covariance::from_basis(whitened(basis, factor), &interior)
            }
            None => {
                let axes = face.axes.iter().map(|axis| (axis.coordinate, axis.chart.unit));
                Covariance::new(here.point.len(), axes, factor)
            }
        })
    }

    /// Keeps with the last ending its quadratic model, if that is a regular one along the axes.
    pub fn keep_face(&self, ending: &mut Ending) {
        let is_plain =
            ending.stop == Stop::Regular && ending.kinked.is_empty() && self.newton.basis.is_none();
        ending.face = is_plain.then(|| self.newton.face.clone());
    }

    /// Whether the last descent had long ceased to make real gains.
    pub fn has_levelled(&self) -> bool {
        self.newton.steps_since_gain > 15
    }

    /// Whether the last descent ended by way of a barrier.
    pub fn is_on_walls(&self) -> bool {
        self.newton.barrier > 0.0
    }

    /// The gain that Newton's method still expected when the last descent ended.
    pub fn remaining_gain(&self) -> f64 {
        self.newton.region.trust.decrement
    }

    /// Whether a little damping makes the Hessian positive definite, with a tiny pivot.
    fn is_nearly_singular(&self) -> bool {
        let (hessian, mut factor) = (&self.newton.face.hessian, Factor::default());
        factor.compute(hessian, |k| 1e-7 * hessian.diagonal[k].abs()) && factor.least_pivot < 1e-4
    }

    /// The greatest ratio of a variance to its value with the other coordinates held.
    fn inflation(&self, ending: &Ending) -> f64 {
        let Newton { face, region, .. } = &self.newton;
        let Some(covariance) = &ending.covariance else {
            return 0.01 / region.trust.factor.least_pivot;
        };
        let axes = face.axes.iter().zip(&face.hessian.diagonal);
        axes.map(|(axis, curvature)| {
            covariance.variance(axis.coordinate) * curvature / axis.chart.unit.powi(2)
        })
        .fold(0.0, f64::max)
    }

    /// The ending at the present point. A regular one takes its last Newton step unevaluated.
    pub(super) fn ending(&self, stop: Stop) -> Ending {
        let newton = &self.newton;
        let Newton { here, face, region, basis, .. } = newton;
        let stop = if self.has_collapsed(stop) { Stop::Unbounded } else { stop };
        let has_soared = |&i: &usize| {
            let start = newton.tracks[i].start;
            start > 0.0
                && here.point[i] > 1e9 * start
                && self.problem.model.coordinates()[i].lower.is_finite()
        };
        let mut ending = Ending {
            stop,
            point: here.point.clone(),
            value: if stop == Stop::Impossible { f64::INFINITY } else { here.value() },
            noise: newton.noise,
            skew: newton.progress.skew,
            covariance: None,
            face: None,
            mark: if stop == Stop::Regular { Vec::new() } else { newton.mark.clone() },
            escaped: Vec::new(),
            soared: (0..here.point.len()).filter(has_soared).collect(),
            resting: face.resting.clone(),
            kinked: Vec::new(),
            smoothing: Vec::new(),
            path: f64::NAN,
        };
        if matches!(stop, Stop::Regular | Stop::Outdone) {
            if face.apply(&region.trust.newton, basis.as_ref(), &mut ending.point) {
                ending.value -= 0.5 * region.trust.decrement;
            } else {
                ending.point.clone_from(&here.point);
            }
        }
        if matches!(stop, Stop::Regular | Stop::Flat) && basis.is_some() {
            ending.covariance = self.covariance();
        }
        if stop == Stop::Unbounded {
            let furthest = face.axes.iter().map(|axis| newton.travel(axis)).fold(0.0, f64::max);
            // A scale may also have started next to its bound.
            let largest = face.axes.iter().map(|axis| axis.chart.value.abs()).fold(0.0, f64::max);
            let has_escaped = |axis: &&Axis| {
                if furthest > 5.0 {
                    newton.travel(axis) > 0.4 * furthest
                } else {
                    axis.chart.is_curved() && axis.chart.unit < 1e-8 * largest
                }
            };
            ending.escaped = face
                .axes
                .iter()
                .filter(has_escaped)
                .map(|axis| {
                    (
                        axis.coordinate,
                        furthest > 5.0 && axis.chart.value > newton.tracks[axis.coordinate].start,
                    )
                })
                .collect();
        }
        ending
    }

    /// Whether only rounding ended the descent: the model matches observations to their last
    /// digits, or a coordinate that the objective still pulls at has all but met its bound.
    fn has_collapsed(&self, stop: Stop) -> bool {
        let (newton, observations) = (&self.newton, self.problem.observations);
        if stop == Stop::Impossible || !self.problem.is_plausible(newton.here.value()) {
            return false;
        }
        // A coordinate may also have come a long way from a far start, and then have settled.
        let is_moving = |axis: &Axis| {
            stop == Stop::Stalled || axis.chart.step_to(newton.mark[axis.coordinate]).abs() > 0.1
        };
        let is_pulled_in = |(axis, slope): (&Axis, &f64)| {
            axis.chart.is_curved()
                && slope.abs() > 0.01
                && (newton.travel(axis) > 25.0 && is_moving(axis)
                    || axis.chart.unit < 1e-13 * axis.chart.value.abs())
        };
        let is_stuck =
            matches!(stop, Stop::Stalled | Stop::Exhausted) && !self.problem.budget.is_spent();
        newton.face.graininess > 0.01 * observations
            || (is_stuck && newton.face.axes.iter().zip(&newton.face.gradient).any(is_pulled_in))
    }
}
