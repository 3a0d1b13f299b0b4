//! Recipes for starting values.

use serde::{Deserialize, Serialize};

/// What the compiler knows about where to start.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Starts {
    /// Whether the log-posterior is known to have no second optimum, so that one start is enough.
    pub unimodal: bool,
}
