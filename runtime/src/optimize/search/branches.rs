//! Other branches of a profile: minima with the same targets held that a path from the fit misses.
//!
//! Each branch is the flank of a hill, whose summit is found by letting the targets go. A branch
//! counts unless its hill is a spike, or one whose labels are the fit's exchanged.

use nalgebra::{DMatrix, DVector};
use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::model::{Quantity, State};
use crate::optimize::local::{Chart, Descent, Ending, Finish, Goal, Stop, Tie};
use crate::optimize::starts::Starts;
use crate::optimize::verdict::unbounded;
use crate::optimize::{Optimum, Options, Solution, Target};
use crate::{Error, Model, Result};

/// With fewer observations for each parameter than the first of a pair, a search has as many
/// starts as the second.
const STARTS: [(f64, usize); 3] = [(15.0, 12), (60.0, 6), (f64::INFINITY, 3)];
/// How many it has once a second minimum has shown itself within `NEAR` of the first.
const MOST_STARTS: usize = 24;
const NEAR: f64 = 10.0;

/// The most other hills that are followed.
const MOST_KNOWN: usize = 4;

/// The least gain that is more than the error of two rough descents.
const GAIN: f64 = 1e-4;

/// Starts compete on this many rows, where there are several times more.
const SUBSAMPLE: usize = 1024;
/// The most coordinates for which kicks follow the covariance, which takes their square in memory.
const MOST_KICKED: usize = 500;

/// Looks for lower minima with some targets held.
pub(crate) struct Branches<'f, 'a> {
    model: &'f Model<'a>,
    optimum: &'f Optimum,
    options: &'f Options,
    descent: Descent<'a>,
    targets: Vec<Target>,
    /// The automatic starts of a fit, as far as they have been needed.
    starts: Option<Starts>,
    automatic: Vec<Vec<f64>>,
    /// A point on each other hill or better branch that has been found.
    known: Vec<Vec<f64>>,
}

/// A point on a better branch.
pub(crate) struct Branch {
    pub point: Vec<f64>,
    /// The top of its hill, and the negative log-posterior there.
    pub summit: (Vec<f64>, f64),
}

/// Whether the coordinates that these targets leave free may have several minima.
pub(crate) fn may_branch(model: &Model, targets: &[Target]) -> bool {
    let free = || model.coordinates().iter().filter(|own| own.state == State::Free).count();
    let has_choice = |target: &Target| matches!(target, Target::Report { .. });
    !model.plan().starts.unimodal && (free() > targets.len() || targets.iter().any(has_choice))
}

/// The summits of other hills that come near the fit's height. A hill that is narrow with a target
/// held, as with a scale held small, is more easily found without.
pub(crate) fn other_hills(model: &Model, optimum: &Optimum, options: &Options) -> Vec<Vec<f64>> {
    let mut free = Branches::new(model, optimum, &[], options, &[]);
    let mut hills = free.rivals(&optimum.point, &DMatrix::zeros(0, 0));
    hills.retain(|hill| {
        let depth = hill.value - optimum.value;
        let is_peak = matches!(hill.stop, Stop::Regular | Stop::Outdone);
        is_peak && depth.abs() > GAIN && depth < NEAR && !free.is_relabelled(hill)
    });
    hills.into_iter().take(MOST_KNOWN).map(|hill| hill.point).collect()
}

impl<'f, 'a> Branches<'f, 'a> {
    /// Every search begins with the [`other_hills`].
    pub fn new(
        model: &'f Model<'a>,
        optimum: &'f Optimum,
        targets: &[Target],
        options: &'f Options,
        hills: &[Vec<f64>],
    ) -> Self {
        let (descent, targets) = (Descent::new(model, options), targets.to_vec());
        let (automatic, known) = (Vec::new(), hills.to_vec());
        Self { model, optimum, options, descent, targets, starts: None, automatic, known }
    }

    /// Whether another hill or a better branch has been seen.
    pub fn has_found_any(&self) -> bool {
        !self.known.is_empty()
    }

    /// The best branch that counts and is lower than `own` at its values, if one can be found.
    /// Fails only on a limit in the options.
    pub fn search(&mut self, own: &Solution) -> Result<Option<Branch>> {
        self.descent.problem.budget.renew();
        if !self.hold(own) {
            return Ok(None);
        }
        let mut endings = self.rivals(&own.point, &own.tangent);
        self.descent.problem.budget.check()?;
        endings.retain(|ending| ending.value < own.minimum - GAIN);
        for Ending { point, .. } in endings {
            let summit = climb(self.model, &point, self.options);
            if is_minimum(&summit) && !self.is_relabelled(&summit) {
                self.known.insert(0, point.clone());
                self.known.truncate(2 * MOST_KNOWN);
                return Ok(Some(Branch { point, summit: (summit.point, summit.value) }));
            }
        }
        Ok(None)
    }

