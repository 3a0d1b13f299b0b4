//! The Gumbel distribution of maxima.

use crate::families::formulas::{EULER, GUMBEL_SD, ln_1m_exp_minus, log_information};
use crate::families::sample::match_moments;
use crate::families::{Concavity, Family, Information, Requirement, Sample, Support};
use crate::graph::Node;

/// F(x) = exp(−e⁻ᶻ), for z = (x − μ) / s.
pub struct Gumbel {
    pub mu: Node,
    pub scale: Node,
}

impl Family for Gumbel {
    fn support(&self) -> Support {
        Support::real()
    }

    fn requirements(&self) -> Vec<Requirement> {
        vec![Requirement::positive(self.scale)]
    }

    fn ln_density(&self, x: Node) -> Node {
        let z = (x - self.mu) / self.scale;
        -z - (-z).exp() - self.scale.ln()
    }

    fn ln_tail(&self, x: Node, upper: Node) -> Node {
        let z = (x - self.mu) / self.scale;
        upper.select(ln_1m_exp_minus(-z), -(-z).exp())
    }

    fn centre(&self) -> Node {
        self.mu
    }

    fn spread(&self) -> Node {
        self.scale
    }

    fn quantile(&self, p: Node) -> Option<Node> {
        Some(self.mu - self.scale * (-p.ln()).ln())
    }

    fn mean(&self) -> Option<Node> {
        Some(self.mu + EULER * self.scale)
    }

    fn sd(&self) -> Option<Node> {
        Some(GUMBEL_SD * self.scale)
    }

    fn information(&self) -> Option<Vec<Information>> {
        let Self { mu, scale } = *self;
        Some(vec![
            Information::of(mu, scale.recip().square()),
            log_information(scale, ((1.0 - EULER).powi(2) + GUMBEL_SD.powi(2)).into()),
            Information { a: mu, b: scale, weight: (EULER - 1.0) / scale.square() },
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
        match_moments(sample, x, [self.mu, self.scale], [EULER, GUMBEL_SD]);
    }
}
