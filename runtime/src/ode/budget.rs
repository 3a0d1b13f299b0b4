//! Ends a solve that cannot finish, as soon as that is plain.

use super::solver::{Problem, Trouble};

/// How many steps pass between two looks at whether stability is what keeps them short.
const GLANCE: usize = 32;

/// After this many looks have found so, twice the steps that are left are taken to be too many.
/// The margin falls with each further look.
const STIFF_GLANCES: usize = 3;

/// How many steps pass between two looks at whether the limit can be met, whatever the cause.
const REVIEW: usize = 1024;

/// Counts the attempts at steps.
pub(super) struct Budget<'a> {
    problem: &'a Problem<'a>,
    end: f64,
    steps: usize,
    /// The times reached at the last glance and at the last review.
    glanced: f64,
    reviewed: f64,
    stiff_glances: usize,
}

impl<'a> Budget<'a> {
    pub fn new(problem: &'a Problem<'a>, end: f64) -> Self {
        Self { problem, end, steps: 0, glanced: 0.0, reviewed: 0.0, stiff_glances: 0 }
    }

    /// Counts an attempt from `elapsed`, in a stretch that lasts until `stop`.
    #[inline(always)]
    pub fn spend(
        &mut self,
        elapsed: f64,
        stop: f64,
        is_stiff: impl FnOnce() -> bool,
    ) -> Result<(), Trouble> {
        let most_steps = self.problem.most_steps;
        self.steps += 1;
        let mut is_hopeless = self.steps > most_steps;
        if self.steps.is_multiple_of(GLANCE) {
            let needed = GLANCE as f64 * (stop - elapsed) / (elapsed - self.glanced);
            let excess = needed / most_steps.saturating_sub(self.steps) as f64 - 1.0;
            let is_stuck = excess > 0.0 && is_stiff();
            self.stiff_glances =
                if is_stuck { self.stiff_glances + 1 } else { self.stiff_glances / 2 };
            is_hopeless |= is_stuck
                && self.stiff_glances >= STIFF_GLANCES
                && excess * self.stiff_glances as f64 > STIFF_GLANCES as f64;
            self.glanced = elapsed;
        }
        if self.steps.is_multiple_of(REVIEW) {
            // The pace picks up about twentyfold once a fast state has died out altogether.
            let needed = REVIEW as f64 * (self.end - elapsed) / (elapsed - self.reviewed);
            is_hopeless |= self.steps > 2 * REVIEW && needed > 20.0 * most_steps as f64;
            self.reviewed = elapsed;
        }
        let time = self.problem.start + elapsed;
        if is_hopeless { Err(Trouble::Stiff { time, most_steps }) } else { Ok(()) }
    }
}
