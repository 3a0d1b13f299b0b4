//! A term's sum as passes, arranged so that the least work is left for each row.

use std::collections::HashMap;

use wilks_plan::{Fold, Order, Partials, Pass};

use super::builder::Builder;
use super::explain::Explanation;
use super::formula::{Output, formula, inputs, rowwise};
use super::schedule::{Style, schedule};
use super::separation::{Parts, Separator, is_dear};
use crate::graph::{Differentiator, Node, Op, Products, Rows, operands_first, reachable, rewrite};

/// Whose data some passes are for.
pub enum Use<'e, 'm> {
    /// Most people's: the passes are explained, and spend columns and compile time on speed.
    Usual(&'e mut Explanation<'m>),
    Rare,
}

/// The passes that add up to Σ value over `rows`.
pub fn passes(builder: &mut Builder, value: Node, rows: Option<Rows>, mut used: Use) -> Vec<Pass> {
    let Some(rows) = rows else {
        if let Use::Usual(explanation) = used {
            explanation.scalar(value);
        }
        return vec![Pass { statistics: Vec::new(), formula: rowwise(builder, value, None) }];
    };
    let Parts { closed, dear, rest } = Separator::new(rows).split(value, 1.0.into());
    let zero = Node::from(0.0);
    // The dear terms have a pass of their own only if they can collapse where the rest cannot.
    let parts = if dear.is(0.0) || !rest.contains(Node::is_row_input) {
        vec![(closed, dear + rest)]
    } else if columns(closed).iter().all(|column| columns(dear).contains(column)) {
        vec![(zero, rest), (closed, dear)]
    } else {
        vec![(closed, rest), (zero, dear)]
    };
    parts
        .into_iter()
        .map(|(closed, by_row)| pass(builder, closed, by_row, rows, &mut used))
        .collect()
}

fn is_column(node: Node) -> bool {
    matches!(node.op(), Op::Column(_) | Op::Response(_))
}

fn columns(value: Node) -> Vec<Node> {
    let mut nodes =
        reachable(&[value], |node| is_column(node) || matches!(node.op(), Op::Reduce(..)));
    nodes.retain(|&node| is_column(node));
    nodes
}

/// The pass that gives closed + Σ by_row.
fn pass(builder: &mut Builder, closed: Node, by_row: Node, rows: Rows, used: &mut Use) -> Pass {
    let inputs = inputs(&[closed, by_row]);
    let mut differentiator = Differentiator::new(Products::Fast);
    let closed_partials = differentiator.partials(closed, &inputs, Order::Hessian);
    let row_partials = differentiator.partials(by_row, &inputs, Order::Hessian);

    // A derivative in a predictor or a state is needed row by row; any other only as a sum.
    let layout = Partials(inputs.len());
    let mut stays_by_row = vec![false; row_partials.len()];
    for i in (0..inputs.len()).filter(|&i| inputs[i].is_row_input()) {
        stays_by_row[layout.first(i)] = true;
        (0..inputs.len()).for_each(|j| stays_by_row[layout.second(i, j)] = true);
    }
    let output = |position: usize| {
        let (scale, values) = row_partials[position].split_scale();
        if stays_by_row[position] {
            Output::Rows { values: Node::weight(rows) * values, scale }
        } else {
            Output::Summed(closed_partials[position] + scale * values.fold(Fold::Sum, rows))
        }
    };
    let outputs: Vec<Output> = (0..row_partials.len()).map(output).collect();
    let nodes: Vec<Node> = outputs.iter().flat_map(|output| output.nodes()).collect();

    let is_usual = matches!(used, Use::Usual(_));
    let stored = if is_usual { columns_to_store(&nodes, is_dear(by_row)) } else { Vec::new() };
    for &column in &stored {
        builder.column(column, rows);
    }
    let rounds = statistics(&nodes);
    let all = rounds.concat();
    if let Use::Usual(explanation) = used {
        let units: Vec<Node> = inputs.iter().map(|input| input.unit()).collect();
        let shown = rewrite(&row_partials, |node| units.contains(&node).then(|| 1.0.into()));
        explanation.pass(&stored, &all, &inputs, &closed_partials, &shown);
    }

    let style = Style { statistics: &all, fused: is_usual };
    let formula = formula(builder, Some(rows), &inputs, &outputs, &style);
    let mut done = 0;
    let program = |round: &Vec<Node>| {
        // Later rounds are often skipped.
        let style = Style { statistics: &all[..done], fused: is_usual && done == 0 };
        done += round.len();
        schedule(builder, round, &style)
    };
    Pass { statistics: rounds.iter().map(program).collect(), formula }
}

fn is_statistic(node: Node) -> bool {
    node.is_data() && matches!(node.op(), Op::Fold(..))
}

/// The folds of data under `outputs`, in rounds that each use only those before.
fn statistics(outputs: &[Node]) -> Vec<Vec<Node>> {
    let mut rounds: Vec<Vec<Node>> = Vec::new();
    let mut rounds_before: HashMap<Node, usize> = HashMap::new();
    for node in operands_first(outputs, |_| false) {
        let round = node.operands().iter().map(|operand| rounds_before[operand]).max().unwrap_or(0);
        rounds_before.insert(node, round + usize::from(is_statistic(node)));
        if is_statistic(node) {
            rounds.resize_with(rounds.len().max(round + 1), Vec::new);
            rounds[round].push(node);
        }
    }
    rounds
}

/// The expressions of data that are worth a column: calls, and in a dear pass also the first
/// values that combine columns, since differences of dates repeat where the dates do not.
fn columns_to_store(outputs: &[Node], is_dear: bool) -> Vec<Node> {
    let combines = |node: Node| {
        columns(node).len() > 1
            && node.operands().into_iter().all(|operand| columns(operand).len() <= 1)
    };
    let is_stored = |node: Node| {
        node.is_data()
            && node.rows().is_some()
            && !node.contains(|inner| is_statistic(inner) || matches!(inner.op(), Op::Weight(_)))
            && (matches!(node.op(), Op::Call(..) | Op::Routine { .. }) || is_dear && combines(node))
    };
    let mut stored = Vec::new();
    operands_first(outputs, |node| {
        let is_leaf = is_statistic(node)
            || is_column(node)
            || node.is_row_input()
            || matches!(node.op(), Op::Reduce(..));
        is_leaf || is_stored(node).then(|| stored.push(node)).is_some()
    });
    stored.sort_unstable();
    stored
}
