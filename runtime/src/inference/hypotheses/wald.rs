//! The Wald test.

use nalgebra::{DMatrix, DVector};

use super::null::Null;
use super::outcome::{Metric, Test, TestKind};
use crate::inference::Fit;
use crate::{Error, Result};

impl Fit<'_> {
    /// The Wald test that each name has its value, as in `&[("b", 0.0), ("c", 1.0)]`. It uses the
    /// fit's own covariance, so it also works on a MAP or robust fit.
    ///
    /// # Errors
    /// `Usage` for an empty hypothesis, a name that is unknown, repeated or has no standard error,
    /// or a value that is outside its bounds or infinite.
    pub fn wald_test(&self, hypothesis: &[(&str, f64)]) -> Result<Test> {
        let null = Null::new(self, hypothesis)?;
        let pairs = || null.targets.iter().zip(hypothesis);
        let slopes = pairs().map(|(&target, &(name, _))| self.regular_slopes(target, name));
        let slopes = slopes.collect::<Result<Vec<_>>>()?;
        let size = slopes.len();
        let gaps = DVector::from_iterator(
            size,
            pairs().map(|(&target, (_, value))| self.value(target) - value),
        );
        if gaps.iter().any(|gap| gap.is_infinite()) {
            return Err(Error::usage("a Wald test cannot reach an infinite value; use `lr_test`"));
        }
        let covariance = match &slopes[..] {
            [only] => DMatrix::from_element(1, 1, self.variance_of(only)),
            _ => self.covariance_of(&slopes),
        };
        let Some(metric) = Metric::new(covariance) else {
            return Err(Error::usage(
                "the covariance of the names in the hypothesis is singular; \
                 test fewer of them, or use `lr_test`",
            ));
        };
        let kind = if self.is_robust() { TestKind::RobustWald } else { TestKind::Wald };
        let statistic = metric.whiten(gaps).norm_squared();
        Ok(Test::new(kind, statistic, null.df(), null.on_bounds.len(), hypothesis))
    }
}
