//! One kernel's run at a point, with the totals and readings that it needs.

use std::sync::OnceLock;

use wilks_plan::{Fold, Formula, Input, Kernel, Load, Order, Partials, Program, Source};

use super::binding::Binding;
use super::chain::Chain;
use super::frame::Frame;
use super::sink::Sink;
use super::states::{Failure, States};
use super::sweep::Sweep;
use super::term::needs_of;
use super::{Derivatives, Settings};
use crate::math::MAX_WIDTH;
use crate::program::Slots;

/// A kernel on a frame, whose result is to be added with a sign.
pub(super) struct Job<'j> {
    pub inputs: &'j [Input],
    pub kernel: &'j Kernel,
    pub frame: &'j Frame,
    pub statistics: &'j [f64],
    /// For each input, a place for its product with itself if that never changes.
    pub constant_sums: Option<&'j [OnceLock<Vec<f64>>]>,
    pub sign: f64,
    /// Whether a state's own second derivatives count, which they do not in expected curvature.
    pub is_expected: bool,
}

impl<'j> Job<'j> {
    pub fn plain(formula: &'j Formula, order: Order, frame: &'j Frame, sign: f64) -> Self {
        Self {
            inputs: &formula.inputs,
            kernel: formula.kernel(order),
            frame,
            statistics: &[],
            constant_sums: None,
            sign,
            is_expected: false,
        }
    }
}

pub(super) fn one_row(binding: &Binding, formula: &Formula, row: usize) -> Frame {
    match formula.rows {
        Some(_) => Frame::picked(
            binding,
            &needs_of(binding, formula),
            vec![row as u32],
            std::iter::once(1.0),
        ),
        None => Frame::NONE,
    }
}

pub(super) fn every_row(binding: &Binding, formula: &Formula) -> Frame {
    formula.rows.map_or(Frame::NONE, |rows| {
        Frame::whole(binding, &needs_of(binding, formula), binding.lengths[rows], None)
    })
}

/// An evaluator's working memory.
#[derive(Default)]
pub(super) struct Work {
    pub settings: Settings,
    /// The most elements in the lane of a compiled loop.
    pub width: usize,
    pub slots: Slots,
    pub sums: Vec<f64>,
    /// The totals at the present point, where `prepare` was asked for them.
    pub totals: Vec<Derivatives>,
    states: States,
    /// How many partials of each reading were solved for.
    state_partials: usize,
    state_rows: Vec<Vec<Vec<f64>>>,
    pub ode_failure: Option<Failure>,
}

/// What an evaluation's programs read.
#[derive(Clone, Copy)]
pub(super) struct At<'p> {
    pub binding: &'p Binding<'p>,
    pub point: &'p [f64],
    pub smoothing: &'p [f64],
    pub order: Order,
}

impl At<'_> {
    #[inline]
    fn load(&self, load: Load, statistics: &[f64], totals: &[Derivatives]) -> f64 {
        match load {
            Load::Number(number) => number,
            Load::Constant(constant) => self.binding.constants[constant],
            // A caller's scalars take the place of a pass's statistics.
            Load::Statistic(at) | Load::Argument(at) => statistics[at],
            Load::Parameter(parameter) => self.point[self.binding.offsets[parameter]],
            Load::Total(total) => totals[total].value,
            Load::Smoothing(kink) => self.smoothing[kink],
        }
    }
}

/// The totals and readings that some programs use.
#[derive(Default)]
pub(super) struct Wanted {
    totals: Vec<usize>,
    readings: Vec<usize>,
}

/// The totals and readings that a program reads, and the `inputs` that its derivatives are in.
fn read_by<'p>(program: &'p Program, inputs: &'p [Input]) -> impl Iterator<Item = Input> + 'p {
    let totals = program.loads.iter().filter_map(|load| match *load {
        Load::Total(total) => Some(Input::Total(total)),
        _ => None,
    });
    let readings = program.sources.iter().filter_map(|source| match *source {
        Source::State(reading) => Some(Input::State(reading)),
        _ => None,
    });
    totals.chain(readings).filter(|input| !inputs.contains(input)).chain(inputs.iter().copied())
}

impl Wanted {
    pub fn add(&mut self, binding: &Binding, program: &Program, inputs: &[Input]) {
        for input in read_by(program, inputs) {
            match input {
                Input::State(reading) if !self.readings.contains(&reading) => {
                    self.readings.push(reading)
                }
                Input::Total(total) if !self.totals.contains(&total) => {
                    let formula = &binding.plan.totals[total].formula;
                    self.add(binding, &formula.kernels[0].program, &formula.inputs);
                    self.totals.push(total);
                }
                _ => {}
            }
        }
    }
}

