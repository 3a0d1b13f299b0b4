//! Profiles that begin or end beside a pole of their report, where its slope is no guide.

use wilks_plan::Order;

use super::path::{Path, Station};
use crate::Result;
use crate::model::{Derivatives, Quantity};
use crate::optimize::{Solution, Target};

/// The share of a standard error within which a pole is looked for.
const BESIDE: f64 = 1e-5;

impl Path<'_, '_> {
    /// A point further from the pole, if the report runs to infinity in this direction, beside
    /// `own` and within the cut-off. It must gain as much with each tenfold approach as with the
    /// one before, as a logarithm does, and then break off; or else rise and then be infinite.
    pub(super) fn pole_beside(
        &self,
        own: &Solution,
        goal: f64,
        direction: f64,
    ) -> Option<Vec<f64>> {
        let (fit, target) = (self.fit, self.target);
        if !matches!(target, Target::Report { .. }) || self.held.len() > 1 {
            return None;
        }
        let mut evaluator = fit.evaluator();
        let (point, here) = (&own.point, direction * own.values[0]);
        let inputs = fit.free_inputs(target).into_iter();
        inputs.flat_map(|at| [(at, 1.0), (at, -1.0)]).find_map(|(at, sign)| {
            let step = sign * BESIDE * fit.optimum().covariance.variance(at).sqrt();
            let points = [-1e3, -100.0, -10.0, -1.0, 1.0].map(|steps| {
                let mut moved = point.to_vec();
                moved[at] += steps * step;
                moved
            });
            let [heights @ .., past] =
                points.each_ref().map(|own| direction * target.value_at(&mut evaluator, own));
            let gains = [0, 1, 2].map(|k| heights[k + 1] - heights[k]);
            let share = if past == f64::INFINITY { 0.0 } else { 0.9 };
            let diverges = gains[0] > 0.0 && gains.windows(2).all(|pair| pair[1] > share * pair[0]);
            // A ratio comes back from the other infinity, on a piece that `own` is not on.
            let is_across = here < heights[0];
            let [away, .., beyond] = points;
            let bounds = &fit.model.coordinates()[at];
            let is_within = |own: &Vec<f64>| {
                let mut found = Derivatives::default();
                evaluator.evaluate(Quantity::Posterior, own, Order::Value, &mut found);
                (bounds.lower..=bounds.upper).contains(&own[at])
                    && 2.0 * (found.value - fit.optimum().value) < goal * goal
            };
            let breaks_off = !past.is_finite() || past < heights[0];
            (diverges && breaks_off && !is_across && [&away, &beyond].into_iter().all(is_within))
                .then_some(away)
        })
    }

    /// Where to begin in place of `start`, if that has a pole just behind it.
    pub(super) fn leave_pole(
        &mut self,
        start: &Station,
        goal: f64,
        direction: f64,
    ) -> Result<Option<Station>> {
        let is_steep = start.first_step(goal) > 1e3 * start.value.abs();
        let pole = is_steep.then(|| self.pole_beside(&start.solution, goal, -direction));
        let Some(point) = pole.flatten() else { return Ok(None) };
        let values = vec![self.target.value_at(&mut self.fit.evaluator(), &point)];
        let from = Solution { values, point, ..start.solution.clone() };
        let solution = self.solve(&from.values, &from)?;
        Ok(Some(self.station(solution, direction)))
    }
}
