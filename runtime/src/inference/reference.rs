//! The reference distributions of intervals and tests.

use wilks_plan::{Function, Order};

use crate::math::apply_scalar;
use crate::{Error, Result};

fn value(function: Function, arguments: &[f64]) -> f64 {
    let mut result = [0.0];
    apply_scalar(function, Order::Value, arguments, &mut result);
    result[0]
}

/// Fails unless `level` is a confidence level.
pub(super) fn check_level(level: f64) -> Result<()> {
    if level > 0.0 && level < 1.0 {
        return Ok(());
    }
    Err(Error::usage(format!("the level {level} is not between 0 and 1; write 95% as 0.95")))
}

/// The z with P(|Z| ≤ z) = `level`. Its square is the cut-off for a deviance with one degree of
/// freedom.
pub(super) fn critical_z(level: f64) -> Result<f64> {
    check_level(level)?;
    Ok(-value(Function::NormalQuantile, &[(1.0 - level) / 2.0]))
}

/// P(χ² ≥ x), from the log tail so that it stays accurate however small. `df` may be 0.
pub(super) fn chi_squared_tail(df: f64, x: f64) -> f64 {
    beyond(df, x).unwrap_or_else(|| value(Function::LnGammaTail, &[df / 2.0, x / 2.0, 1.0]).exp())
}

/// P(df × F ≥ x) = I(r / (r + x); r / 2, df / 2), for r residual degrees of freedom.
pub(super) fn scaled_f_tail(df: f64, residual_df: f64, x: f64) -> f64 {
    let (share, rest) = (residual_df / (residual_df + x), x / (residual_df + x));
    let arguments = [residual_df / 2.0, df / 2.0, share, rest, 0.0];
    beyond(df, x).unwrap_or_else(|| value(Function::LnBetaTail, &arguments).exp())
}

/// The tail where it is 0 or 1 exactly.
fn beyond(df: f64, x: f64) -> Option<f64> {
    (x <= 0.0 || x == f64::INFINITY || df == 0.0).then_some(f64::from(x <= 0.0))
}
