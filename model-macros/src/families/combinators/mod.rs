//! Distributions and responses built on any family.

use super::{Check, Contribution, Distribution, Family, Requirement, Support, Window};
use crate::graph::Node;

pub fn truncated(_inner: &Distribution, _window: Window) -> Distribution {
    todo!()
}

pub fn mixture(_arms: Vec<(Option<Node>, Distribution)>) -> Distribution {
    todo!()
}

/// The caller adds the requirements on arguments, and the limits.
pub fn censored(_of: &Distribution, _window: Window, _subject: &str) -> (Contribution, Vec<Check>) {
    todo!()
}

/// The caller adds the requirements on arguments, and the limits.
pub fn delay(
    _of: &Distribution,
    _onset: Window,
    _exposure: Window,
    _subject: &str,
) -> (Contribution, Vec<Check>) {
    todo!()
}

/// The quantile for 0 < p < 1, by root finding.
pub fn quantile(_of: &Distribution, _p: Node) -> Node {
    f64::NAN.into()
}

pub fn mean(_of: &Distribution) -> Node {
    todo!()
}

pub fn sd(_of: &Distribution) -> Node {
    todo!()
}

pub struct Point {
    pub value: Node,
}

impl Family for Point {
    fn support(&self) -> Support {
        todo!()
    }
    fn requirements(&self) -> Vec<Requirement> {
        todo!()
    }
    fn ln_density(&self, _x: Node) -> Node {
        todo!()
    }
    fn ln_tail(&self, _x: Node, _upper: Node) -> Node {
        todo!()
    }
    fn centre(&self) -> Node {
        todo!()
    }
    fn spread(&self) -> Node {
        todo!()
    }
}
