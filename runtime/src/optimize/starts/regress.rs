//! Weighted least squares for the parameters that enter a model linearly.

use std::ops::Range;

use wilks_plan::{Level, Regression};

use super::bounds::Bounds;
use crate::model::{Model, Slope};
use crate::optimize::algebra::{add_scaled, dot};

/// Past this many columns a regression would cost more than the Newton steps that it saves.
const MOST_COLUMNS: usize = 48;

/// A column of the design, with the coordinates that move together by its coefficient.
struct Column {
    coordinates: Range<usize>,
    values: Vec<f64>,
}

/// Moves `point` as `regression` says, given its program's `outputs` on the `picked` rows. If
/// `is_flat`, slopes are fitted only where there is no level to fit.
pub(super) fn regress(
    (model, bounds): (&Model, &Bounds),
    regression: &Regression,
    (outputs, picked): (&[Vec<f64>], Option<&[u32]>),
    is_flat: bool,
    point: &mut [f64],
) {
    let [weights, residuals, seeds, multipliers @ ..] = outputs else { return };
    let is_useful = |row: usize| (weights[row] > 0.0) & residuals[row].is_finite();
    let mut rows: Vec<usize> = (0..weights.len()).collect();
    if !(0..rows.len()).fold(true, |all, row| all & is_useful(row)) {
        rows.retain(|&row| is_useful(row));
    }
    let Some(&first_row) = rows.first() else { return };
    let origin = |row: usize| picked.map_or(row, |picked| picked[row] as usize);

    let slopes = || {
        let inputs = regression.inputs.iter().zip(multipliers);
        inputs.flat_map(|(&input, by)| model.slopes(input).map(move |slope| (slope, by)))
    };
    let seed = seeds[first_row];
    if seed > 0.0 && !is_flat {
        rows = few_of(&rows, slopes().map(|(slope, _)| slope.coordinates.len()).sum(), seed);
    }
    let origins: Vec<usize> = rows.iter().map(|&row| origin(row)).collect();
    let of_rows = |column: &[f64]| match rows.len() == column.len() && seed <= 0.0 {
        true => column.to_vec(),
        false => rows.iter().map(|&row| column[row]).collect(),
    };
    let design = |slope: &Slope, by: &[f64]| slope.times(of_rows(by), &origins);
    let are_free = |coordinates: &Range<usize>| coordinates.clone().all(|at| bounds.is_free(at));

    // The level comes first, so that what the rows cannot tell apart is left at it.
    let mut columns: Vec<Column> = Vec::from_iter(slopes().find_map(|(slope, by)| {
        let values = design(&slope, by);
        let is_level = slope.coordinates.len() > 1
            || values[0] != 0.0 && values.iter().all(|&x| x == values[0]);
        (is_level && are_free(&slope.coordinates))
            .then(|| Column { coordinates: slope.coordinates.clone(), values })
    }));
    if regression.level == Level::Elsewhere {
        columns.push(Column { coordinates: 0..0, values: vec![1.0; rows.len()] });
    }
    let is_constant = || rows.iter().all(|&row| residuals[row] == residuals[rows[0]]);
    let is_level_enough = !columns.is_empty() && (is_flat || is_constant());
    if regression.level != Level::Alone && !is_level_enough {
        let level = columns.first().map(|column| column.coordinates.clone());
        for (slope, by) in slopes() {
            let fits = columns.len() + slope.coordinates.len() <= MOST_COLUMNS.min(rows.len() + 1);
            let is_wanted = |&at: &usize| fits && level != Some(at..at + 1) && bounds.is_free(at);
            for at in slope.coordinates.clone().filter(is_wanted) {
                let mut values = design(&slope, by);
                if slope.coordinates.len() > 1 {
                    let others = values
                        .iter_mut()
                        .zip(&origins)
                        .filter(|(_, origin)| slope.coordinate(**origin) != at);
                    others.for_each(|(value, _)| *value = 0.0);
                }
                columns.push(Column { coordinates: at..at + 1, values });
            }
        }
    }
    let (mut roots, target) = (of_rows(weights), of_rows(residuals));
    roots.iter_mut().for_each(|weight| *weight = weight.sqrt());
    fit_within(bounds, columns, target, &roots, point);
}

/// One more row than there are unknowns, chosen by `seed`.
fn few_of(rows: &[usize], unknowns: usize, seed: f64) -> Vec<usize> {
    let pick = |number: usize| {
        ((seed * 1e3 * (number as f64 + 2.0).sqrt()).fract() * rows.len() as f64) as usize
    };
    (0..rows.len().min(unknowns + 1)).map(|number| rows[pick(number)]).collect()
}

/// Fits the columns. One whose coefficient would cross a bound is held inside, and the rest refitted.
fn fit_within(
    bounds: &Bounds,
    mut columns: Vec<Column>,
    mut target: Vec<f64>,
    roots: &[f64],
    point: &mut [f64],
) {
    loop {
        let changes = least_squares(&columns, &target, roots);
        let crossing = columns.iter().zip(&changes).position(|(column, change)| {
            let mut moved = column.coordinates.clone().map(|at| (at, point[at] + change));
            moved.any(|(at, value)| bounds.confine(at, value) != value)
        });
        let Some(held) = crossing else {
            for (column, change) in columns.iter().zip(&changes) {
                point[column.coordinates.clone()].iter_mut().for_each(|value| *value += change);
            }
            return;
        };
        let (column, mut change) = (columns.remove(held), 0.0);
        for at in column.coordinates {
            let value = bounds.confine(at, point[at] + changes[held]);
            change = value - std::mem::replace(&mut point[at], value);
        }
        target.iter_mut().zip(&column.values).for_each(|(rest, value)| *rest -= change * value);
    }
}

/// By modified Gram-Schmidt, since nalgebra's QR cannot pass over a column that the earlier ones
/// span. Such a column, or one that is not finite, gets 0.
fn least_squares(columns: &[Column], target: &[f64], roots: &[f64]) -> Vec<f64> {
    let (count, rows) = (columns.len(), roots.len());
    let mut design = Vec::with_capacity((count + 1) * rows);
    for values in columns.iter().map(|column| &column.values[..]).chain([target]) {
        design.extend(values.iter().zip(roots).map(|(value, root)| value * root));
    }
    // Row j has column j's size at the outset, and then its share in each later column.
    let mut triangle = vec![0.0; count * (count + 1)];
    for (j, column) in design.chunks_exact(rows).take(count).enumerate() {
        triangle[j * (count + 2)] = dot(column, column);
    }
    for (j, shares) in triangle.chunks_exact_mut(count + 1).enumerate() {
        let (own, later) = design[j * rows..].split_at_mut(rows);
        let size = dot(own, own);
        let is_new = size > 1e-24 * shares[j] && size.is_finite();
        for (later, slot) in
            later.chunks_exact_mut(rows).zip(&mut shares[j + 1..]).filter(|_| is_new)
        {
            let share = dot(own, later) / size;
            if share.is_finite() {
                add_scaled(later, -share, own);
                *slot = share;
            }
        }
    }
    let mut changes = vec![0.0; count];
    for (j, shares) in triangle.chunks_exact(count + 1).enumerate().rev() {
        let change = shares[count] - dot(&shares[j + 1..count], &changes[j + 1..]);
        changes[j] = if change.is_finite() { change } else { 0.0 };
    }
    changes
}
