//! Splits a sum over rows into what has a closed form in statistics of the data, and what has not.

use std::collections::HashMap;

use wilks_plan::Arithmetic::*;
use wilks_plan::Fold;

use crate::graph::{Node, Op, Rows, reachable};

/// A sum over rows in three parts.
#[derive(Clone, Copy)]
pub struct Parts {
    /// A scalar, in parameters and folds of data.
    pub closed: Node,
    /// Row terms that use a dear function and no predictor, so that repeated rows may collapse.
    pub dear: Node,
    /// The other row terms.
    pub rest: Node,
}

/// Separates sums over one row set.
pub struct Separator {
    rows: Rows,
    closed: HashMap<(Node, Node), Option<Node>>,
}

impl Separator {
    pub fn new(rows: Rows) -> Self {
        Self { rows, closed: HashMap::new() }
    }

    /// The parts of Σ value over the rows where `guard`, which is data, is 1.
    pub fn split(&mut self, value: Node, guard: Node) -> Parts {
        let zero = Node::from(0.0);
        let mut parts = Parts { closed: zero, dear: zero, rest: zero };
        for (sign, term) in value.signed_terms() {
            let own = if let Some(closed) = self.closed_sum(term, guard) {
                Parts { closed, dear: zero, rest: zero }
            } else if let Some([condition, yes, no]) = term.as_arithmetic(Select)
                && condition.is_data()
            {
                let yes = self.split(yes, guard.and(condition));
                let no = self.split(no, guard.and(condition.negated()));
                let (dear, rest) =
                    (condition.select(yes.dear, no.dear), condition.select(yes.rest, no.rest));
                Parts { closed: yes.closed + no.closed, dear, rest }
            } else if is_dear(term) && !term.contains(Node::is_row_input) {
                Parts { closed: zero, dear: term, rest: zero }
            } else {
                Parts { closed: zero, dear: zero, rest: term }
            };
            parts.closed = parts.closed + sign * own.closed;
            parts.dear = parts.dear + sign * own.dear;
            parts.rest = parts.rest + sign * own.rest;
        }
        parts
    }

    /// Σ value where `guard` is 1, if no row's work depends on the parameters.
    fn closed_sum(&mut self, value: Node, guard: Node) -> Option<Node> {
        if let Some(&known) = self.closed.get(&(value, guard)) {
            return known;
        }
        let sum = self.derive(value, guard);
        self.closed.insert((value, guard), sum);
        sum
    }

    fn derive(&mut self, value: Node, guard: Node) -> Option<Node> {
        let rows = self.rows;
        let statistic = |data: Node| guard.select(data, 0.0).fold(Fold::Sum, rows);
        let count = statistic(1.0.into());
        if value.rows().is_none() {
            return Some(count.times_or_zero(value));
        }
        if value.is_data() {
            return Some(statistic(value));
        }
        match (value.op(), &value.arguments()[..]) {
            (Op::Arithmetic(Add), &[a, b]) => {
                Some(self.closed_sum(a, guard)? + self.closed_sum(b, guard)?)
            }
            (Op::Arithmetic(Subtract), &[a, b]) => {
                Some(self.closed_sum(a, guard)? - self.closed_sum(b, guard)?)
            }
            (Op::Arithmetic(Negate), &[a]) => Some(-self.closed_sum(a, guard)?),
            (Op::Arithmetic(product @ (Multiply | MultiplyOrZero)), &[scale, b])
                if scale.rows().is_none() =>
            {
                let sum = self.closed_sum(b, guard)?;
                // With no rows in a branch, its scale may be anything.
                let product = Node::arithmetic(product, &[scale, sum]);
                Some(if guard.is(1.0) { product } else { count.greater(0.0).select(product, 0.0) })
            }
            (Op::Arithmetic(Select), &[condition, yes, no]) if condition.is_data() => Some(
                self.closed_sum(yes, guard.and(condition))?
                    + self.closed_sum(no, guard.and(condition.negated()))?,
            ),
            (Op::Arithmetic(Select), &[condition, yes, no]) if condition.rows().is_none() => {
                Some(condition.select(self.closed_sum(yes, guard)?, self.closed_sum(no, guard)?))
            }
            (Op::Divergence(divergence), &[_, y, m]) if y.is_data() && m.rows().is_none() => {
                let rough = statistic(y) / count;
                let sum_if = |is_needed: Node, value: Node| {
                    is_needed.select(guard.select(value, 0.0), 0.0).fold(Fold::Sum, rows)
                };
                // Without the rounding in their sum, the mean of equal values is that value.
                let refined_if = |is_needed: Node| rough + sum_if(is_needed, y - rough) / count;
                let [centre, spread] = match divergence.generator {
                    None => {
                        let centre = refined_if(count.greater(0.0));
                        let about_rough = sum_if(count.greater(0.0), divergence.between(y, rough));
                        let spread = about_rough - count * divergence.between(centre, rough);
                        [centre, spread.at_least(0.0)]
                    }
                    // The difference loses three digits at most, or else the rows are swept again.
                    Some(generator) => {
                        let (sign, each) = generator(y).split_scale();
                        let whole = count * generator(rough);
                        let difference = sign * statistic(each) - whole;
                        let is_accurate = (1e-3 * (count + whole.magnitude())).less(difference);
                        let is_needed = count.greater(0.0).and(is_accurate.negated());
                        let centre = refined_if(is_needed);
                        let swept = sum_if(is_needed, divergence.between(y, centre));
                        [centre, is_accurate.select(difference, swept)]
                    }
                };
                Some(count.greater(0.0).select(spread + count * divergence.between(centre, m), 0.0))
            }
            _ => None,
        }
    }
}

/// Whether its rows call a function of the parameters that costs much more than a logarithm.
pub fn is_dear(value: Node) -> bool {
    let is_row_work = |node: Node| node.rows().is_some() && !node.is_data();
    reachable(&[value], |node| !is_row_work(node)).into_iter().any(|node| match node.op() {
        Op::Call(function, _) => is_row_work(node) && function.cost() >= 10,
        op => is_row_work(node) && matches!(op, Op::Routine { .. }),
    })
}
