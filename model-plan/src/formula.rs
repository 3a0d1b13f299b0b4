//! Sums over rows, with their derivatives in the few inputs through which rows see parameters.

use serde::{Deserialize, Serialize};

use crate::{Order, Program};

/// The parameters in one term of a linear predictor. Both parameters and data are by declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Coefficient {
    /// A scalar parameter.
    Scalar(usize),
    /// `dot(matrix, parameter)`
    Dot {
        /// The matrix.
        matrix: usize,
        /// The vector parameter.
        parameter: usize,
    },
    /// `parameter[factor]`
    Gather {
        /// The factor.
        factor: usize,
        /// The vector parameter.
        parameter: usize,
    },
    /// A vector parameter, with a row for each element.
    Elements(usize),
}

impl Coefficient {
    /// The parameter, by declaration.
    #[inline]
    pub fn parameter(self) -> usize {
        match self {
            Self::Scalar(parameter) | Self::Elements(parameter) => parameter,
            Self::Dot { parameter, .. } | Self::Gather { parameter, .. } => parameter,
        }
    }
}

/// scale × column × coefficient.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct PredictorTerm {
    /// The parameters.
    pub coefficient: Coefficient,
    /// A number that multiplies them.
    pub scale: f64,
    /// A column that multiplies them. A `Dot` has none.
    pub column: Option<usize>,
}

/// A sum that is linear in the parameters.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Predictor {
    /// The row set.
    pub rows: usize,
    /// What it adds up.
    pub terms: Vec<PredictorTerm>,
}

/// A way in which rows depend on parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Input {
    /// A scalar parameter, by declaration.
    Parameter(usize),
    /// A reduction that depends on parameters.
    Total(usize),
    /// A linear predictor.
    Predictor(usize),
    /// A reading of the differential equations' solution.
    State(usize),
}

/// How a kernel gives a value or a derivative. Indices are into its program's outputs.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Partial {
    /// It is 0.
    Zero,
    /// As a scalar, already summed over the rows.
    Summed(usize),
    /// For each row, already times its weight, and yet to be multiplied by a scalar.
    Rows {
        /// The rows.
        values: usize,
        /// The scalar.
        scale: usize,
        /// Whether the rows depend on data alone.
        is_constant: bool,
    },
}

/// A program that gives a value and its derivatives in some inputs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Kernel {
    /// The work.
    pub program: Program,
    /// The results, laid out by `Partials`.
    pub partials: Vec<Partial>,
}

/// An expression, with a kernel for each order of derivative.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Formula {
    /// The row set, or `None` for a scalar.
    pub rows: Option<usize>,
    /// What the derivatives are in.
    pub inputs: Vec<Input>,
    /// The kernels, by order.
    pub kernels: [Kernel; 3],
}

impl Formula {
    /// The kernel that gives derivatives up to `order`.
    #[inline]
    pub fn kernel(&self, order: Order) -> &Kernel {
        &self.kernels[order as usize]
    }
}

/// A part of a term, arranged for speed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pass {
    /// Sweeps over data alone, whose outputs in turn are the pass's statistics.
    pub statistics: Vec<Program>,
    /// The sum, from the statistics and what must still be done for each row.
    pub formula: Formula,
}

/// Where a term counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    /// `~` on data.
    Observed,
    /// `loglik +=`
    CustomLikelihood,
    /// `~` on this parameter.
    Prior(usize),
    /// `logprior +=`
    CustomPrior,
}

impl Role {
    /// Whether it counts in the likelihood.
    #[inline]
    pub fn is_likelihood(self) -> bool {
        matches!(self, Self::Observed | Self::CustomLikelihood)
    }
}

/// One end of a range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Side {
    /// The least value.
    Lower,
    /// The greatest value.
    Upper,
}

/// A bound that a support puts on a parameter: through the data, or as that of its prior.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Edge {
    /// The parameter, by declaration.
    pub parameter: usize,
    /// Which of its bounds.
    pub side: Side,
    /// Gives the bound, from the rows that have weight.
    pub program: Program,
}

/// A weighted sum over a row set. Statements on the same rows with the same weight share a term.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Term {
    /// Where it counts.
    pub role: Role,
    /// The column of the user's weights.
    pub weight: Option<usize>,
    /// The parameters that it uses, by declaration.
    pub parameters: Vec<usize>,
    /// The sum, as passes that add up to it.
    pub passes: Vec<Pass>,
    /// The same sum row by row, with derivatives that take 0 × ∞ as 0.
    pub rowwise: Formula,
    /// The last kernel of `rowwise` with expected curvature, where that has a closed form.
    pub expected: Option<Kernel>,
    /// Whether every row is an exact value from a Normal, so that `expected` is Gauss-Newton.
    pub is_least_squares: bool,
    /// The bounds that it implies.
    pub edges: Vec<Edge>,
    /// Gives 1 for each row that some statement's branch takes, unless all rows are taken.
    pub taken: Option<Program>,
}

/// A reduction that depends on parameters.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Total {
    /// How the rows are reduced.
    pub fold: crate::Fold,
    /// The rows.
    pub formula: Formula,
}

/// A `report`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Report {
    /// Its name in the model.
    pub name: String,
    /// The parameters that it uses, by declaration.
    pub parameters: Vec<usize>,
    /// Its value, on each row if it has rows.
    pub formula: Formula,
    /// How it changes with the continuous parameters.
    pub texture: Texture,
}

/// How smooth a report is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Texture {
    /// It has derivatives wherever it is finite.
    Smooth,
    /// It has corners, from `abs`, `min` or `max`.
    Kinked,
    /// It jumps, as a count's quantile does.
    Stepped,
}

/// A corner |x| in the log-posterior, from `abs`, `min`, `max` or a family such as `Laplace`.
/// With a smoothing width ε it is computed as √(x² + ε²); with none, its slope at 0 is 0.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Kink {
    /// The term that has it.
    pub term: usize,
    /// x.
    pub argument: Formula,
    /// Gives, for each row, the derivative of the term's row in |x|, before its weight. The slope
    /// of the log-posterior in x jumps by twice this at x = 0.
    pub strength: Program,
}

/// A limit that a support, or a family's requirement on an argument, puts on parameters jointly:
/// on each row a *slack* must be at least 0.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Wall {
    /// The term that has it.
    pub term: usize,
    /// Gives the slack, which is +∞ on rows that it does not apply to.
    pub slack: Program,
    /// −ln(slack).
    pub barrier: Formula,
    /// (1 − slack / margin)² where the slack is short of a margin, which is its argument.
    pub shortfall: Formula,
}
