//! Ranges of values, with comparisons that vanish where an end is known to be open.

use wilks_plan::Measure;

use crate::families::{Support, Window};
use crate::graph::Node;

const INFINITY: f64 = f64::INFINITY;

/// The values from `lo`, which is included, to `hi`, which is not. An infinite end is open, and
/// includes the infinity itself.
#[derive(Clone, Copy, PartialEq)]
pub struct Range {
    pub lo: Node,
    pub hi: Node,
}

impl Range {
    pub fn new(lo: impl Into<Node>, hi: impl Into<Node>) -> Self {
        Self { lo: lo.into(), hi: hi.into() }
    }

    pub fn everything() -> Self {
        Self::new(-INFINITY, INFINITY)
    }

    /// The window with its absent ends open, and `..=` reaching 1 further.
    pub fn as_typed(window: Window) -> Self {
        let reach = |hi: Node| if window.inclusive { hi + 1.0 } else { hi };
        Self::new(window.lo.unwrap_or((-INFINITY).into()), window.hi.map_or(INFINITY.into(), reach))
    }

    /// The values that `window` holds, where `..=` takes in a count and nothing beyond it.
    pub fn of_values(window: Window, measure: Measure) -> Self {
        let hi = window.hi.map(|hi| if window.inclusive { hi.floor() } else { hi });
        let range = Self::as_typed(Window { hi, ..window });
        if measure == Measure::Discrete { range.whole() } else { range }
    }

    /// The range that holds a support, but for the upper end of a continuous one.
    pub fn of_support(support: Support, measure: Measure) -> Self {
        Self::new(support.lo, support.hi + f64::from(measure == Measure::Discrete))
    }

    /// With each missing end open.
    pub fn filled(self) -> Self {
        let fill = |end: Node, open: f64| match end.is_data() {
            true => end.is_present().select(end, open),
            false => end,
        };
        Self::new(fill(self.lo, -INFINITY), fill(self.hi, INFINITY))
    }

    /// With each end that depends on parameters open: all that data alone can tell.
    pub fn widest(self) -> Self {
        let known = |end: Node, open: f64| if end.is_data() { end } else { open.into() };
        Self::new(known(self.lo, -INFINITY), known(self.hi, INFINITY))
    }

    /// The range with whole ends that holds the same whole numbers.
    pub fn whole(self) -> Self {
        Self::new(-(-self.lo).floor(), -(-self.hi).floor())
    }

    pub fn within(self, other: Self) -> Self {
        Self::new(greatest(self.lo, other.lo), least(self.hi, other.hi))
    }

    pub fn width(self) -> Node {
        self.hi - self.lo
    }

    /// 1 where it holds anything, and 0 where an end is NaN.
    pub fn is_occupied(self) -> Node {
        below(self.lo, self.hi)
    }

    pub fn overlaps(self, other: Self) -> Node {
        self.is_occupied().and(below(self.lo, other.hi)).and(below(other.lo, self.hi))
    }

    pub fn contains(self, x: Node) -> Node {
        at_most(self.lo, x).and(below(x, self.hi).or(at_most(INFINITY.into(), self.hi)))
    }
}

/// a < b, where one that is not a literal is taken to be short of an open end.
fn below(a: Node, b: Node) -> Node {
    if a != b && (a.is(-INFINITY) || b.is(INFINITY)) { 1.0.into() } else { a.less(b) }
}

/// a ≤ b.
pub fn at_most(a: Node, b: Node) -> Node {
    if a == b || a.is(-INFINITY) || b.is(INFINITY) { 1.0.into() } else { a.less_equal(b) }
}

pub fn is_finite(x: Node) -> Node {
    x.magnitude().less(INFINITY)
}

/// The lesser, with no kink for the solver. It is `a` where either is NaN.
pub fn least(a: Node, b: Node) -> Node {
    if a.is(INFINITY) || b.is(-INFINITY) { b } else { b.less(a).select(b, a) }
}

/// The greater, likewise.
pub fn greatest(a: Node, b: Node) -> Node {
    if a.is(-INFINITY) || b.is(INFINITY) { b } else { a.less(b).select(b, a) }
}
