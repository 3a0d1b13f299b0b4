//! What an expression asks of the statement that uses it.

use std::collections::{BTreeMap, BTreeSet};

use crate::families::Check;
use crate::graph::{Node, Rows};
use crate::syntax::Name;

/// Where an expression stands, from the strictest place to the freest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Setting {
    /// Either side of `~`, or an `ode` block.
    Row,
    /// `loglik +=` or `logprior +=`.
    Increment,
    Report,
}

/// Gathered while an expression is lowered. A `let` keeps its own, and hands them to each use, so
/// that a value is judged where it is used.
#[derive(Clone, Default)]
pub struct Notes {
    /// Conditions on data, by the node that tests them, yet to be excused where they do not matter.
    pub checks: BTreeMap<Node, Check>,
    /// The data in which a missing value would be a mistake.
    pub complete: BTreeSet<usize>,
    /// The first use of each column, matrix or factor outside a reduction.
    pub columns: BTreeMap<usize, Name>,
    /// The first use of each vector parameter by element, outside a reduction.
    pub vectors: BTreeMap<usize, Name>,
    /// The first reduction that depends on parameters, for each setting that one needs.
    pub reductions: BTreeMap<Setting, Name>,
}

fn keep_first<K: Ord + Copy, V: Clone>(own: &mut BTreeMap<K, V>, other: &BTreeMap<K, V>) {
    for (&key, value) in other {
        own.entry(key).or_insert_with(|| value.clone());
    }
}

impl Notes {
    pub fn absorb(&mut self, other: &Notes) {
        keep_first(&mut self.checks, &other.checks);
        self.complete.extend(&other.complete);
        keep_first(&mut self.columns, &other.columns);
        keep_first(&mut self.vectors, &other.vectors);
        keep_first(&mut self.reductions, &other.reductions);
    }

    pub fn size(&self) -> usize {
        self.checks.len() + self.complete.len() + self.columns.len() + self.vectors.len()
    }

    pub fn require(&mut self, check: Check) {
        if !check.holds.is(1.0) {
            self.checks.entry(check.holds).or_insert(check);
        }
    }

    /// Lets the checks pass except where `condition` is `side`. One that an integer parameter
    /// decides may go either way on any row, so it excuses nothing.
    pub fn only_where(&mut self, condition: Node, side: bool) {
        if condition.is_data() {
            let taken = if side { condition } else { condition.negated() };
            for check in std::mem::take(&mut self.checks).into_values() {
                self.require(Check { holds: taken.select(check.holds, 1.0), ..check });
            }
        }
    }

    /// The rows of what was written, which simplifying `0 * x` must not lose.
    pub fn rows(&self) -> Option<Rows> {
        let columns = self.columns.keys().map(|&data| Rows::of_data(data));
        let elements = self.vectors.keys().map(|&parameter| Rows::of_elements(parameter));
        columns.chain(elements).map(Some).fold(None, Rows::join)
    }
}
