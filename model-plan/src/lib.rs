//! What the `model!` compiler hands to the runtime. Not a public API: depend on `wilks`.

mod function;

pub use function::{Function, Order, Partials, triangle};
