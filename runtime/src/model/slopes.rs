//! Each row's gradient in the coordinates, and the sums of squares that are made of them.

use nalgebra::DMatrix;
use rayon::prelude::*;
use smallvec::SmallVec;
use wilks_plan::{Formula, Input, Kernel, Order, Partial, Partials};

use super::Evaluator;
use super::frame::{Frame, View};
use super::products::{Combine, Gram};
use super::strands::Strand;
use super::sweep::{Sweep, Swept};
use super::term::needs_of;
use super::work::{At, Wanted};
use crate::math::{BLOCK, Block, dispatch, with_blocks};
use crate::program::ONES;

/// The blocks of a report column in one task.
const STRETCH: usize = 16;

/// A sweep over every row of a formula, and the way from its inputs to the coordinates.
pub(super) struct Slopes<'s> {
    pub sweep: Sweep<'s>,
    kernel: &'s Kernel,
    layout: Partials,
    /// Each strand with its input's position. A total has a strand in every coordinate.
    pub strands: Vec<(usize, Strand)>,
}

/// From a row's value and its slopes, which it may change, that row's standard error.
type RowError<'e> = dyn Fn(f64, &mut Vec<(usize, f64)>) -> f64 + Sync + 'e;

impl Evaluator<'_> {
    /// Does `task` with the formula's sweep, which has strands if `order` is `Gradient`. `None` if
    /// the differential equations fail.
    pub(super) fn with_slopes<T>(
        &mut self,
        formula: &Formula,
        point: &[f64],
        order: Order,
        task: impl FnOnce(Slopes) -> T,
    ) -> Option<T> {
        let Self { model, smoothing, work } = self;
        let binding = &*model.binding;
        let (at, kernel) = (At { binding, point, smoothing, order }, formula.kernel(order));
        let mut wanted = Wanted::default();
        // The observed series are read in turn at each point, so one solve serves them all.
        let series = || binding.plan.ode.iter().flat_map(|ode| &ode.guide.series);
        if series().any(|own| std::ptr::eq(&own.fitted, formula)) {
            for fitted in series().map(|own| &own.fitted) {
                wanted.add(binding, &fitted.kernel(order).program, &fitted.inputs);
            }
        }
        wanted.add(binding, &kernel.program, &formula.inputs);
        if !work.prepare(at, &wanted) {
            return None;
        }
        let mut strands = Vec::new();
        for (position, &input) in
            formula.inputs.iter().enumerate().filter(|_| order == Order::Gradient)
        {
            let own = binding.strands.of(input).strands;
            match input {
                Input::Total(total) => {
                    let slopes = work.totals[total].gradient.iter().enumerate();
                    let strand = |(first, &scale)| (position, Strand { first, scale, ..own[0] });
                    strands.extend(slopes.map(strand));
                }
                _ => strands.extend(own.iter().map(|&strand| (position, strand))),
            }
        }
        let rows = formula.rows.map_or(1, |rows| binding.lengths[rows]);
        let frame = Frame::whole(binding, &needs_of(binding, formula), rows, None);
        let sweep = work.sweep(at, &kernel.program, &formula.inputs, &frame, &[]);
        Some(task(Slopes { sweep, kernel, layout: Partials(formula.inputs.len()), strands }))
    }

    /// Σ w (Bᵀs)(Bᵀs)ᵀ over a term's rows, for their weights w and scores s. It is summed before it
    /// is taken into the `basis` B. `None` if a score has levels, or the sum is not finite.
    pub fn squared_scores(
        &mut self,
        term: usize,
        point: &[f64],
        basis: &DMatrix<f64>,
    ) -> Option<DMatrix<f64>> {
        let model = self.model.clone();
        let (formula, weights) = (&model.plan().terms[term].rowwise, model.weights(term));
        self.with_slopes(formula, point, Order::Gradient, |mut slopes| {
            let basis = slopes.restrict(basis)?;
            let (width, mut sums) = (basis.nrows(), Vec::new());
            slopes.sweep.reduce(width * width, &mut sums, &|swept, sums| {
                let View { first_row, rows, weights: padded, .. } = swept.view;
                let mut own = Block([0.0; BLOCK]);
                own.0[..rows]
                    .copy_from_slice(&weights.map_or(&ONES.0[..], |all| &all[first_row..])[..rows]);
                slopes.dense(swept, |columns| {
                    let (weights, left, right) = (&own.0[..padded.len()], columns, columns);
                    dispatch(Gram {
                        weights,
                        left,
                        right,
                        symmetric: true,
                        sums,
                        is_streamed: false,
                    });
                });
            });
            let mut sum = DMatrix::from_vec(width, width, sums);
            sum.fill_upper_triangle_with_lower_triangle();
            sum.iter().all(|entry| entry.is_finite()).then(|| basis.tr_mul(&(sum * &basis)))
        })?
    }

    /// A report's value and standard error on each row, by `row_error`. Where `factors` gives the
    /// covariance as L Rᵀ, rows whose slopes are finite and have no levels take a faster way.
    pub fn report_column(
        &mut self,
        report: usize,
        point: &[f64],
        factors: Option<[&DMatrix<f64>; 2]>,
        row_error: &RowError,
    ) -> [Vec<f64>; 2] {
        let formula = &self.model.plan().reports[report].formula;
        let rows = formula.rows.map_or(1, |rows| self.model.row_count(rows));
        let column = self.with_slopes(formula, point, Order::Gradient, |slopes| {
            let mut moved = Slopes { strands: slopes.strands.clone(), ..slopes };
            let factors = factors.and_then(|[left, right]| {
                let right = moved.restrict(right)?;
                Some([left.select_rows(moved.strands.iter().map(|own| &own.1.first)), right])
            });
            let task = |(task, (values, errors)): (usize, (&mut [f64], &mut [f64]))| {
                let first = task * STRETCH;
                let blocks = first..first + values.len().div_ceil(BLOCK);
                let mut parts = values.chunks_mut(BLOCK).zip(errors.chunks_mut(BLOCK));
                let (mut all, mut own) = (Vec::new(), Vec::new());
                slopes.sweep.blocks(blocks, &mut [], &mut |swept| {
                    let Some((values, errors)) = parts.next() else { return };
                    values.copy_from_slice(&slopes.partial(swept, 0).0[..values.len()]);
                    factors.iter().for_each(|factors| moved.errors(swept, factors, errors));
                    let is_finite = || {
                        values
                            .iter()
                            .zip(&*errors)
                            .fold(true, |all, (a, b)| all & (a + b).is_finite())
                    };
                    if factors.is_some() && is_finite() {
                        return;
                    }
                    slopes.sparse(swept, &mut all);
                    let width = slopes.strands.len();
                    for (row, error) in errors.iter_mut().enumerate() {
                        all[row * width..][..width].clone_into(&mut own);
                        *error = row_error(values[row], &mut own);
                    }
                });
            };
            let (mut values, mut errors, size) =
                (vec![0.0; rows], vec![0.0; rows], STRETCH * BLOCK);
            if slopes.sweep.parallel && rows > 2 * size {
                values
                    .par_chunks_mut(size)
                    .zip(errors.par_chunks_mut(size))
                    .enumerate()
                    .for_each(task);
            } else {
                values.chunks_mut(size).zip(errors.chunks_mut(size)).enumerate().for_each(task);
            }
            [values, errors]
        });
        column.unwrap_or_else(|| [vec![f64::NAN; rows], vec![f64::NAN; rows]])
    }
}

