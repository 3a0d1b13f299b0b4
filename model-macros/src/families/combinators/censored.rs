//! A value that is known only to lie in a window.

use wilks_plan::Measure;

use super::composite::{can_reach, ln_probability};
use super::range::{Range, is_finite};
use crate::families::{Check, Contribution, Distribution, Window};
use crate::graph::Node;

/// The checks on the left side of one statement.
pub(super) struct Checks<'a> {
    pub subject: &'a str,
    pub list: Vec<Check>,
}

impl Checks<'_> {
    /// Adds a check, if data can settle it. A row is blamed for the first that it fails.
    pub fn require(&mut self, holds: Node, value: Node, problem: &str) {
        if holds.is_data() && !holds.is(1.0) {
            let earlier = self.list.iter().fold(Node::from(1.0), |all, check| all.and(check.holds));
            let (subject, problem) = (self.subject.into(), problem.into());
            self.list.push(Check { holds: earlier.select(holds, 1.0), subject, value, problem });
        }
    }

    /// That `window`, which the messages call `name`, has an end and does not run backwards.
    pub fn require_window(&mut self, window: Window, name: &str) {
        let Range { lo, hi } = Range::as_typed(Window { inclusive: false, ..window });
        let problem = format!("so {name} is open at both ends; give an end, or drop the row");
        self.require(is_finite(lo).or(is_finite(hi)), window.lo.unwrap_or(hi), &problem);
        let problem = format!("where {name} begins, but it ends before that; correct its ends");
        self.require(hi.less(lo).negated(), lo, &problem);
    }

    /// That `x` is a possible value, on the rows where it is exact.
    pub fn require_value(&mut self, of: &Distribution, x: Node, is_exact: Node) {
        for check in of.family().checks(x, "value", of.name()) {
            self.require(is_exact.select(check.holds, 1.0), check.value, &check.problem);
        }
    }

    /// That a window is not wholly outside the range of a truncated distribution.
    pub fn require_untruncated(&mut self, is_inside: Node, value: Node) {
        let problem =
            "at one end, and wholly outside its truncation range; correct it or the range";
        self.require(is_inside, value, problem);
    }

    /// That a window is not wholly outside the support.
    pub fn require_support(&mut self, of: &Distribution, is_inside: Node, value: Node) {
        let problem = format!(
            "at one end, and wholly outside the support of {}; correct it, or use another family",
            of.name()
        );
        self.require(is_inside, value, &problem);
    }
}

/// What `window ~ of` adds. The caller adds the requirements on arguments, and the limits.
pub fn censored(of: &Distribution, window: Window, subject: &str) -> (Contribution, Vec<Check>) {
    let is_discrete = of.measure() == Measure::Discrete;
    let typed = Range::of_values(window, of.measure());
    // A lone end is never missing.
    let has_both = window.lo.is_some() && window.hi.is_some();
    let range = if has_both { typed.filled() } else { typed };
    let is_exact = if has_both && !is_discrete { typed.lo.equal(typed.hi) } else { 0.0.into() };

    let mut checks = Checks { subject, list: Vec::new() };
    let shown = window.hi.map_or(typed.lo, |hi| is_finite(hi).select(hi, typed.lo));
    checks.require_window(window, "the window");
    if is_discrete {
        let problem =
            "at its upper end, and holds no whole number; write `..=` to include that end";
        checks.require(range.is_occupied(), shown, problem);
    }
    checks.require_value(of, typed.lo, is_exact);
    if let Some(composite) = of.family().composite() {
        checks.require_untruncated(is_exact.or(range.overlaps(composite.range.widest())), shown);
    }
    checks.require_support(of, is_exact.or(can_reach(of, range)), shown);

    let greatest = range.hi - f64::from(is_discrete);
    let value = is_exact.select(of.ln_density_of_checked(typed.lo), ln_probability(of, range));
    let contribution = Contribution {
        range: [range.lo, greatest],
        is_density: is_exact.and(of.is_density(typed.lo)),
        edges: of.edges(range.lo, greatest),
        ..Contribution::plain(value)
    };
    (contribution, checks.list)
}
