//! When a descent should stop, and why.

use super::Ending;
use super::face::Face;
use super::trust::{Curvature, Trust};

/// A Newton decrement below which nothing is left to gain: the point is within 1e-5 standard errors.
const LEVEL: f64 = 1e-10;

/// Why a descent ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stop {
    /// The goal was met, with a positive definite Hessian.
    Regular,
    /// There is nothing to gain, but the Hessian is singular or will not settle.
    Flat,
    /// No step gains, though the gradient is not 0.
    Stalled,
    /// It kept running into rates so fast that the differential equations are too stiff.
    Stiff,
    /// The steps, or the budget, ran out.
    Exhausted,
    /// The objective falls without bound, or until rounding stops it.
    Unbounded,
    /// The objective or its derivatives are not finite at the start.
    Impossible,
    /// It was heading for a known optimum or one as good, or was too slow to show otherwise.
    Repeated,
    /// It was heading for an optimum that is worse than a known one.
    Outdone,
}

/// How close a descent must come.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Finish {
    /// Quadratic convergence has been seen. The last Hessian is the optimum's to a relative error
    /// of `curvature`, and the last step ends within `distance` standard errors of it.
    Verified { curvature: f64, distance: f64 },
    /// The Newton decrement is below this. A runaway meets this goal too.
    Decrement(f64),
}

/// What a descent is for.
#[derive(Clone, Copy)]
pub(crate) struct Goal<'r> {
    pub finish: Finish,
    pub steps: usize,
    /// The endings of earlier descents. This one is dropped once it cannot beat a regular one.
    pub rivals: &'r [Ending],
    /// The count of evaluations at which it is dropped unless it is already below every rival.
    pub deadline: usize,
    /// The most steps in a row that may add up to no real gain.
    pub patience: usize,
}

impl Goal<'_> {
    pub const FIT: Self = Self::new(Finish::Verified { curvature: 1e-6, distance: 1e-7 });

    pub const fn new(finish: Finish) -> Self {
        Self { finish, steps: 400, rivals: &[], deadline: usize::MAX, patience: 40 }
    }
}

/// What the last steps have shown.
#[derive(Debug, Default)]
pub(super) struct Progress {
    /// The pivots and decrement at the last point, if a whole Newton step was taken from there.
    pivots: Vec<f64>,
    last_decrement: f64,
    /// The relative change in the Hessian for each standard error moved: a third derivative.
    pub skew: f64,
    /// Whether `pivots` and `skew` come from a subsample.
    is_borrowed: bool,
    /// The points in a row from which there was nothing to gain.
    idle: usize,
}

impl Progress {
    pub fn reset(&mut self) {
        self.pivots.clear();
        (self.idle, self.is_borrowed) = (0, false);
    }

    /// Notes an accepted step.
    pub fn record(&mut self, trust: &Trust, is_newton: bool) {
        self.pivots.clear();
        self.last_decrement = trust.decrement;
        if is_newton && trust.curvature == Curvature::Positive {
            self.pivots.extend(trust.factor.pivots());
        }
    }

    /// Lets a subsample's regular optimum vouch for the next point, if their Hessians agree.
    pub fn borrow(&mut self, pivots: &[f64], skew: f64) {
        pivots.clone_into(&mut self.pivots);
        (self.skew, self.is_borrowed) = (skew, true);
    }

