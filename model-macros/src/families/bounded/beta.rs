//! The beta distribution.

use crate::families::formulas::{LN_ROOT_TAU, mean_and_total, trigamma_excess};
use crate::families::{Concavity, Family, Information, Requirement, Sample, Support};
use crate::graph::{Divergence, Node};

/// f(x) = xᵃ⁻¹ (1 − x)ᵇ⁻¹ / B(a, b).
pub struct Beta {
    pub a: Node,
    pub b: Node,
}

impl Beta {
    /// The mean, its complement, and a + b.
    pub fn shares(&self) -> [Node; 3] {
        let Self { a, b } = *self;
        match mean_and_total(a, b) {
            Some([mean, total]) => [mean, 1.0 - mean, total],
            None => [a / (a + b), b / (a + b), a + b],
        }
    }

    /// Starts at this mean and this a + b.
    pub fn aim(&self, sample: &mut dyn Sample, mean: Node, total: Node) {
        let goals = match mean_and_total(self.a, self.b) {
            Some([own_mean, own_total]) => [(own_mean, mean), (own_total, total)],
            None => [(self.a, mean * total), (self.b, (1.0 - mean) * total)],
        };
        for (argument, target) in goals {
            sample.aim(argument, target);
        }
    }
}

impl Family for Beta {
    fn support(&self) -> Support {
        Support::open(0.0, 1.0)
    }

    fn requirements(&self) -> Vec<Requirement> {
        vec![Requirement::positive(self.a), Requirement::positive(self.b)]
    }

    /// As divergences from the mean, since the terms of the usual form cancel when a + b is large.
    fn ln_density(&self, x: Node) -> Node {
        let Self { a, b } = *self;
        let [mean, rest, total] = self.shares();
        let remainders =
            total.stirling_remainder() - a.stirling_remainder() - b.stirling_remainder();
        let constant = 0.5 * (total.ln() + mean.ln() + rest.ln()) + remainders - LN_ROOT_TAU;
        constant
            - a * Divergence::GAMMA.between(x, mean)
            - b * Divergence::GAMMA.between(1.0 - x, rest)
            - (x.ln() + (1.0 - x).ln())
    }

    /// B(a, b) is 1 / ab where either shape is 1.
    fn ln_density_with_ends(&self, x: Node) -> Option<(Node, Node)> {
        let Self { a, b } = *self;
        let side = |shape: Node, gap: Node| {
            let flat = gap.less(0.0).select(f64::NEG_INFINITY, 0.0);
            let power = gap.greater(0.0).select((shape - 1.0) * gap.ln(), f64::NEG_INFINITY);
            shape.equal(1.0).select(flat, power)
        };
        (a.is_data() && b.is_data())
            .then(|| (a.equal(1.0).or(b.equal(1.0)), (a * b).ln() + side(a, x) + side(b, 1.0 - x)))
    }

    fn ln_tail(&self, x: Node, upper: Node) -> Node {
        self.a.ln_beta_tail(self.b, x, upper)
    }

    fn centre(&self) -> Node {
        self.shares()[0]
    }

    fn spread(&self) -> Node {
        let [mean, rest, total] = self.shares();
        (mean * rest / (total + 1.0)).sqrt()
    }

    fn mean(&self) -> Option<Node> {
        Some(self.centre())
    }

    fn sd(&self) -> Option<Node> {
        Some(self.spread())
    }

    fn information(&self) -> Option<Vec<Information>> {
        let entry =
            |x: Node, sign: f64| Information::of(x, sign * (trigamma_excess(x) + x.recip()));
        Some(vec![entry(self.a, 1.0), entry(self.b, 1.0), entry(self.shares()[2], -1.0)])
    }

    fn concavity(&self) -> Option<Concavity> {
        Some(Concavity { links: vec![self.a], dispersion: Some(self.b) })
            .filter(|_| self.a.rows().is_none())
    }

    fn is_log_concave(&self) -> bool {
        [self.a, self.b].iter().all(|shape| shape.as_number().is_some_and(|shape| shape >= 1.0))
    }

    fn start(&self, sample: &mut dyn Sample) {
        let x = sample.value();
        let values = sample.summary(x);
        let (mean, sd) = match mean_and_total(self.a, self.b) {
            Some([mean, _]) if mean.rows().is_some() => {
                sample.aim(mean, x);
                (mean, sample.summary((x - mean) / (mean * (1.0 - mean)).sqrt()).sd)
            }
            _ => (values.mean, values.sd / (values.mean * (1.0 - values.mean)).sqrt()),
        };
        self.aim(sample, mean, (sd.square().recip() - 1.0).at_least(0.1));
    }
}
