//! Whether a model is known to have no second optimum.

use wilks_plan::Role;

use super::algebra::{factors, linear_form, product, solve, terms};
use crate::families::{Concavity, Distribution, Response};
use crate::graph::Node;
use crate::lower::Lowered;

/// What is known of one distribution's log-likelihood, or of a prior.
#[derive(PartialEq)]
enum Shape {
    /// It is concave in the parameters, so that it stays unimodal when added to its like.
    Concave,
    /// It is concave only after a change of parameters.
    Unimodal,
}

pub fn is_unimodal(model: &Lowered) -> bool {
    let mut parts: Vec<(&Distribution, Shape, Vec<usize>)> = Vec::new();
    for statement in &model.statements {
        let Some(sampling) = &statement.sampling else { return false };
        let (distribution, arguments) = (&sampling.distribution, sampling.distribution.arguments());
        let shape = match (statement.role, sampling.response) {
            // With wide exposure windows, a delay of almost no spread is often a second optimum.
            (_, Response::Delay { .. }) => None,
            (Role::Prior(_), _) => {
                let is_fixed = arguments.iter().all(|argument| argument.is_data());
                (is_fixed && distribution.family().is_log_concave()).then_some(Shape::Concave)
            }
            _ if parts.iter().any(|(known, ..)| known.is_same(distribution)) => continue,
            _ => distribution.family().concavity().and_then(shape_of),
        };
        let Some(shape) = shape else { return false };
        parts.push((distribution, shape, statement.contribution.value.parameters()));
    }
    let can_add = |(_, a, own): &(_, Shape, Vec<usize>),
                   (_, b, theirs): &(_, Shape, Vec<usize>)| {
        (*a == Shape::Concave && *b == Shape::Concave) || !own.iter().any(|p| theirs.contains(p))
    };
    model.ode.is_none()
        && (0..parts.len()).all(|i| parts[..i].iter().all(|other| can_add(&parts[i], other)))
}

fn shape_of(Concavity { links, dispersion }: Concavity) -> Option<Shape> {
    let is_linear = |node: Node| linear_form(node, &|_| true).is_some();
    let is_monotone =
        |node: Node| node.rows().is_none() && solve(node, 1.0.into(), &|_| true).is_some();
    let Some(dispersion) = dispersion.filter(|node| node.uses_continuous()) else {
        return match links.iter().any(|&link| is_linear(link)) {
            true => Some(Shape::Concave),
            false => links.into_iter().any(is_monotone).then_some(Shape::Unimodal),
        };
    };
    let own = dispersion.parameters();
    // Scaling or shifting a predictor by the dispersion, as proportional hazards do, only renames it.
    let is_foreign = |node: Node| node.rows().is_some() || node.parameters() != own;
    let is_separate = |link: Node| {
        let link = product(factors(link).into_iter().filter(|&(factor, _)| is_foreign(factor)));
        let link: Node = terms(link).into_iter().filter(|&term| is_foreign(term)).sum();
        let others = link.parameters();
        !others.iter().any(|p| own.contains(p))
            && !others.is_empty()
            && (is_linear(link) || is_monotone(link))
    };
    let has_link = links.into_iter().any(|link| !link.uses_continuous() || is_separate(link));
    (is_monotone(dispersion) && has_link).then_some(Shape::Unimodal)
}
