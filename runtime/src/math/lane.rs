//! Lanes: an `f64`, or a vector of them, under one trait, so that a kernel is written once.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

/// The most values that any lane holds.
pub const MAX_WIDTH: usize = 8;

/// One or more `f64`s on which arithmetic acts side by side.
pub trait Lane:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
    + Add<f64, Output = Self>
    + Sub<f64, Output = Self>
    + Mul<f64, Output = Self>
{
    /// Proof that the processor has this lane's instructions.
    type Token: Copy;
    /// A truth value for each element, combined with `&`, `|` and `!`.
    type Mask: Copy
        + BitAnd<Output = Self::Mask>
        + BitOr<Output = Self::Mask>
        + Not<Output = Self::Mask>;
    /// The number of elements, which divides `MAX_WIDTH`.
    const WIDTH: usize;

    /// `value` in every element.
    fn splat(token: Self::Token, value: f64) -> Self;
    /// The first `WIDTH` of `values`. Panics if there are fewer.
    fn load(token: Self::Token, values: &[f64]) -> Self;
    /// Overwrites the first `WIDTH` of `values`. Panics if there are fewer.
    fn store(self, values: &mut [f64]);
    /// The token with which this lane was made.
    fn token(self) -> Self::Token;
    /// Runs `body`, an `#[inline(always)]` closure, with this lane's instruction set.
    fn enter<R>(token: Self::Token, body: impl FnOnce() -> R) -> R;

    /// `self * factor + term`, rounded once where the hardware can.
    fn mul_add(self, factor: Self, term: Self) -> Self;
    /// The absolute value.
    fn abs(self) -> Self;
    /// The square root.
    fn sqrt(self) -> Self;
    /// The greatest integer that is no larger.
    fn floor(self) -> Self;
    /// The smaller, or `other` if either is NaN.
    fn min(self, other: Self) -> Self;
    /// The larger, or `other` if either is NaN.
    fn max(self, other: Self) -> Self;
    /// The sum of the elements.
    fn sum(self) -> f64;

    /// `self < other`.
    fn less(self, other: Self) -> Self::Mask;
    /// `self <= other`.
    fn less_equal(self, other: Self) -> Self::Mask;
    /// `self == other`.
    fn equal(self, other: Self) -> Self::Mask;
    /// `yes` where `mask` holds, and `no` elsewhere.
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self;
    /// Whether `mask` holds for some element.
    fn any(mask: Self::Mask) -> bool;
    /// Whether `mask` holds for every element.
    fn all(mask: Self::Mask) -> bool;
    /// For how many elements `mask` holds.
    fn count(mask: Self::Mask) -> usize;
    /// The elements where `mask` holds, moved to the front. The rest are arbitrary.
    fn compress(self, mask: Self::Mask) -> Self;
    /// The front elements, spread in order over where `mask` holds, with `others` elsewhere.
    fn expand(self, mask: Self::Mask, others: Self) -> Self;

    /// The bit pattern, and `bits`.
    fn and_bits(self, bits: u64) -> Self;
    /// The bit pattern as an integer, plus `bits`, wrapping.
    fn add_bits(self, bits: u64) -> Self;
    /// The bit pattern shifted left.
    fn shift_left(self, places: u32) -> Self;
    /// The bit pattern shifted right, filling with zeros.
    fn shift_right(self, places: u32) -> Self;

    /// `value` in every element of a lane of the same kind.
    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        Self::splat(self.token(), value)
    }

    /// The first element.
    #[inline(always)]
    fn first(self) -> f64 {
        let mut elements = [0.0; MAX_WIDTH];
        self.store(&mut elements);
        elements[0]
    }

    /// The least element, where none is NaN.
    #[inline(always)]
    fn least(self) -> f64 {
        let mut elements = [f64::INFINITY; MAX_WIDTH];
        self.store(&mut elements);
        for half in [4, 2, 1] {
            (0..half).for_each(|at| elements[at] = Lane::min(elements[at], elements[at + half]));
        }
        elements[0]
    }

    /// The greatest element, where none is NaN.
    #[inline(always)]
    fn greatest(self) -> f64 {
        -(-self).least()
    }

    /// `1 / self`.
    #[inline(always)]
    fn reciprocal(self) -> Self {
        self.constant(1.0) / self
    }

    /// `self < bound`.
    #[inline(always)]
    fn below(self, bound: f64) -> Self::Mask {
        self.less(self.constant(bound))
    }

    /// `self > bound`.
    #[inline(always)]
    fn above(self, bound: f64) -> Self::Mask {
        self.constant(bound).less(self)
    }

    /// `self == value`.
    #[inline(always)]
    fn is(self, value: f64) -> Self::Mask {
        self.equal(self.constant(value))
    }

    /// `value` where `mask` holds, and `self` elsewhere.
    #[inline(always)]
    fn replace(self, mask: Self::Mask, value: f64) -> Self {
        Self::select(mask, self.constant(value), self)
    }

    /// The nearest value within `low..=high`. NaN stays NaN.
    #[inline(always)]
    fn within(self, low: f64, high: f64) -> Self {
        self.constant(high).min(self.constant(low).max(self))
    }
}

