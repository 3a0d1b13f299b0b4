//! Differential equations.

use serde::{Deserialize, Serialize};

use crate::Program;

/// An `ode` block. Its right-hand side is emitted as Rust, as a function of time, the states and
/// some *coefficients*: the parts of the equations that depend on neither.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ode {
    /// The continuous scalar parameters that the solution depends on, by declaration.
    pub parameters: Vec<usize>,
    /// The integer parameters that it depends on, by declaration.
    pub integers: Vec<usize>,
    /// The states to solve for: those that are read, and those that they depend on.
    pub states: Vec<OdeState>,
    /// The places where the model reads the solution.
    pub readings: Vec<Reading>,
    /// For each order, gives each state's initial value and then each coefficient, every one with
    /// its derivatives in `parameters` as `Partials` lays them out.
    pub inputs: [Program; 3],
    /// Gives the initial time, then the times at which the right-hand side jumps or turns a corner.
    pub times: Program,
    /// Whether the right-hand side varies with time between those times.
    pub is_forced: bool,
}

/// A state of the differential equations.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OdeState {
    /// Its name in the model.
    pub name: String,
    /// Its position among the declared states.
    pub declared: usize,
}

/// A state at each row's time, or its change between two times.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reading {
    /// The state, by declaration.
    pub state: usize,
    /// The row set.
    pub rows: usize,
    /// The column of times.
    pub time: usize,
    /// The column of times at which the state is subtracted.
    pub since: Option<usize>,
}
