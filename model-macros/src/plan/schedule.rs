//! Expressions to a program: each node goes before, in, or after the sweep over rows.

use std::collections::{HashMap, HashSet};

use wilks_plan::{
    Arithmetic, Fold, Load, Operand, Operation, Order, Partials, Program, Routine, RoutineKind,
    Step,
};

use super::builder::{Builder, Leaf};
use super::fusion::fuse;
use super::logarithms;
use super::registers::Registers;
use crate::graph::{Differentiator, Node, Op, Products, operands_first, reachable};

/// How a program is to be made.
#[derive(Default)]
pub struct Style<'a> {
    /// Folds of data that the program loads, by their position here.
    pub statistics: &'a [Node],
    /// Whether its speed matters enough to compile its row arithmetic in the user's crate.
    pub fused: bool,
}

/// A step whose values have no places yet.
pub struct Task {
    pub operation: Operation,
    pub arguments: Vec<Node>,
    /// What each result is, where that is of any use.
    pub results: Vec<Option<Node>>,
}

/// The program that gives `outputs`.
pub fn schedule(builder: &mut Builder, outputs: &[Node], style: &Style) -> Program {
    let mut program = Program::default();
    let mut places = HashMap::new();
    let outputs = match style.fused {
        true => logarithms::set_apart(outputs),
        false => outputs.iter().map(|output| output.plain()).collect(),
    };
    let mut nodes = operands_first(&outputs, |node| {
        let statistic = style.statistics.iter().position(|&statistic| statistic == node);
        let leaf =
            statistic.map(|at| Leaf::Load(Load::Statistic(at))).or_else(|| builder.leaf(node));
        let place = leaf.map(|leaf| match leaf {
            Leaf::Load(load) => Operand::Scalar(push(&mut program.loads, load)),
            Leaf::Source(source) => Operand::Source(push(&mut program.sources, source)),
        });
        place.map(|place| places.insert(node, place)).is_some()
    });
    nodes.retain(|node| !places.contains_key(node));
    program.slots = program.loads.len();

    let (mut before, mut rows, mut after) = (Vec::new(), Vec::new(), Vec::new());
    let mut late = HashSet::new();
    for &node in &nodes {
        if matches!(node.op(), Op::Fold(..)) {
            late.insert(node);
            rows.push(node);
        } else if node.rows().is_some() {
            rows.push(node);
        } else if node.operands().iter().any(|operand| late.contains(operand)) {
            late.insert(node);
            after.push(node);
        } else {
            before.push(node);
        }
    }

    let mut row_tasks = logarithms::merge_with_sums(tasks(builder, &rows), &outputs);
    let (mut before, mut after) = (tasks(builder, &before), tasks(builder, &after));
    if style.fused {
        row_tasks = fuse(builder, row_tasks, &outputs);
        after = fuse(builder, after, &outputs);
        let read_later =
            row_tasks.iter().chain(&after).flat_map(|task| task.arguments.iter().copied());
        before =
            fuse(builder, before, &read_later.chain(outputs.iter().copied()).collect::<Vec<_>>());
    }
    program.before = place_scalars(before, &mut places, &mut program.slots);
    if outputs.iter().all(|output| late.contains(output)) && after.is_empty() {
        let switches = outputs.iter().map(|&output| match places.get(&switch_of(output)?)? {
            Operand::Scalar(slot) => Some(*slot),
            _ => None,
        });
        program.sweep_if_any = switches.collect::<Option<_>>().unwrap_or_default();
    }
    let mut registers = Registers::new(&row_tasks, &outputs);
    for (at, task) in row_tasks.into_iter().enumerate() {
        let step = registers.place(at, task, &mut places, &mut program);
        program.rows.push(step);
    }
    program.after = place_scalars(after, &mut places, &mut program.slots);
    program.outputs = outputs.iter().map(|output| places[output]).collect();
    program
}

/// The condition c, if `fold` is the sum of `if c { x } else { 0 }`.
fn switch_of(fold: Node) -> Option<Node> {
    let is_sum = matches!(fold.op(), Op::Fold(Fold::Sum, _));
    let [condition, _, otherwise] = fold.operands()[0].as_arithmetic(Arithmetic::Select)?;
    (is_sum && otherwise.is(0.0)).then(|| condition.plain())
}

fn push<T>(items: &mut Vec<T>, item: T) -> usize {
    items.push(item);
    items.len() - 1
}

fn place_scalars(
    tasks: Vec<Task>,
    places: &mut HashMap<Node, Operand>,
    slots: &mut usize,
) -> Vec<Step> {
    let step = |Task { operation, arguments, results }| {
        let (arguments, result) = (arguments.iter().map(|a| places[a]).collect(), *slots);
        for node in &results {
            places.extend(node.map(|node| (node, Operand::Scalar(*slots))));
            *slots += 1;
        }
        Step { operation, arguments, result, results: results.len() }
    };
    tasks.into_iter().map(step).collect()
}

/// A task for each node, but one for all the results of a call.
fn tasks(builder: &mut Builder, nodes: &[Node]) -> Vec<Task> {
    let mut groups: Vec<(Op, Vec<Node>, Vec<Option<Node>>)> = Vec::new();
    let mut calls = HashMap::new();
    for &node in nodes {
        let (mut op, operands) = (node.op(), node.operands());
        let position = match &mut op {
            Op::Call(function, position) => {
                *function = logarithms::cheapest(*function, node, nodes);
                std::mem::take(position)
            }
            Op::Routine { position, .. } => std::mem::take(position),
            _ => {
                groups.push((op, operands, vec![Some(node)]));
                continue;
            }
        };
        // Keyed by arguments, not operands, so that no two nodes claim one result.
        let group = *calls
            .entry((op.clone(), node.arguments()))
            .or_insert_with(|| push(&mut groups, (op, operands, Vec::new())));
        let results = &mut groups[group].2;
        results.resize(results.len().max(position + 1), None);
        results[position] = Some(node);
    }
    let task = |(op, arguments, mut results): (Op, Vec<Node>, Vec<Option<Node>>)| {
        let mut widen = |layout: Partials| {
            let order = layout.order_of(results.len() - 1);
            results.resize(layout.count(order), None);
            order
        };
        let operation = match op {
            Op::Arithmetic(operation) => Operation::Arithmetic(operation),
            Op::Fold(fold, _) => Operation::Fold(fold),
            Op::Call(function, _) => Operation::Call(function, widen(function.partials())),
            Op::Routine { kind, body, variables, .. } => {
                let order = widen(Partials(variables));
                Operation::Routine(Box::new(routine(builder, kind, body, variables, order)), order)
            }
            op => unreachable!("{op:?} is a leaf"),
        };
        Task { operation, arguments, results }
    };
    groups.into_iter().map(task).collect()
}

fn routine(
    builder: &mut Builder,
    kind: RoutineKind,
    body: Node,
    variables: usize,
    order: Order,
) -> Routine {
    let placeholders = reachable(&[body], |node| !node.uses_variables());
    let argument = |position: usize| {
        let wanted = |node: &&Node| matches!(node.op(), Op::Variable(own, _) if own == position);
        placeholders.iter().find(wanted).copied().unwrap_or_else(|| Node::variable(None))
    };
    let (inputs, order) = match kind {
        RoutineKind::Root => (vec![argument(0)], Order::Gradient),
        _ => ((1..=variables).map(argument).collect(), order),
    };
    let outputs = Differentiator::new(Products::Careful).partials(body, &inputs, order);
    Routine { kind, variables, body: builder.program(&outputs) }
}
