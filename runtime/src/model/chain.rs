//! The chain rule: from a kernel's derivatives in its inputs to derivatives in the coordinates.
//!
//! With Jₐ an input's Jacobian, the gradient is Σ Jₐᵀ gₐ and the Hessian Σ Jₐᵀ hₐᵦ Jᵦ, plus gₐ
//! times the input's own curvature where it is a state or a total.

use std::sync::OnceLock;

use smallvec::SmallVec;
use wilks_plan::{Input, Order, Partial, Partials};

use super::binding::Binding;
use super::frame::FEW_COLUMNS;
use super::products::Gram;
use super::sink::Sink;
use super::strands::{Jacobian, Strand, Values};
use super::sweep::Swept;
use super::work::Job;
use crate::math::{dispatch, with_blocks};
use crate::program::Slots;

/// The Jacobian that leaves a side of a product as it is.
const UNIT: Jacobian = Jacobian { strands: &[Strand::dense(0, Values::Ones)], dense: 1 };

/// Where a product's sums go.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Target {
    Value,
    Gradient,
    /// The Hessian, from two different inputs.
    Cross,
    /// The Hessian, from one input twice.
    Square,
    /// The Hessian, from a reading's own second derivatives.
    Curvature(usize),
}

/// Σ output × left × right over the rows, for every strand on each side.
#[derive(Clone, Copy)]
pub(super) struct Product<'a> {
    /// The kernel's output that has the rows, and the one that multiplies them all.
    pub values: usize,
    scale: usize,
    pub target: Target,
    pub left: Jacobian<'a>,
    pub right: Jacobian<'a>,
    /// The positions of the two inputs, where the target has them.
    pub inputs: (usize, usize),
    /// Where its sums are kept if they never change, as a linear model's XᵀX does not.
    known: Option<&'a OnceLock<Vec<f64>>>,
    is_known: bool,
    /// How many sums a sweep keeps for it.
    pub size: usize,
}

/// The products of one kernel: one for each derivative that it gives row by row.
#[derive(Default)]
pub(super) struct Chain<'a> {
    pub products: SmallVec<[Product<'a>; 8]>,
}

impl<'a> Product<'a> {
    /// The pairs of strands in which at least one has levels, each with its number of sums.
    fn pairs_with_levels(&self) -> impl Iterator<Item = (&'a Strand, &'a Strand, usize)> {
        let Self { left, right, target, .. } = *self;
        let has_levels = left.dense < left.strands.len() || right.dense < right.strands.len();
        let lefts = if has_levels { left.strands } else { &[] };
        lefts.iter().enumerate().flat_map(move |(i, a)| {
            let others =
                if target == Target::Square { &right.strands[..=i] } else { right.strands };
            others.iter().filter_map(move |b| match (a.levels, b.levels) {
                (None, None) => None,
                (Some(own), Some(other)) if own != other => Some((a, b, own.count * other.count)),
                (Some(levels), _) | (_, Some(levels)) => Some((a, b, levels.count)),
            })
        })
    }

    fn dense_size(&self) -> usize {
        match self.target {
            Target::Curvature(_) => wilks_plan::triangle(self.left.dense, 0),
            _ => self.left.dense * self.right.dense,
        }
    }

