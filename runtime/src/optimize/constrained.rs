//! Minima with some coordinates or reports held, for profiles and tests.

use nalgebra::DMatrix;
use wilks_plan::Order;

use super::local::{Chart, Descent, Finish, Goal, Scales, Stop, Tie};
use super::{Accuracy, Combination, Optimum, Options, Solution, Target, verdict};
use crate::model::{Derivatives, Quantity, State};
use crate::{Error, ErrorKind, Model, Result};

/// Minimises with some targets held, again and again, over continuous and integer coordinates.
pub(crate) struct Constrained<'a> {
    descent: Descent<'a>,
    targets: Vec<Target>,
    /// The coordinates that no descent moves, before the pivots of ties are added.
    held: Vec<bool>,
    optimum: Vec<f64>,
    minimum: f64,
    is_ill_conditioned: bool,
    scales: Scales,
    integers: Vec<usize>,
    /// The values that the integers may take, the best first.
    combinations: Vec<Combination>,
}

impl<'a> Constrained<'a> {
    /// Any number of coordinates and reports, without repeats. It is `Send`.
    pub fn new(
        model: &Model<'a>,
        optimum: &Optimum,
        targets: &[Target],
        options: &Options,
    ) -> Self {
        let mut descent = Descent::new(model, options);
        let coordinates = model.coordinates();
        if targets.iter().any(|target| matches!(target, Target::Report { .. })) {
            descent.survey(&optimum.point);
            let hessian = &descent.newton.here.derivatives.hessian;
            let spread = |i: usize| {
                let choices = [
                    hessian.get((i, i)).map_or(0.0, |h| h.abs().sqrt().recip()),
                    0.1 * optimum.point[i].abs(),
                ];
                choices.into_iter().find(|spread| spread.is_normal()).unwrap_or(1.0)
            };
            descent.problem.ties.spreads = (0..coordinates.len()).map(spread).collect();
        }
        for &target in targets {
            match target {
                Target::Coordinate(i) => descent.problem.held[i] = true,
                Target::Report { report, row } => {
                    descent.problem.ties.list.push(Tie::new(Quantity::Report { report, row }))
                }
            }
        }
        let scales = Scales::new(&mut descent.problem.evaluator, optimum, targets);
        let mut combinations = optimum.integers.clone();
        combinations.retain(|combination| combination.value.is_finite());
        combinations.sort_by(|a, b| a.value.total_cmp(&b.value));
        Self {
            held: descent.problem.held.clone(),
            descent,
            targets: targets.to_vec(),
            optimum: optimum.point.clone(),
            minimum: optimum.value,
            is_ill_conditioned: optimum.covariance.is_ill_conditioned(),
            scales,
            integers: (0..coordinates.len())
                .filter(|&i| coordinates[i].state == State::Integer)
                .collect(),
            combinations,
        }
    }

    /// The targets' values at a point.
    fn values_at(&mut self, point: &[f64]) -> Vec<f64> {
        let mut derivatives = Derivatives::default();
        let value = |target: &Target| match *target {
            Target::Coordinate(i) => point[i],
            Target::Report { report, row } => {
                let report = Quantity::Report { report, row };
                self.descent.problem.evaluator.evaluate(
                    report,
                    point,
                    Order::Value,
                    &mut derivatives,
                );
                derivatives.value
            }
        };
        self.targets.iter().map(value).collect()
    }

    /// A solution with no derivatives.
    fn bare(&self, values: &[f64], minimum: f64, point: &[f64]) -> Solution {
        let count = values.len();
        Solution {
            values: values.to_vec(),
            minimum,
            point: point.to_vec(),
            slopes: vec![f64::NAN; count],
            curvature: DMatrix::from_element(count, count, f64::NAN),
            tangent: DMatrix::zeros(point.len(), count),
        }
    }