    /// Decides whether to stop at a new point. `noise` is the error in the objective there.
    pub fn assess(
        &mut self,
        face: &Face,
        trust: &Trust,
        finish: Finish,
        noise: f64,
    ) -> Option<Stop> {
        let (decrement, is_borrowed) = (trust.decrement, std::mem::take(&mut self.is_borrowed));
        let floor = 4.0 * face.graininess;
        let is_met = trust.curvature == Curvature::Positive
            && match finish {
                _ if face.axes.is_empty() => true,
                Finish::Decrement(enough) => decrement <= enough.max(floor.min(noise)),
                Finish::Verified { curvature, distance } => {
                    self.has_settled(trust, is_borrowed, curvature, distance, floor)
                }
            };
        if is_met {
            return Some(Stop::Regular);
        }
        // Damping hides the gain along a singular direction, so more steps here would crawl.
        let crawls = trust.curvature == Curvature::Singular
            && decrement < 0.3
            && decrement > 0.7 * self.last_decrement;
        let level = if let Finish::Decrement(enough) = finish { enough.min(1e-4) } else { LEVEL };
        self.idle =
            if decrement < level.max(floor.min(noise)) || crawls { self.idle + 1 } else { 0 };
        (self.idle > 3).then_some(Stop::Flat)
    }

    /// Near a regular optimum the Hessian stops changing. On a runaway or a curved ridge, however
    /// small the gradient, each Newton step changes some pivot by half or more.
    fn has_settled(
        &mut self,
        trust: &Trust,
        is_borrowed: bool,
        curvature: f64,
        distance: f64,
        floor: f64,
    ) -> bool {
        let pivots = trust.factor.pivots();
        if pivots.len() != self.pivots.len() {
            return false;
        }
        let change = pivots
            .iter()
            .zip(&self.pivots)
            .map(|(new, old)| (new / old - 1.0).abs())
            .fold(0.0, f64::max);
        let (left, last) = (trust.decrement.sqrt(), self.last_decrement.sqrt());
        if !is_borrowed {
            self.skew = (change / last).max(2.0 * left / self.last_decrement);
        }
        let converges =
            change < 0.3 && left * self.skew <= curvature && left * left * self.skew <= distance;
        // A Newton step shrinks the distance by `change`. What it leaves beyond that is noise.
        let is_noise =
            trust.decrement <= floor.max(1e-20) || (left < 1e-3 && left > 30.0 * change * last);
        converges || (!is_borrowed && change < 0.05 && is_noise)
    }
}

/// Whether the Newton step from a point with this value shows that a rival will not be beaten.
pub(super) fn concede(face: &Face, trust: &Trust, value: f64, rivals: &[Ending]) -> Option<Stop> {
    if trust.curvature != Curvature::Positive {
        return None;
    }
    let regular = || rivals.iter().filter(|rival| rival.stop == Stop::Regular);
    let best = regular().map(|rival| rival.value).reduce(f64::min)?;
    let noise = 1e-8 + 10.0 * regular().map(|rival| rival.noise).fold(0.0, f64::max);
    let (gain, excess) = (0.5 * trust.decrement, value - best);
    if gain < 0.02 && excess > 0.5 * gain {
        // Newton's estimate of the gain is right to a small share of itself.
        if (excess - gain).abs() < 0.2 * gain + noise {
            return Some(Stop::Repeated);
        } else if excess > 10.0 * gain {
            return Some(Stop::Outdone);
        }
    }
    let is_drawn_to = |rival: &Ending| {
        let Some(basin) = &rival.face else { return false };
        if !basin
            .axes
            .iter()
            .map(|axis| axis.coordinate)
            .eq(face.axes.iter().map(|axis| axis.coordinate))
        {
            return false;
        }
        // The rival's quadratic model, at this point and where the Newton step leads.
        let rise = |share: f64| {
            let axes = basin.axes.iter().zip(&face.axes).zip(&trust.newton);
            let offsets: smallvec::SmallVec<[f64; 16]> = axes
                .map(|((theirs, ours), step)| theirs.chart.step_to(ours.moved(share * step)))
                .collect();
            0.5 * basin.hessian.quadratic_form(&offsets)
        };
        let (above, here) = (value - rival.value, rise(0.0));
        (0.5 * here..2.0 * here).contains(&above)
            && (0.5 * above..2.0 * above).contains(&gain)
            && rise(1.0) < 0.15 * here
    };
    regular().any(is_drawn_to).then_some(Stop::Repeated)
}
