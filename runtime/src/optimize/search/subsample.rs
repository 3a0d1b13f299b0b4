//! Large data: the starts compete on a subsample, so that few passes see every row.

use super::multistart::{self, Agenda};
use crate::Model;
use crate::optimize::Options;
use crate::optimize::local::{Descent, Ending, Finish, Goal, Stop};
use crate::optimize::starts::Starts;

/// Each subsample has this share of the rows of the next.
const GROWTH: usize = 16;

/// The relative error allowed in the Hessian of a large fit. Standard errors have half of it.
const CURVATURE: f64 = 4e-5;

/// The endings of the starts, on all rows.
pub(super) fn explore(descent: &mut Descent, options: &Options) -> Vec<Ending> {
    let model = descent.problem.model.clone();
    let rows = model.swept_rows();
    let least = (40 * model.coordinates().len()).max(600).max((rows / 256).min(4000));
    // The sizes of the subsamples, the least last.
    let mut sizes = Vec::new();
    if options.starts.is_none() && rows >= 8 * least {
        sizes.extend(
            std::iter::successors(Some(rows / GROWTH), |size| Some(size / GROWTH))
                .take_while(|&size| size >= 4 * least),
        );
        sizes.push(least);
    }
    // A start need be possible only on the rows that it descends on.
    let explore = |descent: &mut Descent, goal: Goal, is_subsample: bool| {
        let starts = Starts::new(&model, &mut descent.problem.evaluator);
        let agenda = Agenda { starts: &starts, neighbour: None, integers: &[], is_subsample };
        multistart::explore(descent, &agenda, goal, options)
    };
    while let Some(size) = sizes.pop() {
        descent.problem.switch(&model.subsample(size, options.settings()));
        let endings = explore(descent, rough(rows, size), true);
        // A rare level or event can leave a subsample without an optimum. A larger one may have it.
        let endings = climb(descent, &model, endings, size, &sizes);
        if let Some(endings) = endings {
            return endings;
        } else if sizes.is_empty() {
            descent.problem.switch(&model);
        }
    }
    explore(descent, Goal::FIT, false)
}

/// The goal for a subsample: a tenth of its own standard errors, in those of all the rows.
fn rough(rows: usize, size: usize) -> Goal<'static> {
    let distance = 0.1 * (rows as f64 / size as f64).sqrt();
    Goal::new(Finish::Verified { curvature: 0.03, distance })
}

/// Takes the optima of a subsample through the larger `sizes` to all rows, keeping at each size
/// those that sampling error could yet make the best. `None` if the subsample misled.
fn climb<'a>(
    descent: &mut Descent<'a>,
    model: &Model<'a>,
    mut endings: Vec<Ending>,
    mut size: usize,
    sizes: &[usize],
) -> Option<Vec<Ending>> {
    let rows = model.swept_rows();
    for next in sizes.iter().rev().copied().chain([rows]) {
        let best = multistart::take_best(&mut endings);
        if best.stop != Stop::Regular {
            return None;
        }
        // In the subsample's own units, the difference of two fits has a deviation of about √(2Δ).
        let margin = 15.0 * rows as f64 / size as f64;
        endings.retain(|other| {
            let gap = other.value - best.value;
            matches!(other.stop, Stop::Regular | Stop::Outdone)
                && gap < margin
                && gap > 1e-3 * margin / 15.0
        });
        endings.sort_by(|a, b| a.value.total_cmp(&b.value));
        endings.dedup_by(|a, b| a.value - b.value < 1e-3 * margin);
        endings.truncate(4);
        let (larger, goal) = match next == rows {
            true => (
                model.clone(),
                Goal::new(Finish::Verified { curvature: CURVATURE, distance: 5e-6 }),
            ),
            false => {
                (model.subsample(next, descent.problem.evaluator.settings()), rough(rows, next))
            }
        };
        let mut best = if next == rows {
            descent.scale_up(&larger, (&best, size), goal, CURVATURE)
        } else {
            descent.problem.switch(&larger);
            descent.run_warm(&best.point, goal)
        };
        descent.keep_face(&mut best);
        let mut climbed = vec![best];
        for other in &endings {
            let ending = descent.run_warm(&other.point, Goal { rivals: &climbed, ..goal });
            climbed.push(ending);
        }
        (endings, size) = (climbed, next);
    }
    let has_ended = |ending: &Ending| matches!(ending.stop, Stop::Regular | Stop::Flat);
    endings.iter().any(has_ended).then_some(endings)
}