    /// The optimum, as a point on the profile.
    pub fn origin(&mut self) -> Solution {
        let (point, minimum) = (self.optimum.clone(), self.minimum);
        let values = self.values_at(&point);
        if let Some(curvature) = self.scales.at_optimum() {
            let slopes = vec![0.0; values.len()];
            return Solution { slopes, curvature, ..self.bare(&values, minimum, &point) };
        }
        self.descent.problem.budget.renew();
        match self.descend(&values, point.clone(), Accuracy::Tight) {
            Ok(Some(solution)) => Solution { minimum, point, ..solution },
            _ => self.bare(&values, minimum, &point),
        }
    }

    /// The minimum given `values`, which must be within the targets' bounds. It follows the
    /// tangent from `from`, a finite solution, in shorter steps if it must, so pass the nearest.
    /// Fails with `NotConverged`, or with `NoFiniteOptimum` if the objective has no lower bound.
    pub fn solve(
        &mut self,
        values: &[f64],
        from: &Solution,
        accuracy: Accuracy,
    ) -> Result<Solution> {
        self.descent.problem.budget.renew();
        if self.integers.is_empty() {
            return self.follow(values, from, accuracy);
        }
        let mut best = self.bare(values, f64::INFINITY, &from.point);
        for index in 0..self.combinations.len() {
            let Combination { integers, value } = &self.combinations[index];
            // Holding more cannot lower a combination's minimum.
            if *value >= best.minimum {
                break;
            }
            let mut start = from.clone();
            self.integers.iter().zip(integers).for_each(|(&i, &integer)| start.point[i] = integer);
            let conflicts = |(target, value): (&Target, &f64)| matches!(*target, Target::Coordinate(i) if self.integers.contains(&i) && start.point[i] != *value);
            if self.targets.iter().zip(values).any(conflicts) {
                continue;
            }
            start.values = self.values_at(&start.point);
            match self.follow(values, &start, accuracy) {
                Ok(solution) if solution.minimum < best.minimum => best = solution,
                Err(error) if error.kind() != ErrorKind::NoFiniteOptimum => return Err(error),
                _ => {}
            }
        }
        Ok(best)
    }

    /// Follows the path from a solution to `values`, with the integers as they are.
    fn follow(&mut self, values: &[f64], from: &Solution, accuracy: Accuracy) -> Result<Solution> {
        let (mut reached, mut share, mut failure) = (None, 1.0_f64, None);
        let mut shut_out = 0;
        for _ in 0..40 {
            let from = reached.as_ref().unwrap_or(from);
            let between = |(to, from): (&f64, &f64)| {
                if share == 1.0 { *to } else { partway(*from, *to, share) }
            };
            let next: Vec<f64> = values.iter().zip(&from.values).map(between).collect();
            let accuracy = if share == 1.0 { accuracy } else { Accuracy::Loose };
            let mut outcome = self.descend(&next, self.predict(&next, from, true), accuracy);
            if !matches!(outcome, Ok(Some(_))) && from.tangent.iter().any(|slope| *slope != 0.0) {
                outcome = self.descend(&next, self.predict(&next, from, false), accuracy);
            }
            self.descent.problem.budget.check()?;
            shut_out += usize::from(matches!(outcome, Ok(None)) && self.descent.newton.has_no_room);
            match outcome {
                Ok(Some(solution)) if share == 1.0 => return Ok(solution),
                // Far beyond any level of confidence, an impossible end is taken at its word.
                Ok(Some(solution))
                    if failure.is_none() && solution.minimum > self.minimum + 100.0 =>
                {
                    break;
                }
                Ok(Some(solution)) => (reached, share) = (Some(solution), (2.0 * share).min(1.0)),
                // Walls that have left no room from several starts leave none further on.
                Ok(None) if shut_out > 2 => {
                    return Ok(self.bare(values, f64::INFINITY, &from.point));
                }
                _ if share < 1e-3 => {
                    failure = outcome.err().or(failure);
                    break;
                }
                _ => (failure, share) = (outcome.err().or(failure), 0.5 * share),
            }
        }
        failure.map_or_else(|| Ok(self.bare(values, f64::INFINITY, &from.point)), Err)
    }

