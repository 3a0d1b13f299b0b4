//! The contract with the generated right-hand side.
//!
//! That code runs a list of stages, and sums each one's earlier rates itself. A step is one long
//! chain of dependent operations, which is far shorter when the states stay in registers.

use wilks_plan::{Function, Order};

use super::layout::{Group, Layout, WIDTH};
use super::method::{STAGES, Stage};
use super::step::{Row, lanes};
use crate::math::{Lane, MAX_WIDTH, Vectorized, apply_scalar, dispatch_within};

/// The most states whose sums are kept in registers at once.
const BATCH: usize = 8;

/// A right-hand side: it sets the rate of each state and of each of its derivatives.
#[derive(Clone, Copy)]
pub struct Equations(pub fn(&mut Frame<'_>));

/// What stays the same between two switches.
#[derive(Clone, Copy)]
pub(super) struct Stretch<'a> {
    pub equations: Equations,
    pub layout: Layout,
    pub coefficients: &'a [Group],
    /// The initial time, from which the solver counts.
    pub origin: f64,
    /// The time at which conditions on time are tested.
    pub midpoint: f64,
    /// The time over which a corner is rounded off.
    pub rounding: f64,
}

/// One call of a right-hand side.
pub struct Frame<'a> {
    pub(super) stretch: &'a Stretch<'a>,
    pub(super) stages: &'a [Stage],
    pub(super) time: f64,
    pub(super) length: f64,
    /// The states at the last stage that was run.
    pub(super) states: &'a mut [Group],
    pub(super) rows: &'a mut [Row],
}

impl Frame<'_> {
    /// The widest lane that fits.
    pub const WIDTH: usize = WIDTH;

    /// The way through the stages, for `N` states, `C` coefficients and `P` parameters.
    #[inline(always)]
    pub fn stages<L: Lane, const N: usize, const C: usize, const P: usize>(
        &mut self,
        token: L::Token,
    ) -> Stages<'_, L, N, C, P> {
        let Self { stretch, stages, time, length, ref mut states, ref mut rows } = *self;
        let (stretch, stage, left) = (*stretch, &stages[0], stages.iter());
        Stages { token, stretch, stage, slot: 0, left, time, length, states, rows }
    }
}

/// What a right-hand side reads and writes.
pub struct Stages<'a, L: Lane, const N: usize, const C: usize, const P: usize> {
    token: L::Token,
    stretch: Stretch<'a>,
    stage: &'a Stage,
    /// The present stage's slot, read once.
    slot: usize,
    left: std::slice::Iter<'a, Stage>,
    time: f64,
    length: f64,
    states: &'a mut [Group],
    rows: &'a mut [Row],
}

/// One layer of the states and coefficients, from some lane on.
#[derive(Clone, Copy)]
pub struct Place {
    layer: usize,
    parameter: usize,
}

impl Place {
    #[inline(always)]
    fn lane(self) -> usize {
        self.parameter % WIDTH
    }
}

