//! Families on the whole real line.

mod normal;

pub use normal::Normal;
