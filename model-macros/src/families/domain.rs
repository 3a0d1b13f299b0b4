//! Where a family's values and arguments may lie.

use wilks_plan::Measure;

use super::Check;
use crate::graph::Node;

/// The least interval that holds every possible value.
#[derive(Clone, Copy)]
pub struct Support {
    /// May be −∞.
    pub lo: Node,
    /// May be ∞.
    pub hi: Node,
    /// Whether a finite `lo` is itself a possible value.
    pub includes_lo: bool,
    /// Whether a finite `hi` is.
    pub includes_hi: bool,
}

impl Support {
    pub fn real() -> Self {
        Self::open(f64::NEG_INFINITY, f64::INFINITY)
    }

    pub fn positive() -> Self {
        Self::open(0.0, f64::INFINITY)
    }

    pub fn non_negative() -> Self {
        Self::closed(0.0, f64::INFINITY)
    }

    pub fn open(lo: impl Into<Node>, hi: impl Into<Node>) -> Self {
        Self { lo: lo.into(), hi: hi.into(), includes_lo: false, includes_hi: false }
    }

    pub fn closed(lo: impl Into<Node>, hi: impl Into<Node>) -> Self {
        Self { includes_lo: true, includes_hi: true, ..Self::open(lo, hi) }
    }

    /// For each end that is not an infinite literal: the end, and 1 where `x` is on its right side.
    pub fn sides(self, x: Node) -> impl Iterator<Item = (Node, Node)> {
        let above = if self.includes_lo { self.lo.less_equal(x) } else { self.lo.less(x) };
        let below = if self.includes_hi { x.less_equal(self.hi) } else { x.less(self.hi) };
        let is_finite = |(end, _): &(Node, Node)| !end.is_infinite();
        [(self.lo, above), (self.hi, below)].into_iter().filter(is_finite)
    }

    /// 1 where a finite `x` is a possible value.
    pub fn contains(self, x: Node, measure: Measure) -> Node {
        let whole = if measure == Measure::Discrete { x.floor().equal(x) } else { 1.0.into() };
        self.sides(x).fold(whole, |all, (_, side)| all.and(side))
    }

    /// What data alone can tell of whether `x` is a possible value of the family `name`.
    pub fn checks(self, x: Node, measure: Measure, subject: &str, name: &str) -> Vec<Check> {
        let check = |holds, problem| Check { holds, subject: subject.into(), value: x, problem };
        let outside = format!("outside the support of {name}, which is {}", self.describe(measure));
        let mut checks = Vec::new();
        if measure == Measure::Discrete {
            let problem = format!("{outside}; count whole events, or use a continuous family");
            checks.push(check(x.floor().equal(x), problem));
        }
        for (end, side) in Self::closed(self.lo, self.hi).sides(x).filter(|(end, _)| end.is_data())
        {
            let is_lo = end == self.lo;
            if !(if is_lo { self.includes_lo } else { self.includes_hi }) {
                let window = match is_lo {
                    true => format!("{subject}..{subject} + step"),
                    false => format!("{subject} - step..{subject}"),
                };
                let problem =
                    format!("{outside}; if values were rounded, give intervals, as in `{window}`");
                checks.push(check(x.equal(end).negated(), problem));
            }
            checks.push(check(side, format!("{outside}; correct it, or use another family")));
        }
        checks
    }

    /// In words, such as "the numbers above 0".
    fn describe(self, measure: Measure) -> String {
        let is_discrete = measure == Measure::Discrete;
        let kind = if is_discrete { "the whole numbers" } else { "the numbers" };
        let spell = |end: Node, name: &str| end.as_number().map_or(name.into(), |x| x.to_string());
        let lo = spell(self.lo, "its lower end");
        let hi = spell(self.hi, if is_discrete { "its greatest count" } else { "its upper end" });
        match (self.lo.is(f64::NEG_INFINITY), self.hi.is(f64::INFINITY)) {
            (true, true) => kind.into(),
            (true, false) if self.includes_hi => format!("{kind} up to {hi}"),
            (true, false) => format!("{kind} below {hi}"),
            (false, true) if self.includes_lo => format!("{kind} from {lo} up"),
            (false, true) => format!("{kind} above {lo}"),
            (false, false) if self.includes_lo => format!("{kind} from {lo} to {hi}"),
            (false, false) => format!("{kind} between {lo} and {hi}"),
        }
    }
}

/// A condition on an argument.
#[derive(Clone, Copy)]
pub struct Requirement {
    /// The argument.
    pub value: Node,
    /// 1 where it is met. It is the literal 1 where the argument's form shows that it always is.
    pub holds: Node,
    /// What the argument must be, to follow "must be".
    pub must_be: &'static str,
}

impl Requirement {
    pub fn positive(value: Node) -> Self {
        let holds = if value.is_positive() { 1.0.into() } else { value.greater(0.0) };
        Self { value, holds, must_be: "above 0" }
    }

    pub fn non_negative(value: Node) -> Self {
        let holds = if value.is_positive() { 1.0.into() } else { value.greater_equal(0.0) };
        Self { value, holds, must_be: "at least 0" }
    }

    pub fn probability(value: Node) -> Self {
        let within = value.greater_equal(0.0).and(value.less_equal(1.0));
        let holds = if value.is_probability() { 1.0.into() } else { within };
        Self { value, holds, must_be: "from 0 to 1" }
    }

    /// A number of trials. One that is estimated may be any real number from 0 up.
    pub fn count(value: Node) -> Self {
        let whole = if value.uses_continuous() { 1.0.into() } else { value.floor().equal(value) };
        Self {
            value,
            holds: whole.and(value.greater_equal(0.0)),
            must_be: "a whole number from 0 up",
        }
    }
}
