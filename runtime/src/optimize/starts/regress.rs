//! Weighted least squares for the parameters that enter a model linearly.

use std::ops::Range;

use nalgebra::{DMatrix, DVector};
use wilks_plan::{Level, Regression};

use super::bounds::Bounds;
use crate::model::Model;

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
    let mut rows = Vec::with_capacity(weights.len());
    rows.extend((0..weights.len()).filter(|&row| weights[row] > 0.0 && residuals[row].is_finite()));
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
    let cells = || rows.iter().copied().zip(origins.iter().copied());
    let are_free = |coordinates: &Range<usize>| coordinates.clone().all(|at| bounds.is_free(at));

    // The level comes first, so that what the rows cannot tell apart is left at it.
    let mut columns: Vec<Column> = Vec::from_iter(slopes().find_map(|(slope, by)| {
        let values = || cells().map(|(row, origin)| by[row] * slope.value(origin));
        let first = values().next()?;
        let is_level = slope.coordinates.len() > 1 || first != 0.0 && values().all(|x| x == first);
        (is_level && are_free(&slope.coordinates))
            .then(|| Column { coordinates: slope.coordinates.clone(), values: values().collect() })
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
                let value = |(row, origin): (usize, usize)| {
                    if slope.coordinate(origin) == at { by[row] * slope.value(origin) } else { 0.0 }
                };
                columns
                    .push(Column { coordinates: at..at + 1, values: cells().map(value).collect() });
            }
        }
    }
    let roots: Vec<f64> = rows.iter().map(|&row| weights[row].sqrt()).collect();
    let target = rows.iter().map(|&row| residuals[row]).collect();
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
fn least_squares(columns: &[Column], target: &[f64], roots: &[f64]) -> DVector<f64> {
    let count = columns.len();
    let mut cells = Vec::with_capacity((count + 1) * roots.len());
    for values in columns.iter().map(|column| &column.values[..]).chain([target]) {
        cells.extend(values.iter().zip(roots).map(|(value, root)| value * root));
    }
    let mut design = DMatrix::from_vec(roots.len(), count + 1, cells);
    let before: Vec<f64> = design.column_iter().map(|column| column.norm_squared()).collect();
    let mut triangle = DMatrix::<f64>::identity(count, count + 1);
    for j in 0..count {
        let size = design.column(j).norm_squared();
        for k in (j + 1..=count).filter(|_| size > 1e-24 * before[j] && size.is_finite()) {
            let (own, mut later) = design.columns_range_pair_mut(j, k);
            let share = own.dot(&later) / size;
            if share.is_finite() {
                later.axpy(-share, &own, 1.0);
                triangle[(j, k)] = share;
            }
        }
    }
    let mut changes = triangle.column(count).into_owned();
    triangle.columns(0, count).solve_upper_triangular_unchecked_mut(&mut changes);
    changes.map(|change| if change.is_finite() { change } else { 0.0 })
}
