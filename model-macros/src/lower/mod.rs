//! The syntax tree as a graph: names, shapes and every compile error.
//!
//! One [`Lowerer`] walks the tree, and each file gives it the methods for one part of the language.

mod lowered;

mod notes;
mod value;

mod lowerer;

mod advice;
mod names;

mod call;
mod condition;
mod distribution;
mod expression;
mod reduction;

mod declaration;
mod hypothesis;
mod ode;
mod sampling;
mod statement;

mod audit;

#[cfg(test)]
mod tests;

pub use lowered::*;

use lowerer::Lowerer;

use crate::syntax;

/// The model in the graph, or an error for each independent mistake in it.
pub fn lower(statements: &[syntax::Statement]) -> Result<Lowered, Vec<syn::Error>> {
    let mut lowerer = Lowerer::default();
    lowerer.declare(statements);
    lowerer.statements(statements);
    if lowerer.errors.is_empty() {
        assert!(!lowerer.is_incomplete, "a statement is left out only with an error");
        lowerer.settle_hypotheses();
        lowerer.settle_initial_time();
        lowerer.audit();
    }
    if lowerer.errors.is_empty() { Ok(lowerer.model) } else { Err(lowerer.errors) }
}