impl Work {
    pub fn new(binding: &Binding, settings: Settings) -> Self {
        Self {
            settings,
            slots: Slots::new(binding.compiled.kernels),
            width: MAX_WIDTH,
            ..Self::default()
        }
    }

    /// Solves the differential equations and finds the totals, as far as wanted. False if it cannot.
    pub fn prepare(&mut self, at: At, wanted: &Wanted) -> bool {
        let At { binding, order, .. } = at;
        if let (Some(ode), Some(equations), false) =
            (&binding.plan.ode, &binding.compiled.equations, wanted.readings.is_empty())
        {
            let (column, load) = (
                |column: usize| &binding.store.columns[column][..],
                |load| at.load(load, &[], &[]),
            );
            self.state_partials = Partials(ode.parameters.len()).count(order);
            let solved = self.states.solve(
                ode,
                equations,
                &wanted.readings,
                column,
                load,
                order,
                &self.settings,
            );
            self.ode_failure = solved.err();
            if self.ode_failure.is_some() {
                return false;
            }
        }
        self.totals.resize_with(binding.plan.totals.len(), Derivatives::default);
        for &number in &wanted.totals {
            let wilks_plan::Total { fold, formula } = &binding.plan.totals[number];
            let mut frame = every_row(binding, formula);
            if *fold != Fold::Sum {
                let kernel = formula.kernel(Order::Value);
                let values =
                    self.sweep(at, &kernel.program, &formula.inputs, &frame, &[]).collect();
                let values = values.first().map_or(&[][..], |values| &values[..]);
                let extreme = values.iter().fold(fold.identity(), |a, &b| fold.combine(a, b));
                frame = one_row(
                    binding,
                    formula,
                    values.iter().position(|&value| value == extreme).unwrap_or(0),
                );
            }
            let mut total = std::mem::take(&mut self.totals[number]);
            total.reset(at.point.len(), order);
            self.add(at, &Job::plain(formula, order, &frame, 1.0), &mut total);
            self.totals[number] = total;
        }
        true
    }

    /// The same for one program that has no derivatives.
    #[inline]
    pub fn prepare_for(&mut self, at: At, program: &Program) -> bool {
        if at.binding.plan.ode.is_none() && at.binding.plan.totals.is_empty() {
            return true;
        }
        let mut wanted = Wanted::default();
        wanted.add(at.binding, program, &[]);
        self.prepare(at, &wanted)
    }

    /// Runs a program's steps before its sweep, and lays out the readings that it uses.
    pub fn sweep<'s>(
        &'s mut self,
        at: At<'s>,
        program: &'s Program,
        inputs: &[Input],
        frame: &'s Frame,
        statistics: &[f64],
    ) -> Sweep<'s> {
        self.slots.begin(program, |load| at.load(load, statistics, &self.totals));
        if let Some(ode) = &at.binding.plan.ode {
            self.state_rows.resize_with(ode.readings.len(), Vec::new);
            for input in read_by(program, inputs) {
                let Input::State(reading) = input else { continue };
                let count = Partials(ode.parameters.len()).count(at.order);
                self.state_rows[reading].resize_with(count.min(self.state_partials), Vec::new);
                for (position, rows) in self.state_rows[reading].iter_mut().enumerate() {
                    let solved = self.states.partial(reading, position);
                    rows.clear();
                    rows.extend(frame.origins().map(|row| solved[row]));
                }
            }
        }
        let mut sweep = Sweep::new(at.binding, program, &self.slots, frame);
        sweep.machine.width = self.width;
        Sweep {
            point: at.point,
            states: &self.state_rows,
            parallel: self.settings.parallel,
            ..sweep
        }
    }

    /// Adds a job's value and derivatives to `into`.
    pub fn add(&mut self, at: At, job: &Job, into: &mut Derivatives) {
        let mut chain = Chain::default();
        chain.link(at.binding, job, at.order);
        let mut sums = std::mem::take(&mut self.sums);
        let sweep = self.sweep(at, &job.kernel.program, job.inputs, job.frame, job.statistics);
        sweep.reduce(chain.size(), &mut sums, &|swept, sums| chain.accumulate(swept, sums));
        self.finish(at, job, &chain, &sums, into);
        self.sums = sums;
    }

    /// Runs a job's steps after its sweep, whose results are `sums`, and adds what they give.
    pub fn finish(
        &mut self,
        at: At,
        job: &Job,
        chain: &Chain,
        sums: &[f64],
        into: &mut Derivatives,
    ) {
        let (folds, sums) = sums.split_at(job.kernel.program.folds.len());
        self.slots.finish(&job.kernel.program, folds);
        let mut sink =
            Sink { into, order: at.order, coordinates: at.point.len(), totals: &self.totals };
        chain.unpack(job, &self.slots, sums, &mut sink);
        sink.add_sums(at.binding, job, &self.slots);
    }
}
