//! A plan with its data: everything about a model that its variants share.

use std::sync::OnceLock;

use wilks_plan::{Derivation, Plan, Shape};

use super::compiled::{Compiled, Item};
use super::screening;
use super::strands::Strands;
use crate::Result;
use crate::data::Shared;

/// Every column and list of codes that a sweep can read.
#[derive(Clone)]
pub(super) struct Store<'a> {
    /// The plan's columns, and then the matrices'.
    pub columns: Vec<Shared<'a, f64>>,
    /// Where each declared matrix begins among the columns.
    pub matrices: Vec<usize>,
    pub codes: Vec<Shared<'a, u32>>,
}

#[derive(Clone)]
pub(super) struct Binding<'a> {
    pub compiled: &'static Compiled,
    pub plan: &'static Plan,
    pub items: Vec<Item<'a>>,
    pub store: Store<'a>,
    pub constants: Vec<f64>,
    /// The length of each row set.
    pub lengths: Vec<usize>,
    /// Each parameter's first coordinate, and then their number.
    pub offsets: Vec<usize>,
    pub strands: Strands,
    /// The parameters that multiply an infinite value in a predictor, as `ln(dose)` is at dose 0.
    pub infinite_slopes: Vec<usize>,
    names: OnceLock<Vec<String>>,
}

impl<'a> Binding<'a> {
    pub fn new(compiled: &'static Compiled, items: Vec<Item<'a>>) -> Result<Self> {
        let plan = compiled.plan();
        let mut offsets = Vec::with_capacity(plan.parameters.len() + 1);
        offsets.push(0);
        for parameter in &plan.parameters {
            let count = match parameter.shape {
                Shape::Vector { data, .. } => items[data].elements().1,
                Shape::Scalar | Shape::Integer => 1,
            };
            offsets.push(offsets[offsets.len() - 1] + count);
        }
        let lengths = screening::lengths(plan, &items, |parameter| {
            offsets[parameter + 1] - offsets[parameter]
        })?;
        screening::values(plan, &items, &plan.checked_finite)?;

        let (mut store, constants) = Self::declared(plan, &items);
        let strands = Strands::new(plan, &items, &offsets, &mut store)?;
        let mut binding = Self {
            compiled,
            plan,
            items,
            store,
            constants,
            lengths,
            offsets,
            strands,
            infinite_slopes: Vec::new(),
            names: OnceLock::new(),
        };
        // Checks that have a witness are left to `Model::bind`.
        let is_due =
            |own: &&Derivation| !matches!(own, Derivation::Checks { witness: Some(_), .. });
        plan.derivations.iter().filter(is_due).try_for_each(|own| binding.derive(own))?;
        binding.infinite_slopes = screening::infinite_slopes(plan, &binding.store);
        Ok(binding)
    }

    /// The columns and constants that the user gave, with room for those to be derived.
    fn declared(plan: &Plan, items: &[Item<'a>]) -> (Store<'a>, Vec<f64>) {
        let width =
            |item: &Item| if let Item::Matrix(own) = item { own.columns().len() } else { 0 };
        let mut columns = Vec::with_capacity(plan.columns + items.iter().map(width).sum::<usize>());
        columns.resize(plan.columns, Shared::Borrowed(&[][..]));
        let (mut matrices, mut constants) = (vec![0; items.len()], vec![f64::NAN; plan.constants]);
        for (data, item) in items.iter().enumerate() {
            match item {
                Item::Column(column) => columns[data] = column.shared().clone(),
                Item::Scalar(value) => constants[data] = *value,
                Item::Matrix(matrix) => {
                    matrices[data] = columns.len();
                    columns.extend(matrix.columns().iter().map(|column| column.shared().clone()));
                }
                Item::Factor(_) => {}
            }
        }
        (Store { columns, matrices, codes: Vec::new() }, constants)
    }

    /// The name of each coordinate.
    pub fn names(&self) -> &[String] {
        self.names.get_or_init(|| {
            let mut names = Vec::new();
            for parameter in &self.plan.parameters {
                let name = &parameter.name;
                match parameter.shape {
                    Shape::Vector { data, .. } => names.extend(match self.items[data].elements() {
                        (Some(own), _) => {
                            own.iter().map(|element| format!("{name}[{element}]")).collect()
                        }
                        (None, count) => (0..count)
                            .map(|element| format!("{name}[{element}]"))
                            .collect::<Vec<_>>(),
                    }),
                    Shape::Scalar | Shape::Integer => names.push(name.clone()),
                }
            }
            names
        })
    }

    /// Copies what is borrowed, once: the store then shares the items' new copies.
    pub fn into_owned(self) -> Binding<'static> {
        let items: Vec<Item<'static>> = self.items.iter().cloned().map(Item::into_owned).collect();
        let (old, new) =
            (Self::declared(self.plan, &self.items).0, Binding::declared(self.plan, &items).0);
        let owned = |column: Shared<'a, f64>| {
            let original = old
                .columns
                .iter()
                .position(|original| std::ptr::eq::<[f64]>(&**original, &*column));
            original.map_or_else(|| column.into_owned(), |at| new.columns[at].clone())
        };
        let Store { columns, matrices, codes } = self.store;
        let store = Store {
            columns: columns.into_iter().map(owned).collect(),
            matrices,
            codes: codes.into_iter().map(Shared::into_owned).collect(),
        };
        let Self {
            compiled,
            plan,
            constants,
            lengths,
            offsets,
            strands,
            infinite_slopes,
            names,
            ..
        } = self;
        Binding {
            compiled,
            plan,
            items,
            store,
            constants,
            lengths,
            offsets,
            strands,
            infinite_slopes,
            names,
        }
    }
}
