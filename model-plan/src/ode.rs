//! Differential equations.

use serde::{Deserialize, Serialize};

use crate::{Formula, Program};

/// A reading below this size, but not 0, is differentiated in units of its own size: the second
/// derivative of its logarithm would overflow.
pub const FAINT_READING: f64 = 1e-140;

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
    /// Whether it turns a corner at a time that depends on the parameters.
    pub has_corners: bool,
    /// Where to start a fit.
    pub guide: Guide,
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

/// What the compiler knows about where to start a fit of differential equations.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Guide {
    /// The scalar parameters that shape the fitted curves.
    pub unknowns: Vec<Unknown>,
    /// The observations of states.
    pub series: Vec<Series>,
    /// Gives the log of each size that the initial values or the observations suggest for a state.
    pub sizes: Program,
    /// Gives sums that are near 0 where the terms of each equation have like sizes. Each is linear
    /// in the parameters, which stand for their logs. `Argument(0)` is the log of a state's size
    /// and `Argument(1)` that of the span of time.
    pub balances: Program,
}

/// A parameter that shapes the fitted curves.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Unknown {
    /// Its declaration.
    pub parameter: usize,
    /// Whether it is a log already, as in `exp(log_beta)`.
    pub is_log: bool,
    /// Whether it sets an initial value and no rate, and so may be a minute part of a state.
    pub is_seed: bool,
}

/// A `~` statement whose distribution follows a state.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Series {
    /// The row set.
    pub rows: usize,
    /// Gives each row's value, or NaN where it has none.
    pub observed: Program,
    /// Gives the centre of each row's distribution.
    pub fitted: Formula,
}
