//! Kinks that involve several coordinates or many rows, as in least absolute deviations or a hinge.
//!
//! Each |a| becomes √(a² + ε²), and the optimum is followed as ε falls to nothing. At each optimum
//! a / √(a² + ε²) is a subgradient of |a| that balances the other slopes, so the last one is the
//! optimality check. The rows that it leaves within a few ε of 0 are then put exactly there.

use wilks_plan::Order;

use super::Chart;
use super::convergence::{Finish, Goal, Stop};
use super::descent::{Descent, Ending};
use crate::model::Rowwise;

/// What smoothing may add to the objective for each row at a corner, when it ends.
const LAST_COST: f64 = 1e-9;

/// The typical size of a kink's argument, and of the coefficient of its absolute value.
#[derive(Clone, Copy)]
struct Sizes {
    argument: f64,
    strength: f64,
}

fn mean_size(values: &[f64]) -> f64 {
    let sizes = values.iter().map(|value| value.abs()).filter(|size| size.is_finite());
    sizes.sum::<f64>() / values.len().max(1) as f64
}

impl Descent<'_> {
    fn sizes(&mut self, kink: usize) -> Sizes {
        let (point, mut arguments) = (&self.newton.here.point, Vec::new());
        self.problem.evaluator.rows(Rowwise::Kink(kink), point, Order::Value, &mut |block| {
            arguments.extend(block.values)
        });
        Sizes {
            argument: mean_size(&arguments),
            strength: mean_size(&self.problem.strengths(kink, point)),
        }
    }

    /// Descends from where the descent stands, through ever narrower smoothing.
    pub(super) fn run_smoothed(&mut self, goal: Goal) -> Ending {
        let start = self.newton.here.point.clone();
        // Wide smoothing merges the small optima between corners. Later starts keep more of them.
        let mut ending = self.smooth_widely(if goal.rivals.is_empty() { 0.1 } else { 0.02 });
        if ending.stop != Stop::Regular {
            // The rounding of a corner is itself a shape that a runaway can fit.
            self.begin(&start);
            ending = self.smooth_widely(0.002);
        }
        let noise = ending.noise;
        let is_verified = matches!(goal.finish, Finish::Verified { .. });
        let basis = self.newton.basis.clone().filter(|_| ending.stop == Stop::Regular);
        if ending.stop == Stop::Regular || (ending.stop == Stop::Flat && !is_verified) {
            ending = self.narrow(ending, basis.is_some());
        } else if ending.smoothing.is_empty() {
            ending.smoothing.clone_from(&self.problem.evaluator.smoothing);
        }
        let widths = self.problem.evaluator.smoothing.clone();
        self.problem.evaluator.smoothing.fill(0.0);
        let smoothed = ending.value;
        ending.value = self.value_at(&ending.point);
        let has_ended =
            ending.smoothing.is_empty() && matches!(ending.stop, Stop::Regular | Stop::Flat);
        let is_faithful = has_ended && ending.value < smoothed + 1e-5 + ending.noise;
        if !is_verified && !is_faithful {
            self.begin(&start);
            return self.finish(goal);
        } else if !is_verified || !has_ended {
            // The smoothed quadratic model stays in place, for its slopes.
            return ending;
        }
        let kinked = self.sharpen(&mut ending.point, &widths, basis.as_ref(), noise);
        self.newton.here.point.clone_from(&ending.point);
        kinked.iter().for_each(|&i| self.problem.held[i] = true);
        ending = self.finish(Goal { rivals: &[], ..goal });
        kinked.iter().for_each(|&i| self.problem.held[i] = false);
        ending.kinked.extend(kinked);
        ending
    }

    /// Descends with each width this share of the typical size of its argument.
    fn smooth_widely(&mut self, share: f64) -> Ending {
        for kink in self.problem.corners.general.clone() {
            let Sizes { argument, strength } = self.sizes(kink);
            let choices = [argument.max(1e-2 / strength), argument];
            self.problem.evaluator.smoothing[kink] =
                share * choices.into_iter().find(|size| size.is_normal()).unwrap_or(1.0);
        }
        self.finish(Goal::new(Finish::Verified { curvature: 1e-2, distance: 1e-3 }))
    }

    /// Follows an optimum to the last widths, which it leaves in the evaluator.
    fn narrow(&mut self, mut ending: Ending, is_ill_conditioned: bool) -> Ending {
        let (kinks, last_cost) =
            (self.problem.corners.general.clone(), LAST_COST.max(ending.noise));
        let (mut last, mut ratio) = (ending.point.clone(), 0.2);
        for _ in 0..40 {
            let mut cost: f64 = 0.0;
            for &kink in &kinks {
                let Sizes { argument, strength } = self.sizes(kink);
                let width = &mut self.problem.evaluator.smoothing[kink];
                let least = (last_cost / strength).min(1e-6 * argument.max(1.0 / strength));
                if *width > 2.0 * least && least > 0.0 {
                    *width = (*width * ratio).max(least);
                    cost = cost.max(*width * strength).max(LAST_COST);
                }
            }
            if cost == 0.0 {
                break;
            }
            self.extrapolate(&last, &ending.point, ratio);
            let (goal, spent) =
                (Goal::new(Finish::Decrement(0.02 * cost)), self.problem.budget.evaluations);
            let is_plain = !is_ill_conditioned && self.problem.model.walls().next().is_none();
            let next = if is_plain { self.finish_plain(goal) } else { self.finish(goal) };
            last = std::mem::replace(&mut ending, next).point;
            if !matches!(ending.stop, Stop::Regular | Stop::Flat) {
                break;
            }
            // `last` is kept as the point one width further out, where the path is a straight line.
            last.iter_mut()
                .zip(&ending.point)
                .filter(|(_, now)| now.is_finite())
                .for_each(|(last, now)| *last = now + (*last - now) * ratio / (1.0 - ratio));
            ratio = if self.problem.budget.evaluations - spent <= 2 { 0.02 } else { 0.15 };
        }
        ending
    }

    /// Stands where the path, if straight in ε, has its optimum at `ratio` times the present width.
    fn extrapolate(&mut self, outer: &[f64], point: &[f64], ratio: f64) {
        let coordinates = self.problem.model.coordinates();
        let predict = |i: usize| {
            let change = (point[i] - outer[i]) * (1.0 - ratio);
            let moved = Chart::natural(point[i], &coordinates[i]).shifted(change);
            if change.is_finite() && change != 0.0 {
                moved.clamp(coordinates[i].lower, coordinates[i].upper)
            } else {
                point[i]
            }
        };
        self.newton.here.point = (0..point.len()).map(predict).collect();
    }
}
