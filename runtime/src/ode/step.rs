//! One Runge-Kutta step, and how far it is from the tolerance.

use std::ops::Range;

use super::frame::{Frame, Stretch};
use super::layout::{Group, Layout, WIDTH};
use super::solver::Problem;
use super::tableau::{END, ERROR_3, ERROR_5, INTERPOLANT, NODES, STAGES, WEIGHTS};
use crate::math::Lane;

/// An error below this never matters, so that a state may die out altogether.
const NEGLIGIBLE: f64 = 1e-295;

/// The relative change in the states that shows how much rounding their rates suffer.
const NUDGE: f64 = 4096.0 * f64::EPSILON;

/// The interpolant's error, as a share of its highest coefficient. The method's own estimate
/// misses it: on an SEIR model this makes daily counts 50 times as accurate, for 6% more steps.
const LAST_TERM_SHARE: f64 = 1.0 / 4000.0;

/// What a row's error is measured against.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Yardstick {
    /// Its size in this step, so that it stays accurate however small it grows.
    #[default]
    Size,
    /// Its change in this step, if that is less.
    Change,
    /// Its greatest size so far. Derivatives change sign, and follow the values as they die out.
    Peak,
}

/// One layer of one state.
#[derive(Clone, Copy, Default)]
pub(super) struct Row {
    /// At the start of the step.
    pub value: Group,
    /// At its end.
    pub end: Group,
    pub rates: [Group; STAGES],
    /// How far the first rate moves when the states are nudged.
    pub noise: Group,
    pub peak: Group,
    pub yardstick: Yardstick,
}

impl Row {
    /// Σ weight × rate. It is unrolled, so that constant weights fold and their zeros drop out.
    #[inline(always)]
    pub fn combine<L: Lane>(&self, token: L::Token, lane: usize, weights: &[f64]) -> L {
        let mut sum = self.rates[0].load::<L>(token, lane) * weights[0];
        macro_rules! terms {
            ($($stage:literal)*) => {$(
                if let Some(&weight) = weights.get($stage) && weight != 0.0 {
                    let rate: L = self.rates[$stage].load(token, lane);
                    sum = rate.mul_add(L::splat(token, weight), sum);
                }
            )*};
        }
        terms!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
        sum
    }

    /// The greatest of the rates at the start, the middle and the end of the step.
    #[inline(always)]
    pub fn speed<L: Lane>(&self, token: L::Token, lane: usize) -> L {
        let (start, middle) = (self.rates[0].load::<L>(token, lane), &self.rates[9]);
        let (middle, end) = (middle.load::<L>(token, lane), self.rates[END].load::<L>(token, lane));
        start.abs().max(middle.abs()).max(end.abs())
    }
}

/// The first lane of each vector in a [`Group`].
#[inline(always)]
pub(super) fn lanes<L: Lane>() -> impl Iterator<Item = usize> {
    (0..WIDTH / L::WIDTH).map(|vector| vector * L::WIDTH)
}

/// A step from `time`, which counts from the initial time.
pub(super) struct Step<'a, L: Lane> {
    pub token: L::Token,
    pub stretch: Stretch<'a>,
    pub rows: &'a mut [Row],
    /// The states at which the right-hand side is evaluated.
    pub trial: &'a mut [Group],
    /// How many rows, from the first, have their error estimated.
    pub checked: usize,
    pub time: f64,
    pub length: f64,
}

