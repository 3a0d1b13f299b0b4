//! Descent in a basis that makes an ill-conditioned Hessian nearly the identity.
//!
//! Summing rows into H squares the condition number of their slopes. Transforming the rows first
//! does not, and each shifted Cholesky factorisation of the result gains up to 13 digits (the
//! shifted CholeskyQR of Fukaya and others, 2020).

use nalgebra::DMatrix;
use wilks_plan::Order;

use super::convergence::{Finish, Goal, Stop};
use super::face::Axis;
use super::newton::Newton;
use super::problem::Problem;
use super::trust::Curvature;
use crate::optimize::algebra::Factor;

/// A standard error this many times its value with the others held is rounding, not information.
const MOST_INFLATION: f64 = 1e12;

/// The most multiplications, rows × coordinates², in one evaluation in a basis.
const MOST_WORK: f64 = 2e10;

/// B Wᵀ, where WᵀW is the inverse of the factored matrix: a basis in which that matrix is I.
pub(super) fn whitened(basis: &DMatrix<f64>, factor: &Factor) -> DMatrix<f64> {
    basis * factor.inverse_root().1.transpose()
}

impl Newton {
    /// The basis that moves each axis alone, by `length(k)`.
    pub(super) fn axis_basis(&self, length: impl Fn(usize) -> f64) -> DMatrix<f64> {
        let mut basis = DMatrix::zeros(self.here.point.len(), self.face.axes.len());
        for (k, axis) in self.face.axes.iter().enumerate() {
            basis[(axis.coordinate, k)] = length(k);
        }
        basis
    }

    /// Descends on the present face in a whitened basis, which is left in `basis`. Gives `None`,
    /// and changes nothing, if there are too many coordinates or some have no curvature.
    pub(super) fn run_whitened(&mut self, problem: &mut Problem, goal: Goal) -> Option<Stop> {
        let hessian = &self.here.derivatives.hessian;
        let spreads: Vec<f64> = self
            .face
            .axes
            .iter()
            .map(|axis| hessian[(axis.coordinate, axis.coordinate)].abs().sqrt().recip())
            .collect();
        let size = spreads.len() as f64;
        let work = size * size * size.max(problem.model.swept_rows() as f64);
        if (work > MOST_WORK && size > 100.0) || !spreads.iter().all(|spread| spread.is_normal()) {
            return None;
        }
        self.basis = Some(self.axis_basis(|k| spreads[k]));
        let mut stop = Stop::Flat;
        for _ in 0..6 {
            if !self.whiten(problem, &spreads) {
                self.region.trust.curvature = Curvature::Indefinite;
                return Some(Stop::Flat);
            }
            let before = self.here.value();
            stop = self.resume(problem, Goal { steps: 40, rivals: &[], ..goal });
            let is_sharp = self.region.trust.factor.least_pivot > 1e-4;
            match stop {
                Stop::Regular if is_sharp => break,
                Stop::Regular => stop = Stop::Flat,
                Stop::Flat | Stop::Exhausted if self.here.value() < before - 1e-4 => {}
                _ => break,
            }
        }
        let is_verified = matches!(goal.finish, Finish::Verified { .. });
        let has_factor = self.region.trust.curvature == Curvature::Positive;
        let is_sound = !(is_verified && has_factor) || self.is_sound(problem);
        Some(if stop == Stop::Regular && !is_sound { Stop::Flat } else { stop })
    }

    /// Improves the basis, and leaves `here` evaluated in it. False if the Hessian is singular.
    fn whiten(&mut self, problem: &mut Problem, spreads: &[f64]) -> bool {
        let mut factor = Factor::default();
        for round in 0.. {
            problem.evaluate(&mut self.here, Order::Hessian, self.basis.as_ref());
            if !self.here.value().is_finite() || !self.face.rebuild_in_basis(&self.here) {
                return false;
            }
            let hessian = &self.face.hessian;
            let mut shifts = (0..8).map(|tries| 1e-13 * 100_f64.powi(tries));
            let shift =
                shifts.find(|shift| factor.compute(hessian, |k| shift * hessian.diagonal[k].abs()));
            let Some((basis, shift)) = self.basis.as_ref().zip(shift) else { return round > 0 };
            let better = whitened(basis, &factor);
            let inflated = |(axis, spread): (&Axis, &f64)| {
                better.row(axis.coordinate).norm() > MOST_INFLATION * spread
            };
            if self.face.axes.iter().zip(spreads).any(inflated) {
                return false;
            } else if factor.least_pivot > 0.01 || (round > 0 && shift > 1e-6) || round == 4 {
                break;
            }
            self.basis = Some(better);
        }
        true
    }

    /// Whether the factor is of a real Hessian. On a curved ridge, what passes for curvature is the
    /// rounding in the gradient, and it does not hold for even 1e-6 of a standard error.
    fn is_sound(&mut self, problem: &mut Problem) -> bool {
        // Where a family's own second derivatives cancel, no basis brings back their digits.
        if ![1e-10, -3e-10].iter().all(|&jitter| self.holds_for(problem, jitter, 1e-3)) {
            self.region.trust.curvature = Curvature::Indefinite;
            return false;
        }
        self.holds_for(problem, 1e-6, 0.1)
    }

    /// Whether the Hessian is the same to a `tolerance`, so many standard errors away on each axis.
    fn holds_for(&mut self, problem: &mut Problem, distance: f64, tolerance: f64) -> bool {
        let Some(basis) = &self.basis else { return true };
        let (basis, size) = (whitened(basis, &self.region.trust.factor), self.face.axes.len());
        self.trial.point.clone_from(&self.here.point);
        self.face.apply(&vec![distance; size], Some(&basis), &mut self.trial.point);
        problem.evaluate(&mut self.trial, Order::Hessian, Some(&basis));
        let changes = || &self.trial.derivatives.hessian - DMatrix::identity(size, size);
        self.trial.value().is_finite() && changes().iter().all(|change| change.abs() < tolerance)
    }
}
