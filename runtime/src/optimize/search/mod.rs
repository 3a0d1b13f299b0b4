//! The whole fit: starts, subsamples and integers, ending in the verdict.

mod branches;
mod integers;
mod multistart;
mod refit;
mod subsample;

pub(crate) use branches::{Branches, has_exchanged_twins, may_branch, other_hills, spike_from};
pub(crate) use refit::Refitter;

use super::local::{Descent, Goal};
use super::verdict::judge;
use super::{Optimum, Options};
use crate::model::State;
use crate::progress::Progress;
use crate::{Model, Result};

/// The whole default fit. It checks `options`, and installs their threads.
pub(crate) fn search(model: &Model, options: &Options) -> Result<Optimum> {
    options.check()?;
    model.refuse_too_dense()?;
    options.install(|| {
        let mut descent = Descent::new(model, options);
        if has_integers(model) {
            return integers::enumerate(&mut descent, options);
        }
        descent.problem.budget.progress = Some(Progress::new("fitting", None, options.progress));
        let endings = subsample::explore(&mut descent, options);
        multistart::choose(&mut descent, endings)
    })
}

/// A fit, with the verdict, from this point alone: for a better optimum that a profile has found.
pub(crate) fn polish(model: &Model, point: &[f64], options: &Options) -> Result<Optimum> {
    let mut descent = Descent::new(model, options);
    let ending = descent.run_warm(point, Goal::FIT);
    let mut optimum = judge(&mut descent, ending)?;
    if has_integers(model) {
        optimum.integers = integers::enumerate(&mut descent, options)?.integers;
        integers::record(model, &mut optimum);
    }
    Ok(optimum)
}

fn has_integers(model: &Model) -> bool {
    model.coordinates().iter().any(|coordinate| coordinate.state == State::Integer)
}
