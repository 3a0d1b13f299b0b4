//! The readings of the differential equations' solution, with their derivatives, for each row.

use std::fmt;

use wilks_plan::{FAINT_READING, Load, Ode, Order, Reading};

use super::Settings;
use crate::ode::{Control, Equations, Layout, Problem, Record, Solver, Track, Trouble};
use crate::program::run_scalar;

/// A second solve gives derivatives alone, so it may be this much looser.
const SECOND_SOLVE_SLACK: f64 = 10.0;

/// The solver lets a state go a little below this, so a smaller reading has no digits and is 0.
const VANISHED: f64 = 1e-280;

/// How many lists of readings are remembered, as a profile alternates between two.
const MOST_SOLUTIONS: usize = 4;

/// Solves the differential equations, and holds the readings.
///
/// The states alone choose the steps, so values are the same at every order. Where those steps are
/// too long for the derivatives, as when the states rest, a second solve finds the derivatives.
#[derive(Default)]
pub(super) struct States {
    solver: Solver,
    /// The latest is first.
    solutions: Vec<Solution>,
    times: Vec<f64>,
    inputs: Vec<f64>,
    tree: Vec<f64>,
}

/// One list of readings.
#[derive(Default)]
struct Solution {
    start: f64,
    record: Record,
    readings: Vec<Values>,
    /// All that the last solve depended on.
    solved: Vec<f64>,
}

/// One reading.
struct Values {
    number: usize,
    reading: Reading,
    track: usize,
    /// The columns of times for which `spans` holds.
    times: Vec<Vec<f64>>,
    spans: Vec<Span>,
    /// Whether every span is of one entry, added.
    is_direct: bool,
    /// By partial, then by row.
    partials: Vec<f64>,
}

/// The entries of a track that a row sums.
#[derive(Clone, Copy)]
struct Span {
    first: usize,
    end: usize,
    /// ±1, or NaN for a time outside the solution, which only a branch not taken can have.
    sign: f64,
}

impl States {
    /// Solves for the `wanted` readings and their derivatives up to `order`.
    #[allow(clippy::too_many_arguments)]
    pub fn solve<'a>(
        &mut self,
        ode: &Ode,
        equations: &Equations,
        wanted: &[usize],
        column: impl Fn(usize) -> &'a [f64],
        load: impl Fn(Load) -> f64,
        order: Order,
        settings: &Settings,
    ) -> Result<(), Failure> {
        self.times.clear();
        run_scalar(&ode.times, &load, &mut self.times);
        self.select(ode, wanted, &column);
        let solution = &mut self.solutions[0];
        self.inputs.clear();
        run_scalar(&ode.inputs[order as usize], &load, &mut self.inputs);
        let (layout, count) = (Layout::new(ode.parameters.len(), order), self.inputs.len());
        self.inputs.extend(&self.times);
        self.inputs.extend([settings.ode_tolerance, std::ptr::from_ref(ode).addr() as f64]);
        if self.inputs == solution.solved {
            return Ok(());
        }
        solution.solved.clear();
        let (initial, coefficients) =
            self.inputs[..count].split_at(ode.states.len() * layout.partials());
        for (control, slack) in [(Control::Values, 1.0), (Control::All, SECOND_SOLVE_SLACK)] {
            let problem = Problem {
                equations: *equations,
                layout,
                initial,
                coefficients,
                start: self.times[0],
                switches: &self.times[1..],
                control,
                is_forced: ode.is_forced,
                has_corners: ode.has_corners,
                tolerance: slack * settings.ode_tolerance,
                most_steps: settings.ode_steps,
            };
            let solved = self.solver.solve(&problem, &mut solution.record);
            let accurate = solved.map_err(|trouble| Failure::new(ode, trouble))?;
            for values in &mut solution.readings {
                values.read(
                    &solution.record,
                    layout,
                    usize::from(control == Control::All),
                    &mut self.tree,
                );
            }
            if accurate == Control::All {
                break;
            }
        }
        std::mem::swap(&mut self.inputs, &mut solution.solved);
        Ok(())
    }

    /// For each row of a reading that the last solve wanted, the partial at `position`.
    pub fn partial(&self, reading: usize, position: usize) -> &[f64] {
        let values = self.solutions[0].readings.iter().find(|values| values.number == reading);
        let values = values.expect("the reading was wanted");
        &values.partials[position * values.spans.len()..][..values.spans.len()]
    }

    /// Puts the solution for these readings first, and sorts their times if they are new.
    fn select<'a>(&mut self, ode: &Ode, wanted: &[usize], column: &impl Fn(usize) -> &'a [f64]) {
        let start = self.times[0];
        let is_for = |values: &Values, &number: &usize| {
            let reading = ode.readings[number];
            (values.number, values.reading) == (number, reading)
                && values
                    .times
                    .iter()
                    .zip(columns(reading))
                    .all(|(known, at)| is_same(known, column(at)))
        };
        let known = self.solutions.iter().position(|solution| {
            (solution.start, solution.readings.len()) == (start, wanted.len())
                && solution.readings.iter().zip(wanted).all(|(values, n)| is_for(values, n))
        });
        match known {
            Some(position) => self.solutions[..=position].rotate_right(1),
            None => {
                self.solutions.truncate(MOST_SOLUTIONS - 1);
                self.solutions.insert(0, Solution::new(ode, wanted, column, start));
            }
        }
    }
}

/// Equality without an early exit, which vectorises.
fn is_same(a: &[f64], b: &[f64]) -> bool {
    a.len() == b.len()
        && a.iter().zip(b).fold(0, |bits, (a, b)| bits | (a.to_bits() ^ b.to_bits())) == 0
}

