//! Starts, solvers and the verdict on an optimum.
