//! Optima on walls, by an interior-point method (Fiacco and McCormick 1968).
//!
//! The objective gains −μ Σ ln(slack), and its optimum is followed as μ falls. At each optimum
//! μ / slack is a multiplier that balances the objective's slopes, so the last one is the check of
//! the Karush-Kuhn-Tucker conditions. The path's tangent then leads onto the walls at μ = 0.

use wilks_plan::Order;

use super::convergence::{Finish, Goal, Stop};
use super::descent::{Descent, Ending};
use super::trust::Curvature;

/// The first weights, in turn. Above a half, the barrier would widen a `Uniform` without end.
/// The second is for objectives that the first leads astray.
const FIRST_WEIGHTS: [f64; 2] = [0.2, 2e-3];
/// The same for a point on a profile, which starts near its optimum.
const WARM_WEIGHTS: [f64; 2] = [0.02, 0.2];

/// Near this weight only the nearest rows count, and the barrier is about as wide as a profile.
const SOFTENED_WEIGHT: f64 = 0.01;

/// What the barrier may add to the objective when it ends. The last step leaves about its square.
const LAST_COST: f64 = 1e-8;
/// What it may add if a lighter one cannot be solved.
const TOLERABLE_COST: f64 = 1e-4;

/// The most that rounding in the point may be, as a share of the least slacks.
const MOST_ROUNDING: f64 = 0.02;

/// The optimum under one weight.
struct Stage {
    weight: f64,
    /// The change in the point as the weight falls to 0, to first order.
    tangent: Vec<f64>,
    /// The gain along the tangent, which is the weight times the number of active rows.
    cost: f64,
}

