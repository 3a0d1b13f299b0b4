//! Why the objective is not finite at any start: the row or prior at fault, and the cure.

use wilks_plan::{DataKind, Input, Member, Order, Role};

use super::messages::{list, objective, values};
use crate::model::{Rowwise, State};
use crate::optimize::local::Problem;
use crate::{Error, ErrorKind, Model};

/// A row of a term, counted from 0.
#[derive(Clone, Copy)]
struct Culprit {
    term: usize,
    row: usize,
}

/// For a point at which the objective is not finite, when no other start was better.
pub(crate) fn impossible(problem: &mut Problem, point: &[f64]) -> Error {
    let in_value = culprit(problem, point, Order::Value);
    let culprit = in_value.or_else(|| culprit(problem, point, Order::Gradient));
    if let Some(failure) = problem.ode_failure.take() {
        return Error::new(ErrorKind::NotConverged, format!("at every starting point {failure}"));
    }
    let model = &problem.model;
    let zeros = culprit.map_or_else(Vec::new, |culprit| zeros(model, culprit));
    let place = match zeros.len() {
        0 => String::new(),
        _ => format!(", where {}", list(zeros.iter().map(|name| format!("`{name}` is 0")))),
    };
    if let Some(Culprit { row, .. }) = culprit.filter(|&own| has_infinite_covariate(model, own)) {
        return Error::data(format!(
            "a covariate is infinite or undefined in row {}{place}, as from a log of 0 or a division \
             by 0; leave the row out, or transform the data another way, as `ln(1 + x)` does",
            row + 1
        ));
    }
    let cause = match in_value {
        Some(culprit) => cause(model, culprit),
        None => format!("the {} has no finite derivatives", objective(model)),
    };
    let free: Vec<usize> = (0..point.len())
        .filter(|&i| matches!(model.coordinates()[i].state, State::Free | State::Integer))
        .collect();
    if free.is_empty() {
        return Error::data(format!("{cause}{place}; check the data and the fixed values"));
    }
    let hint = match zeros.len() {
        0 => "",
        _ => {
            "leave the row out if the model takes the log of that 0, or divides or scales by it, or else "
        }
    };
    let message = format!(
        "no starting point is possible: at {}, {cause}{place}; {hint}declare the parameters' bounds, or give starting values",
        values(model, &free, point),
    );
    Error::new(ErrorKind::NotConverged, message)
}

/// The first row whose value, or derivative up to `order`, is not finite.
fn culprit(problem: &mut Problem, point: &[f64], order: Order) -> Option<Culprit> {
    let model = &problem.model;
    (0..model.plan().terms.len()).filter(|&term| model.counts(term)).find_map(|term| {
        let (weights, mut found) = (model.weights(term), None);
        problem.evaluator.rows(Rowwise::Term(term), point, order, &mut |block| {
            let is_at_fault = |&at: &usize| {
                let slopes = &block.slopes[at * block.width..][..block.width];
                !(block.values[at].is_finite() && slopes.iter().all(|own| own.1.is_finite()))
                    && weights.is_none_or(|weights| weights[block.first_row + at] != 0.0)
            };
            let fault = (0..block.values.len()).find(is_at_fault);
            found = found.or(fault.map(|at| Culprit { term, row: block.first_row + at }));
        });
        found
    })
}

fn cause(model: &Model, Culprit { term, row }: Culprit) -> String {
    let (plan, row) = (model.plan(), row + 1);
    match (plan.terms[term].role, plan.observations.iter().find(|own| own.term == term)) {
        (Role::Prior(parameter), _) => {
            format!("the prior on `{}` is 0 or undefined", plan.parameters[parameter].name)
        }
        (_, Some(own)) => {
            format!("row {row} of `{}` is impossible under `{}`", own.subject, own.distribution)
        }
        (role, None) if role.is_likelihood() => format!("`loglik +=` is not finite in row {row}"),
        (_, None) => format!("`logprior +=` is not finite in row {row}"),
    }
}

/// Whether a parameter multiplies something in the row that is not finite.
fn has_infinite_covariate(model: &Model, Culprit { term, row }: Culprit) -> bool {
    let inputs = model.plan().terms[term].rowwise.inputs.iter();
    let predictors = inputs.filter_map(|input| match input {
        Input::Predictor(predictor) => Some(&model.plan().predictors[*predictor]),
        _ => None,
    });
    let mut columns = predictors.flat_map(|own| &own.terms).filter_map(|own| own.column);
    columns.any(|column| !model.column(column)[row].is_finite())
}

/// The covariates that are 0 in the row, and are not indicators.
fn zeros(model: &Model, Culprit { term, row }: Culprit) -> Vec<&'static str> {
    let plan = model.plan();
    let members = plan.terms[term].rowwise.rows.map_or(&[][..], |own| &plan.row_sets[own].members);
    let observation = plan.observations.iter().find(|own| own.term == term);
    let is_zero = |&data: &usize| {
        plan.data[data].kind == DataKind::Column
            && members.contains(&Member::Data(data))
            && observation.is_none_or(|own| own.covariates.contains(&data))
            && model.column(data).get(row) == Some(&0.0)
            && model.column(data).iter().any(|&value| value != 0.0 && value != 1.0)
    };
    (0..plan.data.len()).filter(is_zero).map(|data| &plan.data[data].name[..]).collect()
}
