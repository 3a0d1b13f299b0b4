//! Values and slopes row by row, for sandwiches, kinks, report columns, simulation and plots.

use wilks_plan::{Input, Order, Partial, Partials, Program, Series};

use super::Evaluator;
use super::frame::{Frame, Needs};
use super::strands::Strand;
use super::sweep::Sweep;
use super::work::{At, Wanted};
use crate::math::{BLOCK, MAX_WIDTH};

/// A formula that has a value for each row.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Rowwise {
    /// A term's log-likelihood or log-prior (not negated), before its weights.
    Term(usize),
    Report(usize),
    /// The argument of a kink.
    Kink(usize),
    /// The centre of a series of observed states.
    Fitted(&'static Series),
}

/// Some consecutive rows with their gradients, which are sparse.
pub(crate) struct RowBlock<'b> {
    pub first_row: usize,
    pub values: &'b [f64],
    /// For each row in turn, `width` pairs of a coordinate and a slope. A coordinate may repeat.
    pub slopes: &'b [(usize, f64)],
    pub width: usize,
}

impl Evaluator<'_> {
    /// Visits every row in order, with slopes if `order` is `Gradient`. A scalar has one row.
    pub fn rows(
        &mut self,
        formula: Rowwise,
        point: &[f64],
        order: Order,
        visit: &mut dyn FnMut(RowBlock),
    ) {
        let Self { model, smoothing, work } = self;
        let (binding, order) = (&*model.binding, order.min(Order::Gradient));
        let formula = match formula {
            Rowwise::Term(term) => &binding.plan.terms[term].rowwise,
            Rowwise::Report(report) => &binding.plan.reports[report].formula,
            Rowwise::Kink(kink) => &binding.plan.kinks[kink].argument,
            Rowwise::Fitted(series) => &series.fitted,
        };
        let (at, kernel) = (At { binding, point, smoothing, order }, formula.kernel(order));
        let rows = formula.rows.map_or(1, |rows| binding.lengths[rows]);
        let mut wanted = Wanted::default();
        wanted.add(binding, &kernel.program, &formula.inputs);
        if !work.prepare(at, &wanted) {
            return visit(RowBlock {
                first_row: 0,
                values: &vec![f64::NAN; rows],
                slopes: &[],
                width: 0,
            });
        }

        // Each strand with its input's position. A total has a strand in every coordinate.
        let mut strands: Vec<(usize, Strand)> = Vec::new();
        for (position, &input) in
            formula.inputs.iter().enumerate().filter(|_| order == Order::Gradient)
        {
            let own = binding.strands.of(input).strands;
            match input {
                Input::Total(total) => strands.extend(
                    work.totals[total]
                        .gradient
                        .iter()
                        .enumerate()
                        .map(|(first, &scale)| (position, Strand { first, scale, ..own[0] })),
                ),
                _ => strands.extend(own.iter().map(|&strand| (position, strand))),
            }
        }
        let (layout, width) = (Partials(formula.inputs.len()), strands.len());
        let frame = Frame::whole(binding, &super::term::needs_of(binding, formula), rows, None);
        let mut slopes = vec![(0, 0.0); width * rows.min(BLOCK)];
        work.sweep(at, &kernel.program, &formula.inputs, &frame, &[]).blocks(
            0..frame.blocks(),
            &mut [],
            &mut |swept| {
                let rows = swept.view.rows;
                let partial = |position: usize| {
                    let mut values = [0.0; BLOCK];
                    if let Partial::Summed(output) | Partial::Rows { values: output, .. } =
                        kernel.partials[position]
                    {
                        swept.copy_output(output, &mut values[..rows]);
                    }
                    values
                };
                let mut done = 0;
                for group in strands.chunk_by(|a, b| a.0 == b.0) {
                    let by_input = partial(layout.first(group[0].0));
                    for (_, strand) in group {
                        let (values, codes) = (
                            swept.values(strand.values),
                            strand.levels.map(|own| swept.view.codes(own.codes)),
                        );
                        for (row, slope) in
                            slopes[done..].iter_mut().step_by(width).take(rows).enumerate()
                        {
                            let coordinate =
                                strand.first + codes.map_or(0, |codes| codes[row] as usize);
                            // The covariate may be infinite where the row does not depend on it.
                            let value = if by_input[row] == 0.0 { 0.0 } else { values[row] };
                            *slope = (coordinate, strand.scale * value * by_input[row]);
                        }
                        done += 1;
                    }
                }
                let first_row = swept.view.first_row;
                visit(RowBlock {
                    first_row,
                    values: &partial(0)[..rows],
                    slopes: &slopes[..rows * width],
                    width,
                });
            },
        );
    }

    /// The outputs of a program without derivatives, such as an `Observation`'s, each as a column.
    /// `select` picks rows of the row set, repeats allowed, and `argument` has a value for each
    /// row picked. A program of data alone ignores `point`.
    pub fn columns(
        &mut self,
        program: &Program,
        rows: Option<usize>,
        point: &[f64],
        select: Option<&[u32]>,
        argument: Option<&[f64]>,
    ) -> Vec<Vec<f64>> {
        let Self { model, smoothing, work } = self;
        let binding = &*model.binding;
        let frame = match select {
            Some(rows) => Frame::picked(
                binding,
                &Needs::of(binding, [program]),
                rows.to_vec(),
                std::iter::repeat(1.0),
            ),
            None => binding.whole_frame(program, rows),
        };
        let at = At { binding, point, smoothing, order: Order::Value };
        if !work.prepare_for(at, program) {
            return vec![vec![f64::NAN; frame.rows]; program.outputs.len()];
        }
        let mut padded = argument.unwrap_or_default().to_vec();
        padded.resize(
            padded.len().next_multiple_of(MAX_WIDTH),
            padded.last().copied().unwrap_or_default(),
        );
        Sweep { argument: &padded, ..work.sweep(at, program, &[], &frame, &[]) }.collect()
    }
}
