//! The two products of the chain rule over one block: X β, and Xᵀ W Z.

use crate::math::{Lane, Vectorized, prefetch};

/// Looks ahead in every other cache line of a column: the even ones if `half` is 0, else the odd.
/// The two products take a half each, which keeps memory busy through both.
#[inline(always)]
fn prefetch_half(column: &[f64], row: usize, half: usize) {
    if row % 16 == 8 * half {
        prefetch(column, row);
    }
}

/// Σ coefficient × column, for each row.
pub(super) struct Combine<'a> {
    pub terms: &'a [(f64, &'a [f64])],
    pub result: &'a mut [f64],
    /// Whether the columns are too long for the cache.
    pub is_streamed: bool,
}

impl Vectorized for Combine<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lane>(mut self, token: L::Token) {
        let mut at = 0;
        while at + 8 * L::WIDTH <= self.result.len() {
            at += self.tile::<L, 8>(token, at);
        }
        while at < self.result.len() {
            at += self.tile::<L, 1>(token, at);
        }
    }
}

impl Combine<'_> {
    /// Does `N` lanes of rows from `at`, and gives their number.
    #[inline(always)]
    fn tile<L: Lane, const N: usize>(&mut self, token: L::Token, at: usize) -> usize {
        let mut sums = [L::splat(token, 0.0); N];
        for &(coefficient, column) in self.terms {
            let (coefficient, column) =
                (L::splat(token, coefficient), &column[at..][..N * L::WIDTH]);
            for (lane, sum) in sums.iter_mut().enumerate() {
                *sum = L::load(token, &column[lane * L::WIDTH..]).mul_add(coefficient, *sum);
            }
            if self.is_streamed {
                (0..N).for_each(|lane| prefetch_half(column, lane * L::WIDTH, 0));
            }
        }
        let result = &mut self.result[at..][..N * L::WIDTH];
        for (lane, sum) in sums.iter().enumerate() {
            sum.store(&mut result[lane * L::WIDTH..]);
        }
        N * L::WIDTH
    }
}

/// The same as if in twice the precision (Ogita, Rump and Oishi's compensated dot product), for
/// terms that nearly cancel, as a high-degree polynomial's do.
pub(super) struct CombineExactly<'a> {
    pub terms: &'a [(f64, &'a [f64])],
    pub result: &'a mut [f64],
}

impl Vectorized for CombineExactly<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lane>(self, token: L::Token) {
        for at in (0..self.result.len()).step_by(L::WIDTH) {
            let (mut sum, mut error) = (L::splat(token, 0.0), L::splat(token, 0.0));
            for &(coefficient, column) in self.terms {
                let (factor, x) = (L::splat(token, coefficient), L::load(token, &column[at..]));
                let product = factor * x;
                // The `f64` lane fuses only where the build's target does.
                let lost = match L::WIDTH {
                    1 => L::splat(token, coefficient.mul_add(column[at], -product.sum())),
                    _ => factor.mul_add(x, -product),
                };
                let next = sum + product;
                let taken = next - sum;
                error = error + (lost + ((sum - (next - taken)) + (product - taken)));
                sum = next;
            }
            L::select(error.equal(error), sum + error, sum).store(&mut self.result[at..]);
        }
    }
}

/// Adds Σ weight × left[i] × right[j] over the rows to `sums[j × left.len() + i]`.
pub(super) struct Gram<'a> {
    pub weights: &'a [f64],
    pub left: &'a [&'a [f64]],
    pub right: &'a [&'a [f64]],
    /// Whether the two sides are the same, so that only entries with i ≥ j are needed.
    pub symmetric: bool,
    pub sums: &'a mut [f64],
    /// Whether the left columns are too long for the cache.
    pub is_streamed: bool,
}

impl Vectorized for Gram<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lane>(mut self, token: L::Token) {
        let mut j = 0;
        while j < self.right.len() {
            // A tile's sums must fit in the registers: 32 with AVX-512, else 16.
            j += match self.right.len() - j {
                4.. if L::WIDTH == 8 => self.strip::<L, 4>(token, j),
                2.. => self.strip::<L, 2>(token, j),
                _ => self.strip::<L, 1>(token, j),
            };
        }
    }
}

impl Gram<'_> {
    #[inline(always)]
    fn strip<L: Lane, const R: usize>(&mut self, token: L::Token, j: usize) -> usize {
        let mut i = if self.symmetric { j + self.tile::<L, R, R, true>(token, j, j) } else { 0 };
        while i < self.left.len() {
            i += match self.left.len() - i {
                5 | 9 | 10 | 15 | 20 if R == 1 || R == 2 => {
                    self.tile::<L, 5, R, false>(token, i, j)
                }
                4.. => self.tile::<L, 4, R, false>(token, i, j),
                3 => self.tile::<L, 3, R, false>(token, i, j),
                2 => self.tile::<L, 2, R, false>(token, i, j),
                _ => self.tile::<L, 1, R, false>(token, i, j),
            };
        }
        R
    }

    /// A tile on the diagonal of a symmetric product needs only its lower triangle.
    #[inline(always)]
    fn tile<L: Lane, const N: usize, const R: usize, const IS_DIAGONAL: bool>(
        &mut self,
        token: L::Token,
        i: usize,
        j: usize,
    ) -> usize {
        let rows = self.weights.len();
        let (mut left, mut right) = ([self.weights; N], [self.weights; R]);
        for (n, column) in left.iter_mut().enumerate() {
            *column = &self.left[i + n][..rows];
        }
        for (r, column) in right.iter_mut().enumerate() {
            *column = &self.right[j + r][..rows];
        }
        let mut sums = [[L::splat(token, 0.0); N]; R];
        let mut at = 0;
        while at + L::WIDTH <= rows {
            let weight = L::load(token, &self.weights[at..]);
            for r in 0..R {
                let weighted = weight * L::load(token, &right[r][at..]);
                for n in if IS_DIAGONAL { r } else { 0 }..N {
                    sums[r][n] = L::load(token, &left[n][at..]).mul_add(weighted, sums[r][n]);
                }
            }
            if R == 1 && self.is_streamed {
                left.iter().for_each(|column| prefetch_half(column, at, 1));
            }
            at += L::WIDTH;
        }
        for (r, sums) in sums.iter().enumerate() {
            let totals = &mut self.sums[(j + r) * self.left.len() + i..][..N];
            for n in if IS_DIAGONAL { r } else { 0 }..N {
                totals[n] += sums[n].sum();
            }
        }
        N
    }
}
