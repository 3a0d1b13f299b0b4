//! The hand-derived rules, applied forwards through an expression.

use std::collections::HashMap;
use std::f64::consts::{FRAC_2_SQRT_PI, TAU};

use wilks_plan::Arithmetic::{self, *};
use wilks_plan::{Function, Order, Partials};

use super::{Node, Op, reachable};

/// How the chain rule multiplies.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Products {
    /// Plainly, with scalar factors moved outwards so that they leave the row loop.
    Fast,
    /// With 0 × ∞ = 0, which is the limit where data make a value infinite, as ln(dose) does at 0.
    Careful,
}

/// Takes derivatives, remembering those that it has taken.
pub struct Differentiator {
    products: Products,
    known: HashMap<(Node, Node), Node>,
}

impl Differentiator {
    pub fn new(products: Products) -> Self {
        Self { products, known: HashMap::new() }
    }

    /// The value and its derivatives in `inputs` up to `order`, laid out by [`Partials`].
    pub fn partials(&mut self, value: Node, inputs: &[Node], order: Order) -> Vec<Node> {
        let mut partials = vec![value];
        if order >= Order::Gradient {
            partials.extend(inputs.iter().map(|&input| self.derivative(value, input)));
        }
        if order == Order::Hessian {
            for i in 0..inputs.len() {
                for &input in &inputs[..=i] {
                    partials.push(self.derivative(partials[1 + i], input));
                }
            }
        }
        partials
    }

    /// ∂value/∂input. Parameters, predictors, states, reductions and placeholders are independent.
    pub fn derivative(&mut self, value: Node, input: Node) -> Node {
        let is_leaf = |node: Node| {
            node == input
                || !(node.uses_continuous() || node.uses_variables())
                || matches!(node.op(), Op::Predictor(_) | Op::State(..) | Op::Reduce(..))
        };
        for node in
            reachable(&[value], |node| is_leaf(node) || self.known.contains_key(&(node, input)))
        {
            if !self.known.contains_key(&(node, input)) {
                let slope = if node == input {
                    input.unit()
                } else if is_leaf(node) {
                    0.0.into()
                } else {
                    let slopes: Vec<Node> =
                        node.arguments().iter().map(|&a| self.known[&(a, input)]).collect();
                    self.rule(node, &slopes)
                };
                self.known.insert((node, input), slope);
            }
        }
        self.known[&(value, input)]
    }

    /// The derivative of `node`, given `d`, those of its arguments.
    fn rule(&self, node: Node, d: &[Node]) -> Node {
        if d.iter().all(|slope| slope.is(0.0)) {
            return 0.0.into();
        }
        let x = node.arguments();
        match node.op() {
            Op::Arithmetic(operation) => self.arithmetic(operation, node, &x, d),
            Op::Call(Function::Pow, _) => {
                let by_base = if d[0].is(0.0) { d[0] } else { x[1] * x[0].pow(x[1] - 1.0) };
                let by_power = if d[1].is(0.0) { d[1] } else { node.times_or_zero(x[0].ln()) };
                d[0].times_or_zero(by_base) + d[1].times_or_zero(by_power)
            }
            // The shares p and q have slopes ±pq (da − db).
            Op::Call(Function::LogAddExp, share @ 1..) => {
                let [p, q] = x[0].shares_with(x[1]);
                let slope = self.product(p * q, self.sum(d[0], -d[1]));
                if share == 1 { slope } else { -slope }
            }
            Op::Call(function, position) => match elementary_slope(function, node, x[0]) {
                Some(slope) => self.product(slope, d[0]),
                None => self.by_partials(function.partials(), position, d, |position| {
                    Node::intern(Op::Call(function, position), &x)
                }),
            },
            Op::Routine { kind, body, variables, position } => {
                self.by_partials(Partials(variables), position, &d[kind.controls()..], |position| {
                    Node::intern(Op::Routine { kind, body, variables, position }, &x)
                })
            }
            Op::Sloped => (1..x.len())
                .step_by(2)
                .fold(0.0.into(), |sum, at| self.sum(sum, self.product(x[at + 1], d[at]))),
            Op::Divergence(_) => d[0],
            op => unreachable!("{op:?} is never differentiated"),
        }
    }

