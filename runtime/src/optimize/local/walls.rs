//! Where a point stands among the walls, and the way from on or beyond them to inside.
//!
//! A *wall* here is a limit on several coordinates at once, such as a rate `a + b * x` of at least
//! 0 on every row. Its *slack* is the room that is left.

use super::convergence::{Finish, Goal, Stop};
use super::descent::Descent;
use super::problem::Problem;
use crate::model::Quantity;

/// The first margin of a step inside, as a share of the typical slack, and the least.
const WIDEST_MARGIN: f64 = 0.03;
const NARROWEST_MARGIN: f64 = 1e-15;

impl Problem<'_> {
    /// The slacks of each wall that counts.
    fn slacks(&mut self, point: &[f64]) -> Vec<Vec<f64>> {
        self.model.walls().map(|(_, wall)| self.evaluator.slacks(wall, point)).collect()
    }

    /// The least mean weight of a wall's rows, or 1 if that is less.
    pub(super) fn row_weight(&self) -> f64 {
        let weights = self.model.walls().filter_map(|(_, wall)| self.model.weights(wall.term));
        weights.map(|own| own.iter().sum::<f64>() / own.len() as f64).fold(1.0, f64::min)
    }
}

/// The mean size of a wall's slacks, or 1 if they have none.
fn typical(slacks: &[f64]) -> f64 {
    let finite = || slacks.iter().filter(|slack| slack.is_finite());
    let mean = finite().map(|slack| slack.abs()).sum::<f64>() / finite().count() as f64;
    // One slack that is all but 0, as that of a weight may be, shows no scale.
    if mean.is_normal() && finite().any(|slack| *slack != slacks[0]) { mean } else { mean.max(1.0) }
}

impl Descent<'_> {
    /// Moves to a point some way inside every wall, by minimising Σ (1 − slack / margin)² over the
    /// rows that are short of a margin. False if it finds none.
    pub(super) fn step_inside(&mut self, goal: Goal) -> bool {
        let Self { problem, newton } = self;
        let sizes: Vec<f64> =
            problem.slacks(&newton.here.point).iter().map(|slacks| typical(slacks)).collect();
        // A point on a profile should stay near, and a standard error can be as small as 1 / n.
        let mut share = match goal.finish {
            Finish::Verified { .. } => WIDEST_MARGIN,
            Finish::Decrement(_) => WIDEST_MARGIN.min(1.0 / problem.observations),
        };
        let (mut last, mut is_inside) = (f64::INFINITY, false);
        let enough = Finish::Decrement(0.01 * problem.row_weight());
        (problem.quantity, newton.basis) = (Quantity::Shortfall, None);
        while !is_inside && share > NARROWEST_MARGIN {
            for ((number, _), size) in problem.model.walls().zip(&sizes) {
                problem.evaluator.softness()[number] = share * size;
            }
            let stop = newton.run(problem, Goal { steps: 60, ..Goal::new(enough) });
            if stop == Stop::Impossible {
                break;
            }
            is_inside = !problem.evaluator.is_beyond_a_wall(&newton.here.point);
            // Where the walls leave no room, the misses do not shrink with the margin.
            let misses = newton.here.value() * share * share;
            if !is_inside && misses >= 0.5 * last {
                newton.has_no_room = matches!(stop, Stop::Regular | Stop::Flat);
                break;
            }
            (last, share) = (misses, 0.01 * share);
        }
        problem.quantity = Quantity::Posterior;
        problem.evaluator.softness().fill(0.0);
        is_inside
    }
}
