//! The optimiser's surface for the layers above it.
#![allow(unused_variables)]

use nalgebra::DMatrix;
use wilks_plan::Side;

use super::Options;
use crate::{Model, Result};

/// Where a coordinate stands at an optimum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    /// It has a standard error.
    Interior,
    /// On a declared bound or the edge of a support.
    Bound(Side),
    /// Pinned by a corner of the objective, or moved only along with such corners.
    Kink,
    /// At +∞, where its family becomes a simpler one.
    Limit,
    Integer,
    /// Fixed, a baseline, or unused.
    Held,
}

/// A verified local minimum of the negative log-posterior.
#[derive(Clone, Debug)]
pub(crate) struct Optimum {
    /// Every coordinate.
    pub point: Vec<f64>,
    /// The negative log-posterior.
    pub value: f64,
    pub status: Vec<Status>,
    pub covariance: Covariance,
    /// Every combination of the integer coordinates that was tried, in lexical order.
    pub integers: Vec<Combination>,
    /// The evaluations that the search took.
    pub evaluations: usize,
}

/// Values of the integer coordinates, in their order in a point.
#[derive(Clone, Debug)]
pub(crate) struct Combination {
    pub integers: Vec<f64>,
    /// The least negative log-posterior given them: +∞ if impossible, and NaN if it has no bound.
    pub value: f64,
}

/// The inverse Hessian over interior coordinates, on the declared scale. Indices are coordinates,
/// and those that are not interior count as constants.
#[derive(Clone, Debug)]
pub(crate) struct Covariance;

impl Covariance {
    pub fn variance(&self, coordinate: usize) -> f64 {
        todo!()
    }
    /// The variance of a sum of slopes times coordinates, which may repeat. It goes through the
    /// factor, so it is accurate where the matrix is ill-conditioned.
    pub fn variance_of(&self, slopes: &[(usize, f64)]) -> f64 {
        todo!()
    }
    /// B, with a row for each coordinate and a column for each interior one, such that BᵀHB = I
    /// and BBᵀ is the covariance. Built on first use.
    pub fn basis(&self) -> &DMatrix<f64> {
        todo!()
    }
    /// BBᵀ, with a row and column for each coordinate. Built on first use.
    pub fn matrix(&self) -> &DMatrix<f64> {
        todo!()
    }
    /// Whether the plain Hessian was too ill-conditioned to use, so that other sums over rows
    /// should also be taken in `basis`.
    pub fn is_ill_conditioned(&self) -> bool {
        todo!()
    }
}

/// The whole default fit. It checks `options`, and installs their threads.
pub(crate) fn search(model: &Model, options: &Options) -> Result<Optimum> {
    todo!()
}

/// A fit, with the verdict, of a model with the same coordinates as the one that gave `from`,
/// starting there. It falls back on `search` if that fails.
pub(crate) fn refit(model: &Model, from: &Optimum, options: &Options) -> Result<Optimum> {
    todo!()
}

/// What a constrained minimum holds at a given value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    /// A free coordinate, continuous or integer.
    Coordinate(usize),
    /// A report, on one row if it has rows (else 0).
    Report { report: usize, row: usize },
}

/// How closely to solve.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Accuracy {
    /// The minimum to about 1e-4: for curves, contours and bracketing.
    Loose,
    /// The minimum to about 1e-9: for limits and tests.
    Tight,
}

/// A point on a profile: the minimum given the targets' values.
#[derive(Clone, Debug)]
pub(crate) struct Solution {
    /// The targets' values.
    pub values: Vec<f64>,
    /// The least negative log-posterior, which may be an infimum that a runaway parameter only
    /// approaches. It is +∞ if the values are impossible or out of a report's reach.
    pub minimum: f64,
    /// Every coordinate.
    pub point: Vec<f64>,
    /// The derivative of `minimum` in each target's value; NaN for an integer or at +∞.
    pub slopes: Vec<f64>,
    /// Its second derivatives. They may be 0, negative or NaN away from a regular optimum.
    pub curvature: DMatrix<f64>,
    /// The derivative of `point` in each target's value, a column each.
    pub tangent: DMatrix<f64>,
}

/// Minimises with some targets held, again and again, over continuous and integer coordinates.
pub(crate) struct Constrained<'a>(Model<'a>);

impl<'a> Constrained<'a> {
    /// Any number of coordinates and reports, without repeats. It is `Send`.
    pub fn new(
        model: &Model<'a>,
        optimum: &Optimum,
        targets: &[Target],
        options: &Options,
    ) -> Self {
        todo!()
    }
    /// The optimum, as a point on the profile.
    pub fn origin(&mut self) -> Solution {
        todo!()
    }
    /// The minimum given `values`, which must be within the targets' bounds. It follows the
    /// tangent from `from`, a finite solution, in shorter steps if it must, so pass the nearest.
    /// Fails with `NotConverged`, or with `NoFiniteOptimum` if the objective has no lower bound.
    pub fn solve(
        &mut self,
        values: &[f64],
        from: &Solution,
        accuracy: Accuracy,
    ) -> Result<Solution> {
        todo!()
    }
}

/// A fit, with the verdict, from this point alone: for a better optimum that a profile has found.
pub(crate) fn polish(model: &Model, point: &[f64], options: &Options) -> Result<Optimum> {
    todo!()
}
