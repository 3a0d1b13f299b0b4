//! Mixtures: the weights of their arms, and what those must meet.

use super::composite::{Arm, Composite};
use super::range::Range;
use crate::families::{Distribution, Requirement};
use crate::graph::Node;

/// How far past 1 rounding may take weights that add up to it.
const ROUNDING: f64 = 4.0 * f64::EPSILON;

/// The arms with these weights. `None` is the remaining weight; without it they are normalised.
pub fn mixture(arms: Vec<(Option<Node>, Distribution)>) -> Distribution {
    let typed: Vec<Node> = arms.iter().filter_map(|(weight, _)| *weight).collect();
    let (total, is_normalised) = (typed.iter().copied().sum::<Node>(), typed.len() == arms.len());
    let mut requirements: Vec<_> = typed.iter().copied().map(Requirement::non_negative).collect();
    let mut remainder = 1.0 - total;
    match typed[..] {
        [] => {}
        [.., value] if is_normalised => requirements.push(Requirement {
            value,
            holds: Requirement::positive(total).holds,
            must_be: "above 0 where the other weights are 0",
        }),
        [weight] => requirements = vec![Requirement::probability(weight)],
        [.., value] => {
            let holds = remainder.greater_equal(-ROUNDING);
            let must_be = "small enough for the weights to add up to at most 1";
            requirements.push(Requirement { value, holds, must_be });
            remainder = remainder.less(0.0).select(0.0, remainder).with_derivatives_of(remainder);
        }
    }

    let mut arguments = typed;
    arguments.extend(arms.iter().flat_map(|(_, arm)| arm.arguments()));
    let arm = |(weight, of): (Option<Node>, _)| Arm {
        weight: weight.unwrap_or(remainder),
        is_remainder: weight.is_none(),
        of,
    };
    let composite = Composite {
        arms: arms.into_iter().map(arm).collect(),
        range: Range::everything(),
        ln_total: if is_normalised { total.ln() } else { 0.0.into() },
        requirements,
    };
    Distribution::new("Mixture", composite, arguments)
}
