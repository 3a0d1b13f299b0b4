//! Maps each [`Function`] to its formula, over a block of rows or at one point.

use super::block::{Argument, BLOCK, Block};
use super::elementary::{each, exp, exp_m1, ln, ln_1p, pow, tanh};
use super::gamma::{
    RisingBase, ln_factorial_excess, ln_gamma, ln_rising_ratio, stirling_remainder,
};
use super::lane::Lane;
use super::normal::{ln_normal_cdf, normal_quantile};
use super::stable::{exp_m1_over_x, lesser_odds, ln_1m_exp, ln_1p_over_x, log_add_exp};
use super::tail::{ln_beta_tail, ln_gamma_tail, ln_negative_binomial_tail, ln_student_cdf};
use wilks_plan::{Function, Order};

/// The value of an optional argument that is left out.
pub const OMITTED: f64 = 1.0;

/// Where arguments come from and results go.
pub trait Points<L: Lane> {
    /// Applies `formula` at every point, and keeps as many of its results as are wanted.
    fn map<const IN: usize, const OUT: usize>(self, formula: impl Fn([L; IN]) -> [L; OUT]);
}

/// One point.
pub struct Single<'a> {
    pub arguments: &'a [f64],
    pub results: &'a mut [f64],
}

impl Points<f64> for Single<'_> {
    #[inline(always)]
    fn map<const IN: usize, const OUT: usize>(self, formula: impl Fn([f64; IN]) -> [f64; OUT]) {
        let found = formula(std::array::from_fn(|i| *self.arguments.get(i).unwrap_or(&OMITTED)));
        self.results.iter_mut().zip(found).for_each(|(result, value)| *result = value);
    }
}

/// The first `rows` rows of a block.
pub struct Rows<'a, L: Lane> {
    pub token: L::Token,
    pub arguments: &'a [Argument<'a>],
    pub results: &'a mut [Block],
    pub rows: usize,
}

impl<L: Lane> Points<L> for Rows<'_, L> {
    #[inline(never)]
    fn map<const IN: usize, const OUT: usize>(self, formula: impl Fn([L; IN]) -> [L; OUT]) {
        let Self { token, arguments, results, rows } = self;
        let arguments: [Argument; IN] =
            std::array::from_fn(|i| *arguments.get(i).unwrap_or(&Argument::Uniform(OMITTED)));
        L::enter(
            token,
            #[inline(always)]
            move || {
                for index in 0..rows.min(BLOCK) / L::WIDTH {
                    let row = index * L::WIDTH;
                    let mut given = [L::splat(token, 0.0); IN];
                    for i in 0..IN {
                        given[i] = arguments[i].load(token, row);
                    }
                    for (i, value) in formula(given).iter().enumerate() {
                        if let Some(block) = results.get_mut(i) {
                            value.store(&mut block.0[row..]);
                        }
                    }
                }
            },
        );
    }
}

/// Applies an expression at every point.
macro_rules! map {
    ($points:expr, |$arguments:pat_param| $formula:expr) => {
        $points.map(
            #[inline(always)]
            |$arguments| $formula,
        )
    };
}
pub(super) use map;

/// Computes `function` at `points`. Derivatives that cost little are found whatever the `order`.
#[inline(always)]
pub fn evaluate<L: Lane>(function: Function, order: Order, points: impl Points<L>) {
    macro_rules! tail {
        ($tail:ident, $shapes:literal) => {
            match order {
                Order::Value => map!(points, |arguments| [$tail::<L, 0>(arguments)[0]]),
                _ => map!(points, |arguments| $tail::<L, $shapes>(arguments)),
            }
        };
    }
    let scalar: fn(f64) -> f64 = match function {
        Function::Sin => f64::sin,
        Function::Cos => f64::cos,
        Function::Tan => f64::tan,
        Function::Atan => f64::atan,
        Function::Erf => libm::erf,
        Function::NormalQuantile => normal_quantile,
        Function::Exp => return map!(points, |[x]| [exp(x)]),
        Function::ExpM1 => return map!(points, |[x]| [exp_m1(x)]),
        Function::Ln => return map!(points, |[x]| [ln(x)]),
        Function::Ln1p => return map!(points, |[x]| [ln_1p(x)]),
        Function::Pow => return map!(points, |[x, y]| [pow(x, y)]),
        Function::Tanh => return map!(points, |[x]| [tanh(x)]),
        Function::LnFactorialExcess => return map!(points, |[n]| [ln_factorial_excess(n)]),
        Function::LogAddExp => return map!(points, |[a, b]| log_add_exp(a, b)),
        Function::LesserOdds => return map!(points, |[a, b]| lesser_odds(a, b)),
        Function::Ln1mExp => return map!(points, |[x]| ln_1m_exp(x)),
        Function::Ln1pOverX => return map!(points, |[x]| ln_1p_over_x(x)),
        Function::ExpM1OverX => return map!(points, |[x]| exp_m1_over_x(x)),
        Function::LnGamma => return map!(points, |[x]| ln_gamma(x)),
        Function::StirlingRemainder => return map!(points, |[x]| stirling_remainder(x)),
        Function::LnRisingRatio => {
            return map!(points, |[a, n]| ln_rising_ratio(&RisingBase::new(a), n));
        }
        Function::LnNormalCdf => return map!(points, |[z]| ln_normal_cdf(z)),
        Function::LnStudentCdf => return tail!(ln_student_cdf, 1),
        Function::LnGammaTail => return tail!(ln_gamma_tail, 1),
        Function::LnBetaTail => return tail!(ln_beta_tail, 2),
        Function::LnNegativeBinomialTail => return tail!(ln_negative_binomial_tail, 1),
    };
    map!(points, |[x]| [each(x, scalar)])
}
