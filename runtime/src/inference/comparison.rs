//! Ranks fits of the same observations by information criteria.

use super::Fit;
use super::observed::Evidence;
use crate::{Error, Result};

/// Fits ranked by AIC. It prints as a table.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Comparison {
    /// A row for each fit, from the lowest AIC up. Ties keep their order.
    pub rows: Vec<ComparisonRow>,
    /// The number of observations.
    pub n: f64,
}

/// One fit in a [`Comparison`].
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct ComparisonRow {
    /// The name that it was given.
    pub name: String,
    /// [`Fit::log_likelihood`].
    pub log_likelihood: f64,
    /// [`Fit::k`].
    #[cfg_attr(feature = "serde", serde(with = "crate::number"))]
    pub k: f64,
    /// [`Fit::aic`], against the others'.
    pub aic: Criterion,
    /// [`Fit::aicc`], against the others'.
    pub aicc: Criterion,
    /// [`Fit::bic`], against the others'.
    pub bic: Criterion,
    /// Whether it is a MAP fit, whose `k` is the effective number.
    pub is_map: bool,
}

/// One fit's standing by one information criterion.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Criterion {
    /// The criterion itself.
    #[cfg_attr(feature = "serde", serde(with = "crate::number"))]
    pub value: f64,
    /// How far it is above the lowest.
    #[cfg_attr(feature = "serde", serde(with = "crate::number"))]
    pub difference: f64,
    /// exp(−difference / 2), scaled so that the weights of all the fits sum to 1.
    #[cfg_attr(feature = "serde", serde(with = "crate::number"))]
    pub weight: f64,
}

impl Comparison {
    /// The row with the lowest AIC.
    pub fn best(&self) -> &ComparisonRow {
        &self.rows[0]
    }
}

/// Ranks named fits by AIC, with AICc, BIC, differences and weights. They need not be nested.
///
/// # Errors
/// `Usage` if there is no fit, a name is repeated, or the fits are of different observations:
/// other rows, other units, `y` against `ln(y)`, or a density against a probability.
pub fn compare(fits: &[(&str, &Fit<'_>)]) -> Result<Comparison> {
    let Some((&(first_name, first), others)) = fits.split_first() else {
        return Err(Error::usage("there are no fits to compare; give at least one"));
    };
    let evidence = Evidence::new(first.model(), first.point());
    for (at, &(name, fit)) in others.iter().enumerate() {
        if fits[..=at].iter().any(|&(earlier, _)| earlier == name) {
            return Err(Error::usage(format!(
                "two fits are named `{name}`; give each its own name"
            )));
        }
        evidence.check_same(fit, &format!("`{first_name}` and `{name}`"))?;
    }
    let [aic, aicc, bic] = [Fit::aic, Fit::aicc, Fit::bic]
        .map(|criterion| standings(fits.iter().map(|(_, fit)| criterion(fit)).collect()));
    let row = |(at, &(name, fit)): (usize, &(&str, &Fit))| ComparisonRow {
        name: name.to_owned(),
        log_likelihood: fit.log_likelihood(),
        k: fit.k(),
        aic: aic[at],
        aicc: aicc[at],
        bic: bic[at],
        is_map: fit.is_map(),
    };
    let mut rows: Vec<_> = fits.iter().enumerate().map(row).collect();
    rows.sort_by(|a, b| a.aic.value.total_cmp(&b.aic.value));
    Ok(Comparison { rows, n: first.n() })
}

impl Evidence {
    /// Fails unless `fit` is of the same observations. `pair` names the two fits.
    pub(super) fn check_same(&self, fit: &Fit, pair: &str) -> Result<()> {
        match self.difference(&Self::new(fit.model(), fit.point())) {
            Some(reason) => {
                Err(Error::usage(format!("{pair} are of different observations: {reason}")))
            }
            None => Ok(()),
        }
    }
}

fn standings(values: Vec<f64>) -> Vec<Criterion> {
    let lowest = values.iter().copied().fold(f64::INFINITY, f64::min);
    let difference = |value: f64| if value == lowest { 0.0 } else { value - lowest };
    let odds = |value: f64| (-difference(value) / 2.0).exp();
    let total: f64 = values.iter().map(|&value| odds(value)).sum();
    let standing =
        |value| Criterion { value, difference: difference(value), weight: odds(value) / total };
    values.into_iter().map(standing).collect()
}