impl Descent<'_> {
    /// Descends from where the descent stands to an optimum that may be on walls, and is no worse
    /// than `ceiling`.
    pub(super) fn follow_barrier(&mut self, goal: Goal, ceiling: f64) -> Option<Ending> {
        let start = self.step_inside(goal).then(|| self.newton.here.point.clone())?;
        let mut irregular = None;
        let is_fit = matches!(goal.finish, Finish::Verified { .. });
        for weight in if is_fit { FIRST_WEIGHTS } else { WARM_WEIGHTS } {
            self.newton.here.point.clone_from(&start);
            let ending = self.follow_from(weight, goal);
            self.problem.evaluator.softness().fill(0.0);
            let Some(ending) = ending else { continue };
            match ending.stop {
                Stop::Unbounded if ending.value < ceiling - 10.0 => return Some(ending),
                Stop::Unbounded => {}
                Stop::Repeated => return Some(ending),
                _ if !ending.smoothing.is_empty() => irregular = Some(ending),
                _ if ending.value <= ceiling + 1e-7 + ending.noise => return Some(ending),
                _ => {}
            }
        }
        irregular
    }

    fn follow_from(&mut self, weight: f64, goal: Goal) -> Option<Ending> {
        let is_verified = matches!(goal.finish, Finish::Verified { .. });
        let finish = match is_verified {
            true => Finish::Verified { curvature: 1e-2, distance: 1e-3 },
            false => Finish::Decrement(0.01 * weight * self.problem.row_weight()),
        };
        let mut first = self.centre(weight, finish);
        let is_known = |rival: &Ending| (rival.path - first.value).abs() < 1e-5 + first.noise;
        match first.stop {
            Stop::Regular if goal.rivals.iter().any(is_known) => {
                return Some(Ending { stop: Stop::Repeated, ..first });
            }
            Stop::Regular => {}
            Stop::Flat if !is_verified => {}
            // The verdict must see a ridge or a runaway as the barrier shapes it.
            Stop::Flat | Stop::Exhausted | Stop::Unbounded
                if is_verified || first.stop == Stop::Unbounded =>
            {
                first.smoothing.clone_from(&self.problem.evaluator.smoothing);
                self.problem.evaluator.softness().fill(0.0);
                first.value = self.value_at(&first.point);
                return Some(first);
            }
            _ => return None,
        }
        let mut softened = None;
        let (stage, last) = self.lighten(weight, &mut |descent, weight| {
            if is_verified && weight > SOFTENED_WEIGHT {
                softened = descent.covariance();
            }
        })?;
        self.problem.evaluator.softness().fill(0.0);
        let value = self.advance(&stage.tangent, &[1.0, 1.0 - 1e-6, 1.0 - 1e-3, 0.9, 0.0])?;
        let (point, noise) = (self.newton.trial.point.clone(), self.problem.rounding(value));
        let mut ending = Ending { point, value, noise: noise + stage.cost, ..last };
        (ending.stop, ending.path, self.newton.barrier) =
            (Stop::Regular, first.value, stage.weight);
        if !is_verified {
            return Some(ending);
        }
        let is_pinned = self.pinned(&stage)?;
        if !is_pinned.contains(&true) {
            self.newton.here.point = ending.point;
            return Some(self.finish_inside(goal));
        }
        let (wide, narrow) = (first.covariance?, self.covariance()?);
        // Where only the barrier holds a coordinate, the objective is level between walls.
        let is_level = |i: usize| narrow.variance(i) > 1e3 * wide.variance(i) && wide.covers(i);
        ending.kinked = (0..is_pinned.len())
            .filter(|&i| narrow.covers(i) && (is_pinned[i] || is_level(i)))
            .collect();
        // On a runaway the path has no end, and its tangent does not shrink with the weight.
        let runs = |i: usize| wide.covers(i) && stage.tangent[i].powi(2) > 0.01 * wide.variance(i);
        if stage.weight < 1e-3 * weight && (0..is_pinned.len()).any(runs) {
            (ending.stop, ending.mark, ending.kinked) = (Stop::Exhausted, first.point, Vec::new());
        }
        ending.covariance = Some(narrow.on_walls(&ending.kinked, softened.unwrap_or(wide)));
        Some(ending)
    }

    /// Descends to the optimum under a weight.
    fn centre(&mut self, weight: f64, finish: Finish) -> Ending {
        self.problem.evaluator.softness().fill(weight);
        self.finish_inside(Goal { patience: 200, ..Goal::new(finish) })
    }

    /// Follows the optimum from this weight to the least that is of use, and visits those between.
    fn lighten(
        &mut self,
        weight: f64,
        visit: &mut dyn FnMut(&Self, f64),
    ) -> Option<(Stage, Ending)> {
        let row_weight = self.problem.row_weight();
        let (mut stage, mut ratio) = (self.stage(weight)?, 0.3_f64);
        for _ in 0..60 {
            // Between two near walls the tangent is short until the weight is small.
            let cost = stage.cost.max(row_weight * stage.weight);
            let rounding = (self.newton.face.graininess / cost).sqrt();
            let least = (row_weight * LAST_COST / cost).max(rounding / MOST_ROUNDING).min(1.0);
            let is_last = ratio <= 2.0 * least;
            let (point, spent) = (self.newton.here.point.clone(), self.problem.budget.evaluations);
            let lighter = if is_last { least } else { ratio };
            let next = self.next_stage(&stage, lighter, row_weight, is_last);
            match next {
                Some((next, _)) if !is_last => {
                    visit(self, next.weight);
                    stage = next;
                }
                // Along a level stretch the Hessian can be past saving before the last weight.
                None if cost < TOLERABLE_COST => {
                    self.newton.here.point = point;
                    return self.next_stage(&stage, 1.0, row_weight, true);
                }
                _ => return next,
            }
            ratio = match self.problem.budget.evaluations - spent {
                ..=4 => ratio.powf(1.5).max(3e-3),
                5..=8 => ratio,
                _ => ratio.sqrt().min(0.3),
            };
        }
        None
    }

    /// The optimum at `ratio` times the weight of the stage where the descent stands.
    fn next_stage(
        &mut self,
        stage: &Stage,
        ratio: f64,
        row_weight: f64,
        is_last: bool,
    ) -> Option<(Stage, Ending)> {
        let weight = ratio * stage.weight;
        self.problem.evaluator.softness().fill(weight);
        self.advance(
            &stage.tangent,
            &[1.0, 0.7, 0.4, 0.1, 0.0].map(|share| share * (1.0 - ratio)),
        )?;
        self.newton.here.point.clone_from(&self.newton.trial.point);
        let enough = row_weight * weight * if is_last { 1e-7 } else { 0.01 };
        let ending = self.centre(weight, Finish::Decrement(enough));
        matches!(ending.stop, Stop::Regular | Stop::Flat).then_some(())?;
        Some((self.stage(weight)?, ending))
    }

    /// The path at the optimum just found, by the implicit function theorem.
    fn stage(&mut self, weight: f64) -> Option<Stage> {
        let Self { problem, newton } = self;
        if newton.region.trust.curvature == Curvature::Indefinite {
            return None;
        }
        let (face, basis) = (&newton.face, newton.basis.as_ref());
        problem.evaluator.softness().fill(0.0);
        newton.trial.point.clone_from(&newton.here.point);
        // Ties exchange their pivots only along with a Hessian.
        let order = if problem.ties.is_empty() { Order::Gradient } else { Order::Hessian };
        problem.evaluate(&mut newton.trial, order, basis);
        let slopes = |site| face.slopes(site, basis.is_some());
        let pushes = slopes(&newton.here).zip(slopes(&newton.trial));
        let mut step: Vec<f64> = pushes.map(|(with, without)| with - without).collect();
        let cost = newton.region.trust.factor.solve(&mut step);
        let mut tangent = vec![0.0; newton.here.point.len()];
        for (k, axis) in face.axes.iter().enumerate() {
            tangent[axis.coordinate] = face.along(k, &step, basis) * axis.chart.unit;
        }
        problem.ties.complete(&mut tangent);
        (cost.is_finite() && newton.trial.value().is_finite()).then_some(Stage {
            weight,
            tangent,
            cost,
        })
    }

    /// Whether each coordinate moves an active row. Such a row is most of the coordinate's
    /// curvature, which therefore falls as the tangent is followed backwards, away from the walls.
    fn pinned(&mut self, stage: &Stage) -> Option<Vec<bool>> {
        self.problem.evaluator.softness().fill(stage.weight);
        let curvatures = [0.0, -1.0].map(|share| {
            self.advance(&stage.tangent, &[share])?;
            self.problem.evaluate(&mut self.newton.trial, Order::Hessian, None);
            Some(self.newton.trial.derivatives.hessian.diagonal())
        });
        self.problem.evaluator.softness().fill(0.0);
        let [near, far] = curvatures;
        Some(near?.iter().zip(&far?).map(|(near, far)| far.abs() < 0.9 * near.abs()).collect())
    }

    /// Puts `trial` at the first of these shares of a step that is possible, and gives its value.
    fn advance(&mut self, step: &[f64], shares: &[f64]) -> Option<f64> {
        let (point, model) = (self.newton.here.point.clone(), self.problem.model.clone());
        let value = |share: f64| {
            let moves = point.iter().zip(step).zip(model.coordinates());
            let moved = moves.map(|((&value, &step), own)| match step {
                0.0 => value,
                // What is left where a step all but cancels is its error.
                _ if share == 1.0 && (value + step).abs() < 1e-5 * step.abs() => {
                    0_f64.clamp(own.lower, own.upper)
                }
                _ => (value + share * step).clamp(own.lower, own.upper),
            });
            self.value_at(&moved.collect::<Vec<_>>())
        };
        shares.iter().copied().map(value).find(|value| value.is_finite())
    }
}
