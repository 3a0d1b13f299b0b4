//! Weighted least squares for the parameters that enter a model linearly.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};
use wilks_plan::{Level, Regression};

use super::bounds::Bounds;
use crate::math::{Columns, Lane, Vectorized, dot_of_lanes};
use crate::model::{Excerpt, Model, Slope};

/// Past this many columns a regression would cost more than the Newton steps that it saves.
const MOST_COLUMNS: usize = 48;

type Changes = SmallVec<[f64; 16]>;

/// A column of the design: a slope times one of the program's outputs, or else ones.
struct Column<'a> {
    source: Option<(Slope<'a>, &'a [f64])>,
    /// The coordinates that move together by its coefficient.
    coordinates: Range<usize>,
}

/// Moves `point` as `regression` says, given its program's `outputs` on the rows of `excerpt`, of
/// which at least `fewest` must be of use. Gives whether they were.
pub(super) struct Regress<'a> {
    pub model: &'a Model<'a>,
    pub bounds: &'a Bounds,
    pub regression: &'a Regression,
    pub excerpt: &'a Excerpt,
    pub outputs: &'a mut Columns,
    pub design: &'a mut Columns,
    /// Whether slopes are fitted only where there is no level to fit.
    pub is_flat: bool,
    pub fewest: usize,
    pub point: &'a mut [f64],
}

impl Vectorized for Regress<'_> {
    type Output = bool;

    #[inline(always)]
    fn run<L: Lane>(self, token: L::Token) -> bool {
        let Self { model, bounds, regression, excerpt, design, is_flat, point, .. } = self;
        let mut outputs = self.outputs.each_mut();
        let (Some(roots), Some(target), Some(seeds)) =
            (outputs.next(), outputs.next(), outputs.next())
        else {
            return true;
        };
        let useful = take_roots::<L>(token, roots, target);
        if useful < self.fewest.max(1) {
            return false;
        }
        let multipliers: SmallVec<[&[f64]; 8]> = outputs.map(|column| &*column).collect();
        let slopes = || {
            let inputs = regression.inputs.iter().zip(&multipliers);
            inputs.flat_map(|(&input, &by)| model.slopes(input).map(move |slope| (slope, by)))
        };
        let mut rows = useful;
        if seeds[0] > 0.0 && !is_flat {
            rows =
                rows.min(1 + slopes().map(|(slope, _)| slope.coordinates().len()).sum::<usize>());
            keep_few(roots, rows, seeds[0]);
        }

        // The level comes first, so that what the rows cannot tell apart is left at it.
        let mut columns = SmallVec::<[Column; 12]>::new();
        design.reshape(1, excerpt.rows());
        for (slope, by) in slopes() {
            let column = Column { source: Some((slope, by)), coordinates: slope.coordinates() };
            let Some(values) = design.each_mut().next() else { break };
            if column.coordinates.clone().all(|at| bounds.is_free(at))
                && (column.coordinates.len() > 1 || {
                    column.write(excerpt, values);
                    common_value::<L>(token, values, roots).is_some_and(|value| value != 0.0)
                })
            {
                columns.push(column);
                break;
            }
        }
        if regression.level == Level::Elsewhere {
            columns.push(Column { source: None, coordinates: 0..0 });
        }
        let is_level_enough =
            !columns.is_empty() && (is_flat || common_value::<L>(token, target, roots).is_some());
        if regression.level != Level::Alone && !is_level_enough {
            let level = columns.first().map(|column| column.coordinates.clone());
            for (slope, by) in slopes() {
                let fits = columns.len() + slope.coordinates().len() <= MOST_COLUMNS.min(rows + 1);
                let is_wanted =
                    |&at: &usize| fits && level != Some(at..at + 1) && bounds.is_free(at);
                for at in slope.coordinates().filter(is_wanted) {
                    columns.push(Column { source: Some((slope, by)), coordinates: at..at + 1 });
                }
            }
        }

        // A column whose coefficient would cross a bound is held inside, and the rest refitted.
        loop {
            design.reshape(columns.len() + 1, excerpt.rows());
            for (at, values) in design.each_mut().enumerate() {
                match columns.get(at) {
                    Some(column) => column.write(excerpt, values),
                    None => values.copy_from_slice(target),
                }
                for (values, roots) in
                    values.chunks_exact_mut(L::WIDTH).zip(roots.chunks_exact(L::WIDTH))
                {
                    let root = L::load(token, roots);
                    (L::load(token, values) * root).replace(root.is(0.0), 0.0).store(values);
                }
            }
            let changes = least_squares::<L>(token, design);
            let crossing = columns.iter().zip(&changes).position(|(column, change)| {
                let mut moved = column.coordinates.clone().map(|at| (at, point[at] + change));
                moved.any(|(at, value)| bounds.confine(at, value) != value)
            });
            let Some(held) = crossing else {
                for (column, change) in columns.iter().zip(&changes) {
                    point[column.coordinates.clone()].iter_mut().for_each(|value| *value += change);
                }
                return true;
            };
            let (column, mut change) = (columns.remove(held), 0.0);
            for at in column.coordinates.clone() {
                let value = bounds.confine(at, point[at] + changes[held]);
                change = value - std::mem::replace(&mut point[at], value);
            }
            if let Some(values) = design.each_mut().next() {
                column.write(excerpt, values);
                target.iter_mut().zip(values).for_each(|(rest, value)| *rest -= change * *value);
            }
        }
    }
}

