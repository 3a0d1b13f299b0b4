//! Assertions on numbers and on errors.

use std::fmt::Debug;

use wilks::{ErrorKind, Interval, Result};

/// Asserts that `found` is within a relative `tolerance` of `expected`. So 0 and ∞ must be exact.
#[track_caller]
pub fn assert_relative(found: f64, expected: f64, tolerance: f64) {
    let is_close = expected.is_finite() && (found - expected).abs() <= tolerance * expected.abs();
    assert!(found == expected || is_close, "found {found:e}, expected {expected:e}");
}

/// Asserts that `found` agrees with a value that is given to six decimals.
#[track_caller]
pub fn assert_decimals(found: f64, expected: f64) {
    assert!(
        found == expected || (found - expected).abs() < 1e-6,
        "found {found}, expected {expected}"
    );
}

/// Asserts that both ends of an interval are right to 6 digits.
#[track_caller]
pub fn assert_ends(interval: Interval, lower: f64, upper: f64) {
    assert_relative(interval.lower, lower, 1e-6);
    assert_relative(interval.upper, upper, 1e-6);
}

/// Asserts that a call failed with this kind of error, and a message that holds `words`.
#[track_caller]
pub fn assert_refused<T: Debug>(result: Result<T>, kind: ErrorKind, words: &str) {
    let error = result.expect_err("the call should be refused");
    assert_eq!(error.kind(), kind, "{error}");
    assert!(error.to_string().contains(words), "`{error}` lacks `{words}`");
}
