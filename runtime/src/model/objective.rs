//! The negative log-posterior in the free parameters, as a closure and for argmin's solvers.

use argmin::core::{CostFunction, Gradient, Hessian};
use nalgebra::DMatrix;
use wilks_plan::Order;

use super::{Derivatives, Evaluator, Model, Quantity, Settings, State};
use crate::{Error, ErrorKind, Result};

/// The most free parameters in a dense Hessian or covariance, which then takes 200 MB.
const MOST_DENSE: usize = 5000;

/// An evaluator that takes `theta` in place of a whole point.
struct Objective<'a> {
    evaluator: Evaluator<'a>,
    free: Vec<usize>,
    point: Vec<f64>,
    derivatives: Derivatives,
}

impl<'a> Objective<'a> {
    fn new(model: &Model<'a>) -> Self {
        let held = model.coordinates.iter().map(|own| match own.state {
            State::Fixed(value) => value,
            _ => own.start.unwrap_or(0f64.clamp(own.lower, own.upper.max(own.lower))),
        });
        let (evaluator, free) = (model.evaluator(Settings::default()), model.free().collect());
        Self { evaluator, free, point: held.collect(), derivatives: Derivatives::default() }
    }

    /// The value at `theta`, which has the right length. Derivatives are NaN where it is +∞.
    fn evaluate(&mut self, theta: &[f64], order: Order) -> f64 {
        let mut is_inside = true;
        for (&at, &value) in self.free.iter().zip(theta) {
            let own = &self.evaluator.model.coordinates[at];
            is_inside &= own.lower <= value && value <= own.upper;
            self.point[at] = value;
        }
        if is_inside {
            self.choose_integers();
            self.evaluator.evaluate(Quantity::Posterior, &self.point, order, &mut self.derivatives);
        }
        if !is_inside || self.derivatives.value == f64::INFINITY {
            self.derivatives.reset(self.point.len(), order);
            self.derivatives.value = f64::INFINITY;
            self.derivatives.gradient.fill(f64::NAN);
            self.derivatives.hessian.fill(f64::NAN);
        }
        self.derivatives.value
    }

    /// Sets the integer parameters to the combination that is best at the present point.
    fn choose_integers(&mut self) {
        if self.evaluator.model.coordinates.iter().all(|own| own.state != State::Integer) {
            return;
        }
        let model = self.evaluator.model.clone();
        let mut best = (f64::INFINITY, self.point.clone());
        for combination in 0..model.integer_combinations().unwrap_or(0) {
            model.set_integers(combination, &mut self.point);
            self.evaluator.evaluate(
                Quantity::Posterior,
                &self.point,
                Order::Value,
                &mut self.derivatives,
            );
            if self.derivatives.value < best.0 {
                best = (self.derivatives.value, self.point.clone());
            }
        }
        self.point = best.1;
    }

    fn checked(model: &Model<'a>, theta: &[f64], order: Order) -> Result<Self> {
        let mut objective = Self::new(model);
        let (given, wanted) = (theta.len(), objective.free.len());
        if given != wanted {
            return Err(Error::usage(format!(
                "theta has {given} values but the model has {wanted} free parameters"
            )));
        }
        model.integer_combinations()?;
        if order == Order::Hessian {
            model.refuse_too_dense()?;
        }
        objective.evaluate(theta, order);
        Ok(objective)
    }

    fn gradient(&self) -> impl Iterator<Item = f64> {
        self.free.iter().map(|&at| self.derivatives.gradient[at])
    }

    fn into_closure(mut self) -> impl FnMut(&[f64], &mut [f64]) -> f64 + Send + use<'a> {
        let is_usable = self.evaluator.model.integer_combinations().is_ok();
        move |theta, gradient| {
            if theta.len() != self.free.len() || gradient.len() != theta.len() || !is_usable {
                gradient.fill(f64::NAN);
                return f64::NAN;
            }
            let value = self.evaluate(theta, Order::Gradient);
            gradient.iter_mut().zip(self.gradient()).for_each(|(slot, slope)| *slot = slope);
            value
        }
    }
}

