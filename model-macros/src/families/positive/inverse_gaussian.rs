//! The inverse Gaussian, or Wald, distribution.

use crate::families::formulas::{LN_ROOT_TAU, log_information};
use crate::families::{Concavity, Family, Information, Requirement, Sample, Support};
use crate::graph::{Divergence, Node};

/// f(x) = √(λ / 2πx³) exp(−λ (x − m)² / 2m²x), for mean m and shape λ.
pub struct InverseGaussian {
    pub mean: Node,
    pub shape: Node,
}

/// (y − m)² / m²y, the divergence of 1 / y.
const DEVIANCE: Divergence = Divergence {
    name: "inverse Gaussian",
    generator: None,
    formula: |y, m| ((y - m) / m).square() * y.recip(),
};

impl Family for InverseGaussian {
    fn support(&self) -> Support {
        Support::positive()
    }

    fn requirements(&self) -> Vec<Requirement> {
        vec![Requirement::positive(self.mean), Requirement::positive(self.shape)]
    }

    fn ln_density(&self, x: Node) -> Node {
        let Self { mean, shape } = *self;
        0.5 * shape.ln() - LN_ROOT_TAU - 0.5 * shape * DEVIANCE.between(x, mean) - 1.5 * x.ln()
    }

    /// F = Φ(r (x − m)) + exp(2λ / m) Φ(−r (x + m)), for r = √(λ / x) / m.
    fn ln_tail(&self, x: Node, upper: Node) -> Node {
        let Self { mean, shape } = *self;
        let r = (shape / x).sqrt() / mean;
        let z = r * (x - mean);
        let main = upper.select(-z, z).ln_normal_cdf();
        let reflected = 2.0 * shape / mean + (-r * (x + mean)).ln_normal_cdf();
        upper.select(main + (reflected - main).ln_1m_exp(), main.log_add_exp(reflected))
    }

    fn centre(&self) -> Node {
        self.mean / (1.0 + 0.5 * self.mean / self.shape)
    }

    fn spread(&self) -> Node {
        self.centre() * (self.centre() / self.shape).sqrt()
    }

    fn mean(&self) -> Option<Node> {
        Some(self.mean)
    }

    fn sd(&self) -> Option<Node> {
        Some(self.mean * (self.mean / self.shape).sqrt())
    }

    fn information(&self) -> Option<Vec<Information>> {
        let Self { mean, shape } = *self;
        Some(vec![log_information(mean, shape / mean), log_information(shape, 0.5.into())])
    }

    fn concavity(&self) -> Option<Concavity> {
        let links = vec![self.mean.recip(), self.mean.square().recip()];
        Some(Concavity { links, dispersion: Some(self.shape) })
    }

    fn start(&self, sample: &mut dyn Sample) {
        let x = sample.value();
        let factor = sample.factor(self.mean, x);
        let relative = sample.summary(x / factor);
        sample.aim(self.mean, factor * relative.mean);
        let deviance = sample.summary((DEVIANCE.formula)(x, self.mean));
        sample.aim(self.shape, deviance.mean.recip());
    }
}
