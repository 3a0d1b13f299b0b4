//! A model's covariates as a plot needs them: by name, and moved onto a grid.

use std::sync::Arc;

use wilks_plan::{Derivation, Member};

use super::Model;
use super::binding::Binding;
use super::compiled::Item;
use crate::Column;

impl<'a> Model<'a> {
    /// A declared item, if it is a column.
    pub(crate) fn declared_column(&self, data: usize) -> Option<&Column<'a>> {
        match &self.binding.items[data] {
            Item::Column(column) => Some(column),
            Item::Scalar(_) | Item::Matrix(_) | Item::Factor(_) => None,
        }
    }

    /// The model with a row set replaced by copies of its row `like`, but for the `given` declared
    /// columns. Reductions such as `mean(x)` keep their values. It serves only to run programs
    /// that read no matrix or factor of that row set.
    pub(crate) fn on_grid(&self, rows: usize, like: usize, given: Vec<(usize, Vec<f64>)>) -> Self {
        let (mut binding, length) = (Binding::clone(&self.binding), given[0].1.len());
        binding.lengths[rows] = length;
        for member in &self.plan().row_sets[rows].members {
            if let Member::Data(data) = *member
                && let Some(&value) = self.column(data).get(like)
            {
                binding.store.columns[data] = vec![value; length].into();
            }
        }
        for (data, values) in given {
            binding.store.columns[data] = values.into();
        }
        for derivation in &self.plan().derivations {
            if let Derivation::Column { rows: own, program, column, .. } = derivation
                && *own == rows
            {
                let values = binding.data_columns(program, Some(rows), false).swap_remove(0);
                binding.store.columns[*column] = values.into();
            }
        }
        Self { binding: Arc::new(binding), ..self.clone() }
    }
}
