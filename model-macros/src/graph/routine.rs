//! Integrals, sums and roots of an expression, which the runtime computes with a loop for each row.

use std::collections::HashSet;

use wilks_plan::RoutineKind;

use super::{Kink, Node, Op, Rows, reachable, rewrite};

/// Whether derivatives are taken in it, and not through it.
fn is_input(node: Node) -> bool {
    node.arguments().is_empty()
        || matches!(node.op(), Op::Predictor(_) | Op::State(..) | Op::Reduce(..) | Op::Fold(..))
}

/// What `body` takes from outside: its greatest parts that are not, and hold nothing, `inner`.
fn captured_by(body: Node, is_inner: impl Fn(Node) -> bool) -> Vec<Node> {
    let mut inner = HashSet::new();
    for node in reachable(&[body], |node| node.is_data() || is_input(node)) {
        let holds_inner = node.arguments().iter().any(|argument| inner.contains(argument));
        if is_inner(node) || holds_inner && !is_input(node) {
            inner.insert(node);
        }
    }
    let mut captured = reachable(&[body], |node| !inner.contains(&node));
    captured.retain(|node| !inner.contains(node) && node.as_number().is_none());
    captured
}

/// The routine on `body`, whose parts that do not depend on x become its further arguments. If
/// the body has fewer inputs than such parts, it takes the inputs, so as to have fewer derivatives.
fn close(kind: RoutineKind, controls: &[Node], body: impl FnOnce(Node) -> Node) -> Node {
    let x = Node::variable(None);
    let is_own_kink = |node: Node| match node.op() {
        Op::Smoothing(Kink(corner)) => corner.contains(|part| part == x),
        _ => false,
    };
    let body = rewrite(&[body(x)], |node| is_own_kink(node).then(|| 0.0.into()))[0];

    let is_root = matches!(kind, RoutineKind::Root | RoutineKind::IntegerRoot);
    let has_slope = |node: &Node| !is_root && (node.uses_continuous() || node.uses_variables());
    let count = |captured: &[Node]| captured.iter().filter(|node| has_slope(node)).count();
    let parts = captured_by(body, |node| node == x);
    let inputs = captured_by(body, |node| node == x || has_slope(&node) && !is_input(node));
    let mut captured = if count(&inputs) < count(&parts) { inputs } else { parts };
    captured.sort_by_key(|node| !has_slope(node));
    let variables = count(&captured);

    let points = Some(Rows::single());
    let body = rewrite(&[body], |node| {
        let position = std::iter::once(&x).chain(&captured).position(|&known| known == node);
        position.map(|position| Node::argument(position, points))
    })[0];
    let arguments = [controls, &captured].concat();
    Node::intern(Op::Routine { kind, body, variables, position: 0 }, &arguments)
}

/// Each of these skips, and gives NaN on, a row where `lo` is NaN. None has a slope in `lo` or `hi`.
impl Node {
    /// ln ∫ exp(body(x)) dx from `lo` to `hi`, which are finite.
    pub fn ln_integral(lo: Node, hi: Node, body: impl FnOnce(Node) -> Node) -> Node {
        close(RoutineKind::LnIntegral, &[lo, hi], body)
    }

    /// ln Σ exp(body(x)) over the integers from `lo` to `hi`, both included.
    pub fn ln_sum(lo: Node, hi: Node, body: impl FnOnce(Node) -> Node) -> Node {
        close(RoutineKind::LnSum, &[lo, hi], body)
    }

    /// The x between `lo` and `hi` at which a rising `body` is 0. It has no slope at all: two
    /// Newton steps from it, written as formulas, have the root's exact first and second ones.
    pub fn root(lo: Node, hi: Node, guess: Node, body: impl FnOnce(Node) -> Node) -> Node {
        close(RoutineKind::Root, &[lo, hi, guess], body)
    }

    /// The least integer between `lo` and `hi` at which a rising `body` is at least 0.
    pub fn integer_root(lo: Node, hi: Node, guess: Node, body: impl FnOnce(Node) -> Node) -> Node {
        close(RoutineKind::IntegerRoot, &[lo, hi, guess], body)
    }
}
