//! What the incomplete gamma and beta functions have in common.

use crate::math::elementary::{exp, ln, ln_1p, ln_1p_shortfall};
use crate::math::jet::Jet;
use crate::math::lane::{Lane, compiled};
use crate::math::polynomial::{exponential_series, polynomial};
use crate::math::stable::{ln_1m_exp, select_each};

/// Below this shape a tail is so near 1 that its logarithm needs a series of its own.
pub const TINY_SHAPE: f64 = 0.25;
/// Above this shape, series and fractions grow long near the mean, and quadrature takes over.
pub const LARGE_SHAPE: f64 = 50.0;
/// A cap on iterations, some three times what any method takes in its region.
pub const MOST_TERMS: usize = 300;

/// A tail probability, as a function of the shapes.
#[derive(Clone, Copy)]
pub struct Tail<L, const N: usize> {
    /// Its logarithm.
    pub log: Jet<L, N>,
    /// The logarithm of the density over it. The density is that of ln x, or of logit x.
    pub log_hazard: Jet<L, N>,
}

impl<L: Lane, const N: usize> Tail<L, N> {
    /// The tail that is `ratio` times the density.
    #[inline(always)]
    pub fn from_ratio(log_density: Jet<L, N>, ratio: Jet<L, N>) -> Self {
        let log_ratio = ratio.logarithm(ln(ratio.value));
        Self {
            log: log_density + log_ratio,
            log_hazard: log_ratio.scale(ratio.value.constant(-1.0)),
        }
    }

    /// Where `mask` holds, replaces the tail by e^`lead` (1 + `rest`), as the series for a tiny shape give it.
    #[inline(always)]
    pub fn near_one(
        self,
        mask: L::Mask,
        log_density: Jet<L, N>,
        lead: Jet<L, N>,
        rest: Jet<L, N>,
    ) -> Self {
        let log = lead + (rest + 1.0).logarithm(ln_1p(rest.value));
        self.overlay(mask, Self { log, log_hazard: log_density - log })
    }

    /// The opposite tail where `mask` holds.
    #[inline(always)]
    pub fn complement(self, mask: L::Mask) -> Self {
        if !L::any(mask) {
            return self;
        }
        let log = self.log.chain(ln_1m_exp(self.log.value));
        self.overlay(mask, Self { log, log_hazard: self.log_hazard + self.log - log })
    }

    #[inline(always)]
    fn overlay(self, mask: L::Mask, other: Self) -> Self {
        Self {
            log: Jet::select(mask, other.log, self.log),
            log_hazard: Jet::select(mask, other.log_hazard, self.log_hazard),
        }
    }

    /// The derivative of `log` in ln x or logit x, which is negative for an `upper` tail.
    #[inline(always)]
    pub fn slope(&self, upper: L::Mask) -> L {
        let hazard = exp(self.log_hazard.value);
        L::select(upper, -hazard, hazard)
    }
}

/// Where a point lies: strictly inside the support, at one of its ends, or nowhere valid.
#[derive(Clone, Copy)]
pub struct Place<L: Lane> {
    /// Whether the arguments are in the function's domain.
    pub valid: L::Mask,
    /// Whether no probability lies below the point.
    pub bottom: L::Mask,
    /// Whether none lies above it.
    pub top: L::Mask,
}

impl<L: Lane> Place<L> {
    /// Where there is nothing to compute.
    #[inline(always)]
    pub fn trivial(self) -> L::Mask {
        !self.valid | self.bottom | self.top
    }

    /// Puts in the limits at the ends, with derivatives of 0, and NaN outside the domain.
    #[inline(always)]
    pub fn settle<const K: usize>(self, upper: L::Mask, results: [L; K]) -> [L; K] {
        let empty = (self.bottom & !upper) | (!self.bottom & upper);
        let mut limits = [results[0].constant(0.0).replace(!self.valid, f64::NAN); K];
        limits[0] = limits[0].replace(self.valid & empty, f64::NEG_INFINITY);
        select_each(self.trivial(), limits, results)
    }
}

/// Whether `shape` is positive and finite.
#[inline(always)]
pub fn is_shape<L: Lane>(shape: L) -> L::Mask {
    shape.above(0.0) & shape.below(f64::INFINITY)
}

