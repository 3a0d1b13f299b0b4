//! Points to start a fit from, found from the data by the compiler's recipe.

mod bounds;
mod describe;
mod draws;
mod ode;
mod recipe;
mod regress;

mod further;

use wilks_plan::Order;

use self::bounds::Bounds;
use self::draws::draw;
use self::ode::Places;
use self::recipe::{Manner, Sample};
use crate::model::{Derivatives, Evaluator, Model, Quantity, Settings, State};

/// How many candidates are tried for a point where the objective is finite.
const MOST_RESCUES: usize = 64;
/// How many of them may be too stiff, as each of those spends its whole budget of steps.
const MOST_STIFF: usize = 4;
/// Stands in for a slope of 0 on a covariate that is infinite in some row, and so mostly a logarithm.
const SMALL_SLOPE: f64 = 0.1;

/// A fixed list of points, each inside the bounds and with held coordinates at their values.
/// The user's own starts are not among them.
pub(crate) struct Starts {
    bounds: Bounds,
    sample: Sample,
    slots: Vec<f64>,
    first: Vec<f64>,
    places: Places,
}

impl Starts {
    pub fn new(model: &Model, evaluator: &mut Evaluator) -> Self {
        Self::within(Bounds::new(model), model, evaluator)
    }

    /// The user's starts, with the best guess that they imply for the other coordinates.
    pub fn completed(model: &Model, evaluator: &mut Evaluator) -> Vec<f64> {
        let mut bounds = Bounds::new(model);
        for (at, own) in model.coordinates().iter().enumerate() {
            if let (Some(start), State::Free | State::Integer) = (own.start, own.state) {
                bounds.hold(at, start.clamp(own.lower, own.upper));
            }
        }
        Self::within(bounds, model, evaluator).first
    }

    fn within(bounds: Bounds, model: &Model, evaluator: &mut Evaluator) -> Self {
        let (sample, mut slots) = (Sample::new(model), Vec::new());
        let places = Places::new(model, &bounds);
        let placed = places.all.first().unwrap_or(&bounds);
        let first = sample.follow(model, evaluator, placed, &mut slots, Manner::default());
        let mut starts = Self { bounds, sample, slots, first, places };
        starts.orient(model, evaluator);
        if !model.plan().starts.is_safe && !objective(evaluator, &starts.first).is_finite() {
            starts.rescue(model, evaluator);
        }
        starts
    }

    /// Gives the slopes of infinite covariates a sign at which their rows are possible.
    fn orient(&mut self, model: &Model, evaluator: &mut Evaluator) {
        let slopes: Vec<usize> =
            model.infinite_slopes().filter(|&at| self.bounds.is_free(at)).collect();
        if slopes.is_empty() {
            return;
        }
        // A sign of 0 leaves each slope its own.
        let signed = |sign: f64| {
            let mut point = self.first();
            for &at in &slopes {
                let own = if point[at] == 0.0 { SMALL_SLOPE } else { point[at] };
                point[at] =
                    self.bounds.confine(at, if sign == 0.0 { own } else { own.copysign(sign) });
            }
            point
        };
        let candidates = [0.0, 1.0, -1.0].map(signed);
        if let Some(point) = candidates.into_iter().find(|p| objective(evaluator, p).is_finite()) {
            self.first = point;
        }
    }

    /// Looks for a first point at which the objective is finite.
    fn rescue(&mut self, model: &Model, evaluator: &mut Evaluator) {
        let (mut slots, mut stiff) = (self.slots.clone(), 0);
        for attempt in 0..MOST_RESCUES {
            let manner = Manner {
                candidate: attempt / 2,
                is_thorough: attempt < 2,
                is_flat: attempt % 2 == 1,
            };
            let mut point = self.sample.follow(model, evaluator, &self.bounds, &mut slots, manner);
            if attempt >= MOST_RESCUES / 2 || model.plan().starts.draws.is_empty() {
                self.shake(&mut point, manner.candidate, attempt as f64 / 4.0);
            }
            if objective(evaluator, &point).is_finite() {
                self.first = point;
                return;
            }
            stiff += usize::from(evaluator.was_stiff());
            if stiff == MOST_STIFF {
                break;
            }
        }
        self.first = [self.bounds.plain_point(), self.first.clone()]
            .into_iter()
            .find(|point| objective(evaluator, point).is_finite())
            .unwrap_or_else(|| self.first());
    }

    /// Stretches each coordinate by a factor of up to exp(±`reach`).
    fn shake(&self, point: &mut [f64], candidate: usize, reach: f64) {
        for (at, value) in point.iter_mut().enumerate() {
            let factor = (reach * (2.0 * draw(candidate, at) - 1.0)).exp();
            *value = self.bounds.stretch(at, *value, factor);
        }
    }

    /// The best guess, at which the objective is finite if at all possible.
    pub fn first(&self) -> Vec<f64> {
        self.first.clone()
    }

    /// How many starts are enough if they agree, where cheap fits have already tried many.
    pub fn enough(&self) -> Option<usize> {
        Some(self.places.fitted).filter(|&fitted| fitted > 0)
    }
}

/// Whether some start gives the model a finite objective.
pub(crate) fn is_possible(model: &Model) -> bool {
    let mut evaluator = model.evaluator(Settings::default());
    let first = Starts::new(model, &mut evaluator).first;
    objective(&mut evaluator, &first).is_finite()
}

fn objective(evaluator: &mut Evaluator, point: &[f64]) -> f64 {
    let mut result = Derivatives::default();
    evaluator.evaluate(Quantity::Posterior, point, Order::Value, &mut result);
    result.value
}
