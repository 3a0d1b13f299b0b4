//! Sums of logarithms over a block, by one logarithm of the rows' product.

use super::ONES;
use crate::math::{Lane, Vectorized, ln, ln_1p, split_ln};

/// Σ weight × ln x, or Σ weight × ln(1 + x) if `IS_SHIFTED`. `None` unless the rows of some weight
/// share one, and their product keeps its digits.
pub(super) struct LogOfProduct<'a, const IS_SHIFTED: bool> {
    pub values: &'a [f64],
    pub weights: &'a [f64],
}

impl<const IS_SHIFTED: bool> LogOfProduct<'_, IS_SHIFTED> {
    const NEUTRAL: f64 = if IS_SHIFTED { 0.0 } else { 1.0 };

    /// A shifted product is kept less 1, which is accurate however small if no x is negative.
    #[inline(always)]
    fn times<L: Lane>(a: L, b: L) -> L {
        if IS_SHIFTED { a.mul_add(b, a + b) } else { a * b }
    }

    /// The product and the least of eight lanes.
    #[inline(always)]
    fn of_eight<L: Lane>([a, b, c, d, e, f, g, h]: [L; 8]) -> (L, L) {
        let left = Self::times(Self::times(a, b), Self::times(c, d));
        let right = Self::times(Self::times(e, f), Self::times(g, h));
        (Self::times(left, right), a.min(b).min(c.min(d)).min(e.min(f).min(g.min(h))))
    }
}

impl<const IS_SHIFTED: bool> Vectorized for LogOfProduct<'_, IS_SHIFTED> {
    type Output = Option<f64>;

    #[inline(always)]
    fn run<L: Lane>(self, token: L::Token) -> Self::Output {
        let Self { values, weights } = self;
        let (neutral, weight) = (L::splat(token, Self::NEUTRAL), weights[0]);
        let are_ones = weights.as_ptr() == ONES.0.as_ptr();
        let (mut exponent, mut total, mut least) = (L::splat(token, 0.0), neutral, neutral);
        let mut is_sound = neutral.is(Self::NEUTRAL);
        for (values, weights) in values.chunks(8 * L::WIDTH).zip(weights.chunks(8 * L::WIDTH)) {
            let mut factors = [neutral; 8];
            if are_ones && weights.len() == 8 * L::WIDTH && values.len() == weights.len() {
                for (at, factor) in factors.iter_mut().enumerate() {
                    *factor = L::load(token, &values[at * L::WIDTH..]);
                }
            } else {
                for (at, factor) in factors.iter_mut().enumerate() {
                    if (at + 1) * L::WIDTH <= weights.len() {
                        let own = L::load(token, &weights[at * L::WIDTH..]);
                        let value = L::load(token, &values[at * L::WIDTH..]);
                        *factor = value.replace(own.is(0.0), Self::NEUTRAL);
                        is_sound = is_sound & (own.is(0.0) | own.is(weight));
                    }
                }
            }
            let (product, own) = Self::of_eight(factors);
            // With no factor near 0, any overflow or NaN on the way shows in the product.
            (least, is_sound) = (own.min(least), is_sound & product.below(1e300));
            if !L::all(is_sound) {
                return None;
            } else if IS_SHIFTED {
                total = Self::times(total, product);
            } else {
                let (power, rest) = split_ln(product);
                (exponent, total) = (exponent + power, total * rest);
            }
        }
        let (is_inside, sum) = match IS_SHIFTED {
            true => (!least.below(0.0) & total.below(1e300), ln_1p(total)),
            false => (
                least.above(1e-35),
                exponent.mul_add(total.constant(std::f64::consts::LN_2), ln(total)),
            ),
        };
        L::all(is_inside).then_some(weight * sum.sum())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::{BLOCK, dispatch_within};

    /// The sum by each lane, and the same from the standard library's logarithm of each row.
    fn sums<const IS_SHIFTED: bool>(values: &[f64], weights: &[f64]) -> ([Option<f64>; 3], f64) {
        let log = |x: f64| if IS_SHIFTED { x.ln_1p() } else { x.ln() };
        let rows = values.iter().zip(weights).filter(|(_, weight)| **weight != 0.0);
        let by_lane =
            |width| dispatch_within(width, LogOfProduct::<IS_SHIFTED> { values, weights });
        ([1, 4, 8].map(by_lane), rows.map(|(&x, weight)| weight * log(x)).sum())
    }

    #[test]
    fn agrees_with_a_logarithm_for_each_row() {
        for (rows, size) in
            [8, 72, 200, BLOCK].into_iter().flat_map(|n| [1e-30, 1e-3, 9.0].map(|x| (n, x)))
        {
            let values: Vec<f64> =
                (0..BLOCK).map(|row| size * (2.0 + (row as f64).sin())).collect();
            let mut padded = vec![2.5; rows];
            padded[rows - 3..].fill(0.0);
            for weights in [&ONES.0[..rows], &padded] {
                for (found, expected) in
                    [sums::<false>(&values, weights), sums::<true>(&values, weights)]
                {
                    // A lane of one row may overflow, where a wider one shares the product out.
                    assert!(found[2].is_some() || found[0].is_none() && size > 1.0);
                    for found in found.into_iter().flatten() {
                        assert!((found / expected - 1.0).abs() < 1e-14, "{found}, not {expected}");
                    }
                }
            }
        }
    }

    #[test]
    fn declines_what_would_lose_digits() {
        for odd in [-0.5, f64::NAN, f64::INFINITY, 1e305] {
            let mut values = [1.5; BLOCK];
            values[77] = odd;
            assert_eq!(sums::<false>(&values, &ONES.0).0, [None; 3]);
            assert_eq!(sums::<true>(&values, &ONES.0).0, [None; 3]);
        }
        let uneven: Vec<f64> = (1..=16).map(f64::from).collect();
        assert_eq!(sums::<false>(&uneven, &uneven).0, [None; 3]);
        assert_eq!(sums::<false>(&[1e-200; 16], &ONES.0[..16]).0, [None; 3]);
    }
}
