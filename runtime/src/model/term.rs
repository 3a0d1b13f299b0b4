//! A term on some of its rows: the frame and statistics of each pass, and the bounds that it implies.

use std::sync::OnceLock;

use wilks_plan::{Formula, Term};

use super::binding::Binding;
use super::collapse::collapse;
use super::frame::{Frame, Needs};
use super::sweep::row_cost;
use crate::math::MAX_WIDTH;

/// The rows of its row set that a term counts. Each has some weight.
#[derive(Clone)]
pub(super) enum Selection {
    All { rows: usize, weight: Option<usize> },
    Some { rows: Vec<u32>, weights: Vec<f64> },
}

impl Selection {
    /// The rows to which the user's weights, if any, give some.
    pub fn declared(binding: &Binding, term: &Term) -> Self {
        match term.weight.map(|column| &binding.store.columns[column]) {
            Some(weights) if weights.contains(&0.0) => Self::weighted(weights),
            _ => Self::All {
                rows: term.rowwise.rows.map_or(1, |rows| binding.lengths[rows]),
                weight: term.weight,
            },
        }
    }

    /// From a weight for every row.
    pub fn weighted(all: &[f64]) -> Self {
        // Without a branch, since a bootstrap's zeros cannot be predicted.
        let (mut rows, mut weights, mut kept) = (vec![0; all.len()], vec![0.0; all.len()], 0);
        for (row, &weight) in all.iter().enumerate() {
            (rows[kept], weights[kept]) = (row as u32, weight);
            kept += usize::from(weight != 0.0);
        }
        rows.truncate(kept);
        weights.truncate(kept);
        Self::Some { rows, weights }
    }

    pub fn len(&self) -> usize {
        match self {
            Self::All { rows, .. } => *rows,
            Self::Some { rows, .. } => rows.len(),
        }
    }

    /// The row of the row set that is number `at` here.
    #[inline]
    pub fn row(&self, at: usize) -> usize {
        match self {
            Self::All { .. } => at,
            Self::Some { rows, .. } => rows[at] as usize,
        }
    }

    /// The weight of each row here, unless all are 1.
    pub fn weights<'a>(&'a self, binding: &'a Binding) -> Option<&'a [f64]> {
        match self {
            Self::All { weight, .. } => weight.map(|column| &binding.store.columns[column][..]),
            Self::Some { weights, .. } => Some(weights),
        }
    }

    /// About `wanted` rows that stand for all: a run from each stretch, at an irregular place in
    /// it, so that neither sorted nor periodic data mislead. A run is a cache line or two.
    pub fn thinned(&self, binding: &Binding, wanted: usize) -> Self {
        const GOLDEN: f64 = 0.618_033_988_749_894_9;
        let run = match wanted {
            ..2048 => 1,
            2048..16_384 => MAX_WIDTH,
            _ => 2 * MAX_WIDTH,
        };
        let (runs, total) = (wanted.div_ceil(run), self.len() / run);
        let stretch = total as f64 / runs as f64;

        let (scale, own) = (self.len() as f64 / (runs * run) as f64, self.weights(binding));
        let (mut rows, mut weights) =
            (Vec::with_capacity(runs * run), Vec::with_capacity(runs * run));
        for at in 0..runs {
            let first = run * ((at as f64 + (at as f64 * GOLDEN).fract()) * stretch) as usize;
            rows.extend((first..first + run).map(|at| self.row(at) as u32));
            weights.extend((first..first + run).map(|at| scale * own.map_or(1.0, |own| own[at])));
        }
        Self::Some { rows, weights }
    }

    pub fn frame(&self, binding: &Binding, needs: &Needs, parallel: bool) -> Frame {
        match self {
            Self::All { rows, weight } => Frame::whole(binding, needs, *rows, *weight),
            Self::Some { rows, weights } => {
                Frame::gathered(binding, needs, rows.clone(), weights.iter().copied(), parallel)
            }
        }
    }
}

pub(super) struct BoundPass {
    pub formula: &'static Formula,
    pub frame: Frame,
    pub statistics: Vec<f64>,
    /// See `Job::constant_sums`.
    pub constant_sums: Vec<OnceLock<Vec<f64>>>,
}

