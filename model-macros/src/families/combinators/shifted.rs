//! A distribution moved along the line.

use wilks_plan::Measure;

use super::Point;
use super::composite::{Arm, Composite};
use super::range::Range;
use crate::families::{
    Concavity, Distribution, Family, Information, Requirement, Structure, Support,
};
use crate::graph::Node;

/// The distribution of X + `by`. A mixture or a truncation hands the shift down to its families.
pub fn shifted(inner: &Distribution, by: Node) -> Distribution {
    let (name, family) = (inner.name(), inner.family());
    let arguments = inner.arguments().iter().copied().chain([by]).collect();
    if let Some(composite) = family.composite() {
        let arms = composite.arms.iter().map(|arm| Arm { of: shifted(&arm.of, by), ..*arm });
        let moved = Composite {
            arms: arms.collect(),
            range: Range::new(moved(composite.range.lo, by), moved(composite.range.hi, by)),
            ln_total: composite.ln_total,
            requirements: composite.requirements.clone(),
        };
        Distribution::new(name, moved, arguments)
    } else if let Structure::Point(value) = family.structure() {
        Distribution::new(name, Point { value: moved(value, by) }, arguments)
    } else {
        Distribution::new(name, Shifted { inner: inner.clone(), by }, arguments)
    }
}

/// An infinite literal stays one, so that an open end is still known to be open.
fn moved(value: Node, by: Node) -> Node {
    if value.is_infinite() { value } else { value + by }
}

/// A plain family, shifted.
struct Shifted {
    inner: Distribution,
    by: Node,
}

impl Family for Shifted {
    fn measure(&self) -> Measure {
        self.inner.measure()
    }

    fn support(&self) -> Support {
        let support = self.inner.family().support();
        Support { lo: moved(support.lo, self.by), hi: moved(support.hi, self.by), ..support }
    }

    fn requirements(&self) -> Vec<Requirement> {
        let whole = (self.measure() == Measure::Discrete).then(|| Requirement {
            value: self.by,
            holds: self.by.floor().equal(self.by),
            must_be: "a whole number",
        });
        self.inner.family().requirements().into_iter().chain(whole).collect()
    }

    fn ln_density(&self, x: Node) -> Node {
        self.inner.family().ln_density(x - self.by)
    }

    fn ln_tail(&self, x: Node, upper: Node) -> Node {
        self.inner.family().ln_tail(x - self.by, upper)
    }

    fn centre(&self) -> Node {
        self.inner.family().centre() + self.by
    }

    fn spread(&self) -> Node {
        self.inner.family().spread()
    }

    fn prefers_upper_tail(&self, lo: Node) -> Node {
        self.inner.family().prefers_upper_tail(lo - self.by)
    }

    fn quantile(&self, p: Node) -> Option<Node> {
        Some(self.inner.family().quantile(p)? + self.by)
    }

    fn mean(&self) -> Option<Node> {
        Some(self.inner.family().mean()? + self.by)
    }

    fn sd(&self) -> Option<Node> {
        self.inner.family().sd()
    }

    fn corner(&self) -> Option<Node> {
        Some(self.inner.family().corner()? + self.by)
    }

    fn information(&self) -> Option<Vec<Information>> {
        self.inner.family().information().filter(|_| self.by.is_data())
    }

    fn limits(&self) -> Vec<Node> {
        self.inner.family().limits()
    }

    fn concavity(&self) -> Option<Concavity> {
        self.inner.family().concavity().filter(|_| self.by.is_data())
    }

    fn is_log_concave(&self) -> bool {
        self.inner.family().is_log_concave()
    }

    fn structure(&self) -> Structure {
        Structure::Shifted(self.inner.clone(), self.by)
    }
}
