//! The gamma distribution.

use crate::families::formulas::{LN_ROOT_TAU, log_information, ratio, trigamma_excess};
use crate::families::{Concavity, Family, Information, Requirement, Sample, Support};
use crate::graph::{Divergence, Node};

/// f(x) = λᵏ xᵏ⁻¹ exp(−λx) / Γ(k).
pub struct Gamma {
    pub shape: Node,
    pub rate: Node,
}

impl Gamma {
    /// Starts by the moments of `x`.
    pub(super) fn start_from(&self, x: Node, sample: &mut dyn Sample) {
        let mean = ratio(self.shape, self.rate);
        let factor = sample.factor(mean, x);
        let relative = sample.summary(x / factor);
        let mut goals =
            [(self.shape, (relative.mean / relative.sd).square()), (mean, factor * relative.mean)];
        // A shape written in terms of the mean, as mean² / sd², must wait for it.
        if self.shape.parameters().len() > 1 {
            goals.reverse();
        }
        for (argument, target) in goals {
            sample.aim(argument, target);
        }
    }
}

impl Family for Gamma {
    fn support(&self) -> Support {
        Support::positive()
    }

    fn requirements(&self) -> Vec<Requirement> {
        vec![Requirement::positive(self.shape), Requirement::positive(self.rate)]
    }

    /// As a divergence from the mean, since the terms of the usual form cancel when k is large.
    fn ln_density(&self, x: Node) -> Node {
        let k = self.shape;
        let constant = 0.5 * k.ln() - k.stirling_remainder() - LN_ROOT_TAU;
        constant - k * Divergence::GAMMA.between(x, ratio(k, self.rate)) - x.ln()
    }

    fn ln_density_with_ends(&self, x: Node) -> Option<(Node, Node)> {
        let value = x.less(0.0).select(f64::NEG_INFINITY, self.rate.ln() - self.rate * x);
        self.shape.is_data().then(|| (self.shape.equal(1.0), value))
    }

    fn ln_tail(&self, x: Node, upper: Node) -> Node {
        self.shape.ln_gamma_tail(self.rate * x, upper)
    }

    fn centre(&self) -> Node {
        self.shape.square() / ((self.shape + 1.0 / 3.0) * self.rate)
    }

    fn spread(&self) -> Node {
        self.shape.sqrt() / self.rate
    }

    fn mean(&self) -> Option<Node> {
        Some(ratio(self.shape, self.rate))
    }

    fn sd(&self) -> Option<Node> {
        Some(self.spread())
    }

    fn ln_excess_over_mean(&self, x: Node) -> Option<Node> {
        Some(self.ln_density(x) + x.ln() - self.rate.ln())
    }

    fn information(&self) -> Option<Vec<Information>> {
        let k = self.shape;
        Some(vec![Information::of(k, trigamma_excess(k)), log_information(ratio(k, self.rate), k)])
    }

    fn concavity(&self) -> Option<Concavity> {
        let mean = ratio(self.shape, self.rate);
        let links = vec![self.rate, self.rate.ln(), mean.ln(), mean.recip()];
        Some(Concavity { links, dispersion: Some(self.shape) })
    }

    fn is_log_concave(&self) -> bool {
        self.shape.as_number().is_some_and(|shape| shape >= 1.0)
    }

    fn start(&self, sample: &mut dyn Sample) {
        self.start_from(sample.value(), sample);
    }
}
