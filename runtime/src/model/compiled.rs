//! The contract with generated code: a compiled model, and the data that it is bound to.

use std::sync::OnceLock;

use wilks_plan::Plan;

use super::Model;
use crate::data::{Column, Factor, Matrix};
use crate::ode::Equations;
use crate::program::RowKernel;
use crate::{Error, Result};

/// What one `model!` compiles to.
pub struct Compiled {
    encoded: &'static [u8],
    plan: OnceLock<Plan>,
    pub(super) kernels: &'static [RowKernel],
    pub(super) equations: Option<Equations>,
}

impl Compiled {
    /// From an encoded plan, and the code that it refers to.
    pub const fn new(
        encoded: &'static [u8],
        kernels: &'static [RowKernel],
        equations: Option<Equations>,
    ) -> Self {
        Self { encoded, plan: OnceLock::new(), kernels, equations }
    }

    pub(super) fn plan(&self) -> &Plan {
        self.plan.get_or_init(|| Plan::decode(self.encoded))
    }

    /// The model on one datum for each declared item.
    pub fn bind<'a, const N: usize>(&'static self, data: [Datum<'a>; N]) -> Result<Model<'a>> {
        Model::bind(self, data.into())
    }
}

/// A declared item's value, or why it has none.
pub struct Datum<'a>(pub(super) Result<Item<'a>>);

#[derive(Clone)]
pub(super) enum Item<'a> {
    Column(Column<'a>),
    Scalar(f64),
    Matrix(Matrix<'a>),
    Factor(Factor<'a>),
}

/// A value, from a conversion that may or may not be able to fail.
pub struct Checked<T>(Result<T>);

macro_rules! checked {
    ($($kind:ident $constructor:ident),*) => {$(
        impl<'a> From<$kind<'a>> for Checked<$kind<'a>> {
            fn from(value: $kind<'a>) -> Self {
                Self(Ok(value))
            }
        }

        impl<'a> From<Result<$kind<'a>, Error>> for Checked<$kind<'a>> {
            fn from(value: Result<$kind<'a>>) -> Self {
                Self(value)
            }
        }

        impl<'a> Datum<'a> {
            /// An item of this kind.
            pub fn $constructor(value: impl Into<Checked<$kind<'a>>>) -> Self {
                Self(value.into().0.map(Item::$kind))
            }
        }
    )*};
}

checked!(Column column, Matrix matrix, Factor factor);

impl Datum<'_> {
    /// One number.
    pub fn scalar(value: f64) -> Self {
        Self(Ok(Item::Scalar(value)))
    }
}

impl Item<'_> {
    /// Its number of rows.
    pub fn len(&self) -> usize {
        match self {
            Self::Column(column) => column.len(),
            Self::Scalar(_) => 1,
            Self::Matrix(matrix) => matrix.rows(),
            Self::Factor(factor) => factor.len(),
        }
    }

    /// The names of a matrix's columns or a factor's levels, if they have any, and their number.
    pub fn elements(&self) -> (Option<&[String]>, usize) {
        match self {
            Self::Matrix(matrix) => (matrix.names(), matrix.columns().len()),
            Self::Factor(factor) => (Some(factor.levels()), factor.levels().len()),
            Self::Column(_) | Self::Scalar(_) => (None, 0),
        }
    }

    pub fn into_owned(self) -> Item<'static> {
        match self {
            Self::Column(column) => Item::Column(column.into_owned()),
            Self::Scalar(value) => Item::Scalar(value),
            Self::Matrix(matrix) => Item::Matrix(matrix.into_owned()),
            Self::Factor(factor) => Item::Factor(factor.into_owned()),
        }
    }
}
