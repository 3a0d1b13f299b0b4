//! What a fit finds.

use wilks_plan::Side;

use super::Covariance;

/// Where a coordinate stands at an optimum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    /// It has a standard error.
    Interior,
    /// On a declared bound, or the edge of a support that it alone sets.
    Bound(Side),
    /// Pinned, along with others, by the edge of a support or of an argument's range.
    Edge,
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
}

/// Values of the integer coordinates, in their order in a point.
#[derive(Clone, Debug)]
pub(crate) struct Combination {
    pub integers: Vec<f64>,
    /// The least negative log-posterior given them: +∞ if impossible, and NaN if it has no bound.
    pub value: f64,
}
