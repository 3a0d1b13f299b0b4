//! What runs once, once an evaluation, and once a row.

pub mod ode;