/// ln r and `gap` − a ln r, for r = x · `scale` / a = 1 + `gap` / a. Neither cancels near r = 1.
#[inline(never)]
pub fn deviance<L: Lane>(a: L, gap: L, x: L, scale: L) -> (L, L) {
    compiled!(a, {
        let (relative, ratio) = (gap / a, x * scale / a);
        let mut far = ln(ratio);
        let ordinary = ratio.above(1e-300) & ratio.below(1e300);
        if !L::all(ordinary) {
            far = L::select(ordinary, far, ln(x) + ln(scale) - ln(a));
        }
        let (close, shortfall) =
            (relative.above(-0.5) & relative.below(1.0), ln_1p_shortfall(relative));
        (
            L::select(close, relative - relative * shortfall, far),
            L::select(close, gap * shortfall, gap - a * far),
        )
    })
}

/// 1 / (b₀ + a₁ / (b₁ + a₂ / (b₂ + ..))) where `active`, by Steed's method. `terms(m)` is (aₘ, bₘ).
#[inline(always)]
pub fn continued_fraction<L: Lane, const N: usize>(
    active: L::Mask,
    start: Jet<L, N>,
    terms: impl Fn(f64) -> (Jet<L, N>, Jet<L, N>),
) -> Jet<L, N> {
    let one = Jet::constant(start.value.constant(1.0));
    let (mut total, mut step, mut previous) = (start, one, one);
    for m in 1..MOST_TERMS {
        let (numerator, denominator) = terms(m as f64);
        let carried = numerator / previous;
        previous = if m == 1 { denominator } else { denominator + carried };
        step = (step * carried / previous).scale(one.value * if m == 1 { 1.0 } else { -1.0 });
        total = total + step;
        if !L::any(active & step.matters_to(total)) {
            break;
        }
    }
    one / total
}

/// eˣ − 1 − x for |x| < 2½.
#[inline(always)]
pub fn exp_remainder<L: Lane>(x: L) -> L {
    x * x * polynomial(x, &const { exponential_series::<24>(2) })
}

/// The positive nodes of the 32-point Gauss-Legendre rule, with their weights.
const GAUSS_LEGENDRE: [(f64, f64); 16] = [
    (0.04830766568773832, 0.0965400885147278),
    (0.1444719615827965, 0.09563872007927486),
    (0.23928736225213706, 0.09384439908080457),
    (0.33186860228212767, 0.09117387869576389),
    (0.42135127613063533, 0.08765209300440381),
    (0.5068999089322294, 0.08331192422694675),
    (0.5877157572407623, 0.07819389578707031),
    (0.6630442669302152, 0.0723457941088485),
    (0.7321821187402897, 0.06582222277636185),
    (0.7944837959679424, 0.058684093478535544),
    (0.84936761373257, 0.050998059262376175),
    (0.8963211557660521, 0.04283589802222668),
    (0.9349060759377397, 0.03427386291302143),
    (0.9647622555875064, 0.02539206530926206),
    (0.9856115115452684, 0.01627439473090567),
    (0.9972638618494816, 0.007018610009470096),
];

/// The integral over t > 0 of exp(−`slope` t − `weight` bend(t)), a tail over the density at its
/// edge. `bend` is convex and starts flat, with second derivative `curvature` / `weight`.
#[inline(always)]
pub fn quadrature<L: Lane, const N: usize>(
    slope: Jet<L, N>,
    weight: Jet<L, N>,
    curvature: L,
    bend: impl Fn(L) -> L,
) -> Jet<L, N> {
    // The range ends where the integrand is below e⁻³⁸. By convexity, stretching a guess by the
    // factor by which its exponent falls short is enough.
    const DEPTH: f64 = 38.0;
    let (zero, depth) = (curvature.constant(0.0), curvature.constant(DEPTH));
    let guess = depth / (slope.value.max(zero) + curvature.sqrt() * (DEPTH / 2.0).sqrt());
    let reached = slope.value * guess + weight.value * bend(guess);
    let half = guess * (depth / reached.min(depth)) * 0.5;
    let mut total = Jet::constant(zero);
    for point in 0..2 * GAUSS_LEGENDRE.len() {
        let (node, mass) = GAUSS_LEGENDRE[point / 2];
        let t = half * if point % 2 == 0 { 1.0 - node } else { 1.0 + node };
        let fall = slope.scale(t) + weight.scale(bend(t));
        let height = exp(-fall.value) * mass;
        total = total + fall.chain([height, -height, height]);
    }
    total.scale(half)
}
