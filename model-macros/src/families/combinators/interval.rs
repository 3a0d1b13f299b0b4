//! The probability of a range, and weighted integrals over it, for a plain family.

use wilks_plan::Measure;

use super::IMPOSSIBLE;
use super::range::{Range, at_most, greatest, least};
use crate::families::{Distribution, Structure};
use crate::graph::Node;

/// Two log tails that differ by less than this share leave too few digits in their difference.
const CANCELLATION: f64 = 1e-4;

/// The second derivative of ln(1 − exp δ) is near overflow where |δ| is below this.
const LEAST_GAP: f64 = 1e-100;

/// The log of a share that is lost in rounding, with its derivatives.
const LN_NEGLIGIBLE: f64 = -700.0;

pub fn support_range(of: &Distribution) -> Range {
    Range::of_support(of.family().support(), of.measure())
}

/// ln P(X in `range`), as T(near) + ln(1 − exp(T(far) − T(near))) for the log tail T on the side
/// where the range lies. Where that cancels, it integrates or sums the density.
pub fn ln_interval(of: &Distribution, range: Range) -> Node {
    let (family, support) = (of.family(), support_range(of));
    if let Structure::Point(value) = family.structure() {
        return range.contains(value).select(0.0, IMPOSSIBLE);
    }
    let is_discrete = of.measure() == Measure::Discrete;
    let range = if is_discrete { range.whole() } else { range };
    if is_discrete && range == Range::new(support.lo + 1.0, f64::INFINITY) {
        return family.ln_density(support.lo).ln_1m_exp();
    }
    let is_occupied = range.overlaps(support);
    let (open_lo, open_hi) = (at_most(range.lo, support.lo), at_most(support.hi, range.hi));
    let upper = open_hi.select(1.0, open_lo.select(0.0, family.prefers_upper_tail(range.lo)));

    // A lone tail takes its end as it stands, to share work with the density.
    let is_lone = open_lo.is(1.0) || open_hi.is(1.0);
    let [at_lo, at_hi] = [(range.lo, open_lo), (range.hi, open_hi)].map(|(end, is_open)| {
        let end = end - f64::from(is_discrete);
        let needed = is_occupied.and(is_open.negated()).select(end, f64::NAN);
        family.ln_tail(if is_lone { end } else { needed }, upper)
    });
    let (near, far) = (upper.select(at_lo, at_hi), upper.select(at_hi, at_lo));
    let gap = far - near;
    let is_one_tail = open_lo.or(open_hi).or(far.less_equal(near + LN_NEGLIGIBLE));
    let difference = near + is_one_tail.select(0.0, gap.ln_1m_exp());

    let least_gap = greatest(CANCELLATION * near, (-1.0).into()) - LEAST_GAP;
    let cancels = is_one_tail.negated().and(gap.greater(least_gap));
    let value = cancels.select(ln_expectation(of, range, cancels, |_| 0.0.into()), difference);
    is_occupied.select(open_lo.and(open_hi).select(0.0, value), IMPOSSIBLE)
}

/// ln E[exp(`ln_weight`(X − lo)); X in `range`], for a range within the support, on the rows where
/// `wanted` is 1. The range of a continuous family is finite.
pub fn ln_expectation(
    of: &Distribution,
    range: Range,
    wanted: Node,
    ln_weight: impl Fn(Node) -> Node,
) -> Node {
    let family = of.family();
    if of.measure() == Measure::Discrete {
        let Range { lo, hi } = range.whole();
        let term = |x: Node| ln_weight(x - range.lo) + family.ln_density(x);
        return Node::ln_sum(wanted.select(lo, f64::NAN), hi - 1.0, term);
    }
    let piece = |piece: Range| {
        // From an end at 0, x ∝ u⁴ smooths a density that goes as a power of x.
        let is_steep = if family.support().lo.is(0.0) { piece.lo.equal(0.0) } else { 0.0.into() };
        let start = if piece.lo == range.lo { 0.0.into() } else { piece.lo - range.lo };
        let ln_mean = ln_average(wanted.and(piece.is_occupied()), |u| {
            let step = piece.width() * is_steep.select(u.pow(4.0), u);
            let ln_stretch = is_steep.select((4.0 * u.pow(3.0)).ln(), 0.0);
            ln_weight(start + step) + family.ln_density(piece.lo + step) + ln_stretch
        });
        piece.is_occupied().select(piece.width().ln() + ln_mean, IMPOSSIBLE)
    };
    match family.corner() {
        Some(corner) => piece(Range { hi: least(range.hi, corner), ..range })
            .log_add_exp(piece(Range { lo: greatest(range.lo, corner), ..range })),
        None => piece(range),
    }
}

/// ln ∫ exp(body(u)) du over the unit interval, on the rows where `wanted` is 1. An integral's
/// limits have no slope, so other limits are mapped to these inside the body.
pub fn ln_average(wanted: Node, body: impl FnOnce(Node) -> Node) -> Node {
    Node::ln_integral(wanted.select(0.0, f64::NAN), 1.0.into(), body)
}
