//! The Bernoulli distribution.

use wilks_plan::Measure;

use crate::families::formulas::{probability_links, trial_information};
use crate::families::{Concavity, Family, Information, Requirement, Sample, Support};
use crate::graph::Node;

/// 1 with probability p, and otherwise 0.
pub struct Bernoulli {
    pub p: Node,
}

impl Family for Bernoulli {
    fn measure(&self) -> Measure {
        Measure::Discrete
    }

    fn support(&self) -> Support {
        Support::closed(0.0, 1.0)
    }

    fn requirements(&self) -> Vec<Requirement> {
        vec![Requirement::probability(self.p)]
    }

    fn ln_density(&self, x: Node) -> Node {
        x.select(self.p.ln(), (1.0 - self.p).ln())
    }

    fn ln_tail(&self, _x: Node, upper: Node) -> Node {
        self.ln_density(upper)
    }

    fn centre(&self) -> Node {
        self.p
    }

    fn spread(&self) -> Node {
        1.0.into()
    }

    fn quantile(&self, level: Node) -> Option<Node> {
        Some(level.greater(1.0 - self.p))
    }

    fn mean(&self) -> Option<Node> {
        Some(self.p)
    }

    fn sd(&self) -> Option<Node> {
        Some((self.p * (1.0 - self.p)).sqrt())
    }

    fn information(&self) -> Option<Vec<Information>> {
        Some(vec![trial_information(1.0.into(), self.p)])
    }

    fn concavity(&self) -> Option<Concavity> {
        Some(Concavity { links: probability_links(self.p), dispersion: None })
    }

    fn start(&self, sample: &mut dyn Sample) {
        let outcomes = sample.summary(sample.value());
        sample.aim(self.p, outcomes.proportion());
    }
}
