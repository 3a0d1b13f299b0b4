//! The model's surface for the layers above it.
#![allow(unused_variables)]

use std::marker::PhantomData;

use nalgebra::DMatrix;
use wilks_plan::{Order, Plan, Program};

use crate::Result;

/// One entry of a *point*: a scalar parameter, or an element of a vector. A point has every
/// coordinate, in declared order, with integers, baselines and fixed parameters among them.
#[derive(Clone, Debug)]
pub(crate) struct Coordinate {
    /// Its declaration, in `plan.parameters`.
    pub parameter: usize,
    /// Its least value, from the declaration and from any support edge. Included; may be −∞.
    pub lower: f64,
    pub upper: f64,
    /// The user's start.
    pub start: Option<f64>,
    pub state: State,
}

/// Whether, and how, a fit may move a coordinate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum State {
    Free,
    /// Free, over the integers from `lower` to `upper`.
    Integer,
    /// Held by `fix`.
    Fixed(f64),
    /// Held at 0.
    Baseline,
    /// No term that still counts uses it, as after `without_priors`. Give it any value.
    Unused,
}

/// A likelihood with its priors and data.
#[derive(Clone)]
pub struct Model<'a>(PhantomData<&'a ()>);

impl<'a> Model<'a> {
    pub(crate) fn plan(&self) -> &'static Plan {
        todo!()
    }
    pub(crate) fn coordinates(&self) -> &[Coordinate] {
        todo!()
    }
    /// A coordinate's name, such as `rate` or `beta[age]`. Names are built on first use.
    pub(crate) fn name(&self, coordinate: usize) -> &str {
        todo!()
    }
    /// The coordinate with this name, if any.
    pub(crate) fn find(&self, name: &str) -> Option<usize> {
        todo!()
    }
    /// The coordinates of a declared parameter.
    pub(crate) fn span(&self, parameter: usize) -> std::ops::Range<usize> {
        todo!()
    }
    /// The names of the free continuous parameters.
    pub fn names(&self) -> Vec<&str> {
        todo!()
    }
    /// A model with this start.
    pub fn start(&self, name: &str, value: f64) -> Result<Self> {
        todo!()
    }
    /// A model with this parameter held, and its prior dropped.
    pub fn fix(&self, name: &str, value: f64) -> Result<Self> {
        todo!()
    }
    /// A model that owns its data.
    pub fn into_owned(self) -> Model<'static> {
        todo!()
    }
    /// Whether any prior still counts.
    pub(crate) fn has_prior(&self) -> bool {
        todo!()
    }
    pub(crate) fn without_priors(&self) -> Self {
        todo!()
    }
    /// The number of observations, as `Fit::n` defines it.
    pub(crate) fn observation_count(&self) -> f64 {
        todo!()
    }
    /// The length of a row set.
    pub(crate) fn row_count(&self, rows: usize) -> usize {
        todo!()
    }
    /// The most rows that one evaluation sweeps, after statistics and repeated rows have collapsed.
    pub(crate) fn swept_rows(&self) -> usize {
        todo!()
    }
    /// A declared or derived column, or a declared or derived constant.
    pub(crate) fn column(&self, column: usize) -> &[f64] {
        todo!()
    }
    pub(crate) fn constant(&self, constant: usize) -> f64 {
        todo!()
    }
    /// The weight of each row of a term's row set, or `None` if all are 1.
    pub(crate) fn weights(&self, term: usize) -> Option<&[f64]> {
        todo!()
    }
    /// The names of a row set's rows, if they are the named elements of a vector parameter.
    pub(crate) fn row_names(&self, rows: usize) -> Option<&[String]> {
        todo!()
    }
    /// The model on about `rows` rows of each larger pass, a fixed spread of them, with weights
    /// scaled up so that its objective estimates this one's. Only for `Evaluator::evaluate`.
    pub(crate) fn subsample(&self, rows: usize) -> Self {
        todo!()
    }
    /// The model with new weights for each term where `weights` has some, in place of the user's.
    /// Bounds from support edges follow; the user's own reductions, such as `mean(x)`, stay.
    pub(crate) fn reweighted(&self, weights: Vec<Option<Vec<f64>>>) -> Self {
        todo!()
    }
    /// The model with each weighted row repeated, so that every weight is 1. Fails unless whole.
    pub(crate) fn expanded(&self) -> Result<Self> {
        todo!()
    }
    /// The model with new values in the columns that `Observation::response` names.
    pub(crate) fn with_responses(&self, responses: Vec<(usize, Vec<f64>)>) -> Result<Self> {
        todo!()
    }
    /// Working memory for evaluations. It is cheap to make, and `Send`.
    pub(crate) fn evaluator(&self, settings: Settings) -> Evaluator<'a> {
        todo!()
    }
}

