//! Starts for differential equations, where most of the space gives curves nothing like the data.
//!
//! A fixed spread of points in the likely box is screened with cheap solves, and the best few
//! are moved until their curves pass through the observations.

mod curves;
mod descent;
mod region;
mod valley;

use nalgebra::DVector;
use wilks_plan::Order;

use super::bounds::Bounds;
use crate::model::{Derivatives, Model, Quantity, Settings};
use curves::{Candidate, Curves, Linearized};
use descent::Course;
use region::Axis;

/// Solves that need only tell good curves from bad. A point that needs more steps is seldom good.
const ROUGH: Settings = Settings { parallel: false, ode_tolerance: 2e-3, ode_steps: 1000 };

/// How many points are screened, for each parameter.
const SCREENED: usize = 8;

/// The most screened points that are moved.
const MOST_DESCENTS: usize = 8;

/// A rough fit with more than this multiple of the best one's loss is no rival to it.
const RIVAL_LOSS: f64 = 4.0;

/// Places for the parameters that shape the curves, each as bounds that hold them there.
#[derive(Default)]
pub(super) struct Places {
    /// The most promising first. There are none if the equations can be solved nowhere.
    pub all: Vec<Bounds>,
    /// How many, from the first, are distinct fits of the curves. The rest are only screened.
    pub fitted: usize,
}

impl Places {
    pub fn new(model: &Model, bounds: &Bounds) -> Self {
        let Some(ode) = &model.plan().ode else { return Self::default() };
        let base = bounds.plain_point();
        let axes = region::axes(model, ode, bounds, &base);
        if axes.is_empty() {
            return Self::default();
        }
        let mut curves = Curves::new(&ode.guide.series, &axes, &base, model.evaluator(ROUGH));
        let mut screened = screen(&mut curves, &axes);
        if 2 * screened.len() < SCREENED * axes.len() {
            let ode_steps = 15 * ROUGH.ode_steps;
            curves.evaluator = model.evaluator(Settings { ode_steps, ..ROUGH });
            screened = screen(&mut curves, &axes);
        }

        let ends = if curves.is_empty() { Vec::new() } else { descend(&mut curves, &screened) };
        let held = |candidate: &Candidate| {
            let mut held = bounds.clone();
            for (axis, &at) in axes.iter().zip(&candidate.position) {
                held.hold(axis.coordinate, axis.value(at));
            }
            held
        };
        Self { all: ends.iter().chain(&screened).map(held).collect(), fitted: ends.len() }
    }
}

/// The points of the box at which the loss is finite, from the best.
fn screen(curves: &mut Curves, axes: &[Axis]) -> Vec<Candidate> {
    // Roberts's additive sequence, on powers of the root of xᵈ⁺¹ = x + 1, is even in any dimension.
    let root = (0..30).fold(2.0_f64, |x, _| (1.0 + x).powf(1.0 / (axes.len() + 1) as f64));
    let spread = (0..SCREENED * axes.len()).map(|index| {
        DVector::from_fn(axes.len(), |at, _| {
            let fraction = (0.5 + index as f64 / root.powi(at as i32 + 1)).fract();
            axes[at].centre + (2.0 * fraction - 1.0) * axes[at].spread
        })
    });

    let (mut screened, mut found) = (Vec::new(), Derivatives::default());
    for position in spread {
        if curves.is_empty() {
            let point = curves.place(&position).to_vec();
            curves.evaluator.evaluate(Quantity::Posterior, &point, Order::Value, &mut found);
            screened.extend(
                found.value.is_finite().then_some(Candidate { position, loss: found.value }),
            );
        } else {
            screened.extend(curves.candidate(position));
        }
    }
    ranked(screened)
}

fn ranked(mut candidates: Vec<Candidate>) -> Vec<Candidate> {
    candidates.sort_by(|a, b| a.loss.total_cmp(&b.loss));
    candidates
}

/// The distinct ends of descents from `screened` that come near the best, and any level places in
/// its valley, from the best.
fn descend(curves: &mut Curves, screened: &[Candidate]) -> Vec<Candidate> {
    let mut ends: Vec<Linearized> = Vec::new();
    for start in screened.iter().take(MOST_DESCENTS) {
        match curves.descend(start.position.clone(), Course::Avoiding(&ends)) {
            Some(end) => ends.push(end),
            None if ends.len() == 1 => break,
            None => {}
        }
    }
    let best = ends.iter().min_by(|a, b| a.candidate.loss.total_cmp(&b.candidate.loss));
    let Some(best) = best.cloned() else { return Vec::new() };
    let level = valley::explore(curves, &best, &mut ends);
    let mut ends = ranked(ends.into_iter().map(|end| end.candidate).chain(level).collect());
    let limit = RIVAL_LOSS * (ends[0].loss + 1.0);
    ends.retain(|end| end.loss <= limit);
    ends
}
