//! From the optimum under the narrowest smoothing to the corners themselves.

use nalgebra::{DMatrix, DVector};
use wilks_plan::Order;

use super::descent::Descent;
use super::problem::Problem;
use crate::model::Rowwise;
use crate::optimize::algebra::{Factor, Panel};

/// A row within this many widths of 0 is at its corner: its subgradient is inside ±0.9995.
const CORNER: f64 = 30.0;

/// How the kinks' arguments depend on a coordinate that may move.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    None,
    /// Only in rows that are away from their corners.
    Involved,
    Pinned,
}

impl Descent<'_> {
    /// Moves the rows that are at their corners exactly onto them, if that is no worse. Returns the
    /// coordinates that they pin, with those that only a corner could pin.
    pub(super) fn sharpen(
        &mut self,
        point: &mut Vec<f64>,
        widths: &[f64],
        basis: Option<&DMatrix<f64>>,
        noise: f64,
    ) -> Vec<usize> {
        let mut parts = vec![Part::None; point.len()];
        let mut value = self.value_at(point);
        let reaches: Vec<f64> = widths.iter().map(|width| CORNER * width).collect();
        for _ in 0..4 {
            let moved = project(&mut self.problem, point, &reaches, basis, &mut parts);
            let Some(moved) = moved.filter(|moved| moved != point) else { break };
            let sharper = self.value_at(&moved);
            if sharper > value + noise {
                break;
            }
            (*point, value) = (moved, sharper);
        }
        // Between corners the objective may be level, as at the median of an even number of values.
        point.clone_into(&mut self.newton.trial.point);
        self.problem.evaluate(&mut self.newton.trial, Order::Hessian, None);
        let hessian = &self.newton.trial.derivatives.hessian;
        let is_level = |i: usize| value.is_finite() && hessian[(i, i)] <= 0.0;
        (0..point.len())
            .filter(|&i| parts[i] == Part::Pinned || (parts[i] == Part::Involved && is_level(i)))
            .collect()
    }
}

/// The nearest point at which the rows within reach of their corners are on them, to first order.
fn project(
    problem: &mut Problem,
    point: &[f64],
    reaches: &[f64],
    basis: Option<&DMatrix<f64>>,
    parts: &mut [Part],
) -> Option<Vec<f64>> {
    let Problem { evaluator, corners, held, model, .. } = problem;
    let (bounds, size) = (model.coordinates(), basis.map_or(point.len(), DMatrix::ncols));
    let moves = |&(i, slope): &(usize, f64)| {
        let is_inside = bounds[i].lower < point[i] && point[i] < bounds[i].upper;
        slope != 0.0
            && !held[i]
            && is_inside
            && corners.of(i).is_none_or(|corner| corner.0 != point[i])
    };
    let (mut normal, mut step) = (DMatrix::<f64>::zeros(size, size), DVector::zeros(size));
    for &kink in &corners.general {
        evaluator.rows(Rowwise::Kink(kink), point, Order::Gradient, &mut |block| {
            for (argument, slopes) in
                block.values.iter().zip(block.slopes.chunks(block.width.max(1)))
            {
                let part =
                    if argument.abs() < reaches[kink] { Part::Pinned } else { Part::Involved };
                let slopes = slopes.iter().copied().filter(moves);
                slopes.clone().for_each(|(i, _)| parts[i] = parts[i].max(part));
                if part == Part::Involved {
                    continue;
                }
                let along = |basis: &DMatrix<f64>, k| {
                    slopes.clone().map(|(i, slope)| slope * basis[(i, k)]).sum()
                };
                let row: Vec<(usize, f64)> = match basis {
                    Some(basis) => (0..size).map(|k| (k, along(basis, k))).collect(),
                    None => slopes.collect(),
                };
                for &(i, slope) in &row {
                    let weight = slope / (reaches[kink] * reaches[kink]);
                    step[i] -= weight * argument;
                    row.iter().for_each(|&(j, other)| normal[(i, j)] += weight * other);
                }
            }
        });
    }
    let (mut panel, mut factor) = (Panel::default(), Factor::default());
    let sparse = (0..size).take_while(|&i| (0..i).all(|j| normal[(j, i)] == 0.0)).count();
    panel.gather(size, sparse, |i, j| normal[(i, j)]);
    // A basis has one scale. On its own scale, a direction that barely moves a row would go far.
    let greatest = basis.map(|_| panel.diagonal.iter().copied().fold(0.0, f64::max));
    factor
        .compute(&panel, |i| 1e-10 * greatest.unwrap_or(normal[(i, i)]) + f64::MIN_POSITIVE)
        .then(|| factor.solve(step.as_mut_slice()))?;
    if let Some(basis) = basis {
        step = basis * step;
    }
    let moved = |i: usize| {
        if step[i] == 0.0 {
            point[i]
        } else {
            (point[i] + step[i]).clamp(bounds[i].lower, bounds[i].upper)
        }
    };
    Some((0..point.len()).map(moved).collect())
}
