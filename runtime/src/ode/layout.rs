//! Where a state's value and its derivatives lie in memory.

use wilks_plan::{Order, Partials};

use crate::math::Lane;

/// How many parameters share a vector. Most systems have few, so wider ones would run half empty.
pub(super) const WIDTH: usize = 4;

/// One number for each of [`WIDTH`] parameters.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(super) struct Group(pub [f64; WIDTH]);

impl Group {
    #[inline(always)]
    pub fn load<L: Lane>(&self, token: L::Token, lane: usize) -> L {
        L::load(token, &self.0[lane..])
    }

    #[inline(always)]
    pub fn store<L: Lane>(&mut self, lane: usize, value: L) {
        value.store(&mut self.0[lane..]);
    }
}

/// A *layer* is a [`Group`] for each state. The first layer has the values, the same in every
/// lane. Then come the first derivatives, with lanes across the parameters, and for each of those
/// layers its derivative in every parameter from its own first one on.
#[derive(Clone, Copy)]
pub(crate) struct Layout {
    parameters: usize,
    pub(super) order: Order,
}

impl Layout {
    pub const fn new(parameters: usize, order: Order) -> Self {
        Self { parameters: if matches!(order, Order::Value) { 0 } else { parameters }, order }
    }

    /// The same without second derivatives.
    #[inline(always)]
    pub(super) fn first_order(self) -> Self {
        Self { order: self.order.min(Order::Gradient), ..self }
    }

    #[inline(always)]
    pub(super) fn has_second(self) -> bool {
        self.order == Order::Hessian
    }

    /// How many numbers describe one state.
    pub fn partials(self) -> usize {
        Partials(self.parameters).count(self.order)
    }

    #[inline(always)]
    pub(super) fn layers(self) -> usize {
        match self.parameters.checked_sub(1) {
            None => 1,
            Some(last) if self.has_second() => self.second(last, last) + 1,
            Some(last) => self.first(last) + 1,
        }
    }

    /// The layer with the derivative in parameter `i`.
    #[inline(always)]
    pub(super) fn first(self, i: usize) -> usize {
        1 + i / WIDTH
    }

    /// The layer with the derivative in parameters `i` and `j`, for `i` ≤ `j`.
    #[inline(always)]
    pub(super) fn second(self, i: usize, j: usize) -> usize {
        let group = i / WIDTH;
        let earlier = group * self.parameters - WIDTH * group * (group + 1) / 2;
        1 + self.parameters.div_ceil(WIDTH) + earlier + j
    }

    /// The layer and the lane of each partial, in the order of `Partials`.
    pub fn places(self) -> impl Iterator<Item = (usize, usize)> {
        let firsts = (0..self.parameters).map(move |i| (self.first(i), i % WIDTH));
        let seconds = (0..if self.has_second() { self.parameters } else { 0 })
            .flat_map(move |j| (0..=j).map(move |i| (self.second(i, j), i % WIDTH)));
        [(0, 0)].into_iter().chain(firsts).chain(seconds)
    }

    /// Arranges `partials`, which has all those of each item in turn, as layers.
    pub(super) fn arrange(self, partials: &[f64], layers: &mut Vec<Group>) {
        let (each, items) = (self.partials(), partials.len() / self.partials());
        layers.clear();
        layers.extend(partials.iter().step_by(each).map(|&value| Group([value; WIDTH])));
        layers.resize(self.layers() * items, Group::default());
        for (position, (layer, lane)) in self.places().enumerate().skip(1) {
            for item in 0..items {
                layers[layer * items + item].0[lane] = partials[item * each + position];
            }
        }
    }
}