    /// Holds the targets as in `own`. False if no coordinates move the reports there.
    fn hold(&mut self, own: &Solution) -> bool {
        let problem = &mut self.descent.problem;
        let mut held: Vec<bool> =
            self.model.coordinates().iter().map(|each| each.state != State::Free).collect();
        problem.ties.list.clear();
        for (&target, &value) in self.targets.iter().zip(&own.values) {
            match target {
                Target::Coordinate(at) => held[at] = true,
                Target::Report { report, row } => {
                    let mut tie = Tie::new(Quantity::Report { report, row });
                    tie.value = value;
                    problem.ties.list.push(tie);
                }
            }
        }
        if !problem.ties.is_empty() {
            let spread = |at| Some(self.optimum.covariance.variance(at).sqrt());
            let spreads = (0..held.len()).map(|at| spread(at).filter(|own| own.is_normal()));
            problem.ties.spreads = spreads.map(|spread| spread.unwrap_or(1.0)).collect();
            let evaluator = &mut problem.evaluator;
            if problem.ties.choose_pivots(self.model, evaluator, &own.point, &held).is_none() {
                return false;
            }
            problem.ties.list.iter().for_each(|tie| held[tie.pivot] = true);
        }
        problem.held = held;
        true
    }

    /// Other minima than that at `own` which may come near it, the lowest first. `tangent` is as in
    /// a [`Solution`].
    fn rivals(&mut self, own: &[f64], tangent: &DMatrix<f64>) -> Vec<Ending> {
        let rows = self.model.swept_rows();
        if rows <= 4 * SUBSAMPLE {
            return self.explore(own, tangent, 1.0);
        }
        self.descent.problem.switch(&self.model.subsample(SUBSAMPLE, self.options.settings()));
        let rough_ones = self.explore(own, tangent, rows as f64 / SUBSAMPLE as f64);
        self.descent.problem.switch(self.model);
        let finish = |ending: &Ending| self.descent.run_warm(&ending.point, rough(1.0));
        let mut endings: Vec<_> =
            rough_ones.iter().take(MOST_KNOWN).map(finish).filter(is_minimum).collect();
        endings.sort_by(|a, b| a.value.total_cmp(&b.value));
        endings
    }

    /// The same on the rows in use, each of which stands for `scale` rows.
    fn explore(&mut self, own: &[f64], tangent: &DMatrix<f64>, scale: f64) -> Vec<Ending> {
        let mut first = self.descent.run_warm(own, rough(scale));
        self.descent.keep_face(&mut first);
        let (level, mut endings) = (first.value, vec![first]);
        let wealth = self.descent.problem.observations / own.len() as f64;
        let least = STARTS.iter().find(|(most, _)| wealth < *most).map_or(0, |pair| pair.1);
        let least = self.options.starts.unwrap_or(least);
        let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
        let mut kick = DVector::zeros(0);
        let has_ranges = self.ranges().next().is_some();
        let (mut wanted, mut tried) = (least, 0_usize);
        while tried < wanted.saturating_add(self.known.len()) {
            let start = match tried.checked_sub(self.known.len()) {
                None => Some(self.known[tried].clone()),
                Some(number) if scale > 1.0 => self.automatic(number, wanted),
                Some(number) if number % 3 == 0 => self.automatic(number / 3, wanted.div_ceil(3)),
                Some(number) if number % 3 == 2 && has_ranges => {
                    Some(self.scattered(own, number / 3))
                }
                Some(_) => self.kicked(own, tangent, &mut kick, &mut random),
            };
            tried += 1;
            let Some(mut start) = start else { continue };
            let problem = &self.descent.problem;
            for at in (0..start.len()).filter(|&at| problem.held[at]) {
                if problem.ties.list.iter().all(|tie| tie.pivot != at) {
                    start[at] = own[at];
                }
            }
            let mut ending = self.descent.run(&start, Goal { rivals: &endings, ..rough(scale) });
            let is_new = |known: &Ending| (known.value - ending.value).abs() > 10.0 * GAIN * scale;
            if is_minimum(&ending)
                && ending.value < level + NEAR * scale
                && endings.iter().all(is_new)
            {
                self.descent.keep_face(&mut ending);
                endings.push(ending);
                wanted = self.options.starts.unwrap_or(MOST_STARTS);
            } else if ending.stop == Stop::Stiff || self.descent.problem.budget.is_spent() {
                break;
            }
        }
        endings.remove(0);
        endings.sort_by(|a, b| a.value.total_cmp(&b.value));
        endings
    }

    /// A fit's automatic start of this number, if it has so many. Up to `wanted` may be asked for.
    fn automatic(&mut self, number: usize, wanted: usize) -> Option<Vec<f64>> {
        if number >= self.automatic.len() && self.automatic.len() + 1 >= number {
            let mut evaluator = self.model.evaluator(self.options.settings());
            let starts = self.starts.get_or_insert_with(|| Starts::new(self.model, &mut evaluator));
            let all = std::iter::once(starts.first()).chain(starts.further(self.model, &evaluator));
            self.automatic = all.take(wanted).collect();
        }
        self.automatic.get(number).cloned()
    }

