//! The Cauchy distribution.

use std::f64::consts::PI;

use crate::families::formulas::log_information;
use crate::families::sample::match_quartiles;
use crate::families::{Family, Information, Requirement, Sample, Support};
use crate::graph::Node;

/// f(x) = 1 / (π s (1 + z²)), for z = (x − μ) / s.
pub struct Cauchy {
    pub mu: Node,
    pub scale: Node,
}

impl Family for Cauchy {
    fn support(&self) -> Support {
        Support::real()
    }

    fn requirements(&self) -> Vec<Requirement> {
        vec![Requirement::positive(self.scale)]
    }

    fn ln_density(&self, x: Node) -> Node {
        -((x - self.mu) / self.scale).square().ln_1p() - (self.scale.ln() + PI.ln())
    }

    /// F = ½ + arctan(z) / π, whose tails are arctan(1 / |z|) / π.
    fn ln_tail(&self, x: Node, upper: Node) -> Node {
        let z = (x - self.mu) / self.scale;
        let z = upper.select(-z, z);
        let angle = z.magnitude().greater(1.0).select(z.recip(), z).atan() / PI;
        z.greater(1.0).select((-angle).ln_1p(), z.less(-1.0).select(-angle, 0.5 + angle).ln())
    }

    fn centre(&self) -> Node {
        self.mu
    }

    fn spread(&self) -> Node {
        self.scale
    }

    fn quantile(&self, p: Node) -> Option<Node> {
        let tail = -(PI * p.less(0.5).select(p, p - 1.0)).tan().recip();
        let z = (p - 0.5).magnitude().less(0.25).select((PI * (p - 0.5)).tan(), tail);
        Some(self.mu + self.scale * z)
    }

    fn mean(&self) -> Option<Node> {
        Some(f64::NAN.into())
    }

    fn sd(&self) -> Option<Node> {
        Some(f64::NAN.into())
    }

    fn information(&self) -> Option<Vec<Information>> {
        let Self { mu, scale } = *self;
        Some(vec![Information::of(mu, 0.5 / scale.square()), log_information(scale, 0.5.into())])
    }

    fn start(&self, sample: &mut dyn Sample) {
        match_quartiles(sample, [self.mu, self.scale], 1.0);
    }
}