impl Column<'_> {
    #[inline(always)]
    fn write(&self, excerpt: &Excerpt, values: &mut [f64]) {
        match self.source {
            Some((slope, by)) => excerpt.multiply(slope, &self.coordinates, by, values),
            None => values.fill(1.0),
        }
    }
}

/// Replaces each weight by its root, or by 0 on a row of no use. Gives how many are of use.
#[inline(always)]
fn take_roots<L: Lane>(token: L::Token, weights: &mut [f64], residuals: &[f64]) -> usize {
    let mut useful = 0;
    for (weights, residuals) in
        weights.chunks_exact_mut(L::WIDTH).zip(residuals.chunks_exact(L::WIDTH))
    {
        let weight = L::load(token, weights);
        let counts = weight.above(0.0) & L::load(token, residuals).abs().below(f64::INFINITY);
        let root = if L::all(weight.is(1.0)) { weight } else { weight.sqrt() };
        root.replace(!counts, 0.0).store(weights);
        useful += L::count(counts);
    }
    useful
}

/// The value that every row with a root has, if they share one.
#[inline(always)]
fn common_value<L: Lane>(token: L::Token, values: &[f64], roots: &[f64]) -> Option<f64> {
    let first = values[roots.iter().position(|&root| root > 0.0)?];
    for (values, roots) in values.chunks_exact(L::WIDTH).zip(roots.chunks_exact(L::WIDTH)) {
        if L::any(L::load(token, roots).above(0.0) & !L::load(token, values).is(first)) {
            return None;
        }
    }
    Some(first)
}

/// Leaves a root to `count` of the rows that have one, chosen by `seed`.
fn keep_few(roots: &mut [f64], count: usize, seed: f64) {
    let mut kept = SmallVec::<[(usize, f64); 8]>::new();
    for number in 0..count {
        let place = (seed * 1e3 * (number as f64 + 2.0).sqrt()).fract() * roots.len() as f64;
        let mut rows = (place as usize..roots.len()).chain(0..place as usize);
        let row = rows.find(|&row| roots[row] > 0.0);
        kept.extend(row.map(|row| (row, std::mem::take(&mut roots[row]))));
    }
    roots.fill(0.0);
    kept.into_iter().for_each(|(row, root)| roots[row] = root);
}

/// The coefficients of the last column on the others. By modified Gram-Schmidt, since nalgebra's QR
/// cannot pass over a column that the earlier ones span. That, or one that is not finite, gets 0.
#[inline(always)]
fn least_squares<L: Lane>(token: L::Token, design: &mut Columns) -> Changes {
    let count = design.each().len() - 1;
    // Row j has column j's size at the outset, and then its share in each later column.
    let mut triangle: SmallVec<[f64; 32]> = smallvec![0.0; count * (count + 1)];
    for (j, column) in design.each().enumerate().take(count).skip(1) {
        triangle[j * (count + 2)] = dot_of_lanes::<L>(token, column, column);
    }
    for (j, shares) in triangle.chunks_exact_mut(count + 1).enumerate() {
        let mut columns = design.each_mut().skip(j);
        let Some(own) = columns.next() else { break };
        let size = dot_of_lanes::<L>(token, own, own);
        if !(size > 1e-24 * shares[j] && size.is_finite()) {
            continue;
        }
        let shares = &mut shares[j + 1..];
        let mut later: SmallVec<[&mut [f64]; 16]> = columns.collect();
        for (later, slot) in later.iter().zip(&mut *shares) {
            let share = dot_of_lanes::<L>(token, own, later) / size;
            *slot = if share.is_finite() { share } else { 0.0 };
        }
        for (later, share) in later.iter_mut().zip(shares).filter(|_| j + 1 < count) {
            let (factor, lanes) = (L::splat(token, -*share), own.chunks_exact(L::WIDTH));
            for (later, own) in later.chunks_exact_mut(L::WIDTH).zip(lanes) {
                L::load(token, own).mul_add(factor, L::load(token, later)).store(later);
            }
        }
    }
    let mut changes: Changes = smallvec![0.0; count];
    for (j, shares) in triangle.chunks_exact(count + 1).enumerate().rev() {
        let later = shares[j + 1..count].iter().zip(&changes[j + 1..]);
        let change = shares[count] - later.map(|(share, change)| share * change).sum::<f64>();
        changes[j] = if change.is_finite() { change } else { 0.0 };
    }
    changes
}
