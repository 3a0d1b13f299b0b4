//! The errors of a fit: each names the parameters at fault, and the cure.

use wilks_plan::Measure;

use crate::optimize::local::{Chart, Descent, Ending};
use crate::{Error, ErrorKind, Model};

/// "a", "a and b", "a, b and c", with a long list cut short.
pub(super) fn list(items: impl ExactSizeIterator<Item = String>) -> String {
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

/// "`a` = 1 and `b` = 2.5".
pub(super) fn values(model: &Model, coordinates: &[usize], point: &[f64]) -> String {
    list(coordinates.iter().map(|&i| format!("`{}` = {}", model.name(i), number(point[i]))))
}

/// "`a` goes to 0 and `b` goes to infinity", given where each coordinate ends.
fn destinations(model: &Model, coordinates: &[usize], end: impl Fn(usize) -> f64) -> String {
    list(coordinates.iter().map(|&i| {
        let end = match end(i) {
            f64::INFINITY => "infinity".to_owned(),
            f64::NEG_INFINITY => "minus infinity".to_owned(),
            bound => number(bound),
        };
        format!("`{}` goes to {end}", model.name(i))
    }))
}

fn bound(model: &Model, i: usize, is_upper: bool) -> f64 {
    let bounds = &model.coordinates()[i];
    if is_upper { bounds.upper } else { bounds.lower }
}

pub(super) fn objective(model: &Model) -> &'static str {
    if model.has_prior() { "posterior" } else { "likelihood" }
}

/// Whether every observation is of a continuous distribution, so that there is nothing to separate.
fn is_continuous(model: &Model) -> bool {
    let observations = &model.plan().observations;
    !observations.is_empty() && observations.iter().all(|own| own.measure == Measure::Continuous)
}

/// For coordinates on their way between two points, and beyond to a bound, unless `to` has them at 0.
pub(super) fn runaway(model: &Model, coordinates: &[usize], from: &[f64], to: &[f64]) -> Error {
    // One that closes in on a value of its own is not to blame.
    let has_moved = |&i: &usize| {
        let chart = Chart::natural(from[i], &model.coordinates()[i]);
        (to[i] - from[i]).abs() > 0.1 * if chart.is_curved() { chart.unit } else { from[i].abs() }
    };
    let moved: Vec<usize> = coordinates.iter().copied().filter(has_moved).collect();
    let coordinates = if moved.is_empty() { coordinates } else { &moved };
    let end = |i: usize| if to[i] == 0.0 { 0.0 } else { bound(model, i, to[i] > from[i]) };
    // An intercept is usually declared before its slopes, and a prior suits those better.
    let at = coordinates.iter().copied().fold(0, usize::max);
    let last = &model.coordinates()[at];
    let name = &model.plan().parameters[last.parameter].name;
    let (cause, prior) = match (last.lower.is_finite(), last.upper.is_finite()) {
        (false, false) if end(at).is_infinite() && !is_continuous(model) => {
            (", as it does under separation", format!(", such as `{name} ~ Normal(0, 2.5)`"))
        }
        _ if end(at).is_finite() => ("", format!(" or a bound that keeps `{name}` from there")),
        _ => ("", String::new()),
    };
    let message = format!(
        "no finite optimum: the {} keeps rising as {}{cause}; add a prior{prior}, or simplify the model",
        objective(model),
        destinations(model, coordinates, end),
    );
    Error::new(ErrorKind::NoFiniteOptimum, message)
}

pub(crate) fn unbounded(model: &Model, ending: &Ending) -> Error {
    let rises = |i: usize| ending.escaped.contains(&(i, true));
    let escaped: Vec<usize> = ending.escaped.iter().map(|&(i, _)| i).collect();
    let how = match escaped[..] {
        [] => String::new(),
        _ => format!(" as {}", destinations(model, &escaped, |i| bound(model, i, rises(i)))),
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
    let at = values(&model, steepest, point);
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
