//! Roots of a rising function, over the real numbers or the integers, for many rows at once.

use std::ops::ControlFlow::{self, Break, Continue};

use smallvec::{SmallVec, smallvec};

use super::{Body, at};
use crate::math::MAX_WIDTH;

/// More than any search takes: the longest is for an integer near 1e300, sought from 0.
const MAX_STEPS: usize = 1200;

/// A Newton step this small, relative to x, ends the search.
const TOLERANCE: f64 = 1e-14;

/// One row's search.
pub(super) trait Search: Sized {
    /// The search between `lo` and `hi`, with its first point.
    fn new(lo: f64, hi: f64, guess: f64) -> (Self, f64);

    /// The next point, or the root, given the function's value and slope at `x`.
    fn step(&mut self, x: f64, value: f64, slope: f64) -> ControlFlow<f64, f64>;
}

/// Fills `roots` from each row's ends and guess, and leaves alone the rows that have no answer.
pub(super) fn find<S: Search>(body: Body, controls: impl Fn(usize) -> [f64; 3], roots: &mut [f64]) {
    let lanes = roots.len().next_multiple_of(MAX_WIDTH);
    let mut points: SmallVec<[f64; MAX_WIDTH]> = smallvec![f64::NAN; lanes];
    let mut searches: SmallVec<[(usize, S); 1]> = SmallVec::new();
    for row in 0..roots.len() {
        let [lo, hi, guess] = controls(row);
        if lo <= hi {
            let (search, first) = S::new(lo, hi, guess);
            points[row] = first;
            searches.push((row, search));
        }
    }
    for _ in 0..MAX_STEPS {
        let Some(&(last, _)) = searches.last() else { return };
        let tried = points.clone();
        body(&tried[..(last + 1).next_multiple_of(MAX_WIDTH)], &mut |outputs| {
            searches.retain(|(row, search)| {
                let value = at(outputs[0], *row);
                let slope = outputs.get(1).map_or(f64::NAN, |&slopes| at(slopes, *row));
                let outcome = match value.is_nan() {
                    true => Break(value),
                    false => search.step(tried[*row], value, slope),
                };
                points[*row] = outcome.continue_value().unwrap_or(f64::NAN);
                if let Break(root) = outcome {
                    roots[*row] = root;
                }
                outcome.is_continue()
            });
        });
    }
}

/// The position of `x` among the floats. Halving in it finds any of them in 64 steps.
fn rank(x: f64) -> i128 {
    let magnitude = i128::from(x.abs().to_bits());
    if x < 0.0 { -magnitude } else { magnitude }
}

fn with_rank(rank: i128) -> f64 {
    f64::from_bits(rank.unsigned_abs() as u64).copysign(rank as f64)
}

/// Newton's method inside a bracket. Where it stalls, the search strides through the floats, four
/// times as far each time, until that would pass the middle of the bracket.
pub(super) struct RealSearch {
    lo: f64,
    hi: f64,
    last_residual: f64,
    stride: i128,
}

impl Search for RealSearch {
    fn new(lo: f64, hi: f64, guess: f64) -> (Self, f64) {
        let is_inside = |x: &f64| lo < *x && *x < hi;
        let first = [guess, 0.5 * lo + 0.5 * hi, lo + 1.0, hi - 1.0].into_iter().find(is_inside);
        let search = Self { lo, hi, last_residual: f64::INFINITY, stride: rank(2.0) - rank(1.0) };
        (search, first.unwrap_or_else(|| with_rank((rank(lo) + rank(hi)) / 2)))
    }

    fn step(&mut self, x: f64, value: f64, slope: f64) -> ControlFlow<f64, f64> {
        let step = if slope > 0.0 && slope.is_finite() { -value / slope } else { f64::NAN };
        if value == 0.0 {
            return Break(x);
        } else if step.abs() <= TOLERANCE * x.abs() {
            return Break((x + step).clamp(self.lo, self.hi));
        }
        *(if value < 0.0 { &mut self.lo } else { &mut self.hi }) = x;
        let room = (rank(self.hi) - rank(self.lo)) / 2;
        if room == 0 {
            return Break(self.hi);
        }
        let is_converging = value.abs() <= 0.5 * self.last_residual;
        // Newton's step in ln |x| serves a power law, where the plain one crosses 0.
        let newton = [x + step, x * (step / x).exp()]
            .into_iter()
            .find(|&next| is_converging && self.lo < next && next < self.hi);
        let stride = self.stride.min(room);
        let next = newton.unwrap_or_else(|| with_rank(rank(x) - stride * value.signum() as i128));
        self.stride = 4 * (rank(next) - rank(x)).abs();
        self.last_residual = value.abs();
        Continue(next)
    }
}

/// Strides from the guess, four times as far each time, then bisects.
pub(super) struct IntegerSearch {
    /// An integer that is too small.
    below: f64,
    /// An integer that is large enough, or the upper end.
    enough: f64,
    stride: f64,
}

impl Search for IntegerSearch {
    fn new(lo: f64, hi: f64, guess: f64) -> (Self, f64) {
        let (lo, hi) = (lo.ceil(), hi.floor());
        let first = (if guess.is_finite() { guess.round() } else { 0.0 }).max(lo).min(hi);
        let stride = (f64::EPSILON * first.abs()).ceil().max(1.0);
        (Self { below: lo - 1.0, enough: hi, stride }, first)
    }

    fn step(&mut self, x: f64, value: f64, _slope: f64) -> ControlFlow<f64, f64> {
        *(if value < 0.0 { &mut self.below } else { &mut self.enough }) = x;
        let stride = self.stride.min((0.5 * self.enough - 0.5 * self.below).floor());
        let next = if value < 0.0 { x + stride } else { x - stride };
        self.stride *= 4.0;
        if self.below < next && next < self.enough { Continue(next) } else { Break(self.enough) }
    }
}
