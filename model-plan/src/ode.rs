//! Differential equations.

use serde::{Deserialize, Serialize};

/// An `ode` block.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ode {
    /// The scalar parameters that the solution depends on, by declaration.
    pub parameters: Vec<usize>,
}