fn columns(reading: Reading) -> impl Iterator<Item = usize> {
    std::iter::once(reading.time).chain(reading.since)
}

impl Solution {
    fn new<'a>(
        ode: &Ode,
        wanted: &[usize],
        column: &impl Fn(usize) -> &'a [f64],
        start: f64,
    ) -> Self {
        let mut record = Record::default();
        let all = wanted.iter().flat_map(|&number| columns(ode.readings[number])).flat_map(column);
        record
            .times
            .extend(all.map(|time| time - start + 0.0).filter(|t| (0.0..f64::MAX).contains(t)));
        record.times.sort_by(f64::total_cmp);
        record.times.dedup();

        let mut readings = Vec::new();
        for &number in wanted {
            let reading = ode.readings[number];
            let state = ode.states.iter().position(|state| state.declared == reading.state);
            let state = state.expect("a state that is read is solved for");
            let own = Track { state, is_gain: reading.since.is_some() };
            let track = record.tracks.iter().position(|&track| track == own).unwrap_or_else(|| {
                record.tracks.push(own);
                record.tracks.len() - 1
            });
            let times: Vec<Vec<f64>> = columns(reading).map(|at| column(at).to_vec()).collect();
            let find = |time: f64| {
                record.times.binary_search_by(|known| known.total_cmp(&(time - start + 0.0))).ok()
            };
            let span = |row: usize| {
                let end = find(times[0][row])? + 1;
                let first =
                    times.get(1).map_or(Some(end - 1), |since| Some(find(since[row])? + 1))?;
                let sign = if first <= end { 1.0 } else { -1.0 };
                Some(Span { first: first.min(end), end: first.max(end), sign })
            };
            let outside = Span { first: 0, end: 0, sign: f64::NAN };
            let spans: Vec<Span> =
                (0..times[0].len()).map(|row| span(row).unwrap_or(outside)).collect();
            let is_direct = spans.iter().all(|span| span.end == span.first + 1 && span.sign == 1.0);
            let partials = Vec::new();
            readings.push(Values { number, reading, track, times, spans, is_direct, partials });
        }
        Self { start, record, readings, solved: Vec::new() }
    }
}

impl Values {
    /// Takes from `record` the partials from position `first` on.
    fn read(&mut self, record: &Record, layout: Layout, first: usize, tree: &mut Vec<f64>) {
        let (rows, times) = (self.spans.len(), record.times.len());
        self.partials.resize(layout.partials() * rows, 0.0);
        // The leaves of a binary tree of sums, whose node k is the sum of nodes 2k and 2k + 1.
        tree.resize(2 * times, 0.0);
        for (position, place) in layout.places().enumerate().skip(first) {
            for (leaf, value) in tree[times..].iter_mut().zip(record.series(self.track, place)) {
                *leaf = if value.abs() < VANISHED { 0.0 } else { value };
            }
            let results = self.partials[position * rows..].iter_mut().zip(&self.spans);
            if self.is_direct {
                results.for_each(|(result, span)| *result = tree[times + span.first]);
            } else {
                (1..times).rev().for_each(|node| tree[node] = tree[2 * node] + tree[2 * node + 1]);
                // A row outside the solution has no slopes, lest they spoil the sums over rows.
                let has_none = |span: &Span| position > 0 && span.sign.is_nan();
                for (result, span) in results {
                    *result = if has_none(span) { 0.0 } else { span.sum(tree) };
                }
            }
        }
        for row in 0..rows {
            let size = self.partials[row].abs();
            if size < FAINT_READING && size > 0.0 {
                self.partials[row..].iter_mut().step_by(rows).skip(1).for_each(|own| *own /= size);
            }
        }
    }
}

impl Span {
    /// Its sum, from few of the tree's nodes and with no subtraction.
    fn sum(self, tree: &[f64]) -> f64 {
        let leaves = tree.len() / 2;
        let (mut first, mut end, mut sum) = (leaves + self.first, leaves + self.end, 0.0);
        while first < end {
            sum += if first % 2 == 1 { tree[first] } else { 0.0 };
            sum += if end % 2 == 1 { tree[end - 1] } else { 0.0 };
            (first, end) = (first.div_ceil(2), end / 2);
        }
        self.sign * sum
    }
}

/// Why the differential equations could not be solved.
#[derive(Clone, Debug)]
pub(super) struct Failure {
    trouble: Trouble,
    /// The name of the state at fault, if one is.
    state: String,
}

impl Failure {
    fn new(ode: &Ode, trouble: Trouble) -> Self {
        let state = match trouble {
            Trouble::NotFinite { state, .. } => ode.states[state].name.clone(),
            _ => String::new(),
        };
        Self { trouble, state }
    }

    pub fn is_stiff(&self) -> bool {
        matches!(self.trouble, Trouble::Stiff { .. })
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.trouble {
            Trouble::NotFinite { time, .. } => write!(
                formatter,
                "the state `{}` or its rate is not finite at t = {}; check its equation and its \
                 initial value",
                self.state, time as f32
            ),
            Trouble::Singular { time } => write!(
                formatter,
                "the differential equations blow up or leave their domain near t = {}; check the \
                 rates, or bound the parameters",
                time as f32
            ),
            Trouble::Stiff { time, most_steps } => write!(
                formatter,
                "the differential equations are too stiff near t = {} to solve in {most_steps} \
                 steps; bound the fastest rate, or raise `Options::ode_steps`",
                time as f32
            ),
        }
    }
}
