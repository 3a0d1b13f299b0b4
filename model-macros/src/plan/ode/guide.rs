//! The likely size of each parameter, by dimensional analysis of the equations.
//!
//! Terms that are added have like sizes, and a rate is about a state over a part of the span of
//! time. In logs these are linear equations, which the runtime solves by least squares. So
//! `beta * s * i` and `beta * s * i / n` start equally well, in days or in seconds.

use std::collections::{BTreeSet, HashMap};

use wilks_plan::Arithmetic::*;
use wilks_plan::{Fold, Function, Guide, Measure, Role, Series, Shape, Unknown};

use super::breaks::sharpened;
use super::readings;
use crate::graph::{Node, Op, reachable, rewrite};
use crate::lower::{Lowered, Ode, Statement};
use crate::plan::Builder;
use crate::plan::formula::rowwise;

/// ln 20: an epidemic's rates are some tens over the span in which it is observed.
const LN_TURNOVERS: f64 = 3.0;

/// Plans the starts. It may add readings.
pub fn guide(model: &Lowered, ode: &Ode, builder: &mut Builder) -> Guide {
    let mut analysis = Analysis::new(ode);
    let (mut sizes, mut series) = (Vec::new(), Vec::new());
    let (mut shaping, mut seeds) = (BTreeSet::new(), BTreeSet::new());
    let at_zero = |node| {
        rewrite(&[node], |leaf: Node| {
            matches!(leaf.op(), Op::Parameter(_) | Op::Integer(_)).then(|| 0.0.into())
        })[0]
    };
    for state in &ode.states {
        let [initial, rate] = [state.initial, state.rate].map(|node| sharpened(&[node])[0]);
        shaping.extend(rate.parameters());
        seeds.extend(initial.parameters());
        sizes.push(at_zero(initial).magnitude().ln());
        analysis.balance(rate, analysis.state + LN_TURNOVERS - analysis.span);
        if !initial.is_data() {
            analysis.balance(initial, analysis.state);
        }
    }
    for statement in model.statements.iter().filter(|statement| statement.role == Role::Observed) {
        let (Some(fitted), Some(rows)) = (centre(statement), statement.rows) else { continue };
        let [lo, hi] = statement.contribution.range;
        let is_finite = |end: Node| end.magnitude().less(f64::INFINITY);
        let middle = is_finite(lo).select(is_finite(hi).select(0.5 * lo + 0.5 * hi, lo), hi);
        let middle = if lo == hi { lo } else { is_finite(middle).select(middle, f64::NAN) };
        let observed = statement.where_taken(middle, f64::NAN);
        let greatest = observed.magnitude().reduce(Fold::Max, rows).ln();
        let size = analysis.balance(fitted, greatest);
        sizes.push(greatest - at_zero(size).substitute(analysis.state, 0.0.into()));
        shaping.extend(fitted.parameters());
        let (observed, fitted) =
            (builder.program(&[observed]), rowwise(builder, fitted, Some(rows)));
        series.push(Series { rows: builder.row_set(rows), observed, fitted });
    }
    let unknowns = shaping
        .union(&seeds)
        .filter(|&&parameter| model.parameters[parameter].shape == Shape::Scalar)
        .map(|&parameter| Unknown {
            parameter,
            is_log: analysis.logs.contains(&parameter),
            is_seed: !shaping.contains(&parameter),
        });
    Guide {
        unknowns: unknowns.collect(),
        series,
        sizes: builder.program(&sizes),
        balances: builder.program(&analysis.balances),
    }
}

/// The median or mean of a statement's distribution, if it has a formula that reads a state.
fn centre(statement: &Statement) -> Option<Node> {
    let distribution = &statement.sampling.as_ref()?.distribution;
    let family = distribution.family();
    let median = family.quantile(0.5.into()).filter(|_| family.measure() == Measure::Continuous);
    let is_fit = |node: &Node| {
        node.contains(|node| matches!(node.op(), Op::State(..)))
            && !node.contains(|node| matches!(node.op(), Op::Routine { .. }))
    };
    let arguments = distribution.arguments().iter().copied();
    let centre = median.into_iter().chain(family.mean()).chain(arguments).find(is_fit)?;
    Some(sharpened(&readings(&[centre]))[0])
}

