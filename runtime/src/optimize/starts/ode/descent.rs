//! Levenberg-Marquardt on the curves' sum of squares.

use nalgebra::{DMatrix, DVector};
use wilks_plan::Order;

use super::curves::{Candidate, Curves, Linearized, TETHER};

/// The most steps tried in one descent.
const MOST_TRIALS: usize = 50;

/// Two places are the same if they are this close on every axis.
const NEAR: f64 = 0.15;

/// Where a descent may go.
#[derive(Clone, Copy)]
pub(super) enum Course<'c> {
    /// Anywhere but to these earlier ends.
    Avoiding(&'c [Linearized]),
    /// At right angles to this direction, and only as far as to know how low that leads.
    Across(&'c DVector<f64>),
}

impl Course<'_> {
    fn avoids(self, position: &DVector<f64>) -> bool {
        let is_near = |end: &Linearized| {
            end.candidate.position.iter().zip(position).all(|(a, b)| (a - b).abs() < NEAR)
        };
        matches!(self, Self::Avoiding(ends) if ends.iter().any(is_near))
    }
}

/// A Gauss-Newton step.
struct Move {
    /// Where it leads, with the loss that it should find there.
    to: Candidate,
    length: f64,
    is_damped: bool,
}

impl Curves<'_, '_> {
    /// The end of a descent from `start`, unless it is one to avoid or its loss is not finite.
    pub fn descend(&mut self, start: DVector<f64>, course: Course) -> Option<Linearized> {
        let (mut best, mut reach) = (self.linearize(start, Order::Gradient), 1.0_f64);
        for _ in 0..MOST_TRIALS {
            let Some(Move { to, length, is_damped }) = self.step(&best, reach, course) else {
                break;
            };
            let (loss, hope) = (best.candidate.loss, best.candidate.loss - to.loss);
            if !is_damped && course.avoids(&to.position) {
                return None;
            } else if matches!(course, Course::Across(_)) && !is_damped && length < 0.05 {
                best.descent -= &best.normal * (&to.position - &best.candidate.position);
                return Some(Linearized { candidate: to, ..best });
            } else if reach < 1e-3 || (hope < 0.005 * loss && length < 0.1 * reach) {
                break;
            }
            let share = |reached: &Candidate| (loss - reached.loss) / hope;
            let mut trial = self.linearize(to.position, Order::Gradient);
            // A long step leaves the floor of a curved valley, and a short one regains it.
            if share(&trial.candidate) < 0.2
                && let Some(back) = self.step(&trial, 0.5 * length, course)
                && share(&back.to) > 0.2
            {
                if !back.is_damped && course.avoids(&back.to.position) {
                    return None;
                }
                let second = self.linearize(back.to.position, Order::Gradient);
                trial = if second.candidate.loss < trial.candidate.loss { second } else { trial };
            }
            reach = match share(&trial.candidate) {
                0.6.. => reach.max(2.0 * length).min(2.0),
                0.2.. => reach,
                _ => 0.4 * length,
            };
            if trial.candidate.loss < loss {
                best = trial;
            }
            if course.avoids(&best.candidate.position) {
                return None;
            }
        }
        best.candidate.loss.is_finite().then_some(best)
    }

    /// The length of a step, in half-widths of the box.
    pub fn length(&self, step: &DVector<f64>) -> f64 {
        self.axes.iter().zip(step).map(|(axis, by)| (by / axis.spread).powi(2)).sum::<f64>().sqrt()
    }

    /// A step from `here`, damped until it is no longer than `reach`.
    fn step(&self, here: &Linearized, reach: f64, course: Course) -> Option<Move> {
        let Linearized { candidate, normal, descent } = here;
        let (mut damped, mut damping, mut is_damped) = (normal.clone(), TETHER * TETHER, false);
        if let Course::Across(along) = course {
            damped.ger(100.0 * normal.trace() / along.norm_squared(), along, along, 1.0);
        }
        let (mut factor, mut step) = (DMatrix::clone(normal), descent.clone());
        loop {
            factor.copy_from(&damped);
            step.copy_from(descent);
            let cholesky = factor.cholesky()?;
            cholesky.solve_mut(&mut step);
            factor = cholesky.unpack_dirty();
            let length = self.length(&step);
            if !length.is_finite() {
                return None;
            } else if length <= reach {
                let loss = candidate.loss + step.dot(&(normal * &step)) - 2.0 * step.dot(descent);
                let to = Candidate { position: step + &candidate.position, loss };
                return Some(Move { to, length, is_damped });
            }
            is_damped = true;
            damping *= (length / reach).max(3.0);
            for (at, axis) in self.axes.iter().enumerate() {
                damped[(at, at)] += damping / axis.spread.powi(2);
            }
        }
    }
}
