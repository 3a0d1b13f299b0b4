//! Declared bounds that are extremes of the data, such as `min(y)`, on a resample.

use std::sync::Arc;

use wilks_plan::{Derivation, Fold, Program};

use super::Model;
use super::binding::Binding;
use super::frame::{Frame, Needs};

impl Model<'_> {
    /// The model with each `min` and `max` in its bounds taken over the rows that have weight.
    /// Those in its terms and reports stay as they are.
    pub(crate) fn with_own_ranges(self) -> Self {
        let derivations = &self.plan().derivations;
        let is_extreme = |program: &Program| program.folds.iter().any(|own| own.0 != Fold::Sum);
        let has_extremes = derivations
            .iter()
            .any(|own| matches!(own, Derivation::Constant { program, .. } if is_extreme(program)));
        if !has_extremes {
            return self;
        }
        let mut binding = Binding::clone(&self.binding);
        for derivation in derivations {
            let Derivation::Constant { rows, ref program, constant } = *derivation else {
                continue;
            };
            let slots = match rows {
                None => binding.begin(program, &[]),
                Some(rows) => {
                    let Some(kept) = self.weighted_rows(rows).filter(|_| is_extreme(program))
                    else {
                        continue;
                    };
                    let needs = Needs::of(&binding, [program]);
                    let frame = Frame::picked(&binding, &needs, kept, std::iter::repeat(1.0));
                    binding.reduce(program, &frame, &[], false)
                }
            };
            binding.constants[constant] = slots.output(program, 0);
        }
        let Self { coordinates, .. } =
            Self::assemble(Arc::new(binding), self.terms.clone(), self.coordinates.to_vec());
        let is_possible = coordinates.iter().all(|own| own.lower <= own.upper);
        if is_possible { Self { coordinates, ..self } } else { self }
    }

    /// The rows of a row set to which the likelihood gives some weight, if it has weights there.
    fn weighted_rows(&self, rows: usize) -> Option<Vec<u32>> {
        let terms = self.plan().terms.iter().enumerate();
        let terms =
            terms.filter(|(_, term)| term.role.is_likelihood() && term.rowwise.rows == Some(rows));
        let weights: Vec<_> = terms.filter_map(|(term, _)| self.weights(term)).collect();
        let has_weight = |row: &u32| weights.iter().any(|own| own[*row as usize] > 0.0);
        let kept: Vec<_> = (0..self.row_count(rows) as u32).filter(has_weight).collect();
        (!kept.is_empty()).then_some(kept)
    }
}
