//! Integrals, sums and roots of an inner program, for each row.

mod integral;
mod root;
mod sum;
#[cfg(test)]
mod tests;

use smallvec::SmallVec;
use wilks_plan::{Order, Routine, RoutineKind};

use super::run_body;
use crate::math::{Argument, Block, MAX_WIDTH};
use root::{IntegerSearch, RealSearch};

/// What a body lends its outputs to.
type Reader<'a> = &'a mut dyn FnMut(&[Argument]);

/// A function of x. It takes a multiple of `MAX_WIDTH` points, and lends its outputs on them.
type Body<'a> = &'a dyn Fn(&[f64], Reader);

/// A value with its derivatives, laid out by `Partials`.
type Results = SmallVec<[f64; 15]>;

/// Runs `routine` on each of `rows` rows, which is any count up to `BLOCK`. `arguments` are its
/// controls, then what it captures. `results` are laid out by `Partials(routine.variables)`.
pub(super) fn apply(
    routine: &Routine,
    order: Order,
    arguments: &[Argument],
    results: &mut [Block],
    rows: usize,
) {
    results.iter_mut().for_each(|block| block.0[..rows].fill(f64::NAN));
    let (controls, captured) = arguments.split_at(routine.kind.controls());
    let is_wanted = match controls[0] {
        Argument::Uniform(first) => !first.is_nan(),
        Argument::Rows(first) => first[..rows].iter().fold(false, |any, x| any | !x.is_nan()),
    };
    if !is_wanted {
        return;
    }
    let total = match routine.kind {
        RoutineKind::LnIntegral => integral::ln_integral,
        RoutineKind::LnSum => sum::ln_sum,
        RoutineKind::Root | RoutineKind::IntegerRoot => {
            return find_roots(routine, controls, captured, &mut results[0].0[..rows]);
        }
    };
    let terms = sum::Terms::new(routine.variables, order);
    for row in (0..rows).filter(|&row| !at(controls[0], row).is_nan()) {
        let own = captured.iter().map(|&argument| Argument::Uniform(at(argument, row)));
        let body = bind(routine, own.collect());
        if let Some(found) = total(&body, terms, at(controls[0], row), at(controls[1], row)) {
            results.iter_mut().zip(found).for_each(|(block, value)| block.0[row] = value);
        }
    }
}

/// Searches on every row at once, with a row in each lane of the body.
fn find_roots(routine: &Routine, controls: &[Argument], captured: &[Argument], roots: &mut [f64]) {
    let (rows, lanes) = (roots.len(), roots.len().next_multiple_of(MAX_WIDTH));
    let pad = |argument: &Argument| match argument {
        Argument::Rows(values) if values.len() < lanes => {
            [&values[..rows], &[f64::NAN; MAX_WIDTH][..lanes - rows]].concat()
        }
        _ => Vec::new(),
    };
    let padded: Vec<Vec<f64>> = captured.iter().map(pad).collect();
    let captured = captured.iter().zip(&padded);
    let captured = captured.map(|(&own, copy)| match copy[..] {
        [] => own,
        _ => Argument::Rows(copy),
    });
    let body = bind(routine, captured.collect());
    let controls = |row| [0, 1, 2].map(|control| at(controls[control], row));
    match routine.kind {
        RoutineKind::Root => root::find::<RealSearch>(&body, controls, roots),
        _ => root::find::<IntegerSearch>(&body, controls, roots),
    }
}

type Arguments<'a> = SmallVec<[Argument<'a>; 16]>;

/// The routine's body as a function of x alone.
fn bind<'a>(routine: &'a Routine, captured: Arguments<'a>) -> impl Fn(&[f64], Reader) + 'a {
    move |points, read| {
        let arguments: Arguments =
            std::iter::once(Argument::Rows(points)).chain(captured.iter().copied()).collect();
        run_body(&routine.body, &arguments, points.len(), read);
    }
}

fn at(argument: Argument, row: usize) -> f64 {
    match argument {
        Argument::Uniform(value) => value,
        Argument::Rows(values) => values[row],
    }
}
