//! Fisher scoring, which is Gauss-Newton for Normal rows: steps by the expected information.
//!
//! They find their way along curved valleys from further off than exact Newton steps do, and they
//! need only first derivatives of a differential equation's solution.

use wilks_plan::{Input, Order, Partial, Partials, Term};

use super::convergence::{Finish, Goal, Stop};
use super::newton::Newton;
use super::problem::Problem;
use crate::model::Quantity;

/// Whether a term's rows see one linear predictor, and their curvature in it is data.
fn is_quadratic(term: &Term) -> bool {
    let curvatures = &term.rowwise.kernel(Order::Hessian).partials;
    let curvature = curvatures.get(Partials(1).count(Order::Gradient));
    matches!(term.rowwise.inputs[..], [Input::Predictor(_)])
        && matches!(curvature, Some(Partial::Rows { is_constant: true, .. }))
}

impl Newton {
    /// Brings least squares or differential equations near their optimum. Other problems stay put.
    pub(super) fn score(&mut self, problem: &mut Problem, goal: Goal) -> Option<Stop> {
        let plan = problem.model.plan();
        let likelihood = || plan.terms.iter().filter(|term| term.role.is_likelihood());
        let is_least_squares = likelihood().all(|term| term.is_least_squares);
        let is_dynamic = plan.ode.is_some() && likelihood().all(|term| term.expected.is_some());
        if likelihood().next().is_none() || !(is_least_squares || is_dynamic) {
            return None;
        }
        // With a linear mean the two Hessians agree in its parameters, and the exact one is cheaper.
        let linear_sigma = match &plan.observations[..] {
            [only] => only.linear_normal_sigma.map(|sigma| problem.model.span(sigma).start),
            _ => None,
        };
        let is_plain = is_least_squares && !problem.model.has_prior();
        // Only a sigma that can be concentrated is then worth a stage of its own.
        if (linear_sigma.is_some() && !is_plain) || likelihood().all(is_quadratic) {
            return None;
        } else if linear_sigma.is_none() || !is_plain {
            problem.quantity = Quantity::Expected;
        }
        problem.evaluate(&mut self.here, Order::Hessian, None);
        if is_plain && self.here.value().is_finite() {
            self.sigma =
                linear_sigma.filter(|&i| !problem.held[i]).or_else(|| self.find_sigma(problem));
        }
        self.sigma.inspect(|&sigma| problem.held[sigma] = true);
        self.concentrate(problem);
        let steps = if is_least_squares { 10 * goal.steps } else { goal.steps / 4 };
        let stop = self.resume(
            problem,
            Goal {
                steps,
                finish: Finish::Decrement(if is_least_squares { 0.01 } else { 0.1 }),
                ..goal
            },
        );
        if stop == Stop::Regular {
            self.trial.point.clone_from(&self.here.point);
            let is_short =
                self.region.trust.newton.iter().zip(&self.face.axes).all(|(step, axis)| {
                    (step * axis.chart.unit).abs() <= 0.05 * axis.chart.value.abs()
                });
            // A short last step is safe to take unseen, which spares an evaluation.
            if is_short && self.face.apply(&self.region.trust.newton, None, &mut self.trial.point) {
                self.here.point.clone_from(&self.trial.point);
            }
        }
        self.sigma.take().inspect(|&sigma| problem.held[sigma] = false);
        problem.quantity = Quantity::Posterior;
        Some(stop)
    }

    /// The coordinate that multiplies every row's sigma and does nothing else. It alone has an
    /// expected information of 2n / σ², and none in common with the others.
    fn find_sigma(&self, problem: &Problem) -> Option<usize> {
        let (point, information) = (&self.here.point, &self.here.derivatives.hessian);
        (0..point.len()).find(|&i| {
            let share = information[(i, i)] * point[i] * point[i] / (2.0 * problem.observations);
            let is_alone = || {
                (0..point.len()).all(|j| j == i || problem.held[j] || information[(j, i)] == 0.0)
            };
            !problem.held[i] && point[i] > 0.0 && (share - 1.0).abs() < 1e-9 && is_alone()
        })
    }

    /// Moves sigma to its best value given the rest. The objective is n ln σ + S / 2σ² and a
    /// constant, so its slope gives S, and the new derivatives follow by scaling.
    pub(super) fn concentrate(&mut self, problem: &mut Problem) {
        let Some(i) = self.sigma else { return };
        let (n, bounds) = (problem.observations, &problem.model.coordinates()[i]);
        let (sigma, derivatives) = (self.here.point[i], &mut self.here.derivatives);
        let mean_square = 1.0 - derivatives.gradient[i] * sigma / n;
        let best = (sigma * mean_square.max(1e-12).sqrt()).clamp(bounds.lower, bounds.upper);
        let shrink = sigma / best;
        if !shrink.is_normal() {
            return;
        }
        self.here.point[i] = best;
        self.region.radius *= shrink;
        self.region.greatest.iter_mut().for_each(|scale| *scale *= shrink);
        if !(1e-2..1e2).contains(&shrink) {
            return problem.evaluate(&mut self.here, Order::Hessian, None);
        }
        let weight = shrink * shrink;
        derivatives.value += n * (0.5 * mean_square * (weight - 1.0) - shrink.ln());
        derivatives.gradient.iter_mut().for_each(|slope| *slope *= weight);
        derivatives.gradient[i] = n * (1.0 - mean_square * weight) / best;
        derivatives.hessian *= weight;
    }
}
