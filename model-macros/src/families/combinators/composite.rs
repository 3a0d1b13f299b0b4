//! A weighted sum of distributions, confined to a range: what mixtures and truncations both are.

use wilks_plan::{Measure, Side};

use super::IMPOSSIBLE;
use super::interval::{ln_interval, support_range};
use super::range::{Range, at_most, greatest, least};
use super::scaled::scaled;
use super::weighted::{Term, ln_weighted_sum};
use crate::families::{Check, Distribution, Family, Information, Requirement, Structure, Support};
use crate::graph::Node;

/// f(x) = Σ weight × f_arm(x) / exp(`ln_total`), for x in `range`.
pub struct Composite {
    pub(super) arms: Vec<Arm>,
    pub(super) range: Range,
    pub(super) ln_total: Node,
    /// Those on its own weights or ends.
    pub(super) requirements: Vec<Requirement>,
}

pub(super) struct Arm {
    pub weight: Node,
    /// Whether the weight was written `_`.
    pub is_remainder: bool,
    pub of: Distribution,
}

/// The log of something linear in the distribution, such as a probability, given `plain`, which
/// finds it for a plain family and the part of that family which lies in a range.
pub(super) fn ln_linear(
    of: &Distribution,
    range: Range,
    plain: &dyn Fn(&Distribution, Range) -> Node,
) -> Node {
    match of.family().composite() {
        Some(composite) => composite.ln_linear(range, plain),
        None => plain(of, range),
    }
}

/// ln P(X in `range`).
pub(super) fn ln_probability(of: &Distribution, range: Range) -> Node {
    match of.family().composite() {
        Some(composite) => composite.ln_probability(range),
        None => ln_interval(of, range),
    }
}

/// 0 where data alone show that `range` has no probability.
pub(super) fn can_reach(of: &Distribution, range: Range) -> Node {
    if let Some(composite) = of.family().composite() {
        let range = range.within(composite.range.widest());
        return any(composite.arms.iter().map(|arm| can_reach(&arm.of, range)));
    }
    match (of.family().structure(), of.measure()) {
        (Structure::Point(value), _) if value.is_data() => range.contains(value),
        (_, Measure::Discrete) => range.whole().overlaps(support_range(of).widest()),
        (_, Measure::Continuous) => range.overlaps(support_range(of).widest()),
    }
}

/// 1 where `x` has a probability of its own, so that no density counts there.
pub fn has_mass(of: &Distribution, x: Node) -> Node {
    match (of.family().composite(), of.family().structure(), of.measure()) {
        (Some(composite), ..) => composite.has_mass(x),
        (_, Structure::Point(value), _) => x.equal(value),
        (.., Measure::Discrete) => of.family().support().contains(x, Measure::Discrete),
        (.., Measure::Continuous) => 0.0.into(),
    }
}

/// The values that no observation can pass, each with the side on which the data bound it.
pub fn ends(of: &Distribution) -> Vec<(Node, Side)> {
    let sides = |lo, hi| vec![(lo, Side::Upper), (hi, Side::Lower)];
    match of.family().composite() {
        Some(Composite { arms, range, .. }) if arms.len() == 1 => {
            [sides(range.lo, range.hi), ends(&arms[0].of)].concat()
        }
        _ => sides(of.family().support().lo, of.family().support().hi),
    }
}

fn any(conditions: impl Iterator<Item = Node>) -> Node {
    conditions.fold(0.0.into(), Node::or)
}

fn point_value(of: &Distribution) -> Option<Node> {
    match of.family().structure() {
        Structure::Point(value) => Some(value),
        _ => None,
    }
}

impl Composite {
    /// The distribution that this one truncates, unless it is a mixture.
    pub(super) fn truncates(&self) -> Option<&Distribution> {
        (self.range != Range::everything()).then(|| &self.arms[0].of)
    }

    fn families(&self) -> impl Iterator<Item = &dyn Family> {
        self.arms.iter().map(|arm| arm.of.family())
    }

    fn ln_sum(&self, log: impl Fn(&Distribution) -> Node) -> Node {
        let terms = self.arms.iter().map(|arm| Term { weight: arm.weight, log: log(&arm.of) });
        ln_weighted_sum(terms) - self.ln_total
    }