impl Slopes<'_> {
    /// The value, or a derivative in an input, on each row of a block, and 0 beyond them.
    pub fn partial(&self, swept: &Swept, position: usize) -> Block {
        let mut values = Block([0.0; BLOCK]);
        if let Partial::Summed(output) | Partial::Rows { values: output, .. } =
            self.kernel.partials[position]
        {
            swept.copy_output(output, &mut values.0[..swept.view.rows]);
        }
        values
    }

    /// Gives each row of a block in turn a coordinate and a slope for each strand.
    pub fn sparse(&self, swept: &Swept, slopes: &mut Vec<(usize, f64)>) {
        let (width, mut done) = (self.strands.len(), 0);
        slopes.resize(width * swept.view.rows, (0, 0.0));
        for group in self.strands.chunk_by(|a, b| a.0 == b.0) {
            let Block(by_input) = self.partial(swept, self.layout.first(group[0].0));
            for (_, strand) in group {
                let values = swept.values(strand.values);
                let codes = strand.levels.map(|own| swept.view.codes(own.codes));
                for (row, slope) in slopes[done..].iter_mut().step_by(width).enumerate() {
                    let coordinate = strand.first + codes.map_or(0, |codes| codes[row] as usize);
                    // The covariate may be infinite where the row does not depend on it.
                    let value = if by_input[row] == 0.0 { 0.0 } else { values[row] };
                    *slope = (coordinate, strand.scale * value * by_input[row]);
                }
                done += 1;
            }
        }
    }

    /// Drops the strands that `basis` does not move, and gives its row for each of the others.
    /// `None` if some have levels.
    fn restrict(&mut self, basis: &DMatrix<f64>) -> Option<DMatrix<f64>> {
        if self.strands.iter().any(|own| own.1.levels.is_some()) {
            return None;
        }
        self.strands.retain(|own| basis.row(own.1.first).iter().any(|&entry| entry != 0.0));
        Some(basis.select_rows(self.strands.iter().map(|own| &own.1.first)))
    }

    /// Lends a column of slopes for each strand, of which none has levels.
    fn dense(&self, swept: &Swept, visit: impl FnOnce(&[&[f64]])) {
        with_blocks(self.strands.len(), |blocks| {
            let mut unfilled = blocks.iter_mut();
            for group in self.strands.chunk_by(|a, b| a.0 == b.0) {
                let by_input = self.partial(swept, self.layout.first(group[0].0));
                for ((_, strand), block) in group.iter().zip(&mut unfilled) {
                    let factors = swept.values(strand.values).iter().zip(&by_input.0);
                    for (slope, (value, partial)) in block.0.iter_mut().zip(factors) {
                        *slope = strand.scale * value * partial;
                    }
                }
            }
            visit(&blocks.iter().map(|block| &block.0[..]).collect::<SmallVec<[_; 16]>>());
        });
    }

    /// √(sᵀL Rᵀs) for each row's slopes s, where L and R have a row for each strand.
    fn errors(&self, swept: &Swept, [left, right]: &[DMatrix<f64>; 2], errors: &mut [f64]) {
        self.dense(swept, |columns| {
            let turn = |factor: &DMatrix<f64>, direction: usize, result: &mut Block| {
                let terms =
                    factor.column(direction).into_iter().copied().zip(columns.iter().copied());
                let terms: SmallVec<[_; 16]> = terms.filter(|term| term.0 != 0.0).collect();
                let result = &mut result.0[..swept.view.weights.len()];
                dispatch(Combine { terms: &terms, result, is_streamed: false });
            };
            let [mut first, mut second] = [Block([0.0; BLOCK]), Block([0.0; BLOCK])];
            let is_square = left == right;
            errors.fill(0.0);
            for direction in 0..left.ncols() {
                turn(left, direction, &mut first);
                if !is_square {
                    turn(right, direction, &mut second);
                }
                let pairs = first.0.iter().zip(if is_square { &first.0 } else { &second.0 });
                errors.iter_mut().zip(pairs).for_each(|(sum, (a, b))| *sum += a * b);
            }
        });
        errors.iter_mut().for_each(|error| *error = error.sqrt());
    }
}
