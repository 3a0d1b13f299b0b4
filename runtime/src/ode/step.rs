//! One Runge-Kutta step, and how far it is from the tolerance.

use std::marker::PhantomData;
use std::ops::Range;

use super::frame::{Frame, Stretch};
use super::layout::{Group, Layout, WIDTH};
use super::method::{Method, STAGES, Stage};
use super::solver::Problem;
use crate::math::Lane;

/// An error below this never matters, so that a state may die out altogether.
const NEGLIGIBLE: f64 = 1e-295;

/// The relative change in the states that shows how much rounding their rates suffer.
const NUDGE: f64 = 4096.0 * f64::EPSILON;

/// What the error in a row's value is measured against. That in a derivative is against its
/// greatest size so far, as derivatives change sign, and follow the values as they die out.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Yardstick {
    /// Its size in this step, so that it stays accurate however small it grows.
    #[default]
    Size,
    /// Its change in this step, if that is less.
    Change,
    /// The row has no value.
    None,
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
    /// The relative change by which it is nudged.
    pub nudge: f64,
    pub yardstick: Yardstick,
}

impl Row {
    /// The row that is `number` from the first, at the initial time.
    pub fn new(number: usize, value: Group, yardstick: Yardstick) -> Self {
        // Multiples of the golden ratio spread out, so that no two nudges cancel.
        let phase = (number as u32).wrapping_add(1).wrapping_mul(0x9e37_79b9) as i32;
        let nudge = NUDGE * (f64::from(phase) / f64::from(u32::MAX) + 0.118);
        Self { value, peak: Group(value.0.map(f64::abs)), nudge, yardstick, ..Self::default() }
    }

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
    pub fn speed<L: Lane, M: Method>(&self, token: L::Token, lane: usize) -> L {
        let (start, middle) = (self.rates[0].load::<L>(token, lane), &self.rates[M::MIDDLE]);
        let (middle, end) =
            (middle.load::<L>(token, lane), self.rates[M::END].load::<L>(token, lane));
        start.abs().max(middle.abs()).max(end.abs())
    }
}

/// The first lane of each vector in a [`Group`].
#[inline(always)]
pub(super) fn lanes<L: Lane>() -> impl Iterator<Item = usize> {
    (0..WIDTH / L::WIDTH).map(|vector| vector * L::WIDTH)
}

/// A step from `time`, which counts from the initial time.
pub(super) struct Step<'a, L: Lane, M> {
    pub method: PhantomData<M>,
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

