//! Sorts the objective's kinks into those on a bare coordinate, as a lasso's are, and the rest.

use wilks_plan::{Input, Kink, Order, Partial, Partials};

use super::problem::Problem;
use crate::model::{Rowwise, State};

/// A row of a kink whose argument is slope × (coordinate − location).
#[derive(Clone, Copy, Debug)]
struct Bare {
    kink: usize,
    row: usize,
    coordinate: usize,
    slope: f64,
}

/// Where the objective has corners.
#[derive(Debug, Default)]
pub(crate) struct Corners {
    is_sorted: bool,
    /// The kinks that must be smoothed.
    pub general: Vec<usize>,
    bare: Vec<Bare>,
    /// For each coordinate, where it has a corner, or NaN. Empty if none has.
    locations: Vec<f64>,
    /// For each coordinate, half of the jump in the objective's slope at its corner.
    jumps: Vec<f64>,
}

impl Corners {
    /// The coordinate's corner, if it has one: the location, and half of the jump in slope.
    pub fn of(&self, coordinate: usize) -> Option<(f64, f64)> {
        let location = *self.locations.get(coordinate).filter(|location| !location.is_nan())?;
        Some((location, self.jumps[coordinate]))
    }
}

/// Whether the argument is linear in parameters that it sees directly.
fn is_linear(kink: &Kink) -> bool {
    let (inputs, kernel) = (&kink.argument.inputs, kink.argument.kernel(Order::Hessian));
    let seconds = &kernel.partials[Partials(inputs.len()).count(Order::Gradient)..];
    inputs.iter().all(|input| matches!(input, Input::Parameter(_) | Input::Predictor(_)))
        && seconds.iter().all(|partial| matches!(partial, Partial::Zero))
}

impl Problem<'_> {
    /// Sorts the kinks, once. `point` is any point.
    pub(super) fn sort_kinks(&mut self, point: &[f64]) {
        let plan = self.model.plan();
        if plan.kinks.is_empty() || std::mem::replace(&mut self.corners.is_sorted, true) {
            return;
        }
        for (index, kink) in plan.kinks.iter().enumerate() {
            if self.model.counts(kink.term) && !(is_linear(kink) && self.add_bare(index, point)) {
                self.corners.general.push(index);
            }
        }
    }

    /// Records a linear kink's rows, if each has one free coordinate, and each of those one corner.
    fn add_bare(&mut self, kink: usize, point: &[f64]) -> bool {
        let coordinates = self.model.coordinates();
        // An integer would move the corners, and the pivot of a tie cannot rest on one.
        if !self.ties.is_empty() || coordinates.iter().any(|each| each.state == State::Integer) {
            return false;
        }
        let is_free = |i: usize| coordinates[i].state == State::Free;
        let origin: Vec<f64> =
            (0..point.len()).map(|i| if is_free(i) { 0.0 } else { point[i] }).collect();
        let mut locations = self.corners.locations.clone();
        locations.resize(point.len(), f64::NAN);
        let (mut bare, mut is_bare) = (Vec::new(), true);
        self.evaluator.rows(Rowwise::Kink(kink), &origin, Order::Gradient, &mut |block| {
            let rows = block.values.iter().zip(block.slopes.chunks(block.width.max(1)));
            for (row, (value, slopes)) in (block.first_row..).zip(rows) {
                let mut moving = slopes.iter().filter(|&&(i, slope)| slope != 0.0 && is_free(i));
                let (true, Some(&(coordinate, slope))) = (is_bare, moving.next()) else { continue };
                let (location, known) = (0.0 - value / slope, locations[coordinate]);
                // The argument must be exactly 0 there, or the gradient would take a side.
                let is_exact = slope.abs() == 1.0 || *value == 0.0;
                is_bare =
                    is_exact && moving.next().is_none() && (known.is_nan() || known == location);
                locations[coordinate] = location;
                bare.push(Bare { kink, row, coordinate, slope });
            }
        });
        if is_bare {
            self.corners.bare.append(&mut bare);
            self.corners.jumps.resize(point.len(), 0.0);
            self.corners.locations = locations;
        }
        is_bare
    }

    /// For each row of a kink, the coefficient of |argument| in the objective.
    pub(super) fn strengths(&mut self, kink: usize, point: &[f64]) -> Vec<f64> {
        let Kink { term, argument, strength } = &self.model.plan().kinks[kink];
        let mut strengths =
            self.evaluator.columns(strength, argument.rows, point, None, None).swap_remove(0);
        let weights = self.model.weights(*term).filter(|weights| weights.len() == strengths.len());
        for (row, strength) in strengths.iter_mut().enumerate() {
            *strength *= -weights.map_or(1.0, |weights| weights[row]);
        }
        strengths
    }

    /// Brings the jumps at bare corners up to date, since they may depend on other parameters.
    pub(super) fn weigh_corners(&mut self, point: &[f64]) {
        let bare = std::mem::take(&mut self.corners.bare);
        self.corners.jumps.fill(0.0);
        for rows in bare.chunk_by(|a, b| a.kink == b.kink) {
            let strengths = self.strengths(rows[0].kink, point);
            for &Bare { row, coordinate, slope, .. } in rows {
                self.corners.jumps[coordinate] += strengths[row] * slope.abs();
            }
        }
        self.corners.bare = bare;
    }
}
