//! A program's run over the blocks of a frame, on one thread or many.
//!
//! How rows are split into stretches, and the order in which those are added, depends on the work
//! alone, so the bits are the same on any number of threads.

use std::ops::Range;

use rayon::prelude::*;
use smallvec::SmallVec;
use wilks_plan::{Input, Operation, Program, Source};

use super::binding::Binding;
use super::frame::{Frame, View};
use super::products::{Combine, CombineExactly};
use super::strands::{Jacobian, Values};
use crate::math::{Argument, BLOCK, Block, MAX_WIDTH, dispatch, with_blocks, zeros};
use crate::program::{Machine, Slots};

/// The least work, in the units of `Function::cost`, that is worth a task: about 25 µs.
const LEAST_TASK: usize = 100_000;
const MOST_TASKS: usize = 128;
/// The most numbers in all the tasks' partial sums, unless there are only two tasks.
const MOST_PARTIAL_SUMS: usize = 1 << 20;

/// The readings of the differential equations on a frame's rows: for each reading, each partial.
pub(super) type StateRows = [Vec<Vec<f64>>];

#[derive(Clone, Copy)]
pub(super) struct Sweep<'s> {
    pub binding: &'s Binding<'s>,
    pub machine: Machine<'s>,
    pub frame: &'s Frame,
    pub point: &'s [f64],
    pub states: &'s StateRows,
    /// The program's `Argument(0)`, for each row of the frame and its padding.
    pub argument: &'s [f64],
    /// Whether predictors are summed with compensation.
    pub exact: bool,
    pub parallel: bool,
}

/// A block whose steps are done.
pub(super) struct Swept<'b> {
    pub sweep: &'b Sweep<'b>,
    pub view: View<'b>,
    sources: &'b [Argument<'b>],
    registers: &'b [Block],
}

impl<'b> Swept<'b> {
    pub fn output(&self, output: usize) -> Argument<'b> {
        self.sweep.machine.output(output, self.sources, self.registers)
    }

    pub fn copy_output(&self, output: usize, rows: &mut [f64]) {
        match self.output(output) {
            Argument::Uniform(value) => rows.fill(value),
            Argument::Rows(values) => rows.copy_from_slice(&values[..rows.len()]),
        }
    }

    /// An output that is known to have rows.
    pub fn rows(&self, output: usize) -> &'b [f64] {
        match self.output(output) {
            Argument::Rows(values) => &values[..self.view.weights.len()],
            Argument::Uniform(_) => unreachable!("a weighted output has rows"),
        }
    }

    #[inline(always)]
    pub fn values(&self, values: Values) -> &'b [f64] {
        self.sweep.values(&self.view, values)
    }
}

/// The rough cost of one row of `program`, in the units of `Function::cost`.
pub(super) fn row_cost(binding: &Binding, program: &Program) -> usize {
    let steps = program.rows.iter().map(|step| match &step.operation {
        Operation::Arithmetic(_) | Operation::Fold(_) | Operation::SumOfLogs(_) => 1,
        Operation::Call(function, _) => function.cost(),
        Operation::Fused { .. } => 3,
        // Most routines are fallbacks that skip most rows.
        Operation::Routine(..) => 50,
    });
    let sources = program.sources.iter().map(|source| match *source {
        Source::Predictor(predictor) => {
            binding.strands.of(Input::Predictor(predictor)).strands.len()
        }
        _ => 0,
    });
    1 + steps.chain(sources).sum::<usize>()
}

impl<'s> Sweep<'s> {
    /// A sweep that reads data alone.
    pub fn new(
        binding: &'s Binding<'s>,
        program: &'s Program,
        slots: &'s Slots,
        frame: &'s Frame,
    ) -> Self {
        let machine = Machine { program, slots, width: MAX_WIDTH };
        Self {
            binding,
            machine,
            frame,
            point: &[],
            states: &[],
            argument: &[],
            exact: false,
            parallel: true,
        }
    }

