//! Where a model reads the solution: differences of one state.

use std::collections::HashMap;

use wilks_plan::Arithmetic::*;
use wilks_plan::Fold;

use crate::graph::{Node, Op, reachable};

/// A sum with more terms than this is left as typed, so that shared sums cannot grow exponentially.
const MOST_TERMS: usize = 512;

/// ±factor × atom, as part of a sum.
#[derive(Clone, Copy)]
struct Term {
    negative: bool,
    factor: Node,
    atom: Node,
}

impl Term {
    fn of(atom: Node) -> Self {
        Self { negative: false, factor: 1.0.into(), atom }
    }

    fn value(self) -> Node {
        if self.negative { -(self.factor * self.atom) } else { self.factor * self.atom }
    }
}

/// `roots` with each `k * c(a) - k * c(b)` inside a sum as `k` times one reading of two times.
pub fn readings(roots: &[Node]) -> Vec<Node> {
    let mut new: HashMap<Node, Node> = HashMap::new();
    // The terms of each expression that is linear in a reading of one time.
    let mut sums: HashMap<Node, Vec<Term>> = HashMap::new();
    for old in reachable(roots, Node::is_data).into_iter().filter(|node| !node.is_data()) {
        let arguments: Vec<Node> =
            old.arguments().iter().map(|old| *new.get(old).unwrap_or(old)).collect();
        let mut node = old.with_arguments(&arguments);
        if let Some(mut terms) = terms(node, &sums) {
            if pair_off(&mut terms) {
                node = terms.iter().map(|term| term.value()).sum();
            }
            sums.insert(node, terms);
        }
        new.insert(old, node);
    }
    roots.iter().map(|root| *new.get(root).unwrap_or(root)).collect()
}

/// The state and the time, if this is a reading of one time.
fn as_level(node: Node) -> Option<(usize, Node)> {
    match (node.op(), &node.arguments()[..]) {
        (Op::State(state, _), &[time]) => Some((state, time)),
        (Op::Reduce(Fold::Sum, _), &[inner]) if matches!(inner.op(), Op::State(..)) => {
            as_level(inner).filter(|(_, time)| time.rows().is_none())
        }
        _ => None,
    }
}

fn terms(node: Node, sums: &HashMap<Node, Vec<Term>>) -> Option<Vec<Term>> {
    if as_level(node).is_some() {
        return Some(vec![Term::of(node)]);
    }
    let Op::Arithmetic(operation) = node.op() else { return None };
    let arguments = node.arguments();
    let (a, b) = (arguments[0], arguments[arguments.len() - 1]);
    let parts = |node: Node| sums.get(&node).cloned().unwrap_or_else(|| vec![Term::of(node)]);
    let negated = |node| parts(node).into_iter().map(|t| Term { negative: !t.negative, ..t });
    let scaled = |node, scale: &dyn Fn(Node) -> Node| {
        parts(node).into_iter().map(|t| Term { factor: scale(t.factor), ..t }).collect()
    };
    let terms: Vec<Term> = match (operation, sums.contains_key(&a), sums.contains_key(&b)) {
        (_, false, false) => return None,
        (Add, ..) => [parts(a), parts(b)].concat(),
        (Subtract, ..) => parts(a).into_iter().chain(negated(b)).collect(),
        (Negate, ..) => negated(a).collect(),
        (Multiply, true, false) => scaled(a, &|factor| factor * b),
        (Multiply, false, true) => scaled(b, &|factor| factor * a),
        (Divide, true, false) => scaled(a, &|factor| factor / b),
        _ => return None,
    };
    (terms.len() <= MOST_TERMS).then_some(terms)
}

/// Joins opposite readings of one state, and says whether it found any. The increments go last,
/// so that large terms which cancel, as in `(n - s(a)) - (n - s(b))`, do so before they are added.
fn pair_off(terms: &mut Vec<Term>) -> bool {
    let mut increments = Vec::new();
    let mut unpaired: Vec<Term> = Vec::new();
    for term in terms.drain(..) {
        let partner = as_level(term.atom).and_then(|(state, time)| {
            unpaired.iter().enumerate().find_map(|(position, other)| {
                let opposed = other.negative != term.negative && other.factor == term.factor;
                let (_, other_time) = as_level(other.atom).filter(|level| level.0 == state)?;
                let (to, from) =
                    if term.negative { (other_time, time) } else { (time, other_time) };
                opposed.then(|| (position, Node::increment(state, to, from)))
            })
        });
        match partner {
            Some((position, atom)) => {
                unpaired.remove(position);
                increments.push(Term { negative: false, factor: term.factor, atom });
            }
            None => unpaired.push(term),
        }
    }
    terms.extend(unpaired.iter().chain(&increments));
    !increments.is_empty()
}