    /// Adds one block's rows to this product's sums.
    pub fn accumulate(&self, swept: &Swept, sums: &mut [f64]) {
        let weights = swept.rows(self.values);
        let (dense, mut sums) = sums.split_at_mut(self.dense_size());
        let columns = |jacobian: Jacobian<'a>| {
            jacobian.strands[..jacobian.dense].iter().map(|strand| swept.values(strand.values))
        };
        let mut sides = SmallVec::<[&[f64]; 48]>::new();
        match self.target {
            Target::Curvature(reading) => {
                let first = Partials(self.left.dense).count(Order::Gradient);
                sides.extend(
                    (first..first + dense.len())
                        .map(|position| swept.values(Values::State(reading, position))),
                );
            }
            _ => columns(self.left).for_each(|column| sides.push(column)),
        }
        let (split, symmetric) = (sides.len(), self.target == Target::Square);
        if !symmetric {
            columns(self.right).for_each(|column| sides.push(column));
        }
        let cleared: Vec<Vec<f64>>;
        let mut sides = &sides[..];
        let borrowed: Vec<&[f64]>;
        if !swept.sweep.binding.infinite_slopes.is_empty() {
            cleared = sides.iter().map(|side| where_weighted(side, weights)).collect();
            borrowed = cleared.iter().map(Vec::as_slice).collect();
            sides = &borrowed;
        }
        let (left, right) = sides.split_at(split);
        let is_streamed = self.target == Target::Gradient && swept.sweep.is_streamed(split);
        if !symmetric {
            dispatch(Gram { weights, left, right, symmetric, sums: dense, is_streamed });
        } else if split > FEW_COLUMNS && !swept.view.is_aligned() {
            // Long columns often start alike in their pages, and then evict each other from the cache.
            with_blocks(split, |copies| {
                copies
                    .iter_mut()
                    .zip(left)
                    .for_each(|(copy, column)| copy.0[..column.len()].copy_from_slice(column));
                let left = &copies.iter().map(|copy| &copy.0[..]).collect::<SmallVec<[_; 32]>>();
                dispatch(Gram { weights, left, right: left, symmetric, sums: dense, is_streamed });
            });
        } else {
            dispatch(Gram { weights, left, right: left, symmetric, sums: dense, is_streamed });
        }

        for (a, b, size) in self.pairs_with_levels() {
            let own;
            (own, sums) = sums.split_at_mut(size);
            let terms = weights.iter().zip(swept.values(a.values)).zip(swept.values(b.values));
            let terms =
                terms.map(|((&weight, a), b)| if weight == 0.0 { 0.0 } else { weight * a * b });
            match (a.levels, b.levels) {
                (Some(major), Some(minor)) if major != minor => {
                    let codes =
                        swept.view.codes(major.codes).iter().zip(swept.view.codes(minor.codes));
                    codes.zip(terms).for_each(|((&i, &j), term)| {
                        own[i as usize * minor.count + j as usize] += term
                    });
                }
                (Some(levels), _) | (_, Some(levels)) => {
                    swept
                        .view
                        .codes(levels.codes)
                        .iter()
                        .zip(terms)
                        .for_each(|(&i, term)| own[i as usize] += term);
                }
                (None, None) => {}
            }
        }
    }

    /// Adds `scale` × this product's sums to `sink`.
    fn unpack(&self, scale: f64, sums: &[f64], sink: &mut Sink) {
        let (left, right) = (self.left.strands, self.right.strands);
        // A predictor's own block, the bulk of most Hessians, goes straight in.
        let is_plain = left.len() == self.left.dense && left.len() > 1;
        if is_plain && self.target == Target::Gradient {
            let slopes = left.iter().zip(sums);
            return slopes.for_each(|(a, sum)| sink.gradient(a.first, scale * a.scale * sum));
        } else if is_plain && self.target == Target::Square {
            return sink.add_square(left, scale, sums);
        }
        let mut add = |a: &Strand, b: &Strand, (i, j): (usize, usize), sum: f64| {
            let (i, j, sum) = (a.first + i, b.first + j, scale * a.scale * b.scale * sum);
            match self.target {
                Target::Value => sink.into.value += sum,
                Target::Gradient => sink.gradient(i, sum),
                Target::Square | Target::Curvature(_) if std::ptr::eq(a, b) => {
                    sink.hessian(i, j, sum)
                }
                _ => {
                    sink.hessian(i, j, sum);
                    sink.hessian(j, i, sum);
                }
            }
        };
        let (dense, mut sums) = sums.split_at(self.dense_size());
        if let Target::Curvature(_) = self.target {
            let pairs = (0..left.len()).flat_map(|i| (0..=i).map(move |j| (i, j)));
            return pairs
                .zip(dense)
                .for_each(|((i, j), &sum)| add(&left[i], &left[j], (0, 0), sum));
        }
        for j in 0..self.right.dense {
            for i in if self.target == Target::Square { j } else { 0 }..self.left.dense {
                add(&left[i], &right[j], (0, 0), dense[j * self.left.dense + i]);
            }
        }
        for (a, b, size) in self.pairs_with_levels() {
            let own;
            (own, sums) = sums.split_at(size);
            for (at, &sum) in own.iter().enumerate().filter(|(_, sum)| **sum != 0.0) {
                let levels = match (a.levels, b.levels) {
                    (Some(major), Some(minor)) if major != minor => {
                        (at / minor.count, at % minor.count)
                    }
                    (major, minor) => (major.map_or(0, |_| at), minor.map_or(0, |_| at)),
                };
                add(a, b, levels, sum);
            }
        }
    }
}

