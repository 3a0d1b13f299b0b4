//! The errors of a fit: each names the parameters at fault, and the cure.

use wilks_plan::{Order, Role};

use crate::model::{Rowwise, State};
use crate::optimize::local::{Descent, Ending, Problem};
use crate::{Error, ErrorKind, Model};

/// "a", "a and b", "a, b and c", with a long list cut short.
fn list(items: impl ExactSizeIterator<Item = String>) -> String {
    const MOST: usize = 6;
    let count = items.len();
    let mut shown: Vec<String> = items.take(MOST).collect();
    let last = if count > MOST { Some(format!("{} more", count - MOST)) } else { shown.pop() };
    match last {
        Some(last) if shown.is_empty() => last,
        Some(last) => format!("{} and {last}", shown.join(", ")),
        None => "the parameters".to_owned(),
    }
}

fn names(model: &Model, coordinates: &[usize]) -> String {
    let mut coordinates = coordinates.to_vec();
    coordinates.sort_unstable();
    list(coordinates.iter().map(|&i| format!("`{}`", model.name(i))))
}

/// A number to about six digits.
fn number(value: f64) -> String {
    let rounded: f64 = format!("{value:.5e}").parse().unwrap_or(value);
    if rounded == 0.0 || (1e-4..1e9).contains(&rounded.abs()) {
        format!("{rounded}")
    } else {
        format!("{rounded:e}")
    }
}

/// "`a` goes to 0 and `b` goes to infinity", for coordinates that rose or fell.
fn destinations(model: &Model, coordinates: &[usize], rises: impl Fn(usize) -> bool) -> String {
    list(coordinates.iter().map(|&i| {
        let bounds = &model.coordinates()[i];
        let end = match if rises(i) { bounds.upper } else { bounds.lower } {
            f64::INFINITY => "infinity".to_owned(),
            f64::NEG_INFINITY => "minus infinity".to_owned(),
            bound => number(bound),
        };
        format!("`{}` goes to {end}", model.name(i))
    }))
}

fn objective(model: &Model) -> &'static str {
    if model.has_prior() { "posterior" } else { "likelihood" }
}

pub(super) fn runaway(model: &Model, coordinates: &[usize], from: &[f64], to: &[f64]) -> Error {
    // An intercept is usually declared before its slopes, and a prior suits those better.
    let last = &model.coordinates()[coordinates.iter().copied().fold(0, usize::max)];
    let name = &model.plan().parameters[last.parameter].name;
    let (cause, prior) = match (last.lower.is_finite(), last.upper.is_finite()) {
        (false, false) => {
            (", as it does under separation", format!(", such as `{name} ~ Normal(0, 2.5)`"))
        }
        _ => ("", String::new()),
    };
    let message = format!(
        "no finite optimum: the {} keeps rising as {}{cause}; add a prior{prior}, or simplify the model",
        objective(model),
        destinations(model, coordinates, |i| to[i] > from[i]),
    );
    Error::new(ErrorKind::NoFiniteOptimum, message)
}

pub(crate) fn unbounded(model: &Model, ending: &Ending) -> Error {
    let rises = |i: usize| ending.escaped.contains(&(i, true));
    let escaped: Vec<usize> = ending.escaped.iter().map(|&(i, _)| i).collect();
    let how = match escaped[..] {
        [] => String::new(),
        _ => format!(" as {}", destinations(model, &escaped, rises)),
    };
    let message = format!(
        "no finite optimum: the {} grows without bound{how}, as when a model can match observations \
         exactly; add a prior or a bound that keeps {} from there, or use more varied data",
        objective(model),
        names(model, &escaped),
    );
    Error::new(ErrorKind::NoFiniteOptimum, message)
}

