//! Polynomials with constant coefficients, lowest power first.

use super::lane::Lane;

/// The value at `x`, by Horner's rule on the even and odd terms, which halves the latency.
#[inline(always)]
pub fn polynomial<L: Lane, const N: usize>(x: L, coefficients: &[f64; N]) -> L {
    let square = x * x;
    let (mut high, mut low) = (x.constant(coefficients[N - 1]), x.constant(coefficients[N - 2]));
    let mut power = N - 2;
    while power > 0 {
        power -= 1;
        (high, low) = (low, high.mul_add(square, x.constant(coefficients[power])));
    }
    high.mul_add(x, low)
}

/// A polynomial with its first two derivatives.
pub struct Smooth<const N: usize>([[f64; N]; 3]);

impl<const N: usize> Smooth<N> {
    /// Differentiates `coefficients` twice.
    pub const fn new(coefficients: [f64; N]) -> Self {
        let mut rows = [coefficients, [0.0; N], [0.0; N]];
        let mut power = 1;
        while power < N {
            rows[1][power - 1] = power as f64 * coefficients[power];
            if power > 1 {
                rows[2][power - 2] = (power - 1) as f64 * rows[1][power - 1];
            }
            power += 1;
        }
        Self(rows)
    }

    /// The value and two derivatives at `x`.
    #[inline(always)]
    pub fn at<L: Lane>(&self, x: L) -> [L; 3] {
        [polynomial(x, &self.0[0]), polynomial(x, &self.0[1]), polynomial(x, &self.0[2])]
    }
}

/// The Taylor coefficients 1 / (k + `skip`)! of eˣ less its first `skip` terms, over xˢᵏⁱᵖ.
pub const fn exponential_series<const N: usize>(skip: usize) -> [f64; N] {
    let (mut coefficients, mut factorial, mut k) = ([1.0; N], 1.0, 1);
    while k < N + skip {
        factorial *= k as f64;
        if k >= skip {
            coefficients[k - skip] = 1.0 / factorial;
        }
        k += 1;
    }
    coefficients
}
