//! What is known of a `~` statement on data, for summaries, comparisons, simulation and plots.

use serde::{Deserialize, Serialize};

use crate::Program;

/// What a distribution's density is with respect to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Measure {
    /// Length, perhaps with a few points that have a probability of their own.
    Continuous,
    /// Counting: the density is a probability.
    Discrete,
}

/// The form of the left side of `~`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Form {
    /// `y`
    Exact,
    /// `lo..hi`, `t..` or `..t`
    Censored,
    /// The difference of two windows.
    Delay,
}

/// A `~` statement on data.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Observation {
    /// The left side, as typed.
    pub subject: String,
    /// The right side, as typed.
    pub distribution: String,
    /// The term that holds it.
    pub term: usize,
    /// The row set.
    pub rows: usize,
    /// The form of the left side.
    pub form: Form,
    /// What the density is with respect to.
    pub measure: Measure,
    /// For an exact value, the column that a simulation replaces.
    pub response: Option<usize>,
    /// Whether it is a Normal whose mean is linear in the parameters, with this parameter as sigma.
    pub linear_normal_sigma: Option<usize>,
    /// From data alone, gives for each row: 1 if it takes this statement's branch; the least and
    /// greatest value that it may have, equal if exact and infinite if open; and, for a delay, the
    /// width of the exposure window (else 0).
    pub seen: Program,
    /// Gives for each row 1 if it adds a density to the likelihood, and 0 if a probability.
    pub is_density: Program,
    /// Gives each row's log-density and cdf at `Argument(0)`.
    pub curve: Program,
    /// Gives each row's quantile at `Argument(0)`.
    pub quantile: Program,
    /// Gives each row's mean.
    pub mean: Program,
    /// Whether the distribution differs between rows.
    pub varies_by_row: bool,
    /// The declared data that the distribution uses, those of an ODE's times included.
    pub covariates: Vec<usize>,
}
