//! The walls of a model: their slacks, and the jobs of the penalties that keep a descent inside.

use wilks_plan::{Formula, Wall};

use super::frame::{Frame, Needs};
use super::work::{At, Job};
use super::{Evaluator, Model, Quantity};

impl Model<'_> {
    /// The walls of the terms that count, by number.
    pub(crate) fn walls(&self) -> impl Iterator<Item = (usize, &'static Wall)> {
        self.plan().walls.iter().enumerate().filter(|(_, wall)| self.counts(wall.term))
    }

    /// Visits the jobs that walls add to `quantity`.
    pub(super) fn wall_jobs(&self, quantity: Quantity, at: At, visit: &mut dyn FnMut(Job)) {
        for (number, wall) in self.walls() {
            let softness = &at.smoothing[self.plan().kinks.len() + number..][..1];
            let job = |formula, sign| Job::plain(formula, at.order, self.wall_frame(wall), sign);
            match quantity {
                _ if softness[0] == 0.0 => {}
                Quantity::Shortfall => {
                    visit(Job { statistics: softness, ..job(&wall.shortfall, 1.0) })
                }
                _ => visit(job(&wall.barrier, softness[0])),
            }
        }
    }

    fn wall_frame(&self, wall: &Wall) -> &Frame {
        let bound = self.terms[wall.term].as_ref().filter(|_| wall.barrier.rows.is_some());
        let Some(bound) = bound else { return &Frame::NONE };
        bound.wall_frame.get_or_init(|| {
            let own = self.plan().walls.iter().filter(|other| other.term == wall.term);
            let formulas: Vec<&Formula> =
                own.flat_map(|wall| [&wall.barrier, &wall.shortfall]).collect();
            let programs = formulas.iter().map(|formula| &formula.kernels[2].program);
            let needs = formulas.iter().fold(Needs::of(&self.binding, programs), |needs, own| {
                needs.with_inputs(&self.binding, &own.inputs)
            });
            bound.selection.frame(&self.binding, &needs, false)
        })
    }
}

impl Evaluator<'_> {
    /// For each wall, the weight of its barrier, or its margin in a shortfall.
    pub fn softness(&mut self) -> &mut [f64] {
        &mut self.smoothing[self.model.plan().kinks.len()..]
    }

    pub fn is_beyond_a_wall(&mut self, point: &[f64]) -> bool {
        let model = self.model.clone();
        model.walls().any(|(_, wall)| self.slacks(wall, point).iter().any(|&slack| slack < 0.0))
    }

    /// A wall's slack on each row of its row set. It is +∞ on those that do not count.
    pub fn slacks(&mut self, wall: &Wall, point: &[f64]) -> Vec<f64> {
        let rows = wall.barrier.rows;
        let mut slacks = self.columns(&wall.slack, rows, point, None, None).swap_remove(0);
        let weights = rows.and_then(|_| self.model.weights(wall.term)).unwrap_or_default();
        for (slack, _) in slacks.iter_mut().zip(weights).filter(|(_, weight)| **weight == 0.0) {
            *slack = f64::INFINITY;
        }
        slacks
    }
}
