//! The jumps and corners in a right-hand side.

use std::collections::{HashMap, HashSet};

use wilks_plan::Arithmetic::*;

use crate::graph::{Differentiator, Node, Op, Products, reachable};

/// `roots` rebuilt from the leaves up, with `change` applied to each node once its arguments are.
pub(super) fn rebuild(roots: &[Node], mut change: impl FnMut(Node, Node) -> Node) -> Vec<Node> {
    let mut new = HashMap::new();
    for old in reachable(roots, Node::is_data) {
        let node = if old.is_data() {
            old
        } else {
            let arguments: Vec<Node> = old.arguments().iter().map(|old| new[old]).collect();
            change(old, old.with_arguments(&arguments))
        };
        new.insert(old, node);
    }
    roots.iter().map(|root| new[root]).collect()
}

/// `roots` with `min`, `max` and `abs` as they are, not as kinks for the optimiser to round off.
pub(super) fn sharpened(roots: &[Node]) -> Vec<Node> {
    let is_width = |node: Node| matches!(node.op(), Op::Smoothing(_));
    rebuild(roots, |old, node| match node.op() {
        Op::Smoothing(_) => 0.0.into(),
        Op::Sloped if old.arguments()[0].contains(is_width) => node.arguments()[0],
        _ => node,
    })
}

/// A place where a value is continuous but its slope is not: it is `above` where `gap` > 0.
struct Corner {
    gap: Node,
    above: Node,
    below: Node,
}

impl Corner {
    fn of(node: Node) -> Option<Self> {
        if let Some([gap]) = node.as_arithmetic(Abs) {
            return Some(Self { gap, above: gap, below: -gap });
        }
        let [condition, above, below] = node.as_arithmetic(Select)?;
        let [a, b] = condition.as_arithmetic(Less).or(condition.as_arithmetic(LessEqual))?;
        let meets = [(b, a), (a, b), (-b, -a), (-a, -b)].contains(&(above, below));
        meets.then(|| Self { gap: b - a, above, below })
    }
}

/// Finds where a right-hand side breaks.
pub(super) struct Breaks<'a> {
    pub time: Node,
    pub states: &'a [Node],
    /// The times found so far at which the solver must stop and start again.
    pub stops: Vec<Node>,
}

impl Breaks<'_> {
    /// The time at which `gap` is 0, if it is a straight line in time and free of the states.
    fn root(&self, gap: Node) -> Option<Node> {
        let bends = |node: Node| {
            let jumps =
                matches!(node.op(), Op::Arithmetic(Abs | Floor | Select | Less | LessEqual));
            self.states.contains(&node) || (jumps && node.uses_variables())
        };
        if !gap.contains(|node| node == self.time) || gap.contains(bends) {
            return None;
        }
        let slope = Differentiator::new(Products::Fast).derivative(gap, self.time);
        Some(-gap.substitute(self.time, 0.0.into()) / slope).filter(|root| !root.uses_variables())
    }

    /// `rates` with each comparison of the time made at `midpoint`, the middle of the stretch
    /// between two stops, so that both ends of a stretch take its branch.
    pub fn switched(&mut self, rates: &[Node], midpoint: Node) -> Vec<Node> {
        rebuild(rates, |_, node| {
            let arguments = node.arguments();
            let (gap, is_comparison) = match node.op() {
                Op::Arithmetic(Less | LessEqual | Equal) => (arguments[1] - arguments[0], true),
                Op::Arithmetic(Abs) => (arguments[0], false),
                _ => return node,
            };
            let Some(stop) = self.root(gap) else { return node };
            self.stops.push(stop);
            if is_comparison { node.substitute(self.time, midpoint) } else { node }
        })
    }

    /// `rates` with the same values, but with slopes that turn each corner over a time `rounding`.
    ///
    /// Where a corner moves with the parameters, as that of `max(t - tau, 0)` does, the second
    /// sensitivities jump on crossing it. Rounding turns that impulse into a narrow bump, which
    /// the solver resolves because the first sensitivities' rates change across it.
    pub fn rounded(&self, rates: &[Node], rounding: Node) -> Vec<Node> {
        let mut slopes = Differentiator::new(Products::Fast);
        let states: HashSet<Node> = self.states.iter().copied().collect();
        rebuild(rates, |old, node| {
            let Some(Corner { gap, .. }) = Corner::of(old) else { return node };
            let moves = gap.uses_continuous() || gap.contains(|node| states.contains(&node));
            let Some(corner) = Corner::of(node).filter(|_| moves && gap.uses_variables()) else {
                return node;
            };
            let flow = self
                .states
                .iter()
                .zip(rates)
                .chain([(&self.time, &Node::from(1.0))])
                .fold(Node::from(0.0), |speed, (&variable, &rate)| {
                    speed + slopes.derivative(gap, variable) * rate
                });
            // The share of `above` is ½ + ½ z / √(1 + z²), with z the gap in units of its width.
            let width = (rounding * flow).magnitude();
            let (z, is_near) = (gap / width, gap.magnitude().less(1e50 * width));
            let length = (1.0 + z.square()).sqrt();
            let lesser = is_near.select(0.5 / (length * (length + z.magnitude())), 0.0);
            let bump = is_near.select(0.5 / (width * length.pow(3.0)), 0.0);
            let share = |yes, no, slope| {
                gap.greater(0.0).select(yes, no).with_slopes(&[(corner.gap, slope)])
            };
            let shares = [share(1.0 - lesser, lesser, bump), share(lesser, 1.0 - lesser, -bump)];
            node.with_slopes(&[(corner.above, shares[0]), (corner.below, shares[1])])
        })
    }
}
