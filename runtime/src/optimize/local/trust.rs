//! The least of a quadratic within an ellipsoid, by Moré and Sorensen (1983).

use crate::optimize::algebra::{Factor, Panel, add_scaled, dot};

/// The share of the diagonal added to a matrix that is singular to working precision.
const DAMPING: f64 = 1e-12;

/// What a Hessian is, to working precision.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Curvature {
    Positive,
    /// Positive only once damped.
    Singular,
    #[default]
    Indefinite,
}

/// Working memory for one quadratic, gᵀs + ½sᵀHs.
#[derive(Debug, Default)]
pub(super) struct Trust {
    pub curvature: Curvature,
    /// Unless H is indefinite: its factor, the step −H⁻¹g, and the decrement gᵀH⁻¹g.
    pub factor: Factor,
    pub newton: Vec<f64>,
    pub decrement: f64,
    pub step: Vec<f64>,
    shifted: Factor,
    /// The last multiplier λ, as a first guess at the next.
    multiplier: f64,
    work: Vec<f64>,
}

pub(super) fn scaled_norm(step: &[f64], scales: &[f64]) -> f64 {
    step.iter().zip(scales).map(|(step, scale)| (step * scale).powi(2)).sum::<f64>().sqrt()
}

fn damping(hessian: &Panel, i: usize) -> f64 {
    DAMPING * hessian.diagonal[i].abs() + 1e-200
}

/// Sets `step` to −A⁻¹g, and returns gᵀA⁻¹g.
fn descend(factor: &Factor, gradient: &[f64], step: &mut Vec<f64>) -> f64 {
    step.clear();
    step.extend(gradient.iter().map(|slope| -slope));
    factor.solve(step)
}

impl Trust {
    /// Factors H, and finds the Newton step.
    pub fn prepare(&mut self, hessian: &Panel, gradient: &[f64]) {
        self.curvature =
            if self.factor.compute(hessian, |_| 0.0) && self.factor.least_pivot > DAMPING {
                Curvature::Positive
            } else if self.factor.compute(hessian, |i| damping(hessian, i)) {
                Curvature::Singular
            } else {
                Curvature::Indefinite
            };
        self.decrement = match self.curvature {
            Curvature::Indefinite => f64::INFINITY,
            _ => descend(&self.factor, gradient, &mut self.newton),
        };
        if !self.decrement.is_finite() {
            (self.curvature, self.decrement) = (Curvature::Indefinite, f64::INFINITY);
        }
    }

    /// Sets `step` to about the least point with ‖Ds‖ ≤ radius, and says if it is Newton's step.
    /// Otherwise it solves (H + λD²)s = −g, with λ found by a safeguarded Newton iteration.
    pub fn solve(
        &mut self,
        hessian: &Panel,
        gradient: &[f64],
        scales: &[f64],
        radius: f64,
    ) -> bool {
        let is_convex = self.curvature != Curvature::Indefinite;
        if is_convex && scaled_norm(&self.newton, scales) <= 1.2 * radius {
            self.step.clone_from(&self.newton);
            return true;
        }
        let size = gradient.len();
        let steepness =
            gradient.iter().zip(scales).map(|(g, d)| (g / d).powi(2)).sum::<f64>().sqrt();
        let diagonal = hessian.diagonal.iter().zip(scales).map(|(h, d)| -h / (d * d));
        let (mut lowest, mut highest) = (diagonal.fold(0.0, f64::max), f64::INFINITY);
        let mut multiplier = if is_convex {
            highest = steepness / radius;
            self.step.clone_from(&self.newton);
            Self::correction(&self.factor, &self.step, scales, radius, &mut self.work)
        } else {
            (1.5 * lowest).max(self.multiplier).max(0.3 * steepness / radius)
        };
        self.step.clear();
        self.step.resize(size, 0.0);
        for _ in 0..40 {
            if !(multiplier > lowest && multiplier < highest) {
                multiplier = match highest {
                    f64::INFINITY => (4.0 * lowest).max(0.1),
                    _ => (lowest * highest).sqrt().max(1e-3 * highest),
                };
            }
            let shift = |i: usize| multiplier * scales[i] * scales[i] + damping(hessian, i);
            if !self.shifted.compute(hessian, shift) {
                lowest = multiplier;
                continue;
            }
            self.multiplier = multiplier;
            let decrement = descend(&self.shifted, gradient, &mut self.step);
            let length = scaled_norm(&self.step, scales);
            if (0.8 * radius..=1.2 * radius).contains(&length) {
                return false;
            } else if length < radius {
                highest = multiplier;
                if !is_convex {
                    let (least, reach) = self.softest(scales, radius);
                    lowest = lowest.max(multiplier - least);
                    // The hard case: the rest of the way is along the most negative curvature.
                    if reach * reach * least <= 0.3 * (decrement + multiplier * radius * radius) {
                        add_scaled(&mut self.step, reach, &self.work);
                        return false;
                    }
                    if multiplier < DAMPING {
                        break;
                    }
                }
            } else {
                lowest = multiplier;
            }
            multiplier +=
                Self::correction(&self.shifted, &self.step, scales, radius, &mut self.work);
        }
        let shrink = (radius / scaled_norm(&self.step, scales)).min(1.0);
        self.step.iter_mut().for_each(|step| *step *= shrink);
        false
    }

    /// Newton's change in λ for the equation 1 / ‖Ds‖ = 1 / radius.
    fn correction(
        factor: &Factor,
        step: &[f64],
        scales: &[f64],
        radius: f64,
        work: &mut Vec<f64>,
    ) -> f64 {
        let length = scaled_norm(step, scales);
        work.clear();
        work.extend(step.iter().zip(scales).map(|(step, scale)| step * scale / length * scale));
        (length / radius - 1.0) / factor.solve(work)
    }

    /// Leaves in `work` the shifted matrix's softest direction, by inverse iteration. Returns its
    /// curvature, and the shorter signed distance along it from `step` to the boundary.
    fn softest(&mut self, scales: &[f64], radius: f64) -> (f64, f64) {
        self.work.clear();
        self.work.extend(
            scales.iter().enumerate().map(|(i, scale)| (1.0 + 2.4 * i as f64).sin() / scale),
        );
        let mut curvature = 0.0;
        for _ in 0..3 {
            self.work.iter_mut().zip(scales).for_each(|(entry, scale)| *entry *= scale * scale);
            let form = self.shifted.solve(&mut self.work);
            let length = scaled_norm(&self.work, scales);
            self.work.iter_mut().for_each(|entry| *entry /= length);
            curvature = form / (length * length);
        }
        let weighted: Vec<f64> = self.step.iter().zip(scales).map(|(s, d)| s * d * d).collect();
        let (along, room) =
            (dot(&weighted, &self.work), radius * radius - dot(&weighted, &self.step));
        (curvature, room / (along + (along * along + room).sqrt().copysign(along)))
    }
}
