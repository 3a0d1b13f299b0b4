//! The verdict on where a descent ended: an optimum, or the reason that it is not one.

mod messages;
mod probe;
mod suspects;

use wilks_plan::Side;

pub(super) use messages::{impossible, unbounded};
use probe::Finding;
use suspects::Suspects;

use super::local::{Descent, Ending, Goal, Stop};
use super::{Covariance, Optimum, Status};
use crate::Result;
use crate::model::State;

/// How often a probe may find a better point and restart the descent, before that is a runaway.
const MOST_RESTARTS: usize = 5;

/// Gives the optimum at an ending, or at a better point that judging it turns up.
pub(super) fn judge(descent: &mut Descent, mut ending: Ending) -> Result<Optimum> {
    let first = (ending.stop != Stop::Regular).then(|| ending.point.clone());
    for restarts in 0.. {
        descent.problem.budget.check()?;
        match ending.stop {
            Stop::Regular if ending.resting.is_empty() => break,
            Stop::Impossible => return Err(impossible(&mut descent.problem, &ending.point)),
            Stop::Unbounded => return Err(unbounded(&descent.problem.model, &ending)),
            _ => {}
        }
        // The ending is examined as it was reached: with its kinks smoothed, or their corners held.
        let held = descent.problem.held.clone();
        ending.kinked.iter().for_each(|&i| descent.problem.held[i] = true);
        descent
            .problem
            .evaluator
            .smoothing
            .iter_mut()
            .zip(&ending.smoothing)
            .for_each(|(width, used)| *width = *used);
        let earlier = first.as_deref().filter(|_| restarts == MOST_RESTARTS);
        let outcome = examine(descent, &ending, earlier);
        descent.problem.evaluator.smoothing.fill(0.0);
        descent.problem.held = held;
        descent.problem.budget.check()?;
        match outcome? {
            Some(better) => ending = descent.run_warm(&better, Goal::FIT),
            None => break,
        }
    }
    let Some(covariance) = ending.covariance.take().filter(|_| ending.smoothing.is_empty()) else {
        let suspects = Suspects::find(descent, &ending);
        return Err(messages::singular(&descent.problem.model, &suspects.flat));
    };
    let status =
        (0..ending.point.len()).map(|i| status(descent, &covariance, i, ending.point[i])).collect();
    let evaluations = descent.problem.budget.evaluations;
    Ok(Optimum {
        point: ending.point,
        value: ending.value,
        status,
        covariance,
        integers: Vec::new(),
        evaluations,
    })
}

/// Passes an ending that is an optimum, or gives a better point. `earlier` is where the descent
/// first ended, once better points have kept turning up.
fn examine(
    descent: &mut Descent,
    ending: &Ending,
    earlier: Option<&[f64]>,
) -> Result<Option<Vec<f64>>> {
    let model = descent.problem.model.clone();
    if ending.stop == Stop::Regular {
        let ridge = suspects::ridge_through_walls(descent, ending);
        return if ridge.is_empty() { Ok(None) } else { Err(messages::ridge(&model, &ridge)) };
    }
    let suspects = Suspects::find(descent, ending);
    if ending.stop == Stop::Stalled {
        return Err(messages::stalled(descent, &ending.point, &suspects.steepest));
    }
    for &suspect in suspects.ranked.iter().take(3) {
        match (probe::probe(descent, ending, &suspects, suspect), earlier) {
            (Finding::Optimum, _) if ending.stop == Stop::Flat => {}
            (Finding::Better(point), None) => return Ok(Some(point)),
            (Finding::Better(point), Some(earlier)) => {
                let leaving = suspects::leaving(&model, earlier, &point);
                return Err(match leaving[..] {
                    [] => messages::unsettled(&model, &[suspect]),
                    _ => messages::runaway(&model, &leaving, earlier, &point),
                });
            }
            (Finding::Runaway, _) => {
                let names = if suspects.fading.contains(&suspect) {
                    &suspects.fading[..]
                } else {
                    &[suspect]
                };
                return Err(messages::runaway(&model, names, &ending.mark, &ending.point));
            }
            (Finding::Ridge, _) => {
                let names =
                    if suspects.flat.contains(&suspect) { &suspects.flat[..] } else { &[suspect] };
                return Err(messages::ridge(&model, names));
            }
            _ => return Err(messages::unsettled(&model, &[suspect])),
        }
    }
    if suspects.ranked.is_empty() {
        Err(messages::unsettled(&model, &suspects.steepest))
    } else {
        Ok(None)
    }
}

fn status(descent: &Descent, covariance: &Covariance, i: usize, value: f64) -> Status {
    let coordinate = &descent.problem.model.coordinates()[i];
    match coordinate.state {
        State::Integer => Status::Integer,
        State::Fixed(_) | State::Baseline | State::Unused => Status::Held,
        State::Free if covariance.covers(i) => Status::Interior,
        State::Free if value == f64::INFINITY => Status::Limit,
        State::Free if value == coordinate.lower => Status::Bound(Side::Lower),
        State::Free if value == coordinate.upper => Status::Bound(Side::Upper),
        State::Free => Status::Kink,
    }
}
