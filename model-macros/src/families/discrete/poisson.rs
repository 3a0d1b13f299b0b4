//! The Poisson distribution.

use wilks_plan::Measure;

use crate::families::sample::Summary;
use crate::families::{Concavity, Family, Information, Requirement, Sample, Support};
use crate::graph::{Divergence, Node};

/// P(x) = λˣ exp(−λ) / x!.
pub struct Poisson {
    pub rate: Node,
}

/// Starts the mean of a count. Gives the counts' summary.
pub(super) fn start_mean(mean: Node, sample: &mut dyn Sample) -> Summary {
    let x = sample.value();
    let factor = sample.factor(mean, x + 0.5);
    let counts = sample.summary(x);
    let level = if factor.is(1.0) { factor } else { sample.summary(factor).mean };
    sample.aim(mean, factor * (counts.rate() / level));
    counts
}

impl Family for Poisson {
    fn measure(&self) -> Measure {
        Measure::Discrete
    }

    fn support(&self) -> Support {
        Support::non_negative()
    }

    fn requirements(&self) -> Vec<Requirement> {
        vec![Requirement::non_negative(self.rate)]
    }

    fn ln_density(&self, x: Node) -> Node {
        -Divergence::POISSON.between(x, self.rate) - x.ln_factorial_excess()
    }

    /// P(X ≤ x) = Q(x + 1, λ).
    fn ln_tail(&self, x: Node, upper: Node) -> Node {
        (x + 1.0).ln_gamma_tail(self.rate, upper.negated())
    }

    fn centre(&self) -> Node {
        self.rate
    }

    fn spread(&self) -> Node {
        (self.rate + 1.0).sqrt()
    }

    fn mean(&self) -> Option<Node> {
        Some(self.rate)
    }

    fn sd(&self) -> Option<Node> {
        Some(self.rate.sqrt())
    }

    fn information(&self) -> Option<Vec<Information>> {
        let rate = self.rate;
        Some(vec![match rate.stable_ln() {
            Some(ln) => Information::of(ln, rate),
            None => Information::of(rate, rate.recip()),
        }])
    }

    fn concavity(&self) -> Option<Concavity> {
        Some(Concavity { links: vec![self.rate, self.rate.ln()], dispersion: None })
    }

    fn start(&self, sample: &mut dyn Sample) {
        start_mean(self.rate, sample);
    }
}
