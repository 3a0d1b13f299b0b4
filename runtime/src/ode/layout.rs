//! Where a state's value and its derivatives lie in memory.

use wilks_plan::{Order, Partials};

use crate::math::Lane;

/// How many partials share a vector. Most systems have few, so wider ones would run half empty.
pub(super) const WIDTH: usize = 4;

/// One number for each of [`WIDTH`] partials.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(super) struct Group(pub [f64; WIDTH]);

impl Group {
    #[inline(always)]
    pub fn sum(self) -> f64 {
        (self.0[0] + self.0[1]) + (self.0[2] + self.0[3])
    }

    #[inline(always)]
    pub fn load<L: Lane>(&self, token: L::Token, lane: usize) -> L {
        L::load(token, &self.0[lane..])
    }

    #[inline(always)]
    pub fn store<L: Lane>(&mut self, lane: usize, value: L) {
        value.store(&mut self.0[lane..]);
    }
}

/// A *layer* is a [`Group`] for each state. Lanes run across the parameters, and the value takes
/// the lane after the last. The layer with the value comes first, then the other first derivatives,
/// and then for each group of parameters its derivative in every one from its own first on.
#[derive(Clone, Copy)]
pub(crate) struct Layout {
    parameters: usize,
    pub(super) order: Order,
}

impl Layout {
    pub const fn new(parameters: usize, order: Order) -> Self {
        Self { parameters, order: if parameters == 0 { Order::Value } else { order } }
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
        match self.order {
            Order::Value => 1,
            Order::Gradient => self.first(0) + 1,
            Order::Hessian => self.second(self.parameters - 1, self.parameters - 1) + 1,
        }
    }

    /// The lane of the first layer that has the value.
    #[inline(always)]
    pub(super) fn value_lane(self) -> usize {
        self.parameters % WIDTH
    }

    /// Which elements of the vector from `lane` on are in the value's lane.
    #[inline(always)]
    pub(super) fn is_value<L: Lane>(self, token: L::Token, lane: usize) -> L::Mask {
        Group([0.0, 1.0, 2.0, 3.0]).load::<L>(token, lane).is(self.value_lane() as f64)
    }

    /// The layer with the derivative in parameter `i`.
    #[inline(always)]
    pub(super) fn first(self, i: usize) -> usize {
        self.parameters / WIDTH - i / WIDTH
    }

    /// The layer with the derivative in parameters `i` and `j`, for `i` ≤ `j`.
    #[inline(always)]
    pub(super) fn second(self, i: usize, j: usize) -> usize {
        let group = i / WIDTH;
        let earlier = group * self.parameters - WIDTH * group * (group + 1) / 2;
        1 + self.first(0) + earlier + j
    }

    /// The layer and the lane of each partial, in the order of `Partials`.
    pub fn places(self) -> impl Iterator<Item = (usize, usize)> {
        let count = |order| if self.order >= order { self.parameters } else { 0 };
        let firsts = (0..count(Order::Gradient)).map(move |i| (self.first(i), i % WIDTH));
        let seconds = (0..count(Order::Hessian))
            .flat_map(move |j| (0..=j).map(move |i| (self.second(i, j), i % WIDTH)));
        [(0, self.value_lane())].into_iter().chain(firsts).chain(seconds)
    }

    /// Arranges `partials`, which has all those of each item in turn, as layers.
    pub(super) fn arrange(self, partials: &[f64], layers: &mut Vec<Group>) {
        let (each, items) = (self.partials(), partials.len() / self.partials());
        layers.clear();
        layers.resize(self.layers() * items, Group::default());
        for (position, (layer, lane)) in self.places().enumerate() {
            for item in 0..items {
                layers[layer * items + item].0[lane] = partials[item * each + position];
            }
        }
    }
}