    fn ln_linear(&self, range: Range, plain: &dyn Fn(&Distribution, Range) -> Node) -> Node {
        self.ln_sum(|arm| ln_linear(arm, range.within(self.range), plain))
    }

    /// What it truncates, where that has a scaled form, and the log of that form's mass.
    fn scaled(&self) -> Option<(Distribution, Node)> {
        let scaled = scaled(self.truncates()?, self.range)?;
        let ln_total = ln_interval(&scaled, self.range);
        Some((scaled, ln_total))
    }

    fn ln_probability(&self, range: Range) -> Node {
        let range = range.within(self.range);
        match self.scaled() {
            Some((scaled, ln_total)) => ln_interval(&scaled, range) - ln_total,
            None => self.ln_sum(|arm| ln_probability(arm, range)),
        }
    }

    fn has_mass(&self, x: Node) -> Node {
        any(self.arms.iter().map(|arm| has_mass(&arm.of, x))).and(self.range.contains(x))
    }

    /// Each arm's value, if they are different literals, as those of a `Categorical` are.
    fn categories(&self) -> Option<Vec<Node>> {
        let literal = |arm: &Arm| point_value(&arm.of).filter(|value| value.as_number().is_some());
        let values: Vec<Node> = self.arms.iter().map(literal).collect::<Option<_>>()?;
        (1..values.len()).all(|k| !values[..k].contains(&values[k])).then_some(values)
    }

    fn average(&self, value: impl Fn(&dyn Family) -> Node) -> Node {
        let weights = || self.arms.iter().map(|arm| arm.weight);
        let sum: Node = weights().zip(self.families()).map(|(w, arm)| w * value(arm)).sum();
        sum / weights().sum::<Node>()
    }
}

impl Family for Composite {
    fn measure(&self) -> Measure {
        let is_discrete = |arm: &Arm| arm.of.measure() == Measure::Discrete;
        if self.arms.iter().all(is_discrete) { Measure::Discrete } else { Measure::Continuous }
    }

    fn support(&self) -> Support {
        let hull = self.families().map(Family::support).reduce(|a, b| {
            let (lo, hi) = (least(a.lo, b.lo), greatest(a.hi, b.hi));
            Support::closed(lo, hi)
        });
        let hull = hull.expect("a mixture has arms");
        let last = self.range.hi - f64::from(self.measure() == Measure::Discrete);
        let (lo, hi) = (greatest(hull.lo, self.range.lo), least(hull.hi, last));
        let includes_lo = hull.includes_lo || lo != hull.lo;
        Support { lo, hi, includes_lo, includes_hi: hull.includes_hi || hi != hull.hi }
    }

    fn requirements(&self) -> Vec<Requirement> {
        let of_arms = self.families().flat_map(Family::requirements);
        self.requirements.iter().copied().chain(of_arms).collect()
    }

    fn ln_density(&self, x: Node) -> Node {
        if let Some((scaled, ln_total)) = self.scaled() {
            return scaled.ln_density_of_checked(x) - ln_total;
        }
        if let Some(inner) = self.truncates() {
            // The support keeps x in the range, but for an atom at the upper end.
            let is_cut = match inner.measure() {
                Measure::Continuous => has_mass(inner, x).and(self.range.contains(x).negated()),
                Measure::Discrete => 0.0.into(),
            };
            return is_cut.select(IMPOSSIBLE, inner.ln_density_of_checked(x)) - self.ln_total;
        }
        if let Some(values) = self.categories() {
            let choose =
                |rest, (value, arm): (Node, &Arm)| x.equal(value).select(arm.weight.ln(), rest);
            return values.into_iter().zip(&self.arms).fold(IMPOSSIBLE.into(), choose)
                - self.ln_total;
        }
        self.ln_sum(|arm| match (point_value(arm), arm.measure()) {
            (Some(_), _) => arm.family().ln_density(x),
            (None, Measure::Discrete) => arm.ln_density(x),
            (None, Measure::Continuous) => {
                let is_outranked = self.has_mass(x).and(has_mass(arm, x).negated());
                is_outranked.select(IMPOSSIBLE, arm.ln_density(x))
            }
        })
    }

