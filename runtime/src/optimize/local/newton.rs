//! The Newton trust-region iteration, as an argmin solver.

use argmin::core::{self as driver, Executor, IterState, KV, Solver, State, TerminationReason};
use nalgebra::DMatrix;
use wilks_plan::Order;

use super::bounds::Track;
use super::convergence::{Goal, Progress, Stop, concede};
use super::face::Face;
use super::problem::{Problem, Site};
use super::step::Region;

/// A gain in the objective that rounding and a plateau cannot explain.
const REAL_GAIN: f64 = 1e-4;

/// How many impossible trials it takes to show that a wall is in the way.
const MOST_IMPOSSIBLE: usize = 4;

/// The iteration's state and working memory, reused from one descent to the next.
#[derive(Debug, Default)]
pub(crate) struct Newton {
    /// The best point so far, evaluated with its Hessian.
    pub here: Site,
    pub face: Face,
    /// The point before the last steps that added up to a real gain.
    pub mark: Vec<f64>,
    /// The point and value after them, and how many steps have followed.
    anchor: (Vec<f64>, f64),
    pub(super) steps_since_gain: usize,
    /// The error in the objective at `here`.
    pub noise: f64,
    /// The trial points of this descent at which the differential equations were too stiff.
    stiff: usize,
    /// Those at which the objective was not finite.
    impossible: usize,
    /// Whether to give up on meeting a wall again and again, and whether that has happened.
    pub(super) heeds_walls: bool,
    pub(super) is_blocked: bool,
    /// Whether the last search for a point inside the walls found that they leave no room.
    pub has_no_room: bool,
    /// The weight of the barrier that `here` and `face` include, at an ending on walls. Else 0.
    pub(super) barrier: f64,
    pub(super) trial: Site,
    pub(super) region: Region,
    pub(super) progress: Progress,
    pub(super) tracks: Vec<Track>,
    /// Directions in which to evaluate and step, in place of the axes.
    pub(super) basis: Option<DMatrix<f64>>,
    /// The Normal's sigma, while it is kept at its best value for each point.
    pub(super) sigma: Option<usize>,
    /// Whether `face` is yet to be built for `here`.
    pub(super) has_moved: bool,
    /// The trials in a row that promised or gave next to nothing.
    futile: usize,
}

impl Newton {
    /// Forgets earlier descents, and stands at `point`, which is yet to be evaluated.
    pub(super) fn begin(&mut self, point: &[f64]) {
        point.clone_into(&mut self.here.point);
        point.clone_into(&mut self.mark);
        point.clone_into(&mut self.anchor.0);
        self.tracks.clear();
        self.tracks.extend(point.iter().map(|&start| Track::new(start)));
        self.basis = None;
        self.progress.reset();
    }

    /// Evaluates `here`, and descends with a new trust region.
    pub(super) fn run(&mut self, problem: &mut Problem, goal: Goal) -> Stop {
        problem.evaluate(&mut self.here, Order::Hessian, self.basis.as_ref());
        self.resume(problem, goal)
    }

    /// Descends from `here`, which has been evaluated, with a new trust region.
    pub(super) fn resume(&mut self, problem: &mut Problem, goal: Goal) -> Stop {
        self.region.reset(self.here.point.len());
        (self.has_moved, self.futile, self.steps_since_gain, self.stiff) = (false, 0, 0, 0);
        (self.impossible, self.barrier) = (0, 0.0);
        self.anchor.1 = self.here.value();
        if !self.here.value().is_finite() || !self.survey(problem) {
            return Stop::Impossible;
        }
        // Most warm starts end here.
        let stop = self.inspect(problem, goal).unwrap_or_else(|| {
            let solver = Iteration { newton: self, goal, stop: Stop::Exhausted };
            let executor = Executor::new(problem, solver).ctrlc(false);
            let result = executor.configure(|state| state.max_iters(goal.steps as u64)).run();
            result.map_or(Stop::Exhausted, |result| result.solver.stop)
        });
        self.progress.reset();
        stop
    }

    /// Builds and factors the quadratic model at `here`. False if its derivatives are not finite.
    pub(super) fn survey(&mut self, problem: &mut Problem) -> bool {
        let is_finite = match self.basis {
            Some(_) => self.face.rebuild_in_basis(&self.here),
            None => self.face.build(problem, &self.here, |i| self.tracks[i].is_straight),
        };
        if is_finite {
            let value = self.here.value();
            self.noise = problem.rounding(value) + self.face.graininess.sqrt().min(0.1);
            self.region.prepare(&self.face, value.abs() + problem.observations);
        }
        is_finite
    }

    /// Whether to stop at `here`.
    fn inspect(&mut self, problem: &Problem, goal: Goal) -> Option<Stop> {
        let value = self.here.value();
        if problem.is_plausible(value) && self.has_escaped() {
            return Some(Stop::Unbounded);
        }
        let Self { face, region, progress, .. } = self;
        let promise =
            if region.trust.decrement.is_finite() { 0.5 * region.trust.decrement } else { 0.0 };
        // Even on leaving a plateau, a step gains at most about four times what the last did.
        let reach = match goal.deadline.saturating_sub(problem.budget.evaluations) {
            0 => 0.0,
            left @ 1..=3 if self.has_moved => {
                (self.trial.value() - value).max(promise) * (4.0_f64.powi(left as i32 + 1) / 3.0)
            }
            _ => f64::INFINITY,
        };
        let is_late = goal.rivals.iter().any(|rival| rival.value < value - reach);
        progress
            .assess(face, &region.trust, goal.finish, self.noise)
            .or_else(|| concede(face, &region.trust, value, goal.rivals))
            .or(is_late.then_some(Stop::Repeated))
            .or((self.steps_since_gain > goal.patience).then_some(Stop::Exhausted))
    }