/// `values`, with 0 on rows of no weight: there an infinite covariate has carried the predictor to
/// where the row no longer depends on it.
fn where_weighted(values: &[f64], weights: &[f64]) -> Vec<f64> {
    values.iter().zip(weights).map(|(&x, &weight)| if weight == 0.0 { 0.0 } else { x }).collect()
}

impl<'a> Chain<'a> {
    /// Adds the products of a job.
    pub fn link(&mut self, binding: &'a Binding<'a>, job: &Job<'a>, order: Order) {
        let Job { inputs, kernel, .. } = *job;
        if kernel.partials.iter().all(|partial| !matches!(partial, Partial::Rows { .. })) {
            return;
        }
        let mut push = |position: usize, target: Target, i: usize, j: usize| {
            let Partial::Rows { values, scale, is_constant } = kernel.partials[position] else {
                return;
            };
            let jacobian = |at: usize| binding.strands.of(inputs[at]);
            let (left, right, inputs) = match target {
                Target::Value => (UNIT, UNIT, (i, j)),
                Target::Gradient | Target::Curvature(_) => (jacobian(i), UNIT, (i, j)),
                // The longer side goes on the left, where the tiles are widest.
                _ if jacobian(i).dense < jacobian(j).dense => (jacobian(j), jacobian(i), (j, i)),
                _ => (jacobian(i), jacobian(j), (i, j)),
            };
            let is_constant = is_constant
                && target == Target::Square
                && matches!(job.inputs[i], Input::Predictor(_));
            let known = job.constant_sums.filter(|_| is_constant).map(|known| &known[i]);
            let mut product = Product {
                values,
                scale,
                known,
                is_known: known.is_some_and(|sums| sums.get().is_some()),
                target,
                left,
                right,
                inputs,
                size: 0,
            };
            if !product.is_known {
                product.size = product.dense_size()
                    + product.pairs_with_levels().map(|pair| pair.2).sum::<usize>();
            }
            self.products.push(product);
        };
        let layout = Partials(inputs.len());
        push(0, Target::Value, 0, 0);
        for (i, &input) in inputs.iter().enumerate().filter(|_| order >= Order::Gradient) {
            push(layout.first(i), Target::Gradient, i, i);
            if order == Order::Hessian {
                (0..i).for_each(|j| push(layout.second(i, j), Target::Cross, i, j));
                push(layout.second(i, i), Target::Square, i, i);
                if let (Input::State(reading), false) = (input, job.is_expected) {
                    push(layout.first(i), Target::Curvature(reading), i, i);
                }
            }
        }
    }

    /// How many sums a sweep keeps.
    pub fn size(&self) -> usize {
        self.products.iter().map(|product| product.size).sum()
    }

    pub fn accumulate(&self, swept: &Swept, mut sums: &mut [f64]) {
        for product in self.products.iter().filter(|product| product.size > 0) {
            let own;
            (own, sums) = sums.split_at_mut(product.size);
            product.accumulate(swept, own);
        }
    }

    /// Adds the products to `sink`, given their sums.
    pub fn unpack(&self, job: &Job, slots: &Slots, mut sums: &[f64], sink: &mut Sink) {
        for product in &self.products {
            let own;
            (own, sums) = sums.split_at(product.size);
            let own = product.known.map_or(own, |known| known.get_or_init(|| own.to_vec()));
            product.unpack(job.sign * slots.output(&job.kernel.program, product.scale), own, sink);
        }
    }
}
