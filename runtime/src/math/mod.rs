//! Lanes, and vector and special functions.
