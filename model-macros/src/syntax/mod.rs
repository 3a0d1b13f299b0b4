//! Tokens as a syntax tree with spans.

mod tree;

mod print;

mod tokens;

mod expression;

mod declaration;

mod statement;

pub use statement::parse;
pub use tree::*;
