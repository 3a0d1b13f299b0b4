//! The normal distribution.

use crate::families::formulas::{LN_ROOT_TAU, log_information};
use crate::families::sample::match_moments;
use crate::families::{Concavity, Family, Information, Requirement, Sample, Support};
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
            - (sigma.ln() + LN_ROOT_TAU)
    }

    fn ln_tail(&self, x: Node, upper: Node) -> Node {
        let z = (x - self.mu) / self.sigma;
        upper.select(-z, z).ln_normal_cdf()
    }

    /// Beyond 20 σ the exponent is taken from the near end, and the tail is the density times
    /// Mills' ratio, whose series (DLMF 7.12.1) is good to 1e-17 there.
    fn ln_scaled(&self, x: Node, upper: Node, ends: [Option<Node>; 2]) -> Option<[Node; 2]> {
        let Self { mu, sigma } = *self;
        let (mut is_far, mut anchor) = (Node::from(0.0), mu);
        for (end, outward) in ends.into_iter().zip([1.0, -1.0]) {
            let Some(end) = end else { continue };
            let is_beyond = (outward * (end - mu)).greater(20.0 * sigma);
            (is_far, anchor) = (is_far.or(is_beyond), is_beyond.select(end, anchor));
        }
        let tilt = (anchor - mu) * sigma.recip().square();
        let ln_density = Self { mu: anchor, sigma }.ln_density(x) - tilt * (x - anchor);
        let inverse = sigma / (x - mu).magnitude();
        let series = (0..10)
            .rev()
            .fold(Node::from(1.0), |rest, k| 1.0 - f64::from(2 * k + 1) * inverse.square() * rest);
        let far_tail = ln_density + (sigma * inverse * series).ln();
        Some([ln_density, is_far.select(far_tail, self.ln_tail(x, upper))])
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
        Some(vec![Information::of(mu, sigma.recip().square()), log_information(sigma, 2.0.into())])
    }

    fn normal(&self) -> Option<[Node; 2]> {
        Some([self.mu, self.sigma])
    }

    fn concavity(&self) -> Option<Concavity> {
        Some(Concavity { links: vec![self.mu], dispersion: Some(self.sigma) })
    }

    fn is_log_concave(&self) -> bool {
        true
    }

    fn start(&self, sample: &mut dyn Sample) {
        let x = sample.value();
        match_moments(sample, x, [self.mu, self.sigma], [0.0, 1.0]);
    }
}
