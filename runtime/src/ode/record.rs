//! The solution at the times that are read, from the interpolant of each step.

use std::ops::Range;

use super::layout::Group;
use super::step::{Row, Step, lanes};
use super::tableau::{END, INTERPOLANT, WEIGHTS};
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

/// Whether a series is of gains, and the row that it follows.
type Source<'a> = (bool, &'a Row);

/// What to record, and what was recorded.
#[derive(Default)]
pub(crate) struct Record {
    /// Distinct and rising, counted from the initial time.
    pub times: Vec<f64>,
    pub tracks: Vec<Track>,
    layers: usize,
    /// By track, layer and time.
    groups: Vec<Group>,
}

impl Record {
    /// One partial of a track at each time, from the place that `Layout::places` gives.
    pub fn series(&self, track: usize, place: (usize, usize)) -> impl Iterator<Item = f64> {
        let (layer, lane) = place;
        let first = (track * self.layers + layer) * self.times.len();
        self.groups[first..][..self.times.len()].iter().map(move |group| group.0[lane])
    }

    /// The times, and each series with its source.
    #[inline(always)]
    fn each_series<'a>(
        &'a mut self,
        rows: &'a [Row],
    ) -> (&'a [f64], impl Iterator<Item = (&'a mut [Group], Source<'a>)>) {
        let states = rows.len() / self.layers;
        let sources = self.tracks.iter().flat_map(move |track| {
            rows[track.state..].iter().step_by(states).map(|row| (track.is_gain, row))
        });
        (&self.times, self.groups.chunks_exact_mut(self.times.len()).zip(sources))
    }

    /// Starts afresh from the initial values. There must be a time.
    pub(super) fn begin(&mut self, layers: usize, rows: &[Row]) {
        self.layers = layers;
        self.groups.clear();
        self.groups.resize(self.tracks.len() * layers * self.times.len(), Group::default());
        for (series, (is_gain, row)) in self.each_series(rows).1 {
            if !is_gain {
                series[0] = row.value;
            }
        }
    }

    /// Records an accepted step, which passes the times in `passed`.
    #[inline(always)]
    pub(super) fn add<L: Lane>(&mut self, step: &Step<L>, passed: Range<usize>) {
        let (token, zero) = (step.token, L::splat(step.token, 0.0));
        let ((times, each), per_length) = (self.each_series(step.rows), step.length.recip());
        for (series, (is_gain, row)) in each {
            for lane in lanes::<L>() {
                // Noise must not pass for a gain, which might then be negative.
                let is_noise = row.speed::<L>(token, lane).less(row.noise.load(token, lane));
                let length = zero + step.length;
                let length = if is_gain { L::select(is_noise, zero, length) } else { length };
                let change = row.combine::<L>(token, lane, WEIGHTS[END]) * length;
                let mut recorded = zero;
                if !passed.is_empty() {
                    let interpolant = Interpolant::new(row, lane, length, change);
                    for (slot, time) in
                        series[passed.clone()].iter_mut().zip(&times[passed.clone()])
                    {
                        let so_far = interpolant.at((time - step.time) * per_length);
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

/// The change in a row since the start of a step, as a polynomial of degree 7.
struct Interpolant<L>([L; 7]);

impl<L: Lane> Interpolant<L> {
    #[inline(always)]
    fn new(row: &Row, lane: usize, length: L, change: L) -> Self {
        let token = length.token();
        let first = length * row.rates[0].load::<L>(token, lane) - change;
        let last = change - length * row.rates[END].load::<L>(token, lane);
        Self([
            change,
            first,
            last - first,
            length * row.combine::<L>(token, lane, INTERPOLANT[0]),
            length * row.combine::<L>(token, lane, INTERPOLANT[1]),
            length * row.combine::<L>(token, lane, INTERPOLANT[2]),
            length * row.combine::<L>(token, lane, INTERPOLANT[3]),
        ])
    }

    /// x (c₀ + (1 − x) (c₁ + x (c₂ + (1 − x) (..)))), at the fraction x of the step.
    #[inline(always)]
    fn at(&self, fraction: f64) -> L {
        let factors = [self.0[0].constant(1.0 - fraction), self.0[0].constant(fraction)];
        let mut sum = self.0[6];
        for degree in (0..6).rev() {
            sum = sum.mul_add(factors[degree % 2], self.0[degree]);
        }
        sum * factors[1]
    }
}
