//! Expressions with their derivatives, as kernels.

use wilks_plan::{Formula, Kernel, Order, Partial, Partials};

use super::builder::{Builder, position_or_push};
use super::schedule::{Style, schedule};
use crate::graph::{Differentiator, Node, Op, Products, Rows, reachable};

/// A value or derivative, as a kernel is to give it.
#[derive(Clone, Copy)]
pub enum Output {
    Summed(Node),
    Rows { values: Node, scale: Node },
}

impl Output {
    pub fn nodes(self) -> [Node; 2] {
        match self {
            Self::Summed(sum) => [sum, sum],
            Self::Rows { values, scale } => [values, scale],
        }
    }
}

/// The nodes through which `values` depend on continuous parameters.
pub fn inputs(values: &[Node]) -> Vec<Node> {
    let is_input = |node: Node| {
        node.uses_continuous()
            && matches!(
                node.op(),
                Op::Parameter(_) | Op::Predictor(_) | Op::State(..) | Op::Reduce(..)
            )
    };
    let mut inputs = reachable(values, |node| is_input(node) || !node.uses_continuous());
    inputs.retain(|&node| is_input(node));
    inputs
}

/// The kernel that gives `outputs`, which are laid out by `Partials`.
pub fn kernel(builder: &mut Builder, outputs: &[Output], style: &Style) -> Kernel {
    let mut nodes = Vec::new();
    let mut place = |node: Node| position_or_push(&mut nodes, node);
    let partial = |output: &Output| match *output {
        _ if output.nodes().iter().any(|node| node.is(0.0)) => Partial::Zero,
        Output::Summed(sum) => Partial::Summed(place(sum)),
        Output::Rows { values, scale } => Partial::Rows {
            values: place(values),
            scale: place(scale),
            is_constant: values.is_data(),
        },
    };
    let partials = outputs.iter().map(partial).collect();
    Kernel { program: schedule(builder, &nodes, style), partials }
}

/// The formula whose kernels give the first so many of `outputs`, which run to the second order.
pub fn formula(
    builder: &mut Builder,
    rows: Option<Rows>,
    inputs: &[Node],
    outputs: &[Output],
    style: &Style,
) -> Formula {
    let up_to = |order| &outputs[..Partials(inputs.len()).count(order)];
    Formula {
        rows: rows.map(|rows| builder.row_set(rows)),
        inputs: inputs.iter().map(|&input| builder.input(input)).collect(),
        kernels: [Order::Value, Order::Gradient, Order::Hessian]
            .map(|order| kernel(builder, up_to(order), style)),
    }
}

/// `partial` on each of `rows`, or as the one number that it is.
pub fn by_row(partial: Node, rows: Option<Rows>) -> Output {
    rows.map_or(Output::Summed(partial), |rows| Output::Rows {
        values: Node::weight(rows).times_or_zero(partial),
        scale: 1.0.into(),
    })
}

/// `value` and its derivatives, row by row.
pub fn rowwise(builder: &mut Builder, value: Node, rows: Option<Rows>) -> Formula {
    let inputs = inputs(&[value]);
    let partials = Differentiator::new(Products::Careful).partials(value, &inputs, Order::Hessian);
    let outputs: Vec<Output> = partials.into_iter().map(|partial| by_row(partial, rows)).collect();
    formula(builder, rows, &inputs, &outputs, &Style::default())
}
