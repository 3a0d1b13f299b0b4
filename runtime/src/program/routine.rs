//! Integrals, sums and roots of an inner program, for each row.

use wilks_plan::{Order, Routine};

use crate::math::{Argument, Block};

/// Runs `routine` on each of `rows` rows, which is any count up to `BLOCK`. `arguments` are its
/// controls, then what it captures. `results` are laid out by `Partials(routine.variables)`.
pub(super) fn apply(
    _routine: &Routine,
    _order: Order,
    _arguments: &[Argument],
    _results: &mut [Block],
    _rows: usize,
) {
    todo!()
}
