//! The contract with the generated right-hand side.

use wilks_plan::{Function, Order};

use super::layout::{Group, Layout, WIDTH};
use super::step::Row;
use super::tableau::STAGES;
use crate::math::{Lane, MAX_WIDTH, apply_scalar};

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
    pub(super) time: f64,
    pub(super) states: &'a [Group],
    pub(super) rows: &'a mut [Row],
    pub(super) stage: usize,
}

impl Frame<'_> {
    /// The widest lane that fits.
    pub const WIDTH: usize = WIDTH;

    /// What to read and where to write, for `N` states, `C` coefficients and `P` parameters.
    #[inline(always)]
    pub fn split<L: Lane, const N: usize, const C: usize, const P: usize>(
        &mut self,
        token: L::Token,
    ) -> (Inputs<'_, L, N, C, P>, Rates<'_>) {
        let Self { stretch, time, states, ref mut rows, stage } = *self;
        (Inputs { token, stretch: *stretch, time, states }, Rates { rows, stage: stage % STAGES })
    }
}

/// What a right-hand side reads.
pub struct Inputs<'a, L: Lane, const N: usize, const C: usize, const P: usize> {
    token: L::Token,
    stretch: Stretch<'a>,
    time: f64,
    states: &'a [Group],
}

impl<'a, L: Lane, const N: usize, const C: usize, const P: usize> Inputs<'a, L, N, C, P> {
    /// A constant, so that a small system's loops unroll and its addresses fold.
    const LAYOUT: Layout = Layout::new(P, Order::Hessian);

    #[inline(always)]
    pub fn time(&self) -> L {
        L::splat(self.token, self.stretch.origin + self.time)
    }

    #[inline(always)]
    pub fn midpoint(&self) -> L {
        L::splat(self.token, self.stretch.midpoint)
    }

    #[inline(always)]
    pub fn rounding(&self) -> L {
        L::splat(self.token, self.stretch.rounding)
    }

    /// The first parameter of each lane.
    #[inline(always)]
    pub fn directions(&self) -> impl Iterator<Item = usize> + use<L, N, C, P> {
        let is_wanted = self.stretch.layout.order >= Order::Gradient;
        (0..P.div_ceil(L::WIDTH)).take_while(move |_| is_wanted).map(|lane| lane * L::WIDTH)
    }

    /// The parameters in which to differentiate a lane once more.
    #[inline(always)]
    pub fn partners(&self, i: usize) -> impl Iterator<Item = usize> + use<L, N, C, P> {
        let is_wanted = self.stretch.layout.has_second();
        (i..P).take_while(move |_| is_wanted)
    }

    #[inline(always)]
    pub fn values(&self) -> Place<'a, L> {
        self.place(0, 0)
    }

    #[inline(always)]
    pub fn first(&self, i: usize) -> Place<'a, L> {
        self.place(Self::LAYOUT.first(i), i)
    }

    #[inline(always)]
    pub fn second(&self, i: usize, j: usize) -> Place<'a, L> {
        self.place(Self::LAYOUT.second(i, j), i)
    }

    #[inline(always)]
    fn place(&self, layer: usize, parameter: usize) -> Place<'a, L> {
        Place {
            token: self.token,
            states: &self.states[layer * N..][..N],
            coefficients: &self.stretch.coefficients[layer * C..][..C],
            first_row: layer * N,
            lane: parameter % WIDTH,
        }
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

/// One layer of the states and coefficients, from some lane on.
#[derive(Clone, Copy)]
pub struct Place<'a, L: Lane> {
    token: L::Token,
    states: &'a [Group],
    coefficients: &'a [Group],
    first_row: usize,
    lane: usize,
}

impl<L: Lane> Place<'_, L> {
    #[inline(always)]
    pub fn state(self, state: usize) -> L {
        self.states[state].load(self.token, self.lane)
    }

    #[inline(always)]
    pub fn coefficient(self, coefficient: usize) -> L {
        self.coefficients[coefficient].load(self.token, self.lane)
    }

    /// The first lane of a state, in every lane.
    #[inline(always)]
    pub fn uniform_state(self, state: usize) -> L {
        L::splat(self.token, self.states[state].0[self.lane])
    }

    /// The first lane of a coefficient, in every lane.
    #[inline(always)]
    pub fn uniform_coefficient(self, coefficient: usize) -> L {
        L::splat(self.token, self.coefficients[coefficient].0[self.lane])
    }
}

/// What a right-hand side writes.
pub struct Rates<'a> {
    rows: &'a mut [Row],
    stage: usize,
}

impl Rates<'_> {
    #[inline(always)]
    pub fn set<L: Lane>(&mut self, place: Place<'_, L>, state: usize, rate: L) {
        let layer = &mut self.rows[place.first_row..][..place.states.len()];
        layer[state].rates[self.stage].store(place.lane, rate);
    }

    /// Sets the rate of a value, which every lane repeats.
    #[inline(always)]
    pub fn set_value<L: Lane>(&mut self, place: Place<'_, L>, state: usize, rate: L) {
        for lane in 0..WIDTH / L::WIDTH {
            self.set(Place { lane: lane * L::WIDTH, ..place }, state, rate);
        }
    }
}
