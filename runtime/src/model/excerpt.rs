//! The rows that a recipe for starts reads, and its programs' outputs on them.

use std::ops::Range;

use smallvec::SmallVec;
use wilks_plan::{Input, Order, Program, StartStep};

use super::binding::Binding;
use super::frame::{Frame, Needs};
use super::strands::Strand;
use super::work::At;
use super::{Evaluator, Model};
use crate::math::Columns;

/// Some rows of a row set, with all that the recipe reads of them.
pub(crate) struct Excerpt {
    /// The row set.
    pub set: usize,
    frame: Frame,
}

/// A column of a design, or all the indicator columns of a factor.
#[derive(Clone, Copy)]
pub(crate) struct Slope<'m> {
    binding: &'m Binding<'m>,
    strand: &'m Strand,
}

impl Slope<'_> {
    pub fn coordinates(&self) -> Range<usize> {
        self.strand.first..self.strand.first + self.strand.levels.map_or(1, |own| own.count)
    }
}

impl Excerpt {
    pub fn rows(&self) -> usize {
        self.frame.rows
    }

    /// Sets `into` to `factors` times each row's slope in these of the slope's coordinates.
    #[inline(always)]
    pub fn multiply(&self, slope: Slope, among: &Range<usize>, factors: &[f64], into: &mut [f64]) {
        let Slope { binding, strand } = slope;
        for block in 0..self.frame.blocks() {
            let view = self.frame.view(&binding.store, block);
            let (factors, into) = (&factors[view.first_row..], &mut into[view.first_row..]);
            for ((into, factor), value) in
                into.iter_mut().zip(factors).zip(view.data(strand.values))
            {
                *into = factor * (strand.scale * value);
            }
            if let Some(levels) = strand.levels.filter(|own| own.count > among.len()) {
                let rows = into.iter_mut().zip(view.codes(levels.codes));
                let others = rows.filter(|row| !among.contains(&(strand.first + *row.1 as usize)));
                others.for_each(|(value, _)| *value = 0.0);
            }
        }
    }
}

impl Model<'_> {
    /// The `picked` rows of a row set, or all of them.
    pub(crate) fn excerpt(&self, set: usize, picked: Option<Vec<u32>>) -> Excerpt {
        let (mut programs, mut inputs) = (SmallVec::<[_; 8]>::new(), SmallVec::<[_; 8]>::new());
        for step in &self.plan().starts.steps {
            match step {
                StartStep::Describe { rows, program, .. } if *rows == set => programs.push(program),
                StartStep::Regress(regression) if regression.rows == set => {
                    programs.push(&regression.program);
                    inputs.extend_from_slice(&regression.inputs);
                }
                _ => {}
            }
        }
        let needs = Needs::of(&self.binding, programs).with_inputs(&self.binding, &inputs);
        let frame = match picked {
            Some(rows) => Frame::picked(&self.binding, &needs, rows, std::iter::repeat(1.0)),
            None => Frame::in_place(&self.binding, &needs, self.row_count(set), None),
        };
        Excerpt { set, frame }
    }

    /// The coordinates that multiply an infinite covariate, so that the likelihood jumps where they are 0.
    pub(crate) fn infinite_slopes(&self) -> impl Iterator<Item = usize> {
        self.binding.infinite_slopes.iter().flat_map(|&parameter| self.span(parameter))
    }

    /// The slopes of a parameter or a predictor.
    pub(crate) fn slopes(&self, input: Input) -> impl Iterator<Item = Slope<'_>> {
        let binding = &*self.binding;
        binding.strands.of(input).strands.iter().map(move |strand| Slope { binding, strand })
    }
}

impl Evaluator<'_> {
    /// The one output of a program that has no rows, and that loads `scalars` as its arguments.
    pub fn scalar_given(&mut self, program: &Program, point: &[f64], scalars: &[f64]) -> f64 {
        let Self { model, smoothing, work } = self;
        let at = At { binding: &model.binding, point, smoothing, order: Order::Value };
        if !work.prepare_for(at, program) {
            return f64::NAN;
        }
        work.sweep(at, program, &[], &Frame::NONE, scalars).machine.slots.output(program, 0)
    }

    /// The outputs of such a program that has rows. The first is a weight, and is 0 on the padding.
    /// Those that are `scalar` fill only their first row.
    pub fn columns_given(
        &mut self,
        program: &Program,
        Excerpt { frame, .. }: &Excerpt,
        point: &[f64],
        scalars: &[f64],
        scalar: Range<usize>,
        into: &mut Columns,
    ) {
        let Self { model, smoothing, work } = self;
        let at = At { binding: &model.binding, point, smoothing, order: Order::Value };
        into.reshape(program.outputs.len(), frame.rows);
        if !work.prepare_for(at, program) {
            return into.each_mut().for_each(|column| column.fill(f64::NAN));
        }
        let sweep = work.sweep(at, program, &[], frame, scalars);
        sweep.blocks(0..frame.blocks(), &mut [], &mut |swept| {
            for (output, column) in into.each_mut().enumerate() {
                let rows = if scalar.contains(&output) { 1 } else { swept.view.weights.len() };
                swept.copy_output(output, &mut column[swept.view.first_row..][..rows]);
            }
        });
        into.each_mut().take(1).for_each(|weights| weights[frame.rows..].fill(0.0));
    }
}
