//! Combinations of exp and ln that lose their digits if computed as written.
//!
//! Each returns its value, then its first and second derivatives.

use super::elementary::{exp, exp_m1, ln, ln_1p, ln_1p_gap};
use super::lane::{Lane, compiled};
use super::polynomial::{Smooth, exponential_series};

/// `yes` where `mask` holds and `no` elsewhere, for each of several lanes.
#[inline(always)]
pub fn select_each<L: Lane, const N: usize>(mask: L::Mask, yes: [L; N], mut no: [L; N]) -> [L; N] {
    for i in 0..N {
        no[i] = L::select(mask, yes[i], no[i]);
    }
    no
}

/// ln(eᵃ + eᵇ), as the larger plus ln(1 + e) with e = exp(−|a − b|). One division serves both the
/// logarithm and the shares.
#[inline(always)]
pub fn log_add_exp<L: Lane>(a: L, b: L) -> [L; 6] {
    let e = odds(a, b);
    let (one_more, two_more) = (e + 1.0, e + 2.0);
    let inverse = (one_more * two_more).reciprocal();
    let s = e * one_more * inverse;
    let value = L::select(a.less(b), b, a) + (-s).mul_add(ln_1p_gap(e, s), e);
    with_shares(value, a.less(b), e, two_more * inverse)
}

/// exp(−|a − b|), with the derivatives of [`log_add_exp`].
#[inline(always)]
pub fn lesser_odds<L: Lane>(a: L, b: L) -> [L; 6] {
    let e = odds(a, b);
    with_shares(e, a.less(b), e, (e + 1.0).reciprocal())
}

#[inline(always)]
fn odds<L: Lane>(a: L, b: L) -> L {
    exp((-(a - b).abs()).replace(a.equal(b), 0.0))
}

/// `value`, then the derivatives of ln(eᵃ + eᵇ), from the odds `e` and the larger share.
#[inline(always)]
fn with_shares<L: Lane>(value: L, b_leads: L::Mask, e: L, larger: L) -> [L; 6] {
    let smaller = e * larger;
    let [of_a, of_b] = select_each(b_leads, [smaller, larger], [larger, smaller]);
    let curvature = larger * smaller;
    [value, of_a, of_b, curvature, -curvature, curvature]
}

/// ln(1 − eˣ), split at −ln 2 as in Mächler (2012), "Accurately computing log(1 − exp(−|a|))".
#[inline(never)]
pub fn ln_1m_exp<L: Lane>(x: L) -> [L; 3] {
    compiled!(x, {
        let near = x.above(-std::f64::consts::LN_2);
        let e = exp(x);
        let rest = L::select(near, x.constant(0.0) - exp_m1(x), -e + 1.0);
        let inverse = rest.reciprocal().replace(x.above(0.0), f64::NAN);
        let rounding = ((-rest + 1.0 - e) * inverse).replace(near, 0.0);
        let first = -e * inverse;
        [ln(rest) + rounding, first, first * inverse]
    })
}

/// ln(1 + x) / x, by its Taylor series for |x| < 0.1.
#[inline(always)]
pub fn ln_1p_over_x<L: Lane>(x: L) -> [L; 3] {
    const SERIES: Smooth<18> = Smooth::new({
        let (mut coefficients, mut k) = ([0.0; 18], 0);
        while k < 18 {
            coefficients[k] = if k % 2 == 0 { 1.0 } else { -1.0 } / (k + 1) as f64;
            k += 1;
        }
        coefficients
    });
    let (inverse, slope) = (x.reciprocal(), (x + 1.0).reciprocal());
    let value = (ln_1p(x) * inverse).replace(x.is(f64::INFINITY), 0.0);
    let first = (slope - value) * inverse;
    let direct = [value, first, -slope.mul_add(slope, first * 2.0) * inverse];
    let small = x.abs().below(0.1);
    if L::any(small) { select_each(small, SERIES.at(x), direct) } else { direct }
}

/// (eˣ − 1) / x, by its Taylor series for |x| < ½.
#[inline(always)]
pub fn exp_m1_over_x<L: Lane>(x: L) -> [L; 3] {
    const SERIES: Smooth<16> = Smooth::new(exponential_series(1));
    let (inverse, e) = (x.reciprocal(), exp(x));
    let value = (e - 1.0) * inverse;
    let first = (e - value) * inverse;
    let direct = [value, first, (e - first * 2.0) * inverse];
    let direct = select_each(e.is(f64::INFINITY), [e; 3], direct);
    let small = x.abs().below(0.5);
    if L::any(small) { select_each(small, SERIES.at(x), direct) } else { direct }
}
