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
    descent.problem.held[i] = true;
    descent.begin(&starts[0].1);
    let pinned = descent.approach(Goal { steps: 100, ..Goal::new(Finish::Decrement(1e-10)) });
    descent.problem.held[i] = false;
    let (rise, tolerance) = (pinned.value - ending.value, tolerance(ending));
    match pinned.stop {
        _ if rise < -tolerance => Side::Better(pinned.point),
        _ if rise <= tolerance => Side::Level,
        Stop::Regular | Stop::Flat => Side::Worse,
        _ => Side::Unknown,
    }
}
