//! A clear compile error for `data x;` where `x` needs a kind.

use super::cell::Number;
use crate::data::{Column, Factor, Matrix};

/// Nothing implements it, so asking for it gives this message.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a column of numbers; add `: scalar`, `: matrix` or `: factor` to its name",
    label = "this needs its kind"
)]
pub trait NeedsNoKind {}

/// Data of another kind. Without this method the error would only say that there is none.
pub trait Misdeclared {
    /// Never compiles.
    fn wilks_column(&self) -> Column<'static>
    where
        Self: NeedsNoKind,
    {
        unreachable!("nothing meets the bound")
    }
}

impl<T: Number> Misdeclared for T {}
impl Misdeclared for [&str] {}
impl Misdeclared for [String] {}
impl Misdeclared for Factor<'_> {}
impl<T> Misdeclared for [Vec<T>] {}
impl<T, const N: usize> Misdeclared for [[T; N]] {}
impl Misdeclared for Matrix<'_> {}
