//! Where a kernel's sums end up: the value, gradient and Hessian in the coordinates.

use smallvec::SmallVec;
use wilks_plan::{Input, Kernel, Order, Partial};

use super::binding::Binding;
use super::evaluator::Derivatives;
use super::strands::Strand;
use super::work::Job;
use crate::program::Slots;

/// Receives derivatives in the coordinates and in the totals, which are numbered after them.
pub(super) struct Sink<'a> {
    pub into: &'a mut Derivatives,
    pub order: Order,
    pub coordinates: usize,
    pub totals: &'a [Derivatives],
}

impl Sink<'_> {
    /// Adds what a job's kernel has summed itself, which is in scalar inputs alone.
    pub fn add_sums(&mut self, binding: &Binding, job: &Job, slots: &Slots) {
        let Kernel { program, partials } = job.kernel;
        let sum = |partial: &Partial| match *partial {
            Partial::Summed(output) => Some(job.sign * slots.output(program, output)),
            _ => None,
        };
        self.into.value += sum(&partials[0]).unwrap_or(0.0);
        let Some((slopes, mut curvatures)) = partials[1..].split_at_checked(job.inputs.len())
        else {
            return;
        };
        let mut coordinates = SmallVec::<[usize; 16]>::new();
        for (&input, slope) in job.inputs.iter().zip(slopes) {
            let own = match input {
                Input::Parameter(parameter) => binding.offsets[parameter],
                input => binding.strands.of(input).strands.first().map_or(0, |strand| strand.first),
            };
            if let Some(slope) = sum(slope) {
                self.gradient(own, slope);
            }
            if curvatures.is_empty() {
                continue;
            }
            coordinates.push(own);
            let row;
            (row, curvatures) = curvatures.split_at(coordinates.len());
            for (at, (curvature, &other)) in row.iter().zip(&coordinates).enumerate() {
                let Some(curvature) = sum(curvature) else { continue };
                self.hessian(own, other, curvature);
                if at + 1 < row.len() {
                    self.hessian(other, own, curvature);
                }
            }
        }
    }

    /// Adds the lower triangle of sums over pairs of these dense strands, and its mirror image.
    pub fn add_square(&mut self, strands: &[Strand], scale: f64, sums: &[f64]) {
        let (size, hessian) = (self.coordinates, self.into.hessian.as_mut_slice());
        let (count, first) = (strands.len(), strands[0].first);
        let is_run = (first..).zip(strands).all(|(at, own)| own.first == at && own.scale == 1.0);
        for (j, (b, own)) in strands.iter().zip(sums.chunks_exact(count)).enumerate() {
            if is_run {
                let (above, below) = hessian[b.first * size + first..][..count].split_at_mut(j);
                below.iter_mut().zip(&own[j..]).for_each(|(entry, sum)| *entry += scale * sum);
                for (entry, column) in above.iter_mut().zip(sums.chunks_exact(count)) {
                    *entry += scale * column[j];
                }
                continue;
            }
            hessian[b.first * (size + 1)] += scale * b.scale * b.scale * own[j];
            for (a, sum) in strands.iter().zip(own).skip(j + 1) {
                let sum = scale * a.scale * b.scale * sum;
                hessian[a.first * size + b.first] += sum;
                hessian[b.first * size + a.first] += sum;
            }
        }
    }

    #[inline]
    pub fn gradient(&mut self, i: usize, slope: f64) {
        let Some(total) = i.checked_sub(self.coordinates).map(|total| &self.totals[total]) else {
            return self.into.gradient[i] += slope;
        };
        self.into
            .gradient
            .iter_mut()
            .zip(&total.gradient)
            .for_each(|(sum, own)| *sum += slope * own);
        if self.order == Order::Hessian {
            self.into.hessian.zip_apply(&total.hessian, |sum, own| *sum += slope * own);
        }
    }

    #[inline]
    pub fn hessian(&mut self, i: usize, j: usize, curvature: f64) {
        if i.max(j) < self.coordinates {
            self.into.hessian.as_mut_slice()[j * self.coordinates + i] += curvature;
        } else {
            self.hessian_through_totals(i, j, curvature);
        }
    }

    #[cold]
    fn hessian_through_totals(&mut self, i: usize, j: usize, curvature: f64) {
        let is_left = i >= self.coordinates;
        let total = &self.totals[if is_left { i } else { j } - self.coordinates];
        for (k, &slope) in total.gradient.iter().enumerate().filter(|(_, slope)| **slope != 0.0) {
            let (i, j) = if is_left { (k, j) } else { (i, k) };
            self.hessian(i, j, slope * curvature);
        }
    }
}
