//! The distribution of a constant.

use wilks_plan::Measure;

use super::IMPOSSIBLE;
use super::range::is_finite;
use crate::families::{Check, Family, Requirement, Structure, Support};
use crate::graph::Node;

/// P(X = value) = 1. The value may be infinite.
pub struct Point {
    pub value: Node,
}

impl Family for Point {
    fn measure(&self) -> Measure {
        let is_fraction = self.value.as_number().is_some_and(|value| value.floor() != value);
        match is_fraction || self.value.uses_continuous() {
            true => Measure::Continuous,
            false => Measure::Discrete,
        }
    }

    fn support(&self) -> Support {
        Support::closed(self.value, self.value)
    }

    fn requirements(&self) -> Vec<Requirement> {
        Vec::new()
    }

    fn ln_density(&self, x: Node) -> Node {
        x.equal(self.value).select(0.0, IMPOSSIBLE)
    }

    fn ln_tail(&self, x: Node, upper: Node) -> Node {
        upper.select(x.less(self.value), self.value.less_equal(x)).select(0.0, IMPOSSIBLE)
    }

    fn centre(&self) -> Node {
        is_finite(self.value).select(self.value, 0.0)
    }

    fn spread(&self) -> Node {
        0.0.into()
    }

    fn quantile(&self, _p: Node) -> Option<Node> {
        Some(self.value)
    }

    fn mean(&self) -> Option<Node> {
        Some(self.value)
    }

    fn sd(&self) -> Option<Node> {
        Some(0.0.into())
    }

    fn atoms(&self) -> Vec<Node> {
        vec![self.value]
    }

    fn checks(&self, x: Node, subject: &str, _name: &str) -> Vec<Check> {
        let problem = "which is not the value of its Point; correct it, or use a Mixture".into();
        let check =
            Check { holds: x.equal(self.value), subject: subject.into(), value: x, problem };
        Vec::from_iter(self.value.is_data().then_some(check))
    }

    fn structure(&self) -> Structure {
        Structure::Point(self.value)
    }
}
