//! The Laplace, or double exponential, distribution.

use std::f64::consts::{LN_2, SQRT_2};

use crate::families::formulas::log_information;
use crate::families::sample::match_moments;
use crate::families::{Concavity, Family, Information, Requirement, Sample, Support};
use crate::graph::Node;

/// f(x) = exp(−|x − μ| / s) / 2s.
pub struct Laplace {
    pub mu: Node,
    pub scale: Node,
}

impl Family for Laplace {
    fn support(&self) -> Support {
        Support::real()
    }

    fn requirements(&self) -> Vec<Requirement> {
        vec![Requirement::positive(self.scale)]
    }

    fn ln_density(&self, x: Node) -> Node {
        -(x - self.mu).abs() / self.scale - (self.scale.ln() + LN_2)
    }

    fn ln_tail(&self, x: Node, upper: Node) -> Node {
        let z = (x - self.mu) / self.scale;
        let z = upper.select(-z, z);
        z.less(0.0).select(z - LN_2, (-0.5 * (-z).exp()).ln_1p())
    }

    fn centre(&self) -> Node {
        self.mu
    }

    fn spread(&self) -> Node {
        self.scale
    }

    fn corner(&self) -> Option<Node> {
        Some(self.mu)
    }

    fn quantile(&self, p: Node) -> Option<Node> {
        Some(self.mu + self.scale * p.less(0.5).select((2.0 * p).ln(), -(2.0 * (1.0 - p)).ln()))
    }

    fn mean(&self) -> Option<Node> {
        Some(self.mu)
    }

    fn sd(&self) -> Option<Node> {
        Some(SQRT_2 * self.scale)
    }

    fn information(&self) -> Option<Vec<Information>> {
        let Self { mu, scale } = *self;
        Some(vec![Information::of(mu, scale.recip().square()), log_information(scale, 1.0.into())])
    }

    fn concavity(&self) -> Option<Concavity> {
        Some(Concavity { links: vec![self.mu], dispersion: Some(self.scale) })
    }

    fn is_log_concave(&self) -> bool {
        true
    }

    fn start(&self, sample: &mut dyn Sample) {
        let x = sample.value();
        match_moments(sample, x, [self.mu, self.scale], [0.0, SQRT_2]);
    }
}