impl<L: Lane, M: Method> Step<'_, L, M> {
    #[inline(always)]
    fn run(&mut self, stages: &[Stage], length: f64) {
        let (stretch, time) = (&self.stretch, self.time);
        let (states, rows) = (&mut *self.trial, &mut *self.rows);
        (stretch.equations.0)(&mut Frame { stretch, stages, time, length, states, rows });
    }

    /// Finds the rates at the start of a stretch, where those of the last step no longer hold.
    #[inline(always)]
    pub fn begin(&mut self) {
        self.rows.iter_mut().for_each(|row| row.rates[0] = Group::default());
        self.run(&const { [Stage::in_place(0)] }, 1.0);
    }

    /// Measures each rate's noise. A rate that is a difference of equal terms has no digits left,
    /// and asking for some would shrink the steps to nothing. `layout` has the checked rows.
    #[inline(always)]
    pub fn probe(&mut self, layout: Layout) {
        let token = self.token;
        for row in &mut self.rows[..self.checked] {
            for lane in lanes::<L>() {
                row.rates[1].store(lane, row.value.load::<L>(token, lane) * row.nudge);
            }
        }
        let whole = std::mem::replace(&mut self.stretch.layout, layout);
        self.run(&const { [Stage::in_place(1)] }, 1.0);
        self.stretch.layout = whole;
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
        self.run(&M::STAGES[1..=M::END], self.length);
        self.rows.iter_mut().zip(&*self.trial).for_each(|(row, trial)| row.end = *trial);
        if M::END + 1 < M::NODES.len() {
            self.run(&M::STAGES[M::END + 1..M::NODES.len()], self.length);
        }
    }

    /// Whether the last attempt was about as long as stability allows. Its last two stages are at
    /// one time, so their rates and states differ by the fastest rate of decay (Hairer's test).
    pub fn is_stiff(&self, states: usize) -> bool {
        let (lane, mut rates, mut moves) = (self.stretch.layout.value_lane(), 0.0, 0.0);
        for row in &self.rows[..states] {
            let size = row.value.0[lane].abs().max(row.end.0[lane].abs()) + NEGLIGIBLE;
            let slope = |stage: usize| row.combine::<f64>((), lane, M::WEIGHTS[stage]);
            rates += ((row.rates[M::END].0[lane] - row.rates[M::END - 1].0[lane]) / size).abs();
            moves += ((slope(M::END) - slope(M::END - 1)) / size).abs();
        }
        rates > 0.5 * M::STABLE_UP_TO * moves
    }

    /// In each lane, the square of the error in some rows as a multiple of what is allowed, or NaN
    /// if anything is not finite. `horizon` is the time to the next reading.
    #[inline(always)]
    pub fn squared_errors(&self, rows: Range<usize>, problem: &Problem, horizon: f64) -> Group {
        let (token, zero) = (self.token, L::splat(self.token, 0.0));
        let (length, reach) = (L::splat(token, self.length), Lane::max(horizon / self.length, 1.0));
        // Probing cannot see the rounding in a function of time.
        let resolution =
            if problem.is_forced { 0.01 * f64::EPSILON / problem.tolerance } else { 0.0 };
        let mut errors = Group::default();
        for lane in lanes::<L>() {
            let is_value = problem.layout.is_value::<L>(token, lane);
            let (mut fine, mut coarse, mut highest, mut poison) = (zero, zero, zero, zero);
            for row in &self.rows[rows.clone()] {
                let before = row.value.load::<L>(token, lane).abs();
                let after = row.end.load::<L>(token, lane).abs();
                let mut size = after.max(row.peak.load(token, lane));
                if row.yardstick != Yardstick::None {
                    let mut own = before.min(after).max(before.max(after) * 0.1);
                    if row.yardstick == Yardstick::Change {
                        own = own.min(length * row.speed::<L, M>(token, lane) + own * resolution);
                    }
                    size = L::select(is_value, own, size);
                }
                // A state that leaves 0 as a high power of time has a relative error that no step
                // is short enough to cure. But it is far larger by the time that it is read.
                let is_curved =
                    (after * 1.9).less(length * row.rates[M::END].load::<L>(token, lane).abs());
                let growth = L::select(is_curved, zero + reach * reach, zero + reach);
                let size = L::select(before.equal(zero), size * growth, size);
                let noise: L = row.noise.load(token, lane);
                let floor = noise.mul_add(length * (1.0 / 64.0), zero + NEGLIGIBLE);
                let weight = size.mul_add(size.constant(problem.tolerance), floor).reciprocal();
                let mut last = row.combine::<L>(token, lane, M::ERROR);
                fine = fine.max((last * weight).abs());
                if !M::COARSE_ERROR.is_empty() {
                    let error = row.combine::<L>(token, lane, M::COARSE_ERROR);
                    coarse = coarse.max((error * weight).abs());
                }
                if M::LAST_TERM_SHARE > 0.0 {
                    last = row.combine(token, lane, M::INTERPOLANT[M::INTERPOLANT.len() - 1]);
                    highest = highest.max((last * weight).abs());
                }
                poison = (after + last).mul_add(zero, poison);
            }
            let (fine, coarse) = (fine * length, coarse * (length * 0.1));
            let (mut square, highest) = (fine * fine, highest * (length * M::LAST_TERM_SHARE));
            if !M::COARSE_ERROR.is_empty() {
                // Hairer's blend of the two estimates, e₅² / √(e₅² + e₃² / 100), of order 8.
                square = square * (square / (coarse.mul_add(coarse, square) + f64::MIN_POSITIVE));
            }
            errors.store(lane, (highest * highest).max(square) + poison);
        }
        errors
    }

    /// Moves the states to the end of the step.
    #[inline(always)]
    pub fn accept(&mut self) {
        for row in &mut *self.rows {
            (row.value, row.rates[0]) = (row.end, row.rates[M::END]);
        }
        for row in &mut self.rows[..self.checked] {
            for lane in lanes::<L>() {
                let size = row.value.load::<L>(self.token, lane).abs();
                // Without `abs` this becomes a masked store, which is slow.
                row.peak.store(lane, size.max(row.peak.load::<L>(self.token, lane).abs()));
            }
        }
    }
}
