//! The summary of a fit as a plain value, to keep or to send.

use super::summary::{Line, lines};
use crate::Fit;

/// What a [`Fit`] prints, without its model or data.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Summary {
    /// Each parameter and element, then each scalar `report`, in declared order.
    pub estimates: Vec<Estimate>,
    /// [`Fit::is_map`].
    pub is_map: bool,
    /// [`Fit::is_robust`].
    pub is_robust: bool,
    /// [`Fit::log_likelihood`].
    pub log_likelihood: f64,
    /// [`Fit::log_posterior`].
    pub log_posterior: f64,
    /// [`Fit::n`].
    pub n: f64,
    /// [`Fit::k`].
    #[cfg_attr(feature = "serde", serde(with = "crate::number"))]
    pub k: f64,
    /// [`Fit::aic`].
    #[cfg_attr(feature = "serde", serde(with = "crate::number"))]
    pub aic: f64,
    /// [`Fit::aicc`].
    #[cfg_attr(feature = "serde", serde(with = "crate::number"))]
    pub aicc: f64,
    /// [`Fit::bic`].
    #[cfg_attr(feature = "serde", serde(with = "crate::number"))]
    pub bic: f64,
}

/// One name in a [`Summary`].
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Estimate {
    /// The name, such as `rate` or `beta[age]`.
    pub name: String,
    /// [`Fit::estimate`].
    #[cfg_attr(feature = "serde", serde(with = "crate::number"))]
    pub value: f64,
    /// [`Fit::se`], or `None` where that fails, as on a bound.
    pub se: Option<f64>,
}

impl Fit<'_> {
    /// The estimates, their standard errors and the criteria, as a value that borrows nothing.
    pub fn summary(&self) -> Summary {
        let estimate = |line| match line {
            Line::Named(name, target) => {
                let (value, se) = (*self.value(target), self.se_of(target).ok());
                Some(Estimate { name: name.to_owned(), value, se })
            }
            Line::Gap(_) => None,
        };
        Summary {
            estimates: lines(self.model(), true).into_iter().filter_map(estimate).collect(),
            is_map: self.is_map(),
            is_robust: self.is_robust(),
            log_likelihood: self.log_likelihood(),
            log_posterior: self.log_posterior(),
            n: self.n(),
            k: self.k(),
            aic: self.aic(),
            aicc: self.aicc(),
            bic: self.bic(),
        }
    }
}
