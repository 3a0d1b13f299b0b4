//! The outer product of the observations' scores, for the sandwich and the score test.

use nalgebra::DMatrix;
use wilks_plan::Order;

use super::sample::{Layer, Stratum};
use crate::model::{Evaluator, Rowwise};

/// How many scores are gathered for one matrix product.
const BATCH: usize = 128;

/// Up to this many coordinates, a dense batch is faster than sparse updates.
const FEW_COORDINATES: usize = 48;

/// The cluster of each row.
#[derive(Clone)]
pub(super) struct Clusters {
    /// Numbered from 0 with no gaps, over the rows that stand for any observation.
    pub codes: Vec<usize>,
    pub count: usize,
}

/// Σ w (Bᵀs)(Bᵀs)ᵀ over the scores s at `point`, for a basis B with a row for each coordinate.
/// With clusters, each score is the sum over one cluster.
pub(super) fn outer_product(
    evaluator: &mut Evaluator,
    strata: &[Stratum],
    clusters: Option<&Clusters>,
    point: &[f64],
    basis: &DMatrix<f64>,
    is_ill_conditioned: bool,
) -> DMatrix<f64> {
    let mut sum = OuterSum::new(basis, is_ill_conditioned);
    let layers = strata.iter().flat_map(|stratum| &stratum.layers);
    if let Some(clusters) = clusters {
        let mut totals = Totals::new(clusters.count, point.len());
        for layer in layers {
            visit(evaluator, layer, point, &mut |row, score| {
                totals.add(clusters.codes[row], layer.frequency(row), score);
            });
        }
        totals.finish().for_each(|total| sum.add(1.0, &total));
        return sum.finish();
    }
    for layer in layers {
        if let [term] = layer.terms[..] {
            // A sum in the coordinates would lose the digits that an ill-conditioned basis needs.
            match (!is_ill_conditioned).then(|| evaluator.squared_scores(term, point, basis)) {
                Some(Some(squares)) => sum.dense += squares,
                _ => visit(evaluator, layer, point, &mut |row, score| {
                    sum.add(layer.frequency(row), score)
                }),
            }
        } else {
            let mut totals = Totals::new(layer.row_count, point.len());
            visit(evaluator, layer, point, &mut |row, score| totals.add(row, 1.0, score));
            totals
                .finish()
                .zip(layer.frequencies())
                .for_each(|(total, weight)| sum.add(weight, &total));
        }
    }
    sum.finish()
}

/// A sparse vector, in which a coordinate may repeat.
type Score = [(usize, f64)];

/// Visits each term's score on each row that stands for any observation.
fn visit(
    evaluator: &mut Evaluator,
    layer: &Layer,
    point: &[f64],
    each: &mut dyn FnMut(usize, &Score),
) {
    for &term in &layer.terms {
        evaluator.rows(Rowwise::Term(term), point, Order::Gradient, &mut |block| {
            let rows = block.slopes.chunks_exact(block.width.max(1)).take(block.values.len());
            for (score, row) in rows.zip(block.first_row..) {
                if layer.frequency(row) > 0.0 {
                    each(row, score);
                }
            }
        });
    }
}

/// Scores summed by group, in memory that grows with the coordinates that each group touches.
struct Totals {
    groups: Vec<Vec<(usize, f64)>>,
    /// The position of each coordinate in the group being merged.
    positions: Vec<usize>,
}

impl Totals {
    fn new(groups: usize, coordinates: usize) -> Self {
        Self { groups: vec![Vec::new(); groups], positions: vec![usize::MAX; coordinates] }
    }

    fn add(&mut self, group: usize, weight: f64, score: &Score) {
        let total = &mut self.groups[group];
        if total.len() + score.len() > total.capacity() {
            merge(total, &mut self.positions);
            total.reserve(total.len() + score.len());
        }
        total.extend(score.iter().map(|&(coordinate, slope)| (coordinate, weight * slope)));
    }

    fn finish(self) -> impl Iterator<Item = Vec<(usize, f64)>> {
        let Self { groups, mut positions } = self;
        groups.into_iter().map(move |mut total| {
            merge(&mut total, &mut positions);
            total
        })
    }
}

/// Adds up the entries of each coordinate. `positions` is all `usize::MAX`, before and after.
fn merge(total: &mut Vec<(usize, f64)>, positions: &mut [usize]) {
    let mut kept = 0;
    for index in 0..total.len() {
        let (coordinate, slope) = total[index];
        if positions[coordinate] == usize::MAX {
            (positions[coordinate], total[kept]) = (kept, (coordinate, slope));
            kept += 1;
        } else {
            total[positions[coordinate]].1 += slope;
        }
    }
    total.truncate(kept);
    total.iter().for_each(|&(coordinate, _)| positions[coordinate] = usize::MAX);
}

/// A running sum of outer products.
struct OuterSum<'b> {
    basis: &'b DMatrix<f64>,
    /// Whether the basis moves each coordinate. A slope in any other may be infinite.
    is_moved: Vec<bool>,
    /// Whether every score is taken into the basis before it is squared, which keeps its digits.
    is_always_dense: bool,
    /// Scores times the roots of their weights, a row each.
    batch: DMatrix<f64>,
    batched: usize,
    /// The sum of the batches, in the basis.
    dense: DMatrix<f64>,
    /// The sum of the scores that touch few coordinates, in the coordinates. Made on first use.
    sparse: Option<DMatrix<f64>>,
}

impl<'b> OuterSum<'b> {
    fn new(basis: &'b DMatrix<f64>, is_ill_conditioned: bool) -> Self {
        let (coordinates, directions) = basis.shape();
        Self {
            basis,
            is_moved: basis.row_iter().map(|row| row.iter().any(|&entry| entry != 0.0)).collect(),
            is_always_dense: is_ill_conditioned || coordinates <= FEW_COORDINATES,
            batch: DMatrix::zeros(BATCH, coordinates),
            batched: 0,
            dense: DMatrix::zeros(directions, directions),
            sparse: None,
        }
    }

    fn add(&mut self, weight: f64, score: &Score) {
        let size = self.is_moved.len();
        let moved = || score.iter().filter(|&&(coordinate, _)| self.is_moved[coordinate]);
        if !self.is_always_dense && 3 * score.len() < size {
            let sum = self.sparse.get_or_insert_with(|| DMatrix::zeros(size, size));
            for &(column, first) in moved() {
                moved().for_each(|&(row, second)| sum[(row, column)] += weight * first * second);
            }
            return;
        }
        let root = weight.sqrt();
        moved().for_each(|&(at, slope)| self.batch[(self.batched, at)] += root * slope);
        self.batched += 1;
        if self.batched == BATCH {
            self.flush();
        }
    }

    fn flush(&mut self) {
        if self.batched > 0 {
            let turned = self.batch.rows(0, self.batched) * self.basis;
            self.dense.gemm(1.0, &turned.transpose(), &turned, 1.0);
            self.batch.fill(0.0);
            self.batched = 0;
        }
    }

    fn finish(mut self) -> DMatrix<f64> {
        self.flush();
        if let Some(sparse) = self.sparse {
            self.dense.gemm(1.0, &self.basis.transpose(), &(sparse * self.basis), 1.0);
        }
        self.dense
    }
}
