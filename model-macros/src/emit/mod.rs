//! The plan as Rust tokens.
