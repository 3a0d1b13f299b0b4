//! The log gamma function, and the differences of it that densities need.
//!
//! Each returns its value, then its first and second derivatives.

use super::elementary::{each, ln, ln_1p, ln_1p_shortfall};
use super::lane::{Lane, compiled};
use super::polynomial::{Smooth, polynomial};
use super::stable::select_each;
use std::f64::consts::PI;

/// ½ ln 2π.
pub const HALF_LN_TAU: f64 = 0.918_938_533_204_672_8;
/// From here on, Stirling's series is good to 1e-17.
const LARGE: f64 = 10.0;
/// B₂ₖ / (2k (2k − 1)), the coefficient of x¹⁻²ᵏ in Stirling's series (DLMF 5.11.1).
const STIRLING: [f64; 8] = [
    1.0 / 12.0,
    -1.0 / 360.0,
    1.0 / 1260.0,
    -1.0 / 1680.0,
    1.0 / 1188.0,
    -691.0 / 360_360.0,
    1.0 / 156.0,
    -3617.0 / 122_400.0,
];
/// ln Γ(2 + z) for |z| ≤ ½: z times a Chebyshev fit by mpmath's `chebyfit`.
const NEAR_TWO: Smooth<20> = Smooth::new([
    0.0,
    0.42278433509846713,
    0.32246703342411326,
    -0.0673523010531981,
    0.02058080842778038,
    -0.0073855510286719986,
    0.002890510331034267,
    -0.0011927539118428156,
    0.0005096695154115458,
    -0.00022315475400520507,
    9.945767355819498e-05,
    -4.49263133791557e-05,
    2.0505590755833454e-05,
    -9.438715099211532e-06,
    4.38470440459836e-06,
    -2.0439048107029907e-06,
    9.200527894968101e-07,
    -4.3252393445604814e-07,
    2.78740805211359e-07,
    -1.3219945666117874e-07,
]);

/// Stirling's remainder at x ≥ `LARGE`, given w = 1 / x.
#[inline(always)]
fn stirling_series<L: Lane>(w: L) -> [L; 3] {
    const DERIVATIVES: [[f64; 8]; 2] = {
        let (mut rows, mut k) = ([STIRLING; 2], 0);
        while k < 8 {
            rows[0][k] *= -((2 * k + 1) as f64);
            rows[1][k] *= ((2 * k + 1) * (2 * k + 2)) as f64;
            k += 1;
        }
        rows
    };
    let v = w * w;
    [
        w * polynomial(v, &STIRLING),
        v * polynomial(v, &DERIVATIVES[0]),
        w * v * polynomial(v, &DERIVATIVES[1]),
    ]
}

/// Stirling's formula (x − ½) ln x − x + ½ ln 2π, given w = 1 / x.
#[inline(always)]
fn stirling_formula<L: Lane>(x: L, w: L) -> [L; 3] {
    let logarithm = ln(x);
    [(x - 0.5) * (logarithm - 1.0) + (HALF_LN_TAU - 0.5), logarithm - w * 0.5, w * (w * 0.5 + 1.0)]
}

/// ln Γ(x) for 0 < x < `LARGE`, stepping by Γ(x + 1) = x Γ(x) from near 2. Accurate at its zeros.
#[inline(never)]
fn ln_gamma_of_small<L: Lane>(x: L) -> [L; 3] {
    compiled!(x, {
        let x = x.replace(!x.below(LARGE), 2.0);
        let nearest = (x + 0.5).floor();
        let z = x - nearest;
        let (zero, one) = (x.constant(0.0), x.constant(1.0));
        let down = nearest.below(2.0);
        let mut product = select_each(down, [x, one, zero], [one, zero, zero]);
        product =
            select_each(nearest.below(1.0), [x * (x + 1.0), x * 2.0 + 1.0, one * 2.0], product);
        let mut step = 2.0;
        while L::any(nearest.above(step)) {
            let (factor, [p, p1, p2]) = (z + step, product);
            let next = [p * factor, p1.mul_add(factor, p), p2.mul_add(factor, p1 + p1)];
            product = select_each(nearest.above(step), next, product);
            step += 1.0;
        }
        let (sign, inverse) = (one.replace(down, -1.0), product[0].reciprocal());
        let (slope, base) = (product[1] * inverse, NEAR_TWO.at(z));
        [
            sign.mul_add(ln(product[0]), base[0]),
            sign.mul_add(slope, base[1]),
            sign.mul_add(product[2] * inverse - slope * slope, base[2]),
        ]
    })
}

