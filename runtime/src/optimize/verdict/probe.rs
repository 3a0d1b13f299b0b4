//! Pins a suspect coordinate a step to each side of an ending, and refits the rest.
//!
//! Eigenvalues cannot tell a runaway, a ridge and an ill-conditioned optimum apart. The profile can.

use super::suspects::Suspects;
use crate::optimize::local::{Chart, Descent, Ending, Finish, Goal, Stop};

/// What the profile of one coordinate shows.
pub(super) enum Finding {
    /// It is worse on both sides.
    Optimum,
    /// It is level, and the descent had no reason to move along it.
    Ridge,
    /// It is worse where the descent came from, and no worse beyond.
    Runaway,
    Better(Vec<f64>),
    Unclear,
}

/// The profile at one pinned value, against the ending.
enum Side {
    Better(Vec<f64>),
    Level,
    Worse,
    /// Impossible, or the refit failed.
    Unknown,
}

pub(super) fn probe(
    descent: &mut Descent,
    ending: &Ending,
    suspects: &Suspects,
    i: usize,
) -> Finding {
    let chart = Chart::natural(ending.point[i], &descent.problem.model.coordinates()[i]);
    let size = if chart.is_curved() { 1.0 } else { chart.value.abs().max(ending.mark[i].abs()) };
    let drift = -chart.step_to(ending.mark[i]);
    let has_drifted = drift.is_finite() && drift.abs() > 0.05 * size;
    let step = if has_drifted {
        if chart.is_curved() { drift.clamp(-8.0, 8.0) } else { drift }
    } else {
        // Far enough for an ordinary optimum to show, but not across 0, where models often break.
        let spread = suspects.spreads[i] / chart.unit;
        let choices = [
            if chart.is_curved() { 0.5 } else { (0.4 * size).max(0.01 * spread) },
            0.4 * size,
            1.0,
        ];
        choices.into_iter().find(|step| step.is_normal()).unwrap_or(1.0).copysign(if drift == 0.0 {
            chart.value
        } else {
            drift
        })
    };
    let onward = pin(descent, ending, suspects, i, chart.moved(step));
    if let Side::Better(point) = onward {
        return Finding::Better(point);
    }
    let back = if has_drifted { ending.mark[i] } else { chart.moved(-step) };
    match (pin(descent, ending, suspects, i, back), onward) {
        (Side::Better(point), _) => Finding::Better(point),
        (Side::Worse, Side::Worse) => Finding::Optimum,
        (Side::Worse | Side::Unknown, Side::Level) if has_drifted => Finding::Runaway,
        (Side::Level, _) | (_, Side::Level) => Finding::Ridge,
        _ => Finding::Unclear,
    }
}

/// The coordinates that rest on a bound, or lie within a hundredth of a standard error of one.
pub(super) fn at_bounds(ending: &Ending) -> impl Iterator<Item = usize> {
    let axes = ending.face.iter().flat_map(|face| face.axes.iter().zip(&face.hessian.diagonal));
    let near = axes.filter(|(axis, curvature)| {
        let distance = (axis.chart.value - axis.lower).min(axis.upper - axis.chart.value);
        (distance / axis.chart.unit).powi(2) * **curvature < 1e-4
    });
    ending.resting.iter().copied().chain(near.map(|(axis, _)| axis.coordinate))
}

/// The coordinates of a ridge that meets a bound at a right angle, as s² + u² = 1 does at s = 0.
/// The Hessian there shows no trace of it.
pub(super) fn ridge_from_bound(descent: &mut Descent, ending: &Ending) -> Option<Vec<usize>> {
    let covariance = ending.covariance.as_ref()?;
    at_bounds(ending).take(3).find_map(|i| {
        let start = step_inside(descent, ending, i)?;
        let pinned = refit_around(descent, &start, i);
        let has_moved = |&j: &usize| {
            let shift = pinned.point[j] - ending.point[j];
            j == i || covariance.covers(j) && shift * shift > 1e-4 * covariance.variance(j)
        };
        ((pinned.value - ending.value).abs() <= tolerance(ending))
            .then(|| (0..start.len()).filter(has_moved).collect())
    })
}

/// The ending with a coordinate far enough off its bound to be plainly worse, by bisecting the log
/// of the distance.
pub(super) fn step_inside(descent: &mut Descent, ending: &Ending, i: usize) -> Option<Vec<f64>> {
    let (own, range) = (ending.point[i], descent.problem.model.coordinates()[i].clone());
    let inward = if own - range.lower < range.upper - own { 1.0 } else { -1.0 };
    let mut point = ending.point.clone();
    let (mut near, mut far) = (-60.0_f64, (range.upper - range.lower).ln().min(60.0));
    for _ in (0..10).filter(|_| own.is_finite()) {
        let middle = near.midpoint(far);
        point[i] = own + inward * middle.exp();
        match descent.value_at(&point) - ending.value {
            ..0.02 => near = middle,
            0.02..0.5 => return Some(point),
            _ => far = middle,
        }
    }
    None
}

/// Descends from `start` with one coordinate held.
pub(super) fn refit_around(descent: &mut Descent, start: &[f64], i: usize) -> Ending {
    descent.problem.held[i] = true;
    descent.begin(start);
    let pinned = descent.approach(Goal { steps: 100, ..Goal::new(Finish::Decrement(1e-10)) });
    descent.problem.held[i] = false;
    pinned
}

/// The change in the objective that is too small to count.
pub(super) fn tolerance(ending: &Ending) -> f64 {
    1e-7 + 3.0 * ending.noise
}

fn pin(descent: &mut Descent, ending: &Ending, suspects: &Suspects, i: usize, value: f64) -> Side {
    let bounds = descent.problem.model.coordinates().to_vec();
    let value = value.clamp(bounds[i].lower, bounds[i].upper);
    let chart = |j: usize| Chart::natural(ending.point[j], &bounds[j]);
    let step = chart(i).step_to(value);
    // The others follow the way the descent came, or the flattest direction, or stay.
    let came = |j: usize| chart(j).step_to(ending.mark[j]) / chart(i).step_to(ending.mark[i]);
    let covariances =
        suspects.covariance.as_ref().map(|covariance| covariance.with(i)).unwrap_or_default();
    let flattest = |j: usize| {
        covariances.get(j).map_or(0.0, |with| with / covariances[i] * chart(i).unit / chart(j).unit)
    };
    let ways: [&dyn Fn(usize) -> f64; 3] = [&came, &flattest, &|_| 0.0];
    let mut starts = ways.map(|way| {
        let follow = |j: usize| {
            let moved = chart(j).moved(step * way(j)).clamp(bounds[j].lower, bounds[j].upper);
            if descent.problem.held[j] || !moved.is_finite() { ending.point[j] } else { moved }
        };
        let point: Vec<f64> =
            (0..bounds.len()).map(|j| if j == i { value } else { follow(j) }).collect();
        (descent.value_at(&point), point)
    });
    starts.sort_by(|a, b| a.0.total_cmp(&b.0));
    let pinned = refit_around(descent, &starts[0].1, i);
    let (rise, tolerance) = (pinned.value - ending.value, tolerance(ending));
    match pinned.stop {
        _ if rise < -tolerance => Side::Better(pinned.point),
        _ if rise <= tolerance => Side::Level,
        Stop::Regular | Stop::Flat => Side::Worse,
        _ => Side::Unknown,
    }
}
