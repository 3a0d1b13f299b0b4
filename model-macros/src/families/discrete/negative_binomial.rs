//! The negative binomial distribution.

use wilks_plan::Measure;

use super::poisson::start_mean;
use crate::families::formulas::capped;
use crate::families::{Concavity, Family, Information, Requirement, Sample, Support};
use crate::graph::Node;

/// P(x) = Γ(φ + x) / (Γ(φ) x!) × (φ / (φ + μ))^φ (μ / (φ + μ))ˣ, with variance μ + μ² / φ.
/// It is the Poisson at φ = ∞.
pub struct NegativeBinomial {
    pub mean: Node,
    pub phi: Node,
}

impl NegativeBinomial {
    fn variance(&self) -> Node {
        self.mean + self.mean.square() / capped(self.phi)
    }
}

impl Family for NegativeBinomial {
    fn measure(&self) -> Measure {
        Measure::Discrete
    }

    fn support(&self) -> Support {
        Support::non_negative()
    }

    fn requirements(&self) -> Vec<Requirement> {
        vec![Requirement::non_negative(self.mean), Requirement::positive(self.phi)]
    }

    fn ln_density(&self, x: Node) -> Node {
        let (mean, phi) = (self.mean, capped(self.phi));
        let ln_factorial = x.ln_factorial_excess() + x.times_or_zero(x.ln()) - x;
        phi.ln_rising_ratio(x) - ln_factorial + x.times_or_zero(mean.ln())
            - (x + phi) * (mean / phi).ln_1p()
    }

    fn ln_tail(&self, x: Node, upper: Node) -> Node {
        self.mean.ln_negative_binomial_tail(capped(self.phi), x, upper)
    }

    fn centre(&self) -> Node {
        self.mean / (1.0 + (3.0 * self.phi).recip())
    }

    fn spread(&self) -> Node {
        (self.variance() + 1.0).sqrt()
    }

    fn mean(&self) -> Option<Node> {
        Some(self.mean)
    }

    fn sd(&self) -> Option<Node> {
        Some(self.variance().sqrt())
    }

    /// That in φ is an infinite series.
    fn information(&self) -> Option<Vec<Information>> {
        (!self.phi.uses_continuous())
            .then(|| vec![Information::of(self.mean, self.variance().recip())])
    }

    fn limits(&self) -> Vec<Node> {
        vec![self.phi]
    }

    /// Given φ it is concave in ln μ. A second optimum in φ is not known to occur in a regression,
    /// and cannot without one.
    fn concavity(&self) -> Option<Concavity> {
        Some(Concavity { links: vec![self.mean.ln()], dispersion: Some(self.phi) })
    }

    fn start(&self, sample: &mut dyn Sample) {
        let (x, mean) = (sample.value(), self.mean);
        let counts = start_mean(mean, sample);
        let excess = match mean.rows() {
            None => (counts.sd.square() - mean) / mean.square(),
            Some(_) => {
                sample.summary(((x - mean).square() - x) / (mean * (mean + 1.0))).mean
                    * (1.0 + counts.rate().recip())
            }
        };
        // With no sign of excess variance, start where it is a tenth of the Poisson's.
        sample.aim(self.phi, excess.at_least(0.1 / (counts.rate() + 1.0)).recip());
    }
}
