//! What is asked of a constrained minimum, and what it gives.

use nalgebra::DMatrix;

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
