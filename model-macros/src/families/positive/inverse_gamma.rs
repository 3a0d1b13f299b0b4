//! The inverse gamma distribution.

use super::Gamma;
use crate::families::{Concavity, Family, Information, Requirement, Sample, Support};
use crate::graph::Node;

/// The distribution of 1 / G, where G is a gamma whose rate is this scale.
pub struct InverseGamma {
    pub shape: Node,
    pub scale: Node,
}

impl InverseGamma {
    fn reciprocal(&self) -> Gamma {
        Gamma { shape: self.shape, rate: self.scale }
    }
}

impl Family for InverseGamma {
    fn support(&self) -> Support {
        Support::positive()
    }

    fn requirements(&self) -> Vec<Requirement> {
        self.reciprocal().requirements()
    }

    fn ln_density(&self, x: Node) -> Node {
        self.reciprocal().ln_density(x.recip()) - 2.0 * x.ln()
    }

    fn ln_tail(&self, x: Node, upper: Node) -> Node {
        self.shape.ln_gamma_tail(self.scale / x, upper.negated())
    }

    fn centre(&self) -> Node {
        self.reciprocal().centre().recip()
    }

    fn spread(&self) -> Node {
        self.centre() / self.shape.sqrt()
    }

    fn mean(&self) -> Option<Node> {
        Some(self.shape.greater(1.0).select(self.scale / (self.shape - 1.0), f64::INFINITY))
    }

    fn sd(&self) -> Option<Node> {
        let Self { shape, scale } = *self;
        Some(
            shape
                .greater(2.0)
                .select(scale / ((shape - 1.0) * (shape - 2.0).sqrt()), f64::INFINITY),
        )
    }

    fn information(&self) -> Option<Vec<Information>> {
        self.reciprocal().information()
    }

    fn concavity(&self) -> Option<Concavity> {
        self.reciprocal().concavity()
    }

    fn start(&self, sample: &mut dyn Sample) {
        self.reciprocal().start_from(sample.value().recip(), sample);
    }
}
