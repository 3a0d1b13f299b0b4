//! Curvature from differences of the gradient, in directions where second derivatives cancel.
//!
//! A kernel rounds its second derivatives in scalar parameters before any basis can act on them.
//! Along the ridge of a gamma of shape k, that loses log₁₀ k digits; the gradient loses half as many.

use nalgebra::{DMatrix, DVector};
use wilks_plan::{Input, Order};

use crate::model::{Derivatives, Evaluator, Quantity};

/// The relative error in a curvature above which differences may do better.
const DOUBTFUL: f64 = 1e-5;
/// The longer step, in standard errors.
const STEP: f64 = 3e-3;

impl Evaluator<'_> {
    /// Replaces the entries of a Hessian in `basis` that are mostly rounding.
    pub(super) fn mend_curvature(
        &mut self,
        quantity: Quantity,
        point: &[f64],
        basis: &DMatrix<f64>,
        hessian: &mut DMatrix<f64>,
    ) {
        let errors = self.rounding_in_curvature(quantity, point, basis);
        let is_doubtful = |&k: &usize| errors[k] > DOUBTFUL * hessian[(k, k)].abs();
        let doubtful: Vec<usize> = (0..errors.len()).filter(is_doubtful).collect();
        for &k in &doubtful {
            let mut difference = |step: f64| {
                let [ahead, behind] =
                    [step, -step].map(|step| self.gradient_along(quantity, point, basis, k, step));
                (ahead - behind) / (2.0 * step)
            };
            // The rounding may be far above the curvature, so a first difference finds its size.
            let most = hessian[(k, k)].abs().max(errors[k]);
            let size = difference(STEP / most.sqrt())[k].abs().max(1e-6 * most);
            let [coarse, fine] = [1.0, 0.5].map(|share| difference(share * STEP / size.sqrt()));
            // Two steps disagree on a ridge: by rounding if it is straight, and fourfold if it bends.
            if (coarse[k] - fine[k]).abs() < errors[k].min(0.02 * fine[k].abs()) {
                let extrapolated = (4.0 * fine - coarse) / 3.0;
                for &j in doubtful.iter().filter(|&&j| j <= k) {
                    (hessian[(j, k)], hessian[(k, j)]) = (extrapolated[j], extrapolated[j]);
                }
            }
        }
    }

    /// For each direction, the error that rounded second derivatives in scalar inputs leave.
    fn rounding_in_curvature(
        &mut self,
        quantity: Quantity,
        point: &[f64],
        basis: &DMatrix<f64>,
    ) -> Vec<f64> {
        let inputs = self.model.counted().flat_map(|(term, _)| &term.rowwise.inputs);
        let mut scalars: Vec<usize> = inputs
            .filter_map(|input| match input {
                Input::Parameter(parameter) => Some(self.model.binding.offsets[*parameter]),
                _ => None,
            })
            .filter(|&i| basis.row(i).iter().any(|&entry| entry != 0.0))
            .collect();
        scalars.sort_unstable();
        scalars.dedup();
        if scalars.len() < 2 {
            return Vec::new();
        }
        let mut plain = Derivatives::default();
        self.evaluate(quantity, point, Order::Hessian, &mut plain);
        let size = |k: usize, i: usize| basis[(i, k)].powi(2) * plain.hessian[(i, i)].abs();
        (0..basis.ncols())
            .map(|k| f64::EPSILON * scalars.iter().map(|&i| size(k, i)).sum::<f64>())
            .collect()
    }

    /// The gradient in `basis`, a step along its direction `k`. It is NaN at an impossible point.
    fn gradient_along(
        &mut self,
        quantity: Quantity,
        point: &[f64],
        basis: &DMatrix<f64>,
        k: usize,
        step: f64,
    ) -> DVector<f64> {
        let moved = DVector::from_column_slice(point) + step * basis.column(k);
        let mut there = Derivatives::default();
        self.sum_in_basis(quantity, moved.as_slice(), basis, &mut there);
        if !there.value.is_finite() {
            there.gradient.fill(f64::NAN);
        }
        there.gradient.into()
    }
}
