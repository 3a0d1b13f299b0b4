//! Columns of any length, laid out for lanes, and sums over them.

use std::slice::{ChunksExact, ChunksExactMut};

use super::lane::{Lane, MAX_WIDTH};

/// Columns of one length, each aligned and padded to whole lanes, in memory that is reused.
#[derive(Default)]
pub struct Columns {
    values: Vec<f64>,
    used: std::ops::Range<usize>,
    stride: usize,
}

impl Columns {
    /// Makes room for `count` columns of at least one row, which hold whatever was there.
    pub fn reshape(&mut self, count: usize, rows: usize) {
        self.stride = rows.next_multiple_of(MAX_WIDTH);
        let size = count * self.stride;
        if self.values.len() < size + MAX_WIDTH {
            self.values = vec![0.0; size + MAX_WIDTH];
        }
        let first = self.values.as_ptr().align_offset(MAX_WIDTH * size_of::<f64>()) % MAX_WIDTH;
        self.used = first..first + size;
    }

    /// Whether its memory, at most a megabyte, may be kept for later work.
    pub fn is_small(&self) -> bool {
        self.values.len() <= 1 << 17
    }

    /// The columns, with their padding.
    #[inline]
    pub fn each(&self) -> ChunksExact<'_, f64> {
        self.values[self.used.clone()].chunks_exact(self.stride)
    }

    /// The columns, with their padding.
    #[inline]
    pub fn each_mut(&mut self) -> ChunksExactMut<'_, f64> {
        self.values[self.used.clone()].chunks_exact_mut(self.stride)
    }
}

/// Σ aᵢbᵢ over whole lanes, in four sums so that none waits for another.
#[inline(always)]
pub fn dot_of_lanes<L: Lane>(token: L::Token, a: &[f64], b: &[f64]) -> f64 {
    let mut sums = [L::splat(token, 0.0); 4];
    let (a, b) = (a.chunks_exact(4 * L::WIDTH), b[..a.len()].chunks_exact(4 * L::WIDTH));
    for (a, b) in a.remainder().chunks_exact(L::WIDTH).zip(b.remainder().chunks_exact(L::WIDTH)) {
        sums[0] = L::load(token, a).mul_add(L::load(token, b), sums[0]);
    }
    for (a, b) in a.zip(b) {
        for (at, sum) in sums.iter_mut().enumerate() {
            let first = at * L::WIDTH;
            *sum = L::load(token, &a[first..]).mul_add(L::load(token, &b[first..]), *sum);
        }
    }
    ((sums[0] + sums[1]) + (sums[2] + sums[3])).sum()
}