/// How an evaluator works.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings {
    /// Whether a large sweep may use the current rayon pool. The bits are the same either way.
    pub parallel: bool,
    /// The relative tolerance for differential equations.
    pub ode_tolerance: f64,
    /// The most steps in one solve.
    pub ode_steps: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self { parallel: true, ode_tolerance: 1e-9, ode_steps: 100_000 }
    }
}

/// What to evaluate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Quantity {
    /// The negative log-posterior.
    Posterior,
    /// The negative log-likelihood.
    Likelihood,
    /// The negative log-posterior with expected curvature (Gauss-Newton, for Normal rows) in place
    /// of the Hessian, for each term that has `expected`.
    Expected,
    /// A report, on one row if it has rows (else 0).
    Report { report: usize, row: usize },
}

/// A value with its derivatives in every coordinate. Those beyond the order asked for are stale.
#[derive(Clone, Debug, Default)]
pub(crate) struct Derivatives {
    pub value: f64,
    pub gradient: Vec<f64>,
    /// Full and symmetric.
    pub hessian: DMatrix<f64>,
}

/// A formula that has a value for each row.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Rowwise {
    /// A term's log-likelihood or log-prior (not negated), before its weights.
    Term(usize),
    Report(usize),
    /// The argument of a kink.
    Kink(usize),
}

/// Some consecutive rows with their gradients, which are sparse.
pub(crate) struct RowBlock<'b> {
    pub first_row: usize,
    pub values: &'b [f64],
    /// For each row in turn, `width` pairs of a coordinate and a slope. A coordinate may repeat.
    pub slopes: &'b [(usize, f64)],
    pub width: usize,
}

/// Evaluates one model.
pub(crate) struct Evaluator<'a> {
    model: Model<'a>,
    /// The width over which each of `plan.kinks` is rounded off. All start at 0.
    pub smoothing: Vec<f64>,
}

impl<'a> Evaluator<'a> {
    /// A negative log-posterior or likelihood is +∞ where the point is impossible. Declared bounds
    /// are the caller's to keep.
    pub fn evaluate(
        &mut self,
        quantity: Quantity,
        point: &[f64],
        order: Order,
        into: &mut Derivatives,
    ) {
        todo!()
    }
    /// The value, Bᵀg and BᵀHB for a `basis` B with a row for each coordinate. Rows are transformed
    /// before they are summed, and linear predictors are summed with compensation, so this is
    /// accurate where H itself is too ill-conditioned. It is several times slower.
    pub fn evaluate_in_basis(
        &mut self,
        quantity: Quantity,
        point: &[f64],
        basis: &DMatrix<f64>,
        into: &mut Derivatives,
    ) {
        todo!()
    }
    /// Visits every row in order, with slopes if `order` is `Gradient`.
    pub fn rows(
        &mut self,
        formula: Rowwise,
        point: &[f64],
        order: Order,
        visit: &mut dyn FnMut(RowBlock),
    ) {
        todo!()
    }
    /// The outputs of a program without derivatives, such as an `Observation`'s, each as a column.
    /// `select` picks rows of the row set, repeats allowed, and `argument` has a value for each
    /// row picked. A program of data alone ignores `point`.
    pub fn columns(
        &mut self,
        program: &Program,
        rows: Option<usize>,
        point: &[f64],
        select: Option<&[u32]>,
        argument: Option<&[f64]>,
    ) -> Vec<Vec<f64>> {
        todo!()
    }
    /// Why the last evaluation could not solve the differential equations, if it could not.
    pub fn ode_failure(&self) -> Option<String> {
        todo!()
    }
}
