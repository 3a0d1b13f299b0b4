//! Gathers the arithmetic between a sweep's calls into loops, to be compiled in the user's crate.
//!
//! Calls such as `exp` stay in the runtime, which compiles them once and runs each over a block.

use std::collections::{HashMap, HashSet};

use wilks_plan::{Arithmetic, Fold, Operation};

use super::builder::{Builder, position_or_push};
use super::schedule::Task;
use crate::graph::{Node, operands_first};

/// A sweep with more arithmetic than this would take seconds to compile, and is left in steps.
const MOST_OPERATIONS: usize = 400;
/// Fewer scalar operations than this are as quick in steps.
const FEWEST_SCALAR_OPERATIONS: usize = 10;
/// A value that costs more operations than this is stored for later loops, not computed again.
const WORTH_STORING: usize = 5;

/// One loop over a block of rows, or a stretch of scalar work.
#[derive(Clone, PartialEq)]
pub struct Segment {
    pub scalars: Vec<Node>,
    pub inputs: Vec<Node>,
    /// The values that it stores.
    pub outputs: Vec<Node>,
    /// The values that it adds up, each row times its weight.
    pub sums: Vec<Node>,
}

impl Segment {
    pub fn is_scalar(&self) -> bool {
        self.sums.is_empty() && self.outputs.iter().all(|output| output.rows().is_none())
    }
}

/// `tasks`, with a fused loop before each round of calls and one at the end.
pub fn fuse(builder: &mut Builder, tasks: Vec<Task>, outputs: &[Node]) -> Vec<Task> {
    let is_arithmetic = |task: &&Task| matches!(task.operation, Operation::Arithmetic(_));
    let mut pending: HashSet<Node> =
        tasks.iter().filter(is_arithmetic).filter_map(|task| task.results[0]).collect();
    let has_rows = tasks.iter().flat_map(|task| &task.arguments).any(|node| node.rows().is_some());
    if pending.len() > MOST_OPERATIONS || !has_rows && pending.len() < FEWEST_SCALAR_OPERATIONS {
        return tasks;
    }

    // A call's round is the number of calls that must come before it.
    let mut calls_before: HashMap<Node, usize> = HashMap::new();
    let (mut rounds, mut last, mut sums) = (Vec::<Vec<Task>>::new(), Vec::new(), Vec::new());
    for task in tasks {
        let round =
            task.arguments.iter().filter_map(|a| calls_before.get(a).copied()).max().unwrap_or(0);
        let is_call = matches!(task.operation, Operation::Call(..) | Operation::Routine(..));
        calls_before.extend(
            task.results.iter().flatten().map(|&result| (result, round + usize::from(is_call))),
        );
        match task.operation {
            Operation::Arithmetic(_) => {}
            Operation::Fold(Fold::Sum) => sums.extend(task.results[0]),
            Operation::Fold(_) | Operation::SumOfLogs(_) => last.push(task),
            _ => {
                rounds.resize_with(rounds.len().max(round + 1), Vec::new);
                rounds[round].push(task);
            }
        }
    }
    rounds.push(last);

    let mut needs: Vec<Vec<Node>> = rounds
        .iter()
        .map(|round| round.iter().flat_map(|task| task.arguments.clone()).collect())
        .collect();
    needs[rounds.len() - 1].extend(outputs);
    let summed: Vec<Node> = sums.iter().map(|sum| sum.operands()[0]).collect();

    let mut fused = Vec::new();
    for (at, round) in rounds.into_iter().enumerate() {
        let mut stored: Vec<Node> =
            needs[at].iter().copied().filter(|node| pending.contains(node)).collect();
        let is_last = at + 1 == needs.len();
        if !is_last {
            let later = [needs[at + 1..].concat(), summed.clone()].concat();
            stored.extend(worth_keeping(&stored, &later, &pending));
        }
        stored.sort_unstable();
        stored.dedup();
        let own_sums = if is_last { &sums[..] } else { &[] };
        if !stored.is_empty() || !own_sums.is_empty() {
            fused.push(segment_task(builder, &stored, own_sums, &pending));
        }
        pending.retain(|node| !stored.contains(node));
        fused.extend(round);
    }
    fused
}

/// The values on the way to `now` that `later` needs too, and that are dear to compute again.
fn worth_keeping(now: &[Node], later: &[Node], pending: &HashSet<Node>) -> Vec<Node> {
    let cone = |roots: &[Node], stop: &[Node]| {
        let mut cone =
            operands_first(roots, |node| !pending.contains(&node) || stop.contains(&node));
        cone.retain(|node| pending.contains(node));
        cone
    };
    let cost = |node: Node| match node.as_arithmetic::<2>(Arithmetic::Divide) {
        None if node.as_arithmetic::<1>(Arithmetic::Sqrt).is_none() => 1,
        _ => 2 * WORTH_STORING,
    };
    let computed = cone(now, &[]);
    let mut shared = cone(later, &computed);
    shared.retain(|&node| {
        computed.contains(&node)
            && cone(&[node], now).into_iter().map(cost).sum::<usize>() > WORTH_STORING
    });
    shared
}

fn segment_task(
    builder: &mut Builder,
    outputs: &[Node],
    folds: &[Node],
    pending: &HashSet<Node>,
) -> Task {
    let sums: Vec<Node> = folds.iter().map(|fold| fold.operands()[0]).collect();
    let mut leaves = operands_first(&[outputs, &sums].concat(), |node| !pending.contains(&node));
    leaves.retain(|node| !pending.contains(node) && node.as_number().is_none());
    let (inputs, scalars): (Vec<Node>, Vec<Node>) =
        leaves.into_iter().partition(|node| node.rows().is_some());
    let arguments = [&scalars[..], &inputs].concat();
    let segment = Segment { scalars, inputs, outputs: outputs.to_vec(), sums };
    let kernel = position_or_push(&mut builder.segments, segment);
    let results = outputs.iter().chain(folds).copied().map(Some).collect();
    Task { operation: Operation::Fused { kernel, first_sum: 0 }, arguments, results }
}
