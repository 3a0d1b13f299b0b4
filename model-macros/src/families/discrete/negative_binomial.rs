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

/// ln P(x), as its value at μ = x less two divergences, as in Loader (2000). Nothing in it cancels.
pub(super) fn ln_negative_binomial(x: Node, mean: Node, phi: Node) -> Node {
    let at_peak = (x + phi).stirling_remainder()
        - phi.stirling_remainder()
        - 0.5 * (x / phi).ln_1p()
        - x.ln_factorial_excess();
    let (excess, ln_ratio) = ((x - mean) / (mean + phi), ((x + phi) / (mean + phi)).ln());
    let (pull, in_phi) = (phi * excess, excess.less_ln_1p(excess - ln_ratio));
    let shortfall = -pull / x;
    let in_mean = x * shortfall.less_ln_1p(shortfall - (mean.ln() - x.ln() + ln_ratio));
    let has_count = x.greater(0.0);
    let slope_in_mean = match mean.stable_ln() {
        Some(ln_mean) => (ln_mean, -pull),
        None => (mean, has_count.select(-pull / mean, phi / (mean + phi))),
    };
    let divergence = has_count.select(phi * in_phi + in_mean, phi * (mean / phi).ln_1p());
    at_peak - divergence.with_slopes(&[slope_in_mean, (phi, in_phi)])
}

/// One of two forms of a log-probability, where `quick` has an error of about 1e-16 n ln n for a
/// count of n, and `careful` no derivative in n.
pub(super) fn by_size(count: Node, careful: Node, quick: Node) -> Node {
    match count.is_data() {
        true => count.greater(1e4).rare().select(careful, quick),
        false if count.uses_continuous() => quick,
        false => careful,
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
        let quick = phi.ln_rising_ratio(x) - ln_factorial + x.times_or_zero(mean.ln())
            - (x + phi) * (mean / phi).ln_1p();
        by_size(x, ln_negative_binomial(x, mean, phi), quick)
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
