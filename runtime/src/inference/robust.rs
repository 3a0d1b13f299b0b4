//! Sandwich standard errors, which hold even where the model's variance is wrong.

use std::sync::Arc;

use super::Fit;
use super::sample::Stratum;
use super::scores::{Clusters, outer_product};
use super::uncertainty::Sandwich;
use crate::data::IntoFactor;
use crate::{Error, Factor, Result};

impl<'a> Fit<'a> {
    /// The same fit with sandwich (HC0) errors: J⁻¹ (Σ s sᵀ) J⁻¹, for the observed information J
    /// and each observation's score s. A row of weight w counts as w observations.
    ///
    /// Standard errors, Wald intervals and Wald tests use them. Profiles and the other tests rest
    /// on the likelihood, so a robust fit refuses them.
    ///
    /// # Errors
    /// `Usage` where `loglik +=` stands beside `~`, or the likelihood is not a sum over at least
    /// two observations.
    pub fn robust(&self) -> Result<Fit<'a>> {
        self.with_sandwich(&self.sample("robust")?, None)
    }

    /// [`Fit::robust`] for observations that are independent only between clusters. `clusters` has
    /// a level for each row, and is anything that `data site: factor = ..` accepts.
    ///
    /// Scores are summed within each of the G clusters, and the sandwich is scaled by G / (G − 1).
    /// A [`Fit::bootstrap`] of this fit resamples whole clusters.
    ///
    /// # Errors
    /// As for [`Fit::robust`], and `Data` if a level is missing, the length is not that of the
    /// observed rows, or there is only one cluster.
    pub fn clustered<'c>(&self, clusters: impl IntoFactor<'c>) -> Result<Fit<'a>> {
        let strata = self.sample("clustered")?;
        self.with_sandwich(&strata, Some(Clusters::new(&clusters.into_factor()?, &strata)?))
    }

    fn with_sandwich(&self, strata: &[Stratum], clusters: Option<Clusters>) -> Result<Self> {
        let covariance = &self.optimum().covariance;
        let (basis, is_ill_conditioned) = (covariance.basis(), covariance.is_ill_conditioned());
        let (evaluator, point) = (&mut self.evaluator(), self.point());
        let mut filling = self.options().install(|| {
            Ok(outer_product(
                evaluator,
                strata,
                clusters.as_ref(),
                point,
                basis,
                is_ill_conditioned,
            ))
        })?;
        if filling.iter().any(|entry| !entry.is_finite()) {
            return Err(Error::usage("an observation has no finite score; use `bootstrap`"));
        }
        if let Some(Clusters { count, .. }) = clusters {
            filling *= count as f64 / (count - 1) as f64;
        }
        let sandwich = Sandwich { filled: basis * filling, clusters };
        Ok(Self { sandwich: Some(Arc::new(sandwich)), ..self.clone() })
    }
}

impl Clusters {
    fn new(factor: &Factor, strata: &[Stratum]) -> Result<Self> {
        if let Some(stratum) = strata.iter().find(|stratum| stratum.row_count != factor.len()) {
            return Err(Error::data(format!(
                "the clusters have {} rows and the observations {}; give one cluster for each row",
                factor.len(),
                stratum.row_count
            )));
        }
        let layers = || strata.iter().flat_map(|stratum| &stratum.layers);
        let mut numbers = vec![None; factor.levels().len()];
        let mut clusters = Self { codes: vec![0; factor.len()], count: 0 };
        for (row, &code) in factor.codes().iter().enumerate() {
            if code == Factor::MISSING {
                let row = factor.locate(row);
                return Err(Error::data(format!("the cluster of {row} is missing; drop that row")));
            }
            if layers().any(|layer| layer.frequency(row) > 0.0) {
                clusters.codes[row] = *numbers[code as usize].get_or_insert(clusters.count);
                clusters.count = clusters.count.max(clusters.codes[row] + 1);
            }
        }
        if clusters.count < 2 {
            return Err(Error::data("every row is in one cluster; a sandwich needs at least 2"));
        }
        Ok(clusters)
    }
}
