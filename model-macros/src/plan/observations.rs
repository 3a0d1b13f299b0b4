//! What summaries, comparisons, simulations and plots need to know of a `~` on data.

use wilks_plan::{Coefficient, Form, Observation, Order, Role};

use super::builder::Builder;
use super::formula::inputs;
use super::with_readings;
use crate::families::Response;
use crate::graph::{Differentiator, Node, Op, Products, reachable};
use crate::lower::Statement;

/// Adds `statement`, which is in term number `term`, to the plan if it is an observation.
pub fn plan(builder: &mut Builder, statement: &Statement, term: usize) {
    let (Role::Observed, Some(sampling), Some(rows)) =
        (statement.role, &statement.sampling, statement.rows)
    else {
        return;
    };
    let (contribution, distribution) = (&statement.contribution, &sampling.distribution);
    let (form, response) = match sampling.response {
        Response::Exact(value) => (Form::Exact, Some(builder.column(value, rows))),
        Response::Censored(_) => (Form::Censored, None),
        Response::Delay { .. } => (Form::Delay, None),
    };
    let arguments = distribution.arguments();
    let [lo, hi] = contribution.range;
    let x = Node::argument(0, Some(rows));
    let mut program = |outputs: &[Node]| {
        builder.program(&outputs.iter().copied().map(with_readings).collect::<Vec<_>>())
    };
    let observation = Observation {
        subject: sampling.subject.clone(),
        distribution: sampling.distribution_text.clone(),
        term,
        form,
        measure: distribution.measure(),
        response,
        linear_normal_sigma: contribution
            .normal
            .and_then(|[mean, sigma]| linear_normal_sigma(mean, sigma)),
        seen: program(&[
            statement.where_taken(1.0.into(), 0.0),
            lo,
            hi,
            contribution.exposure_width,
        ]),
        is_density: program(&[contribution.is_density]),
        curve: program(&[distribution.ln_pdf(x), distribution.cdf(x)]),
        quantile: program(&[distribution.quantile(x)]),
        mean: program(&[distribution.mean()]),
        varies_by_row: arguments.iter().any(|argument| argument.rows().is_some()),
        covariates: covariates(arguments),
        rows: builder.row_set(rows),
    };
    builder.plan.observations.push(observation);
}

fn linear_normal_sigma(mean: Node, sigma: Node) -> Option<usize> {
    let inputs = inputs(&[mean]);
    let partials = Differentiator::new(Products::Fast).partials(mean, &inputs, Order::Gradient);
    let is_linear =
        inputs.iter().all(|input| matches!(input.op(), Op::Parameter(_) | Op::Predictor(_)))
            && partials[1..].iter().all(|slope| slope.is_data());
    sigma.as_parameter().filter(|sigma| is_linear && !mean.parameters().contains(sigma))
}

fn covariates(arguments: &[Node]) -> Vec<usize> {
    let mut data = Vec::new();
    for node in reachable(arguments, |node| node.rows().is_none()) {
        match node.op() {
            Op::Column(column) => data.push(column),
            Op::Predictor(terms) => {
                data.extend(terms.iter().filter_map(|term| match term.coefficient {
                    Coefficient::Dot { matrix: data, .. }
                    | Coefficient::Gather { factor: data, .. } => Some(data),
                    Coefficient::Scalar(_) | Coefficient::Elements(_) => None,
                }))
            }
            _ => {}
        }
    }
    data.sort_unstable();
    data.dedup();
    data
}
