//! Derivatives in another basis, with rows transformed before they are summed.
//!
//! Summing X'WX squares X's condition number. In a basis that nearly whitens it, nothing cancels.

mod differences;

use nalgebra::{DMatrix, DVector};
use wilks_plan::{Input, Order};

use crate::math::{dispatch, with_blocks};
use crate::model::chain::{Chain, Product, Target};
use crate::model::evaluator::Form;
use crate::model::products::Gram;
use crate::model::sweep::{Sweep, Swept};
use crate::model::work::At;
use crate::model::{Derivatives, Evaluator, Quantity};
use crate::program::ONES;

impl Evaluator<'_> {
    /// The value, Bᵀg and BᵀHB for a `basis` B with a row for each coordinate. Rows are transformed
    /// before they are summed, and linear predictors are summed with compensation, so this is
    /// accurate where H itself is too ill-conditioned. It is several times slower.
    pub fn evaluate_in_basis(
        &mut self,
        quantity: Quantity,
        point: &[f64],
        basis: &DMatrix<f64>,
        into: &mut Derivatives,
    ) {
        self.sum_in_basis(quantity, point, basis, into);
        if into.value.is_finite() && matches!(quantity, Quantity::Posterior | Quantity::Likelihood)
        {
            self.mend_curvature(quantity, point, basis, &mut into.hessian);
        }
    }

    /// The same, from the kernels' second derivatives alone.
    fn sum_in_basis(
        &mut self,
        quantity: Quantity,
        point: &[f64],
        basis: &DMatrix<f64>,
        into: &mut Derivatives,
    ) {
        let Self { model, smoothing, work } = self;
        let at = At { binding: &model.binding, point, smoothing, order: Order::Hessian };
        let size = basis.ncols();
        into.reset(size, at.order);
        if !model.prepare(work, at, quantity, Form::Rowwise) {
            return into.value = f64::INFINITY;
        }
        let (mut gradient, mut hessian) = (DVector::zeros(size), DMatrix::zeros(size, size));
        // What has no rows to transform: values, scalar terms, totals, and states' own curvature.
        let mut plain = Derivatives::default();
        plain.reset(point.len(), at.order);

        let is_held = |coordinate: usize| basis.row(coordinate).iter().all(|&entry| entry == 0.0);

        model.jobs(quantity, at, Form::Rowwise, &mut |job| {
            let mut chain = Chain::default();
            chain.link(at.binding, &job, at.order);
            let is_total = |position: usize| matches!(job.inputs[position], Input::Total(_));
            let (transformed, others): (Vec<Product>, Vec<Product>) =
                chain.products.iter().partition(|product| {
                    matches!(product.target, Target::Gradient | Target::Cross | Target::Square)
                        && !is_total(product.inputs.0)
                        && !is_total(product.inputs.1)
                });
            chain.products = others.into();
            // A held coordinate's derivatives may be NaN, and must not leak through a row of zeros.
            let is_moved = |position: usize| match job.inputs[position] {
                Input::Parameter(parameter) => !is_held(at.binding.offsets[parameter]),
                _ => true,
            };

            let add = |swept: &Swept, sums: &mut [f64]| {
                let (own, sums) = sums.split_at_mut(chain.size());
                chain.accumulate(swept, own);
                let (gradient, sums) = sums.split_at_mut(size);
                let (squares, crosses) = sums.split_at_mut(size * size);
                with_blocks(job.inputs.len() * size, |blocks| {
                    for (position, own) in blocks
                        .chunks_mut(size.max(1))
                        .enumerate()
                        .filter(|(position, _)| !is_total(*position))
                    {
                        let jacobian = at.binding.strands.of(job.inputs[position]);
                        for (block, direction) in
                            own.iter_mut().zip(basis.as_slice().chunks(point.len()))
                        {
                            swept.sweep.combine(&swept.view, jacobian, direction, block);
                            // A row with an infinite covariate has no slope in its predictor.
                            if let Input::Predictor(_) = job.inputs[position] {
                                block
                                    .0
                                    .iter_mut()
                                    .filter(|x| !x.is_finite())
                                    .for_each(|x| *x = 0.0);
                            }
                        }
                    }
                    let columns: Vec<&[f64]> = blocks.iter().map(|block| &block.0[..]).collect();
                    let of = |position: usize| &columns[position * size..][..size];
                    for product in transformed
                        .iter()
                        .filter(|own| is_moved(own.inputs.0) && is_moved(own.inputs.1))
                    {
                        let (right, sums) = match product.target {
                            Target::Gradient => (&[&ONES.0[..]][..], &mut *gradient),
                            Target::Square => (of(product.inputs.1), &mut *squares),
                            _ => (of(product.inputs.1), &mut *crosses),
                        };
                        let symmetric = product.target == Target::Square;
                        dispatch(Gram {
                            weights: swept.rows(product.values),
                            left: of(product.inputs.0),
                            right,
                            symmetric,
                            sums,
                            is_streamed: false,
                        });
                    }
                });
            };
            let mut sums = Vec::new();
            let sweep = Sweep {
                exact: true,
                ..work.sweep(at, &job.kernel.program, job.inputs, job.frame, job.statistics)
            };
            sweep.reduce(chain.size() + size + 2 * size * size, &mut sums, &add);
            let (own, sums) = sums.split_at(job.kernel.program.folds.len() + chain.size());
            work.finish(at, &job, &chain, own, &mut plain);

            let matrix = |first: usize| {
                DMatrix::from_column_slice(size, size, &sums[first..][..size * size])
            };
            let (mut squares, crosses) = (matrix(size), matrix(size + size * size));
            squares.fill_upper_triangle_with_lower_triangle();
            gradient += job.sign * DVector::from_column_slice(&sums[..size]);
            hessian += job.sign * (squares + crosses.transpose() + crosses);
        });

        for held in (0..point.len()).filter(|&at| is_held(at)) {
            plain.gradient[held] = 0.0;
            plain.hessian.row_mut(held).fill(0.0);
            plain.hessian.column_mut(held).fill(0.0);
        }
        let transposed = basis.transpose();
        into.value = if plain.value.is_nan() { f64::INFINITY } else { plain.value };
        into.gradient = (gradient + &transposed * DVector::from_vec(plain.gradient)).data.into();
        into.hessian = hessian + transposed * plain.hessian * basis;
    }
}
