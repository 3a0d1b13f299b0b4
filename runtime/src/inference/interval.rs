//! Confidence intervals, and Wald's.

use super::Fit;
use super::reference::critical_z;
use crate::Result;

/// A confidence interval for one name.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Interval {
    /// The lower end.
    #[cfg_attr(feature = "serde", serde(with = "crate::number"))]
    pub lower: f64,
    /// The upper end.
    #[cfg_attr(feature = "serde", serde(with = "crate::number"))]
    pub upper: f64,
    /// The estimate.
    #[cfg_attr(feature = "serde", serde(with = "crate::number"))]
    pub estimate: f64,
    /// The confidence level, such as 0.95.
    pub level: f64,
    /// How it was found.
    pub method: IntervalMethod,
    /// Whether the data set the lower end.
    pub lower_end: End,
    /// Whether the data set the upper end.
    pub upper_end: End,
}

/// How an [`Interval`] was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum IntervalMethod {
    /// Where the profile deviance reaches its chi-squared cut-off.
    Profile,
    /// The estimate ± z standard errors.
    Wald,
    /// Percentiles of a bootstrap.
    Bootstrap,
}

/// What sets one end of an [`Interval`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum End {
    /// The data.
    Closed,
    /// The data rule out nothing on this side: the end is a bound, the end of a report's range,
    /// or infinite.
    Open,
}

impl Interval {
    pub(super) fn closed(
        [lower, upper]: [f64; 2],
        estimate: f64,
        level: f64,
        method: IntervalMethod,
    ) -> Self {
        Self {
            lower,
            upper,
            estimate,
            level,
            method,
            lower_end: End::Closed,
            upper_end: End::Closed,
        }
    }

    /// Whether `value` lies in the interval, its ends included.
    pub fn contains(&self, value: f64) -> bool {
        self.lower <= value && value <= self.upper
    }
}

impl Fit<'_> {
    /// The estimate ± z standard errors. It is symmetric and ignores bounds, so prefer
    /// [`Fit::interval`] unless the fit is robust.
    ///
    /// # Errors
    /// `Usage` if `level` is not between 0 and 1, or where [`Fit::se`] fails.
    pub fn wald_interval(&self, name: &str, level: f64) -> Result<Interval> {
        let margin = critical_z(level)? * self.se(name)?;
        let estimate = self.estimate(name)?;
        let ends = [estimate - margin, estimate + margin];
        Ok(Interval::closed(ends, estimate, level, IntervalMethod::Wald))
    }
}
