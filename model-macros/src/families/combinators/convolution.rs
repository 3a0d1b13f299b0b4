//! The probability that X + U lies in a window, for a plain family X and a uniform U.

use wilks_plan::Measure;

use super::IMPOSSIBLE;
use super::interval::{ln_average, ln_expectation, ln_interval, support_range};
use super::range::{Range, greatest, is_finite, least};
use super::weighted::{Term, frozen, ln_weighted_sum};
use crate::families::{Distribution, Structure};
use crate::graph::Node;

/// A sum below this share of its terms' sizes has too few digits left.
const CANCELLATION: f64 = 1e-5;

/// A ramp is near the end of a support within this share of its own width.
const NEAR_END: f64 = 0.01;

/// P(x + U in the window) as a function of x. It rises from 0 at a to its height at b, and falls
/// from c to 0 at d. For a window of no width it is the density of x + U.
#[derive(Clone, Copy)]
pub struct Trapezoid {
    /// a, b, c and d.
    corners: [Node; 4],
    /// b − a and d − c, free of the corners' rounding.
    ramp_width: Node,
    /// c − b, likewise.
    top_width: Node,
    ln_height: Node,
}

impl Trapezoid {
    /// For U from 0 to `blur`, and a window that is `width` wide.
    pub fn new(window: Range, width: Node, blur: Node) -> Self {
        let is_narrow = width.less(blur);
        let (lo, hi) = (window.lo, window.hi);
        let early = if hi.is(f64::INFINITY) { hi } else { hi - blur };
        let first = if lo.is(f64::NEG_INFINITY) { lo } else { lo - blur };
        Self {
            corners: [first, is_narrow.select(early, lo), is_narrow.select(lo, early), hi],
            ramp_width: is_narrow.select(width, blur),
            top_width: (width - blur).magnitude(),
            ln_height: is_narrow.select((width.equal(0.0).select(1.0, width) / blur).ln(), 0.0),
        }
    }

    /// ln E[trapezoid(X); X in `range`].
    pub fn ln_mean(self, of: &Distribution, range: Range) -> Node {
        let closed = (range == Range::everything()).then(|| self.in_closed_form(of)).flatten();
        let Some((value, cancels)) = closed else {
            return self.ln_height + self.by_pieces(of, range);
        };
        // A sum of one term, at 0, is work that only the rows which ask for it pay for.
        let exact = Node::ln_sum(cancels.select(0.0, f64::NAN), 0.0.into(), |zero| {
            let corners = self.corners.map(|corner| corner + zero);
            Self { corners, ..self }.by_pieces(of, range)
        });
        self.ln_height + cancels.select(exact, value)
    }

    /// At a height of 1, the mean is (G(a) − G(b) − G(c) + G(d)) / (b − a), with G the integral of
    /// either tail from its far end. Gives its log, and 1 where that has cancelled.
    fn in_closed_form(self, of: &Distribution) -> Option<(Node, Node)> {
        let (family, [a, _, _, d]) = (of.family(), self.corners);
        let (open_lo, open_hi) = (is_finite(a).negated(), is_finite(d).negated());
        let upper = open_hi.select(1.0, open_lo.select(0.0, a.greater(family.centre())));
        let (mean, sign) = (family.mean()?, upper.select(-1.0, 1.0));
        let ln_tails = self.corners.map(|x| of.ln_tail(x, upper));
        let level = upper.select(ln_tails[0], ln_tails[3]);
        let tails = ln_tails.map(|ln_tail| (ln_tail - level).exp());

        let (mut sum, mut size) = (Node::from(0.0), Node::from(0.0));
        for ((x, tail), weight) in self.corners.into_iter().zip(tails).zip([1.0, -1.0, -1.0, 1.0]) {
            let is_inside = x.greater(0.0).and(is_finite(x));
            let scaled = |log: Node, outside| is_inside.select((log - level).exp(), outside);
            let x = is_finite(x).select(x, 0.0);
            let parts = match family.ln_excess_over_mean(x) {
                Some(ln_excess) => [sign * (x - mean) * tail, scaled(ln_excess, 0.0.into())],
                None => {
                    let biased = scaled(family.ln_size_biased_tail(x, upper)?, tail);
                    [sign * x * tail, -sign * mean * biased]
                }
            };
            sum = sum + weight * (parts[0] + parts[1]);
            size = size + parts[0].magnitude() + parts[1].magnitude();
        }
        let has_ramps = self.ramp_width.greater(0.0);
        let scale = has_ramps.select(self.ramp_width.recip(), 0.0);
        let share = has_ramps.select(scale * sum, sign * (tails[2] - tails[1]));
        // A log tail's rounding grows with its size, but far out so does the error that its log can
        // bear. Nearer in, the second derivatives need the digits.
        let growth = greatest(-1e-3 * level, (-level).clamped(1.0, 50.0));
        let size = has_ramps.select(scale * size, 1.0) * growth;
        let is_whole = open_lo.and(open_hi);
        let cancels = share.greater(CANCELLATION * size).or(is_whole).negated().and(a.less(d));
        Some((is_whole.select(0.0, level + share.ln()), cancels))
    }

