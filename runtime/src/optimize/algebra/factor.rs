//! The LDLᵀ factorisation of a positive definite matrix, and its inverse.

use nalgebra::{DMatrix, DMatrixView, DMatrixViewMut, Dyn};

use super::{Panel, add_scaled, dot};

/// The columns that are finished together, after one matrix product brings them up to date.
const BLOCK: usize = 32;

/// L, of unit diagonal, with the pivots D stored in its place.
#[derive(Clone, Debug, Default)]
pub(crate) struct Factor {
    lower: Panel,
    /// The least ratio of a pivot to its diagonal entry: 1 − R² of a column on those before it.
    pub least_pivot: f64,
}

impl Factor {
    pub fn pivots(&self) -> &[f64] {
        &self.lower.diagonal
    }

    /// Factors the matrix with `shift(i)` added to its diagonal. False unless positive definite.
    pub fn compute(&mut self, matrix: &Panel, shift: impl Fn(usize) -> f64) -> bool {
        let (sparse, dense) = (matrix.sparse, matrix.dense());
        self.lower.sparse = sparse;
        self.lower.columns.clone_from(&matrix.columns);
        self.lower.diagonal.clear();
        self.lower.diagonal.extend(matrix.diagonal.iter().enumerate().map(|(i, h)| h + shift(i)));
        self.least_pivot = 1.0;
        let Panel { diagonal, columns, .. } = &mut self.lower;
        if !diagonal.iter().all(|&entry| entry > 0.0 && entry < f64::INFINITY) {
            return false;
        }
        for (column, pivot) in columns.chunks_exact_mut(dense.max(1)).zip(&diagonal[..sparse]) {
            column.iter_mut().for_each(|entry| *entry /= pivot);
        }
        // How many earlier columns the present block has had taken from it.
        let mut updated = 0;
        for row in 0..dense {
            let j = sparse + row;
            if row % BLOCK == 0 {
                let rows = row..dense.min(row + BLOCK);
                rows.clone().for_each(|i| columns[(sparse + i) * dense + i] = diagonal[sparse + i]);
                updated = 0;
                if j >= BLOCK && dense - row >= 8 {
                    update_block(columns, &diagonal[..j], dense, rows);
                    updated = j;
                }
            }
            let (done, rest) = columns.split_at_mut(j * dense);
            let column = &mut rest[row..dense];
            let earlier = |k: usize| &done[k * dense + row..(k + 1) * dense];
            subtract_columns(column, updated..j, earlier, |k| done[k * dense + row] * diagonal[k]);
            let pivot = column[0];
            if pivot.is_nan() || pivot <= 0.0 {
                return false;
            }
            self.least_pivot = self.least_pivot.min(pivot / diagonal[j]);
            diagonal[j] = pivot;
            let reciprocal = pivot.recip();
            column.iter_mut().for_each(|entry| *entry *= reciprocal);
        }
        true
    }

    /// Replaces x by L⁻¹x.
    fn forward(&self, x: &mut [f64]) {
        for j in 0..x.len() {
            let ((first, below), scale) = (self.lower.below(j), -x[j]);
            add_scaled(&mut x[first..], scale, below);
        }
    }

    /// Replaces x by A⁻¹x, and returns xᵀA⁻¹x.
    pub fn solve(&self, x: &mut [f64]) -> f64 {
        self.forward(x);
        let mut form = 0.0;
        for (x, pivot) in x.iter_mut().zip(self.pivots()) {
            let scaled = *x / pivot;
            form += *x * scaled;
            *x = scaled;
        }
        for j in (0..x.len()).rev() {
            let (first, below) = self.lower.below(j);
            x[j] -= dot(below, &x[first..]);
        }
        form
    }

