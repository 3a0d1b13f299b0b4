//! The likelihood-ratio test, and the F test, which is a function of it.

use wilks_plan::{Order, Role};

use super::null::Null;
use super::outcome::{Test, TestKind};
use crate::inference::Fit;
use crate::model::{Derivatives, Quantity, State};
use crate::optimize::{Status, Target};
use crate::{Error, Result};

impl Fit<'_> {
    /// The likelihood-ratio test that each name has its value, as in `&[("b", 0.0), ("c", 1.0)]`.
    /// One null value on a bound, or `phi` at infinity, gets the half-and-half chi-squared.
    ///
    /// # Errors
    /// `Usage` on a MAP or robust fit, or for an empty hypothesis, an unknown or repeated name, or
    /// a value outside its bounds. `BetterOptimum` if the null beats the fit.
    pub fn lr_test(&self, hypothesis: &[(&str, f64)]) -> Result<Test> {
        self.check_plain("a likelihood-ratio test")?;
        let null = Null::new(self, hypothesis)?;
        let statistic = self.ratio_statistic(null.restrict(self)?.minimum);
        Ok(Test::new(
            TestKind::LikelihoodRatio,
            statistic,
            null.df(),
            null.on_bounds.len(),
            hypothesis,
        ))
    }

    /// The exact F test of coefficients, or of reports that are linear in them, in a normal linear
    /// model. The denominator has n − p degrees of freedom, for p coefficients.
    ///
    /// # Errors
    /// As for [`Fit::lr_test`], and `Usage` unless the model and the hypothesis are linear and
    /// every observation has one free sigma.
    pub fn f_test(&self, hypothesis: &[(&str, f64)]) -> Result<Test> {
        self.check_plain("an F test")?;
        let null = Null::new(self, hypothesis)?;
        let sigma = self.linear_normal_sigma().ok_or_else(|| {
            Error::usage(
                "an F test needs a normal model with a linear mean and one free sigma; use `lr_test`",
            )
        })?;
        for (&target, (name, _)) in null.targets.iter().zip(hypothesis) {
            if target.inputs(self.model()).any(|input| input == sigma) || !self.is_linear(target) {
                let message = format!("`{name}` is not linear in the coefficients; use `lr_test`");
                return Err(Error::usage(message));
            }
        }
        let residual_df = self.n() - (self.k() - 1.0);
        // The ratio statistic is n ln(SSEr / SSEu).
        let ratio = self.ratio_statistic(null.restrict(self)?.minimum);
        let statistic = (ratio / self.n()).exp_m1() * residual_df / null.df();
        let kind = TestKind::F { residual_df };
        Ok(Test::new(kind, statistic, null.df(), null.on_bounds.len(), hypothesis))
    }

    /// The coordinate of sigma, in a normal linear model that has residual degrees of freedom.
    fn linear_normal_sigma(&self) -> Option<usize> {
        let (model, plan) = (self.model(), self.model().plan());
        let sigma = plan.observations.first()?.linear_normal_sigma?;
        let coordinate = model.span(sigma).start;
        let is_plain =
            plan.observations.iter().all(|found| found.linear_normal_sigma == Some(sigma))
                && plan
                    .terms
                    .iter()
                    .all(|term| term.role != Role::CustomLikelihood || term.parameters.is_empty())
                && model.coordinates().iter().all(|found| found.state != State::Integer)
                && self.status(coordinate) == Status::Interior
                && self.n() > self.k() - 1.0;
        is_plain.then_some(coordinate)
    }

    fn is_linear(&self, target: Target) -> bool {
        let Target::Report { report, row } = target else { return true };
        let mut found = Derivatives::default();
        let quantity = Quantity::Report { report, row };
        self.evaluator().evaluate(quantity, self.point(), Order::Hessian, &mut found);
        found.hessian.iter().all(|&entry| entry == 0.0)
    }
}
