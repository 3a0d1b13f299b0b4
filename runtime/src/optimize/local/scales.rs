//! The scale on which a profile rises, for where walls give it a corner and derivatives are no guide.

use nalgebra::{DMatrix, DVector};
use wilks_plan::Order;

use super::sensitivity::Sensitivity;
use crate::model::{Derivatives, Evaluator, Quantity};
use crate::optimize::{Optimum, Target};

/// A curvature this many times the usual one is a corner that the last barrier has rounded off.
const CORNER: f64 = 1e4;

/// What is usual for the profile of some targets.
pub(crate) struct Scales {
    /// The reciprocal of each target's variance at the optimum. Empty if the model has no walls.
    curvatures: Vec<f64>,
    /// Whether walls pin any target there.
    is_pinned: bool,
}

impl Scales {
    pub fn new(evaluator: &mut Evaluator, optimum: &Optimum, targets: &[Target]) -> Self {
        let mut scales = Self { curvatures: Vec::new(), is_pinned: false };
        if evaluator.softness().is_empty() {
            return scales;
        }
        let (covariance, mut found) = (&optimum.covariance, Derivatives::default());
        for target in targets {
            let slopes: Vec<(usize, f64)> = match *target {
                Target::Coordinate(i) => vec![(i, 1.0)],
                Target::Report { report, row } => {
                    let report = Quantity::Report { report, row };
                    evaluator.evaluate(report, &optimum.point, Order::Gradient, &mut found);
                    let slopes = found.gradient.iter().copied().enumerate();
                    slopes.filter(|&(_, slope)| slope != 0.0).collect()
                }
            };
            scales.is_pinned |= slopes.iter().any(|&(i, _)| covariance.is_walled(i));
            let variance = covariance.softened().unwrap_or(covariance).variance_of(&slopes);
            scales.curvatures.push(if variance > 0.0 { variance.recip() } else { f64::NAN });
        }
        scales
    }

    /// The curvature to assume at the optimum, if the profile may have a corner there.
    pub fn at_optimum(&self) -> Option<DMatrix<f64>> {
        self.is_pinned
            .then(|| DMatrix::from_diagonal(&DVector::from_column_slice(&self.curvatures)))
    }

    /// Replaces the derivatives that show only the barrier.
    pub fn temper(&self, found: &mut Sensitivity) {
        for (k, &usual) in self.curvatures.iter().enumerate() {
            if found.curvature[(k, k)] > CORNER * usual {
                found.curvature.row_mut(k).fill(0.0);
                found.curvature.column_mut(k).fill(0.0);
                found.curvature[(k, k)] = usual;
                // So does the slope, where the targets alone put a row on its wall.
                if found.slopes[k].powi(2) > CORNER * usual {
                    found.slopes[k] = f64::NAN;
                }
            }
        }
    }
}
