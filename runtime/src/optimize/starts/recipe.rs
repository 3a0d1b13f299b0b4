//! Following the compiler's recipe to one point.

use std::cell::Cell;

use smallvec::SmallVec;
use wilks_plan::{Regression, StartStep};

use super::bounds::Bounds;
use super::describe::Describe;
use super::draws::draw;
use super::regress::Regress;
use crate::math::{Columns, dispatch};
use crate::model::{Evaluator, Excerpt, Model};

/// With fewer rows of use than this among those picked, all the rows are read.
const FEWEST_USEFUL: usize = 8;

thread_local! {
    /// A step's outputs and a regression's design, kept because clearing new ones takes as long as a step.
    static COLUMNS: Cell<[Columns; 2]> = Cell::default();
}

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

/// The rows that a recipe reads of each row set, unless it must read them all.
pub(super) struct Sample(SmallVec<[Excerpt; 1]>);

impl Sample {
    pub fn new(model: &Model) -> Self {
        let mut excerpts = SmallVec::<[Excerpt; 1]>::new();
        for step in &model.plan().starts.steps {
            let set = match *step {
                StartStep::Describe { rows, .. } | StartStep::Regress(Regression { rows, .. }) => {
                    rows
                }
                StartStep::Set { .. } => continue,
            };
            if excerpts.iter().all(|excerpt| excerpt.set != set) {
                excerpts.push(model.excerpt(set, spread(model.row_count(set))));
            }
        }
        Self(excerpts)
    }

    /// Gives `read` the rows of a row set, with how many of them must be of use. If too few are,
    /// it gets all the rows.
    fn read(
        &self,
        model: &Model,
        set: usize,
        manner: Manner,
        read: &mut dyn FnMut(&Excerpt, usize) -> bool,
    ) {
        let Some(excerpt) = self.0.iter().find(|excerpt| excerpt.set == set) else { return };
        if excerpt.rows() == model.row_count(set) {
            read(excerpt, 0);
        } else if manner.is_thorough || !read(excerpt, FEWEST_USEFUL) {
            read(&model.excerpt(set, None), 0);
        }
    }

    /// The point that the recipe gives. `slots` keeps the descriptions of data from an earlier run, if
    /// it is not empty.
    pub fn follow(
        &self,
        model: &Model,
        evaluator: &mut Evaluator,
        bounds: &Bounds,
        slots: &mut Vec<f64>,
        manner: Manner,
    ) -> Vec<f64> {
        let (recipe, mut columns) = (&model.plan().starts, COLUMNS.take());
        let [outputs, design] = &mut columns;
        let knows_data = !slots.is_empty() && !manner.is_thorough;
        slots.resize(recipe.slots, f64::NAN);
        for (number, &slot) in recipe.draws.iter().enumerate() {
            slots[slot] = draw(manner.candidate, number);
        }
        let mut point = bounds.plain_point();
        for step in &recipe.steps {
            match *step {
                StartStep::Describe { is_data: true, .. } if knows_data => {}
                StartStep::Describe { rows, ref program, slot, .. } => {
                    self.read(model, rows, manner, &mut |excerpt, fewest| {
                        let levels = 2..usize::MAX;
                        evaluator.columns_given(program, excerpt, &point, slots, levels, outputs);
                        let useful = dispatch(Describe { outputs, slots: &mut slots[slot..] });
                        useful >= fewest || manner.candidate > 0
                    });
                }
                StartStep::Regress(ref regression) => {
                    self.read(model, regression.rows, manner, &mut |excerpt, fewest| {
                        let (program, seed) = (&regression.program, 2..3);
                        evaluator.columns_given(program, excerpt, &point, slots, seed, outputs);
                        let (point, is_flat) = (&mut point[..], manner.is_flat);
                        dispatch(Regress {
                            model,
                            bounds,
                            regression,
                            excerpt,
                            outputs,
                            design,
                            is_flat,
                            fewest,
                            point,
                        })
                    });
                }
                StartStep::Set { parameter, ref program } => {
                    let value = evaluator.scalar_given(program, &point, slots);
                    for at in model.span(parameter).filter(|_| value.is_finite()) {
                        point[at] = bounds.confine(at, value);
                    }
                }
            }
        }
        if columns.iter().all(Columns::is_small) {
            COLUMNS.set(columns);
        }
        point
    }
}

/// Some of `rows` rows, unless they are few: one from each of equal stretches, at a place that no
/// period in the data can follow.
fn spread(rows: usize) -> Option<Vec<u32>> {
    let count = (rows / 32).clamp(256, 1024);
    let stretch = rows as f64 / count as f64;
    let pick = |number: usize| ((number as f64 + draw(number, 0)) * stretch) as u32;
    (rows > count).then(|| (0..count).map(pick).collect())
}
