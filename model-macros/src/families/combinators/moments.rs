//! The mean and standard deviation of mixtures and truncated distributions.

use wilks_plan::Measure;

use super::composite::ln_probability;
use super::interval::{ln_average, ln_expectation, ln_interval, support_range};
use super::range::{Range, at_most, greatest, is_finite, least};
use super::weighted::frozen;
use crate::families::{Distribution, Structure};
use crate::graph::Node;

/// No count has any weight this far below its bulk: so many spreads, and so many counts more.
const COUNT_REACH: [f64; 2] = [50.0, 1e4];

pub fn mean(of: &Distribution) -> Node {
    moments(of, Range::everything())[0]
}

pub fn sd(of: &Distribution) -> Node {
    moments(of, Range::everything())[1].sqrt()
}

/// The mean and variance, given that X is in `range`.
fn moments(of: &Distribution, range: Range) -> [Node; 2] {
    let family = of.family();
    let Some(composite) = family.composite() else {
        let is_whole =
            range == Range::everything() || matches!(family.structure(), Structure::Point(_));
        return match (family.mean(), family.sd(), of.measure()) {
            (Some(mean), Some(sd), _) if is_whole => [mean, sd.square()],
            (.., Measure::Discrete) => by_sums(of, range),
            (.., Measure::Continuous) => by_integrals(of, range),
        };
    };
    let range = range.within(composite.range);
    if let [only] = &composite.arms[..] {
        return moments(&only.of, range);
    }
    let mut arms = Vec::new();
    for arm in &composite.arms {
        let is_whole = range == Range::everything();
        let kept = if is_whole { 1.0.into() } else { ln_probability(&arm.of, range).exp() };
        let own = moments(&arm.of, range).map(|moment| kept.equal(0.0).select(0.0, moment));
        arms.push((arm.weight * kept, own));
    }
    let total: Node = arms.iter().map(|(share, _)| *share).sum();
    let average = |value: &dyn Fn([Node; 2]) -> Node| {
        arms.iter().map(|(share, own)| share.times_or_zero(value(*own))).sum::<Node>() / total
    };
    let mean = average(&|[mean, _]| mean);
    let variance = average(&|[own, variance]| variance + (own - mean).square());
    [mean, mean.magnitude().equal(f64::INFINITY).select(f64::INFINITY, variance)]
}

fn by_sums(of: &Distribution, range: Range) -> [Node; 2] {
    let (family, range) = (of.family(), range.whole().within(support_range(of)));
    let reach = COUNT_REACH[0] * family.spread() + COUNT_REACH[1];
    let lo = greatest(range.lo, (least(family.centre(), range.hi) - reach).floor());
    let ln_sum = |ln_weight: &dyn Fn(Node) -> Node| {
        ln_expectation(of, Range { lo, ..range }, range.is_occupied(), ln_weight)
    };
    let ln_total = ln_sum(&|_| 0.0.into());
    let mean = lo + (ln_sum(&Node::ln) - ln_total).exp();
    let nearest = (mean + 0.5).floor();
    let about_nearest = (ln_sum(&|step| (step + (lo - nearest)).square().ln()) - ln_total).exp();
    [mean, about_nearest - (mean - nearest).square()]
}

/// On each side of a central c, E|X − c|ᵏ = ∫ k tᵏ⁻¹ P(|X − c| > t) dt: tails stay finite where a
/// density need not. With s a spread and T the side's length, t = (1 − u) / (u/s + 1/T).
fn by_integrals(of: &Distribution, range: Range) -> [Node; 2] {
    let (family, support) = (of.family(), support_range(of));
    let (ln_total, part) = (ln_interval(of, range), range.within(support));
    let centre = least(greatest(family.centre(), part.lo), part.hi);
    let sharpness = frozen(family.spread().recip());
    let side = |sign: f64, end: Node, power: i32, whole: Option<Node>| {
        let is_open = is_finite(end).negated();
        let nearness = is_open.select(0.0, (sign * (end - centre)).recip());
        // On an open side the moment is infinite if it is for the whole family.
        let diverges = is_open.and(whole.map_or(0.0.into(), |whole| is_finite(whole).negated()));
        let has_length = at_most(sign * end, sign * centre).negated();
        let ln_moment = ln_average(has_length.and(diverges.negated()), |u| {
            let pace = u * sharpness + nearness;
            let (t, ln_slope) = ((1.0 - u) / pace, (sharpness + nearness).ln() - 2.0 * pace.ln());
            let x = centre + sign * t;
            let beyond =
                if sign > 0.0 { Range { lo: x, ..range } } else { Range { hi: x, ..range } };
            let ln_factor = if power == 2 { (2.0 * t).ln() } else { 0.0.into() };
            ln_interval(of, beyond) + ln_slope + ln_factor
        });
        diverges.select(f64::INFINITY, has_length.select((ln_moment - ln_total).exp(), 0.0))
    };
    let shift = side(1.0, part.hi, 1, family.mean()) - side(-1.0, part.lo, 1, family.mean());
    let about_centre = side(1.0, part.hi, 2, family.sd()) + side(-1.0, part.lo, 2, family.sd());
    [centre + shift, is_finite(shift).select(about_centre - shift.square(), about_centre)]
}
