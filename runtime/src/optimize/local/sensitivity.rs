//! What the last quadratic model says beyond its own point: about held values, and about more rows.

use nalgebra::DMatrix;
use wilks_plan::Order;

use super::convergence::Goal;
use super::descent::{Descent, Ending};
use super::face::{Axis, Face};
use super::trust::Curvature;
use crate::Model;
use crate::optimize::algebra::{Factor, dot};

/// How a minimum and its point change with some held coordinates.
pub(crate) struct Sensitivity {
    pub slopes: Vec<f64>,
    pub curvature: DMatrix<f64>,
    pub tangent: DMatrix<f64>,
}

impl Descent<'_> {
    /// At the last ending, by the implicit function theorem. With `is_ill_conditioned` the held
    /// coordinates' directions are refined in a basis, where nothing large has to cancel.
    pub fn sensitivity(&mut self, held: &[usize], is_ill_conditioned: bool) -> Sensitivity {
        let Self { problem, newton } = self;
        let (size, count) = (newton.face.axes.len(), held.len());
        let mut result = Sensitivity {
            slopes: vec![f64::NAN; count],
            curvature: DMatrix::from_element(count, count, f64::NAN),
            tangent: DMatrix::from_fn(newton.here.point.len(), count, |i, k| {
                f64::from(i == held[k])
            }),
        };
        let axes = (is_ill_conditioned || newton.basis.is_some()).then(|| {
            newton
                .basis
                .clone()
                .unwrap_or_else(|| newton.axis_basis(|k| newton.face.axes[k].chart.unit))
        });
        let trust = &newton.region.trust;
        problem.evaluator.softness().fill(newton.barrier);
        for _ in 0..if axes.is_some() { 2 } else { 1 } {
            if let Some(axes) = &axes {
                let mut basis = axes.clone().resize_horizontally(size + count, 0.0);
                basis.columns_mut(size, count).copy_from(&result.tangent);
                newton.trial.point.clone_from(&newton.here.point);
                problem.evaluate(&mut newton.trial, Order::Hessian, Some(&basis));
                if !newton.trial.value().is_finite() {
                    break;
                }
            }
            let derivatives =
                if axes.is_some() { &newton.trial.derivatives } else { &newton.here.derivatives };
            let slot = |k: usize| if axes.is_some() { size + k } else { held[k] };
            (0..count).for_each(|k| result.slopes[k] = derivatives.gradient[slot(k)]);
            if trust.curvature == Curvature::Indefinite {
                break;
            }
            let mixed = DMatrix::from_fn(size, count, |j, k| match (&axes, &newton.face.axes[j]) {
                (Some(_), _) => derivatives.hessian[(j, slot(k))],
                (None, axis) => derivatives.hessian[(axis.coordinate, slot(k))] * axis.chart.unit,
            });
            for k in 0..count {
                let mut response = -mixed.column(k);
                result.slopes[k] -= dot(response.as_slice(), &trust.newton);
                trust.factor.solve(response.as_mut_slice());
                for other in 0..count {
                    result.curvature[(other, k)] = derivatives.hessian[(slot(other), slot(k))]
                        + mixed.column(other).dot(&response);
                }
                match &axes {
                    Some(axes) => result.tangent.column_mut(k).gemv(1.0, axes, &response, 1.0),
                    None => newton.face.axes.iter().zip(&response).for_each(|(axis, step)| {
                        result.tangent[(axis.coordinate, k)] = step * axis.chart.unit
                    }),
                }
            }
        }
        problem.evaluator.softness().fill(0.0);
        let rows = result.tangent.nrows();
        result
            .tangent
            .as_mut_slice()
            .chunks_exact_mut(rows)
            .for_each(|column| problem.ties.complete(column));
        result
    }
}

impl<'a> Descent<'a> {
    /// From the regular optimum of a subsample of `size` rows, descends on a model
    /// with more rows. The first steps keep the subsample's Hessian, so they need only gradients.
    pub fn scale_up(
        &mut self,
        model: &Model<'a>,
        (from, size): (&Ending, usize),
        goal: Goal,
        curvature: f64,
    ) -> Ending {
        self.problem.switch(model);
        let mut factor = Factor::default();
        let is_usable =
            |face: &Face| model.plan().kinks.is_empty() && factor.compute(&face.hessian, |_| 0.0);
        let Some(mut face) = from.face.clone().filter(is_usable) else {
            return self.run_warm(&from.point, goal);
        };
        let skew = from.skew;
        self.begin(&from.point);
        let Self { problem, newton } = self;
        // Each step leaves a share of the way: at first, about the sampling error of the Hessian.
        let mut contraction = (face.axes.len() as f64 / size as f64).sqrt();
        let (mut value, mut last) = (f64::INFINITY, None);
        let mut is_trusted = true;
        newton.trial.point.clone_from(&newton.here.point);
        for _ in 0..5 {
            problem.evaluate(&mut newton.trial, Order::Gradient, None);
            if newton.trial.value() >= value + newton.noise || !newton.trial.value().is_finite() {
                is_trusted = false;
                break;
            }
            value = newton.trial.value();
            newton.here.point.clone_from(&newton.trial.point);
            let slope = |axis: &mut Axis| {
                axis.chart = axis.chart.at(
                    newton.here.point[axis.coordinate],
                    &problem.model.coordinates()[axis.coordinate],
                );
                -newton.trial.derivatives.gradient[axis.coordinate] * axis.chart.unit
            };
            let mut step: Vec<f64> = face.axes.iter_mut().map(slope).collect();
            let distance = factor.solve(&mut step).sqrt();
            contraction = last.map_or(contraction, |last| distance / last);
            if !distance.is_finite()
                || contraction > 0.3
                || !face.apply(&step, None, &mut newton.trial.point)
            {
                is_trusted = false;
                break;
            } else if distance * contraction * skew < 0.5 * curvature || distance * skew < curvature
            {
                break;
            }
            last = Some(distance);
        }
        if is_trusted {
            newton.here.point.clone_from(&newton.trial.point);
            newton.progress.borrow(factor.pivots(), skew);
        }
        self.finish(goal)
    }
}
