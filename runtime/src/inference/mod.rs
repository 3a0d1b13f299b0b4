//! Fits, profiles, tests, criteria and resampling.
