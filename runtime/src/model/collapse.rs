//! Rows that repeat, as whole days and small counts do, merged into weights.

use super::binding::Binding;
use super::frame::Needs;
use super::term::Selection;

/// Finding a row's twin costs about this much for each column, in the units of `Function::cost`.
const COLUMN_COST: usize = 12;
/// A fit sweeps its rows about this many times, or far more if they are few.
const SWEEPS: usize = 4;
/// Counts below this are tallied by direct indexing.
const SMALL_COUNT: usize = 1024;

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
    let columns: Vec<&[f64]> =
        needs.columns.iter().map(|&column| &binding.store.columns[column][..]).collect();
    let codes: Vec<&[u32]> =
        needs.codes.iter().map(|&codes| &binding.store.codes[codes][..]).collect();
    let (row, weight) = (|at| selection.row(at), selection.weights(binding));
    let weight = |at: usize| weight.map_or(1.0, |weights| weights[at]);
    let mut merged = Merged::default();

    if let ([column], []) = (&columns[..], &codes[..]) {
        let mut places = [0u16; SMALL_COUNT];
        let is_tallied = (0..rows).all(|at| {
            let value = column[row(at)];
            let Some(place) =
                places.get_mut(value as usize).filter(|_| f64::from(value as u32) == value)
            else {
                return false;
            };
            if *place == 0 {
                *place = merged.add(row(at)) as u16;
            }
            merged.weights[usize::from(*place) - 1] += weight(at);
            true
        });
        if is_tallied {
            return merged.if_fewer(rows);
        }
        merged = Merged::default();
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
            merged.add(row(at));
        }
        merged.weights[place] += weight(at);
    }
    merged.if_fewer(rows)
}

#[derive(Default)]
struct Merged {
    rows: Vec<u32>,
    weights: Vec<f64>,
}

impl Merged {
    /// Adds a row of no weight yet, and gives how many there now are.
    fn add(&mut self, row: usize) -> usize {
        self.rows.push(row as u32);
        self.weights.push(0.0);
        self.rows.len()
    }

    fn if_fewer(self, before: usize) -> Option<(Vec<u32>, Vec<f64>)> {
        (4 * self.rows.len() <= 3 * before).then_some((self.rows, self.weights))
    }
}