    /// A start for the minimum given `values`.
    fn predict(&self, values: &[f64], from: &Solution, follows_tangent: bool) -> Vec<f64> {
        let coordinates = self.descent.problem.model.coordinates();
        let mut point = from.point.clone();
        for (i, value) in
            point.iter_mut().enumerate().filter(|(i, _)| follows_tangent && !self.held[*i])
        {
            let changes =
                (0..values.len()).map(|k| from.tangent[(i, k)] * (values[k] - from.values[k]));
            let change: f64 = changes.filter(|change| change.is_finite()).sum();
            let moved = Chart::natural(*value, &coordinates[i]).shifted(change);
            let corner = self.descent.problem.corners.of(i).map_or(f64::NAN, |corner| corner.0);
            let crosses = (moved - corner) * (*value - corner) < 0.0;
            *value = if crosses {
                corner
            } else {
                moved.clamp(coordinates[i].lower, coordinates[i].upper)
            };
        }
        for (target, &value) in self.targets.iter().zip(values) {
            if let Target::Coordinate(i) = *target {
                point[i] = value;
            }
        }
        point
    }

    /// Picks the ties' pivots at a point, and holds them. Gives whether they changed, or `None` if
    /// there are none, even once coordinates have been nudged off limits and stationary points.
    fn choose_pivots(&mut self, point: &mut [f64]) -> Option<bool> {
        let problem = &mut self.descent.problem;
        if problem.ties.is_empty() {
            return Some(false);
        }
        let mut changed =
            problem.ties.choose_pivots(&problem.model, &mut problem.evaluator, point, &self.held);
        if changed.is_none() {
            for (i, coordinate) in
                problem.model.coordinates().iter().enumerate().filter(|(i, _)| !self.held[*i])
            {
                let nudge = 0.01
                    * problem.ties.spreads[i]
                    * if point[i] < coordinate.upper { 1.0 } else { -1.0 };
                point[i] = if point[i].is_finite() { point[i] + nudge } else { 1e3 }
                    .clamp(coordinate.lower, coordinate.upper);
            }
            changed = problem.ties.choose_pivots(
                &problem.model,
                &mut problem.evaluator,
                point,
                &self.held,
            );
        }
        problem.held.clone_from(&self.held);
        changed.inspect(|_| problem.ties.list.iter().for_each(|tie| problem.held[tie.pivot] = true))
    }

