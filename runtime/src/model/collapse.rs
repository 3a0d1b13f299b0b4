//! Rows that repeat, as whole days and small counts do, merged into weights.

use smallvec::{SmallVec, smallvec};

use super::binding::Binding;
use super::frame::Needs;
use super::term::Selection;
use crate::math::MAX_WIDTH;

/// Finding a row's twin costs about this much for each column, in the units of `Function::cost`.
const COLUMN_COST: usize = 12;
/// A fit sweeps its rows about this many times, or far more if they are few.
const SWEEPS: usize = 4;
/// Counts below this are tallied by direct indexing.
const SMALL_COUNT: u32 = 1024;

/// The distinct rows of `selection` with their summed weights, if sweeping those would pay.
pub(super) fn collapse(
    binding: &Binding,
    needs: &Needs,
    selection: &Selection,
    row_cost: usize,
) -> Option<(Vec<u32>, Vec<f64>)> {
    let rows = selection.len();
    if needs.states || rows < 24 {
        return None;
    }
    let columns: SmallVec<[&[f64]; 24]> =
        needs.columns.iter().map(|&column| &binding.store.columns[column][..]).collect();
    let codes: Vec<&[u32]> =
        needs.codes.iter().map(|&codes| &binding.store.codes[codes][..]).collect();
    let (row, weights) = (|at| selection.row(at), selection.weights(binding));
    let weight = |at: usize| weights.map_or(1.0, |weights| weights[at]);

    if let ([column], []) = (&columns[..], &codes[..]) {
        let tallied = match (selection, weights) {
            (Selection::All { .. }, None) => {
                tally((0..).zip(*column).map(|(row, &x)| (row, x, 1.0)))
            }
            _ => tally((0..rows).map(|at| (row(at) as u32, column[row(at)], weight(at)))),
        };
        if let Some(merged) = tallied {
            return merged.if_fewer(rows);
        }
    }

    // Few rows are not worth hashing to find out that some column is continuous.
    let starts_distinct = |column: &&[f64]| {
        (1..16).all(|at| (0..at).all(|before| column[row(before)] != column[row(at)]))
    };
    if rows < 1024 && columns.iter().any(starts_distinct) {
        return None;
    }
    let sweeps = if rows < 4096 { 4 * SWEEPS } else { SWEEPS };
    if sweeps * row_cost < 2 * COLUMN_COST * (1 + columns.len() + codes.len()) {
        return None;
    }
    let key = |row: usize| {
        columns
            .iter()
            .map(move |column| column[row].to_bits())
            .chain(codes.iter().map(move |codes| u64::from(codes[row])))
    };
    let hash = |row: usize| {
        key(row).fold(0u64, |hash, bits| {
            (hash.rotate_left(26) ^ bits ^ bits >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        })
    };
    let mut merged = Merged::default();
    let mut table = hashbrown::HashTable::<u32>::with_capacity(rows.min(256));
    // Among m rows drawn from d distinct ones about m²/2d repeat, so a few tell that d is too large.
    let mut checkpoint = (3.0 * (rows as f64).sqrt()) as usize;
    for at in 0..rows {
        if at == checkpoint {
            checkpoint *= 2;
            let repeats = at - merged.rows.len();
            if 2 * repeats < at * at / rows || 4 * merged.rows.len() > 3 * rows {
                return None;
            }
        }
        let known = &merged.rows;
        let is_twin = |&place: &u32| key(known[place as usize] as usize).eq(key(row(at)));
        let entry =
            table.entry(hash(row(at)), is_twin, |&place| hash(known[place as usize] as usize));
        let place = *entry.or_insert(known.len() as u32).get() as usize;
        if place == known.len() {
            merged.rows.push(row(at) as u32);
            merged.weights.push(0.0);
        }
        merged.weights[place] += weight(at);
    }
    merged.if_fewer(rows)
}

/// Merges rows, each with a value and a weight, unless some value is not a small count.
fn tally(rows: impl Iterator<Item = (u32, f64, f64)>) -> Option<Merged> {
    // For each count, a row that has it and their total weight.
    let mut counts: SmallVec<[(u32, f64); 64]> = smallvec![(0, 0.0); 64];
    let mut table = &mut counts[..];
    for (row, value, weight) in rows {
        // Adding 2⁵² leaves the nearest integer in the lowest bits, sooner than a cast would.
        let count = (value + (1u64 << 52) as f64).to_bits() as u32;
        if f64::from(count) != value {
            return None;
        } else if count as usize >= table.len() {
            (count < SMALL_COUNT).then(|| counts.resize(2 * count as usize, (0, 0.0)))?;
            table = &mut counts[..];
        }
        let entry = &mut table[count as usize];
        *entry = (row, entry.1 + weight);
    }
    let mut merged = Merged {
        rows: Vec::with_capacity(table.len() + MAX_WIDTH),
        weights: Vec::with_capacity(table.len()),
    };
    for &(row, weight) in table.iter().filter(|entry| entry.1 != 0.0) {
        merged.rows.push(row);
        merged.weights.push(weight);
    }
    Some(merged)
}

#[derive(Default)]
struct Merged {
    rows: Vec<u32>,
    weights: Vec<f64>,
}

impl Merged {
    fn if_fewer(self, before: usize) -> Option<(Vec<u32>, Vec<f64>)> {
        (4 * self.rows.len() <= 3 * before).then_some((self.rows, self.weights))
    }
}