    #[inline(always)]
    fn values<'b>(&'b self, view: &View<'b>, values: Values) -> &'b [f64] {
        match values {
            Values::State(reading, position) => {
                &self.states[reading][position][view.first_row..][..view.weights.len()]
            }
            _ => view.data(values),
        }
    }

    /// Whether so many of the frame's columns overflow a core's own cache, of about a megabyte.
    pub fn is_streamed(&self, columns: usize) -> bool {
        columns * self.frame.rows > 1 << 17
    }

    /// The Jacobian times `vector`, for each row of a block.
    pub fn combine(&self, view: &View, jacobian: Jacobian, vector: &[f64], result: &mut Block) {
        let (dense, by_level) = jacobian.strands.split_at(jacobian.dense);
        let mut terms = SmallVec::<[(f64, &[f64]); 32]>::new();
        // A coefficient of 0 removes even an infinite covariate, as x⁰ is 1 at x = 0.
        let is_finite = self.binding.infinite_slopes.is_empty();
        for strand in dense.iter().filter(|strand| is_finite || vector[strand.first] != 0.0) {
            terms.push((strand.scale * vector[strand.first], self.values(view, strand.values)));
        }
        let result = &mut result.0[..view.weights.len()];
        if self.exact {
            dispatch(CombineExactly { terms: &terms, result });
        } else {
            dispatch(Combine { terms: &terms, result, is_streamed: self.is_streamed(dense.len()) });
        }
        for (strand, levels) in by_level.iter().filter_map(|strand| Some((strand, strand.levels?)))
        {
            let elements = &vector[strand.first..][..levels.count];
            let rows = view.codes(levels.codes).iter().zip(self.values(view, strand.values));
            for (sum, (&code, value)) in result.iter_mut().zip(rows) {
                let element = elements[code as usize];
                *sum +=
                    if is_finite || element != 0.0 { strand.scale * value * element } else { 0.0 };
            }
        }
    }

    /// Runs some blocks in order on this thread, adding to `folds`.
    pub fn blocks(&self, blocks: Range<usize>, folds: &mut [f64], visit: &mut dyn FnMut(&Swept)) {
        let program = self.machine.program;
        let predictors = program.sources.iter().filter_map(|source| match *source {
            Source::Predictor(predictor) => {
                Some(self.binding.strands.of(Input::Predictor(predictor)))
            }
            _ => None,
        });
        with_blocks(predictors.clone().count() + program.registers, |scratch| {
            let (registers, predicted) = scratch.split_at_mut(program.registers);
            for block in blocks {
                let view = self.frame.view(&self.binding.store, block);
                for (jacobian, result) in predictors.clone().zip(&mut *predicted) {
                    self.combine(&view, jacobian, self.point, result);
                }
                let mut predicted = predicted.iter();
                let mut sources = SmallVec::<[Argument; 12]>::new();
                for source in &program.sources {
                    sources.push(Argument::Rows(match *source {
                        Source::Column(column) => view.column(column),
                        Source::Predictor(_) => predicted.next().map_or(&[], |block| &block.0),
                        Source::State(reading) => self.values(&view, Values::State(reading, 0)),
                        Source::Weight => view.weights,
                        Source::Argument(_) => &self.argument[view.first_row..],
                    }));
                }
                self.machine.run(&sources, view.weights, registers, folds);
                visit(&Swept { sweep: self, view, sources: &sources, registers });
            }
        });
    }

    /// How many blocks each task takes, when each has `sums` partial sums.
    fn stretch(&self, sums: usize) -> usize {
        let blocks = self.frame.blocks();
        if blocks <= 1 {
            return 1;
        }
        let work =
            self.frame.rows * (row_cost(self.binding, self.machine.program) + sums.min(4096) / 16);
        let most = (MOST_PARTIAL_SUMS / sums.max(1)).clamp(2, MOST_TASKS);
        blocks.div_ceil((work / LEAST_TASK).clamp(1, most))
    }

