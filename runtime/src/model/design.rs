//! The design matrix of a linear predictor, read cell by cell.

use std::ops::Range;

use wilks_plan::Input;

use super::Model;
use super::strands::Values;

/// A column of a design, or all the indicator columns of a factor.
pub(crate) struct Slope<'m> {
    pub coordinates: Range<usize>,
    scale: f64,
    values: Option<&'m [f64]>,
    codes: Option<&'m [u32]>,
}

impl Slope<'_> {
    /// The one of its coordinates that a row depends on.
    #[inline]
    pub fn coordinate(&self, row: usize) -> usize {
        self.coordinates.start + self.codes.map_or(0, |codes| codes[row] as usize)
    }

    /// `factors`, each times its row's slope in that coordinate.
    pub fn times(&self, mut factors: Vec<f64>, rows: &[usize]) -> Vec<f64> {
        match self.values {
            Some(values) => factors
                .iter_mut()
                .zip(rows)
                .for_each(|(factor, &row)| *factor *= self.scale * values[row]),
            None => factors.iter_mut().for_each(|factor| *factor *= self.scale),
        }
        factors
    }
}

impl Model<'_> {
    /// The coordinates that multiply an infinite covariate, so that the likelihood jumps where they are 0.
    pub(crate) fn infinite_slopes(&self) -> impl Iterator<Item = usize> {
        self.binding.infinite_slopes.iter().flat_map(|&parameter| self.span(parameter))
    }

    /// The slopes of a parameter or a predictor.
    pub(crate) fn slopes(&self, input: Input) -> impl Iterator<Item = Slope<'_>> {
        let store = &self.binding.store;
        self.binding.strands.of(input).strands.iter().map(|strand| Slope {
            coordinates: strand.first..strand.first + strand.levels.map_or(1, |own| own.count),
            scale: strand.scale,
            values: match strand.values {
                Values::Column(column) => Some(&store.columns[column][..]),
                Values::Ones | Values::State(..) => None,
            },
            codes: strand.levels.map(|own| &store.codes[own.codes][..]),
        })
    }
}
