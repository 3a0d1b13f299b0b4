//! Logarithms that are only added up, for which one logarithm of a product of rows will do.

use std::collections::HashSet;

use wilks_plan::Arithmetic::Select;
use wilks_plan::{Fold, Function, Operation};

use super::schedule::Task;
use crate::graph::{Node, Op, Rows, operands_first, rewrite};

/// How many selections are opened in one sum, as shared ones could take exponential time.
const MOST_SELECTIONS: usize = 64;

/// `outputs`, with a sum of its own for each logarithm that rows have no other use for.
pub fn set_apart(outputs: &[Node]) -> Vec<Node> {
    let rewritten = |needed: &HashSet<Node>, is_trial: bool| {
        let outputs = rewrite(outputs, |node| match node.op() {
            _ if node.is_data() || node.rows().is_some() => Some(node),
            Op::Fold(Fold::Sum, rows) => {
                let mut splitter = Splitter { rows, needed, is_trial, opened: 0 };
                let (rest, apart) = splitter.split(node.operands()[0], 1.0.into());
                let rest = if rest.is(0.0) { rest } else { rest.fold(Fold::Sum, rows) };
                Some(apart.map_or(node, |apart| rest + apart))
            }
            _ => None,
        });
        outputs.into_iter().map(Node::plain).collect::<Vec<_>>()
    };
    let others = operands_first(&rewritten(&HashSet::new(), true), |node| node.is_data());
    rewritten(&others.into_iter().collect(), false)
}

struct Splitter<'a> {
    rows: Rows,
    /// What is computed in any case.
    needed: &'a HashSet<Node>,
    /// Whether each sum of logarithms is replaced by a sum of their arguments.
    is_trial: bool,
    opened: usize,
}

impl Splitter<'_> {
    /// `value` without its logarithms, and their sum over the rows where `guard` is 1.
    fn split(&mut self, value: Node, guard: Node) -> (Node, Option<Node>) {
        let (mut rest, mut apart) = (Node::from(0.0), None);
        for (sign, term) in value.plain().signed_terms() {
            let (scale, inner) = term.plain().split_scale();
            // A scalar may be anything where no row takes its branch.
            let may_move = guard.is(1.0) || scale.as_number().is_some();
            match may_move.then(|| self.split_term(inner.plain(), guard)).flatten() {
                Some((own, sum)) => {
                    rest = rest + sign * scale * own;
                    apart = Some(apart.unwrap_or(0.0.into()) + sign * scale * sum);
                }
                None => rest = rest + sign * term,
            }
        }
        (if apart.is_some() { rest } else { value }, apart)
    }

    fn split_term(&mut self, term: Node, guard: Node) -> Option<(Node, Node)> {
        let Self { rows, is_trial, .. } = *self;
        let sum = |function: Function, x: Node, neutral: f64| {
            let x = guard.select(x, neutral);
            if is_trial { x } else { Node::call(function, &[x]) }.fold(Fold::Sum, rows)
        };
        match (term.op(), &term.operands()[..]) {
            _ if term.is_data() || term.rows().is_none() => None,
            (Op::Arithmetic(Select), &[condition, yes, no]) if self.opened < MOST_SELECTIONS => {
                self.opened += 1;
                let by_row = condition.rows().is_some();
                let [yes, no] =
                    [(yes, condition), (no, condition.negated())].map(|(value, taken)| {
                        self.split(value, if by_row { guard.and(taken) } else { guard })
                    });
                yes.1.or(no.1)?;
                let [a, b] = [yes.1, no.1].map(|apart| apart.unwrap_or(0.0.into()));
                Some((
                    condition.select(yes.0, no.0),
                    if by_row { a + b } else { condition.select(a, b) },
                ))
            }
            _ if self.needed.contains(&term) => None,
            (Op::Call(Function::Ln, 0), &[x]) => Some((0.0.into(), sum(Function::Ln, x, 1.0))),
            (Op::Call(Function::Ln1p, 0), &[x]) => Some((0.0.into(), sum(Function::Ln1p, x, 0.0))),
            (Op::Call(Function::LogAddExp, 0), &[a, b]) => {
                let odds = Node::call(Function::LesserOdds, &term.arguments());
                Some((a.at_least(b), sum(Function::Ln1p, odds, 0.0)))
            }
            _ => None,
        }
    }
}

/// The function to call for `node`: one without the logarithm, if none of `nodes` wants that.
pub fn cheapest(function: Function, node: Node, nodes: &[Node]) -> Function {
    let is_value =
        |other: &Node| other.op() == Op::Call(function, 0) && other.arguments() == node.arguments();
    match function {
        Function::LogAddExp if !nodes.iter().any(is_value) => Function::LesserOdds,
        _ => function,
    }
}

/// `tasks`, with each logarithm that is only summed merged into its sum.
pub fn merge_with_sums(mut tasks: Vec<Task>, outputs: &[Node]) -> Vec<Task> {
    let log_of = |task: &Task| match task.operation {
        Operation::Call(function @ (Function::Ln | Function::Ln1p), _) => {
            Some((task.results[0]?, function))
        }
        _ => None,
    };
    let logs: Vec<(Node, Function)> = tasks.iter().filter_map(log_of).collect();
    for (log, function) in logs.into_iter().filter(|(log, _)| !outputs.contains(log)) {
        let mut readers = tasks.iter_mut().filter(|task| task.arguments.contains(&log));
        if let (Some(reader), None) = (readers.next(), readers.next())
            && matches!(reader.operation, Operation::Fold(Fold::Sum))
        {
            (reader.operation, reader.arguments) = (Operation::SumOfLogs(function), log.operands());
            tasks.retain(|task| task.results != [Some(log)]);
        }
    }
    tasks
}
