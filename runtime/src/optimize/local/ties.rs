//! Equality constraints on reports, met by solving for one coordinate each.
//!
//! Each tie exchanges a *pivot* coordinate for its report: a generalised reduced gradient method.
//! Every trial point is feasible, so the objective is an ordinary function of the other
//! coordinates, and its derivatives in a pivot's slot are those in the report's value.

use nalgebra::{DMatrix, DVector};
use wilks_plan::Order;

use super::Chart;
use crate::Model;
use crate::model::{Derivatives, Evaluator, Quantity};

/// A report held at a value.
#[derive(Clone, Debug)]
pub(crate) struct Tie {
    pub report: Quantity,
    pub value: f64,
    pub pivot: usize,
    derivatives: Derivatives,
}

impl Tie {
    pub fn new(report: Quantity) -> Self {
        Self { report, value: f64::NAN, pivot: usize::MAX, derivatives: Derivatives::default() }
    }

    fn miss(&self) -> f64 {
        self.derivatives.value - self.value
    }
}

/// The ties of a problem.
#[derive(Default)]
pub(crate) struct Ties {
    pub list: Vec<Tie>,
    /// Each coordinate's standard error with the others held, at the unconstrained optimum.
    pub spreads: Vec<f64>,
    /// The objective's derivative in each tie's value, at the last evaluation.
    multipliers: Vec<f64>,
}

impl Ties {
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// How far a coordinate can move at little cost. Close to a bound that is not far.
    fn freedom(&self, model: &Model, point: &[f64], i: usize) -> f64 {
        let (coordinate, spread) = (&model.coordinates()[i], self.spreads[i]);
        let room = (point[i] - coordinate.lower).min(coordinate.upper - point[i]);
        match room {
            _ if !point[i].is_finite() => 0.0,
            f64::INFINITY => spread,
            0.0 => 1e-9 * spread,
            _ => room.min(spread.max(1e-3 * room)),
        }
    }

    fn measure(&mut self, evaluator: &mut Evaluator, point: &[f64], order: Order) {
        for tie in &mut self.list {
            evaluator.evaluate(tie.report, point, order, &mut tie.derivatives);
        }
    }

    /// Picks as pivots the coordinates that move the reports most freely, by Gaussian elimination.
    /// Gives whether any pivot changed, or `None` if the reports cannot be moved independently.
    pub fn choose_pivots(
        &mut self,
        model: &Model,
        evaluator: &mut Evaluator,
        point: &[f64],
        held: &[bool],
    ) -> Option<bool> {
        self.measure(evaluator, point, Order::Gradient);
        let mut slopes = DMatrix::from_fn(point.len(), self.list.len(), |i, k| {
            let slope = self.list[k].derivatives.gradient[i] * self.freedom(model, point, i);
            if held[i] || !slope.is_finite() { 0.0 } else { slope }
        });
        let sizes: Vec<f64> = slopes.column_iter().map(|column| column.amax()).collect();
        let mut changed = false;
        for (k, tie) in self.list.iter_mut().enumerate() {
            let column = slopes.column(k).into_owned();
            if column.amax() <= 1e-14 * sizes[k] {
                return None;
            }
            if column.get(tie.pivot).is_none_or(|slope| slope.abs() < 0.1 * column.amax()) {
                (tie.pivot, changed) = (column.iamax(), true);
            }
            for mut later in slopes.columns_range_mut(k + 1..).column_iter_mut() {
                later.axpy(-later[tie.pivot] / column[tie.pivot], &column, 1.0);
                later[tie.pivot] = 0.0;
            }
        }
        Some(changed)
    }

    fn misses(&self) -> DVector<f64> {
        DVector::from_iterator(self.list.len(), self.list.iter().map(Tie::miss))
    }

    /// The slopes of the reports, a row each, in the pivots.
    fn jacobian(&self) -> DMatrix<f64> {
        let size = self.list.len();
        DMatrix::from_fn(size, size, |k, j| self.list[k].derivatives.gradient[self.list[j].pivot])
    }

