//! The score, or Lagrange multiplier, test.

use nalgebra::{DMatrix, DVector};

use super::null::Null;
use super::outcome::{Information, Metric, Test, TestKind};
use crate::inference::Fit;
use crate::inference::sample::is_informative;
use crate::inference::scores::outer_product;
use crate::model::{Derivatives, Quantity};
use crate::optimize::{Status, Target};
use crate::{Error, Result};

impl Fit<'_> {
    /// The score test that each name has its value: UᵀI⁻¹U at the best point under the null.
    ///
    /// I is the expected information, so that in a regression this is nR². Where that has no
    /// closed form, it is the outer product of the observations' scores. The [`Test`] says which.
    ///
    /// # Errors
    /// As for [`Fit::lr_test`], and `Usage` for an integer, or if the null is impossible or its
    /// information is singular.
    pub fn score_test(&self, hypothesis: &[(&str, f64)]) -> Result<Test> {
        self.check_plain("a score test")?;
        let null = Null::new(self, hypothesis)?;
        let refuse = |cause: &str| {
            Error::usage(format!("there is no score test, because {cause}; use `lr_test`"))
        };
        if null.targets.iter().any(|&target| self.is_discrete(target)) {
            return Err(refuse("an integer has no score"));
        }
        let restricted = null.restrict(self)?;
        if restricted.minimum == f64::INFINITY {
            return Err(refuse("the data are impossible under the null"));
        }
        let basis = self.open_directions(&null, &restricted.point);
        let (gradient, matrix, information) = self.information(&restricted.point, &basis);
        let metric = Metric::new(matrix).filter(|_| gradient.iter().all(|slope| slope.is_finite()));
        let metric = metric.ok_or_else(|| refuse("the information under the null is singular"))?;

        let score = metric.whiten(-gradient);
        let mut statistic = score.norm_squared();
        // A score that points out of the bounds is no evidence against the null, so its part goes.
        if let [(coordinate, inward)] = null.on_bounds[..] {
            let direction = metric.whiten(basis.row(coordinate).transpose()).normalize();
            let outward = (inward * direction.dot(&score)).min(0.0);
            let rest = statistic - outward * outward;
            statistic = if outward < 0.0 && null.df() == 1.0 { 0.0 } else { rest };
        }
        let kind = TestKind::Score(information);
        Ok(Test::new(kind, statistic, null.df(), null.on_bounds.len(), hypothesis))
    }

    /// A basis of the coordinates that are tested or clear of their bounds. Where it can be, it is
    /// the fit's own, in which the information is well conditioned.
    fn open_directions(&self, null: &Null, point: &[f64]) -> DMatrix<f64> {
        let is_open = |&at: &usize| {
            let target = Target::Coordinate(at);
            null.targets.contains(&target) || !target.bounds(self.model()).contains(&point[at])
        };
        let open: Vec<_> = self.free().filter(is_open).collect();
        if self.free().filter(|&at| self.status(at) == Status::Interior).eq(open.iter().copied()) {
            return self.optimum().covariance.basis().clone();
        }
        DMatrix::from_fn(point.len(), open.len(), |row, column| f64::from(row == open[column]))
    }

    /// The gradient of the negative log-likelihood and the information, both in the basis.
    fn information(
        &self,
        point: &[f64],
        basis: &DMatrix<f64>,
    ) -> (DVector<f64>, DMatrix<f64>, Information) {
        let mut terms = self.model().plan().terms.iter().filter(|term| is_informative(term));
        let has_expected = terms.all(|term| term.expected.is_some());
        let quantity = if has_expected { Quantity::Expected } else { Quantity::Likelihood };
        let (mut evaluator, mut found) = (self.evaluator(), Derivatives::default());
        evaluator.evaluate_in_basis(quantity, point, basis, &mut found);
        let gradient = DVector::from_vec(found.gradient);
        if has_expected {
            return (gradient, found.hessian, Information::Expected);
        }
        let Some(strata) = self.strata() else {
            return (gradient, found.hessian, Information::Observed);
        };
        let is_ill_conditioned = self.optimum().covariance.is_ill_conditioned();
        let product =
            outer_product(&mut evaluator, &strata, None, point, basis, is_ill_conditioned);
        (gradient, product, Information::OuterProduct)
    }
}
