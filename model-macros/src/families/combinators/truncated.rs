//! A distribution confined to a range.

use super::composite::{Arm, Composite, ln_probability};
use super::range::Range;
use crate::families::{Distribution, Requirement, Window};

/// f(x) / P(X in `window`), for x in the window.
pub fn truncated(inner: &Distribution, window: Window) -> Distribution {
    let range = Range::of_values(window, inner.measure()).filled();
    if range == Range::everything() {
        return inner.clone();
    }
    let order = window.hi.map(|value| Requirement {
        value,
        holds: range.is_occupied(),
        must_be: "above the lower end of its truncation range",
    });
    let composite = Composite {
        arms: vec![Arm { weight: 1.0.into(), is_remainder: true, of: inner.clone() }],
        range,
        ln_total: ln_probability(inner, range),
        requirements: Vec::from_iter(order),
    };
    let arguments = inner.arguments().iter().copied().chain(window.lo).chain(window.hi);
    Distribution::new(inner.name(), composite, arguments.collect())
}