impl<L: Lane> Step<'_, L> {
    #[inline(always)]
    fn evaluate(&mut self, stretch: &Stretch, stage: usize, time: f64) {
        (stretch.equations.0)(&mut Frame {
            stretch,
            time,
            states: self.trial,
            rows: self.rows,
            stage,
        });
    }

    #[inline(always)]
    fn stage<const STAGE: usize>(&mut self) {
        let (token, length) = (self.token, L::splat(self.token, self.length));
        for (row, trial) in self.rows.iter_mut().zip(&mut *self.trial) {
            for lane in lanes::<L>() {
                let slope: L = row.combine(token, lane, WEIGHTS[STAGE]);
                trial.store(lane, slope.mul_add(length, row.value.load(token, lane)));
            }
            if STAGE == END {
                row.end = *trial;
            }
        }
        let (stretch, time) = (&self.stretch, self.time + NODES[STAGE] * self.length);
        let (states, rows) = (&*self.trial, &mut *self.rows);
        (stretch.equations.0)(&mut Frame { stretch, time, states, rows, stage: STAGE });
    }

    /// Finds the rates at the start of a stretch, where those of the last step no longer hold.
    #[inline(always)]
    pub fn begin(&mut self) {
        for (row, trial) in self.rows.iter().zip(&mut *self.trial) {
            *trial = row.value;
        }
        self.evaluate(&{ self.stretch }, 0, self.time);
    }

    /// Measures each rate's noise. A rate that is a difference of equal terms has no digits left,
    /// and asking for some would shrink the steps to nothing. `layout` has the checked rows.
    #[inline(always)]
    pub fn probe(&mut self, layout: Layout) {
        // Multiples of the golden ratio spread out, so that no two nudges cancel.
        let (token, mut phase) = (self.token, 0.0);
        for (row, trial) in self.rows[..self.checked].iter().zip(&mut *self.trial) {
            phase += if phase < 0.0 { 0.618_034 } else { -0.381_966 };
            for lane in lanes::<L>() {
                trial.store(lane, row.value.load::<L>(token, lane) * (1.0 + NUDGE * phase));
            }
        }
        let stretch = Stretch { layout, ..self.stretch };
        self.evaluate(&stretch, 1, self.time);
        for row in &mut self.rows[..self.checked] {
            for lane in lanes::<L>() {
                let moved =
                    row.rates[1].load::<L>(token, lane) - row.rates[0].load::<L>(token, lane);
                // A nudge may leave the domain, and then says nothing.
                row.noise.store(lane, moved.abs().max(L::splat(token, 0.0)));
            }
        }
    }

    /// Takes the step.
    #[inline(always)]
    pub fn attempt(&mut self) {
        macro_rules! stages {
            ($($stage:literal)*) => { $(self.stage::<$stage>();)* };
        }
        stages!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
    }

    /// The error in some rows as a multiple of what is allowed, or NaN if anything is not finite.
    /// `horizon` is the time to the next reading.
    #[inline(always)]
    pub fn error(&self, rows: Range<usize>, problem: &Problem, horizon: f64) -> f64 {
        let (token, zero) = (self.token, L::splat(self.token, 0.0));
        let (length, reach) = (L::splat(token, self.length), (horizon / self.length).max(1.0));
        // Probing cannot see the rounding in a function of time.
        let resolution =
            if problem.is_forced { 0.01 * f64::EPSILON / problem.tolerance } else { 0.0 };
        let (mut fifth, mut third, mut highest, mut poison) = (zero, zero, zero, zero);
        for row in &self.rows[rows] {
            for lane in lanes::<L>() {
                let before = row.value.load::<L>(token, lane).abs();
                let after = row.end.load::<L>(token, lane).abs();
                let size = before.min(after).max(before.max(after) * 0.1);
                let size = match row.yardstick {
                    Yardstick::Size => size,
                    Yardstick::Change => {
                        size.min(length * row.speed::<L>(token, lane) + size * resolution)
                    }
                    Yardstick::Peak => after.max(row.peak.load(token, lane)),
                };
                // A state that leaves 0 as a high power of time has a relative error that no step
                // is short enough to cure. But it is far larger by the time that it is read.
                let is_curved =
                    (after * 1.9).less(length * row.rates[END].load::<L>(token, lane).abs());
                let growth = L::select(is_curved, zero + reach * reach, zero + reach);
                let size = L::select(before.equal(zero), size * growth, size);
                let noise = length * row.noise.load::<L>(token, lane) * (1.0 / 64.0);
                let weight = length / (size * problem.tolerance + noise + NEGLIGIBLE);
                let last_term = row.combine::<L>(token, lane, INTERPOLANT[3]);
                fifth = fifth.max((row.combine::<L>(token, lane, ERROR_5) * weight).abs());
                third = third.max((row.combine::<L>(token, lane, ERROR_3) * weight).abs());
                highest = highest.max((last_term * weight).abs());
                poison = poison + (after + last_term) * 0.0;
            }
        }
        // Hairer's blend of the two estimates, e₅² / √(e₅² + e₃² / 100), which is of order 8.
        let (fifth, third) = (greatest(fifth), greatest(third));
        let blend = fifth / (1.0 + (0.1 * third / fifth).powi(2)).sqrt();
        blend.max(greatest(highest) * LAST_TERM_SHARE) + poison.sum()
    }

    /// Moves the states to the end of the step.
    #[inline(always)]
    pub fn accept(&mut self) {
        for row in &mut *self.rows {
            (row.value, row.rates[0]) = (row.end, row.rates[END]);
        }
        for row in &mut self.rows[..self.checked] {
            for lane in lanes::<L>() {
                let size = row.value.load::<L>(self.token, lane).abs();
                row.peak.store(lane, size.max(row.peak.load(self.token, lane)));
            }
        }
    }
}

#[inline(always)]
fn greatest<L: Lane>(lanes: L) -> f64 {
    let mut group = Group::default();
    group.store(0, lanes);
    let [a, b, c, d] = group.0;
    Lane::max(Lane::max(a, b), Lane::max(c, d))
}
