//! The geometric distribution.

use std::f64::consts::LN_2;

use wilks_plan::Measure;

use crate::families::formulas::{hazard_at, probability_links, trial_information};
use crate::families::{Concavity, Family, Information, Requirement, Sample, Support};
use crate::graph::Node;

/// P(x) = p (1 − p)ˣ, for the number of failures before the first success.
pub struct Geometric {
    pub p: Node,
}

impl Family for Geometric {
    fn measure(&self) -> Measure {
        Measure::Discrete
    }

    fn support(&self) -> Support {
        Support::non_negative()
    }

    fn requirements(&self) -> Vec<Requirement> {
        vec![Requirement::probability(self.p)]
    }

    fn ln_density(&self, x: Node) -> Node {
        self.p.ln() + x.times_or_zero((1.0 - self.p).ln())
    }

    fn ln_tail(&self, x: Node, upper: Node) -> Node {
        let ln_survival = (x + 1.0) * (1.0 - self.p).ln();
        upper.select(ln_survival, ln_survival.ln_1m_exp())
    }

    fn centre(&self) -> Node {
        LN_2 * (1.0 - self.p) / self.p
    }

    fn spread(&self) -> Node {
        self.p.recip()
    }

    fn prefers_upper_tail(&self, _lo: Node) -> Node {
        1.0.into()
    }

    fn quantile(&self, level: Node) -> Option<Node> {
        // The factor keeps a level that is exactly a step of the cdf from rounding past it.
        let trials = hazard_at(level) / hazard_at(self.p);
        Some((trials * (1.0 - 8.0 * f64::EPSILON)).floor())
    }

    fn mean(&self) -> Option<Node> {
        Some((1.0 - self.p) / self.p)
    }

    fn sd(&self) -> Option<Node> {
        Some((1.0 - self.p).sqrt() / self.p)
    }

    fn information(&self) -> Option<Vec<Information>> {
        Some(vec![trial_information(self.p.recip(), self.p)])
    }

    fn concavity(&self) -> Option<Concavity> {
        Some(Concavity { links: probability_links(self.p), dispersion: None })
    }

    fn start(&self, sample: &mut dyn Sample) {
        let failures = sample.summary(sample.value());
        sample.aim(self.p, (1.0 + failures.rate()).recip());
    }
}
