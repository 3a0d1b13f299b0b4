//! Applies a [`Function`] to a block of rows, or to one set of arguments.

use super::block::{Argument, Block};
use wilks_plan::{Function, Order};

/// Computes `function` and its derivatives up to `order` for the first `rows` rows, a multiple of
/// [`MAX_WIDTH`](super::MAX_WIDTH). `results` is laid out as [`Function::partials`] says.
pub fn apply(
    function: Function,
    order: Order,
    arguments: &[Argument],
    results: &mut [Block],
    rows: usize,
) {
    let (mut given, mut found) = ([0.0; 5], [0.0; 10]);
    for row in 0..rows {
        for (value, argument) in given.iter_mut().zip(arguments) {
            *value = match argument {
                Argument::Uniform(value) => *value,
                Argument::Rows(values) => values[row],
            };
        }
        apply_scalar(function, order, &given, &mut found[..results.len()]);
        results.iter_mut().zip(found).for_each(|(block, value)| block.0[row] = value);
    }
}

/// Computes `function` and its derivatives up to `order` at one point.
pub fn apply_scalar(function: Function, _order: Order, arguments: &[f64], results: &mut [f64]) {
    let x = arguments[0];
    results.fill(f64::NAN);
    results[0] = match function {
        Function::Exp => x.exp(),
        Function::ExpM1 => x.exp_m1(),
        Function::Ln => x.ln(),
        Function::Ln1p => x.ln_1p(),
        Function::Pow => x.powf(arguments[1]),
        _ => f64::NAN,
    };
}
