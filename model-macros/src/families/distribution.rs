//! A family's formulas, made to hold for every value and every argument.

use std::rc::Rc;

use wilks_plan::{Measure, Side};

use super::discrete::Categorical;
use super::{Check, Contribution, Edge, Family, Response, Window, combinators};
use crate::graph::{Node, Op};

const IMPOSSIBLE: f64 = f64::NEG_INFINITY;

/// A distribution with its arguments.
#[derive(Clone)]
pub struct Distribution {
    name: &'static str,
    family: Rc<dyn Family>,
    arguments: Rc<[Node]>,
}

/// What the language offers.
impl Distribution {
    /// The values 0, 1, .. with these weights, where `None` is the remaining weight.
    pub fn categorical(weights: Vec<Option<Node>>) -> Self {
        let arguments = weights.iter().flatten().copied().collect();
        Self::new("Categorical", Categorical::new(weights), arguments)
    }

    /// A mixture of arms with these weights, where `None` is the remaining weight.
    pub fn mixture(arms: Vec<(Option<Node>, Self)>) -> Self {
        combinators::mixture(arms)
    }

    pub fn truncated(&self, window: Window) -> Self {
        combinators::truncated(self, window)
    }

    pub fn shifted(&self, by: Node) -> Self {
        combinators::shifted(self, by)
    }

    pub fn measure(&self) -> Measure {
        self.family.measure()
    }

    /// Every expression that it was built from.
    pub fn arguments(&self) -> &[Node] {
        &self.arguments
    }

    /// Whether the two were written alike.
    pub fn is_same(&self, other: &Self) -> bool {
        self.name == other.name && self.arguments == other.arguments
    }

    pub fn ln_pdf(&self, x: Node) -> Node {
        self.ln_density(x) + self.penalty()
    }

    pub fn cdf(&self, x: Node) -> Node {
        let [cdf, sf] = [0.0, 1.0].map(|upper| self.if_valid(self.ln_tail(x, upper.into())).exp());
        cdf.with_complement(sf)
    }

    pub fn sf(&self, x: Node) -> Node {
        1.0 - self.cdf(x)
    }

    pub fn quantile(&self, p: Node) -> Node {
        let support = self.family.support();
        let inner = self.family.quantile(p).unwrap_or_else(|| combinators::quantile(self, p));
        let end = p.equal(0.0).select(support.lo, p.equal(1.0).select(support.hi, f64::NAN));
        self.if_valid(p.greater(0.0).and(p.less(1.0)).select(inner, end))
    }

    pub fn mean(&self) -> Node {
        self.if_valid(self.family.mean().unwrap_or_else(|| combinators::mean(self)))
    }

    pub fn sd(&self) -> Node {
        self.if_valid(self.family.sd().unwrap_or_else(|| combinators::sd(self)))
    }

    /// The checks on those of the `typed` arguments, each with its text, that are data.
    pub fn argument_checks(&self, typed: &[(Node, String)]) -> Vec<Check> {
        let requirements = self.family.requirements().into_iter();
        requirements
            .filter(|requirement| requirement.holds.is_data() && !requirement.holds.is(1.0))
            .filter_map(|requirement| {
                let (_, text) = typed.iter().find(|(node, _)| *node == requirement.value)?;
                let (name, must_be) = (self.name, requirement.must_be);
                Some(Check {
                    holds: requirement.holds,
                    subject: text.clone(),
                    value: requirement.value,
                    problem: format!("but {name} needs it to be {must_be}; correct it"),
                })
            })
            .collect()
    }

    /// The bounds that its support puts on a parameter of which it is the prior.
    pub fn prior_edges(&self, parameter: usize) -> impl Iterator<Item = Edge> {
        let support = self.family.support();
        [(Side::Lower, support.lo), (Side::Upper, support.hi)]
            .into_iter()
            .filter(|(_, end)| end.is_data() && end.rows().is_none())
            .filter(|(_, end)| !end.is_infinite())
            .map(move |(side, bound)| Edge { parameter, side, bound })
    }

    /// What `response ~ self` adds for one row, and what it asks of the data.
    pub fn observe(&self, response: Response, subject: &str) -> (Contribution, Vec<Check>) {
        let (mut contribution, checks) = match response {
            Response::Exact(x) => self.observe_exact(x, subject),
            Response::Censored(window) => combinators::censored(self, window, subject),
            Response::Delay { onset, exposure } => {
                combinators::delay(self, onset, exposure, subject)
            }
        };
        contribution.value = contribution.value + self.penalty();
        contribution.limits =
            self.family.limits().into_iter().filter_map(Node::as_parameter).collect();
        (contribution, checks)
    }
}

