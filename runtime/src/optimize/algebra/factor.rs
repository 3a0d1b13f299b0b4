//! The LDLᵀ factorisation of a positive definite matrix, and its inverse.

use nalgebra::{DMatrix, DMatrixView, DMatrixViewMut, Dyn};

use super::{Panel, add_scaled, dot, panel};

/// The columns that are finished together, after one matrix product brings them up to date.
const BLOCK: usize = 32;

/// The rows of a column that are brought up to date together.
const STRIP: usize = 8;

/// Calls an inlined function of the numbers of sparse and dense rows. Small sizes are passed as
/// constants, so that their loops are unrolled, which makes them three times as fast.
macro_rules! sized {
    ($panel:expr, $function:ident($($argument:expr),*)) => {
        match ($panel.sparse, $panel.dense()) {
            (0, 1) => $function(0, 1, $($argument),*),
            (0, 2) => $function(0, 2, $($argument),*),
            (0, 3) => $function(0, 3, $($argument),*),
            (0, 4) => $function(0, 4, $($argument),*),
            (0, 5) => $function(0, 5, $($argument),*),
            (0, 6) => $function(0, 6, $($argument),*),
            (0, 7) => $function(0, 7, $($argument),*),
            (sparse, dense) => $function(sparse, dense, $($argument),*),
        }
    };
}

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
        self.lower.sparse = matrix.sparse;
        self.lower.columns.clone_from(&matrix.columns);
        self.lower.diagonal.clear();
        self.lower.diagonal.extend(matrix.diagonal.iter().enumerate().map(|(i, h)| h + shift(i)));
        self.finish()
    }

    #[inline(never)]
    fn finish(&mut self) -> bool {
        let Self { lower, least_pivot } = self;
        sized!(lower, eliminate(&mut lower.diagonal, &mut lower.columns, least_pivot))
    }

    /// Replaces x by A⁻¹x, and returns xᵀA⁻¹x.
    pub fn solve(&self, x: &mut [f64]) -> f64 {
        sized!(self.lower, substitute(&self.lower.diagonal, &self.lower.columns, x))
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

/// Turns a panel into its factor. False unless it is positive definite.
#[inline(always)]
fn eliminate(
    sparse: usize,
    dense: usize,
    diagonal: &mut [f64],
    columns: &mut [f64],
    least_pivot: &mut f64,
) -> bool {
    let (diagonal, columns) =
        (&mut diagonal[..sparse + dense], &mut columns[..dense * (sparse + dense)]);
    *least_pivot = 1.0;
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
        let (column, earlier) = (&mut rest[..dense], &done[updated * dense..]);
        // The top strip may reach above the diagonal, where entries mean nothing.
        let mut end = dense;
        while end > row && end >= STRIP {
            end -= STRIP;
            subtract_earlier::<STRIP>(column, end, row, earlier, &diagonal[updated..j]);
        }
        for first in row..end {
            subtract_earlier::<1>(column, first, row, earlier, &diagonal[updated..j]);
        }
        let pivot = column[row];
        if pivot.is_nan() || pivot <= 0.0 {
            return false;
        }
        let (reciprocal, share) = (pivot.recip(), pivot / diagonal[j]);
        *least_pivot = if share < *least_pivot { share } else { *least_pivot };
        diagonal[j] = pivot;
        column[row + 1..].iter_mut().for_each(|entry| *entry *= reciprocal);
    }
    true
}

/// Takes from `N` entries of the column whose diagonal is in `row` what is due to earlier columns.
#[inline(always)]
fn subtract_earlier<const N: usize>(
    column: &mut [f64],
    first: usize,
    row: usize,
    earlier: &[f64],
    pivots: &[f64],
) {
    let (dense, own) = (column.len(), &mut column[first..first + N]);
    let mut rest: [f64; N] = std::array::from_fn(|i| own[i]);
    for (k, pivot) in pivots.iter().enumerate() {
        let other = &earlier[k * dense..][..dense];
        let (weight, other) = (other[row] * pivot, &other[first..first + N]);
        (0..N).for_each(|i| rest[i] -= weight * other[i]);
    }
    own.copy_from_slice(&rest);
}

/// Forward and back substitution.
#[inline(always)]
fn substitute(sparse: usize, dense: usize, pivots: &[f64], columns: &[f64], x: &mut [f64]) -> f64 {
    let size = sparse + dense;
    let (pivots, columns, x) = (&pivots[..size], &columns[..dense * size], &mut x[..size]);
    let below = |j: usize| panel::below(sparse, dense, columns, j);
    let mut form = 0.0;
    for j in 0..size {
        let ((first, below), own) = (below(j), x[j]);
        add_scaled(&mut x[first..], -own, below);
        x[j] = own / pivots[j];
        form += own * x[j];
    }
    for j in (0..size).rev() {
        let (first, below) = below(j);
        x[j] -= dot(below, &x[first..]);
    }
    form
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
