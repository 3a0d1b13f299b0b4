//! The rows that a sweep covers, with their weights, served as blocks padded to whole lanes.

use rayon::prelude::*;
use smallvec::SmallVec;
use wilks_plan::{Input, Program, Source};

use super::binding::{Binding, Store};
use super::strands::Values;
use crate::math::{BLOCK, MAX_WIDTH, zeros};
use crate::program::ONES;

/// Products of more columns than this repay an aligned copy of them.
pub(super) const FEW_COLUMNS: usize = 8;

/// The fewest values whose copying is worth sharing among threads.
const LEAST_SHARED: usize = 1 << 15;

/// What some programs read from the store.
#[derive(Clone, Default)]
pub(super) struct Needs {
    pub columns: SmallVec<[usize; 24]>,
    pub codes: SmallVec<[usize; 4]>,
    /// Whether they read the differential equations' solution, which is by original row.
    pub states: bool,
}

impl Needs {
    pub fn of<'p>(binding: &Binding, programs: impl IntoIterator<Item = &'p Program>) -> Self {
        let mut needs = Self::default();
        for source in programs.into_iter().flat_map(|program| &program.sources) {
            match *source {
                Source::Column(column) => needs.add_column(column),
                Source::Predictor(predictor) => {
                    needs.add_input(binding, Input::Predictor(predictor))
                }
                Source::State(_) => needs.states = true,
                Source::Weight | Source::Argument(_) => {}
            }
        }
        needs
    }

    /// With what the chain rule reads for `inputs`.
    pub fn with_inputs(mut self, binding: &Binding, inputs: &[Input]) -> Self {
        inputs.iter().for_each(|&input| self.add_input(binding, input));
        self
    }

    fn add_input(&mut self, binding: &Binding, input: Input) {
        for strand in binding.strands.of(input).strands {
            if let Values::Column(column) = strand.values {
                self.add_column(column);
            }
            let new = strand
                .levels
                .map(|levels| levels.codes)
                .filter(|codes| !self.codes.contains(codes));
            self.codes.extend(new);
        }
    }

    fn add_column(&mut self, column: usize) {
        if self.columns.last().is_none_or(|&last| last < column) {
            self.columns.push(column);
        } else if let Err(at) = self.columns.binary_search(&column) {
            self.columns.insert(at, column);
        }
    }
}

/// A copy of some rows. It is padded to whole lanes with its last row, at no weight.
#[derive(Clone)]
pub(super) struct Picked {
    /// Which rows they were, padding included.
    origin: Vec<u32>,
    needs: Needs,
    /// The position among the needed columns of each of the store's.
    places: SmallVec<[u32; 32]>,
    /// Each needed column in turn and then the weights, from `aligned` on.
    values: Vec<f64>,
    aligned: usize,
    codes: Vec<u32>,
}

impl Picked {
    fn new(
        store: &Store,
        needs: &Needs,
        mut origin: Vec<u32>,
        weights: impl Iterator<Item = f64>,
        parallel: bool,
    ) -> Self {
        let (rows, stride) = (origin.len(), origin.len().next_multiple_of(MAX_WIDTH));
        origin.resize(stride, origin.last().copied().unwrap_or_default());
        let mut values = zeros((needs.columns.len() + 1) * stride + MAX_WIDTH);
        let aligned = values.as_ptr().align_offset(MAX_WIDTH * size_of::<f64>()) % MAX_WIDTH;
        let (copies, own_weights) = values[aligned..].split_at_mut(needs.columns.len() * stride);
        own_weights[..rows].iter_mut().zip(weights).for_each(|(own, weight)| *own = weight);
        let mut places = smallvec::smallvec![0; needs.columns.last().map_or(0, |last| last + 1)];
        (0..).zip(&needs.columns).for_each(|(place, &column)| places[column] = place);

        // Leading rows that come in runs of a cache line are copied a line at a time.
        let is_run = |line: &&[u32; MAX_WIDTH]| line.is_sorted_by(|a, b| a + 1 == *b);
        let lines = origin.as_chunks::<MAX_WIDTH>().0;
        let (lines, others) = lines.split_at(lines.iter().take_while(is_run).count());
        let is_one_run = lines.is_sorted_by(|a, b| a[MAX_WIDTH - 1] + 1 == b[0]);
        let copy = |(copy, &column): (&mut [f64], &usize)| {
            let column = &store.columns[column][..];
            let (runs, rest) = copy.split_at_mut(lines.len() * MAX_WIDTH);
            match lines.first() {
                Some(first) if is_one_run => {
                    runs.copy_from_slice(&column[first[0] as usize..][..runs.len()])
                }
                _ => runs.chunks_exact_mut(MAX_WIDTH).zip(lines).for_each(|(run, line)| {
                    run.copy_from_slice(&column[line[0] as usize..][..MAX_WIDTH]);
                }),
            }
            rest.iter_mut()
                .zip(others.as_flattened())
                .for_each(|(own, &row)| *own = column[row as usize]);
        };
        if parallel && copies.len() >= LEAST_SHARED {
            copies.par_chunks_mut(stride).zip(&needs.columns[..]).for_each(copy);
        } else {
            copies.chunks_mut(stride.max(1)).zip(&needs.columns).for_each(copy);
        }
        let mut codes = Vec::with_capacity(needs.codes.len() * stride);
        for &own in &needs.codes {
            let own = &store.codes[own][..];
            codes.extend(origin.iter().map(|&row| own[row as usize]));
        }
        Self { origin, needs: needs.clone(), places, values, aligned, codes }
    }