    fn ln_tail(&self, x: Node, upper: Node) -> Node {
        let side = |cut: Node| {
            Range::new(upper.select(cut, -f64::INFINITY), upper.select(f64::INFINITY, cut))
        };
        if self.scaled().is_some() {
            return x.is_present().select(self.ln_probability(side(x)), f64::NAN);
        }
        self.ln_linear(Range::everything(), &|plain, range| {
            if let Some(value) = point_value(plain) {
                return range.contains(value).select(plain.family().ln_tail(x, upper), IMPOSSIBLE);
            } else if range == Range::everything() {
                return plain.ln_tail(x, upper);
            }
            let cut = if plain.measure() == Measure::Discrete { x.floor() + 1.0 } else { x };
            x.is_present().select(ln_interval(plain, side(cut).within(range)), f64::NAN)
        })
    }

    fn centre(&self) -> Node {
        least(greatest(self.average(|arm| arm.centre()), self.range.lo), self.range.hi)
    }

    fn spread(&self) -> Node {
        let centre = self.average(|arm| arm.centre());
        least(
            self.average(|arm| arm.spread() + (arm.centre() - centre).magnitude()),
            self.range.width(),
        )
    }

    fn atoms(&self) -> Vec<Node> {
        let atoms = |arm: &dyn Family| match (arm.atoms(), arm.measure()) {
            // A count's least value stands for them all: `has_mass` knows the rest.
            (none, Measure::Discrete) if none.is_empty() && self.measure() != arm.measure() => {
                vec![arm.support().lo]
            }
            (atoms, _) => atoms,
        };
        self.families().flat_map(atoms).collect()
    }

    fn checks(&self, x: Node, subject: &str, _name: &str) -> Vec<Check> {
        let check = |holds, problem: &str| Check {
            holds,
            subject: subject.into(),
            value: x,
            problem: problem.into(),
        };
        let of_arm = |arm: &Distribution| arm.family().checks(x, subject, arm.name());
        if let Some(inner) = self.truncates() {
            // A density is defined at the upper end too.
            let range = self.range.widest();
            let closed = at_most(range.lo, x).and(at_most(x, range.hi));
            let is_atom = Some(has_mass(inner, x)).filter(|is_atom| is_atom.is_data());
            let holds = is_atom.map_or(closed, |is_atom| is_atom.select(range.contains(x), closed));
            let problem = "outside its truncation range; correct the value or the range";
            return [of_arm(inner), vec![check(holds, problem)]].concat();
        }
        let allows = |arm: &Arm| {
            of_arm(&arm.of).iter().fold(Node::from(1.0), |all, check| all.and(check.holds))
        };
        let problem = match self.categories() {
            Some(values) => {
                let values = values.iter().filter_map(|value| Some(value.as_number()?.to_string()));
                let values = values.collect::<Vec<_>>().join(", ");
                format!(
                    "outside the support, which is {values}; correct it, or add a weight for it"
                )
            }
            None => {
                "outside the support of every arm of the Mixture; correct it, or add an arm".into()
            }
        };
        vec![check(any(self.arms.iter().map(allows)), &problem)]
    }

    fn information(&self) -> Option<Vec<Information>> {
        self.categories().filter(|_| self.truncates().is_none())?;
        let shares = self.arms.iter().map(|arm| arm.weight * (-self.ln_total).exp());
        Some(shares.map(|p| Information::of(p, p.greater(0.0).select(p.recip(), 0.0))).collect())
    }

    fn limits(&self) -> Vec<Node> {
        self.families().flat_map(Family::limits).collect()
    }

    fn structure(&self) -> Structure {
        let typed = |arm: &Arm| ((!arm.is_remainder).then_some(arm.weight), arm.of.clone());
        match self.truncates() {
            Some(inner) => Structure::Truncated(inner.clone()),
            None => Structure::Mixture(self.arms.iter().map(typed).collect()),
        }
    }

    fn composite(&self) -> Option<&Composite> {
        Some(self)
    }
}