/// ln Γ(x) for x ≥ 0.
#[inline(never)]
fn ln_gamma_of_positive<L: Lane>(x: L) -> [L; 3] {
    compiled!(x, {
        let small = x.below(LARGE);
        if L::all(small) {
            return ln_gamma_of_small(x);
        }
        let w = x.reciprocal();
        let (formula, series) = (stirling_formula(x, w), stirling_series(w));
        let large = [formula[0] + series[0], formula[1] + series[1], formula[2] + series[2]];
        if L::any(small) { select_each(small, ln_gamma_of_small(x), large) } else { large }
    })
}

/// ln |Γ(x)|, by the reflection Γ(x) Γ(1 − x) = π / sin πx where x < 0.
#[inline(always)]
pub fn ln_gamma<L: Lane>(x: L) -> [L; 3] {
    let negative = x.below(0.0);
    let direct = ln_gamma_of_positive(L::select(negative, -x + 1.0, x));
    if !L::any(negative) {
        return direct;
    }
    let angle = (x - (x + 0.5).floor()) * PI;
    let cosecant = x.constant(PI) / each(angle, f64::sin);
    let reflected = [
        ln(cosecant.abs()) - direct[0],
        direct[1] - cosecant * each(angle, f64::cos),
        cosecant * cosecant - direct[2],
    ];
    select_each(negative, reflected, direct)
}

/// ln Γ(1 + x) for |x| ≤ ½, with full relative accuracy near 0.
#[inline(never)]
pub fn ln_gamma_1p<L: Lane>(x: L) -> [L; 3] {
    compiled!(x, {
        let (base, w) = (NEAR_TWO.at(x), (x + 1.0).reciprocal());
        [base[0] - ln_1p(x), base[1] - w, w.mul_add(w, base[2])]
    })
}

/// ln Γ(x) − (x − ½) ln x + x − ½ ln 2π, for x ≥ 0.
#[inline(never)]
pub fn stirling_remainder<L: Lane>(x: L) -> [L; 3] {
    compiled!(x, {
        let (small, w) = (x.below(LARGE), x.reciprocal());
        if !L::any(small) {
            return stirling_series(w);
        }
        let (whole, formula) = (ln_gamma_of_small(x.abs()), stirling_formula(x, w));
        let value = (whole[0] - formula[0]).replace(x.is(0.0), f64::INFINITY);
        let difference = [value, whole[1] - formula[1], whole[2] - formula[2]];
        let difference = select_each(x.below(0.0), [value; 3], difference);
        if L::all(small) { difference } else { select_each(small, difference, stirling_series(w)) }
    })
}

/// ln n! − (n ln n − n), for n ≥ 0.
#[inline(always)]
pub fn ln_factorial_excess<L: Lane>(n: L) -> L {
    let (tiny, logarithm) = (n.below(0.5), ln(n));
    let value = stirling_remainder(n)[0] + logarithm * 0.5 + HALF_LN_TAU;
    if !L::any(tiny) {
        return value;
    }
    L::select(tiny, ln_gamma_1p(n)[0] - n * (logarithm - 1.0), value).replace(n.is(0.0), 0.0)
}

