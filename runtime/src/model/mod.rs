//! A plan bound to data: blocks, threads and the chain rule.

mod api;
mod states;

pub use api::*;