    fn column_at(&self, position: usize) -> &[f64] {
        &self.values[self.aligned + position * self.origin.len()..]
    }
}

#[derive(Clone)]
pub(super) struct Frame {
    pub rows: usize,
    /// The leading rows that are read from the store as they stand: none, or all but a ragged block.
    direct: usize,
    /// The column of their weights.
    weight: Option<usize>,
    /// The rest.
    picked: Option<Picked>,
}

impl Frame {
    /// No rows: a scalar's frame.
    pub const NONE: Self = Self { rows: 0, direct: 0, weight: None, picked: None };

    /// All the `rows` of a row set, weighted by a column if there is one.
    pub fn in_place(binding: &Binding, needs: &Needs, rows: usize, weight: Option<usize>) -> Self {
        let direct = if rows.is_multiple_of(MAX_WIDTH) { rows } else { rows / BLOCK * BLOCK };
        Self::split(binding, needs, rows, weight, direct)
    }

    /// The same for rows that are swept many times, which may repay an aligned copy.
    pub fn whole(binding: &Binding, needs: &Needs, rows: usize, weight: Option<usize>) -> Self {
        if rows <= BLOCK && needs.columns.len() > FEW_COLUMNS {
            Self::split(binding, needs, rows, weight, 0)
        } else {
            Self::in_place(binding, needs, rows, weight)
        }
    }

    fn split(
        binding: &Binding,
        needs: &Needs,
        rows: usize,
        weight: Option<usize>,
        direct: usize,
    ) -> Self {
        let weights = (direct..rows)
            .map(|row| weight.map_or(1.0, |column| binding.store.columns[column][row]));
        let picked = (direct < rows).then(|| {
            Picked::new(
                &binding.store,
                needs,
                (direct as u32..rows as u32).collect(),
                weights,
                false,
            )
        });
        Self { rows, direct, weight, picked }
    }

    /// A copy of a few rows.
    pub fn picked(
        binding: &Binding,
        needs: &Needs,
        rows: Vec<u32>,
        weights: impl Iterator<Item = f64>,
    ) -> Self {
        Self::gathered(binding, needs, rows, weights, false)
    }

    /// A copy of rows that may be many.
    pub fn gathered(
        binding: &Binding,
        needs: &Needs,
        rows: Vec<u32>,
        weights: impl Iterator<Item = f64>,
        parallel: bool,
    ) -> Self {
        let count = rows.len();
        let picked = Picked::new(&binding.store, needs, rows, weights, parallel);
        Self { rows: count, direct: 0, weight: None, picked: Some(picked) }
    }

    pub fn blocks(&self) -> usize {
        self.rows.div_ceil(BLOCK)
    }

    /// The row of the row set that each row, or piece of padding, stands for.
    pub fn origins(&self) -> impl Iterator<Item = usize> {
        (0..self.direct).chain(
            self.picked.iter().flat_map(|picked| picked.origin.iter().map(|&row| row as usize)),
        )
    }

    #[inline]
    pub fn view<'v>(&'v self, store: &'v Store, block: usize) -> View<'v> {
        let first_row = block * BLOCK;
        let rows = (self.rows - first_row).min(BLOCK);
        let padded = rows.next_multiple_of(MAX_WIDTH);
        let picked = self.picked.as_ref().filter(|_| first_row >= self.direct);
        let start = first_row - picked.map_or(0, |_| self.direct);
        let weights = match (picked, self.weight) {
            (Some(picked), _) => &picked.column_at(picked.needs.columns.len())[start..],
            (None, Some(column)) => &store.columns[column][start..],
            (None, None) => &ONES.0[..],
        };
        View { store, picked, start, first_row, rows, weights: &weights[..padded] }
    }
}

/// One block of a frame. Its slices have a value for each weight.
#[derive(Clone, Copy)]
pub(super) struct View<'v> {
    store: &'v Store<'v>,
    picked: Option<&'v Picked>,
    start: usize,
    /// Its place in the frame.
    pub first_row: usize,
    /// How many of its rows are not padding.
    pub rows: usize,
    pub weights: &'v [f64],
}

impl<'v> View<'v> {
    pub fn is_aligned(&self) -> bool {
        self.picked.is_some()
    }

    #[inline(always)]
    pub fn column(&self, column: usize) -> &'v [f64] {
        let values = match self.picked {
            Some(picked) => picked.column_at(picked.places[column] as usize),
            None => &self.store.columns[column],
        };
        &values[self.start..][..self.weights.len()]
    }

    /// A strand's values, which are data.
    #[inline(always)]
    pub fn data(&self, values: Values) -> &'v [f64] {
        match values {
            Values::Ones => &ONES.0[..self.weights.len()],
            Values::Column(column) => self.column(column),
            Values::State(..) => unreachable!("a reading is no data"),
        }
    }

    pub fn codes(&self, codes: usize) -> &'v [u32] {
        let codes = match self.picked {
            Some(picked) => {
                let position =
                    picked.needs.codes.iter().position(|&own| own == codes).unwrap_or_default();
                &picked.codes[position * picked.origin.len()..]
            }
            None => &self.store.codes[codes],
        };
        &codes[self.start..][..self.weights.len()]
    }
}
