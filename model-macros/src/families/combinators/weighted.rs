//! The log of a weighted sum of exponentials, with derivatives that hold where a weight is 0.

use super::IMPOSSIBLE;
use super::range::{greatest, least};
use crate::graph::Node;

/// The slope in a weight of 0 is capped near the reciprocal of this, so that its square is finite.
const LEAST_WEIGHT: f64 = 1e-150;

/// `weight` × exp(`log`).
#[derive(Clone, Copy)]
pub struct Term {
    pub weight: Node,
    pub log: Node,
}

/// This value with no slope: a reference level that cancels from a result.
pub fn frozen(value: Node) -> Node {
    value.with_slopes(&[])
}

/// ln Σ weight × exp(log), for weights of 0 or more.
pub fn ln_weighted_sum(terms: impl IntoIterator<Item = Term>) -> Node {
    // Only a weight that the parameters can bring to 0 has to stay outside the exponent.
    let absorb = |term: Term| match term.weight.uses_continuous() && !term.weight.is_positive() {
        true => term,
        false => Term { weight: 1.0.into(), log: term.weight.ln() + term.log },
    };
    let terms: Vec<Term> =
        terms.into_iter().filter(|term| !term.log.is(IMPOSSIBLE)).map(absorb).collect();
    match terms[..] {
        _ if terms.iter().all(|term| term.weight.is(1.0)) => {
            terms.iter().fold(IMPOSSIBLE.into(), |sum, term| sum.log_add_exp(term.log))
        }
        [only] => only.weight.ln() + only.log,
        [first, second] => of_pair([first, second]),
        _ => of_many(&terms),
    }
}

/// m + ln Σ w exp(l − m), with m the log of the greatest term.
fn of_many(terms: &[Term]) -> Node {
    let level = terms.iter().map(|term| term.weight.ln() + term.log).reduce(greatest);
    let level = frozen(level.expect("there are terms"));
    let share = |term: &Term| {
        let cap = term.weight.equal(0.0).select(-LEAST_WEIGHT.ln(), f64::INFINITY);
        term.weight * least(term.log - level, cap).exp()
    };
    level.equal(IMPOSSIBLE).select(IMPOSSIBLE, level + terms.iter().map(share).sum::<Node>().ln())
}

/// The same for one exponential and one log. With L the result and r = exp(l − L), the slopes are
/// r in w and w r in l. Through ln w they would cancel as w falls, and be NaN at 0.
fn of_pair(terms: [Term; 2]) -> Node {
    let is_zero = terms.map(|term| term.weight.equal(0.0));
    let floored = [0, 1].map(|k| is_zero[k].select(LEAST_WEIGHT, terms[k].weight));
    let logs = [0, 1].map(|k| floored[k].ln() + terms[k].log);
    let (both, shares) = (logs[0].log_add_exp(logs[1]), logs[0].shares_with(logs[1]));
    let value = is_zero[0].select(is_zero[1].select(IMPOSSIBLE, logs[1]), both);
    let value = is_zero[1].and(is_zero[0].negated()).select(logs[0], value);

    let ratios = [0, 1].map(|k| shares[k] / floored[k]);
    let shares = [0, 1].map(|k| is_zero[k].select(0.0, is_zero[1 - k].select(1.0, shares[k])));
    let with = |shares: [Node; 2], ratios: [Node; 2]| {
        let slopes = [0, 1].map(|k| [(terms[k].log, shares[k]), (terms[k].weight, ratios[k])]);
        value.with_slopes(slopes.as_flattened())
    };
    let gaps = terms.map(|term| term.log - with(shares, ratios));
    with(
        [0, 1]
            .map(|k| shares[k].with_slopes(&[(gaps[k], shares[k]), (terms[k].weight, ratios[k])])),
        [0, 1].map(|k| ratios[k].with_slopes(&[(gaps[k], ratios[k])])),
    )
}
