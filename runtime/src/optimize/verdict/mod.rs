//! The verdict on where a descent ended: an optimum, or the reason that it is not one.

mod messages;
mod probe;
mod ray;
mod suspects;

use wilks_plan::Side;

pub(super) use messages::{impossible, unbounded};
use probe::Finding;
use suspects::Suspects;

use super::local::{Descent, Ending, Goal, Stop};
use super::{Covariance, Optimum, Status};
use crate::Result;
use crate::model::State;

/// How often a probe may gain a little and restart the descent, before that is a runaway.
const MOST_CRAWLS: usize = 5;
/// How often it may do so at all.
const MOST_RESTARTS: usize = 15;

/// What the examination of an ending calls for.
enum Ruling {
    Accept,
    /// A descent from this better point.
    Restart(Vec<f64>),
    /// More steps from the ending: there is an optimum near it.
    Persist,
}

/// Gives the optimum at an ending, or at a better point that judging it turns up.
pub(super) fn judge(descent: &mut Descent, mut ending: Ending) -> Result<Optimum> {
    // Where the present run of small gains began, and its length.
    let (mut origin, mut crawls) = (Vec::new(), 0);
    let mut adrift = std::mem::take(&mut ending.soared);
    for restarts in 0.. {
        descent.problem.budget.check()?;
        match ending.stop {
            Stop::Regular if probe::at_bounds(&ending).next().is_none() => break,
            Stop::Impossible => return Err(impossible(&mut descent.problem, &ending.point)),
            Stop::Unbounded => return Err(unbounded(&descent.problem.model, &ending)),
            _ if crawls == 0 => origin.clone_from(&ending.point),
            _ => {}
        }
        let ruling = as_reached(descent, &mut ending, |descent, ending| {
            examine(descent, ending, &origin, crawls == MOST_CRAWLS)
        });
        descent.problem.budget.check()?;
        let next = match ruling? {
            Ruling::Accept => break,
            Ruling::Restart(point) => descent.run_warm(&point, Goal::FIT),
            Ruling::Persist => {
                descent.run_warm(&ending.point, Goal { patience: usize::MAX, ..Goal::FIT })
            }
        };
        crawls = if next.value < ending.value - 0.1 && restarts + MOST_CRAWLS < MOST_RESTARTS {
            0
        } else {
            crawls + 1
        };
        ending = next;
    }
    let Some(covariance) = ending.covariance.take().filter(|_| ending.smoothing.is_empty()) else {
        let suspects = as_reached(descent, &mut ending, Suspects::find);
        return Err(messages::singular(&descent.problem.model, &suspects.flat));
    };
    // That far along a runaway, rounding passes for curvature. The sign is an error as large as the estimate.
    adrift.retain(|&i| {
        covariance.covers(i) && 4.0 * covariance.variance(i) > ending.point[i].powi(2)
    });
    if !adrift.is_empty() {
        let below = vec![0.0; ending.point.len()];
        return Err(messages::runaway(&descent.problem.model, &adrift, &below, &ending.point));
    }
    let status =
        (0..ending.point.len()).map(|i| status(descent, &covariance, i, ending.point[i])).collect();
    let (point, value) = (ending.point, ending.value);
    Ok(Optimum { point, value, status, covariance, integers: Vec::new() })
}

/// Does some work on the problem as it was at an ending: its kinks smoothed, or their corners held.
fn as_reached<T>(
    descent: &mut Descent,
    ending: &mut Ending,
    work: impl FnOnce(&mut Descent, &Ending) -> T,
) -> T {
    let held = descent.problem.held.clone();
    ending.kinked.iter().for_each(|&i| descent.problem.held[i] = true);
    if !ending.smoothing.is_empty() {
        descent.problem.evaluator.smoothing.clone_from(&ending.smoothing);
        ending.value = descent.value_at(&ending.point);
    }
    let result = work(descent, ending);
    descent.problem.evaluator.smoothing.fill(0.0);
    descent.problem.held = held;
    result
}

/// Rules on an ending that small gains have led to from `origin`. If `is_last`, it cannot go on.
fn examine(
    descent: &mut Descent,
    ending: &Ending,
    origin: &[f64],
    is_last: bool,
) -> Result<Ruling> {
    let model = descent.problem.model.clone();
    if ending.stop == Stop::Regular {
        let ridge = suspects::ridge_through_walls(descent, ending);
        let ridge =
            if ridge.is_empty() { probe::ridge_from_bound(descent, ending) } else { Some(ridge) };
        return ridge.map_or(Ok(Ruling::Accept), |ridge| Err(messages::ridge(&model, &ridge)));
    }
    if ending.stop == Stop::Stiff {
        let scalars = model.plan().ode.iter().flat_map(|ode| &ode.parameters);
        let used: Vec<usize> = scalars.map(|&parameter| model.span(parameter).start).collect();
        return Err(messages::stalled(descent, &ending.point, &used));
    }
    let suspects = Suspects::find(descent, ending);
    let leaving = suspects::leaving(&model, origin, &ending.point);
    // Where rounding alone moves the objective this much, probes can show nothing.
    if (ending.stop == Stop::Stalled || ending.noise >= 0.1) && leaving.is_empty() {
        return Err(messages::stalled(descent, &ending.point, &suspects.steepest));
    }
    let among = |group: &[usize], suspect| {
        if group.contains(&suspect) { group.to_vec() } else { vec![suspect] }
    };
    let mut unclear = Vec::new();
    for &suspect in suspects.ranked.iter().take(3) {
        return match probe::probe(descent, ending, &suspects, suspect) {
            Finding::Optimum if ending.stop == Stop::Flat => continue,
            Finding::Unclear if leaving.is_empty() => {
                unclear.push(suspect);
                continue;
            }
            Finding::Optimum if !is_last => Ok(Ruling::Persist),
            Finding::Better(point) if !is_last => Ok(Ruling::Restart(point)),
            Finding::Optimum => Err(messages::unsettled(&model, &[suspect])),
            _ if !leaving.is_empty() => {
                Err(messages::runaway(&model, &leaving, origin, &ending.point))
            }
            Finding::Runaway => Err(messages::runaway(
                &model,
                &among(&suspects.fading, suspect),
                &ending.mark,
                &ending.point,
            )),
            Finding::Ridge => Err(match ray::find(descent, ending, &suspects) {
                Some((blamed, foot)) => messages::runaway(&model, &blamed, &foot, &ending.point),
                None => messages::ridge(&model, &among(&suspects.flat, suspect)),
            }),
            Finding::Better(_) | Finding::Unclear => Err(messages::unsettled(&model, &[suspect])),
        };
    }
    if suspects.ranked.is_empty() || !unclear.is_empty() {
        Err(messages::unsettled(&model, &unclear))
    } else {
        Ok(Ruling::Accept)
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
