//! The quantile of any distribution, as the root of its log tail.

use wilks_plan::Measure;

use super::IMPOSSIBLE;
use super::composite::{has_mass, ln_linear};
use super::interval::ln_interval;
use super::range::{Range, is_finite};
use crate::families::{Distribution, Structure};
use crate::graph::Node;

/// The least x with P(X ≤ x) ≥ p, for 0 < p < 1.
pub fn quantile(of: &Distribution, p: Node) -> Node {
    let (family, support, upper) = (of.family(), of.family().support(), p.greater(0.5));
    let target = upper.select((1.0 - p).ln(), p.ln());
    let excess = |x: Node| upper.select(-1.0, 1.0) * (of.ln_tail(x, upper) - target);
    let slope = |x: Node| (of.ln_density(x) - of.ln_tail(x, upper)).exp();

    let lo = p.greater(0.0).and(p.less(1.0)).select(support.lo, f64::NAN);
    let guess = family.centre() + family.spread() * p.normal_quantile();
    let guess =
        guess.greater(support.lo).and(guess.less(support.hi)).select(guess, family.centre());
    if of.measure() == Measure::Discrete {
        // A p that was rounded from a count's cdf gives that count back.
        let rounding = f64::EPSILON * (8.0 * (1.0 - target) + upper.select(0.25 / (1.0 - p), 0.0));
        let count = Node::integer_root(lo, support.hi, guess, |x| excess(x) + rounding);
        return at_atoms(of, p, count, |atom| atom.is(f64::INFINITY));
    }

    let root = Node::root(lo, support.hi, guess, |x| {
        excess(x).with_slopes(&[(x, has_mass(of, x).select(0.0, slope(x)))])
    });
    // Newton's steps from the root go nowhere, and two of them have its exact derivatives.
    let newton = |x: Node| x - excess(x) / slope(x);
    let polished = root.with_derivatives_of(newton(root.with_derivatives_of(newton(root))));
    let is_smooth = is_finite(excess(root) / slope(root)).and(has_mass(of, root).negated());
    at_atoms(of, p, is_smooth.select(polished, root), |_| true)
}

/// `elsewhere`, but each `chosen` atom itself where its step in the cdf holds p.
fn at_atoms(of: &Distribution, p: Node, elsewhere: Node, chosen: impl Fn(Node) -> bool) -> Node {
    of.family().atoms().into_iter().filter(|&atom| chosen(atom)).fold(elsewhere, |rest, atom| {
        let ln_below =
            ln_linear(of, Range::everything(), &|plain, range| match plain.family().structure() {
                Structure::Point(value) if value == atom => IMPOSSIBLE.into(),
                _ => ln_interval(plain, range.within(Range::new(-f64::INFINITY, atom))),
            });
        let ln_up_to = of.ln_tail(atom, 0.0.into());
        ln_below.less(p.ln()).and(p.ln().less_equal(ln_up_to)).select(atom, rest)
    })
}