    /// Fills `totals` with the program's folds, and then `extra` sums that `add` adds each block to.
    pub fn reduce(
        &self,
        extra: usize,
        totals: &mut Vec<f64>,
        add: &(dyn Fn(&Swept, &mut [f64]) + Sync),
    ) {
        let program = self.machine.program;
        let (folds, width) = (program.folds.len(), program.folds.len() + extra);
        totals.clear();
        if width == 0 {
            return;
        }
        if self.machine.slots.skips_sweep(program) {
            return totals.resize(width, 0.0);
        }
        let (blocks, stretch) = (self.frame.blocks(), self.stretch(width));
        let tasks = blocks.div_ceil(stretch).max(1);
        // A cache line between tasks' sums keeps threads from sharing one.
        let stride = if tasks == 1 { width } else { width + 2 * MAX_WIDTH };
        totals.resize(tasks * stride, 0.0);
        let task = |(task, sums): (usize, &mut [f64])| {
            let (own_folds, sums) = sums[..width].split_at_mut(folds);
            own_folds
                .iter_mut()
                .zip(&program.folds)
                .for_each(|(own, (fold, _))| *own = fold.identity());
            let range = task * stretch..blocks.min((task + 1) * stretch);
            self.blocks(range, own_folds, &mut |swept| add(swept, sums));
        };
        if self.parallel && tasks > 3 || self.parallel && tasks > 1 && width > MOST_PARTIAL_SUMS / 4
        {
            totals.par_chunks_mut(stride).enumerate().for_each(task);
        } else {
            totals.chunks_mut(stride).enumerate().for_each(task);
        }
        let (first, others) = totals.split_at_mut(stride);
        for other in others.chunks(stride) {
            for (at, (fold, _)) in program.folds.iter().enumerate() {
                first[at] = fold.combine(first[at], other[at]);
            }
            first[folds..].iter_mut().zip(&other[folds..]).for_each(|(sum, other)| *sum += other);
        }
        totals.truncate(width);
    }

    /// Each of the program's outputs as a column.
    pub fn collect(&self) -> Vec<Vec<f64>> {
        if self.frame.blocks() == 1 {
            let mut columns = Vec::new();
            self.blocks(0..1, &mut [], &mut |swept| {
                let column = |output| match swept.output(output) {
                    Argument::Uniform(value) => vec![value; swept.view.rows],
                    Argument::Rows(values) => values[..swept.view.rows].to_vec(),
                };
                columns = (0..self.machine.program.outputs.len()).map(column).collect();
            });
            return columns;
        }
        let mut columns: Vec<Vec<f64>> =
            self.machine.program.outputs.iter().map(|_| zeros(self.frame.rows)).collect();
        let (blocks, stretch) = (self.frame.blocks(), self.stretch(0));
        let mut parts: Vec<SmallVec<[&mut [f64]; 4]>> = Vec::new();
        parts.resize_with(blocks.div_ceil(stretch), SmallVec::new);
        for column in &mut columns {
            parts
                .iter_mut()
                .zip(column.chunks_mut(stretch * BLOCK))
                .for_each(|(part, rows)| part.push(rows));
        }
        let task = |(task, part): (usize, &mut SmallVec<[&mut [f64]; 4]>)| {
            self.blocks(task * stretch..blocks.min((task + 1) * stretch), &mut [], &mut |swept| {
                for (output, rows) in part.iter_mut().enumerate() {
                    let rows = &mut rows[swept.view.first_row - task * stretch * BLOCK..]
                        [..swept.view.rows];
                    swept.copy_output(output, rows);
                }
            });
        };
        if self.parallel && parts.len() > 3 {
            parts.par_iter_mut().enumerate().for_each(task);
        } else {
            parts.iter_mut().enumerate().for_each(task);
        }
        drop(parts);
        columns
    }
}
