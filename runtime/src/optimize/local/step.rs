//! The trust region: its shape and size, and the step that it proposes between the walls.

use super::face::{Axis, Face};
use super::trust::{Curvature, Trust, scaled_norm};
use crate::optimize::algebra::{Panel, dot};

/// The longest step in a curved chart, until such steps have gone well: a factor of about 12.
const REACH: f64 = 2.5;

/// The region ‖Ds‖ ≤ radius. Each of D is the root of the greatest curvature that its coordinate has
/// had (Moré 1978), so the region has no units, and a coordinate whose effect fades cannot run off.
#[derive(Debug, Default)]
pub(super) struct Region {
    pub trust: Trust,
    pub step: Vec<f64>,
    /// Whether `step` is the whole Newton step.
    pub is_newton: bool,
    /// D, by coordinate; 0 where it is yet to be set.
    pub greatest: Vec<f64>,
    /// D, by axis.
    scales: Vec<f64>,
    /// NaN until the first step.
    pub radius: f64,
    reach: f64,
    /// The scaled length of the gradient, until a step has been accepted.
    first_steepness: f64,
    is_untried: bool,
}

impl Region {
    pub fn reset(&mut self, coordinates: usize) {
        self.greatest.clear();
        self.greatest.resize(coordinates, 0.0);
        (self.radius, self.reach, self.is_untried) = (f64::NAN, REACH, true);
    }

    /// Takes a new quadratic model. `height` is a rough bound on how far the objective can fall.
    pub fn prepare(&mut self, face: &Face, height: f64) {
        self.trust.prepare(&face.hessian, &face.gradient);
        self.scales.clear();
        self.scales.reserve(face.axes.len());
        for ((axis, curvature), slope) in
            face.axes.iter().zip(&face.hessian.diagonal).zip(&face.gradient)
        {
            let greatest = &mut self.greatest[axis.coordinate];
            // At a point of inflection the slope still shows the scale.
            *greatest = greatest.max(curvature.abs().max(slope * (slope / height)).sqrt());
            let unknown = || axis.chart.unit / axis.chart.value.abs().max(1.0);
            self.scales.push(if *greatest > 1e-100 { *greatest } else { unknown() });
        }
        if self.radius.is_nan() {
            let slopes = face.gradient.iter().zip(&self.scales).map(|(g, d)| (g / d).powi(2));
            self.first_steepness = slopes.sum::<f64>().sqrt();
            self.radius = match self.trust.curvature {
                Curvature::Positive => scaled_norm(&self.trust.newton, &self.scales),
                Curvature::Singular => {
                    scaled_norm(&self.trust.newton, &self.scales).min(1e3 * self.first_steepness)
                }
                Curvature::Indefinite => self.first_steepness,
            }
            .clamp(1.0, 1e150);
        }
    }

    /// Sets `step`, and returns the decrease that it predicts. In a basis there are no walls.
    pub fn propose(&mut self, face: &Face, has_walls: bool) -> f64 {
        for _ in 0..4 {
            self.is_newton =
                self.trust.solve(&face.hessian, &face.gradient, &self.scales, self.radius);
            let overreaches = |k: &usize| {
                face.axes[*k].chart.is_curved() && self.trust.step[*k].abs() > 1.3 * self.reach
            };
            if !(0..face.axes.len()).any(|k| overreaches(&k)) {
                break;
            }
            self.radius = self.radius.min(scaled_norm(&self.trust.step, &self.scales));
            for k in (0..face.axes.len()).filter(overreaches) {
                self.scales[k] = self.scales[k].max(self.radius / self.reach);
            }
        }
        self.step.clone_from(&self.trust.step);
        if has_walls
            && face.axes.iter().zip(&self.step).any(|(axis, &step)| axis.confine(step) != step)
        {
            self.is_newton = false;
            self.follow_walls(face);
        }
        if self.is_newton && self.trust.curvature == Curvature::Positive {
            0.5 * self.trust.decrement
        } else {
            face.decrease(&self.step)
        }
    }

