//! The bounds that a support puts on a parameter.

use wilks_plan::Arithmetic::{Add, Divide, Multiply, Negate, Subtract};
use wilks_plan::{Function, Side};

use crate::graph::{Node, Op};

/// The share by which a solved bound moves inwards, so that rounding leaves its row in the support.
const MARGIN: f64 = 4.0 * f64::EPSILON;

/// An end of more operations than this is not solved, as each factor of data doubles the work.
const MOST_STEPS: usize = 4;

/// A bound that a row puts on a scalar parameter which sets an end of the support, or that a prior
/// puts on its own parameter.
#[derive(Clone, Copy)]
pub struct Edge {
    pub parameter: usize,
    pub side: Side,
    /// Data. Infinite where the row puts none.
    pub bound: Node,
}

impl Edge {
    /// What follows from `end` having `bound` on its `side`, if it rises or falls with one parameter.
    pub(super) fn of(end: Node, side: Side, bound: Node) -> Vec<Self> {
        solve(end, side, bound, MOST_STEPS)
    }
}

fn solve(end: Node, side: Side, bound: Node, steps: usize) -> Vec<Edge> {
    if let Some(parameter) = end.as_parameter() {
        return vec![Edge { parameter, side, bound }];
    }
    if steps == 0 || !end.uses_continuous() {
        return Vec::new();
    }
    let opposite = if side == Side::Lower { Side::Upper } else { Side::Lower };
    let inwards = |side| if side == Side::Lower { 1.0 } else { -1.0 };
    // The bound `value` on `inner`, with a rounding error in proportion to `size`.
    let onwards = |inner, side, value: Node, size: Node| {
        let margin = size.less(f64::INFINITY).select(inwards(side) * MARGIN * size, 0.0);
        solve(inner, side, value + margin, steps - 1)
    };
    let shifted = |inner, side, value, by: Node| {
        onwards(inner, side, value, bound.magnitude() + by.magnitude())
    };
    let scaled = |inner, value: Node, by: Node| {
        let signs = [(side, by.greater(0.0)), (opposite, by.less(0.0))];
        // Scaling by a power of 2 has no rounding.
        let is_exact = by.as_number().is_some_and(|by| by.abs().log2().fract() == 0.0);
        let possible = signs.into_iter().filter(|(_, applies)| !applies.is(0.0));
        let edges = possible.flat_map(|(side, applies)| {
            let value = applies.select(value, -inwards(side) * f64::INFINITY);
            onwards(inner, side, value, if is_exact { 0.0.into() } else { value.magnitude() })
        });
        edges.collect()
    };
    if let Some([inner]) = end.as_call(Function::Exp) {
        let value = bound.at_least(0.0).ln();
        return onwards(inner, side, value, value.magnitude() + 1.0);
    }
    match (end.op(), &end.arguments()[..]) {
        (Op::Arithmetic(Negate), &[inner]) => solve(inner, opposite, -bound, steps - 1),
        (Op::Arithmetic(Add), &[inner, by] | &[by, inner]) if by.is_data() => {
            shifted(inner, side, bound - by, by)
        }
        (Op::Arithmetic(Subtract), &[inner, by]) if by.is_data() => {
            shifted(inner, side, bound + by, by)
        }
        (Op::Arithmetic(Subtract), &[by, inner]) if by.is_data() => {
            shifted(inner, opposite, by - bound, by)
        }
        (Op::Arithmetic(Multiply), &[inner, by] | &[by, inner]) if by.is_data() => {
            scaled(inner, bound / by, by)
        }
        (Op::Arithmetic(Divide), &[inner, by]) if by.is_data() => scaled(inner, bound * by, by),
        _ => Vec::new(),
    }
}
