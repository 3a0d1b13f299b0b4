//! A recipe for starting values, from each family's moments and the form of its arguments.

mod algebra;
mod recipe;

mod aim;
mod magnitudes;
mod mixture;
mod ode;
mod unimodal;

use wilks_plan::{Role, Shape, Starts};

use self::algebra::terms;
use self::magnitudes::Wanted;
use self::recipe::{Doubts, Focus, Recipe};
use super::builder::Builder;
use crate::families::{Distribution, Sample};
use crate::graph::{Node, Rows};
use crate::lower::{Lowered, Sampling, Statement};

/// Data speak first, then terms of the user's own, then priors.
pub fn plan(model: &Lowered, builder: &mut Builder) -> Starts {
    let mut recipe = Recipe::new(model, builder);
    recipe.starts.unimodal = unimodal::is_unimodal(model);
    if let Some(ode) = &model.ode {
        recipe.start_equations(ode);
    }
    recipe.start_observations();
    recipe.start_custom_terms();
    recipe.start_priors();
    for statement in &model.statements {
        recipe.settle(statement.contribution.value, Wanted::ANY);
    }
    let (candidates, kept) = search_size(&recipe.doubts, recipe.starts.draws.len());
    let is_safe = recipe.starts.unimodal && model.statements.iter().all(has_safe_arguments);
    Starts { candidates, kept, is_safe, ..recipe.starts }
}

/// Whether no row can fail a requirement, as one can with an identity link.
fn has_safe_arguments(statement: &Statement) -> bool {
    let samplings = statement.sampling.iter();
    let mut requirements = samplings.flat_map(|own| own.distribution.family().requirements());
    statement.role == Role::Observed
        && requirements.all(|own| own.holds.is_data() || own.value.as_parameter().is_some())
}

/// How many further candidates to rank, and how many of them to fit from.
fn search_size(doubts: &Doubts, draws: usize) -> (usize, usize) {
    let Doubts { guesses, cuts, is_periodic } = *doubts;
    let for_guesses = match guesses {
        _ if is_periodic => 1024,
        0 => 0,
        _ => 2 << (2 * guesses.min(4)),
    };
    let for_others = 2 + draws.min(6) / 2 + 2 * cuts.min(4).pow(4);
    (for_guesses.max(for_others), (2 * guesses + 2 * cuts).clamp(2, 12))
}

/// The rows of a `~` statement, with a typical value for each.
fn focus_on(statement: &Statement, distribution: &Distribution) -> Focus {
    let ([mut lo, hi], support) = (statement.contribution.range, distribution.family().support());
    let mut focus = Focus { rows: statement.rows, ..Focus::on(lo) };
    focus.weight = statement.where_taken(statement.weight.unwrap_or(1.0.into()), 0.0);
    if lo != hi {
        if support.lo.is_data() && !hi.is(f64::INFINITY) {
            lo = lo.at_least(support.lo);
        }
        focus.is_open = hi.equal(f64::INFINITY);
        focus.value =
            focus.is_open.select(lo, lo.equal(f64::NEG_INFINITY).select(hi, 0.5 * (lo + hi)));
    }
    focus
}

impl<'a> Recipe<'a> {
    fn samplings(&self, is_wanted: fn(Role) -> bool) -> Vec<(&'a Statement, &'a Sampling)> {
        let statements = self.model.statements.iter().filter(|statement| is_wanted(statement.role));
        statements.filter_map(|statement| Some((statement, statement.sampling.as_ref()?))).collect()
    }

    /// Branches that share a distribution, as events and censored times do, make one sample.
    fn start_observations(&mut self) {
        let mut samples: Vec<(&Distribution, Focus)> = Vec::new();
        for (statement, Sampling { distribution, .. }) in
            self.samplings(|role| role == Role::Observed)
        {
            let new = focus_on(statement, distribution);
            let rows = |focus: &Focus| focus.rows.map(Rows::canonical);
            match samples
                .iter_mut()
                .find(|(d, old)| d.is_same(distribution) && rows(old) == rows(&new))
            {
                Some((_, old)) => {
                    let is_old = old.weight.greater(0.0);
                    old.value = is_old.select(old.value, new.value);
                    old.is_open = is_old.select(old.is_open, new.is_open);
                    old.weight = is_old.select(old.weight, new.weight);
                }
                None => samples.push((distribution, new)),
            }
        }
        for (distribution, focus) in samples {
            self.focused(focus, |recipe| recipe.start(distribution));
        }
    }

    /// Densities taken at one value are treated as the arms of a mixture. What is left is guessed
    /// from each term's being near 1.
    fn start_custom_terms(&mut self) {
        let model = self.model;
        for statement in model.statements.iter().filter(|s| s.role == Role::CustomLikelihood) {
            let value = statement.contribution.value;
            let weight = statement.where_taken(statement.weight.unwrap_or(1.0.into()), 0.0);
            let focus = Focus { rows: statement.rows, weight, ..Focus::on(0.0.into()) };
            let is_used = |x: Node| x.rows().is_some() && value.contains(|node| node == x);
            for &(ref first, x) in model.densities.iter().filter(|&&(_, x)| is_used(x)) {
                let at_x = model.densities.iter().filter(|(_, other)| *other == x);
                let mut arms: Vec<Distribution> = at_x.map(|(arm, _)| arm.clone()).collect();
                arms.dedup_by(|a, b| a.is_same(b));
                arms.retain(|arm| !arm.arguments().iter().all(|&argument| self.is_known(argument)));
                self.focused(Focus { value: x, ..focus }, |recipe| {
                    recipe.settle(
                        x,
                        Wanted { is_positive: first.family().support().lo.is(0.0), ..Wanted::ANY },
                    );
                    recipe.start_arms(&arms);
                });
            }
            let mut parts = terms(value);
            parts.sort_by_key(|term| term.rows().is_none());
            for term in parts {
                self.focused(focus, |recipe| recipe.settle(term, Wanted::size(1.0)));
            }
        }
    }

    fn start_priors(&mut self) {
        for (statement, Sampling { distribution, .. }) in
            self.samplings(|role| matches!(role, Role::Prior(_)))
        {
            let Role::Prior(parameter) = statement.role else { continue };
            let (x, family) = (statement.contribution.range[0], distribution.family());
            let ends = [family.support().lo, family.support().hi];
            let is_scalar_data = |node: &Node| node.is_data() && node.rows().is_none();
            if ends.iter().all(is_scalar_data)
                && !(ends[0].is(f64::NEG_INFINITY) && ends[1].is(f64::INFINITY))
            {
                let ends = ends.map(|end| self.builder.constant(end));
                self.starts.supports.push((parameter, ends));
            }
            if self.is_open(parameter) {
                distribution
                    .arguments()
                    .iter()
                    .for_each(|&node| self.settle(node, Wanted::size(1.0).positive()));
                self.aim(x, family.centre());
            } else if !self.starts.unimodal
                && self.model.parameters[parameter].shape == Shape::Scalar
                && is_scalar_data(&family.centre())
            {
                // Where the prior and the data disagree, each may have a mode of its own.
                let value = self.draw().greater(0.7).select(family.centre(), x);
                self.set(parameter, value);
            } else {
                self.focused(Focus::on(x), |recipe| recipe.start(distribution));
            }
        }
    }
}
