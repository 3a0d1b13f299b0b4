//! The primitives that the runtime computes over whole blocks of rows.

use serde::{Deserialize, Serialize};

/// How many derivatives are wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Order {
    /// The value alone.
    Value,
    /// The value and first derivatives.
    Gradient,
    /// The value, and first and second derivatives.
    Hessian,
}

/// The position of entry (i, j) of a symmetric matrix packed as 00, 10, 11, 20, 21, 22, ..
#[inline]
pub const fn triangle(i: usize, j: usize) -> usize {
    if i >= j { i * (i + 1) / 2 + j } else { j * (j + 1) / 2 + i }
}

/// The layout of a value with its derivatives in so many variables: the value, each first
/// derivative, then the second derivatives packed by [`triangle`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Partials(pub usize);

impl Partials {
    /// How many numbers there are, up to `order`.
    #[inline]
    pub const fn count(self, order: Order) -> usize {
        match order {
            Order::Value => 1,
            Order::Gradient => 1 + self.0,
            Order::Hessian => 1 + self.0 + triangle(self.0, 0),
        }
    }

    /// The position of the first derivative in variable `i`.
    #[inline]
    pub const fn first(self, i: usize) -> usize {
        1 + i
    }

    /// The position of the second derivative in variables `i` and `j`.
    #[inline]
    pub const fn second(self, i: usize, j: usize) -> usize {
        1 + self.0 + triangle(i, j)
    }

    /// The lowest order that includes `position`.
    #[inline]
    pub const fn order_of(self, position: usize) -> Order {
        match position {
            0 => Order::Value,
            _ if position <= self.0 => Order::Gradient,
            _ => Order::Hessian,
        }
    }
}

/// A function that is compiled once, in the runtime. Outside its domain each gives NaN, quickly.
///
/// Arguments before a semicolon are those in which the runtime also returns derivatives. Where
/// there is no semicolon, the compiler has a rule for the derivative. A last argument called
/// `power` or `scale` may be left out, and is then 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Function {
    /// (x): eˣ.
    Exp,
    /// (x): eˣ − 1.
    ExpM1,
    /// (x): ln x.
    Ln,
    /// (x): ln(1 + x).
    Ln1p,
    /// (x, y): xʸ, as C's `pow`.
    Pow,
    /// (x): sin x.
    Sin,
    /// (x): cos x.
    Cos,
    /// (x): tan x.
    Tan,
    /// (x): arctan x.
    Atan,
    /// (x): tanh x.
    Tanh,
    /// (x): erf x.
    Erf,
    /// (p): Φ⁻¹(p).
    NormalQuantile,
    /// (n): ln n! − (n ln n − n), which is 0 at 0, for any real n ≥ 0. For data: no derivative.
    LnFactorialExcess,
    /// (a, b;): ln(eᵃ + eᵇ). Its first derivatives are the two shares, each accurate however
    /// small, and both ½ where a = b = −∞. The compiler derives the second ones from them.
    LogAddExp,
    /// (a, b;): exp(−|a − b|), and in place of derivatives those of `LogAddExp`, at half its cost.
    LesserOdds,
    /// (x;): ln(1 − eˣ), for x ≤ 0.
    Ln1mExp,
    /// (x;): ln(1 + x) / x, which is 1 at 0.
    Ln1pOverX,
    /// (x;): (eˣ − 1) / x, which is 1 at 0.
    ExpM1OverX,
    /// (x;): ln |Γ(x)|.
    LnGamma,
    /// (x;): ln Γ(x) − (x − ½) ln x + x − ½ ln 2π.
    StirlingRemainder,
    /// (a, n;): ln Γ(a + n) − ln Γ(a) − n ln a, which falls to 0 as a grows. Both are real.
    LnRisingRatio,
    /// (z;): ln Φ(z).
    LnNormalCdf,
    /// (nu, t; power): ln P(T ≤ t) for Student's t, or ln P(T ≤ 1 / t) where `power` is −1 and not 1.
    LnStudentCdf,
    /// (a, x; upper, scale): ln P(a, x · scale), the regularised incomplete gamma, or ln Q where
    /// upper is 1. Derivatives in x stay finite however small `scale` makes the point.
    LnGammaTail,
    /// (a, b, x; rest, upper): ln Iₓ(a, b), or ln(1 − Iₓ) where upper is 1. `rest` is 1 − x.
    LnBetaTail,
    /// (mean, phi; y, upper): ln P(Y ≤ y) for a negative binomial, or ln P(Y > y) where upper is 1.
    LnNegativeBinomialTail,
}

impl Function {
    /// Its rough cost for a row, with that of an exponential as 2.
    #[inline]
    pub const fn cost(self) -> usize {
        use Function::*;
        match self {
            Exp | ExpM1 | Ln | Ln1p | LnFactorialExcess => 2,
            LesserOdds => 4,
            Sin | Cos | Tan | Atan | Tanh | LogAddExp | Ln1mExp | Ln1pOverX | ExpM1OverX => 6,
            Pow | Erf | NormalQuantile | LnGamma | StirlingRemainder | LnNormalCdf => 16,
            LnRisingRatio | LnGammaTail => 50,
            LnStudentCdf | LnBetaTail | LnNegativeBinomialTail => 300,
        }
    }

    /// The layout of the results: derivatives are in the leading arguments.
    #[inline]
    pub const fn partials(self) -> Partials {
        use Function::*;
        Partials(match self {
            Exp | ExpM1 | Ln | Ln1p | Pow | Sin | Cos | Tan | Atan | Tanh | Erf => 0,
            NormalQuantile | LnFactorialExcess => 0,
            Ln1mExp | Ln1pOverX | ExpM1OverX | LnGamma | StirlingRemainder | LnNormalCdf => 1,
            LogAddExp | LesserOdds => 2,
            LnRisingRatio | LnStudentCdf | LnGammaTail | LnNegativeBinomialTail => 2,
            LnBetaTail => 3,
        })
    }
}
