//! The verdict on where a descent ended: an optimum, or the reason that it is not one.

mod horizon;
mod impossible;
mod messages;
mod probe;
mod ray;
mod suspects;

use wilks_plan::Side;

pub(super) use impossible::impossible;
pub(super) use messages::unbounded;
use probe::Finding;
use suspects::Suspects;

use super::local::{Descent, Ending, Goal, Stop};
use super::{Covariance, Optimum, Status};
use crate::model::State;
use crate::{Error, ErrorKind, Result};

/// How often a probe may gain a little and restart the descent, before that is a runaway.
const MOST_CRAWLS: usize = 5;
/// How often it may do so at all.
const MOST_RESTARTS: usize = 15;
/// How many suspects are followed far, at two refits each or more.
const MOST_FOLLOWED: usize = 6;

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
    suspects::note_resting(descent, &mut ending);
    for restarts in 0.. {
        descent.problem.budget.check()?;
        match ending.stop {
            Stop::Impossible => return Err(impossible(&mut descent.problem, &ending.point)),
            Stop::Unbounded => return Err(unbounded(&descent.problem.model, &ending)),
            _ if suspects::out_of_digits(&descent.problem.model, &ending).next().is_some() => {
                let model = &descent.problem.model;
                ending.escaped =
                    suspects::out_of_digits(model, &ending).map(|i| (i, true)).collect();
                return Err(unbounded(model, &ending));
            }
            Stop::Regular if probe::at_bounds(&ending).next().is_none() => break,
            _ if crawls == 0 => origin.clone_from(&ending.point),
            _ => {}
        }
        let ruling = as_reached(descent, &mut ending, |descent, ending| {
            let ruling = examine(descent, ending, &origin, crawls == MOST_CRAWLS);
            let is_in_doubt = match &ruling {
                Ok(ruling) => matches!(ruling, Ruling::Accept) && ending.stop != Stop::Regular,
                Err(error) => {
                    error.kind() != ErrorKind::NoFiniteOptimum && ending.stop != Stop::Stiff
                }
            };
            is_in_doubt.then(|| wider_look(descent, ending)).flatten().map_or(ruling, Err)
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
        return Err(as_reached(descent, &mut ending, |descent, ending| {
            let suspects = Suspects::find(descent, ending);
            wider_look(descent, ending)
                .unwrap_or_else(|| messages::singular(&descent.problem.model, &suspects.flat))
        }));
    };
    // That far along a runaway, rounding passes for curvature. The sign is an error as large as the estimate.
    adrift.retain(|&i| {
        covariance.covers(i) && 4.0 * covariance.variance(i) > ending.point[i].powi(2)
    });
    if !adrift.is_empty() {
        let below = vec![0.0; ending.point.len()];
        return Err(messages::runaway(&descent.problem.model, &adrift, &below, &ending.point));
    }
    let runaway = as_reached(descent, &mut ending, |descent, ending| {
        let vague = suspects::vague(descent, ending, &covariance);
        horizon::find(descent, ending, &vague)
    });
    descent.problem.budget.check()?;
    runaway.map_or(Ok(()), Err)?;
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

/// The error for a runaway that the probes missed, if a wider look at an irregular ending shows one.
fn wider_look(descent: &mut Descent, ending: &Ending) -> Option<Error> {
    horizon::on_bound(descent, ending).or_else(|| {
        let Suspects { steepest, mut ranked, .. } = Suspects::find(descent, ending);
        if ranked.is_empty() {
            ranked.extend((0..ending.point.len()).filter(|&i| !descent.problem.held[i]));
        }
        ranked.truncate(MOST_FOLLOWED);
        ranked.extend(steepest.into_iter().find(|i| !ranked.contains(i)));
        horizon::find(descent, ending, &ranked)
    })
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
        State::Free if covariance.is_walled(i) => Status::Edge,
        State::Free => Status::Kink,
    }
}
