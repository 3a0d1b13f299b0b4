//! A family times a constant, which a truncation far in its tail divides out again.

use super::range::Range;
use crate::families::{Distribution, Family, Requirement, Support};
use crate::graph::Node;

/// The formulas of [`Family::ln_scaled`], which hold between the `ends`.
struct Scaled {
    of: Distribution,
    ends: [Option<Node>; 2],
}

/// `of` scaled for ratios of its probabilities within `range`, if its own would cancel.
pub fn scaled(of: &Distribution, range: Range) -> Option<Distribution> {
    let is_closed = |end: &Node| !end.is_infinite();
    let ends = [range.lo, range.hi].map(|end| Some(end).filter(is_closed));
    of.family().ln_scaled(1.0.into(), 1.0.into(), ends)?;
    Some(Distribution::new(of.name(), Scaled { of: of.clone(), ends }, of.arguments().to_vec()))
}

impl Scaled {
    fn logs(&self, x: Node, upper: Node) -> [Node; 2] {
        self.of.family().ln_scaled(x, upper, self.ends).expect("`scaled` checked")
    }
}

impl Family for Scaled {
    fn support(&self) -> Support {
        self.of.family().support()
    }

    fn requirements(&self) -> Vec<Requirement> {
        self.of.family().requirements()
    }

    fn ln_density(&self, x: Node) -> Node {
        self.logs(x, 1.0.into())[0]
    }

    fn ln_tail(&self, x: Node, upper: Node) -> Node {
        self.logs(x, upper)[1]
    }

    fn centre(&self) -> Node {
        self.of.family().centre()
    }

    fn spread(&self) -> Node {
        self.of.family().spread()
    }

    fn prefers_upper_tail(&self, lo: Node) -> Node {
        self.of.family().prefers_upper_tail(lo)
    }
}