pub(super) fn ridge(model: &Model, coordinates: &[usize]) -> Error {
    let (names, objective) = (names(model, coordinates), objective(model));
    let message = match coordinates {
        [_] => format!(
            "{names} is not identified: the {objective} is level in it at the optimum; fix it, give it a prior, or remove it"
        ),
        _ => format!(
            "{names} are not identified: the {objective} is level along a ridge in them; fix or remove one (for a factor, declare a `baseline`), or add a prior"
        ),
    };
    Error::new(ErrorKind::NotIdentified, message)
}

pub(super) fn singular(model: &Model, coordinates: &[usize]) -> Error {
    let message = format!(
        "the information about {} is singular at the optimum; centre the covariates, fix one of them, or add a prior",
        names(model, coordinates),
    );
    Error::new(ErrorKind::NotIdentified, message)
}

pub(super) fn unsettled(model: &Model, coordinates: &[usize]) -> Error {
    let message = format!(
        "the fit did not converge: {} would not settle; give starting values, or add a prior or a bound",
        names(model, coordinates),
    );
    Error::new(ErrorKind::NotConverged, message)
}

/// For a descent that the objective still pulls on, but whose every step is refused.
pub(super) fn stalled(descent: &mut Descent, point: &[f64], steepest: &[usize]) -> Error {
    let model = descent.problem.model.clone();
    let at = list(steepest.iter().map(|&i| format!("`{}` = {}", model.name(i), number(point[i]))));
    let message = match descent.problem.ode_failure.take() {
        Some(failure) => format!("the fit stopped at {at}, because just beyond it {failure}"),
        None => format!(
            "the fit stopped at {at}, where the {} still rises but then ends or jumps, as at the edge of \
             a support; make that edge a parameter of its own or a declared bound, or give other starting values",
            objective(&model),
        ),
    };
    Error::new(ErrorKind::NotConverged, message)
}

/// For a point at which the objective is not finite, when no other start was better.
pub(crate) fn impossible(problem: &mut Problem, point: &[f64]) -> Error {
    let (model, mut culprit) = (&problem.model, None);
    let plan = model.plan();
    let terms = plan.terms.iter().enumerate().filter(|&(index, _)| model.counts(index));
    for (index, term) in terms {
        let weights = model.weights(index);
        problem.evaluator.rows(Rowwise::Term(index), point, Order::Value, &mut |block| {
            let mut rows = (block.first_row..).zip(block.values);
            let fault = rows.find(|(row, value)| {
                !value.is_finite() && weights.is_none_or(|weights| weights[*row] != 0.0)
            });
            culprit = culprit.or(fault.map(|(row, _)| (index, term.role, row + 1)));
        });
    }
    let cause = match (problem.ode_failure.take(), culprit) {
        (Some(failure), _) => {
            return Error::new(
                ErrorKind::NotConverged,
                format!("at every starting point {failure}"),
            );
        }
        (_, Some((_, Role::Prior(parameter), _))) => {
            format!("the prior on `{}` is 0 or undefined", plan.parameters[parameter].name)
        }
        (_, Some((term, role, row))) => {
            match plan.observations.iter().find(|observation| observation.term == term) {
                Some(observation) => format!(
                    "row {row} of `{}` is impossible under `{}`",
                    observation.subject, observation.distribution
                ),
                None if role.is_likelihood() => format!("`loglik +=` is not finite in row {row}"),
                None => format!("`logprior +=` is not finite in row {row}"),
            }
        }
        (_, None) => format!("the {} has no finite derivatives", objective(model)),
    };
    let free: Vec<usize> = (0..point.len())
        .filter(|&i| matches!(model.coordinates()[i].state, State::Free | State::Integer))
        .collect();
    if free.is_empty() {
        return Error::data(format!("{cause}; check the data and the fixed values"));
    }
    let at = list(free.iter().map(|&i| format!("`{}` = {}", model.name(i), number(point[i]))));
    let message = format!(
        "no starting point is possible: at {at}, {cause}; declare the parameters' bounds, or give starting values"
    );
    Error::new(ErrorKind::NotConverged, message)
}
