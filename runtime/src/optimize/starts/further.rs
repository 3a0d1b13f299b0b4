//! Further starts: rounds of candidates, each round ranked by the objective.

use super::bounds::Bounds;
use super::draws::draw;
use super::recipe::Manner;
use super::{Starts, objective};
use crate::model::{Evaluator, Model};

/// Candidates are ranked on about this many rows.
const RANKING_ROWS: usize = 1024;
const MOST_ROUNDS: usize = 16;

/// The points after the first, found as they are asked for.
pub(crate) struct Further<'s, 'a> {
    starts: &'s Starts,
    model: Model<'a>,
    evaluator: Evaluator<'a>,
    slots: Vec<f64>,
    /// The places found for differential equations, which stand in for the rounds.
    places: &'s [Bounds],
    rounds: std::ops::Range<usize>,
    /// The rest of this round's points, the best last.
    pending: Vec<Vec<f64>>,
    /// The round's runners-up, in the same order.
    spare: Vec<Vec<f64>>,
}

impl Starts {
    /// Other points, the most promising first.
    pub fn further<'a>(&self, model: &Model<'a>, evaluator: &Evaluator) -> Further<'_, 'a> {
        let is_large = model.swept_rows() > 4 * RANKING_ROWS;
        let model = if is_large {
            model.subsample(RANKING_ROWS, evaluator.settings())
        } else {
            model.clone()
        };
        let (evaluator, slots) = (model.evaluator(evaluator.settings()), self.slots.clone());
        Further {
            starts: self,
            model,
            evaluator,
            slots,
            places: self.places.all.get(1..).unwrap_or_default(),
            rounds: 0..if self.places.all.is_empty() { MOST_ROUNDS } else { 0 },
            pending: Vec::new(),
            spare: Vec::new(),
        }
    }
}

impl Further<'_, '_> {
    fn candidate(&mut self, candidate: usize, round: usize) -> Vec<f64> {
        let Self { starts, model, evaluator, slots, .. } = self;
        let has_draws = !model.plan().starts.draws.is_empty();
        let manner = Manner { candidate, ..Manner::default() };
        let mut point = if has_draws {
            starts.sample.follow(model, evaluator, &starts.bounds, slots, manner)
        } else {
            starts.first()
        };
        // Late rounds also move the coordinates of which the recipe was sure. A first round stays
        // near, since a point far in every row's tail is slow to evaluate and seldom leads anywhere.
        if !has_draws || round >= MOST_ROUNDS / 4 && round % 2 == 1 {
            starts.shake(&mut point, candidate, if round == 0 { 0.6 } else { 1.5 });
        }
        point
    }

    /// The next point, taking a runner-up rather than ranking another round.
    pub fn next_at_hand(&mut self) -> Option<Vec<f64>> {
        if self.pending.is_empty() && !self.spare.is_empty() {
            self.spare.pop()
        } else {
            self.next()
        }
    }

    /// Takes the best of a round's candidates that lie apart, as neighbours would reach one optimum.
    fn round(&mut self, round: usize) {
        let recipe = &self.model.plan().starts;
        let mut ranked = Vec::with_capacity(recipe.candidates);
        for candidate in (1..=recipe.candidates).map(|own| round * recipe.candidates + own) {
            let point = self.candidate(candidate, round);
            let value = objective(&mut self.evaluator, &point);
            if value.is_finite() && point != self.starts.first {
                ranked.push((value, candidate, point));
            }
        }
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        let are_apart = |a: usize, b: usize| {
            (0..recipe.draws.len().max(1)).any(|at| (draw(a, at) - draw(b, at)).abs() > 0.15)
        };
        let mut kept: Vec<(usize, Vec<f64>)> = Vec::new();
        for (_, candidate, point) in ranked {
            let is_new =
                |(other, known): &(usize, _)| are_apart(candidate, *other) && *known != point;
            if kept.len() < 2 * recipe.kept && kept.iter().all(is_new) {
                kept.push((candidate, point));
            }
        }
        self.spare = kept.into_iter().rev().map(|(_, point)| point).collect();
        self.pending = self.spare.split_off(self.spare.len().saturating_sub(recipe.kept));
    }
}

impl Iterator for Further<'_, '_> {
    type Item = Vec<f64>;

    fn next(&mut self) -> Option<Vec<f64>> {
        if let Some(held) = self.places.split_off_first() {
            let Self { starts, model, evaluator, slots, .. } = self;
            return Some(starts.sample.follow(model, evaluator, held, slots, Manner::default()));
        }
        while self.pending.is_empty() {
            let round = self.rounds.next()?;
            self.round(round);
        }
        self.pending.pop()
    }
}
