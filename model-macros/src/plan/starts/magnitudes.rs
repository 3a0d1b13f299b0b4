//! Likely sizes for parameters that enter nonlinearly, by dimensional analysis.
//!
//! Terms of a sum are alike in size, and the argument of a function such as `exp` varies by about 1
//! over the data. So in `exp(-b * x)` b is near 1 / sd(x), in `k + x` k is near x, and in `x - m`
//! m lies among the x. Guesses made so change with the data's units as the estimates do.

use std::f64::consts::TAU;

use wilks_plan::Arithmetic::*;
use wilks_plan::{Function, Role};

use super::algebra::{factors, product, solve, terms};
use super::recipe::Recipe;
use crate::families::Sample;
use crate::graph::{Node, Op, reachable};

/// What is known of an expression from its place in a larger one.
#[derive(Clone, Copy)]
pub struct Wanted {
    /// Its likely size, if anything sets that.
    pub size: Option<Node>,
    /// The factor by which `size` may be wrong.
    pub doubt: f64,
    pub is_positive: bool,
}

impl Wanted {
    pub const ANY: Self = Self { size: None, doubt: 20.0, is_positive: false };

    pub fn size(size: impl Into<Node>) -> Self {
        Self { size: Some(size.into()), ..Self::ANY }
    }

    pub fn positive(self) -> Self {
        Self { is_positive: true, ..self }
    }
}

