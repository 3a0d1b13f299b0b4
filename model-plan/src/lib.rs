//! What the `model!` compiler hands to the runtime. Not a public API: depend on `wilks`.
//!
//! The compiler derives a [`Plan`], and embeds it in the user's program as bytes, beside the row
//! kernels that it emits as Rust.

mod declaration;
mod formula;
mod function;
mod observation;
mod ode;
mod program;
mod starts;

pub use declaration::*;
pub use formula::*;
pub use function::*;
pub use observation::*;
pub use ode::*;
pub use program::*;
pub use starts::*;

use serde::{Deserialize, Serialize};

/// A compiled model, before it meets its data.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Plan {
    /// The declared data. Item `i` is also column `i` or constant `i`, by its kind.
    pub data: Vec<Data>,
    /// The declared parameters.
    pub parameters: Vec<Parameter>,
    /// The groups of data and vector parameters that share a length.
    pub row_sets: Vec<RowSet>,
    /// The work on data alone, in order.
    pub derivations: Vec<Derivation>,
    /// The declared columns that the checks among those also test for being finite.
    pub checked_finite: Vec<usize>,
    /// How many columns there are, declared and derived.
    pub columns: usize,
    /// How many constants there are, declared and derived.
    pub constants: usize,
    /// The linear predictors.
    pub predictors: Vec<Predictor>,
    /// The reductions that depend on parameters. Each uses only earlier ones.
    pub totals: Vec<Total>,
    /// The sums that make up the log-posterior.
    pub terms: Vec<Term>,
    /// What takes the place of some terms' passes, on some data.
    pub rare_passes: Vec<RarePasses>,
    /// The `~` statements on data.
    pub observations: Vec<Observation>,
    /// The derived quantities.
    pub reports: Vec<Report>,
    /// The places where the log-posterior has a corner.
    pub kinks: Vec<Kink>,
    /// The limits on parameters that are not bounds on one of them.
    pub walls: Vec<Wall>,
    /// The differential equations.
    pub ode: Option<Ode>,
    /// How to find starting values.
    pub starts: Starts,
    /// The text of `Model::explain`.
    pub explanation: String,
}

/// Slower passes, for data on which a term's usual ones would lose digits.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RarePasses {
    /// The term.
    pub term: usize,
    /// The constant that is 1 for such data.
    pub when: usize,
    /// They add up to the term.
    pub passes: Vec<Pass>,
}

impl Plan {
    /// The bytes that the compiler embeds.
    pub fn encode(&self) -> Vec<u8> {
        postcard::to_allocvec(self).expect("a plan is plain data")
    }

    /// The plan that [`Plan::encode`] wrote.
    pub fn decode(bytes: &[u8]) -> Self {
        postcard::from_bytes(bytes).expect("the compiler and runtime have one version")
    }
}