    /// The minimum given `values`, from this start. `None` if the start is impossible.
    fn descend(
        &mut self,
        values: &[f64],
        mut point: Vec<f64>,
        accuracy: Accuracy,
    ) -> Result<Option<Solution>> {
        let reports = self
            .targets
            .iter()
            .zip(values)
            .filter(|(target, _)| matches!(target, Target::Report { .. }));
        self.descent
            .problem
            .ties
            .list
            .iter_mut()
            .zip(reports)
            .for_each(|(tie, (_, &value))| tie.value = value);
        let mut goal =
            Goal::new(Finish::Decrement(if accuracy == Accuracy::Tight { 2e-8 } else { 1e-3 }));
        goal.patience = if accuracy == Accuracy::Tight { 200 } else { goal.patience };
        if self.choose_pivots(&mut point).is_none() {
            return Ok(self.descend_untied(values, &point, goal));
        } else if !self.descent.problem.ties.is_empty() {
            goal.steps = 25;
        }
        let mut ending = self.descent.run_warm(&point, goal);
        // A pivot that nears its bound, or loses its hold on the report, gives way to another.
        for _ in 0..12 {
            let problem = &self.descent.problem;
            let is_easy = ending.stop == Stop::Regular && problem.budget.evaluations <= 3;
            if problem.ties.is_empty()
                || is_easy
                || matches!(ending.stop, Stop::Impossible | Stop::Unbounded)
            {
                break;
            }
            point.clone_from(&ending.point);
            match self.choose_pivots(&mut point) {
                Some(has_changed) if has_changed || ending.stop == Stop::Exhausted => {
                    ending = self.descent.run_warm(&point, goal)
                }
                Some(_) => break,
                None => return Ok(Some(self.bare(values, ending.value, &ending.point))),
            }
        }
        match ending.stop {
            Stop::Regular | Stop::Flat => {}
            // A runaway along a curved valley crawls, but its value has long been the infimum.
            Stop::Exhausted if self.descent.has_levelled() => {}
            // So has that of a rate which grows until the equations are stiff.
            Stop::Stiff if self.descent.remaining_gain() < 2e-3 => {}
            Stop::Impossible => return Ok(None),
            // Far out, rounding can end a descent that is nowhere near a spike.
            Stop::Unbounded if ending.value > self.minimum => return Err(self.failure(values)),
            Stop::Unbounded => {
                return Err(verdict::unbounded(&self.descent.problem.model, &ending));
            }
            _ => return Err(self.failure(values)),
        }
        let problem = &mut self.descent.problem;
        let mut pivots = problem.ties.list.iter().map(|tie| tie.pivot);
        let slot = |target: &Target| {
            if let Target::Coordinate(i) = *target { Some(i) } else { pivots.next() }
        };
        let slots: Vec<usize> = self.targets.iter().filter_map(slot).collect();
        let mut sensitivity = self.descent.sensitivity(&slots, self.is_ill_conditioned);
        if self.descent.is_on_walls() {
            self.scales.temper(&mut sensitivity);
        }
        for (k, &i) in slots.iter().enumerate() {
            if self.integers.contains(&i) || !values[k].is_finite() {
                sensitivity.slopes[k] = f64::NAN;
                sensitivity.tangent.column_mut(k).fill(0.0);
            }
        }
        let (slopes, curvature, tangent) =
            (sensitivity.slopes, sensitivity.curvature, sensitivity.tangent);
        Ok(Some(Solution {
            values: values.to_vec(),
            minimum: ending.value,
            point: ending.point,
            slopes,
            curvature,
            tangent,
        }))
    }

    /// The minimum where no continuous coordinate moves the reports, if they have their values.
    fn descend_untied(&mut self, values: &[f64], point: &[f64], goal: Goal) -> Option<Solution> {
        let ties = std::mem::take(&mut self.descent.problem.ties.list);
        let ending = self.descent.run_warm(point, goal);
        self.descent.problem.ties.list = ties;
        let is_met = self
            .values_at(&ending.point)
            .iter()
            .zip(values)
            .all(|(is, wanted)| (is - wanted).abs() <= 1e-12 * wanted.abs());
        (is_met && matches!(ending.stop, Stop::Regular | Stop::Flat))
            .then(|| self.bare(values, ending.value, &ending.point))
    }

    fn failure(&self, values: &[f64]) -> Error {
        let model = &self.descent.problem.model;
        let describe = |(target, value): (&Target, &f64)| match *target {
            Target::Coordinate(i) => format!("`{}` at {value}", model.name(i)),
            Target::Report { report, .. } => {
                format!("`{}` at {value}", model.plan().reports[report].name)
            }
        };
        let held: Vec<String> = self.targets.iter().zip(values).map(describe).collect();
        let message = format!(
            "the fit with {} did not converge; bound the other parameters, or add priors",
            held.join(" and ")
        );
        Error::new(ErrorKind::NotConverged, message)
    }
}

/// The value this share of the way along, on the scale of reciprocals if an end is infinite.
fn partway(from: f64, to: f64, share: f64) -> f64 {
    match (from.is_finite(), to.is_finite()) {
        (true, true) => from + share * (to - from),
        (true, false) => from / (1.0 - share),
        _ => to / share,
    }
}
