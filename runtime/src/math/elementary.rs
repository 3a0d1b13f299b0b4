//! The exponential and the logarithm on lanes, within 2 ulp over the whole range of `f64`.
//!
//! The polynomials are Chebyshev fits by mpmath's `chebyfit`. A single `f64` uses the standard library.
//! On AVX-512, exp and ln take about 0.7 and 0.55 of the time of those in `elem-simd-math` 0.1.

use super::lane::{Lane, MAX_WIDTH, compiled};
use super::polynomial::polynomial;
use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

/// ln 2 in two parts, of which the first times any exponent is exact.
const LN_2_HIGH: f64 = f64::from_bits(LN_2.to_bits() & !0xf_ffff);
const LN_2_LOW: f64 = 7.440617110012397e-11;
/// Adding this rounds to an integer k, and leaves the exponent field of 2ᵏ in the lowest bits.
const ROUNDER: f64 = (3u64 << 51) as f64 + 1023.0;
/// (eʳ − 1 − r) / r² for |r| ≤ ½ ln 2.
const EXP: [f64; 10] = [
    0.5000000000000001,
    0.16666666666666669,
    0.04166666666662413,
    0.008333333333330062,
    0.0013888888917213717,
    0.00019841269863053618,
    2.4801521295954376e-05,
    2.7557268459997064e-06,
    2.7620088445409746e-07,
    2.510038549551032e-08,
];
/// (2 atanh(s) / s − 2) / s², in s², for |s| ≤ 3 − 2√2.
const ATANH_NARROW: [f64; 7] = [
    0.666666666666667,
    0.39999999999899444,
    0.2857142862600327,
    0.22222211130259878,
    0.18182889455674947,
    0.15331710618210773,
    0.14616585424888623,
];
/// The same for |s| ≤ ⅓.
const ATANH_WIDE: [f64; 11] = [
    0.6666666666666666,
    0.39999999999999525,
    0.285714285716001,
    0.2222222219823677,
    0.18181819897962714,
    0.1538454396486055,
    0.13335178631449257,
    0.11734279061303197,
    0.10845178394880015,
    0.07492143795550767,
    0.1563057780092285,
];

/// `function` of each element.
#[inline(always)]
pub fn each<L: Lane>(x: L, function: impl Fn(f64) -> f64) -> L {
    let mut values = [0.0; MAX_WIDTH];
    x.store(&mut values);
    for value in &mut values[..L::WIDTH] {
        *value = function(*value);
    }
    L::load(x.token(), &values)
}

/// 2ᵏ for an integer k in −1022..=1023.
#[inline(always)]
fn power_of_two<L: Lane>(k: L) -> L {
    (k + ROUNDER).shift_left(52)
}

/// Splits eˣ into 2ᵏ (1 + m), and returns k, 2ᵏ where that is normal, and m.
#[inline(always)]
fn split_exp<L: Lane>(x: L) -> (L, L, L) {
    let rounded = x.mul_add(x.constant(LOG2_E), x.constant(ROUNDER));
    let k = rounded - ROUNDER;
    let r = k.mul_add(x.constant(-LN_2_LOW), k.mul_add(x.constant(-LN_2_HIGH), x));
    (k, rounded.shift_left(52), (r * r).mul_add(polynomial(r, &EXP), r))
}

/// eˣ.
#[inline(always)]
pub fn exp<L: Lane>(x: L) -> L {
    if L::WIDTH == 1 {
        return each(x, f64::exp);
    }
    if L::any(x.abs().above(708.0)) {
        return exp_of_extremes(x);
    }
    let (_, scale, m) = split_exp(x);
    m.mul_add(scale, scale)
}

/// Scales in two steps, to overflow and underflow correctly. Zeros skip the slow subnormal product.
#[inline(always)]
fn exp_of_extremes<L: Lane>(x: L) -> L {
    let vanishes = x.below(-745.2);
    let (k, _, m) = split_exp(x.within(-746.0, 710.0).replace(vanishes, 0.0));
    let half = (k * 0.5).floor();
    ((m + 1.0) * power_of_two(half) * power_of_two(k - half)).replace(vanishes, 0.0)
}

/// eˣ − 1.
#[inline(always)]
pub fn exp_m1<L: Lane>(x: L) -> L {
    if L::WIDTH == 1 || L::any(x.above(708.0)) {
        return each(x, f64::exp_m1);
    }
    let (_, scale, m) = split_exp(x.constant(-40.0).max(x));
    m.mul_add(scale, scale - 1.0)
}

/// Splits a normal x > 0 into 2ᵏ m with m in [√½, √2), and returns k and m.
#[inline(always)]
pub fn split_ln<L: Lane>(x: L) -> (L, L) {
    const LEAST: u64 = FRAC_1_SQRT_2.to_bits();
    const INTEGERS: f64 = (1u64 << 52) as f64;
    let shifted = x.add_bits(1f64.to_bits() - LEAST);
    let k = shifted.shift_right(52).add_bits(INTEGERS.to_bits()) - (INTEGERS + 1023.0);
    (k, shifted.and_bits((1 << 52) - 1).add_bits(LEAST))
}