pub(super) struct BoundTerm {
    pub selection: Selection,
    pub passes: Vec<BoundPass>,
    /// The bound that each of the term's edges gives.
    pub edges: Vec<f64>,
    rowwise: OnceLock<Frame>,
    pub wall_frame: OnceLock<Frame>,
    /// A weight for every row of the row set, where the selection leaves some out.
    spread_weights: OnceLock<Vec<f64>>,
}

/// What a formula's kernels read. The last reads all that the others do.
pub(super) fn needs_of(binding: &Binding, formula: &Formula) -> Needs {
    Needs::of(binding, [&formula.kernels[2].program]).with_inputs(binding, &formula.inputs)
}

impl BoundTerm {
    pub fn new(binding: &Binding, number: usize, selection: Selection, parallel: bool) -> Self {
        let term = &binding.plan.terms[number];
        let pass = |pass: &'static wilks_plan::Pass| {
            let sweep = &pass.formula.kernels[2].program;
            let programs = pass.statistics.iter().chain([sweep]);
            let needs = Needs::of(binding, programs).with_inputs(binding, &pass.formula.inputs);
            let merged = (!sweep.rows.is_empty())
                .then(|| collapse(binding, &needs, &selection, row_cost(binding, sweep)));
            let frame = match (merged.flatten(), pass.formula.rows) {
                (_, None) => Frame::NONE,
                (Some((rows, weights)), _) => {
                    Frame::picked(binding, &needs, rows, weights.into_iter())
                }
                (None, _) => selection.frame(binding, &needs, parallel),
            };
            let mut statistics = Vec::new();
            for program in &pass.statistics {
                let slots = binding.reduce(program, &frame, &statistics, parallel);
                statistics
                    .extend((0..program.outputs.len()).map(|output| slots.output(program, output)));
            }
            BoundPass {
                formula: &pass.formula,
                frame,
                statistics,
                constant_sums: vec![OnceLock::new(); pass.formula.inputs.len()],
            }
        };
        let edge = |edge: &wilks_plan::Edge| {
            let frame = selection.frame(binding, &Needs::of(binding, [&edge.program]), parallel);
            binding.reduce(&edge.program, &frame, &[], parallel).output(&edge.program, 0)
        };
        let rare = (binding.plan.rare_passes.iter())
            .find(|rare| rare.term == number && binding.constants[rare.when] == 1.0);
        let passes = rare.map_or(&term.passes, |rare| &rare.passes);
        let (passes, edges) =
            (passes.iter().map(pass).collect(), term.edges.iter().map(edge).collect());
        Self {
            selection,
            passes,
            edges,
            rowwise: OnceLock::new(),
            wall_frame: OnceLock::new(),
            spread_weights: OnceLock::new(),
        }
    }

    /// The frame for the term's `rowwise` and `expected` kernels.
    pub fn rowwise_frame(&self, binding: &Binding, term: &Term) -> &Frame {
        self.rowwise.get_or_init(|| {
            let kernels = term.expected.iter().chain([&term.rowwise.kernels[2]]);
            let needs = Needs::of(binding, kernels.map(|kernel| &kernel.program));
            self.selection.frame(binding, &needs.with_inputs(binding, &term.rowwise.inputs), false)
        })
    }

    /// The weight of each of the row set's `rows`, unless all are 1.
    pub fn weights<'a>(&'a self, binding: &'a Binding, rows: usize) -> Option<&'a [f64]> {
        let Selection::Some { rows: picked, weights } = &self.selection else {
            return self.selection.weights(binding);
        };
        Some(self.spread_weights.get_or_init(|| {
            let mut all = vec![0.0; rows];
            picked.iter().zip(weights).for_each(|(&row, weight)| all[row as usize] += weight);
            all
        }))
    }

    /// The most rows that one of its passes sweeps in an evaluation.
    pub fn swept_rows(&self) -> usize {
        let sweeping =
            self.passes.iter().filter(|pass| !pass.formula.kernels[2].program.rows.is_empty());
        sweeping.map(|pass| pass.frame.rows).max().unwrap_or(0)
    }
}