    /// Moves the pivots until the reports have their values, by a damped Newton method.
    pub fn restore(&mut self, model: &Model, evaluator: &mut Evaluator, point: &mut [f64]) -> bool {
        self.measure(evaluator, point, Order::Gradient);
        // A miss of 1e-7 standard errors leaves 1e-14 in the value, once that is corrected. But a
        // pivot may stand on a smoothed kink, which is narrower than that.
        let is_smoothed = evaluator.smoothing.iter().any(|&width| width > 0.0);
        let slack = if is_smoothed { 1e-13 } else { 1e-7 };
        for _ in 0..60 {
            let tolerances = DVector::from_iterator(
                self.list.len(),
                self.list.iter().map(|tie| {
                    let slopes = tie.derivatives.gradient.iter().enumerate();
                    let share = |(i, slope): (usize, &f64)| {
                        slope.abs()
                            * (slack * self.freedom(model, point, i)
                                + 4.0 * f64::EPSILON * point[i].abs())
                    };
                    let shares: f64 = slopes.map(share).filter(|share| share.is_finite()).sum();
                    shares + 2.0 * f64::EPSILON * tie.value.abs() + f64::MIN_POSITIVE
                }),
            );
            let size = |ties: &Self| ties.misses().component_div(&tolerances).lp_norm(1);
            let before = size(self);
            if before <= 1.0 && self.leaves_pole(model, evaluator, point, &tolerances) {
                continue;
            }
            if before <= 1.0 && before > 0.0 && model.walls().next().is_some() {
                // A report may end at a wall, which a miss would let it pass.
                self.step(model, evaluator, point, 1.0);
            }
            if before <= 1.0 || !before.is_finite() {
                return before <= 1.0;
            }
            let Some(step) = self.jacobian().lu().solve(&-self.misses()) else { return false };
            let coordinates = model.coordinates();
            let origins: Vec<f64> = self.list.iter().map(|tie| point[tie.pivot]).collect();
            let improves = (0..12).any(|shrinks| {
                for (k, &Tie { pivot, .. }) in self.list.iter().enumerate() {
                    let (change, bounds) = (step[k] * 0.25_f64.powi(shrinks), &coordinates[pivot]);
                    point[pivot] = origins[k] + change;
                    if !(bounds.lower..=bounds.upper).contains(&point[pivot]) {
                        let curved = Chart::natural(origins[k], bounds).shifted(change);
                        point[pivot] = curved.clamp(bounds.lower, bounds.upper);
                    }
                }
                self.measure(evaluator, point, Order::Gradient);
                size(self) < before
            });
            if !improves {
                // What is left may be the error of a differential equation or a quadrature.
                return before <= 100.0;
            }
        }
        false
    }

    /// Beside a pole the slopes are so steep that any miss is within tolerance. So a large miss is
    /// put to the test: a step of twice the tolerance should pass the values wanted. If it only
    /// comes nearer to them, the point stays there and this is true.
    fn leaves_pole(
        &mut self,
        model: &Model,
        evaluator: &mut Evaluator,
        point: &mut [f64],
        tolerances: &DVector<f64>,
    ) -> bool {
        if self.list.iter().all(|tie| tie.miss().abs() <= 1e-6 * tie.value.abs()) {
            return false;
        }
        let (before, origin) = (self.misses().component_div(tolerances), point.to_vec());
        self.step(model, evaluator, point, 2.0 / before.lp_norm(1));
        let after = self.misses().component_div(tolerances);
        let falls_short = after.dot(&before) > 0.0 && after.lp_norm(1) < before.lp_norm(1);
        if !falls_short {
            point.copy_from_slice(&origin);
            self.measure(evaluator, point, Order::Gradient);
        }
        falls_short
    }

    /// Moves the pivots by this multiple of Newton's step, within their bounds.
    fn step(&mut self, model: &Model, evaluator: &mut Evaluator, point: &mut [f64], length: f64) {
        let Some(step) = self.jacobian().lu().solve(&self.misses()) else { return };
        for (&Tie { pivot, .. }, step) in self.list.iter().zip(&step) {
            let bounds = &model.coordinates()[pivot];
            point[pivot] = (point[pivot] - length * step).clamp(bounds.lower, bounds.upper);
        }
        self.measure(evaluator, point, Order::Gradient);
    }

