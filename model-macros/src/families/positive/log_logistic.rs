//! The log-logistic distribution.

use std::f64::consts::PI;

use crate::families::formulas::LOGISTIC_SD;
use crate::families::real::Logistic;
use crate::families::sample::match_moments;
use crate::families::{Concavity, Family, Information, Requirement, Sample, Support};
use crate::graph::Node;

/// F(x) = 1 / (1 + (x / α)⁻ᵏ), so that ln X is logistic with location ln α and scale 1 / k.
pub struct LogLogistic {
    pub shape: Node,
    pub scale: Node,
}

impl LogLogistic {
    fn log_odds(&self, x: Node) -> Node {
        self.shape * (x.ln() - self.scale.ln())
    }
}

impl Family for LogLogistic {
    fn support(&self) -> Support {
        Support::positive()
    }

    fn requirements(&self) -> Vec<Requirement> {
        vec![Requirement::positive(self.shape), Requirement::positive(self.scale)]
    }

    fn ln_density(&self, x: Node) -> Node {
        let z = self.log_odds(x);
        self.shape.ln() - x.ln() + z - 2.0 * z.softplus()
    }

    fn ln_tail(&self, x: Node, upper: Node) -> Node {
        let z = self.log_odds(x);
        -upper.select(z, -z).softplus()
    }

    fn centre(&self) -> Node {
        self.scale
    }

    fn spread(&self) -> Node {
        2.0 * self.scale / self.shape
    }

    fn quantile(&self, p: Node) -> Option<Node> {
        Some(self.scale * (p.logit() / self.shape).exp())
    }

    fn mean(&self) -> Option<Node> {
        let b = PI / self.shape;
        Some(self.shape.greater(1.0).select(self.scale * b / b.sin(), f64::INFINITY))
    }

    /// The variance is mean² (tan(b) / b − 1), for b = π / k.
    fn sd(&self) -> Option<Node> {
        let b = PI / self.shape;
        let terms = [62.0 / 2835.0, 17.0 / 315.0, 2.0 / 15.0, 1.0 / 3.0];
        let series =
            terms.into_iter().fold(Node::from(0.0), |rest, term| b.square() * (term + rest));
        let relative = b.less(0.02).select(series, b.tan() / b - 1.0);
        Some(self.shape.greater(2.0).select(self.mean()? * relative.sqrt(), f64::INFINITY))
    }

    fn information(&self) -> Option<Vec<Information>> {
        Logistic { mu: self.scale.ln(), scale: self.shape.recip() }.information()
    }

    fn concavity(&self) -> Option<Concavity> {
        Some(Concavity { links: vec![self.scale.ln()], dispersion: Some(self.shape) })
    }

    fn start(&self, sample: &mut dyn Sample) {
        let arguments = [self.scale.ln(), self.shape.recip()];
        let x = sample.value();
        match_moments(sample, x.ln(), arguments, [0.0, LOGISTIC_SD]);
    }
}
