//! The logistic distribution.

use std::f64::consts::PI;

use crate::families::formulas::{LOGISTIC_SD, log_information};
use crate::families::sample::match_moments;
use crate::families::{Concavity, Family, Information, Requirement, Sample, Support};
use crate::graph::Node;

/// F(x) = 1 / (1 + e⁻ᶻ), for z = (x − μ) / s.
pub struct Logistic {
    pub mu: Node,
    pub scale: Node,
}

impl Family for Logistic {
    fn support(&self) -> Support {
        Support::real()
    }

    fn requirements(&self) -> Vec<Requirement> {
        vec![Requirement::positive(self.scale)]
    }

    fn ln_density(&self, x: Node) -> Node {
        let z = (x - self.mu) / self.scale;
        z - 2.0 * z.softplus() - self.scale.ln()
    }

    fn ln_tail(&self, x: Node, upper: Node) -> Node {
        let z = (x - self.mu) / self.scale;
        -upper.select(z, -z).softplus()
    }

    fn centre(&self) -> Node {
        self.mu
    }

    fn spread(&self) -> Node {
        2.0 * self.scale
    }

    fn quantile(&self, p: Node) -> Option<Node> {
        Some(self.mu + self.scale * p.logit())
    }

    fn mean(&self) -> Option<Node> {
        Some(self.mu)
    }

    fn sd(&self) -> Option<Node> {
        Some(LOGISTIC_SD * self.scale)
    }

    fn information(&self) -> Option<Vec<Information>> {
        let Self { mu, scale } = *self;
        Some(vec![
            Information::of(mu, 1.0 / 3.0 / scale.square()),
            log_information(scale, ((3.0 + PI * PI) / 9.0).into()),
        ])
    }

    fn concavity(&self) -> Option<Concavity> {
        Some(Concavity { links: vec![self.mu], dispersion: Some(self.scale) })
    }

    fn is_log_concave(&self) -> bool {
        true
    }

    fn start(&self, sample: &mut dyn Sample) {
        let x = sample.value();
        match_moments(sample, x, [self.mu, self.scale], [0.0, LOGISTIC_SD]);
    }
}
