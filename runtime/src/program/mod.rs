//! Runs the compiler's programs on scalars and on blocks of rows.

mod routine;

use wilks_plan::{Operand, Program};

use crate::math::{Argument, Block};

/// Runs a routine's body on `rows` points, a multiple of 8 up to `BLOCK`, and lends its outputs.
/// `arguments[i]` is the body's source `Argument(i)`. Nested calls are fine.
pub(crate) fn run_body<T>(
    _body: &Program,
    _arguments: &[Argument],
    _rows: usize,
    _read: impl FnOnce(&[Argument]) -> T,
) -> T {
    todo!()
}

/// Runs a program that has no sweep, and appends its outputs.
pub(crate) fn run_scalar(
    _program: &Program,
    _load: impl Fn(wilks_plan::Load) -> f64,
    _outputs: &mut Vec<f64>,
) {
    todo!()
}
