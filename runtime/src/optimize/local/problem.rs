//! The function that a descent minimises: an objective, a box, held coordinates and tied reports.

use nalgebra::DMatrix;
use wilks_plan::{Order, Shape};

use super::budget::Budget;
use super::corners::Corners;
use super::ties::Ties;
use crate::model::{Derivatives, Evaluator, Quantity, Settings, State};
use crate::{Model, Options};

/// A point with the objective's derivatives there.
#[derive(Clone, Debug, Default)]
pub(crate) struct Site {
    pub point: Vec<f64>,
    pub derivatives: Derivatives,
}

impl Site {
    pub fn value(&self) -> f64 {
        self.derivatives.value
    }
}

/// What to minimise, and over what.
pub(crate) struct Problem<'a> {
    pub model: Model<'a>,
    pub evaluator: Evaluator<'a>,
    pub quantity: Quantity,
    /// Whether each coordinate must keep its value.
    pub held: Vec<bool>,
    pub ties: Ties,
    pub corners: Corners,
    pub budget: Budget,
    /// The number of observations, and at least 1.
    pub observations: f64,
    /// The coordinates of the largest vector parameter, if worth searching for a diagonal block.
    pub levels: std::ops::Range<usize>,
    /// Why the differential equations last could not be solved.
    pub ode_failure: Option<String>,
    settings: Settings,
}

impl<'a> Problem<'a> {
    pub fn new(model: &Model<'a>, options: &Options) -> Self {
        let (settings, parameters) = (options.settings(), &model.plan().parameters);
        let vectors =
            (0..parameters.len()).filter(|&i| matches!(parameters[i].shape, Shape::Vector { .. }));
        let largest = vectors.map(|i| model.span(i)).max_by_key(ExactSizeIterator::len);
        Self {
            model: model.clone(),
            evaluator: model.evaluator(settings),
            quantity: Quantity::Posterior,
            held: model
                .coordinates()
                .iter()
                .map(|coordinate| coordinate.state != State::Free)
                .collect(),
            ties: Ties::default(),
            corners: Corners::default(),
            budget: Budget::new(options),
            observations: model.observation_count().max(1.0),
            levels: largest.filter(|span| span.len() >= 32).unwrap_or_default(),
            ode_failure: None,
            settings,
        }
    }

    /// Turns to a model with the same coordinates, such as a subsample, on the same budget.
    pub fn switch(&mut self, model: &Model<'a>) {
        self.model = model.clone();
        self.evaluator = model.evaluator(self.settings);
        self.corners = Corners::default();
    }

    /// Whether +∞ is a proper value of the coordinate.
    pub fn has_limit(&self, coordinate: usize) -> bool {
        let coordinate = &self.model.coordinates()[coordinate];
        coordinate.upper == f64::INFINITY
            && self.model.plan().parameters[coordinate.parameter].has_limit
    }

    /// Whether the model could be explaining the data. No observation that it explains adds more
    /// than the log of the greatest number.
    pub fn is_plausible(&self, value: f64) -> bool {
        value < 1e3 * self.observations
    }

    /// The error that summing rows and solving differential equations may leave in a value.
    pub fn rounding(&self, value: f64) -> f64 {
        let solver =
            if self.model.plan().ode.is_some() { self.settings.ode_tolerance } else { 0.0 };
        (8.0 * f64::EPSILON + 10.0 * solver) * (value.abs() + self.observations)
    }

    /// Evaluates the site, after moving the pivots of any ties, and in a basis if one is given.
    /// The value is +∞ unless it is finite and the budget allowed it.
    pub fn evaluate(&mut self, site: &mut Site, order: Order, basis: Option<&DMatrix<f64>>) {
        let Self { model, evaluator, quantity, ties, .. } = self;
        let Site { point, derivatives } = site;
        derivatives.value = f64::INFINITY;
        if !self.budget.spend() {
            return;
        }
        match basis {
            _ if !ties.is_empty() => {
                if ties.restore(model, evaluator, point) {
                    ties.evaluate(*quantity, evaluator, point, order, basis, derivatives);
                }
            }
            Some(basis) => evaluator.evaluate_in_basis(*quantity, point, basis, derivatives),
            None => evaluator.evaluate(*quantity, point, order, derivatives),
        }
        if !derivatives.value.is_finite() {
            derivatives.value = f64::INFINITY;
            self.ode_failure = evaluator.ode_failure();
        }
    }
}
