//! Starts, solvers and the verdict on an optimum.
//!
//! Each part uses only those above it in this list.

mod options;

mod algebra;

mod covariance;

mod optimum;

mod solution;

pub(crate) mod starts;

mod local;

mod verdict;

mod search;

mod constrained;

pub(crate) use constrained::Constrained;
pub(crate) use covariance::Covariance;
pub(crate) use optimum::{Combination, Optimum, Status};
pub use options::Options;
pub(crate) use search::{
    Branches, Refitter, has_exchanged_twins, may_branch, other_hills, polish, search, spike_from,
};
pub(crate) use solution::{Accuracy, Solution, Target};
pub(crate) use starts::is_possible;