    /// Tries one step.
    fn iterate(&mut self, problem: &mut Problem, goal: Goal) -> Option<Stop> {
        let is_landing =
            self.basis.is_none() && std::mem::take(&mut self.has_moved) && self.land(problem);
        if is_landing {
            self.progress.reset();
        } else {
            let predicted = self.region.propose(&self.face, self.basis.is_none());
            self.trial.point.clone_from(&self.here.point);
            let is_clear =
                self.face.apply(&self.region.step, self.basis.as_ref(), &mut self.trial.point);
            problem.evaluate(&mut self.trial, Order::Hessian, self.basis.as_ref());
            if problem.budget.is_spent() {
                return Some(Stop::Exhausted);
            }
            // Each such trial takes every step allowed, so the descent must not creep along them.
            self.stiff += usize::from(problem.evaluator.was_stiff());
            if self.stiff > 2 {
                return Some(Stop::Stiff);
            }
            if self.heeds_walls && self.trial.value() == f64::INFINITY {
                self.impossible += 1;
                if self.impossible >= MOST_IMPOSSIBLE
                    && problem.evaluator.is_beyond_a_wall(&self.trial.point)
                {
                    self.is_blocked = true;
                    return Some(Stop::Stalled);
                }
            }
            let gain = self.gain(problem, predicted);
            self.region.update(&self.face, gain, predicted);
            let is_accepted =
                gain >= 1e-4 * predicted && (predicted > 0.0 || self.region.is_newton);
            let is_futile = if is_accepted {
                gain < 1e-11 && !self.region.is_newton
            } else {
                predicted.is_nan() || predicted < self.noise.max(1e-11)
            };
            self.futile = if is_futile { self.futile + 1 } else { 0 };
            if self.futile > 4 {
                return Some(self.stall());
            } else if !is_accepted {
                return None;
            }
            self.progress.record(&self.region.trust, self.region.is_newton);
            if self.basis.is_some() && !is_clear {
                std::mem::swap(&mut self.here, &mut self.trial);
                return Some(Stop::Stalled);
            }
        }
        self.advance(problem, goal)
    }

    /// Makes `trial` the best point.
    fn advance(&mut self, problem: &mut Problem, goal: Goal) -> Option<Stop> {
        if self.anchor.1 - self.trial.value() > REAL_GAIN + self.noise {
            std::mem::swap(&mut self.mark, &mut self.anchor.0);
            self.anchor.0.clone_from(&self.trial.point);
            (self.anchor.1, self.steps_since_gain) = (self.trial.value(), 0);
        }
        self.steps_since_gain += 1;
        std::mem::swap(&mut self.here, &mut self.trial);
        self.concentrate(problem);
        if !self.here.value().is_finite() || !self.survey(problem) {
            // The derivatives overflowed: go back, and take a shorter step.
            std::mem::swap(&mut self.here, &mut self.trial);
            self.survey(problem);
            self.progress.reset();
            self.region.update(&self.face, f64::NEG_INFINITY, 1.0);
            return None;
        }
        self.has_moved = true;
        self.inspect(problem, goal)
    }

    /// How far the objective fell from `here` to `trial`. Where noise in the values may hide that,
    /// it comes from the two gradients, by the trapezium rule.
    fn gain(&self, problem: &Problem, predicted: f64) -> f64 {
        let gain = self.here.value() - self.trial.value();
        let is_doubtful =
            gain < 0.25 * predicted && predicted.max(-gain) < REAL_GAIN.max(10.0 * self.noise);
        if !is_doubtful || !self.region.is_newton {
            return gain;
        } else if predicted.max(-0.1 * gain) <= self.noise {
            return predicted;
        }
        let slopes = self.face.slopes(&self.trial, self.basis.is_some());
        let rise: f64 = slopes.zip(&self.region.step).map(|(slope, step)| step * slope).sum();
        let is_smooth = problem.model.plan().kinks.is_empty();
        if is_smooth && rise.abs() < predicted { predicted - 0.5 * rise } else { gain }
    }

    /// Why no step gains: the gradient is 0 as near as can be told, or something is in the way.
    fn stall(&self) -> Stop {
        let pairs = self.face.gradient.iter().zip(&self.face.hessian.diagonal);
        let gain: f64 = pairs
            .map(|(slope, curvature)| slope * slope / curvature.abs().max(f64::MIN_POSITIVE))
            .sum();
        // At a singular edge the noise is large too, and must not pass for level ground.
        if gain < 1e-6 + (10.0 * self.noise).min(1e-2) { Stop::Flat } else { Stop::Stalled }
    }
}

/// One descent, in the form that argmin's executor drives.
struct Iteration<'n, 'r> {
    newton: &'n mut Newton,
    goal: Goal<'r>,
    stop: Stop,
}

type Tally = IterState<(), (), (), (), (), f64>;

impl<'p, 'a> Solver<&'p mut Problem<'a>, Tally> for Iteration<'_, '_> {
    fn name(&self) -> &str {
        "Newton trust region"
    }

    fn next_iter(
        &mut self,
        problem: &mut driver::Problem<&'p mut Problem<'a>>,
        state: Tally,
    ) -> Result<(Tally, Option<KV>), driver::Error> {
        let problem = problem.problem.as_mut().expect("the executor was given a problem");
        let Some(stop) = self.newton.iterate(problem, self.goal) else {
            return Ok((state.cost(self.newton.here.value()), None));
        };
        self.stop = stop;
        Ok((state.terminate_with(TerminationReason::SolverConverged), None))
    }
}
