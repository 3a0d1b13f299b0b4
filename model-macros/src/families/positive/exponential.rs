//! The exponential distribution.

use std::f64::consts::LN_2;

use crate::families::formulas::{hazard_at, log_information};
use crate::families::{Concavity, Family, Information, Requirement, Sample, Support};
use crate::graph::Node;

/// f(x) = λ exp(−λx).
pub struct Exponential {
    pub rate: Node,
}

impl Family for Exponential {
    fn support(&self) -> Support {
        Support::non_negative()
    }

    fn requirements(&self) -> Vec<Requirement> {
        vec![Requirement::non_negative(self.rate)]
    }

    fn ln_density(&self, x: Node) -> Node {
        self.rate.ln() - self.rate * x
    }

    fn ln_tail(&self, x: Node, upper: Node) -> Node {
        let ln_survival = -(self.rate * x);
        upper.select(ln_survival, ln_survival.ln_1m_exp())
    }

    fn centre(&self) -> Node {
        LN_2 / self.rate
    }

    fn spread(&self) -> Node {
        self.rate.recip()
    }

    fn prefers_upper_tail(&self, _lo: Node) -> Node {
        1.0.into()
    }

    fn quantile(&self, p: Node) -> Option<Node> {
        Some(hazard_at(p) / self.rate)
    }

    fn mean(&self) -> Option<Node> {
        Some(self.rate.recip())
    }

    fn sd(&self) -> Option<Node> {
        Some(self.rate.recip())
    }

    fn ln_excess_over_mean(&self, x: Node) -> Option<Node> {
        Some(x.ln() - self.rate * x)
    }

    fn information(&self) -> Option<Vec<Information>> {
        Some(vec![log_information(self.rate, 1.0.into())])
    }

    fn concavity(&self) -> Option<Concavity> {
        Some(Concavity { links: vec![self.rate, self.rate.ln()], dispersion: None })
    }

    fn is_log_concave(&self) -> bool {
        true
    }

    fn start(&self, sample: &mut dyn Sample) {
        let x = sample.value();
        let factor = sample.factor(self.rate.recip(), x);
        let relative = sample.summary(x / factor);
        sample.aim(self.rate, (factor * relative.rate()).recip());
    }
}
