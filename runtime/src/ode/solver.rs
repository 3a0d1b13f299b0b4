//! The choice of steps, from the initial time through each switch to the last reading.

use std::marker::PhantomData;

use super::budget::Budget;
use super::frame::{Equations, Stretch};
use super::layout::{Group, Layout, WIDTH};
use super::method::Method;
use super::record::Record;
use super::step::{Row, Step, Yardstick};
use super::tableau::{Eighth, Fifth};
use crate::math::{Lane, Vectorized, dispatch_within};

/// A forced system takes at least this many steps, so that it cannot stride over a pulse.
const FORCED_STEPS: f64 = 32.0;

/// Above this tolerance, which only rough solves are, the method of order 5 is the cheaper.
const LOOSE: f64 = 1e-3;

/// Derivatives pass with an error of this many tolerances. An error in a fitted count moves the
/// estimates by √count times as many standard errors as the same error in its slope does.
const DERIVATIVE_SLACK: f64 = 100.0;

/// Whose errors are held within the tolerance.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Control {
    /// The values', which are then the same whatever derivatives go with them.
    Values,
    /// The derivatives' too.
    All,
}

/// An initial value problem.
pub(crate) struct Problem<'a> {
    pub equations: Equations,
    pub layout: Layout,
    /// Each state's partials at the initial time, one state after another.
    pub initial: &'a [f64],
    /// The same for the coefficients.
    pub coefficients: &'a [f64],
    pub start: f64,
    /// The times at which to stop and start again, in any order.
    pub switches: &'a [f64],
    pub control: Control,
    pub is_forced: bool,
    /// Whether second derivatives have bumps of their own, which need their errors controlled.
    pub has_corners: bool,
    pub tolerance: f64,
    pub most_steps: usize,
}

/// Why a solve ended early.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Trouble {
    /// A state or its rate is infinite or NaN.
    NotFinite { state: usize, time: f64 },
    /// The steps shrank to nothing.
    Singular { time: f64 },
    /// The steps are too short to reach the end within their limit.
    Stiff { time: f64, most_steps: usize },
}

/// Working memory for solves.
#[derive(Default)]
pub(crate) struct Solver {
    rows: Vec<Row>,
    trial: Vec<Group>,
    coefficients: Vec<Group>,
}

impl Solver {
    /// Fills `record`, and says whose errors turned out to be small. Second derivatives are taken
    /// to be as accurate as the first, unless there are corners.
    pub fn solve(&mut self, problem: &Problem, record: &mut Record) -> Result<Control, Trouble> {
        if record.times.is_empty() {
            return Ok(Control::All);
        }
        let (layout, states) = (problem.layout, problem.initial.len() / problem.layout.partials());
        layout.arrange(problem.coefficients, &mut self.coefficients);
        layout.arrange(problem.initial, &mut self.trial);
        self.rows.clear();
        self.rows.extend(self.trial.iter().enumerate().map(|(row, &value)| {
            Row::new(row, value, if row < states { Yardstick::Size } else { Yardstick::None })
        }));
        for track in record.tracks.iter().filter(|track| track.is_gain) {
            self.rows[track.state].yardstick = Yardstick::Change;
        }
        record.begin(layout.layers(), &self.rows);
        let width = if cfg!(debug_assertions) { 1 } else { WIDTH };
        let solver = self;
        if problem.tolerance <= LOOSE {
            dispatch_within(
                width,
                Solve { solver, problem, record, states, method: PhantomData::<Eighth> },
            )
        } else {
            dispatch_within(
                width,
                Solve { solver, problem, record, states, method: PhantomData::<Fifth> },
            )
        }
    }
}

struct Solve<'a, M> {
    method: PhantomData<M>,
    solver: &'a mut Solver,
    problem: &'a Problem<'a>,
    record: &'a mut Record,
    states: usize,
}

