//! Recipes for starting values.

use serde::{Deserialize, Serialize};

use crate::{Input, Program};

/// What the compiler knows about where to start.
///
/// The steps build a point, and share numbered *slots* of scalars, which their programs load as
/// `Load::Argument`. Some slots are draws: ½ for the first point, and other numbers between 0 and
/// 1 for further candidates.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Starts {
    /// Whether the log-posterior is known to have no second optimum, so that one start is enough.
    pub unimodal: bool,
    /// Whether the first point is sure to be possible, so that it need not be tried.
    pub is_safe: bool,
    /// The work, in order.
    pub steps: Vec<StartStep>,
    /// How many slots there are.
    pub slots: usize,
    /// The slots that are draws.
    pub draws: Vec<usize>,
    /// Parameters, each with the two constants between which its prior confines it.
    pub supports: Vec<(usize, [usize; 2])>,
    /// For each two arms of a mixture that differ only in their parameters, those in pairs.
    pub twins: Vec<Vec<[usize; 2]>>,
    /// How many further candidates to rank by the objective in one round.
    pub candidates: usize,
    /// How many of them to fit from.
    pub kept: usize,
}

/// One step towards a starting point. Its program sees the point so far.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum StartStep {
    /// Fills slots with a sample's total weight, mean, sd, least and greatest value, then quantiles.
    Describe {
        /// The row set.
        rows: usize,
        /// Gives each row's weight and value, then the level of each quantile.
        program: Program,
        /// The first slot.
        slot: usize,
        /// Whether it gives the same for every candidate.
        is_data: bool,
    },
    /// Gives every element of a parameter one value.
    Set {
        /// The parameter, by declaration.
        parameter: usize,
        /// Gives the value.
        program: Program,
    },
    /// Moves parameters that enter linearly, by least squares.
    Regress(Regression),
}

impl StartStep {
    /// How many slots a `Describe` fills before its quantiles.
    pub const STATISTICS: usize = 5;
}

/// A linear least-squares problem for a change in some parameters.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Regression {
    /// The row set.
    pub rows: usize,
    /// Gives each row's weight and residual; then 0 to use every row, or a seed to pick a few by;
    /// then what multiplies each input.
    pub program: Program,
    /// What may change: scalar parameters, and predictors of one vector parameter each.
    pub inputs: Vec<Input>,
    /// What becomes of the residuals' mean.
    pub level: Level,
}

/// What a regression does about the mean of its residuals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Level {
    /// It is fitted with the rest.
    Fitted,
    /// Nothing else is fitted.
    Alone,
    /// A parameter outside the regression will take it up.
    Elsewhere,
}
