//! The plan as Rust tokens.

pub mod binding;
mod expression;
mod ode;