    /// The log of the mean at a height of 1, as the top's probability and an integral on each ramp.
    fn by_pieces(self, of: &Distribution, range: Range) -> Node {
        let [a, b, c, d] = self.corners;
        // Rounding the corners changes a narrow piece's width, and so its mass in proportion.
        let restored = |piece: Range, width: Node, log: Node| {
            let ratio = frozen(width / piece.width());
            let is_rounded = (ratio - 1.0).magnitude().less(0.5);
            log + is_rounded.select(ratio.ln(), 0.0)
        };
        let top = Range::new(b, c);
        let ln_top = restored(top, self.top_width, ln_interval(of, top.within(range)));
        [(Range::new(a, b), true), (Range::new(c, d), false)].into_iter().fold(
            ln_top,
            |sum, (ramp, rises)| {
                sum.log_add_exp(restored(ramp, self.ramp_width, ln_ramp(of, ramp, rises, range)))
            },
        )
    }
}

/// ln E[k(X); X in both ranges], where k goes straight between 0 and 1 over `ramp`.
fn ln_ramp(of: &Distribution, ramp: Range, rises: bool, range: Range) -> Node {
    if ramp.lo == ramp.hi {
        return IMPOSSIBLE.into();
    }
    let weight = |x: Node| (if rises { x - ramp.lo } else { ramp.hi - x }) / ramp.width();
    if let Structure::Point(value) = of.family().structure() {
        let counts = ramp.within(range).contains(value).and(is_finite(ramp.width()));
        return counts.and(weight(value).greater(0.0)).select(weight(value).ln(), IMPOSSIBLE);
    }
    let support = support_range(of);
    let part = ramp.within(range).within(support);
    let counts = part.lo.less(part.hi);
    // A density may be infinite at an upper end, where floats are too sparse to follow it. Near
    // one, integrating by parts leaves the probability between x and the ramp's high end.
    let is_near_end = match support.hi.is(f64::INFINITY) || of.measure() == Measure::Discrete {
        true => 0.0.into(),
        false => (support.hi - part.hi).less(NEAR_END * part.width()),
    };
    let slope = (if rises { 1.0 } else { -1.0 }) / ramp.width();
    let ln_weight = |step: Node| greatest(weight(part.lo) + slope * step, 0.0.into()).ln();
    let direct = ln_expectation(of, part, counts.and(is_near_end.negated()), ln_weight);
    let ln_beyond = ln_average(counts.and(is_near_end), |u| {
        let x = least(part.lo + part.width() * u, part.hi);
        ln_interval(of, if rises { Range { lo: x, ..part } } else { Range { hi: x, ..part } })
    });
    let whole = Range { hi: is_near_end.select(part.hi, part.lo), ..part };
    let by_parts = ln_weighted_sum([
        Term { weight: weight(if rises { part.lo } else { part.hi }), log: ln_interval(of, whole) },
        Term { weight: part.width() / ramp.width(), log: ln_beyond },
    ]);
    let value = is_near_end.select(by_parts, direct);
    counts.select(value, IMPOSSIBLE)
}