    /// The coordinates that may move and have two bounds, with those bounds.
    fn ranges(&self) -> impl Iterator<Item = (usize, f64, f64)> {
        let all = self.model.coordinates().iter().enumerate();
        all.map(|(at, own)| (at, own.lower, own.upper)).filter(|&(at, lower, upper)| {
            !self.descent.problem.held[at] && (upper - lower).is_finite()
        })
    }

    /// `own` with those coordinates elsewhere in their ranges: near each end, then evenly between.
    fn scattered(&self, own: &[f64], number: usize) -> Vec<f64> {
        let mut point = own.to_vec();
        for (place, (at, lower, upper)) in self.ranges().enumerate() {
            let share = match number {
                0 | 1 => [0.04, 0.96][(number + place) % 2],
                _ => (number as f64 * (0.618_034 + 0.137 * place as f64)).fract(),
            };
            point[at] = lower + share * (upper - lower);
        }
        point
    }

    /// A point 2 to 20 standard errors from `own`, with the targets about where they were. Every
    /// other kick is the one before reversed.
    fn kicked(
        &mut self,
        own: &[f64],
        tangent: &DMatrix<f64>,
        last: &mut DVector<f64>,
        random: &mut impl Rng,
    ) -> Option<Vec<f64>> {
        let basis = (own.len() <= MOST_KICKED).then(|| self.optimum.covariance.basis())?;
        let kick = if last.is_empty() {
            let mut step = DVector::from_fn(basis.ncols(), |_, _| random.sample(StandardNormal));
            step.set_magnitude(2.0 * 10f64.powf(random.random()));
            *last = basis * step;
            for (tangent, target) in tangent.column_iter().zip(&self.targets) {
                if let Target::Coordinate(at) = *target {
                    last.axpy(-last[at], &tangent, 1.0);
                }
            }
            last.clone()
        } else {
            -std::mem::replace(last, DVector::zeros(0))
        };
        let moved = own.iter().zip(self.model.coordinates()).zip(&kick);
        let moved = moved.map(|((&value, coordinate), &change)| {
            let chart = Chart::natural(value, coordinate);
            let reach = if chart.is_curved() { 2.0 } else { f64::INFINITY };
            let moved = chart.moved((change / chart.unit).clamp(-reach, reach));
            if moved.is_nan() { value } else { moved }
        });
        Some(moved.collect())
    }

    /// Whether a summit is a copy of the fit, as high but elsewhere, or has exchanged twins.
    fn is_relabelled(&self, summit: &Ending) -> bool {
        let Optimum { point, value, covariance, .. } = self.optimum;
        let has_moved = |at: usize| {
            let variance = covariance.variance(at);
            variance > 0.0 && (summit.point[at] - point[at]).powi(2) > 0.01 * variance
        };
        let is_as_high = (summit.value - value).abs() < 1e-6 + 10.0 * summit.noise;
        is_as_high && (0..point.len()).any(has_moved)
            || has_exchanged_twins(self.model, self.optimum, &summit.point)
    }
}

/// Whether exchanging two like arms of a mixture would bring `point` nearer to the fit, in
/// standard errors.
pub(crate) fn has_exchanged_twins(model: &Model, fit: &Optimum, point: &[f64]) -> bool {
    model.plan().starts.twins.iter().any(|twins| {
        let pairs = twins.iter().flat_map(|&[a, b]| model.span(a).zip(model.span(b)));
        let agreement = pairs.map(|(a, b)| {
            let variance = fit.covariance.variance(a) + fit.covariance.variance(b);
            (fit.point[a] - fit.point[b]) * (point[a] - point[b]) / variance
        });
        agreement.filter(|share| share.is_finite()).sum::<f64>() < 0.0
    })
}

/// How the objective falls without bound from `point`, if it does.
pub(crate) fn spike_from(model: &Model, point: &[f64], options: &Options) -> Option<Error> {
    let summit = climb(model, point, options);
    (summit.stop == Stop::Unbounded).then(|| unbounded(model, &summit))
}

fn climb(model: &Model, point: &[f64], options: &Options) -> Ending {
    Descent::new(model, options).run_warm(point, Goal::FIT)
}

fn rough(scale: f64) -> Goal<'static> {
    Goal { steps: 60, patience: 10, ..Goal::new(Finish::Decrement(0.1 * GAIN * scale)) }
}

/// Whether a descent ended at a minimum, or on its way to an infimum.
fn is_minimum(ending: &Ending) -> bool {
    matches!(ending.stop, Stop::Regular | Stop::Flat | Stop::Exhausted | Stop::Outdone)
}
