//! The likelihood-ratio test of one fit within another.

use super::outcome::{Test, TestKind};
use crate::inference::Fit;
use crate::inference::observed::Evidence;
use crate::inference::profile::Path;
use crate::model::State;
use crate::optimize::{Accuracy, Target};
use crate::{Error, Result};

/// The most parameters that are tried at their bounds, in search of the restricted model.
const MOST_CANDIDATES: usize = 12;

/// The likelihood-ratio test of a `restricted` fit against a `full` one that contains it, with the
/// difference in `k` as its degrees of freedom.
///
/// Where the restricted model is the full one with a parameter on a bound, as a Poisson is a
/// negative binomial at `phi` = ∞, the p-value is from the half-and-half chi-squared. That the
/// models are nested is otherwise the caller's to know; [`compare`](crate::compare) needs no nesting.
///
/// # Errors
/// `Usage` if either is a MAP or robust fit, if they are of different observations, or if they
/// cannot be nested: `full` has no more parameters, or a lower likelihood.
pub fn lr_test(restricted: &Fit<'_>, full: &Fit<'_>) -> Result<Test> {
    restricted.check_plain("a likelihood-ratio test")?;
    full.check_plain("a likelihood-ratio test")?;
    Evidence::new(restricted.model(), restricted.point()).check_same(full, "the two fits")?;
    let df = full.k() - restricted.k();
    if df <= 0.0 {
        let cure = if df < 0.0 { "give the restricted fit first" } else { "use `compare`" };
        return Err(Error::usage(format!(
            "the fits cannot be nested, since k is {} in the restricted one and {} in the full; {cure}",
            restricted.k(),
            full.k()
        )));
    }
    if restricted.log_likelihood() > full.log_likelihood() + full.noise() {
        return Err(Error::usage(format!(
            "the fits cannot be nested, since the restricted one has the higher log-likelihood, \
             {:.6} against {:.6}; use `compare`, or start the full fit from the restricted one",
            restricted.log_likelihood(),
            full.log_likelihood()
        )));
    }
    let on_bounds = match fixed_on_bounds(restricted, full) {
        0 if df == 1.0 => usize::from(is_an_edge_of(restricted, full)),
        count => count,
    };
    let statistic = full.ratio_statistic(restricted.optimum().value);
    Ok(Test::new(TestKind::LikelihoodRatio, statistic, df, on_bounds, &[]))
}

/// The state in `restricted` of the parameter with the name of a coordinate of `full`.
fn counterpart(restricted: &Fit, full: &Fit, coordinate: usize) -> Option<State> {
    let found = restricted.model().find(full.model().name(coordinate))?;
    Some(restricted.model().coordinates()[found].state)
}

/// How many of the full model's parameters the restricted one fixes on their bounds.
fn fixed_on_bounds(restricted: &Fit, full: &Fit) -> usize {
    let is_on_bound = |&at: &usize| {
        matches!(counterpart(restricted, full, at), Some(State::Fixed(value))
            if Target::Coordinate(at).bounds(full.model()).contains(&value))
    };
    full.free().filter(is_on_bound).count()
}

/// Whether holding one of the full model's own parameters on a bound gives the restricted fit.
fn is_an_edge_of(restricted: &Fit, full: &Fit) -> bool {
    let model = full.model();
    let edges = |at: usize| {
        let has_limit = model.plan().parameters[model.coordinates()[at].parameter].has_limit;
        let bounds = Target::Coordinate(at).bounds(model).into_iter();
        bounds
            .filter(move |bound| bound.is_finite() || has_limit && *bound > 0.0)
            .map(move |bound| (at, bound))
    };
    let own = full.free().filter(|&at| counterpart(restricted, full, at).is_none());
    own.flat_map(edges).take(2 * MOST_CANDIDATES).any(|(at, bound)| {
        let mut path = Path::new(full, &[Target::Coordinate(at)], Accuracy::Tight);
        let origin = path.origin();
        let gap =
            path.solve(&[bound], &origin).map(|edge| edge.minimum - restricted.optimum().value);
        gap.is_ok_and(|gap| gap.abs() <= full.noise())
    })
}
