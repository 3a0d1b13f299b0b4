//! Single operations and folds over a block, for the sweeps that are not compiled as loops.

use wilks_plan::{Arithmetic, Fold};

use crate::math::{Argument, BLOCK, Block, Lane, Vectorized};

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
        match fold {
            Fold::Sum => (a + b).sum(),
            Fold::Min => a.min(b).least(),
            Fold::Max => a.max(b).greatest(),
        }
    }
}
