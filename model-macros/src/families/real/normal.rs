//! The normal distribution.

use std::f64::consts::TAU;

use crate::families::{Family, Information, Requirement, Support};
use crate::graph::{Divergence, Node};

/// f(x) = exp(−(x − μ)² / 2σ²) / (σ √2π).
pub struct Normal {
    pub mu: Node,
    pub sigma: Node,
}

impl Family for Normal {
    fn support(&self) -> Support {
        Support::real()
    }

    fn requirements(&self) -> Vec<Requirement> {
        vec![Requirement::positive(self.sigma)]
    }

    fn ln_density(&self, x: Node) -> Node {
        let Self { mu, sigma } = *self;
        -0.5 * sigma.recip().square() * Divergence::SQUARED.between(x, mu)
            - (sigma.ln() + 0.5 * TAU.ln())
    }

    fn ln_tail(&self, x: Node, upper: Node) -> Node {
        let z = (x - self.mu) / self.sigma;
        upper.select(-z, z).ln_normal_cdf()
    }

    fn centre(&self) -> Node {
        self.mu
    }

    fn spread(&self) -> Node {
        self.sigma
    }

    fn quantile(&self, p: Node) -> Option<Node> {
        Some(self.mu + self.sigma * p.normal_quantile())
    }

    fn mean(&self) -> Option<Node> {
        Some(self.mu)
    }

    fn sd(&self) -> Option<Node> {
        Some(self.sigma)
    }

    fn information(&self) -> Option<Vec<Information>> {
        let Self { mu, sigma } = *self;
        let precision = sigma.recip().square();
        Some(vec![Information::of(mu, precision), Information::of(sigma, 2.0 * precision)])
    }

    fn normal(&self) -> Option<[Node; 2]> {
        Some([self.mu, self.sigma])
    }
}
