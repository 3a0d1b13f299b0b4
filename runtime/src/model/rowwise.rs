//! Values and slopes row by row, for sandwiches, kinks, report columns, simulation and plots.

use wilks_plan::{Order, Program, Series};

use super::Evaluator;
use super::frame::{Frame, Needs};
use super::sweep::Sweep;
use super::work::At;
use crate::math::MAX_WIDTH;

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
        let plan = self.model.plan();
        let formula = match formula {
            Rowwise::Term(term) => &plan.terms[term].rowwise,
            Rowwise::Report(report) => &plan.reports[report].formula,
            Rowwise::Kink(kink) => &plan.kinks[kink].argument,
            Rowwise::Fitted(series) => &series.fitted,
        };
        let visited = self.with_slopes(formula, point, order.min(Order::Gradient), |all| {
            let (width, mut slopes) = (all.strands.len(), Vec::new());
            all.sweep.blocks(0..all.sweep.frame.blocks(), &mut [], &mut |swept| {
                all.sparse(swept, &mut slopes);
                let values = &all.partial(swept, 0).0[..swept.view.rows];
                visit(RowBlock { first_row: swept.view.first_row, values, slopes: &slopes, width });
            });
        });
        if visited.is_none() {
            let values = &vec![f64::NAN; formula.rows.map_or(1, |rows| self.model.row_count(rows))];
            visit(RowBlock { first_row: 0, values, slopes: &[], width: 0 });
        }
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
