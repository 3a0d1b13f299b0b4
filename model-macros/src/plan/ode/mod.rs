//! Differential equations: what runs once a solve, and the right-hand side with its sensitivities.

mod breaks;
mod guide;
mod readings;

pub use guide::guide;
pub use readings::readings;

use std::collections::HashSet;

use wilks_plan::Arithmetic::{Divide, Sqrt};
use wilks_plan::{Function, Guide, OdeState, Order, Reading};

use super::Builder;
use crate::graph::{Differentiator, Node, Op, Products, reachable, rewrite};
use crate::lower;
use breaks::{Breaks, rebuild, sharpened};

/// The placeholders for a state or a coefficient, and for its derivatives in parameters i and j.
#[derive(Clone, Copy)]
pub struct Jet {
    pub value: Node,
    pub by_i: Node,
    pub by_j: Node,
    pub by_both: Node,
}

impl Jet {
    fn new() -> Self {
        let [value, by_i, by_j, by_both] = [None; 4].map(Node::variable);
        Self { value, by_i, by_j, by_both }
    }
}

/// The right-hand side, as expressions of placeholders and literals alone.
pub struct Equations {
    pub time: Node,
    /// The middle of the stretch between two switches.
    pub midpoint: Node,
    /// The time over which a corner is rounded off.
    pub rounding: Node,
    /// How many parameters the derivatives are in.
    pub parameters: usize,
    pub states: Vec<Jet>,
    pub coefficients: Vec<Jet>,
    /// By order: each state's rate, its derivative in parameter i, and that in both i and j.
    pub rates: [Vec<Node>; 3],
}

/// Plans an `ode` block.
pub fn plan(
    ode: &lower::Ode,
    readings: &[Reading],
    guide: Guide,
    builder: &mut Builder,
) -> (wilks_plan::Ode, Equations) {
    let solved = needed_states(ode, readings);
    let each = |part: fn(&lower::State) -> Node| -> Vec<Node> {
        solved.iter().map(|&state| part(&ode.states[state])).collect()
    };
    let (variables, midpoint, rounding) =
        (each(|state| state.variable), Node::variable(None), Node::variable(None));

    let mut breaks = Breaks { time: ode.time, states: &variables, stops: ode.switches.clone() };
    let rates = without_division(&sharpened(&each(|state| state.rate)));
    let rates = breaks.rounded(&rates, rounding);
    let rates = breaks.switched(&rates, midpoint);
    let uses = |variable| rates.iter().any(|rate| rate.contains(|node| node == variable));
    let (is_forced, has_corners) = (uses(ode.time), uses(rounding));
    let mut stops = breaks.stops;
    stops.sort_unstable();
    stops.dedup();

    let mut coefficients = reachable(&rates, |node| !node.uses_variables());
    coefficients.retain(|node| !node.uses_variables() && node.as_number().is_none());
    let inputs = [sharpened(&each(|state| state.initial)), coefficients.clone()].concat();
    let (mut parameters, mut integers) = (Vec::new(), Vec::new());
    for node in reachable(&[&inputs[..], &stops].concat(), Node::is_data) {
        match node.op() {
            Op::Parameter(parameter) => parameters.push(parameter),
            Op::Integer(parameter) => integers.push(parameter),
            _ => {}
        }
    }
    parameters.sort_unstable();
    integers.sort_unstable();

    let by: Vec<Node> = parameters.iter().map(|&parameter| Node::parameter(parameter)).collect();
    let mut slopes = Differentiator::new(Products::Careful);
    let inputs = [Order::Value, Order::Gradient, Order::Hessian].map(|order| {
        let partials = inputs.iter().flat_map(|&input| slopes.partials(input, &by, order));
        builder.program(&partials.collect::<Vec<_>>())
    });
    let times = builder.program(&[&[ode.start], &stops[..]].concat());
    let states = solved
        .iter()
        .map(|&declared| OdeState { name: ode.states[declared].name.clone(), declared })
        .collect();

    let originals = [&variables[..], &coefficients].concat();
    let mut jets: Vec<Jet> = originals.iter().map(|_| Jet::new()).collect();
    let rates = sensitivities(&rates, &originals, &jets);
    let coefficients = jets.split_off(variables.len());
    let readings = readings.to_vec();
    (
        wilks_plan::Ode {
            parameters,
            integers,
            states,
            readings,
            inputs,
            times,
            is_forced,
            has_corners,
            guide,
        },
        Equations {
            time: ode.time,
            midpoint,
            rounding,
            parameters: by.len(),
            states: jets,
            coefficients,
            rates,
        },
    )
}

/// The states that are read, and those that they depend on, by declaration.
fn needed_states(ode: &lower::Ode, readings: &[Reading]) -> Vec<usize> {
    let mut pending: Vec<usize> = readings.iter().map(|reading| reading.state).collect();
    let mut needed = vec![false; ode.states.len()];
    while let Some(state) = pending.pop() {
        if !std::mem::replace(&mut needed[state], true) {
            let used: HashSet<Node> =
                reachable(&[ode.states[state].rate], Node::is_data).into_iter().collect();
            pending.extend((0..needed.len()).filter(|&at| used.contains(&ode.states[at].variable)));
        }
    }
    (0..needed.len()).filter(|&state| needed[state]).collect()
}

/// `rates` with each division by a coefficient as a product, which is several times faster.
fn without_division(rates: &[Node]) -> Vec<Node> {
    rebuild(rates, |_, node| match node.as_arithmetic(Divide) {
        Some([a, b]) if a.uses_variables() && !b.uses_variables() => a * b.recip(),
        _ => node,
    })
}

/// The rates with their first and second derivatives, taken forwards along two directions, so
/// that their size is in proportion to the equations', however many parameters there are.
fn sensitivities(rates: &[Node], originals: &[Node], jets: &[Jet]) -> [Vec<Node>; 3] {
    let (i, j) = (Node::variable(None), Node::variable(None));
    let rates = rewrite(rates, |node| {
        let jet = jets[originals.iter().position(|&original| original == node)?];
        let by_i = jet.by_i.with_slopes(&[(j, jet.by_both)]);
        let moves = node.uses_continuous() || node.uses_variables();
        Some(if moves { jet.value.with_slopes(&[(i, by_i), (j, jet.by_j)]) } else { jet.value })
    });
    // These have infinite slopes where a state is 0, as many are at first.
    let is_singular = |node: Node| {
        matches!(node.op(), Op::Call(Function::Pow | Function::Ln, _) | Op::Arithmetic(Sqrt))
    };
    let careful = rates.iter().any(|rate| rate.contains(is_singular));
    let mut slopes = Differentiator::new(if careful { Products::Careful } else { Products::Fast });
    let first: Vec<Node> = rates.iter().map(|&rate| slopes.derivative(rate, i)).collect();
    let second = first.iter().map(|&rate| slopes.derivative(rate, j)).collect();
    [rates, first, second].map(|rates| {
        rebuild(&rates, |_, node| match node.op() {
            Op::Sloped | Op::Divergence(_) => node.arguments()[0],
            _ => node,
        })
    })
}