impl<'a> Model<'a> {
    /// The compiled closure. From `theta`, in the order of [`Model::names`] and on the declared
    /// scale, it fills the gradient and returns the negative log-posterior.
    ///
    /// It returns `+inf` outside the domain, and NaN if either slice has the wrong length. Integer
    /// parameters take their best values.
    pub fn objective(&self) -> impl FnMut(&[f64], &mut [f64]) -> f64 + Send + use<'a> {
        Objective::new(self).into_closure()
    }

    /// [`Model::objective`] with compiled loops on lanes of at most `width`, for tests of the lanes.
    #[doc(hidden)]
    pub fn objective_within(
        &self,
        width: usize,
    ) -> impl FnMut(&[f64], &mut [f64]) -> f64 + Send + use<'a> {
        let mut objective = Objective::new(self);
        objective.evaluator.work.width = width;
        objective.into_closure()
    }

    /// The exact Hessian of [`Model::objective`] at `theta`.
    ///
    /// # Errors
    /// If `theta` has the wrong length or is outside the domain, or there are over 5,000 parameters.
    pub fn hessian(&self, theta: &[f64]) -> Result<DMatrix<f64>> {
        let Objective { free, derivatives, .. } = Objective::checked(self, theta, Order::Hessian)?;
        if derivatives.value == f64::INFINITY {
            return Err(Error::usage(
                "theta is outside the model's domain, where there is no Hessian",
            ));
        }
        Ok(DMatrix::from_fn(free.len(), free.len(), |i, j| derivatives.hessian[(free[i], free[j])]))
    }

    /// Refuses a model whose dense Hessian would be too large to allocate.
    pub(crate) fn refuse_too_dense(&self) -> Result<()> {
        let count = self.coordinates.len();
        if count <= MOST_DENSE {
            return Ok(());
        }
        let largest =
            (0..self.plan().parameters.len()).max_by_key(|&parameter| self.span(parameter).len());
        let (name, own) =
            largest.map_or(("", 0), |at| (&self.plan().parameters[at].name, self.span(at).len()));
        Err(Error::new(
            ErrorKind::Limit,
            format!(
                "the model has {count} parameters, {own} of them in `{name}`, and the limit for a fit or a Hessian is {MOST_DENSE}; merge rare levels, or fit groups apart"
            ),
        ))
    }

    /// How many combinations the integer parameters have, which is 1 if there are none.
    pub(crate) fn integer_combinations(&self) -> Result<usize> {
        const MOST: f64 = 1e6;
        let integers = || {
            (0..self.coordinates.len()).filter(|&at| self.coordinates[at].state == State::Integer)
        };
        let count: f64 = integers()
            .map(|at| self.coordinates[at].upper - self.coordinates[at].lower + 1.0)
            .product();
        if count <= MOST {
            return Ok(count as usize);
        }
        let names: Vec<&str> = integers().map(|at| self.name(at)).collect();
        Err(Error::new(
            ErrorKind::Limit,
            format!(
                "there are {count} values of `{}` to try, and the limit is {MOST}; narrow the range",
                names.join("`, `")
            ),
        ))
    }

    /// Sets the integer coordinates of `point` to their combination number `combination`.
    pub(crate) fn set_integers(&self, mut combination: usize, point: &mut [f64]) {
        for (own, value) in
            self.coordinates.iter().zip(point).rev().filter(|(own, _)| own.state == State::Integer)
        {
            let count = (own.upper - own.lower) as usize + 1;
            *value = own.lower + (combination % count) as f64;
            combination /= count;
        }
    }
}

impl CostFunction for Model<'_> {
    type Param = Vec<f64>;
    type Output = f64;

    fn cost(&self, theta: &Vec<f64>) -> Result<f64, argmin::core::Error> {
        Ok(Objective::checked(self, theta, Order::Value)?.derivatives.value)
    }
}

impl Gradient for Model<'_> {
    type Param = Vec<f64>;
    type Gradient = Vec<f64>;

    fn gradient(&self, theta: &Vec<f64>) -> Result<Vec<f64>, argmin::core::Error> {
        Ok(Objective::checked(self, theta, Order::Gradient)?.gradient().collect())
    }
}

impl Hessian for Model<'_> {
    type Param = Vec<f64>;
    type Hessian = Vec<Vec<f64>>;

    fn hessian(&self, theta: &Vec<f64>) -> Result<Vec<Vec<f64>>, argmin::core::Error> {
        Ok(Model::hessian(self, theta)?
            .column_iter()
            .map(|column| column.iter().copied().collect())
            .collect())
    }
}