impl<M: Method> Vectorized for Solve<'_, M> {
    type Output = Result<Control, Trouble>;

    #[inline(always)]
    fn run<L: Lane>(self, token: L::Token) -> Self::Output {
        let Self { solver: Solver { rows, trial, coefficients }, problem, record, states, method } =
            self;
        let Problem { equations, layout, start, tolerance, is_forced, .. } = *problem;
        let end = record.times[record.times.len() - 1];
        let longest = if is_forced { end / FORCED_STEPS } else { end };
        let rounding = 0.01 * tolerance.sqrt() * end;
        let stretch =
            Stretch { equations, layout, coefficients, origin: start, midpoint: start, rounding };
        let probed = if problem.has_corners { layout } else { layout.first_order() };
        let checked = probed.layers() * states;
        let lane = layout.value_lane();
        let mut accuracy = Control::All;
        let mut step =
            Step::<L, M> { method, token, stretch, rows, trial, checked, time: 0.0, length: end };
        let mut budget = Budget::new(problem, end);
        let mut next = record.times.partition_point(|&time| time <= 0.0);

        while step.time < end {
            let switches = problem.switches.iter().map(|switch| switch - start);
            let stop = switches.filter(|&switch| switch > step.time).fold(end, f64::min);
            step.stretch.midpoint = start + 0.5 * (step.time + stop);
            step.begin();
            if let Some(state) = first_not_finite(&step.rows[..checked], states, problem) {
                return Err(Trouble::NotFinite { state, time: start + step.time });
            }
            let horizon = record.times[next] - step.time;
            let mut proposed = first_length(&step.rows[..states], lane, horizon);
            while step.time < stop {
                step.probe(probed);
                let (remaining, horizon) = (stop - step.time, record.times[next] - step.time);
                let mut most_growth = 6.0;
                let in_derivatives = loop {
                    step.length = proposed.min(longest).min(remaining);
                    if step.length != remaining && step.time + step.length <= step.time {
                        return Err(Trouble::Singular { time: start + step.time });
                    }
                    step.attempt();
                    budget.spend(step.time, stop, || step.is_stiff(states))?;
                    let mut errors = step.squared_errors(0..states, problem, horizon);
                    let mut error = std::mem::take(&mut errors.0[lane]);
                    let mut in_derivatives = errors.sum();
                    if checked > states {
                        let rest = step.squared_errors(states..checked, problem, horizon);
                        in_derivatives += rest.sum();
                    }
                    if problem.control == Control::All {
                        error += in_derivatives;
                    }
                    proposed = step.length * Lane::min(growth::<M>(error), most_growth);
                    if error <= 1.0 {
                        break in_derivatives;
                    }
                    most_growth = 1.0;
                };
                let reached = if step.length == remaining { stop } else { step.time + step.length };
                let passed =
                    record.times[next..].iter().take_while(|&&time| time <= reached).count();
                let is_close = in_derivatives <= DERIVATIVE_SLACK * DERIVATIVE_SLACK;
                accuracy = if is_close { accuracy } else { Control::Values };
                record.add(&step, next..next + passed);
                step.accept();
                (step.time, next) = (reached, next + passed);
            }
        }
        Ok(accuracy)
    }
}

/// What to multiply a length by, given the square of its error. A NaN shrinks it most.
#[inline(always)]
fn growth<M: Method>(squared_error: f64) -> f64 {
    // A number's bits are nearly linear in its logarithm, which gives a root to 6% at little cost.
    let one = 1.0_f64.to_bits() as i64;
    let logarithm = squared_error.abs().to_bits() as i64 - one;
    Lane::max(0.81 * f64::from_bits((one - logarithm / (2 * M::ORDER)) as u64), 0.1)
}

/// The first state that is not finite in a controlled lane, or else the first whose rate is not.
fn first_not_finite(rows: &[Row], states: usize, problem: &Problem) -> Option<usize> {
    let lane = problem.layout.value_lane();
    let (rows, lanes) = match problem.control {
        Control::Values => (&rows[..states], lane..lane + 1),
        Control::All => (rows, 0..WIDTH),
    };
    let is_bad = |group: &Group| group.0[lanes.clone()].iter().any(|number| !number.is_finite());
    let row = rows.iter().position(|row| is_bad(&row.value));
    row.or_else(|| rows.iter().position(|row| is_bad(&row.rates[0]))).map(|row| row % states)
}

/// A part of the time in which the fastest state would double, which depends on no units.
fn first_length(values: &[Row], lane: usize, horizon: f64) -> f64 {
    let doubling = values.iter().map(|row| (row.value.0[lane] / row.rates[0].0[lane]).abs());
    doubling
        .filter(|&time| time > 0.0)
        .map(|time| (0.2 * time).max(1e-6 * horizon))
        .fold(horizon, f64::min)
}