impl Recipe<'_> {
    /// Guesses every open parameter in `node`.
    pub fn settle(&mut self, node: Node, wanted: Wanted) {
        if self.is_known(node) {
            return;
        }
        if let (Some(size), Some(parameter)) = (wanted.size, self.lone_unknown(node)) {
            let lower = self.model.parameters[parameter].lower.as_number();
            let has_sign =
                wanted.is_positive || node.is_positive() || lower.is_some_and(|l| l >= 0.0);
            let factor = if has_sign {
                self.draw_factor(wanted.doubt)
            } else {
                self.draw_signed(wanted.doubt)
            };
            return self.guess(node, size * factor);
        }
        let arguments = node.arguments();
        match node.op() {
            Op::Parameter(parameter) => self.settle_parameter(parameter),
            Op::Predictor(_) if terms(node) == [node] => self.settle_vector(node, wanted),
            Op::Arithmetic(Add | Subtract) | Op::Predictor(_) => self.settle_sum(node, wanted),
            Op::Arithmetic(Multiply | MultiplyOrZero | Divide | Negate | Sqrt) => {
                self.settle_product(node, wanted);
            }
            Op::Arithmetic(Select) => {
                arguments[1..].iter().for_each(|&arm| self.settle(arm, wanted))
            }
            // `max` and `min` turn where their arguments meet, and `abs` where its own is 0.
            Op::Sloped if arguments.len() == 5 => self.settle(arguments[1] - arguments[3], wanted),
            Op::Sloped => self.settle(arguments[1], wanted),
            Op::Call(function, _) => self.settle_call(function, &arguments),
            Op::Reduce(..) => self.settle(arguments[0], Wanted::ANY),
            _ => {}
        }
        for parameter in self.unknowns(node) {
            self.settle_parameter(parameter);
        }
    }

    /// Guesses a parameter of which nothing is known but its bounds and its prior.
    pub fn settle_parameter(&mut self, parameter: usize) {
        let declared = &self.model.parameters[parameter];
        let is_confined =
            !declared.lower.is(f64::NEG_INFINITY) && !declared.upper.is(f64::INFINITY);
        let value = match is_confined {
            true => declared.lower + (declared.upper - declared.lower) * self.draw(),
            false => self.draw_signed(Wanted::ANY.doubt),
        };
        self.set_guess(parameter, value);
    }

    /// Sets the one unknown of a scalar `node` so that it equals `target`.
    pub fn guess(&mut self, node: Node, target: Node) {
        if let Some((parameter, value)) = solve(node, target, &|p| self.is_open(p)) {
            self.set_guess(parameter, value);
        }
    }

    /// Sets a guess, drawn towards a prior that says otherwise, and moved inside the bounds.
    fn set_guess(&mut self, parameter: usize, mut value: Node) {
        let priors = self.model.statements.iter().filter(|s| s.role == Role::Prior(parameter));
        for prior in priors.filter_map(|statement| statement.sampling.as_ref()) {
            let (centre, spread) =
                (prior.distribution.family().centre(), prior.distribution.family().spread());
            if centre.is_data() && spread.is_data() && centre.rows().or(spread.rows()).is_none() {
                let is_likely = (value - centre).magnitude().less(3.0 * spread);
                value = is_likely.select(value, centre + spread * (self.draw() - 0.5));
            }
        }
        let declared = &self.model.parameters[parameter];
        let (lower, upper) = (declared.lower, declared.upper);
        let inside = match (lower.is(f64::NEG_INFINITY), upper.is(f64::INFINITY)) {
            (true, true) => value,
            (false, true) => lower + value.magnitude(),
            (true, false) => upper - value.magnitude(),
            (false, false) => lower + (upper - lower) * self.draw(),
        };
        self.doubts.guesses += 1;
        self.set(parameter, lower.less(value).and(value.less(upper)).select(value, inside));
    }

    /// The parameter that a scalar `node` can be solved for.
    fn lone_unknown(&self, node: Node) -> Option<usize> {
        let solution = node.rows().is_none().then(|| solve(node, 1.0.into(), &|p| self.is_open(p)));
        solution.flatten().map(|(parameter, _)| parameter)
    }

    /// As `draw_factor`, but negative in three cases of ten.
    fn draw_signed(&mut self, most: f64) -> Node {
        let draw = self.draw();
        let (is_negative, turned) = (draw.less(0.3), (draw - 0.5) / 0.7 + 0.5);
        let place = is_negative.select(draw / 0.3, turned - turned.floor());
        is_negative.select(-1.0, 1.0) * ((place - 0.5) * (2.0 * most.ln())).exp()
    }

    /// How many guesses have taken their scale from `known`. Like terms must not start alike.
    fn times_used(&mut self, known: Node) -> f64 {
        let count = self.uses_as_scale.entry(known).or_default();
        *count += 1;
        f64::from(*count - 1)
    }

    /// The size of a known expression: its mean if it is positive, and else how much it varies.
    fn size_of(&mut self, known: Node, is_positive: bool) -> Node {
        if is_positive || known.rows().is_none() {
            return self.summary(known.magnitude()).mean;
        }
        // The floor keeps exp(b × year) from overflowing.
        let values = self.summary(known);
        values.sd.at_least(values.mean.magnitude() / 30.0)
    }

    /// The elements of `u[site]` start alike, and a `dot` starts at the size wanted.
    fn settle_vector(&mut self, node: Node, wanted: Wanted) {
        let size = wanted.size.unwrap_or(1.0.into()) * self.draw_factor(wanted.doubt);
        self.doubts.guesses += 1;
        self.aim(node, size);
    }

    fn settle_sum(&mut self, sum: Node, wanted: Wanted) {
        let (mut open, known): (Vec<_>, Vec<_>) =
            terms(sum).into_iter().partition(|&t| !self.is_known(t));
        let mut known: Node = known.into_iter().sum();
        open.sort_by_key(|term| term.rows().is_none());
        for term in open {
            if known.rows().is_some() && self.lone_unknown(term).is_some() {
                let shift = self.shift_for(known, term, wanted);
                self.guess(term, shift);
            } else if !self.is_known(term) {
                let is_first = known.is(0.0);
                let size = if is_first {
                    wanted.size
                } else {
                    Some(self.size_of(known, wanted.is_positive))
                };
                self.settle(term, Wanted { size, ..wanted });
            }
            known = known + term;
        }
    }

    /// A value for a scalar `term` that is added to `known`, which varies by row.
    fn shift_for(&mut self, known: Node, term: Node, wanted: Wanted) -> Node {
        if !wanted.is_positive {
            let level = self.draw() + 0.3 * self.times_used(known);
            let level = 0.03 + 0.94 * (level - level.floor());
            return -self.describe(known, &[level]).quantiles[0];
        }
        let (values, factor) = (self.summary(known), self.draw_factor(wanted.doubt));
        match term.as_arithmetic::<1>(Negate) {
            Some(_) => 0.2 * values.sd * factor - values.least,
            None => self.size_of(known, true) * factor - values.least.at_most(0.0),
        }
    }

    /// The last factor takes up the size that is wanted. Scalars come last, as they have none of their own.
    fn settle_product(&mut self, node: Node, wanted: Wanted) {
        let mut parts = factors(node);
        parts.sort_by_key(|&(factor, _)| {
            (!self.is_known(factor), factor.rows().is_none(), !matches!(factor.op(), Op::Call(..)))
        });
        for (position, &(factor, power)) in parts.iter().enumerate() {
            if self.is_known(factor) || factor == node {
                continue;
            }
            let is_last = parts[position + 1..].iter().all(|&(later, _)| self.is_known(later));
            let size = wanted.size.filter(|_| is_last).map(|size| {
                let rest = product(parts.iter().copied().filter(|&(other, _)| other != factor));
                let stagger =
                    if rest.rows().is_some() { 5.0_f64.powf(self.times_used(rest)) } else { 1.0 };
                let stagger = if wanted.doubt > 1.0 { stagger } else { 1.0 };
                (stagger * size / self.size_of(rest, wanted.is_positive)).pow(1.0 / power)
            });
            let is_positive = match factor.rows() {
                Some(_) => power < 0.0 || power.fract() != 0.0,
                None => wanted.is_positive || power % 2.0 != 1.0 && power % 2.0 != -1.0,
            };
            self.settle(factor, Wanted { size, is_positive, ..wanted });
        }
    }

    fn settle_call(&mut self, function: Function, arguments: &[Node]) {
        let (x, unit) = (arguments[0], Wanted::size(1.0));
        match function {
            Function::Sin | Function::Cos => self.settle_phase(x),
            Function::Pow if x.rows().is_none() && arguments[1].rows().is_some() => {
                self.settle(arguments[1] * x.ln(), unit);
            }
            Function::Pow => {
                self.settle(arguments[1], Wanted { doubt: 4.0, ..unit });
                self.settle(x, unit.positive());
            }
            Function::Ln | Function::Ln1p | Function::LnGamma => self.settle(x, unit.positive()),
            _ => arguments.iter().for_each(|&argument| self.settle(argument, unit)),
        }
    }

    /// Tries from half a cycle over the data to one for every two rows. More would be an alias.
    fn settle_phase(&mut self, phase: Node) {
        const MOST_CYCLES: f64 = 100.0;
        let columns = reachable(&[phase], Node::is_data);
        let Some(time) = columns.into_iter().find(|node| node.is_data() && node.rows().is_some())
        else {
            return self.settle(phase, Wanted::size(1.0));
        };
        let rows = self.summary(time).count.clamped(2.0, 2.0 * MOST_CYCLES);
        let cycles = 0.5 * (self.draw() * rows.ln()).exp();
        self.doubts.is_periodic = true;
        // A phase that is uniform over c cycles has an sd of 2πc / √12.
        self.settle(phase, Wanted { doubt: 1.0, ..Wanted::size(cycles * (TAU / 12.0_f64.sqrt())) });
    }
}