/// Gives each expression the log of its size.
struct Analysis {
    state: Node,
    span: Node,
    sizes: HashMap<Node, Node>,
    balances: Vec<Node>,
    /// The parameters that are logs.
    logs: BTreeSet<usize>,
}

impl Analysis {
    fn new(ode: &Ode) -> Self {
        let [state, span] = [0, 1].map(|position| Node::argument(position, None));
        let states = ode.states.iter().map(|own| (own.variable, state));
        let sizes = states.chain([(ode.time, span - 1.0)]).collect();
        Self { state, span, sizes, balances: Vec::new(), logs: BTreeSet::new() }
    }

    /// Asks that `value` have the size `target`, and gives the size that it has.
    fn balance(&mut self, value: Node, target: Node) -> Node {
        let is_leaf = |node: Node| node.is_data() || matches!(node.op(), Op::State(..));
        for node in reachable(&[value], is_leaf) {
            if !self.sizes.contains_key(&node) {
                let size = self.size(node);
                self.sizes.insert(node, size);
            }
        }
        self.equate(self.sizes[&value], target);
        self.sizes[&value]
    }

    fn equate(&mut self, a: Node, b: Node) {
        if (a - b).uses_continuous() && a != b && !self.balances.contains(&(a - b)) {
            self.balances.push(a - b);
        }
    }

    /// The size of a node whose arguments have theirs.
    fn size(&mut self, node: Node) -> Node {
        if node.is_data() {
            let size = node.magnitude();
            return node.rows().map_or(size, |rows| size.reduce(Fold::Max, rows)).ln();
        }
        let arguments = node.arguments();
        let x: Vec<Node> =
            arguments.iter().filter_map(|node| self.sizes.get(node).copied()).collect();
        match node.op() {
            Op::Parameter(_) => node,
            Op::State(..) if arguments.len() == 2 => self.state - LN_TURNOVERS,
            Op::State(..) => self.state,
            Op::Arithmetic(Add | Subtract | Select) => {
                let [a, b] = [2, 1].map(|from_end| arguments.len() - from_end);
                let is_blank = |node: Node| node.as_number().is_some_and(|x| !x.is_normal());
                if is_blank(arguments[a]) || is_blank(arguments[b]) {
                    return if is_blank(arguments[a]) { x[b] } else { x[a] };
                }
                self.equate(x[a], x[b]);
                if x[a] == x[b] { x[a] } else { 0.5 * (x[a] + x[b]) }
            }
            Op::Arithmetic(Multiply | MultiplyOrZero) => x[0] + x[1],
            Op::Arithmetic(Divide) => x[0] - x[1],
            Op::Arithmetic(Sqrt) => 0.5 * x[0],
            Op::Arithmetic(Negate | Abs) | Op::Sloped | Op::Reduce(..) => x[0],
            Op::Call(Function::Pow, _)
                if arguments[1].is_data() && arguments[1].rows().is_none() =>
            {
                arguments[1] * x[0]
            }
            Op::Call(Function::Pow, _) => {
                self.equate(x[1], 0.0.into());
                x[0]
            }
            Op::Call(Function::Exp, _) => self.exponent(arguments[0]),
            Op::Call(Function::Ln, _) => 0.0.into(),
            Op::Call(..) => {
                self.equate(x[0], 0.0.into());
                0.0.into()
            }
            _ => 0.0.into(),
        }
    }

    /// The size of e to this power: a sum of logs, log parameters, and terms that are about 1.
    fn exponent(&mut self, power: Node) -> Node {
        let is_shallow = power.depth() < 16;
        if let Some([inner]) = power.as_call(Function::Ln).filter(|_| !power.is_data()) {
            self.sizes[&inner]
        } else if let Some(parameter) = power.as_parameter() {
            self.logs.insert(parameter);
            power
        } else if let Some([a, b]) =
            power.as_arithmetic(Add).filter(|_| is_shallow && !power.is_data())
        {
            self.exponent(a) + self.exponent(b)
        } else {
            self.equate(self.sizes[&power], 0.0.into());
            0.0.into()
        }
    }
}
