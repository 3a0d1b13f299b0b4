//! Landing on a bound or a family's limit, which a curved chart only approaches, and leaving it.

use wilks_plan::Order;

use super::Chart;
use super::face::Axis;
use super::newton::Newton;
use super::problem::Problem;
use super::trust::Curvature;

/// What a descent has learnt of one coordinate.
#[derive(Clone, Copy, Debug)]
pub(super) struct Track {
    pub start: f64,
    /// Whether it has been on a bound, so that straight steps may take it there again.
    pub is_straight: bool,
    /// Its last value before it landed.
    inside: f64,
    /// The size of its slope at the last point, and for how many points that has faded.
    pull: f64,
    streak: u32,
    /// The streak at which to try landing.
    patience: u32,
}

impl Track {
    pub fn new(start: f64) -> Self {
        Self {
            start,
            is_straight: false,
            inside: f64::NAN,
            pull: f64::INFINITY,
            streak: 0,
            patience: 3,
        }
    }
}

/// The bound or limit that lies downhill of an axis, if the chart keeps it out of reach.
fn destination(problem: &Problem, axis: &Axis, slope: f64) -> Option<f64> {
    let end = if slope > 0.0 { axis.lower } else { axis.upper };
    let is_limit = end == f64::INFINITY && problem.has_limit(axis.coordinate);
    (slope != 0.0 && (is_limit || (axis.chart.is_curved() && end.is_finite()))).then_some(end)
}

impl Newton {
    /// Tries the bounds that coordinates keep striding towards while their slopes fade, as they do
    /// where the objective is finite on the bound. True if `trial` is then a better point.
    pub(super) fn land(&mut self, problem: &mut Problem) -> bool {
        let trust = &self.region.trust;
        let mut landings = smallvec::SmallVec::<[(usize, f64); 4]>::new();
        for (k, (axis, &slope)) in self.face.axes.iter().zip(&self.face.gradient).enumerate() {
            let Some(end) = destination(problem, axis, slope) else { continue };
            let track = &mut self.tracks[axis.coordinate];
            let step = if trust.curvature == Curvature::Indefinite {
                -slope.signum()
            } else {
                trust.newton[k]
            };
            let strides = step * slope < 0.0 && step.abs() > 0.2;
            track.streak =
                if strides && slope.abs() < 0.8 * track.pull { track.streak + 1 } else { 0 };
            track.pull = slope.abs();
            if track.streak >= track.patience {
                track.patience *= 2;
                landings.push((axis.coordinate, end));
            }
        }
        !landings.is_empty() && self.try_landing(problem, &landings, 0.0)
    }

    fn try_landing(
        &mut self,
        problem: &mut Problem,
        landings: &[(usize, f64)],
        slack: f64,
    ) -> bool {
        self.trial.point.clone_from(&self.here.point);
        landings.iter().for_each(|&(i, end)| self.trial.point[i] = end);
        problem.evaluate(&mut self.trial, Order::Hessian, None);
        let is_better = self.trial.value() <= self.here.value() + slack;
        for &(i, end) in landings.iter().filter(|_| is_better) {
            self.tracks[i].inside = self.here.point[i];
            if end.is_finite() {
                (self.tracks[i].is_straight, self.region.greatest[i]) = (true, 0.0);
            }
        }
        is_better
    }

    /// At the end of a descent that did not settle, lands whatever is still heading for a bound on
    /// which the objective is no worse. True if `here` moved.
    pub(super) fn land_stragglers(&mut self, problem: &mut Problem) -> bool {
        let axes = self.face.axes.iter().zip(&self.face.gradient).zip(&self.face.hessian.diagonal);
        let heading = axes.filter(|&((_, slope), curvature)| slope.abs() > 0.01 * curvature);
        let ends = heading.filter_map(|((axis, &slope), _)| {
            Some((axis.coordinate, destination(problem, axis, slope)?))
        });
        let ends: Vec<(usize, f64)> = ends.collect();
        let mut has_moved = false;
        for landings in
            std::iter::once(&ends[..]).filter(|all| all.len() > 1).chain(ends.chunks(1).take(20))
        {
            let is_new = landings.iter().any(|&(i, end)| self.here.point[i] != end);
            if is_new && self.try_landing(problem, landings, self.noise) {
                std::mem::swap(&mut self.here, &mut self.trial);
                has_moved = true;
            }
        }
        has_moved
    }

    /// Where derivatives cannot say whether a coordinate should stay on its bound or limit, tries
    /// values at several distances from it. True if one was better: `here` is then to be evaluated.
    pub(super) fn release(&mut self, problem: &mut Problem) -> bool {
        let mut best = (self.here.value() - self.noise.max(1e-10), None);
        for &i in self.face.resting.iter().take(20) {
            let (value, coordinate) = (self.here.point[i], problem.model.coordinates()[i].clone());
            let (inside, curvature) =
                (self.tracks[i].inside, self.here.derivatives.hessian[(i, i)]);
            if value.is_finite() && curvature > 0.0 && curvature.is_finite() {
                continue;
            }
            let inward = if value < coordinate.upper { 1.0 } else { -1.0 };
            let known = [(inside - value).abs(), curvature.abs().sqrt().recip(), 1.0];
            let distance = known.into_iter().find(|distance| distance.is_normal()).unwrap_or(1.0);
            for nearness in [1.0, 30.0, 1e3, 1e5, 1e8] {
                let probe = match value {
                    f64::INFINITY if inside > 10.0 => nearness * inside.min(1e3),
                    f64::INFINITY => nearness * 10.0,
                    _ => value + inward * distance / nearness,
                };
                self.trial.point.clone_from(&self.here.point);
                self.trial.point[i] = probe.clamp(coordinate.lower, coordinate.upper);
                problem.evaluate(&mut self.trial, Order::Value, None);
                if self.trial.value() < best.0 {
                    best = (self.trial.value(), Some((i, self.trial.point[i])));
                }
            }
        }
        let Some((i, value)) = best.1 else { return false };
        self.here.point[i] = value;
        (self.tracks[i].is_straight, self.tracks[i].patience) = (false, 12);
        true
    }

    /// The log of the factor by which a coordinate has come nearer to a bound or gone further out.
    pub(super) fn travel(&self, axis: &Axis) -> f64 {
        let start = self.tracks[axis.coordinate].start;
        let travel = if axis.chart.is_curved() {
            axis.chart.step_to(start).abs()
        } else {
            (axis.chart.value.abs() / start.abs().max(1.0)).ln().max(0.0)
        };
        if travel.is_finite() { travel } else { 0.0 }
    }

    /// Whether a coordinate has gone so far that arithmetic will soon fail.
    pub(super) fn has_escaped(&self) -> bool {
        let is_extreme = |Chart { value, unit, .. }: Chart| value.abs() > 1e100 || unit < 1e-100;
        let has_escaped = |(axis, slope): (&Axis, &f64)| {
            let pull =
                slope.abs() * if axis.chart.is_curved() { 1.0 } else { axis.chart.value.abs() };
            is_extreme(axis.chart) && pull > 0.01 && self.travel(axis) > 100.0
        };
        self.face.axes.iter().zip(&self.face.gradient).any(has_escaped)
    }
}
