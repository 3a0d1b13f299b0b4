//! Second-order forward differentiation on lanes.

use super::lane::Lane;
use std::ops::{Add, Div, Mul, Sub};

/// A value with its first and second derivatives in `N` variables.
#[derive(Clone, Copy)]
pub struct Jet<L, const N: usize> {
    pub value: L,
    first: [L; N],
    /// Only the lower triangle is kept up.
    second: [[L; N]; N],
}

/// Builds a jet from an expression for its value, and for each first and second derivative.
macro_rules! jet {
    ($value:expr, |$k:ident| $first:expr, |$i:ident, $j:ident| $second:expr) => {{
        let mut jet = Jet::constant($value);
        for $k in 0..N {
            jet.first[$k] = $first;
        }
        for $i in 0..N {
            for $j in 0..$i + 1 {
                jet.second[$i][$j] = $second;
            }
        }
        jet
    }};
}

impl<L: Lane, const N: usize> Jet<L, N> {
    /// A value that depends on no variable.
    #[inline(always)]
    pub fn constant(value: L) -> Self {
        let zero = value.constant(0.0);
        Self { value, first: [zero; N], second: [[zero; N]; N] }
    }

    /// Variable `index`, or a constant if there are not so many variables.
    #[inline(always)]
    pub fn variable(value: L, index: usize) -> Self {
        let mut jet = Self::constant(value);
        if index < N {
            jet.first[index] = value.constant(1.0);
        }
        jet
    }

    /// The derivative in variable `i`, which is 0 if there are not so many.
    #[inline(always)]
    pub fn first(&self, i: usize) -> L {
        if i < N { self.first[i] } else { self.value.constant(0.0) }
    }

    /// The second derivative in variables `i` and `j ≤ i`, which is 0 if there are not so many.
    #[inline(always)]
    pub fn second(&self, i: usize, j: usize) -> L {
        if i < N { self.second[i][j] } else { self.value.constant(0.0) }
    }

    /// A function of `self`, given that function's value and two derivatives.
    #[inline(always)]
    pub fn chain(self, [value, slope, bend]: [L; 3]) -> Self {
        jet!(value, |i| slope * self.first[i], |i, j| (bend * self.first[i])
            .mul_add(self.first[j], slope * self.second[i][j]))
    }

    /// A function of `a` and `b`, which are linear in the variables, given its partial derivatives.
    #[inline(always)]
    pub fn chain_pair(a: Self, b: Self, [value, f_a, f_b, f_aa, f_ab, f_bb]: [L; 6]) -> Self {
        let (a, b) = (a.first, b.first);
        jet!(value, |i| f_a * a[i] + f_b * b[i], |i, j| (f_aa * a[i] + f_ab * b[i]) * a[j]
            + (f_ab * a[i] + f_bb * b[i]) * b[j])
    }

    /// The logarithm, given its value. No power of `self` is formed, which might overflow.
    #[inline(always)]
    pub fn logarithm(self, value: L) -> Self {
        let relative = self.scale(self.value.reciprocal());
        let slope = relative.first;
        jet!(value, |i| slope[i], |i, j| relative.second[i][j] - slope[i] * slope[j])
    }

    /// `self` times a constant.
    #[inline(always)]
    pub fn scale(self, factor: L) -> Self {
        jet!(self.value * factor, |i| self.first[i] * factor, |i, j| self.second[i][j] * factor)
    }

    /// `self` plus a constant.
    #[inline(always)]
    pub fn shift(self, term: L) -> Self {
        Self { value: self.value + term, ..self }
    }

    /// `yes` where `mask` holds, and `no` elsewhere.
    #[inline(always)]
    pub fn select(mask: L::Mask, yes: Self, no: Self) -> Self {
        jet!(
            L::select(mask, yes.value, no.value),
            |i| L::select(mask, yes.first[i], no.first[i]),
            |i, j| L::select(mask, yes.second[i][j], no.second[i][j])
        )
    }

    /// Where `self`, a term of a sum, still changes `total` or its derivatives. The derivatives
    /// count because a series may end at an integer shape while theirs go on.
    #[inline(always)]
    pub fn matters_to(self, total: Self) -> L::Mask {
        let mut size = self.value.abs();
        for i in 0..N {
            size = size + self.first[i].abs() * 0.1;
        }
        (total.value.abs() * (f64::EPSILON / 2.0)).less(size)
    }
}

impl<L: Lane, const N: usize> Add for Jet<L, N> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        jet!(self.value + other.value, |i| self.first[i] + other.first[i], |i, j| self.second[i][j]
            + other.second[i][j])
    }
}

impl<L: Lane, const N: usize> Add<f64> for Jet<L, N> {
    type Output = Self;

    #[inline(always)]
    fn add(self, term: f64) -> Self {
        self.shift(self.value.constant(term))
    }
}

impl<L: Lane, const N: usize> Sub for Jet<L, N> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        jet!(self.value - other.value, |i| self.first[i] - other.first[i], |i, j| self.second[i][j]
            - other.second[i][j])
    }
}

impl<L: Lane, const N: usize> Mul for Jet<L, N> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let (u, v) = (self, other);
        jet!(u.value * v.value, |i| u.first[i].mul_add(v.value, u.value * v.first[i]), |i, j| {
            let crossed = u.first[i].mul_add(v.first[j], u.first[j] * v.first[i]);
            u.second[i][j].mul_add(v.value, u.value.mul_add(v.second[i][j], crossed))
        })
    }
}

impl<L: Lane, const N: usize> Div for Jet<L, N> {
    type Output = Self;

    /// Solves q v = u for each derivative of q in turn, so that no power of v is formed.
    #[inline(always)]
    fn div(self, v: Self) -> Self {
        let inverse = v.value.reciprocal();
        let q = self.value * inverse;
        let mut slope = self.first;
        for (slope, &first) in slope.iter_mut().zip(&v.first) {
            *slope = (-q).mul_add(first, *slope) * inverse;
        }
        jet!(q, |i| slope[i], |i, j| {
            let crossed = slope[i].mul_add(v.first[j], slope[j] * v.first[i]);
            (self.second[i][j] - q.mul_add(v.second[i][j], crossed)) * inverse
        })
    }
}
