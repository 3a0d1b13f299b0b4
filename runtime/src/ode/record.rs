//! The solution at the times that are read, from the interpolant of each step.

use std::ops::Range;

use super::layout::{Group, WIDTH};
use super::method::Method;
use super::step::{Row, Step, lanes};
use crate::math::Lane;

/// Something to record at each time.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Track {
    /// Its position among the states that are solved for.
    pub state: usize,
    /// Whether it is the state's gain since the time before. Gains are summed from the steps'
    /// own increments, so they keep their digits beside a large total.
    pub is_gain: bool,
}

/// What to record, and what was recorded.
#[derive(Default)]
pub(crate) struct Record {
    /// Distinct and rising, counted from the initial time.
    pub times: Vec<f64>,
    pub tracks: Vec<Track>,
    layers: usize,
    /// By track and layer: the row that a series follows, and whether it is of gains.
    sources: Vec<(usize, bool)>,
    /// By series and time.
    groups: Vec<Group>,
}

impl Record {
    /// One partial of a track at each time, from the place that `Layout::places` gives.
    pub fn series(&self, track: usize, place: (usize, usize)) -> impl Iterator<Item = f64> {
        let (layer, lane) = place;
        let first = (track * self.layers + layer) * self.times.len();
        self.groups[first..][..self.times.len()].iter().map(move |group| group.0[lane % WIDTH])
    }

    /// Starts afresh from the initial values. There must be a time.
    pub(super) fn begin(&mut self, layers: usize, rows: &[Row]) {
        self.layers = layers;
        let states = rows.len() / layers;
        self.sources.clear();
        for track in &self.tracks {
            self.sources.extend((0..layers).map(|at| (at * states + track.state, track.is_gain)));
        }
        self.groups.clear();
        self.groups.resize(self.sources.len() * self.times.len(), Group::default());
        for (series, &(row, is_gain)) in self.sources.iter().enumerate() {
            if !is_gain {
                self.groups[series * self.times.len()] = rows[row].value;
            }
        }
    }

    /// Records an accepted step, which passes the times in `passed`.
    #[inline(always)]
    pub(super) fn add<L: Lane, M: Method>(&mut self, step: &Step<L, M>, passed: Range<usize>) {
        let (token, zero) = (step.token, L::splat(step.token, 0.0));
        let (count, per_length) = (self.times.len(), step.length.recip());
        let times = &self.times[passed.clone()];
        for (number, &(row, is_gain)) in self.sources.iter().enumerate() {
            let (row, series) = (&step.rows[row], &mut self.groups[number * count..][..count]);
            for lane in lanes::<L>() {
                // Noise must not pass for a gain, which might then be negative.
                let is_noise = row.speed::<L, M>(token, lane).less(row.noise.load(token, lane));
                let length = zero + step.length;
                let length = if is_gain { L::select(is_noise, zero, length) } else { length };
                let change = row.combine::<L>(token, lane, M::WEIGHTS[M::END]) * length;
                let mut recorded = zero;
                if !passed.is_empty() {
                    let interpolant = Interpolant::new::<M>(row, lane, length, change);
                    for (slot, time) in series[passed.clone()].iter_mut().zip(times) {
                        let so_far = interpolant.at::<M>((time - step.time) * per_length);
                        let base = if is_gain { &*slot } else { &row.value };
                        slot.store(lane, base.load::<L>(token, lane) + (so_far - recorded));
                        recorded = if is_gain { so_far } else { zero };
                    }
                }
                if let Some(next) = series.get_mut(passed.end).filter(|_| is_gain) {
                    next.store(lane, next.load::<L>(token, lane) + (change - recorded));
                }
            }
        }
    }
}

/// The change in a row since the start of a step, as a polynomial of degree 7 at most.
struct Interpolant<L>([L; 7]);

impl<L: Lane> Interpolant<L> {
    #[inline(always)]
    fn new<M: Method>(row: &Row, lane: usize, length: L, change: L) -> Self {
        let token = length.token();
        let first = length * row.rates[0].load::<L>(token, lane) - change;
        let last = change - length * row.rates[M::END].load::<L>(token, lane);
        let mut terms = [change, first, last - first, change, change, change, change];
        macro_rules! terms {
            ($($term:literal)*) => {$(
                if let Some(weights) = M::INTERPOLANT.get($term) {
                    terms[3 + $term] = length * row.combine::<L>(token, lane, weights);
                }
            )*};
        }
        terms!(0 1 2 3);
        Self(terms)
    }

    /// x (c₀ + (1 − x) (c₁ + x (c₂ + (1 − x) (..)))), at the fraction x of the step.
    #[inline(always)]
    fn at<M: Method>(&self, fraction: f64) -> L {
        let factors = [self.0[0].constant(1.0 - fraction), self.0[0].constant(fraction)];
        let highest = 2 + M::INTERPOLANT.len();
        let mut sum = self.0[highest];
        for degree in (0..highest).rev() {
            sum = sum.mul_add(factors[degree % 2], self.0[degree]);
        }
        sum * factors[1]
    }
}
