//! The uniform distribution.

use crate::families::{Family, Requirement, Sample, Support};
use crate::graph::Node;

/// f(x) = 1 / (hi − lo).
pub struct Uniform {
    pub lo: Node,
    pub hi: Node,
}

impl Family for Uniform {
    fn support(&self) -> Support {
        Support::closed(self.lo, self.hi)
    }

    fn requirements(&self) -> Vec<Requirement> {
        let holds = self.lo.less(self.hi);
        vec![Requirement { value: self.hi, holds, must_be: "above the lower end" }]
    }

    fn ln_density(&self, _x: Node) -> Node {
        -self.spread().ln()
    }

    fn ln_tail(&self, x: Node, upper: Node) -> Node {
        let [below, above] = [x - self.lo, self.hi - x].map(|part| part / self.spread());
        let (own, other) = (upper.select(above, below), upper.select(below, above));
        own.less(0.5).select(own.ln(), (-other).ln_1p())
    }

    fn centre(&self) -> Node {
        0.5 * (self.lo + self.hi)
    }

    fn spread(&self) -> Node {
        self.hi - self.lo
    }

    fn quantile(&self, p: Node) -> Option<Node> {
        Some(self.lo + p * self.spread())
    }

    fn mean(&self) -> Option<Node> {
        Some(self.centre())
    }

    fn sd(&self) -> Option<Node> {
        Some(self.spread() / 12.0_f64.sqrt())
    }

    fn is_log_concave(&self) -> bool {
        true
    }

    fn start(&self, sample: &mut dyn Sample) {
        let values = sample.summary(sample.value());
        let margin = 0.2 * values.sd;
        // Ends written as centre ± half have the same parameters, which only these two tell apart.
        if self.lo.parameters().len() > 1 && self.lo.parameters() == self.hi.parameters() {
            sample.aim(self.centre(), 0.5 * (values.least + values.greatest));
        }
        sample.aim(self.lo, values.least - margin);
        sample.aim(self.hi, values.greatest + margin);
    }
}