    fn arithmetic(&self, operation: Arithmetic, node: Node, x: &[Node], d: &[Node]) -> Node {
        match operation {
            Add => self.sum(d[0], d[1]),
            Subtract => self.sum(d[0], -d[1]),
            Multiply if x[0] == x[1] => self.product(2.0.into(), self.product(x[0], d[0])),
            Multiply => self.sum(self.product(d[0], x[1]), self.product(x[0], d[1])),
            MultiplyOrZero => d[0].times_or_zero(x[1]) + x[0].times_or_zero(d[1]),
            Divide => self.product(x[1].recip(), self.sum(d[0], -self.product(node, d[1]))),
            Negate => -d[0],
            Sqrt => d[0].times_or_zero(0.5 / node),
            Abs => x[0].less(0.0).select(-d[0], d[0]),
            Floor | Less | LessEqual | Equal => 0.0.into(),
            Select => x[0].select(d[1], d[2]),
        }
    }

    /// The chain rule for a primitive whose derivatives the runtime gives.
    fn by_partials(
        &self,
        layout: Partials,
        position: usize,
        d: &[Node],
        result: impl Fn(usize) -> Node,
    ) -> Node {
        let term = |i: usize| match layout.order_of(position) {
            _ if d[i].is(0.0) => d[i],
            Order::Value => self.product(result(layout.first(i)), d[i]),
            Order::Gradient => self.product(result(layout.second(position - 1, i)), d[i]),
            Order::Hessian => unreachable!("no formula takes a third derivative"),
        };
        (0..layout.0).fold(0.0.into(), |sum, i| self.sum(sum, term(i)))
    }

    fn product(&self, a: Node, b: Node) -> Node {
        if self.products == Products::Careful {
            return a.times_or_zero(b);
        }
        let ((scale_a, rows_a), (scale_b, rows_b)) = (a.split_scale(), b.split_scale());
        (scale_a * scale_b) * (rows_a * rows_b)
    }

    fn sum(&self, a: Node, b: Node) -> Node {
        let ((scale_a, rows_a), (scale_b, rows_b)) = (a.split_scale(), b.split_scale());
        match self.products {
            Products::Fast if rows_a == rows_b => (scale_a + scale_b) * rows_a,
            Products::Fast if scale_a == scale_b => scale_a * (rows_a + rows_b),
            _ => a + b,
        }
    }
}

/// f′(x), given `value` = f(x), for the functions whose derivative is a formula.
fn elementary_slope(function: Function, value: Node, x: Node) -> Option<Node> {
    Some(match function {
        Function::Exp => value,
        Function::ExpM1 => x.exp(),
        Function::Ln => x.recip(),
        Function::Ln1p => (1.0 + x).recip(),
        Function::Sin => x.cos(),
        Function::Cos => -x.sin(),
        Function::Tan => 1.0 + value.square(),
        Function::Atan => (1.0 + x.square()).recip(),
        Function::Tanh => 4.0 * (2.0 * x).logistic() * (-2.0 * x).logistic(),
        Function::Erf => FRAC_2_SQRT_PI * (-x.square()).exp(),
        Function::NormalQuantile => TAU.sqrt() * (0.5 * value.square()).exp(),
        _ => return None,
    })
}

impl Node {
    /// This value as a scalar times the rest, which has rows or is 1.
    pub fn split_scale(self) -> (Node, Node) {
        let (mut scale, mut rest) = (Node::from(1.0), self);
        loop {
            (scale, rest) = if rest.rows().is_none() {
                return (scale * rest, 1.0.into());
            } else if let Some([inner]) = rest.as_arithmetic(Negate) {
                (-scale, inner)
            } else if let Some([factor, inner]) = rest.as_arithmetic(Multiply)
                && factor.rows().is_none()
            {
                (scale * factor, inner)
            } else {
                return (scale, rest);
            };
        }
    }
}