    /// Turns a direction that has the reports' changes in the pivots' slots into a change of point.
    pub fn complete(&self, direction: &mut [f64]) {
        if self.is_empty() {
            return;
        }
        let mut wanted = DVector::from_fn(self.list.len(), |k, _| {
            std::mem::take(&mut direction[self.list[k].pivot])
        });
        for (wanted, tie) in wanted.iter_mut().zip(&self.list) {
            let moving = direction
                .iter()
                .zip(&tie.derivatives.gradient)
                .filter(|(change, _)| **change != 0.0);
            *wanted -= moving.map(|(change, slope)| change * slope).sum::<f64>();
        }
        if let Some(changes) = self.jacobian().lu().solve(&wanted) {
            self.list.iter().zip(&changes).for_each(|(tie, change)| direction[tie.pivot] = *change);
        }
    }

    /// A quantity and its derivatives at a restored point, with the pivots exchanged for the reports.
    pub(super) fn evaluate(
        &mut self,
        quantity: Quantity,
        evaluator: &mut Evaluator,
        point: &[f64],
        order: Order,
        basis: Option<&DMatrix<f64>>,
        into: &mut Derivatives,
    ) {
        let is_plain_hessian = order == Order::Hessian && basis.is_none();
        let plain_order = if is_plain_hessian { order } else { Order::Gradient };
        evaluator.evaluate(quantity, point, plain_order, into);
        if !into.value.is_finite() {
            return;
        }
        let slopes = DVector::from_fn(self.list.len(), |k, _| into.gradient[self.list[k].pivot]);
        let Some(inverse) = self.jacobian().try_inverse() else {
            return into.value = f64::INFINITY;
        };
        self.multipliers = inverse.tr_mul(&slopes).data.into();
        if let Some(basis) = basis {
            self.evaluate_in_basis(quantity, evaluator, point, basis, into);
        } else if is_plain_hessian {
            self.measure(evaluator, point, Order::Hessian);
            self.exchange(&inverse, into);
        }
        into.value -= self
            .list
            .iter()
            .zip(&self.multipliers)
            .map(|(tie, slope)| slope * tie.miss())
            .sum::<f64>();
    }

    fn evaluate_in_basis(
        &self,
        quantity: Quantity,
        evaluator: &mut Evaluator,
        point: &[f64],
        basis: &DMatrix<f64>,
        into: &mut Derivatives,
    ) {
        let mut basis = basis.clone();
        basis.as_mut_slice().chunks_exact_mut(point.len()).for_each(|column| self.complete(column));
        evaluator.evaluate_in_basis(quantity, point, &basis, into);
        let mut report = Derivatives::default();
        for (tie, multiplier) in self.list.iter().zip(&self.multipliers) {
            evaluator.evaluate_in_basis(tie.report, point, &basis, &mut report);
            into.hessian.zip_apply(&report.hessian, |sum, entry| *sum -= multiplier * entry);
        }
    }

    /// With J the Jacobian of the exchange, the gradient becomes Jᵀg, and the Hessian
    /// Jᵀ(H − Σ multiplier × ∇²report)J. J is the identity but for the pivots' rows Z, which replace
    /// its rows: added to them, they would lose their digits where a report has large units.
    fn exchange(&self, inverse: &DMatrix<f64>, into: &mut Derivatives) {
        let Derivatives { gradient, hessian, .. } = into;
        let pivots: Vec<usize> = self.list.iter().map(|tie| tie.pivot).collect();
        let slopes =
            DMatrix::from_fn(pivots.len(), gradient.len(), |k, i| match pivots.contains(&i) {
                true => f64::from(pivots[k] == i),
                false => -self.list[k].derivatives.gradient[i],
            });
        for (tie, multiplier) in self.list.iter().zip(&self.multipliers) {
            hessian.zip_apply(&tie.derivatives.hessian, |sum, entry| *sum -= multiplier * entry);
        }
        let z = inverse * slopes;
        let pivot_gradient =
            DVector::from_fn(pivots.len(), |k, _| std::mem::take(&mut gradient[pivots[k]]));
        gradient
            .iter_mut()
            .zip(z.column_iter())
            .for_each(|(slope, z)| *slope += z.dot(&pivot_gradient));
        let columns = hessian.select_columns(&pivots);
        pivots.iter().for_each(|&pivot| hessian.column_mut(pivot).fill(0.0));
        hessian.gemm(1.0, &columns, &z, 1.0);
        let rows = hessian.select_rows(&pivots);
        pivots.iter().for_each(|&pivot| hessian.row_mut(pivot).fill(0.0));
        hessian.gemm(1.0, &z.transpose(), &rows, 1.0);
    }
}