/// The log rising ratio for a ≥ `LARGE`, from Stirling's formula with the large terms cancelled by
/// hand: (n − ½) ln(1 + u) − a (u − ln(1 + u)) with u = n / a, plus the change in the remainder.
#[inline(never)]
fn rising_from_large<L: Lane>(a: L, n: L) -> [L; 6] {
    compiled!(a, {
        let (w0, w1) = (a.reciprocal(), (a + n).reciprocal());
        let (u, drop) = (n * w0, n * w1 * w0);
        let logarithm = ln_1p(u);
        let close = u.above(-0.5) & u.below(1.0);
        let shortfall = L::select(close, ln_1p_shortfall(u), -logarithm / u + 1.0);
        // The remainder's divided difference in w keeps its digits for tiny n.
        let (v0, v1) = (w0 * w0, w1 * w1);
        let (mut at_end, mut divided) = (a.constant(0.0), a.constant(0.0));
        for &coefficient in STIRLING.iter().rev() {
            divided = divided.mul_add(v0, at_end);
            at_end = at_end.mul_add(v1, a.constant(coefficient));
        }
        let change = -drop * (w0 * (w0 + w1)).mul_add(divided, at_end);
        let (start, end) = (stirling_series(w0), stirling_series(w1));
        [
            (n - 0.5) * logarithm - n * shortfall + change,
            drop * 0.5 - u * shortfall + (end[1] - start[1]),
            L::select(close, (n - 0.5) * w0 + drop * 0.5 - u * shortfall, logarithm - w1 * 0.5)
                + end[1],
            drop * (u - (w0 + w1) * 0.5) + (end[2] - start[2]),
            end[2] - w0 * (w1 * (n - 0.5 + n * w1 * 0.5)),
            end[2] + v1 * 0.5 + w1,
        ]
    })
}

/// The value of the log rising ratio for small a and n, by raising a to `LARGE`, where a difference
/// of log gammas would keep no relative accuracy.
#[inline(never)]
fn rising_by_little<L: Lane>(a: L, n: L) -> L {
    compiled!(a, {
        // The product of 1 + n / (a + k), less 1.
        let mut growth = a.constant(0.0);
        for k in 0..LARGE as usize {
            growth = (n / (a + k as f64)).mul_add(growth + 1.0, growth);
        }
        rising_from_large(a + LARGE, n)[0] + n * ln((a + LARGE) / a) - ln_1p(growth)
    })
}

/// What [`ln_rising_ratio`] needs of its first argument alone, which rows often share.
#[derive(Clone, Copy)]
pub struct RisingBase<L> {
    a: L,
    ln_gamma: [L; 3],
    logarithm: L,
}

impl<L: Lane> RisingBase<L> {
    /// Prepares for products that start at `a`.
    #[inline(always)]
    pub fn new(a: L) -> Self {
        Self { a, ln_gamma: ln_gamma_of_positive(a.abs()), logarithm: ln(a) }
    }
}

/// ln Γ(a + n) − ln Γ(a) − n ln a, for a > 0 and a + n > 0.
#[inline(never)]
pub fn ln_rising_ratio<L: Lane>(base: &RisingBase<L>, n: L) -> [L; 6] {
    compiled!(n, {
        let (a, start) = (base.a, base.ln_gamma);
        let small = a.min(a + n).below(LARGE);
        let mut result = if L::all(small) { [a; 6] } else { rising_from_large(a, n) };
        if L::any(small) {
            let (end, w) = (ln_gamma_of_positive((a + n).abs()), a.reciprocal());
            let mut value = end[0] - start[0] - n * base.logarithm;
            let little = small & n.above(0.0) & n.below(0.01) & a.above(1e-300);
            if L::any(little) {
                value = L::select(little, rising_by_little(a, n), value);
            }
            let direct = [
                value,
                end[1] - start[1] - n * w,
                end[1] - base.logarithm,
                end[2] - start[2] + n * w * w,
                end[2] - w,
                end[2],
            ];
            result = select_each(small, direct, result);
        }
        // A product of no factors, or of one, does not depend on a.
        for i in [0, 1, 3] {
            result[i] = result[i].replace(n.is(0.0) | n.is(1.0), 0.0);
        }
        select_each(a.above(0.0) & (a + n).above(0.0), result, [a.constant(f64::NAN); 6])
    })
}
