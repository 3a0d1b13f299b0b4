//! The plan as Rust tokens.

mod expression;
mod ode;