    /// W = D^-½ L⁻¹, which is lower triangular with WᵀW = A⁻¹, as the diagonal of its sparse rows
    /// and the matrix of its dense rows.
    pub fn inverse_root(&self) -> (Vec<f64>, DMatrix<f64>) {
        let Panel { sparse, diagonal, columns } = &self.lower;
        let (sparse, dense, size) = (*sparse, self.lower.dense(), self.lower.size());
        let mut inverse = DMatrix::zeros(dense, size);
        inverse.iter_mut().zip(&columns[..dense * sparse]).for_each(|(to, from)| *to = -from);
        (0..dense).for_each(|i| inverse[(i, sparse + i)] = 1.0);
        let triangle = &columns[dense * sparse..];
        for first in (0..dense).step_by(BLOCK) {
            let end = dense.min(first + BLOCK);
            let nonzero = inverse.as_mut_slice().chunks_exact_mut(dense).take(sparse + end);
            for (j, column) in nonzero.enumerate() {
                for k in first.max(j.saturating_sub(sparse))..end {
                    let scale = -column[k];
                    add_scaled(&mut column[k + 1..end], scale, &triangle[k * dense + k + 1..]);
                }
            }
            if end < dense {
                let solved = inverse.view_range(first..end, ..sparse + end).into_owned();
                let triangle = DMatrixView::from_slice(triangle, dense, dense);
                let below = triangle.view_range(end.., first..end);
                inverse.view_range_mut(end.., ..sparse + end).gemm(-1.0, &below, &solved, 1.0);
            }
        }
        let mut roots: Vec<f64> = diagonal.iter().map(|pivot| pivot.sqrt().recip()).collect();
        for column in inverse.as_mut_slice().chunks_exact_mut(dense.max(1)) {
            column.iter_mut().zip(&roots[sparse..]).for_each(|(entry, root)| *entry *= root);
        }
        roots.truncate(sparse);
        (roots, inverse)
    }
}

/// target −= Σ weight(k) × column(k), four columns at a time to spare loads and stores.
#[inline]
fn subtract_columns<'c>(
    target: &mut [f64],
    range: std::ops::Range<usize>,
    column: impl Fn(usize) -> &'c [f64],
    weight: impl Fn(usize) -> f64,
) {
    let (mut k, length) = (range.start, target.len());
    while k + 4 <= range.end {
        let [a, b, c, d] = [k, k + 1, k + 2, k + 3].map(|k| &column(k)[..length]);
        let w = [k, k + 1, k + 2, k + 3].map(&weight);
        for i in 0..length {
            target[i] -= (w[0] * a[i] + w[1] * b[i]) + (w[2] * c[i] + w[3] * d[i]);
        }
        k += 4;
    }
    (k..range.end).for_each(|k| add_scaled(target, -weight(k), column(k)));
}

/// Subtracts from the next columns, whose diagonal entries are in `rows`, what is due to the
/// finished ones, whose `pivots` are given.
fn update_block(columns: &mut [f64], pivots: &[f64], dense: usize, rows: std::ops::Range<usize>) {
    let (done, rest) = columns.split_at_mut(pivots.len() * dense);
    let done = DMatrixView::from_slice(done, dense, pivots.len());
    let weights =
        DMatrix::from_fn(pivots.len(), rows.len(), |k, j| done[(rows.start + j, k)] * pivots[k]);
    let mut block = DMatrixViewMut::from_slice_generic(rest, Dyn(dense), Dyn(rows.len()));
    block.rows_range_mut(rows.start..).gemm(-1.0, &done.rows_range(rows.start..), &weights, 1.0);
}

#[cfg(test)]
mod tests {
    use nalgebra::DVector;

    use super::*;

    /// Expected values come from nalgebra's LU decomposition of the same matrix.
    #[test]
    fn agrees_with_a_dense_inverse() {
        // Every remainder of the blocks, with and without a diagonal part.
        let sizes =
            (1..=3 * BLOCK + 9).flat_map(|dense| [0, 4, 70].map(|sparse| (dense + sparse, sparse)));
        for (size, sparse) in sizes.chain([(1, 1)]) {
            let matrix = DMatrix::from_fn(size, size, |i, j| match (i.max(j), i.min(j)) {
                _ if i == j => (size + i) as f64,
                (row, _) if row < sparse => 0.0,
                (row, column) => ((3 * row + 7 * column * column) as f64).sin(),
            });
            let (mut panel, mut factor) = (Panel::default(), Factor::default());
            panel.gather(size, sparse, |i, j| matrix[(i, j)]);
            assert!(factor.compute(&panel, |_| 0.0));
            let inverse = matrix.clone().try_inverse().unwrap();
            let x = DVector::from_fn(size, |i, _| (i as f64).cos());
            assert!((panel.quadratic_form(x.as_slice()) - x.dot(&(&matrix * &x))).abs() < 1e-9);
            let mut solved = x.clone();
            let form = factor.solve(solved.as_mut_slice());
            assert!(
                (&solved - &inverse * &x).amax() < 1e-13 && (form - x.dot(&solved)).abs() < 1e-13
            );
            let (roots, rows) = factor.inverse_root();
            let mut product = rows.transpose() * rows;
            roots.iter().enumerate().for_each(|(i, root)| product[(i, i)] += root * root);
            assert!((product - inverse).amax() < 1e-13);
            assert!(!factor.compute(&panel, |i| if i + 1 == size {
                -3.0 * size as f64
            } else {
                0.0
            }));
        }
    }
}
