//! The log-likelihood of a fit, its counts, and information criteria.

use wilks_plan::Order;

use super::fit::{Fit, kept};
use crate::model::{Derivatives, Quantity};
use crate::optimize::Status;

impl Fit<'_> {
    /// The log-likelihood at the estimate, with every constant and without any prior.
    pub fn log_likelihood(&self) -> f64 {
        if !self.is_map() {
            return self.log_posterior();
        }
        *kept(&self.found.log_likelihood, || {
            let mut found = Derivatives::default();
            self.evaluator().evaluate(Quantity::Likelihood, self.point(), Order::Value, &mut found);
            0.0 - found.value
        })
    }

    /// The log-likelihood plus the log-prior at the estimate: what the fit maximised.
    pub fn log_posterior(&self) -> f64 {
        0.0 - self.optimum().value
    }

    /// The number of observed rows, with weights summed. Rows of `loglik +=` count only in a model
    /// with no `~` on data.
    pub fn n(&self) -> f64 {
        self.model.observation_count()
    }

    /// The number of free parameters, sigma and integers included.
    ///
    /// On a MAP fit it is the effective number, trace(posterior Hessian⁻¹ × likelihood Hessian).
    /// There a parameter on a kink counts 0, and an integer or one on a bound or limit counts 1.
    pub fn k(&self) -> f64 {
        let status = self.optimum().status.iter();
        if !self.is_map() {
            return status.filter(|&&status| status != Status::Held).count() as f64;
        }
        let parameters = &self.model.plan().parameters;
        let whole = status.zip(self.model.coordinates()).filter(|(status, coordinate)| {
            matches!(status, Status::Bound(_) | Status::Limit | Status::Integer)
                && parameters[coordinate.parameter].in_likelihood
        });
        let effective = || self.trace(Quantity::Likelihood) + self.edge_count();
        whole.count() as f64 + kept(&self.found.effective_count, effective)
    }

    /// How many directions the edges take from the covariance. Each counts 1, as a bound does.
    fn edge_count(&self) -> f64 {
        let count = |of| self.optimum().status.iter().filter(|&&status| status == of).count();
        match count(Status::Edge) {
            0 => 0.0,
            edges => (edges + count(Status::Interior)) as f64 - self.trace(Quantity::Posterior),
        }
    }

    /// Akaike's information criterion, 2k − 2 log-likelihood. Lower is better.
    pub fn aic(&self) -> f64 {
        2.0 * (self.k() - self.log_likelihood())
    }

    /// AIC corrected for small samples by 2k(k + 1) / (n − k − 1). It is infinite for n ≤ k + 1.
    pub fn aicc(&self) -> f64 {
        let (n, k) = (self.n(), self.k());
        if n > k + 1.0 { self.aic() + 2.0 * k * (k + 1.0) / (n - k - 1.0) } else { f64::INFINITY }
    }

    /// The Bayesian, or Schwarz, information criterion, k ln n − 2 log-likelihood. It is NaN for a
    /// likelihood with no rows to count.
    pub fn bic(&self) -> f64 {
        let n = self.n();
        if n > 0.0 { self.k() * n.ln() - 2.0 * self.log_likelihood() } else { f64::NAN }
    }

    /// The trace of the covariance times a quantity's Hessian.
    fn trace(&self, quantity: Quantity) -> f64 {
        let covariance = &self.optimum().covariance;
        let (mut evaluator, mut found) = (self.evaluator(), Derivatives::default());
        if covariance.is_ill_conditioned() {
            let basis = covariance.basis();
            evaluator.evaluate_in_basis(quantity, self.point(), basis, &mut found);
            return found.hessian.trace();
        }
        evaluator.evaluate(quantity, self.point(), Order::Hessian, &mut found);
        // Where the covariance is 0 the Hessian may be infinite, as on a bound.
        let pairs = covariance.matrix().iter().zip(&found.hessian);
        pairs.filter(|&(&entry, _)| entry != 0.0).map(|(entry, curvature)| entry * curvature).sum()
    }
}