    /// Stops on its wall each axis that would cross one, and solves again for the others. The best
    /// of these steps is kept, and it is no worse than a short step down the gradient.
    fn follow_walls(&mut self, face: &Face) {
        let size = face.axes.len();
        let confined = |step: &[f64]| -> Vec<f64> {
            face.axes.iter().zip(step).map(|(axis, &s)| axis.confine(s)).collect()
        };
        let mut best = self.steepest_step(face);
        let mut most = face.decrease(&best);
        let (mut trust, mut hessian) = (Trust::default(), Panel::default());
        let mut free: Vec<usize> = (0..size).collect();
        let mut step = self.step.clone();
        for _ in 0..12 {
            let allowed = confined(&step);
            let decrease = face.decrease(&allowed);
            if decrease > most {
                (most, best) = (decrease, allowed.clone());
            }
            let count = free.len();
            free.retain(|&k| allowed[k] == step[k]);
            if free.len() == count || free.is_empty() {
                break;
            }
            step = allowed;
            free.iter().for_each(|&k| step[k] = 0.0);
            let stopped: Vec<usize> = (0..size).filter(|&k| step[k] != 0.0).collect();
            let pull =
                |k: usize| stopped.iter().map(|&j| face.hessian.entry(k, j) * step[j]).sum::<f64>();
            let gradient: Vec<f64> = free.iter().map(|&k| face.gradient[k] + pull(k)).collect();
            let scales: Vec<f64> = free.iter().map(|&k| self.scales[k]).collect();
            let sparse = free.partition_point(|&k| k < face.hessian.sparse);
            hessian.gather(free.len(), sparse, |i, j| face.hessian.entry(free[i], free[j]));
            trust.prepare(&hessian, &gradient);
            trust.solve(&hessian, &gradient, &scales, self.radius);
            free.iter().zip(&trust.step).for_each(|(&k, &solved)| step[k] = solved);
        }
        self.step = best;
    }

    /// The least point of the model on a scaled gradient step that is bent to stay within the walls.
    fn steepest_step(&self, face: &Face) -> Vec<f64> {
        let mut step: Vec<f64> =
            face.gradient.iter().zip(&self.scales).map(|(g, d)| -g / (d * d)).collect();
        let shrink = (self.radius / scaled_norm(&step, &self.scales)).min(1.0);
        face.axes
            .iter()
            .zip(&mut step)
            .for_each(|(axis, step)| *step = axis.confine(*step * shrink));
        let (descent, curvature) =
            (-dot(&face.gradient, &step), face.hessian.quadratic_form(&step));
        if curvature > descent {
            step.iter_mut().for_each(|step| *step *= descent / curvature);
        }
        step
    }

    /// Resizes the region by how the objective changed on `step`, against what was predicted.
    pub fn update(&mut self, face: &Face, actual: f64, predicted: f64) {
        let (ratio, length) = (actual / predicted, scaled_norm(&self.step, &self.scales));
        if ratio > 0.75 {
            self.radius = self.radius.max(3.0 * length).min(1e150);
            let reached = |(axis, step): (&Axis, &f64)| {
                axis.chart.is_curved() && step.abs() > 0.5 * self.reach
            };
            if face.axes.iter().zip(&self.step).any(reached) {
                self.reach = (2.0 * self.reach).min(20.0);
            }
        } else if ratio < 0.25 || ratio.is_nan() {
            // The least of the parabola through the two values with the known first slope.
            let descent = -dot(&face.gradient, &self.step);
            let least = 0.5 * descent / (descent - actual);
            self.radius =
                length.min(self.radius) * if least.is_nan() { 0.2 } else { least.clamp(0.2, 0.5) };
            self.reach = REACH;
            if self.is_untried && ratio < -10.0 {
                self.radius = self.radius.min(self.first_steepness.max(1.0));
            }
        }
        self.is_untried &= actual <= 0.0;
    }
}