/// Whether the k of [`split_ln`] may have come from anything but a normal, positive number.
#[inline(always)]
fn is_extreme<L: Lane>(k: L) -> L::Mask {
    k.abs().above(1021.0)
}

/// k ln 2 + ln(1 + f) for 1 + f in [√½, √2], from ln(1 + f) = 2 atanh(s) with s = f / (2 + f).
#[inline(always)]
fn join_ln<L: Lane>(k: L, f: L) -> L {
    let s = f / (f + 2.0);
    let square = s * s;
    let correction = square.mul_add(polynomial(square, &ATANH_NARROW), -f);
    k.mul_add(k.constant(LN_2_HIGH), s.mul_add(correction, k.mul_add(k.constant(LN_2_LOW), f)))
}

/// ln x.
#[inline(always)]
pub fn ln<L: Lane>(x: L) -> L {
    if L::WIDTH == 1 {
        return each(x, f64::ln);
    }
    let (k, m) = split_ln(x);
    if L::any(is_extreme(k)) { ln_of_extremes(x) } else { join_ln(k, m - 1.0) }
}

#[cold]
#[inline(never)]
fn ln_of_extremes<L: Lane>(x: L) -> L {
    compiled!(x, {
        let lift = x.constant(0.0).replace(x.below(f64::MIN_POSITIVE), 54.0);
        let (k, m) = split_ln(x * power_of_two(lift));
        join_ln(k - lift, m - 1.0)
            .replace(!x.above(0.0), f64::NAN)
            .replace(x.is(0.0), f64::NEG_INFINITY)
            .replace(x.is(f64::INFINITY), f64::INFINITY)
    })
}

/// ln(1 + x).
#[inline(always)]
pub fn ln_1p<L: Lane>(x: L) -> L {
    if L::WIDTH == 1 {
        return each(x, f64::ln_1p);
    }
    let (k, _) = split_ln(x + 1.0);
    let scale = power_of_two(-k);
    let value = join_ln(k, x.mul_add(scale, scale - 1.0));
    let extreme = is_extreme(k);
    if L::any(extreme) { L::select(extreme, ln_of_extremes(x + 1.0), value) } else { value }
}

/// x − ln(1 + x) for x in [−½, 1], over s, given s = x / (2 + x).
#[inline(always)]
pub fn ln_1p_gap<L: Lane>(x: L, s: L) -> L {
    let square = s * s;
    (-square).mul_add(polynomial(square, &ATANH_WIDE), x)
}

/// 1 − ln(1 + x) / x for x in [−½, 1], with full relative accuracy near 0.
#[inline(always)]
pub fn ln_1p_shortfall<L: Lane>(x: L) -> L {
    let inverse = (x + 2.0).reciprocal();
    ln_1p_gap(x, x * inverse) * inverse
}

/// xʸ, as C's `pow`. Lanes of positive bases with moderate results take exp(y ln x), with the
/// logarithm and the product each in two parts.
#[inline(always)]
pub fn pow<L: Lane>(x: L, y: L) -> L {
    if L::WIDTH > 1 {
        let (k, m) = split_ln(x);
        let f = m - 1.0;
        let inverse = (f + 2.0).reciprocal();
        let s = f * inverse;
        let (square, s_low) = (s * s, (-s).mul_add(f, f - s * 2.0) * inverse);
        let rest =
            (s * square).mul_add(polynomial(square, &ATANH_WIDE), s_low * (square + 1.0) * 2.0);
        let whole = k * LN_2_HIGH;
        let high = whole + s * 2.0;
        let low = (whole - high + s * 2.0) + k.mul_add(k.constant(LN_2_LOW), rest);
        let exponent = y * (high + low);
        if L::all(!is_extreme(k) & exponent.abs().below(100.0)) {
            let error = y.mul_add(low, y.mul_add(high, -exponent));
            let (_, scale, m) = split_exp(exponent);
            return error.mul_add(m + 1.0, m).mul_add(scale, scale);
        }
    }
    let (mut bases, mut exponents) = ([0.0; MAX_WIDTH], [0.0; MAX_WIDTH]);
    x.store(&mut bases);
    y.store(&mut exponents);
    for i in 0..L::WIDTH {
        bases[i] = bases[i].powf(exponents[i]);
    }
    L::load(x.token(), &bases)
}

/// tanh x.
#[inline(always)]
pub fn tanh<L: Lane>(x: L) -> L {
    let grown = exp_m1(x.abs().within(0.0, 20.0) * 2.0);
    let size = grown / (grown + 2.0);
    L::select(x.below(0.0), -size, size)
}
