//! The choice of steps, from the initial time through each switch to the last reading.

use super::frame::{Equations, Stretch};
use super::layout::{Group, Layout, WIDTH};
use super::record::Record;
use super::step::{Row, Step, Yardstick};
use crate::math::{Lane, Vectorized, dispatch_within};

/// A forced system takes at least this many steps, so that it cannot stride over a pulse.
const FORCED_STEPS: f64 = 32.0;

/// How many steps pass between two looks at whether the limit can still be met.
const REVIEW: usize = 1024;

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
        self.rows.extend(self.trial.iter().enumerate().map(|(row, &value)| Row {
            value,
            peak: Group(value.0.map(f64::abs)),
            yardstick: if row < states { Yardstick::Size } else { Yardstick::Peak },
            ..Row::default()
        }));
        for track in record.tracks.iter().filter(|track| track.is_gain) {
            self.rows[track.state].yardstick = Yardstick::Change;
        }
        record.begin(layout.layers(), &self.rows);
        let width = if cfg!(debug_assertions) { 1 } else { WIDTH };
        dispatch_within(width, Solve { solver: self, problem, record, states })
    }
}

struct Solve<'a> {
    solver: &'a mut Solver,
    problem: &'a Problem<'a>,
    record: &'a mut Record,
    states: usize,
}

impl Vectorized for Solve<'_> {
    type Output = Result<Control, Trouble>;

    #[inline(always)]
    fn run<L: Lane>(self, token: L::Token) -> Self::Output {
        let Self { solver: Solver { rows, trial, coefficients }, problem, record, states } = self;
        let Problem { equations, layout, start, tolerance, is_forced, .. } = *problem;
        let end = record.times[record.times.len() - 1];
        let longest = if is_forced { end / FORCED_STEPS } else { end };
        let rounding = 0.01 * tolerance.sqrt() * end;
        let stretch =
            Stretch { equations, layout, coefficients, origin: start, midpoint: start, rounding };
        let probed = if problem.has_corners { layout } else { layout.first_order() };
        let checked = probed.layers() * states;
        let controlled = if problem.control == Control::All { checked } else { states };
        let mut accuracy = Control::All;
        let mut step = Step::<L> { token, stretch, rows, trial, checked, time: 0.0, length: end };
        let mut budget = Budget { problem, end, steps: 0, reviewed: 0.0 };
        let mut next = record.times.partition_point(|&time| time <= 0.0);

        while step.time < end {
            let switches = problem.switches.iter().map(|switch| switch - start);
            let stop = switches.filter(|&switch| switch > step.time).fold(end, f64::min);
            step.stretch.midpoint = start + 0.5 * (step.time + stop);
            step.begin();
            if let Some(state) = first_not_finite(&step.rows[..controlled], states) {
                return Err(Trouble::NotFinite { state, time: start + step.time });
            }
            let mut proposed = first_length(&step.rows[..states], record.times[next] - step.time);
            while step.time < stop {
                step.probe(probed);
                let (remaining, horizon) = (stop - step.time, record.times[next] - step.time);
                let mut most_growth = 6.0;
                loop {
                    step.length = proposed.min(longest).min(remaining);
                    budget.spend(
                        step.time,
                        step.length == remaining || step.time + step.length > step.time,
                    )?;
                    step.attempt();
                    let error = step.error(0..controlled, problem, horizon);
                    // The error goes as the eighth power of the length. A NaN shrinks it most.
                    let factor = 0.85 / error.sqrt().sqrt().sqrt();
                    proposed = step.length * f64::min(f64::max(factor, 0.1), most_growth);
                    if error <= 1.0 {
                        break;
                    }
                    most_growth = 1.0;
                }
                let reached = if step.length == remaining { stop } else { step.time + step.length };
                let passed =
                    record.times[next..].iter().take_while(|&&time| time <= reached).count();
                if controlled < checked {
                    let is_close =
                        step.error(controlled..checked, problem, horizon) <= DERIVATIVE_SLACK;
                    accuracy = if is_close { accuracy } else { Control::Values };
                }
                record.add(&step, next..next + passed);
                step.accept();
                (step.time, next) = (reached, next + passed);
            }
        }
        Ok(accuracy)
    }
}

/// The first state that is not finite in some layer, or else the first whose rate is not.
fn first_not_finite(rows: &[Row], states: usize) -> Option<usize> {
    let is_bad = |group: &Group| group.0.iter().any(|number| !number.is_finite());
    let row = rows.iter().position(|row| is_bad(&row.value));
    row.or_else(|| rows.iter().position(|row| is_bad(&row.rates[0]))).map(|row| row % states)
}

/// A part of the time in which the fastest state would double, which depends on no units.
fn first_length(values: &[Row], horizon: f64) -> f64 {
    let doubling = values.iter().map(|row| (row.value.0[0] / row.rates[0].0[0]).abs());
    doubling
        .filter(|&time| time > 0.0)
        .map(|time| (0.2 * time).max(1e-6 * horizon))
        .fold(horizon, f64::min)
}

/// Ends a solve that cannot finish.
struct Budget<'a> {
    problem: &'a Problem<'a>,
    end: f64,
    steps: usize,
    /// The time reached at the last review.
    reviewed: f64,
}

impl Budget<'_> {
    /// Counts an attempt at a step from `elapsed`.
    #[inline(always)]
    fn spend(&mut self, elapsed: f64, advances: bool) -> Result<(), Trouble> {
        let (time, most_steps) = (self.problem.start + elapsed, self.problem.most_steps);
        if !advances {
            return Err(Trouble::Singular { time });
        }
        self.steps += 1;
        let mut is_hopeless = self.steps > most_steps;
        if self.steps.is_multiple_of(REVIEW) {
            // The pace picks up about twentyfold once a fast state has died out altogether.
            let needed = REVIEW as f64 * (self.end - elapsed) / (elapsed - self.reviewed);
            is_hopeless |= self.steps > 2 * REVIEW && needed > 20.0 * most_steps as f64;
            self.reviewed = elapsed;
        }
        if is_hopeless { Err(Trouble::Stiff { time, most_steps }) } else { Ok(()) }
    }
}
