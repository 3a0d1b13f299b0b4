//! Single operations and folds over a block, for the sweeps that are not compiled as loops.

use wilks_plan::{Arithmetic, Fold};

use crate::math::{Argument, BLOCK, Block, Lane, MAX_WIDTH, Vectorized, ln, split_ln};

/// Evaluates `$body` for each lane of rows, with the arguments' lanes under the given names.
macro_rules! for_each_lane {
    ($token:ident, $rows:expr, $at:ident, [$($name:ident),*] => $body:expr) => {{
        let rows = $rows.min(BLOCK);
        $(let $name = Reader::<L>::new($token, $name, rows);)*
        let mut $at = 0;
        while $at + L::WIDTH <= rows {
            $(let $name = $name.at($at);)*
            $body;
            $at += L::WIDTH;
        }
    }};
}

/// An argument, read a lane at a time.
#[derive(Clone, Copy)]
enum Reader<'a, L: Lane> {
    Uniform(L),
    Rows(L::Token, &'a [f64]),
}

impl<'a, L: Lane> Reader<'a, L> {
    #[inline(always)]
    fn new(token: L::Token, argument: Argument<'a>, rows: usize) -> Self {
        match argument {
            Argument::Uniform(value) => Self::Uniform(L::splat(token, value)),
            Argument::Rows(values) => Self::Rows(token, &values[..rows]),
        }
    }

    #[inline(always)]
    fn at(self, row: usize) -> L {
        match self {
            Self::Uniform(lane) => lane,
            Self::Rows(token, values) => L::load(token, &values[row..]),
        }
    }
}

/// One operation on each row.
pub(super) struct Map<'a> {
    pub operation: Arithmetic,
    pub arguments: [Argument<'a>; 3],
    pub result: &'a mut Block,
    pub rows: usize,
}

impl Vectorized for Map<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lane>(self, token: L::Token) {
        let Self { operation, arguments: [a, b, c], result, rows } = self;
        let (zero, one) = (L::splat(token, 0.0), L::splat(token, 1.0));
        macro_rules! map {
            ($($name:ident),* => $value:expr) => {
                for_each_lane!(token, rows, at, [$($name),*] => $value.store(&mut result.0[at..]))
            };
        }
        match operation {
            Arithmetic::Add => map!(a, b => a + b),
            Arithmetic::Subtract => map!(a, b => a - b),
            Arithmetic::Multiply => map!(a, b => a * b),
            Arithmetic::MultiplyOrZero => {
                map!(a, b => L::select(a.equal(zero) | b.equal(zero), zero, a * b))
            }
            Arithmetic::Divide => map!(a, b => a / b),
            Arithmetic::Negate => map!(a => -a),
            Arithmetic::Sqrt => map!(a => a.sqrt()),
            Arithmetic::Abs => map!(a => a.abs()),
            Arithmetic::Floor => map!(a => a.floor()),
            Arithmetic::Less => map!(a, b => L::select(a.less(b), one, zero)),
            Arithmetic::LessEqual => map!(a, b => L::select(a.less_equal(b), one, zero)),
            Arithmetic::Equal => map!(a, b => L::select(a.equal(b), one, zero)),
            Arithmetic::Select => map!(a, b, c => L::select(a.equal(zero), c, b)),
        }
    }
}

/// The fold of the rows. The least and greatest pass over NaN; rows of no weight add nothing to a sum.
pub(super) struct Reduce<'a> {
    pub fold: Fold,
    pub values: Argument<'a>,
    pub weights: &'a [f64],
}

impl Vectorized for Reduce<'_> {
    type Output = f64;

    #[inline(always)]
    fn run<L: Lane>(self, token: L::Token) -> f64 {
        let Self { fold, values, weights } = self;
        let rows = weights.len().min(BLOCK);
        let (values, weights) = (Reader::<L>::new(token, values, rows), &weights[..rows]);
        let zero = L::splat(token, 0.0);
        // Two running results halve the wait on each.
        macro_rules! fold {
            (|$total:ident, $at:ident| $next:expr) => {{
                let (mut totals, mut first) = ([L::splat(token, fold.identity()); 2], 0);
                while first + L::WIDTH <= rows {
                    let ($total, $at) = (totals[0], first);
                    totals = [totals[1], $next];
                    first += L::WIDTH;
                }
                totals
            }};
        }
        let [a, b] = match fold {
            Fold::Sum => fold!(|total, at| {
                let weight = L::load(token, &weights[at..]);
                total + L::select(weight.equal(zero), zero, weight * values.at(at))
            }),
            Fold::Min => fold!(|total, at| values.at(at).min(total)),
            Fold::Max => fold!(|total, at| values.at(at).max(total)),
        };
        let mut elements = [fold.identity(); MAX_WIDTH];
        match fold {
            Fold::Sum => return (a + b).sum(),
            Fold::Min => a.min(b).store(&mut elements),
            Fold::Max => a.max(b).store(&mut elements),
        }
        elements.into_iter().fold(fold.identity(), |a, b| fold.combine(a, b))
    }
}

/// Σ ln x over a whole block, by one logarithm, unless a product of eight rows might leave an
/// `f64`'s range.
pub(super) struct LogOfProduct<'a>(pub &'a [f64]);

impl Vectorized for LogOfProduct<'_> {
    type Output = Option<f64>;

    #[inline(always)]
    fn run<L: Lane>(self, token: L::Token) -> Self::Output {
        let (values, one) = (&self.0[..BLOCK], L::splat(token, 1.0));
        let (mut exponent, mut mantissa, mut least) = (L::splat(token, 0.0), one, one);
        let mut is_finite = one.is(1.0);
        for group in values.chunks_exact(8 * L::WIDTH) {
            let mut pairs = [[one; 2]; 4];
            for (at, pair) in pairs.iter_mut().enumerate() {
                let a = L::load(token, &group[2 * at * L::WIDTH..]);
                let b = L::load(token, &group[(2 * at + 1) * L::WIDTH..]);
                *pair = [a * b, a.min(b)];
            }
            let [a, b, c, d] = pairs;
            let product = (a[0] * b[0]) * (c[0] * d[0]);
            least = a[1].min(b[1]).min(c[1].min(d[1])).min(least);
            // With no factor near 0, any overflow or NaN on the way shows in the product.
            is_finite = is_finite & product.below(1e300);
            let (power, rest) = split_ln(product);
            (exponent, mantissa) = (exponent + power, mantissa * rest);
        }
        let sum = exponent.mul_add(one.constant(std::f64::consts::LN_2), ln(mantissa));
        L::all(least.above(1e-35) & is_finite).then_some(sum.sum())
    }
}
