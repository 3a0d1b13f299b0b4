//! The limits that a distribution puts on its parameters jointly, and on which an optimum may rest.

use wilks_plan::Arithmetic::{Add, Divide, LessEqual, Multiply, Negate, Subtract};
use wilks_plan::{Coefficient, Side};

use super::{Distribution, Edge, combinators};
use crate::graph::{Node, Op};

/// How deep into a slack the declared bounds are followed.
const MOST_DEPTH: usize = 6;

impl Distribution {
    /// The expressions that must be at least 0, for a row known to lie in `window` if there is one,
    /// less those that the parameters' `declared` bounds keep so. A strict condition gives none,
    /// since the likelihood has no maximum on it.
    pub fn slacks(
        &self,
        window: Option<[Node; 2]>,
        declared: &dyn Fn(usize) -> [f64; 2],
    ) -> Vec<Node> {
        let requirements = self.family().requirements().into_iter();
        let mut all: Vec<Node> = requirements.flat_map(|own| slacks(own.holds)).collect();
        all.extend(window.into_iter().flat_map(|window| self.support_slacks(window)));
        // A solution of differential equations passes 0 only through the solver's error.
        all.retain(|&slack| {
            slack.uses_continuous()
                && !slack.contains(|node| matches!(node.op(), Op::State(..)))
                && range(slack, declared, MOST_DEPTH)[0] < 0.0
        });
        all.sort_unstable();
        all.dedup();
        all
    }

    /// Those of the support's ends, unless solved as a bound on one parameter.
    fn support_slacks(&self, [least, greatest]: [Node; 2]) -> Vec<Node> {
        let support = self.family().support();
        let slack = |(end, side): (Node, Side)| {
            let (is_closed, value, slack) = match side {
                Side::Upper => (support.includes_lo, greatest, greatest - end),
                Side::Lower => (support.includes_hi, least, end - least),
            };
            let is_bound = match value.is_data() {
                true => !Edge::of(end, side, value).is_empty(),
                false => end.is_data() && end.rows().is_none(),
            };
            let is_open_ended = value.is_infinite();
            (is_closed && !is_bound && !is_open_ended && support.lo != support.hi).then_some(slack)
        };
        combinators::ends(self).into_iter().filter_map(slack).collect()
    }
}

/// Those of a conjunction of comparisons.
fn slacks(holds: Node) -> Vec<Node> {
    match (holds.as_arithmetic(Multiply), holds.as_arithmetic(LessEqual)) {
        (Some(both @ [_, _]), _) => both.into_iter().flat_map(slacks).collect(),
        (_, Some([lesser, greater])) => vec![greater - lesser],
        _ => Vec::new(),
    }
}

/// Limits on a value, from its form and the declared bounds.
fn range(node: Node, declared: &dyn Fn(usize) -> [f64; 2], depth: usize) -> [f64; 2] {
    const ANY: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];
    let of = |node: Node| if depth == 0 { ANY } else { range(node, declared, depth - 1) };
    let sum = |a: [f64; 2], b: [f64; 2]| [a[0] + b[0], a[1] + b[1]];
    let negated = |[lo, hi]: [f64; 2]| [-hi, -lo];
    let product = |a: [f64; 2], b: [f64; 2]| {
        let times = |x: f64, y: f64| if x == 0.0 || y == 0.0 { 0.0 } else { x * y };
        let corners = [times(a[0], b[0]), times(a[0], b[1]), times(a[1], b[0]), times(a[1], b[1])];
        [corners.into_iter().fold(ANY[1], f64::min), corners.into_iter().fold(ANY[0], f64::max)]
    };
    match (node.op(), &node.arguments()[..]) {
        (Op::Number(bits), _) => [f64::from_bits(bits); 2],
        _ if node.is_probability() => [0.0, 1.0],
        _ if node.is_positive() => [0.0, ANY[1]],
        (Op::Parameter(parameter), _) => declared(parameter),
        (Op::Predictor(terms), multipliers) => {
            let parts = terms.iter().zip(multipliers).map(|(term, &by)| match term.coefficient {
                Coefficient::Dot { .. } => ANY,
                own => product(product([term.scale(); 2], of(by)), declared(own.parameter())),
            });
            parts.fold([0.0; 2], sum)
        }
        (Op::Arithmetic(Negate), &[a]) => negated(of(a)),
        (Op::Arithmetic(Add), &[a, b]) => sum(of(a), of(b)),
        (Op::Arithmetic(Subtract), &[a, b]) => sum(of(a), negated(of(b))),
        (Op::Arithmetic(Multiply), &[a, b]) => product(of(a), of(b)),
        (Op::Arithmetic(Divide), &[a, b]) => match of(b) {
            [lo, hi] if lo >= 0.0 => product(of(a), [hi.recip(), lo.recip()]),
            _ => ANY,
        },
        _ => ANY,
    }
}
