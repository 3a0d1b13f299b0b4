//! The interval of a report with corners or steps, as its least and greatest value over the joint
//! region of its parameters. A constraint on such a report cannot be followed.

use wilks_plan::{Order, Texture};

use super::extremes::{Extreme, Extremes};
use super::path::Path;
use super::search::Limit;
use super::span::Span;
use crate::inference::Fit;
use crate::model::{Rowwise, State};
use crate::optimize::{Accuracy, Solution, Target};
use crate::{Error, ErrorKind, Result};

/// The most parameters under a report. The work grows as their fourth power.
const MOST_INPUTS: usize = 30;
/// The most combinations of integers within the cut-off, each of which has a region of its own.
const MOST_COMBINATIONS: usize = 1000;
/// The root of the deviance past which no region is searched. A p-value there has underflowed.
const FURTHEST_ROOT: f64 = 64.0;

/// A coordinate's interval, and the best point at each end of its range.
pub(super) struct Flanks {
    pub span: Span,
    pub points: Vec<Vec<f64>>,
}

impl Fit<'_> {
    /// The limits of a report that is not smooth. `None` for any other target.
    pub(super) fn extremes(&self, target: Target, goal: f64) -> Result<Option<[Limit; 2]>> {
        if target.texture(&self.model) == Texture::Smooth {
            return Ok(None);
        }
        Ok(Some(self.extremes_toward(target, goal, [-1.0, 1.0])?.map(|end| end.limit)))
    }

    /// The best point at which a report with corners has this value, and the negative log-posterior
    /// there: the region is grown until it just holds the value. `known` is such a pair for one
    /// face of the report. The minimum is +∞ if no region is large enough.
    pub(in crate::inference) fn best_on_any_face(
        &self,
        target: Target,
        value: f64,
        known: (Vec<f64>, f64),
    ) -> Result<(Vec<f64>, f64)> {
        let (sign, least) = ((value - *self.value(target)).signum(), self.optimum().value);
        let (mut best, mut short) = (known, 0.0_f64);
        let mut ample = (2.0 * (best.1 - least)).max(0.0).sqrt();
        let mut is_confirming = true;
        while ample - short > 1e-7 * ample.clamp(1.0, FURTHEST_ROOT) && short < FURTHEST_ROOT {
            // A known point is likely to be the best, which one region a little smaller confirms.
            let next = if is_confirming { (1.0 - 1e-5) * ample } else { short.midpoint(ample) };
            let root = next.min(4.0 * short.max(1.0));
            let [Extreme { limit, point }] = self.extremes_toward(target, root, [sign])?;
            if sign * limit.value >= sign * value {
                (best, ample, is_confirming) = ((point, least + root * root / 2.0), root, false);
            } else if is_confirming && root == next {
                break;
            } else {
                short = root;
            }
        }
        Ok(best)
    }

    /// The least value for a sign of −1, and the greatest for 1.
    fn extremes_toward<const N: usize>(
        &self,
        target: Target,
        goal: f64,
        signs: [f64; N],
    ) -> Result<[Extreme; N]> {
        match target.input_in(&self.model, State::Integer) {
            Some(_) => self.extremes_over_integers(target, goal, signs),
            None => self.continuous_extremes(target, goal, signs),
        }
    }

    /// The ends of a region that holds only the estimate.
    fn unmoved<const N: usize>(&self, target: Target) -> [Extreme; N] {
        let limit = Limit::open(*self.value(target));
        std::array::from_fn(|_| Extreme { limit, point: self.point().to_vec() })
    }

    /// Each combination has what is left of the cut-off for its continuous parameters.
    fn extremes_over_integers<const N: usize>(
        &self,
        target: Target,
        goal: f64,
        signs: [f64; N],
    ) -> Result<[Extreme; N]> {
        let left = |value: f64| goal * goal - 2.0 * (value - self.optimum().value).max(0.0);
        let within = self.optimum().integers.iter().filter(|own| left(own.value) > 0.0);
        let within: Vec<_> = within.filter(|own| !own.value.is_nan()).collect();
        if within.len() > MOST_COMBINATIONS {
            let cause = format!("over {MOST_COMBINATIONS} likely combinations of integers");
            return Err(refusal(ErrorKind::Limit, &cause));
        }
        let coordinates = self.model.coordinates();
        let mut ends = self.unmoved(target);
        for combination in within {
            let integers = (0..).zip(coordinates).filter(|(_, own)| own.state == State::Integer);
            let mut model = self.model.clone();
            for ((at, _), &value) in integers.zip(&combination.integers) {
                model = model.fix(self.model.name(at), value)?;
            }
            let held = model.fit_with(self.options())?;
            let own = held.continuous_extremes(target, left(combination.value).sqrt(), signs)?;
            for ((end, own), sign) in ends.iter_mut().zip(own).zip(signs) {
                if sign * own.limit.value >= sign * end.limit.value {
                    *end = own;
                }
            }
        }
        Ok(ends)
    }

    fn continuous_extremes<const N: usize>(
        &self,
        target: Target,
        goal: f64,
        signs: [f64; N],
    ) -> Result<[Extreme; N]> {
        let inputs = self.free_inputs(target);
        if inputs.is_empty() {
            return Ok(self.unmoved(target));
        } else if inputs.len() > MOST_INPUTS {
            return Err(refusal(ErrorKind::Limit, &format!("over {MOST_INPUTS} parameters")));
        }
        let (mut spans, mut starts) = (Vec::new(), vec![self.point().to_vec()]);
        for input in inputs {
            let Flanks { span, points } = self.flanks(input, goal)?;
            spans.push(span);
            starts.extend(points);
        }
        // Two may run off together, along a ridge that is too narrow to search.
        let has_limit = |at: usize| {
            self.model.plan().parameters[self.model.coordinates()[at].parameter].has_limit
        };
        let mut endless = spans.iter().filter(|span| span.is_endless() && !has_limit(span.at));
        if let (Some(first), Some(second)) = (endless.next(), endless.next()) {
            let [first, second] = [first, second].map(|span| self.model.name(span.at));
            let cause = format!("no finite limits on `{first}` and `{second}`");
            return Err(refusal(ErrorKind::NotConverged, &cause));
        }
        let mut extremes = Extremes::new(self, target, spans, goal * goal);
        let mut ends = self.unmoved(target);
        for (end, sign) in ends.iter_mut().zip(signs) {
            let lost = || refusal(ErrorKind::NotConverged, "a region whose edge cannot be found");
            *end = extremes.find(sign, &starts)?.ok_or_else(lost)?;
        }
        Ok(ends)
    }

    /// The free coordinates under a report. Of a factor's levels, one row has only its own.
    pub(super) fn free_inputs(&self, target: Target) -> Vec<usize> {
        let is_free = |at: &usize| self.model.coordinates()[*at].state == State::Free;
        let mut inputs: Vec<_> = target.inputs(&self.model).filter(is_free).collect();
        let Target::Report { report, row } = target else { return inputs };
        let is_scalar =
            |at: usize| self.model.span(self.model.coordinates()[at].parameter).len() == 1;
        self.evaluator().rows(
            Rowwise::Report(report),
            self.point(),
            Order::Gradient,
            &mut |block| {
                let place = row.checked_sub(block.first_row);
                if let Some(own) =
                    place.and_then(|at| block.slopes.chunks(block.width.max(1)).nth(at))
                {
                    inputs.retain(|&at| is_scalar(at) || own.iter().any(|slope| slope.0 == at));
                }
            },
        );
        inputs
    }

    pub(super) fn flanks(&self, at: usize, goal: f64) -> Result<Flanks> {
        let mut path = Path::new(self, &[Target::Coordinate(at)], Accuracy::Tight);
        let origin = path.origin();
        let span = Span::new(at, path.limits(&origin, goal)?, self.point()[at]);
        let mut points = Vec::new();
        for position in span.range() {
            let found = path.trace(&origin, &[span.value(position)])?.pop();
            let is_within = |found: &Solution| path.deviance(found) < goal * goal * (1.0 + 1e-6);
            points.extend(found.filter(is_within).map(|found| found.point));
        }
        Ok(Flanks { span, points })
    }
}

fn refusal(kind: ErrorKind, cause: &str) -> Error {
    let message = format!(
        "a report with corners or steps cannot be profiled with {cause}; \
         report its smooth parts one by one, or use `bootstrap`"
    );
    Error::new(kind, message)
}
