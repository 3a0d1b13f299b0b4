//! What describes an explicit Runge-Kutta method.

/// The most stages in a method.
pub(super) const STAGES: usize = 16;

/// A method whose stage at the end of one step is the first of the next.
pub(super) trait Method {
    /// The power of a step's length that its estimated error goes as.
    const ORDER: i64;
    /// The stage at the end of the step, whose weights are the solution's. The one before it is at
    /// the same time, and any after it serve the interpolant.
    const END: usize;
    /// A stage near the middle of the step.
    const MIDDLE: usize;
    /// The greatest rate of decay, times the length, at which steps are stable.
    const STABLE_UP_TO: f64;
    /// The interpolant's error, as a share of its highest coefficient, where `ERROR` misses it.
    const LAST_TERM_SHARE: f64;
    /// Each stage's time, as a fraction of the step.
    const NODES: &[f64];
    /// Each stage's weights on the stages before it.
    const WEIGHTS: &[&[f64]];
    /// The weights of the error estimate.
    const ERROR: &[f64];
    /// The weights of an estimate of lower order, if the first is to be blended with one.
    const COARSE_ERROR: &[f64];
    /// The weights of the interpolant's coefficients beyond the cubic's.
    const INTERPOLANT: &[&[f64]];

    /// The stages, of which the first is no part of a step.
    const STAGES: &[Stage; STAGES] = &{
        let (mut stages, mut slot) = ([Stage::in_place(0); STAGES], 1);
        while slot < Self::NODES.len() {
            stages[slot] = Stage::new(slot, Self::NODES[slot], Self::WEIGHTS[slot]);
            slot += 1;
        }
        stages
    };
}

/// One evaluation of the rates, at the states plus the length times a sum of earlier rates.
#[derive(Clone, Copy)]
pub(super) struct Stage {
    /// Where its rates go.
    pub slot: usize,
    /// Its time, as a fraction of the step.
    pub node: f64,
    /// The slot of the rates that were found last, and their weight.
    pub latest: (usize, f64),
    /// The weights of the slots before that one. Those from 1 up to `dense_from` are 0.
    pub earlier: [f64; STAGES],
    pub dense_from: usize,
}

impl Stage {
    const fn new(slot: usize, node: f64, weights: &[f64]) -> Self {
        let latest = (slot - 1, weights[slot - 1]);
        let (mut earlier, mut dense_from) = ([0.0; STAGES], 1);
        earlier.split_at_mut(slot - 1).0.copy_from_slice(weights.split_at(slot - 1).0);
        while dense_from < latest.0 && earlier[dense_from] == 0.0 {
            dense_from += 1;
        }
        Self { slot, node, latest, earlier, dense_from }
    }

    /// The stage that moves the states by what `slot` holds, and puts the rates there.
    pub const fn in_place(slot: usize) -> Self {
        Self { slot, node: 0.0, latest: (slot, 1.0), earlier: [0.0; STAGES], dense_from: STAGES }
    }
}
