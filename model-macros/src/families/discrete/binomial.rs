//! The binomial distribution.

use wilks_plan::Measure;

use crate::families::formulas::{probability_links, trial_information};
use crate::families::{Concavity, Family, Information, Requirement, Sample, Support};
use crate::graph::{Divergence, Node};

/// P(x) = C(n, x) pˣ (1 − p)ⁿ⁻ˣ.
pub struct Binomial {
    pub n: Node,
    pub p: Node,
}

/// ln P(x), given p and 1 − p. It is written with divergences of the observed shares from those, as
/// in Loader (2000), since the terms of the usual form cancel when n is large.
pub(super) fn ln_binomial(n: Node, x: Node, [p, q]: [Node; 2]) -> Node {
    let side = |count: Node, probability: Node| {
        let divergence = if n.uses_continuous() {
            count.times_or_zero((count / n).ln() - probability.ln())
        } else {
            n.times_or_zero(Divergence::POISSON.between(count / n.at_least(1.0), probability))
        };
        divergence + count.ln_factorial_excess()
    };
    n.ln_factorial_excess() - side(x, p) - side(n - x, q)
}

/// Starts a number of trials that is estimated, well above the greatest count.
pub(super) fn start_trials(n: Node, sample: &mut dyn Sample) {
    if n.uses_continuous() {
        let counts = sample.summary(sample.value());
        sample.aim(n, 2.0 * counts.greatest + 1.0);
    }
}

impl Family for Binomial {
    fn measure(&self) -> Measure {
        Measure::Discrete
    }

    fn support(&self) -> Support {
        Support::closed(0.0, self.n)
    }

    fn requirements(&self) -> Vec<Requirement> {
        vec![Requirement::count(self.n), Requirement::probability(self.p)]
    }

    fn ln_density(&self, x: Node) -> Node {
        ln_binomial(self.n, x, [self.p, 1.0 - self.p])
    }

    /// P(X > x) = Iₚ(x + 1, n − x).
    fn ln_tail(&self, x: Node, upper: Node) -> Node {
        (x + 1.0).ln_beta_tail(self.n - x, self.p, upper.negated())
    }

    fn centre(&self) -> Node {
        self.n * self.p
    }

    fn spread(&self) -> Node {
        (self.centre() * (1.0 - self.p) + 1.0).sqrt()
    }

    fn mean(&self) -> Option<Node> {
        Some(self.centre())
    }

    fn sd(&self) -> Option<Node> {
        Some((self.centre() * (1.0 - self.p)).sqrt())
    }

    fn information(&self) -> Option<Vec<Information>> {
        (!self.n.uses_continuous()).then(|| vec![trial_information(self.n, self.p)])
    }

    fn concavity(&self) -> Option<Concavity> {
        self.n.is_data().then(|| Concavity { links: probability_links(self.p), dispersion: None })
    }

    fn start(&self, sample: &mut dyn Sample) {
        let x = sample.value();
        start_trials(self.n, sample);
        if self.p.rows().is_some() {
            sample.aim(self.p, (x + 0.5) / (self.n + 1.0));
        } else {
            let [successes, trials] = [x, self.n].map(|count| sample.summary(count));
            let p = (successes.mean * trials.count + 0.5) / (trials.mean * trials.count + 1.0);
            sample.aim(self.p, p);
        }
    }
}
