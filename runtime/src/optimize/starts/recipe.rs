//! Following the compiler's recipe to one point.

use wilks_plan::{Program, StartStep};

use super::bounds::Bounds;
use super::describe::describe;
use super::draws::draw;
use super::regress::regress;
use crate::model::{Evaluator, Model};

/// With fewer rows of use than this among those picked, all the rows are read.
const FEWEST_USEFUL: usize = 8;

/// How a recipe is followed.
#[derive(Clone, Copy, Default)]
pub(super) struct Manner {
    /// Which candidate it is. Number 0 is the best guess.
    pub candidate: usize,
    /// Whether it reads every row, and so sees the extremes.
    pub is_thorough: bool,
    /// Whether it leaves slopes at 0 where it can.
    pub is_flat: bool,
}

/// The point that the recipe gives. `slots` keeps the descriptions of data from an earlier run, if
/// it is not empty.
pub(super) fn follow(
    model: &Model,
    evaluator: &mut Evaluator,
    bounds: &Bounds,
    slots: &mut Vec<f64>,
    manner: Manner,
) -> Vec<f64> {
    let recipe = &model.plan().starts;
    let knows_data = !slots.is_empty() && !manner.is_thorough;
    slots.resize(recipe.slots, f64::NAN);
    for (number, &slot) in recipe.draws.iter().enumerate() {
        slots[slot] = draw(manner.candidate, number);
    }
    let picks = |rows: usize| if manner.is_thorough { None } else { spread(model.row_count(rows)) };
    let mut point = bounds.plain_point();
    for step in &recipe.steps {
        let mut run = |program: &Program, rows, picked: Option<&[u32]>, slots: &[f64]| {
            evaluator.columns_given(program, Some(rows), &point, picked, None, slots)
        };
        match *step {
            StartStep::Describe { is_data: true, .. } if knows_data => {}
            StartStep::Describe { rows, ref program, slot, .. } => {
                for picked in [picks(rows).as_deref(), None] {
                    let mut outputs = run(program, rows, picked, slots);
                    let [weights, values, levels @ ..] = &mut outputs[..] else { break };
                    let levels: Vec<f64> =
                        levels.iter().filter_map(|level| level.first().copied()).collect();
                    let useful = describe(weights, values, &levels, &mut slots[slot..]);
                    if useful >= FEWEST_USEFUL || picked.is_none() || manner.candidate > 0 {
                        break;
                    }
                }
            }
            StartStep::Regress(ref regression) => {
                let mut picked = picks(regression.rows);
                let mut outputs =
                    run(&regression.program, regression.rows, picked.as_deref(), slots);
                let useful = outputs[0].iter().filter(|&&weight| weight > 0.0).count();
                if useful < FEWEST_USEFUL && picked.take().is_some() {
                    outputs = run(&regression.program, regression.rows, None, slots);
                }
                let rows = (&outputs[..], picked.as_deref());
                regress((model, bounds), regression, rows, manner.is_flat, &mut point);
            }
            StartStep::Set { parameter, ref program } => {
                let value = evaluator.scalar_given(program, &point, slots);
                for at in model.span(parameter).filter(|_| value.is_finite()) {
                    point[at] = bounds.confine(at, value);
                }
            }
        }
    }
    point
}

/// Some of `rows` rows, unless they are few: one from each of equal stretches, at a place that no
/// period in the data can follow.
fn spread(rows: usize) -> Option<Vec<u32>> {
    let count = (rows / 32).clamp(256, 1024);
    let stretch = rows as f64 / count as f64;
    let pick = |number: usize| ((number as f64 + draw(number, 0)) * stretch) as u32;
    (rows > count).then(|| (0..count).map(pick).collect())
}
