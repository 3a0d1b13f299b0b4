//! Integer parameters, found by fitting the rest at every combination of their values.

use super::multistart::{self, Agenda};
use crate::model::State;
use crate::optimize::local::{Descent, Ending, Goal, Stop};
use crate::optimize::starts::Starts;
use crate::optimize::verdict::judge;
use crate::optimize::{Combination, Optimum, Options};
use crate::progress::Progress;
use crate::{Model, Result};

/// How many combinations, evenly spread, get every start when the model may have several optima.
/// The others start from their neighbour's optimum.
const EXPLORED: usize = 200;

fn integer_coordinates(model: &Model) -> impl Iterator<Item = usize> {
    (0..model.coordinates().len()).filter(|&i| model.coordinates()[i].state == State::Integer)
}

/// The optimum over every combination. The first wins a tie.
pub(super) fn enumerate(descent: &mut Descent, options: &Options) -> Result<Optimum> {
    let model = descent.problem.model.clone();
    let range =
        |i: usize| (model.coordinates()[i].lower.ceil(), model.coordinates()[i].upper.floor());
    let count = model.integer_combinations()?;
    let starts = Starts::new(&model, &mut descent.problem.evaluator);
    let mut integers: Vec<(usize, f64)> =
        integer_coordinates(&model).map(|i| (i, range(i).0)).collect();
    let (mut combinations, mut best) = (Vec::with_capacity(count), Vec::<Ending>::new());
    let mut neighbour: Option<Vec<f64>> = None;
    let progress = Progress::new("integers", Some(count), options.progress);
    for index in 0..count {
        progress.step();
        let is_explored = !model.plan().starts.unimodal && index % count.div_ceil(EXPLORED) == 0;
        let warm = neighbour.as_mut().filter(|_| !is_explored).map(|point| {
            integers.iter().for_each(|&(i, value)| point[i] = value);
            descent.run_warm(point, Goal::FIT)
        });
        let ending = warm.filter(|ending| ending.stop == Stop::Regular).unwrap_or_else(|| {
            let agenda = Agenda {
                starts: &starts,
                neighbour: neighbour.as_deref(),
                integers: &integers,
                is_subsample: false,
            };
            multistart::take_best(&mut multistart::explore(descent, &agenda, Goal::FIT, options))
        });
        descent.problem.budget.check()?;
        let value = if matches!(ending.stop, Stop::Unbounded | Stop::Stalled) {
            f64::NAN
        } else {
            ending.value
        };
        combinations.push(Combination {
            integers: integers.iter().map(|&(_, value)| value).collect(),
            value,
        });
        if ending.stop == Stop::Regular {
            ending.point.clone_into(neighbour.get_or_insert_default());
        }
        best.push(ending);
        best = vec![multistart::take_best(&mut best)];
        for (i, value) in integers.iter_mut().rev() {
            let (least, greatest) = range(*i);
            *value = if *value < greatest { *value + 1.0 } else { least };
            if *value != least {
                break;
            }
        }
    }
    let mut optimum = judge(descent, multistart::take_best(&mut best))?;
    optimum.integers = combinations;
    record(&model, &mut optimum);
    Ok(optimum)
}

/// Gives the optimum's own combination its value.
pub(super) fn record(model: &Model, optimum: &mut Optimum) {
    let integers: Vec<f64> = integer_coordinates(model).map(|i| optimum.point[i]).collect();
    if let Some(own) = optimum.integers.iter_mut().find(|each| each.integers == integers) {
        own.value = optimum.value;
    }
}
