//! Fits of one model under other weights, each from the original's optimum.

use wilks_plan::Order;

use super::{has_integers, search};
use crate::model::{Derivatives, Quantity};
use crate::optimize::algebra::dot;
use crate::optimize::local::{Chart, Descent, Finish, Goal, Stop};
use crate::optimize::verdict::judge;
use crate::optimize::{Optimum, Options, Status};
use crate::{Model, Result};

/// Standard errors are never read, so the Hessian need only pass the verdict. An estimate is then
/// far more accurate than any percentile of the refits.
const GOAL: Goal = Goal::new(Finish::Verified { curvature: 1e-2, distance: 1e-4 });

/// The most coordinates for which a first step takes the covariance matrix.
const MOST_DENSE: usize = 500;

/// Refits in the same working memory. A result may depend, within its error, on those before it.
pub(crate) struct Refitter<'f, 'a> {
    from: &'f Optimum,
    options: &'f Options,
    descent: Descent<'a>,
    slopes: Derivatives,
}

impl<'f, 'a> Refitter<'f, 'a> {
    pub fn new(model: &Model<'a>, from: &'f Optimum, options: &'f Options) -> Self {
        Self {
            from,
            options,
            descent: Descent::new(model, options),
            slopes: Derivatives::default(),
        }
    }

    /// The verified optimum of a model with the same coordinates and as many observations. It
    /// falls back on a whole `search`.
    pub fn refit(&mut self, model: &Model<'a>) -> Result<Vec<f64>> {
        if !has_integers(model) {
            self.descent.problem.switch(model);
            self.descent.problem.budget.renew();
            let (start, descent) = (self.start(model), &mut self.descent);
            let ending = descent.run_warm(&start, GOAL);
            let is_final = model.plan().starts.unimodal && ending.stop == Stop::Flat;
            if ending.stop == Stop::Regular || is_final {
                return Ok(judge(descent, ending)?.point);
            }
        }
        Ok(search(model, self.options)?.point)
    }

    /// The original's optimum, after a Newton step with its Hessian where that is safe to take unseen.
    fn start(&mut self, model: &Model) -> Vec<f64> {
        let Optimum { point, covariance, status, .. } = self.from;
        let mut start = point.clone();
        let is_regular = |own: &Status| matches!(own, Status::Interior | Status::Held);
        if !model.plan().starts.is_safe
            || point.len() > MOST_DENSE
            || !status.iter().all(is_regular)
            || covariance.is_ill_conditioned()
        {
            return start;
        }
        let evaluator = &mut self.descent.problem.evaluator;
        evaluator.evaluate(Quantity::Posterior, point, Order::Gradient, &mut self.slopes);
        for (at, column) in covariance.matrix().as_slice().chunks(point.len()).enumerate() {
            let change = -dot(column, &self.slopes.gradient);
            if change.is_normal() {
                start[at] = Chart::natural(point[at], &model.coordinates()[at]).shifted(change);
            }
        }
        start
    }
}
