//! Integer parameters, found by fitting the rest at every combination of their values.

use rayon::prelude::*;

use super::multistart::{self, Agenda};
use crate::model::State;
use crate::optimize::local::{Descent, Ending, Goal, Stop};
use crate::optimize::starts::Starts;
use crate::optimize::verdict::judge;
use crate::optimize::{Combination, Optimum, Options};
use crate::progress::Progress;
use crate::{Error, ErrorKind, Model, Result};

/// How many combinations, evenly spread, get every start when the model may have several optima.
/// The others start from their neighbour's optimum.
const EXPLORED: usize = 200;

/// The most runs of neighbouring combinations, each of which is a task.
const MOST_STRETCHES: usize = 64;

fn integer_coordinates(model: &Model) -> impl Iterator<Item = usize> {
    (0..model.coordinates().len()).filter(|&i| model.coordinates()[i].state == State::Integer)
}

/// What the stretches of combinations share.
struct Enumeration<'e> {
    /// Each integer coordinate, with its least value and the number of its values.
    ranges: Vec<(usize, f64, usize)>,
    count: usize,
    starts: Starts,
    options: &'e Options,
    progress: Progress,
}

/// What a stretch of combinations came to.
struct Stretch {
    combinations: Vec<Combination>,
    best: Ending,
    has_regular: bool,
}

/// The optimum over every combination. The first wins a tie.
pub(super) fn enumerate(descent: &mut Descent, options: &Options) -> Result<Optimum> {
    let model = descent.problem.model.clone();
    let range = |i: usize| {
        let (least, greatest) =
            (model.coordinates()[i].lower.ceil(), model.coordinates()[i].upper.floor());
        (i, least, (greatest - least) as usize + 1)
    };
    let count = model.integer_combinations()?;
    let enumeration = Enumeration {
        ranges: integer_coordinates(&model).map(range).collect(),
        count,
        starts: Starts::new(&model, &mut descent.problem.evaluator),
        options,
        progress: Progress::new("integers", Some(count), options.progress),
    };
    // Each stretch starts cold, so their length depends on the work alone, and so do the bits.
    let is_light = model.plan().starts.unimodal && model.swept_rows() < 2000;
    let length = count.div_ceil(MOST_STRETCHES).max(if is_light { 64 } else { 8 });
    let is_limited = options.max_evaluations.is_some() || options.time_limit.is_some();
    let stretches: Vec<Stretch> = if options.is_parallel() && count > 2 * length && !is_limited {
        let fit = |first| enumeration.fit(&mut Descent::new(&model, options), first, length);
        (0..count).into_par_iter().step_by(length).map(fit).collect::<Result<_>>()?
    } else {
        let fit = |first| {
            let mut own = Descent::new(&model, options);
            std::mem::swap(&mut own.problem.budget, &mut descent.problem.budget);
            let stretch = enumeration.fit(&mut own, first, length);
            descent.problem.budget = own.problem.budget;
            stretch
        };
        (0..count).step_by(length).map(fit).collect::<Result<_>>()?
    };
    let has_regular = stretches.iter().any(|stretch| stretch.has_regular);
    let (combinations, mut endings): (Vec<_>, Vec<_>) =
        stretches.into_iter().map(|stretch| (stretch.combinations, stretch.best)).unzip();
    let best = multistart::take_best(&mut endings);
    let point = best.point.clone();
    descent.begin(&point);
    let mut optimum = judge(descent, best).map_err(|error| match error.kind() {
        ErrorKind::NotIdentified if has_regular => unidentified_at(&model, &point, &error),
        _ => error,
    })?;
    optimum.integers = combinations.into_iter().flatten().collect();
    record(&model, &mut optimum);
    Ok(optimum)
}

impl Enumeration<'_> {
    /// The integer coordinates with their values, in the combination of this lexical rank.
    fn integers(&self, mut rank: usize) -> Vec<(usize, f64)> {
        let mut integers = vec![(0, 0.0); self.ranges.len()];
        for (own, &(i, least, count)) in integers.iter_mut().zip(&self.ranges).rev() {
            (*own, rank) = ((i, least + (rank % count) as f64), rank / count);
        }
        integers
    }

    /// Fits up to `length` combinations from rank `first`, each from the optimum of the one before.
    fn fit(&self, descent: &mut Descent, first: usize, length: usize) -> Result<Stretch> {
        let is_unimodal = descent.problem.model.plan().starts.unimodal;
        let (mut combinations, mut best) = (Vec::new(), Vec::<Ending>::new());
        let mut neighbour: Option<Vec<f64>> = None;
        for rank in first..self.count.min(first + length) {
            self.progress.step();
            let integers = self.integers(rank);
            let is_explored = !is_unimodal && rank % self.count.div_ceil(EXPLORED) == 0;
            let warm = neighbour.as_mut().filter(|_| !is_explored).map(|point| {
                integers.iter().for_each(|&(i, value)| point[i] = value);
                descent.run_warm(point, Goal::FIT)
            });
            let ending = warm.filter(|ending| ending.stop == Stop::Regular).unwrap_or_else(|| {
                let agenda = Agenda {
                    starts: &self.starts,
                    neighbour: neighbour.as_deref(),
                    integers: &integers,
                    is_subsample: false,
                };
                multistart::take_best(&mut multistart::explore(
                    descent,
                    &agenda,
                    Goal::FIT,
                    self.options,
                ))
            });
            descent.problem.budget.check()?;
            let is_lost = matches!(ending.stop, Stop::Unbounded | Stop::Stalled);
            combinations.push(Combination {
                integers: integers.iter().map(|&(_, value)| value).collect(),
                value: if is_lost { f64::NAN } else { ending.value },
            });
            if ending.stop == Stop::Regular {
                ending.point.clone_into(neighbour.get_or_insert_default());
            }
            best.push(ending);
            best = vec![multistart::take_best(&mut best)];
        }
        Ok(Stretch { combinations, best: best.remove(0), has_regular: neighbour.is_some() })
    }
}

/// For a parameter that the best combination leaves idle, though another does not.
fn unidentified_at(model: &Model, point: &[f64], error: &Error) -> Error {
    let integers =
        integer_coordinates(model).map(|i| format!("`{}` = {}", model.name(i), point[i]));
    let (integers, cause) = (integers.collect::<Vec<_>>().join(", "), error.to_string());
    let cause = cause.split_once(':').map_or(&cause[..], |(cause, _)| cause);
    let message = format!(
        "the best fit has {integers}, and there {cause}, though other integers have no such fault; \
         add a prior, or `fix` what is idle, or fit each hypothesis as a model of its own and `compare` them"
    );
    Error::new(ErrorKind::NotIdentified, message)
}

/// Gives the optimum's own combination its value.
pub(super) fn record(model: &Model, optimum: &mut Optimum) {
    let integers: Vec<f64> = integer_coordinates(model).map(|i| optimum.point[i]).collect();
    if let Some(own) = optimum.integers.iter_mut().find(|each| each.integers == integers) {
        own.value = optimum.value;
    }
}
