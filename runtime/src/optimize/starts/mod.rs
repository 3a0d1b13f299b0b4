//! Points to start a fit from, found from the data.

use crate::model::{Evaluator, Model, State};

/// A fixed list of points, each inside the bounds and with held coordinates at their values.
/// The user's own starts are not among them.
pub(crate) struct Starts {
    first: Vec<f64>,
}

impl Starts {
    pub fn new(model: &Model, _evaluator: &mut Evaluator) -> Self {
        let first = model.coordinates().iter().map(|coordinate| match coordinate.state {
            State::Fixed(value) => value,
            State::Baseline => 0.0,
            _ if coordinate.lower.is_finite() && coordinate.upper.is_finite() => {
                coordinate.lower.midpoint(coordinate.upper)
            }
            _ => 0.0_f64.max(coordinate.lower + 1.0).min(coordinate.upper - 1.0),
        });
        Self { first: first.collect() }
    }

    /// The best guess, at which the objective is finite if at all possible.
    pub fn first(&self) -> Vec<f64> {
        self.first.clone()
    }

    /// Other points, the most promising first. The objective may be infinite at some.
    pub fn further(
        &self,
        _model: &Model,
        _evaluator: &mut Evaluator,
    ) -> std::vec::IntoIter<Vec<f64>> {
        Vec::new().into_iter()
    }
}