/// Runs a body with the instruction set of a lane. An `#[inline(never)]` function so wrapped is
/// compiled once for each lane, not once for each caller.
macro_rules! compiled {
    ($lane:expr, $body:block) => {
        L::enter(
            $lane.token(),
            #[inline(always)]
            || $body,
        )
    };
}
pub(super) use compiled;

/// Writes methods that are always inlined, as they must be to take on their caller's instruction set.
macro_rules! inlined {
    ($(fn $name:ident $arguments:tt $(-> $output:ty)? $body:block)*) => {
        $(#[inline(always)] fn $name $arguments $(-> $output)? $body)*
    };
}

impl Lane for f64 {
    type Token = ();
    type Mask = bool;
    const WIDTH: usize = 1;

    #[inline(always)]
    fn enter<R>((): (), body: impl FnOnce() -> R) -> R {
        body()
    }

    inlined! {
        fn splat((): (), value: f64) -> f64 { value }
        fn load((): (), values: &[f64]) -> f64 { values[0] }
        fn store(self, values: &mut [f64]) { values[0] = self }
        fn token(self) {}
        fn mul_add(self, factor: f64, term: f64) -> f64 {
            if cfg!(any(target_feature = "fma", target_arch = "aarch64")) {
                f64::mul_add(self, factor, term)
            } else {
                self * factor + term
            }
        }
        fn abs(self) -> f64 { f64::abs(self) }
        fn sqrt(self) -> f64 { f64::sqrt(self) }
        fn floor(self) -> f64 { f64::floor(self) }
        fn min(self, other: f64) -> f64 { if self < other { self } else { other } }
        fn max(self, other: f64) -> f64 { if self > other { self } else { other } }
        fn sum(self) -> f64 { self }
        fn less(self, other: f64) -> bool { self < other }
        fn less_equal(self, other: f64) -> bool { self <= other }
        fn equal(self, other: f64) -> bool { self == other }
        fn select(mask: bool, yes: f64, no: f64) -> f64 { if mask { yes } else { no } }
        fn any(mask: bool) -> bool { mask }
        fn all(mask: bool) -> bool { mask }
        fn count(mask: bool) -> usize { usize::from(mask) }
        fn compress(self, _: bool) -> f64 { self }
        fn expand(self, mask: bool, others: f64) -> f64 { Self::select(mask, self, others) }
        fn and_bits(self, bits: u64) -> f64 { f64::from_bits(self.to_bits() & bits) }
        fn add_bits(self, bits: u64) -> f64 { f64::from_bits(self.to_bits().wrapping_add(bits)) }
        fn shift_left(self, places: u32) -> f64 { f64::from_bits(self.to_bits() << places) }
        fn shift_right(self, places: u32) -> f64 { f64::from_bits(self.to_bits() >> places) }
    }
}

/// A computation that can run on any lane.
pub trait Vectorized {
    /// What it returns.
    type Output;

    /// Runs it. This, and every function on lanes that it calls, must be `#[inline(always)]`:
    /// code that is not inlined loses the instruction set and is many times slower.
    fn run<L: Lane>(self, token: L::Token) -> Self::Output;
}

/// Defines a module with the lane of one instruction set, and `run`, which enters that set.
macro_rules! instruction_set {
    ($module:ident, $token:ty, $floats:ident, $mask:ident, $width:literal) => {
        mod $module {
            use super::{Add, Div, Lane, Mul, Neg, Sub, Vectorized};
            use fearless_simd::prelude::*;

            type Floats = fearless_simd::$floats<$token>;
            type Mask = fearless_simd::$mask<$token>;

            #[derive(Clone, Copy)]
            struct Vector(Floats);

            #[inline]
            pub fn run<K: Vectorized>(token: $token, kernel: K) -> K::Output {
                token.vectorize(
                    #[inline(always)]
                    || kernel.run::<Vector>(token),
                )
            }

            instruction_set!(@operator Add add Vector, |other| other.0);
            instruction_set!(@operator Sub sub Vector, |other| other.0);
            instruction_set!(@operator Mul mul Vector, |other| other.0);
            instruction_set!(@operator Div div Vector, |other| other.0);
            instruction_set!(@operator Add add f64, |other| other);
            instruction_set!(@operator Sub sub f64, |other| other);
            instruction_set!(@operator Mul mul f64, |other| other);

            impl Neg for Vector {
                type Output = Self;
                inlined! { fn neg(self) -> Self { Self(-self.0) } }
            }

            impl Lane for Vector {
                type Token = $token;
                type Mask = Mask;
                const WIDTH: usize = $width;

                #[inline(always)]
                fn enter<R>(token: $token, body: impl FnOnce() -> R) -> R {
                    token.vectorize(body)
                }

                inlined! {
                    fn splat(token: $token, value: f64) -> Self { Self(Floats::splat(token, value)) }
                    fn load(token: $token, values: &[f64]) -> Self {
                        Self(Floats::from_slice(token, &values[..$width]))
                    }
                    fn store(self, values: &mut [f64]) { self.0.store_slice(&mut values[..$width]) }
                    fn token(self) -> $token { self.0.simd }
                    fn mul_add(self, factor: Self, term: Self) -> Self {
                        Self(self.0.mul_add(factor.0, term.0))
                    }
                    fn abs(self) -> Self { Self(self.0.abs()) }
                    fn sqrt(self) -> Self { Self(self.0.sqrt()) }
                    fn floor(self) -> Self { Self(self.0.floor()) }
                    fn min(self, other: Self) -> Self { Self::select(self.less(other), self, other) }
                    fn max(self, other: Self) -> Self { Self::select(other.less(self), self, other) }
                    fn sum(self) -> f64 { self.0.reduce_sum() }
                    fn less(self, other: Self) -> Mask { self.0.simd_lt(other.0) }
                    fn less_equal(self, other: Self) -> Mask { self.0.simd_le(other.0) }
                    fn equal(self, other: Self) -> Mask { self.0.simd_eq(other.0) }
                    fn select(mask: Mask, yes: Self, no: Self) -> Self { Self(mask.select(yes.0, no.0)) }
                    fn any(mask: Mask) -> bool { mask.any_true() }
                    fn all(mask: Mask) -> bool { mask.all_true() }
                    fn count(mask: Mask) -> usize { mask.to_bitmask().count_ones() as usize }
                    fn compress(self, mask: Mask) -> Self { Self(self.0.compress(mask)) }
                    fn expand(self, mask: Mask, others: Self) -> Self {
                        Self(self.0.expand_merge(mask, others.0))
                    }
                    fn and_bits(self, bits: u64) -> Self { Self((self.0.to_bits() & bits).bitcast()) }
                    fn add_bits(self, bits: u64) -> Self { Self((self.0.to_bits() + bits).bitcast()) }
                    fn shift_left(self, places: u32) -> Self {
                        Self((self.0.to_bits() << places).bitcast())
                    }
                    fn shift_right(self, places: u32) -> Self {
                        Self((self.0.to_bits() >> places).bitcast())
                    }
                }
            }
        }
    };
    (@operator $operator:ident $method:ident $right:ty, |$other:ident| $operand:expr) => {
        impl $operator<$right> for Vector {
            type Output = Self;
            inlined! { fn $method(self, $other: $right) -> Self { Self(self.0.$method($operand)) } }
        }
    };
}

#[cfg(target_arch = "x86_64")]
instruction_set!(avx512, fearless_simd::Avx512, f64x8, mask64x8, 8);
#[cfg(target_arch = "x86_64")]
instruction_set!(avx2, fearless_simd::Avx2, f64x4, mask64x4, 4);
#[cfg(target_arch = "aarch64")]
instruction_set!(neon, fearless_simd::Neon, f64x2, mask64x2, 2);

/// Whether to use vectors, which are far slower than `f64` until they are optimised.
const VECTORS: bool = cfg!(any(test, not(debug_assertions)));

/// Runs `kernel` on the widest lane that the processor has.
#[inline]
pub fn dispatch<K: Vectorized>(kernel: K) -> K::Output {
    dispatch_within(MAX_WIDTH, kernel)
}

/// Runs `kernel` on the widest lane that the processor has of at most `width` elements.
#[inline]
pub fn dispatch_within<K: Vectorized>(width: usize, kernel: K) -> K::Output {
    if !VECTORS {
        return kernel.run::<f64>(());
    }
    #[cfg(target_arch = "x86_64")]
    match fearless_simd::Level::new() {
        fearless_simd::Level::Avx512(token) if width >= 8 => return avx512::run(token, kernel),
        level => {
            if let Some(token) = level.as_avx2().filter(|_| width >= 4) {
                return avx2::run(token, kernel);
            }
        }
    }
    #[cfg(target_arch = "aarch64")]
    if let Some(token) = fearless_simd::Level::new().as_neon().filter(|_| width >= 2) {
        return neon::run(token, kernel);
    }
    kernel.run::<f64>(())
}
