//! The log-normal distribution.

use crate::families::real::Normal;
use crate::families::sample::match_moments;
use crate::families::{Concavity, Family, Information, Requirement, Sample, Support};
use crate::graph::Node;

/// The distribution of eᴺ, where N is normal with mean μ and standard deviation σ.
pub struct LogNormal {
    pub mu: Node,
    pub sigma: Node,
}

impl LogNormal {
    fn logarithm(&self) -> Normal {
        Normal { mu: self.mu, sigma: self.sigma }
    }
}

impl Family for LogNormal {
    fn support(&self) -> Support {
        Support::positive()
    }

    fn requirements(&self) -> Vec<Requirement> {
        self.logarithm().requirements()
    }

    fn ln_density(&self, x: Node) -> Node {
        self.logarithm().ln_density(x.ln()) - x.ln()
    }

    fn ln_tail(&self, x: Node, upper: Node) -> Node {
        self.logarithm().ln_tail(x.ln(), upper)
    }

    fn ln_scaled(&self, x: Node, upper: Node, ends: [Option<Node>; 2]) -> Option<[Node; 2]> {
        let ends = ends.map(|end| end.map(Node::ln));
        let [ln_density, ln_tail] = self.logarithm().ln_scaled(x.ln(), upper, ends)?;
        Some([ln_density - x.ln(), ln_tail])
    }

    fn centre(&self) -> Node {
        self.mu.exp()
    }

    fn spread(&self) -> Node {
        self.sigma * self.mu.exp()
    }

    fn prefers_upper_tail(&self, lo: Node) -> Node {
        lo.ln().greater(self.mu)
    }

    fn quantile(&self, p: Node) -> Option<Node> {
        self.logarithm().quantile(p).map(Node::exp)
    }

    fn mean(&self) -> Option<Node> {
        Some((self.mu + 0.5 * self.sigma.square()).exp())
    }

    fn sd(&self) -> Option<Node> {
        self.mean().map(|mean| mean * self.sigma.square().exp_m1().sqrt())
    }

    fn ln_size_biased_tail(&self, x: Node, upper: Node) -> Option<Node> {
        let Self { mu, sigma } = *self;
        Some(Normal { mu: mu + sigma.square(), sigma }.ln_tail(x.ln(), upper))
    }

    fn information(&self) -> Option<Vec<Information>> {
        self.logarithm().information()
    }

    fn concavity(&self) -> Option<Concavity> {
        self.logarithm().concavity()
    }

    fn start(&self, sample: &mut dyn Sample) {
        let x = sample.value();
        match_moments(sample, x.ln(), [self.mu, self.sigma], [0.0, 1.0]);
    }
}
