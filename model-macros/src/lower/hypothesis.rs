//! Rival distributions for one response, between which an integer parameter chooses.

use super::Statement;
use super::lowerer::Lowerer;
use crate::families::Check;
use crate::graph::Node;

/// A `~` in a branch that an integer parameter decides.
pub struct Hypothesis {
    pub statement: usize,
    /// The checks on its left side.
    pub support: Vec<Check>,
}

impl Hypothesis {
    fn allows(&self) -> Node {
        self.support.iter().map(|check| check.holds).fold(1.0.into(), Node::and)
    }
}

impl Statement {
    /// 1 on the rows where some value of the integer parameters may make it count.
    fn may_count(&self) -> Node {
        let by_data = self.branches.iter().filter(|(condition, _)| condition.is_data());
        by_data
            .map(|&(condition, side)| if side { condition } else { condition.negated() })
            .chain(self.weight.map(|weight| weight.equal(0.0).negated()))
            .fold(1.0.into(), Node::and)
    }

    fn is_rival_of(&self, other: &Self) -> bool {
        let (own, others) = (self.sampling.as_ref(), other.sampling.as_ref());
        own.map(|own| &own.subject) == others.map(|others| &others.subject)
            && self.branches != other.branches
    }
}

impl Lowerer<'_> {
    /// A value that a rival allows only makes a hypothesis impossible. One that none allows is a
    /// mistake in the data.
    pub fn settle_hypotheses(&mut self) {
        for own in &self.hypotheses {
            let (statements, allows) = (&self.model.statements, own.allows());
            let statement = &statements[own.statement];
            let excused = (self.hypotheses.iter())
                .filter(|other| statements[other.statement].is_rival_of(statement))
                .filter(|other| other.allows() != allows)
                .map(|other| statements[other.statement].may_count().and(other.allows()))
                .fold(Node::from(0.0), Node::or);
            let applies = statement.may_count().and(excused.negated());
            self.model.checks.extend(
                own.support.iter().map(|check| Check {
                    holds: applies.select(check.holds, 1.0),
                    ..check.clone()
                }),
            );
            if !excused.is(0.0) {
                let value = &mut self.model.statements[own.statement].contribution.value;
                *value = allows.select(*value, f64::NEG_INFINITY);
            }
        }
    }
}
