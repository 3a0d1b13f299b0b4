//! The lower triangle of a matrix whose leading block is diagonal.

use super::dot;

/// A symmetric or lower triangular matrix. The first `sparse` rows have only their diagonal, as the
/// levels of a factor do, so time and memory grow with the other, dense, rows alone.
#[derive(Clone, Debug, Default)]
pub(crate) struct Panel {
    pub sparse: usize,
    pub diagonal: Vec<f64>,
    /// The dense rows of each column in turn. Entries on and above the diagonal mean nothing.
    pub columns: Vec<f64>,
}

impl Panel {
    pub fn size(&self) -> usize {
        self.diagonal.len()
    }

    pub fn dense(&self) -> usize {
        self.size() - self.sparse
    }

    /// Fills the matrix from `entry(row, column)`, which is asked only for the lower triangle.
    pub fn gather(&mut self, size: usize, sparse: usize, entry: impl Fn(usize, usize) -> f64) {
        let dense = size - sparse;
        self.sparse = sparse;
        self.diagonal.clear();
        self.diagonal.extend((0..size).map(|i| entry(i, i)));
        self.columns.resize(dense * size, 0.0);
        for (j, column) in self.columns.chunks_exact_mut(dense.max(1)).enumerate() {
            let first = (j + 1).max(sparse);
            for (i, slot) in (first..).zip(&mut column[first - sparse..]) {
                *slot = entry(i, j);
            }
        }
    }

    /// The entries of column `j` below the diagonal, and the row of the first.
    pub fn below(&self, j: usize) -> (usize, &[f64]) {
        below(self.sparse, self.dense(), &self.columns, j)
    }

    /// An entry of the symmetric matrix.
    pub fn entry(&self, i: usize, j: usize) -> f64 {
        match (i.max(j), i.min(j)) {
            _ if i == j => self.diagonal[i],
            (row, _) if row < self.sparse => 0.0,
            (row, column) => self.columns[column * self.dense() + row - self.sparse],
        }
    }

    /// xᵀAx for the symmetric matrix.
    pub fn quadratic_form(&self, x: &[f64]) -> f64 {
        let column = |j: usize| {
            let (first, below) = self.below(j);
            x[j] * (self.diagonal[j] * x[j] + 2.0 * dot(below, &x[first..]))
        };
        (0..self.size()).map(column).sum()
    }
}

/// [`Panel::below`] from a panel's parts, for loops in which its sizes are constants.
#[inline(always)]
pub(super) fn below(sparse: usize, dense: usize, columns: &[f64], j: usize) -> (usize, &[f64]) {
    let first = (j + 1).max(sparse);
    (first, &columns[j * dense + first - sparse..(j + 1) * dense])
}