/// What combinators build on. These take the requirements on arguments as met.
impl Distribution {
    pub(super) fn new(
        name: &'static str,
        family: impl Family + 'static,
        arguments: Vec<Node>,
    ) -> Self {
        Self { name, family: Rc::new(family), arguments: arguments.into() }
    }

    pub fn name(&self) -> &'static str {
        self.name
    }

    pub fn family(&self) -> &dyn Family {
        &*self.family
    }

    /// The log-density: −∞ outside the support. A response is taken to be finite.
    pub(super) fn ln_density(&self, x: Node) -> Node {
        let mut inside = self.family.support().contains(x, self.measure());
        let is_finite = x.uses_continuous() || matches!(x.op(), Op::Response(_));
        if !is_finite && self.family.atoms().is_empty() {
            inside = inside.and(x.magnitude().less(f64::INFINITY));
        }
        inside.select(self.family.ln_density(x), x.is_present().select(IMPOSSIBLE, f64::NAN))
    }

    /// ln P(X ≤ x), or ln P(X > x) where `upper` is 1, for any x, infinite ones included.
    pub(super) fn ln_tail(&self, x: Node, upper: Node) -> Node {
        let support = self.family.support();
        let is_discrete = self.measure() == Measure::Discrete;
        let x = if is_discrete { x.floor() } else { x };
        let lo_has_mass = is_discrete || !self.family.atoms().is_empty();
        let below = if lo_has_mass { x.less(support.lo) } else { x.less_equal(support.lo) };
        let ends = [
            (support.lo, below, upper.select(0.0, IMPOSSIBLE)),
            (support.hi, x.greater_equal(support.hi), upper.select(IMPOSSIBLE, 0.0)),
        ];
        ends.into_iter().fold(self.family.ln_tail(x, upper), |inner, (end, beyond, value)| {
            // A bare formula keeps the rewrites that make a probit link one call a row.
            let unreached = x.uses_continuous() && end.is_infinite();
            if unreached { inner } else { beyond.select(value, inner) }
        })
    }

    /// The log-density at a value that has passed [`Family::checks`].
    pub(super) fn ln_density_of_checked(&self, x: Node) -> Node {
        let sides = self.family.support().sides(x);
        let unchecked = sides.map(|(_, side)| side).filter(|side| !side.is_data());
        let inside = unchecked.fold(Node::from(1.0), Node::and);
        inside.select(self.family.ln_density(x), IMPOSSIBLE)
    }

    /// 1 where the probability of an exact `x` is a density.
    pub(super) fn is_density(&self, x: Node) -> Node {
        match self.measure() {
            Measure::Continuous => combinators::has_mass(self, x).negated(),
            Measure::Discrete => 0.0.into(),
        }
    }

    /// The bounds that a row known to lie from `least` to `greatest` puts on ends of the support.
    pub(super) fn edges(&self, least: Node, greatest: Node) -> Vec<Edge> {
        combinators::ends(self)
            .into_iter()
            .map(|(end, side)| (end, side, if side == Side::Upper { greatest } else { least }))
            .filter(|(_, _, bound)| bound.is_data())
            .flat_map(|(end, side, bound)| Edge::of(end, side, bound))
            .collect()
    }

    fn observe_exact(&self, x: Node, subject: &str) -> (Contribution, Vec<Check>) {
        let mut value = self.ln_density_of_checked(x);
        if x.uses_continuous()
            && let Some((applies, with_ends)) = self.family.ln_density_with_ends(x)
        {
            value = applies.select(with_ends, value);
        }
        let contribution = Contribution {
            range: [x, x],
            is_density: self.is_density(x),
            information: self.family.information(),
            normal: self.family.normal(),
            edges: self.edges(x, x),
            ..Contribution::plain(value)
        };
        let checks =
            if x.is_data() { self.family.checks(x, subject, self.name) } else { Vec::new() };
        (contribution, checks)
    }

    /// The conditions that parameters must meet. Those on data are checked at binding.
    fn conditions(&self) -> impl Iterator<Item = Node> {
        let conditions =
            self.family.requirements().into_iter().map(|requirement| requirement.holds);
        conditions.filter(|holds| !holds.is_data())
    }

    /// 0, or −∞ where a requirement fails: a term for each, so that scalar ones leave the rows.
    fn penalty(&self) -> Node {
        self.conditions().map(|holds| holds.select(0.0, IMPOSSIBLE)).sum()
    }

    /// `value`, or NaN where a requirement fails.
    fn if_valid(&self, value: Node) -> Node {
        self.conditions().fold(Node::from(1.0), Node::and).select(value, f64::NAN)
    }
}
