//! The categorical distribution.

use wilks_plan::Measure;

use crate::families::{Concavity, Family, Information, Requirement, Sample, Support};
use crate::graph::Node;

/// The values 0, 1, .., with probabilities in proportion to their weights.
pub struct Categorical {
    /// As typed, where `None` is the remaining weight.
    typed: Vec<Option<Node>>,
    weights: Vec<Node>,
    total: Node,
}

impl Categorical {
    pub fn new(typed: Vec<Option<Node>>) -> Self {
        let sum: Node = typed.iter().flatten().copied().sum();
        let weights = typed.iter().map(|weight| weight.unwrap_or_else(|| 1.0 - sum)).collect();
        let total = if typed.contains(&None) { 1.0.into() } else { sum };
        Self { typed, weights, total }
    }

    /// Each value with its probability.
    fn outcomes(&self) -> impl Iterator<Item = (f64, Node)> {
        (0..).zip(&self.weights).map(|(value, &weight)| (f64::from(value), weight / self.total))
    }

    /// ln of the total, which for a softmax cannot overflow.
    fn ln_total(&self) -> Node {
        if self.total.is(1.0) || !self.weights.iter().all(|weight| weight.is_positive()) {
            return self.total.ln();
        }
        let logs = self.weights.iter().map(|weight| weight.ln());
        logs.fold(f64::NEG_INFINITY.into(), Node::log_add_exp)
    }
}

impl Family for Categorical {
    fn measure(&self) -> Measure {
        Measure::Discrete
    }

    fn support(&self) -> Support {
        Support::closed(0.0, self.weights.len() as f64 - 1.0)
    }

    fn requirements(&self) -> Vec<Requirement> {
        let requirement = |(typed, &weight): (&Option<Node>, &Node)| {
            let holds = Requirement::non_negative(weight).holds;
            // The remaining weight has no text of its own, so the first one answers for it.
            match (typed, self.typed.iter().flatten().next()) {
                (None, Some(&value)) => {
                    Requirement { value, holds, must_be: "at most 1 with the other weights" }
                }
                _ => Requirement::non_negative(weight),
            }
        };
        self.typed.iter().zip(&self.weights).map(requirement).collect()
    }

    fn ln_density(&self, x: Node) -> Node {
        let later = (1..).zip(&self.weights[1..]);
        let weight = later.fold(self.weights[0], |other, (value, &weight)| {
            x.equal(f64::from(value)).select(weight, other)
        });
        weight.ln() - self.ln_total()
    }

    fn ln_tail(&self, x: Node, upper: Node) -> Node {
        let part = |(value, p)| x.less(value).equal(upper).select(p, 0.0);
        self.outcomes().map(part).sum::<Node>().ln()
    }

    fn centre(&self) -> Node {
        self.outcomes().map(|(value, p)| value * p).sum()
    }

    fn spread(&self) -> Node {
        1.0.into()
    }

    fn quantile(&self, level: Node) -> Option<Node> {
        let steps = self.outcomes().take(self.weights.len() - 1);
        let passed = steps.scan(Node::from(0.0), |cdf, (_, p)| {
            *cdf = *cdf + p;
            Some((*cdf * (1.0 + 8.0 * f64::EPSILON)).less(level))
        });
        Some(passed.sum())
    }

    fn mean(&self) -> Option<Node> {
        Some(self.centre())
    }

    fn sd(&self) -> Option<Node> {
        let mean = self.centre();
        Some(self.outcomes().map(|(value, p)| p * (value - mean).square()).sum::<Node>().sqrt())
    }

    fn information(&self) -> Option<Vec<Information>> {
        Some(self.outcomes().map(|(_, p)| Information::of(p, p.recip())).collect())
    }

    /// With a remaining weight it is concave in the others, and without one in their logs.
    fn concavity(&self) -> Option<Concavity> {
        let form = |&weight: &Node| if self.total.is(1.0) { weight } else { weight.ln() };
        // Each has its own multiplier, so that the sum is linear only if every one is.
        let marked = self.weights.iter().map(|weight| Node::variable(None) * form(weight));
        Some(Concavity { links: vec![marked.sum()], dispersion: None })
    }

    fn start(&self, sample: &mut dyn Sample) {
        let x = sample.value();
        let shares = (0..self.weights.len()).map(|value| {
            let seen = sample.summary(x.equal(value as f64));
            (seen.mean * seen.count + 0.5) / (seen.count + 0.5 * self.weights.len() as f64)
        });
        let shares: Vec<Node> = shares.collect();
        sample.aim_weights(&self.typed, &shares);
    }
}