impl<L: Lane, const N: usize, const C: usize, const P: usize> Stages<'_, L, N, C, P> {
    /// A constant, so that a small system's loops unroll and its addresses fold.
    const LAYOUT: Layout = Layout::new(P, Order::Hessian);
    /// Where the vector with the value starts, counted in parameters.
    const SHARED: usize = P - P % L::WIDTH;

    /// Moves on to the next stage, if there is one.
    #[inline(always)]
    pub fn advance(&mut self) -> bool {
        let Some(stage) = self.left.next() else { return false };
        (self.stage, self.slot) = (stage, stage.slot);
        // Scalar code may be unoptimised, so it leaves the sums to the runtime.
        if const { L::WIDTH == 1 } {
            let rows = &self.rows[..N * self.stretch.layout.layers()];
            move_all(MoveAll { stage, length: self.length, rows, states: self.states });
        }
        true
    }

    #[inline(always)]
    pub fn time(&self) -> L {
        L::splat(self.token, self.stretch.origin + (self.time + self.stage.node * self.length))
    }

    #[inline(always)]
    pub fn midpoint(&self) -> L {
        L::splat(self.token, self.stretch.midpoint)
    }

    #[inline(always)]
    pub fn rounding(&self) -> L {
        L::splat(self.token, self.stretch.rounding)
    }

    /// The first parameter of each lane. They fall, so that a lane's partners are never stale.
    #[inline(always)]
    pub fn directions(&self) -> impl Iterator<Item = usize> + use<L, N, C, P> {
        let is_wanted = self.stretch.layout.order >= Order::Gradient;
        (0..P.div_ceil(L::WIDTH)).rev().take_while(move |_| is_wanted).map(|lane| lane * L::WIDTH)
    }

    /// The parameters in which to differentiate a lane once more.
    #[inline(always)]
    pub fn partners(&self, i: usize) -> impl Iterator<Item = usize> + use<L, N, C, P> {
        let is_wanted = self.stretch.layout.has_second();
        // One check here spares those in the loop.
        let layers = Self::LAYOUT.layers();
        let (rows, coefficients) = (self.rows.len(), self.stretch.coefficients.len());
        let fits = rows >= layers * N && self.states.len() >= layers * N;
        assert!(!is_wanted || (fits && coefficients >= layers * C));
        (i..P).take_while(move |_| is_wanted)
    }

    /// Finds the states at this stage, and the derivatives that share their vector.
    #[inline(always)]
    pub fn values(&mut self) -> Place {
        self.reach(0, Self::SHARED);
        self.partner(P)
    }

    /// Finds their derivatives in the lane of parameters from `i` on.
    #[inline(always)]
    pub fn first(&mut self, i: usize) -> Place {
        if i == Self::SHARED { self.partner(i) } else { self.reach(Self::LAYOUT.first(i), i) }
    }

    /// Finds the derivatives of those in parameter `j`.
    #[inline(always)]
    pub fn second(&mut self, i: usize, j: usize) -> Place {
        self.reach(Self::LAYOUT.second(i, j), i)
    }

    /// The derivatives in parameter `j`, which have been found.
    #[inline(always)]
    pub fn partner(&self, j: usize) -> Place {
        Place { layer: Self::LAYOUT.first(j), parameter: j }
    }

    #[inline(always)]
    fn reach(&mut self, layer: usize, parameter: usize) -> Place {
        let lane = parameter % WIDTH;
        if const { L::WIDTH > 1 } {
            let (rows, states) = (&self.rows[layer * N..][..N], &mut self.states[layer * N..][..N]);
            move_states::<L, N>(self.stage, L::splat(self.token, self.length), lane, rows, states);
        }
        Place { layer, parameter }
    }

    #[inline(always)]
    pub fn state(&self, place: Place, state: usize) -> L {
        self.states[place.layer * N..][..N][state].load(self.token, place.lane())
    }

    #[inline(always)]
    pub fn coefficient(&self, place: Place, coefficient: usize) -> L {
        self.stretch.coefficients[place.layer * C..][..C][coefficient]
            .load(self.token, place.lane())
    }

    /// The first lane of a state, in every lane.
    #[inline(always)]
    pub fn uniform_state(&self, place: Place, state: usize) -> L {
        L::splat(self.token, self.states[place.layer * N..][..N][state].0[place.lane()])
    }

    /// The first lane of a coefficient, in every lane.
    #[inline(always)]
    pub fn uniform_coefficient(&self, place: Place, coefficient: usize) -> L {
        let layer = &self.stretch.coefficients[place.layer * C..][..C];
        L::splat(self.token, layer[coefficient].0[place.lane()])
    }

    /// Sets the rate of a state's value. Those of its derivatives must come after.
    #[inline(always)]
    pub fn set_value(&mut self, _: Place, state: usize, rate: L) {
        let (lane, zero) = (Self::SHARED % WIDTH, rate.constant(0.0));
        let rates = &mut self.rows[..N][state].rates[self.slot % STAGES];
        rates.store(lane, L::select(Self::LAYOUT.is_value::<L>(self.token, lane), rate, zero));
    }

    /// Sets the rates of a state's derivatives, but for what strays into the value's lane.
    #[inline(always)]
    pub fn set(&mut self, place: Place, state: usize, mut rate: L) {
        let rates = &mut self.rows[place.layer * N..][..N][state].rates[self.slot % STAGES];
        if place.parameter == Self::SHARED {
            let is_value = Self::LAYOUT.is_value::<L>(self.token, place.lane());
            let zero = rate.constant(0.0);
            let kept = if place.layer == 0 { rates.load(self.token, place.lane()) } else { zero };
            rate = L::select(is_value, kept, rate);
        }
        rates.store(place.lane(), rate);
    }

    /// The result at `position` of a primitive whose arguments are the same in every lane.
    #[inline(always)]
    pub fn call<const A: usize>(&self, function: Function, position: usize, lanes: [L; A]) -> L {
        let (mut arguments, mut stored) = ([0.0; A], [0.0; MAX_WIDTH]);
        for (argument, lane) in arguments.iter_mut().zip(lanes) {
            lane.store(&mut stored);
            *argument = stored[0];
        }
        L::splat(self.token, call(function, position, &arguments))
    }
}

fn call(function: Function, position: usize, arguments: &[f64]) -> f64 {
    let (partials, mut results) = (function.partials(), [0.0; 10]);
    let order: Order = partials.order_of(position);
    apply_scalar(function, order, arguments, &mut results[..partials.count(order)]);
    results[position]
}

/// Sets one lane of `N` states to their values at a stage. The latest rates come in last, as the
/// rest of the sum need not wait for them.
#[inline(always)]
fn move_states<L: Lane, const N: usize>(
    stage: &Stage,
    length: L,
    lane: usize,
    rows: &[Row],
    states: &mut [Group],
) {
    let (token, batches) = (length.token(), N.div_ceil(BATCH));
    let (size, latest) = (N.div_ceil(batches), stage.latest.0 % STAGES);
    for batch in 0..batches {
        let first = (batch * size).min(N - size);
        let (rows, mut sums) = (&rows[first..][..size], [length; BATCH]);
        for at in 0..size {
            sums[at] = rows[at].rates[0].load::<L>(token, lane) * stage.earlier[0];
        }
        for slot in stage.dense_from..latest {
            let weight = L::splat(token, stage.earlier[slot]);
            for at in 0..size {
                sums[at] = rows[at].rates[slot].load::<L>(token, lane).mul_add(weight, sums[at]);
            }
        }
        for at in 0..size {
            let so_far = sums[at].mul_add(length, rows[at].value.load(token, lane));
            let rate: L = rows[at].rates[latest].load(token, lane);
            states[first + at].store(lane, rate.mul_add(length * stage.latest.1, so_far));
        }
    }
}

/// [`move_states`] for every layer and lane.
struct MoveAll<'a> {
    stage: &'a Stage,
    length: f64,
    rows: &'a [Row],
    states: &'a mut [Group],
}

#[inline(never)]
fn move_all(all: MoveAll) {
    dispatch_within(WIDTH, all);
}

impl Vectorized for MoveAll<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lane>(self, token: L::Token) {
        for (row, state) in self.rows.chunks(1).zip(self.states.chunks_mut(1)) {
            for lane in lanes::<L>() {
                move_states::<L, 1>(self.stage, L::splat(token, self.length), lane, row, state);
            }
        }
    }
}
