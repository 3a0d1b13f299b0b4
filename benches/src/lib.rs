//! What the benchmarks share: the workloads of `peers/`, and a timer.

pub mod timing;
pub mod workloads;
