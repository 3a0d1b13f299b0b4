//! The result of a test, and its p-value.

use nalgebra::{DMatrix, DVector};

use crate::inference::reference::{chi_squared_tail, scaled_f_tail};

/// The result of a test of a null hypothesis.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Test {
    /// The statistic, which is on the chi-squared scale for all but an F test.
    #[cfg_attr(feature = "serde", serde(with = "crate::number"))]
    pub statistic: f64,
    /// The number of restrictions: the degrees of freedom, or for F those of the numerator.
    pub df: f64,
    /// The probability under the null of a statistic at least as large.
    #[cfg_attr(feature = "serde", serde(with = "crate::number"))]
    pub p_value: f64,
    /// Which test it is.
    pub kind: TestKind,
    /// How null values on bounds entered the p-value.
    pub boundary: Boundary,
    /// The names and their null values. It is empty for a test of two fits.
    #[cfg_attr(feature = "serde", serde(with = "crate::number"))]
    pub hypothesis: Vec<(String, f64)>,
}

/// Which test a [`Test`] is.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum TestKind {
    /// Wald's, from the observed information.
    Wald,
    /// Wald's, from a sandwich.
    RobustWald,
    /// The likelihood-ratio test.
    LikelihoodRatio,
    /// The score, or Lagrange multiplier, test.
    Score(Information),
    /// The F test of a normal linear model.
    F {
        /// The degrees of freedom of the denominator: n less the number of coefficients.
        residual_df: f64,
    },
}

/// The information matrix of a score test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Information {
    /// The expected information, where every term has it in closed form.
    Expected,
    /// Otherwise, the outer product of the observations' scores.
    OuterProduct,
    /// The observed information, where the likelihood is not a sum over observations.
    Observed,
}

/// How null values on bounds enter a p-value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Boundary {
    /// There are none.
    Interior,
    /// There is one, so the reference is half with `df` − 1 and half with `df` degrees of freedom
    /// (Self and Liang, 1987).
    HalfAndHalf,
    /// There are several. The plain reference is used, which makes the p-value too large.
    Conservative,
}

impl Test {
    pub(super) fn new(
        kind: TestKind,
        statistic: f64,
        df: f64,
        on_bounds: usize,
        hypothesis: &[(&str, f64)],
    ) -> Self {
        let statistic = statistic.max(0.0);
        let tail = |degrees| match kind {
            TestKind::F { residual_df } => scaled_f_tail(degrees, residual_df, df * statistic),
            _ => chi_squared_tail(degrees, statistic),
        };
        let (boundary, p_value) = match on_bounds {
            0 => (Boundary::Interior, tail(df)),
            1 => (Boundary::HalfAndHalf, tail(df - 1.0).midpoint(tail(df))),
            _ => (Boundary::Conservative, tail(df)),
        };
        let hypothesis = hypothesis.iter().map(|&(name, value)| (name.to_owned(), value)).collect();
        Self { statistic, df, p_value, kind, boundary, hypothesis }
    }
}

/// The inner products xᵀM⁻¹y of a positive definite M.
pub(super) struct Metric(DMatrix<f64>);

impl Metric {
    /// `None` unless each variable keeps more of its variance, given those before it, than
    /// rounding could explain.
    pub fn new(matrix: DMatrix<f64>) -> Option<Self> {
        let diagonal = matrix.diagonal();
        let root = matrix.cholesky()?.unpack();
        let is_regular = |(at, &whole): (usize, &f64)| root[(at, at)].powi(2) > 1e-13 * whole;
        diagonal.iter().enumerate().all(is_regular).then_some(Self(root))
    }

    /// L⁻¹x, for M = LLᵀ, so that plain dot products of the results are the inner products.
    pub fn whiten(&self, mut vector: DVector<f64>) -> DVector<f64> {
        self.0.solve_lower_triangular_unchecked_mut(&mut vector);
        vector
    }
}
